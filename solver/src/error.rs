//! Why a problem was refused, and which part of it is at fault.

/// The part of a problem or deployment that an [`Error`] is about. Indices count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    /// The whole, or one of its own settings.
    Whole,
    /// A source.
    Source(usize),
    /// An operator.
    Operator(usize),
    /// A sink.
    Sink(usize),
    /// A site.
    Site(usize),
    /// A machine of a deployment.
    Machine(usize),
    /// A link of a deployment.
    Link(usize),
    /// A region.
    Region(usize),
}

impl Subject {
    /// The key of the list that holds it in a file, and its index there.
    pub fn entry(self) -> Option<(&'static str, usize)> {
        match self {
            Self::Whole => None,
            Self::Source(index) => Some(("sources", index)),
            Self::Operator(index) => Some(("operators", index)),
            Self::Sink(index) => Some(("sinks", index)),
            Self::Site(index) => Some(("sites", index)),
            Self::Machine(index) => Some(("machines", index)),
            Self::Region(index) => Some(("regions", index)),
            Self::Link(index) => Some(("links", index)),
        }
    }
}

/// What kind of fault an [`Error`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input breaks a rule of the model.
    Invalid,
    /// The input is past one of the [limits](crate::limits).
    TooLarge,
    /// An algorithm failed, or gave an answer that the checker rejected.
    Failed,
}

/// Bad input or a failed run. An infeasible problem is a result, not an error.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Error {
    /// The kind of fault.
    pub kind: ErrorKind,
    /// The part at fault.
    pub subject: Subject,
    /// The subject's field at fault, spelled as in a problem file.
    pub key: Option<&'static str>,
    /// The entry at fault, where the field is a list.
    pub entry: Option<usize>,
    /// The cause, in words.
    pub message: String,
}

impl Error {
    /// A failed run, for an algorithm passed to [`solve_with`](crate::solve_with).
    pub fn failed(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Failed, ..Self::about(Subject::Whole, message) }
    }

    /// Bad input that is no one part's fault.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::about(Subject::Whole, message)
    }

    /// Whether the input is at fault, and not the run.
    pub fn is_bad_input(&self) -> bool {
        match self.kind {
            ErrorKind::Invalid | ErrorKind::TooLarge => true,
            ErrorKind::Failed => false,
        }
    }

    pub(crate) fn about(subject: Subject, message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Invalid, subject, key: None, entry: None, message: message.into() }
    }

    pub(crate) fn too_large(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::TooLarge, ..Self::about(Subject::Whole, message) }
    }

    pub(crate) fn key(self, key: &'static str) -> Self {
        Self { key: Some(key), ..self }
    }

    pub(crate) fn entry(self, entry: usize) -> Self {
        Self { entry: Some(entry), ..self }
    }
}
