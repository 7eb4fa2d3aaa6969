//! The one error type. Its text is written for users: it names the file and the cause.

use std::fmt::Display;
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error("{0}")]
    Invalid(String),
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub fn invalid(cause: impl Display) -> Self {
        Self::Invalid(cause.to_string())
    }

    pub fn file(path: &Path, cause: impl Display) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }

    /// Names the file that was being handled, unless the error already names one.
    pub fn in_file(self, path: &Path) -> Self {
        match self {
            Self::Invalid(cause) => Self::file(path, cause),
            other => other,
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::invalid(error)
    }
}

/// Returns an [`Error::Invalid`] with the formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    }};
}
pub(crate) use ensure;
