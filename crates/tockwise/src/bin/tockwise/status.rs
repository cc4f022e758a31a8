//! The exit status.

use std::process::ExitCode;

use tockwise::{Error, Severity, Verdict};

/// How a command ended. Of several, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Success,
    Unanswered,
    Violated,
    Invalid,
}

impl From<&Verdict> for Status {
    fn from(verdict: &Verdict) -> Self {
        match verdict {
            Verdict::Satisfied => Self::Success,
            Verdict::Violated => Self::Violated,
            Verdict::Unknown(_) | Verdict::Unsupported(_) => Self::Unanswered,
            Verdict::Error(_) => Self::Invalid,
        }
    }
}

impl From<&Error> for Status {
    fn from(error: &Error) -> Self {
        let unsupported = match error {
            Error::UnsupportedLanguage(_) => true,
            Error::Invalid { diagnostics, .. } => {
                diagnostics.iter().map(|it| it.severity).max() == Some(Severity::Unsupported)
            }
            _ => false,
        };
        if unsupported { Self::Unanswered } else { Self::Invalid }
    }
}

impl Status {
    pub fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Violated => 1,
            Self::Invalid => 2,
            Self::Unanswered => 3,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        status.code().into()
    }
}
