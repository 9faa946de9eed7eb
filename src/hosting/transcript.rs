//! Copies an agent's replies and tool calls from its own log into the conversation's pages. The
//! user's words come with a hook's event instead.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::{Duration, SystemTime};

use mac_core::conversation::Conversation;
use mac_core::conversation::page::{self, Line, LineKind};
use mac_core::digest::Digest;
use mac_core::{Fault, Store, Tx, conversation, limits};

use super::Host;
use super::headless::mended;
use crate::console::input;

/// A longer entry is a tool's output or an image, and is passed over without being held.
const ENTRY_BYTES: u64 = 4 << 20;
/// An agent writes its log a moment after it calls a hook.
const FLUSHES_WITHIN: Duration = Duration::from_millis(500);
const FLUSH_LOOK: Duration = Duration::from_millis(25);

/// The lines of each whole entry in a log, and where the last one ended.
struct Entries<'a> {
    host: &'a dyn Host,
    file: BufReader<File>,
    at: u64,
}

impl<'a> Entries<'a> {
    fn open(host: &'a dyn Host, path: &Path, from: u64) -> Option<Self> {
        let length = path.metadata().ok().filter(|file| file.is_file())?.len();
        let mut file = BufReader::new(File::open(path).ok()?);
        // What a log that has shrunk still holds has been read.
        let at = file.seek(SeekFrom::Start(from.min(length))).ok()?;
        Some(Self { host, file, at })
    }
}

impl Iterator for Entries<'_> {
    type Item = Vec<Line>;

    fn next(&mut self) -> Option<Vec<Line>> {
        let (mut entry, mut length) = (Vec::new(), 0);
        while !entry.ends_with(b"\n") {
            entry.clear();
            let read = (&mut self.file).take(ENTRY_BYTES).read_until(b'\n', &mut entry);
            length += read.ok().filter(|bytes| *bytes > 0)? as u64;
        }
        self.at += length;
        let is_wanted = length == entry.len() as u64
            && String::from_utf8_lossy(&entry).contains(self.host.log_mark())
            && input::check_count(&entry).is_ok();
        let parse =
            || serde_json::from_slice(&entry).or_else(|_| serde_json::from_slice(&mended(&entry)));
        let parsed = is_wanted.then(parse).and_then(Result::ok);
        Some(parsed.map(|entry| self.host.lines(&entry)).unwrap_or_default())
    }
}

/// What a log has gained since it was last recorded. Ahead of a prompt it goes in the same write,
/// since a second write would wait a round trip for the first one's publish.
#[derive(Default)]
pub struct Gain {
    from: u64,
    to: u64,
    lines: Vec<Line>,
}

impl Gain {
    pub fn of(host: &dyn Host, store: &mut Store, key: &Digest) -> Result<Self, Fault> {
        let read = |known: Conversation| {
            let mut entries = Entries::open(host, &known.place?.log?, known.read_to)?;
            let lines = entries.by_ref().flatten().collect();
            Some(Self { from: known.read_to, to: entries.at, lines })
        };
        Ok(store.read(|tx| conversation::of(tx, key))?.and_then(read).unwrap_or_default())
    }

    fn is_empty(&self) -> bool {
        self.from == self.to
    }

    pub fn record(self, tx: &Tx, key: &Digest) -> Result<(), Fault> {
        if self.is_empty() {
            Ok(())
        } else {
            page::add_read(tx, key, self.from, self.to, self.lines)
        }
    }
}

/// Records what the log has gained.
pub fn catch_up(host: &dyn Host, store: &mut Store, key: &Digest) -> Result<(), Fault> {
    let gain = Gain::of(host, store, key)?;
    if gain.is_empty() { Ok(()) } else { store.write(|tx| gain.record(tx, key)) }
}

/// The same at the end of a turn. Its last words are recorded even if the log never shows them.
pub fn catch_up_to(
    host: &dyn Host,
    store: &mut Store,
    key: &Digest,
    last_words: Option<&str>,
) -> Result<(), Fault> {
    let began = std::time::Instant::now();
    let closing = last_words.map(|words| Line::new(LineKind::Agent, words));
    loop {
        catch_up(host, store, key)?;
        let known = store.read(|tx| conversation::of(tx, key))?;
        let (Some(known), Some(closing)) = (known, &closing) else { return Ok(()) };
        let last = store.read(|tx| page::last_line(tx, &known.id))?;
        if last.is_some_and(|last| last.kind == closing.kind && closing.text.ends_with(&last.text))
        {
            return Ok(());
        }
        let has_log = known.place.and_then(|place| place.log).is_some_and(|log| log.is_file());
        if !has_log || began.elapsed() > FLUSHES_WITHIN {
            return store.write(|tx| page::add(tx, key, [closing.clone()]));
        }
        std::thread::sleep(FLUSH_LOOK);
    }
}

/// A log as Assent first finds it. What it holds already is not copied.
pub struct Opening {
    length: u64,
    has_history: bool,
}

impl Opening {
    pub fn of(host: &dyn Host, log: &Path) -> Self {
        let length = log.metadata().map_or(0, |file| file.len());
        let first = Entries::open(host, log, 0).and_then(|entries| entries.flatten().next());
        Self { length, has_history: first.is_some() }
    }

    pub fn record(self, tx: &Tx, key: &Digest) -> Result<(), Fault> {
        let from = conversation::of(tx, key)?.map_or(0, |known| known.read_to);
        let note = Line::new(LineKind::Note, "What was said before this is only on the Mac.");
        page::add_read(tx, key, from, self.length, Vec::from_iter(self.has_history.then_some(note)))
    }
}

/// Says when a busy agent's lines are next recorded. It goes by the wall clock, so that the lines
/// of several agents leave in one upload.
pub struct Pace(u128);

impl Default for Pace {
    fn default() -> Self {
        Self(millis() / limits::LINES_GATHER.as_millis())
    }
}

impl Pace {
    pub fn left(&self) -> Duration {
        let spent = millis() % limits::LINES_GATHER.as_millis();
        limits::LINES_GATHER - Duration::from_millis(spent as u64)
    }

    pub fn is_due(&mut self) -> bool {
        std::mem::take(self).0 != self.0
    }
}

fn millis() -> u128 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis()
}
