//! Gets a long answer past the library, which holds each whole message in memory. The library is given
//! a random marker, and the answer takes its place on the way out.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use uuid::Uuid;

type Answers = HashMap<String, Box<dyn Read + Send>>;

/// The answers that have yet to go out, by their markers.
#[derive(Clone, Default)]
pub struct Waiting(Arc<Mutex<Answers>>);

impl Waiting {
    /// Takes compact JSON, and returns its marker.
    pub fn add(&self, answer: impl Read + Send + 'static) -> String {
        let marker = Uuid::new_v4().to_string();
        self.answers().insert(marker.clone(), Box::new(answer));
        marker
    }

    /// Passes the library's messages on, until it has no more.
    pub fn forward(&self, messages: impl Read, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        for line in BufReader::new(messages).lines() {
            let line = line?;
            let long = self.answers().extract_if(|marker, _| line.contains(marker)).next();
            let mut rest = line.as_str();
            if let Some((marker, answer)) = long
                && let Some((before, after)) = line.split_once(&marker)
            {
                out.write_all(before.as_bytes())?;
                quote(answer, &mut out)?;
                rest = after;
            }
            writeln!(out, "{rest}")?;
            out.flush()?;
        }
        Ok(())
    }

    fn answers(&self) -> MutexGuard<'_, Answers> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Writes JSON as the inside of a JSON string. Being compact, it has no control characters.
fn quote(json: impl Read, out: &mut impl Write) -> io::Result<()> {
    BufReader::new(json).bytes().try_for_each(|byte| match byte? {
        byte @ (b'"' | b'\\') => out.write_all(&[b'\\', byte]),
        byte => out.write_all(&[byte]),
    })
}
