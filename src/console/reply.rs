//! What a command answers. The JSON form is a contract; the text is for people.

use std::io::{Cursor, Read};

use mac_core::card::Stopped;
use mac_core::{Error, Fault};
use mobile_bridge::Problem;
use mobile_bridge::key_store::KeyError;
use mobile_bridge::pairing::PairError;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tempfile::SpooledTempFile;

pub type Answer = Result<Reply, Failure>;

pub struct Reply {
    pub json: Value,
    pub text: String,
    pub exit_code: u8,
    /// The text of an answer that is too large to hold, or else its JSON up to the fields in `json`.
    pub long: Option<Box<SpooledTempFile>>,
}

impl Reply {
    /// `fields` is an object, which gains `result`.
    pub fn ok(fields: Value, text: impl Into<String>) -> Self {
        Self::new("ok", fields, text.into())
    }

    pub fn idle(fields: Value, text: impl Into<String>) -> Self {
        Self::new("idle", fields, text.into())
    }

    /// For a command that has printed all that it has to say as it went.
    pub fn silent() -> Self {
        Self { json: Value::Null, text: String::new(), exit_code: 0, long: None }
    }

    /// All that a long answer has to say.
    pub fn take_long(&mut self) -> Option<impl Read + Send + use<>> {
        let long = self.long.take()?;
        let end = match self.json.take() {
            Value::Object(fields) if fields.is_empty() => "}".into(),
            Value::Null => String::new(),
            fields => fields.to_string().replacen('{', ",", 1),
        };
        Some(long.chain(Cursor::new(end)))
    }

    fn new(result: &str, mut json: Value, text: String) -> Self {
        if let Value::Object(fields) = &mut json {
            fields.shift_insert(0, "result".into(), result.into());
        }
        Self { json, text, ..Self::silent() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Invalid,
    Unauthorized,
    Conflict,
    Stale,
    HeldByOther,
    Error,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Failure {
    #[serde(rename = "result")]
    pub kind: Kind,
    pub message: String,
}

impl Kind {
    /// A message may quote an argument, and a muddled caller may have put its token there.
    pub fn because(self, cause: impl ToString) -> Failure {
        Failure { kind: self, message: mac_core::capability::scrub(cause.to_string()) }
    }
}

impl From<Failure> for Reply {
    fn from(failure: Failure) -> Self {
        let exit_code = if failure.kind == Kind::Invalid { 2 } else { 1 };
        Self { json: json!(failure), text: failure.message, exit_code, long: None }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let kind = match error {
            Error::Invalid(_) => Kind::Invalid,
            Error::Unauthorized(_) => Kind::Unauthorized,
            Error::Conflict(_) => Kind::Conflict,
            Error::Stale(_) => Kind::Stale,
            Error::Fault(_) => Kind::Error,
        };
        kind.because(error)
    }
}

impl From<Stopped> for Failure {
    fn from(stopped: Stopped) -> Self {
        let message = stopped.to_string();
        Self::from(stopped.cause).kind.because(message)
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Kind::Error.because(fault)
    }
}

impl From<KeyError> for Failure {
    fn from(error: KeyError) -> Self {
        Kind::Error.because(error)
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Kind::Error.because(format_args!("{problem}. {}", problem.fix()))
    }
}

impl From<PairError> for Failure {
    fn from(error: PairError) -> Self {
        match error {
            PairError::Core(error) => error.into(),
            PairError::Cloud(problem) => problem.into(),
            PairError::NotEnrolled | PairError::Malformed | PairError::WrongCode(_) => {
                Kind::Invalid.because(error)
            }
            PairError::NotStarted => Kind::Conflict.because(error),
            PairError::OutOfTries => Kind::Unauthorized.because(error),
        }
    }
}
