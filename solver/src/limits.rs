//! The largest inputs that are accepted. Later releases may raise them.

use crate::{Error, Subject};

/// Sites in a problem.
pub const SITES: usize = 20_000_000;
/// Sources, operators and sinks in an application, together.
pub const NODES: usize = 20_000;
/// Edges in an application.
pub const EDGES: usize = 100_000;
/// Cuts on an application's frontier.
pub const FRONTIER: usize = 100_000;
/// Bytes in a name.
pub const NAME_BYTES: usize = 4096;
/// The least figure other than 0. With [`LARGEST`], it keeps the solver's products inside `f64`.
pub const SMALLEST: f64 = 1e-30;
/// The greatest figure.
pub const LARGEST: f64 = 1e30;

/// What an edge may carry for each byte of a site's stream, after all the factors upstream of it.
pub(crate) const FLOW: std::ops::RangeInclusive<f64> = 1e-120..=1e60;

/// A limit holds within this relative amount, so a plan that meets one exactly is legal.
const TOLERANCE: f64 = 1e-12;

/// The part of each limit that today's rates may use. An amount is legal if it is at most the limit times this.
/// The solver and the checker both round in just this order, so that they agree to the last bit.
pub(crate) fn usable_part(headroom: f64) -> f64 {
    (1.0 + TOLERANCE) / (1.0 + headroom)
}

#[inline]
pub(crate) fn is_usable_name(name: &str) -> bool {
    name.len() <= NAME_BYTES && !name.bytes().all(|byte| byte.is_ascii_whitespace())
}

/// Names the owner of some figures in the errors about them.
#[derive(Clone, Copy)]
pub(crate) struct Owner<'a> {
    pub subject: Subject,
    pub name: &'a str,
}

impl Owner<'_> {
    pub const WHOLE: Self = Self { subject: Subject::Whole, name: "" };

    pub fn error(self, key: &'static str, cause: impl std::fmt::Display) -> Error {
        let kind = match self.subject {
            Subject::Whole => return Error::about(self.subject, cause.to_string()).key(key),
            Subject::Source(_) => "source",
            Subject::Operator(_) => "operator",
            Subject::Sink(_) => "sink",
            Subject::Site(_) => "site",
            Subject::Machine(_) => "machine",
            Subject::Link(_) => "link",
        };
        Error::about(self.subject, format!("{kind} {:?}: {cause}", self.name)).key(key)
    }

    /// A figure that is absent passes.
    #[inline(always)]
    pub fn non_negative(self, key: &'static str, value: impl Into<Option<f64>>) -> Result<(), Error> {
        match value.into() {
            Some(value) if value != 0.0 => self.in_range(key, value, "0 or more"),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    pub fn positive(self, key: &'static str, value: impl Into<Option<f64>>) -> Result<(), Error> {
        match value.into() {
            Some(value) => self.in_range(key, value, "above 0"),
            None => Ok(()),
        }
    }

    #[inline]
    fn in_range(self, key: &'static str, value: f64, wanted: &str) -> Result<(), Error> {
        if (SMALLEST..=LARGEST).contains(&value) { Ok(()) } else { Err(self.refuse(key, value, wanted)) }
    }

    #[cold]
    fn refuse(self, key: &'static str, value: f64, wanted: &str) -> Error {
        let cause = if !value.is_finite() {
            format!("{key} is {value}, but must be a finite number")
        } else if value <= 0.0 {
            format!("{key} is {value:?}, but must be {wanted}")
        } else {
            format!("{key} is {value:e}, outside the limits of {SMALLEST:e} to {LARGEST:e}")
        };
        self.error(key, cause)
    }

    #[inline]
    pub fn has_usable_name(self) -> Result<(), Error> {
        if is_usable_name(self.name) { Ok(()) } else { Err(self.refuse_name()) }
    }

    #[cold]
    fn refuse_name(self) -> Error {
        if self.name.trim_ascii().is_empty() {
            return self.error("name", "the name is empty");
        }
        let start: String = self.name.chars().take(20).collect();
        let cause = format!("the name is longer than the limit of {NAME_BYTES} bytes");
        Owner { name: &start, ..self }.error("name", cause)
    }
}
