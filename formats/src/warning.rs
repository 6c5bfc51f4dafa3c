//! What is legal in a file, but may not be what its author meant.

use std::fmt;

/// Something that the user should be told of a file that was read.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Warning {
    /// What to tell them.
    pub message: String,
}

impl Warning {
    pub(crate) fn list(messages: Vec<String>) -> Vec<Self> {
        messages.into_iter().map(|message| Self { message }).collect()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}
