//! An agent's conversation: what it is called, whether it is mid-turn, and which of its prompts are
//! over when something happens in it. Processes beside the agent know it by its key, and screens by
//! its id.

pub mod changes;
pub mod driver;
pub mod message;
pub mod page;
mod place;
mod retention;
mod standing;

use std::fs::{self, File};
use std::path::PathBuf;

use rusqlite::Row;
use uuid::Uuid;

use self::driver::Driver;
use self::page::{Line, LineKind};
pub use self::place::{Place, Seat, Stops, locate};
pub(crate) use self::retention::{count_forgettable, forget};
pub use self::standing::ConversationState;
use crate::permissions::prompt::calls;
use crate::permissions::prompt::{self, Asker, Fate, Prompt, asker};
use crate::storage::capability::scrub;
use crate::storage::change;
use crate::storage::column::{Json, Text};
use crate::storage::digest::Digest;
use crate::storage::id::ConversationId;
use crate::storage::{home, limits};
use crate::{Fault, Home, Timestamp, Tx};

/// Far more than is shown, so that the filter sees the whole of any secret in what is.
const TITLE_BYTES: usize = 2 * 1024;

pub struct Conversation {
    pub key: Digest,
    pub id: ConversationId,
    /// The agent's own id for it, which can be a lane's credential.
    pub thread: Option<String>,
    /// Without one it is on no screen.
    pub place: Option<Place>,
    pub title: Option<String>,
    pub began_at: Timestamp,
    /// When the user last spoke, or a request of the agent's was last recorded.
    pub active_at: Timestamp,
    pub is_working: bool,
    /// Its terminal or its run has closed.
    pub has_ended: bool,
    pub since: Timestamp,
    /// Moves on when a turn ends, and when the user speaks at the Mac.
    pub turn: u32,
    pub trouble: Option<String>,
    pub is_stopping: bool,
    pub driver: Option<Driver>,
    pub started_by: Option<Uuid>,
    pub read_to: u64,
    devices: Vec<Uuid>,
    watcher: Option<String>,
}

pub fn of(tx: &Tx, key: &Digest) -> Result<Option<Conversation>, Fault> {
    tx.optional("SELECT * FROM conversations WHERE key = ?", [key], read)
}

pub fn get(tx: &Tx, id: &ConversationId) -> Result<Option<Conversation>, Fault> {
    tx.optional("SELECT * FROM conversations WHERE id = ?", [id], read)
}

/// The most recently active first.
pub fn all(tx: &Tx) -> Result<Vec<Conversation>, Fault> {
    tx.all("SELECT * FROM conversations ORDER BY active_at DESC", [], read)
}

fn read(row: &Row) -> rusqlite::Result<Conversation> {
    Ok(Conversation {
        key: row.get("key")?,
        id: row.get("id")?,
        thread: row.get("thread")?,
        place: row.get::<_, Option<Json<_>>>("place")?.map(|json| json.0),
        title: row.get("title")?,
        began_at: row.get("began_at")?,
        active_at: row.get("active_at")?,
        is_working: row.get("working")?,
        has_ended: row.get("ended")?,
        since: row.get("since")?,
        turn: row.get("turn")?,
        trouble: row.get("trouble")?,
        is_stopping: row.get("stopping")?,
        driver: row.get::<_, Option<Json<_>>>("driver")?.map(|json| json.0),
        started_by: row.get::<_, Option<Text<_>>>("started_by")?.map(|text| text.0),
        read_to: row.get::<_, i64>("read_to")?.cast_unsigned(),
        devices: row.get::<_, Json<_>>("devices")?.0,
        watcher: row.get("watcher")?,
    })
}

impl Conversation {
    pub fn is_watched(&self, tx: &Tx) -> bool {
        self.watcher.as_ref().is_some_and(|name| asker::is_waiting(tx.home, name))
    }
}

/// Notes that the agent is at work, on `request` if that is known. Returns whether it is watched.
pub fn work(tx: &Tx, key: &Digest, request: Option<&str>) -> Result<bool, Fault> {
    let known = match of(tx, key)? {
        Some(known) => known,
        None => create(tx, ConversationId::new(tx), key)?,
    };
    tx.execute(
        "UPDATE conversations SET title = coalesce(title, ?2), active_at = ?3, working = 1,
             since = iif(working, since, ?3), ended = 0, trouble = NULL
         WHERE key = ?1",
        (key, request.and_then(first_line), tx.now),
    )?;
    change::mark(tx, &known.id)?;
    Ok(known.is_watched(tx))
}

fn create(tx: &Tx, id: ConversationId, key: &Digest) -> Result<Conversation, Fault> {
    retention::make_room(tx)?;
    let sql = "INSERT INTO conversations (key, id, began_at, active_at, since)
               VALUES (?1, ?2, ?3, ?3, ?3) RETURNING *";
    tx.one(sql, (key, id, tx.now), read)
}

/// Makes the conversation of a new task, before any agent knows of it.
pub(crate) fn begin(
    tx: &Tx,
    place: &Place,
    task: &str,
    command: Uuid,
) -> Result<Conversation, Fault> {
    let id = ConversationId::new(tx);
    let key = Digest::of(&id);
    create(tx, id, &key)?;
    let sql =
        "UPDATE conversations SET place = ?, title = ?, started_by = ? WHERE key = ? RETURNING *";
    tx.one(sql, (Json(place), first_line(task), Text(command), key), read)
}

fn first_line(text: &str) -> Option<String> {
    let line = text.trim().lines().next()?;
    let whole_words = match line.len() <= TITLE_BYTES {
        true => line,
        false => line[..line.floor_char_boundary(TITLE_BYTES)].rsplit_once(' ')?.0,
    };
    Some(scrub(whole_words.to_owned()))
}

/// Notes that nothing in the conversation is at work any more, so that no call can still end.
pub fn rest(tx: &Tx, key: &Digest) -> Result<(), Fault> {
    if of(tx, key)?.is_some_and(|known| known.is_working && known.is_stopping) {
        page::add(tx, key, [Line::new(LineKind::Note, "Stopped from Assent.")])?;
    }
    tx.execute(
        "UPDATE conversations SET working = 0, stopping = 0, turn = turn + 1, since = ?,
             devices = iif(driver IS NULL, '[]', devices)
         WHERE key = ? AND working",
        (tx.now, key),
    )?;
    calls::give_up(tx, key)?;
    review_marker(tx, key).and_then(|()| nudge(tx, key))
}

/// Notes that no process has the conversation open. One that Assent runs is only between turns.
pub fn end(tx: &Tx, key: &Digest) -> Result<(), Fault> {
    let sql = "UPDATE conversations SET ended = 1, since = ?
               WHERE key = ? AND driver IS NULL AND NOT ended";
    tx.execute(sql, (tx.now, key))?;
    rest(tx, key)
}

/// Notes why the last turn failed.
pub fn fail(tx: &Tx, key: &Digest, trouble: &str) -> Result<(), Fault> {
    let sql = "UPDATE conversations SET trouble = ? WHERE key = ?";
    tx.execute(sql, (scrub(trouble.into()), key))?;
    mark(tx, key)
}

/// Asks for the turn to end, if there is one and its agent allows that. Whatever is beside the agent carries that out.
pub(crate) fn stop(tx: &Tx, known: &Conversation) -> Result<(), Fault> {
    if known.may_stop().is_err() {
        return Ok(());
    }
    set_stopping(tx, &known.key, true)?;
    // Such an agent takes no step while it is stopped on a request, whose hook now stops it.
    if known.stops() == Stops::AtNextStep {
        withdraw(tx, &known.key, Fate::Gone, |prompt| !prompt.is_notice())?;
    }
    expect_calls(tx, &known.key)
}

/// A turn that comes to its end by itself was not stopped.
pub fn let_finish(tx: &Tx, key: &Digest) -> Result<(), Fault> {
    set_stopping(tx, key, false)
}

fn set_stopping(tx: &Tx, key: &Digest, is_stopping: bool) -> Result<(), Fault> {
    let sql = "UPDATE conversations SET stopping = ?1 WHERE key = ?2 AND stopping != ?1";
    if tx.execute(sql, (is_stopping, key))? > 0 { nudge(tx, key) } else { Ok(()) }
}

/// Whether a watched agent is mid-turn.
pub fn any_working(tx: &Tx) -> Result<bool, Fault> {
    let sql = "SELECT * FROM conversations WHERE working AND active_at > ?";
    let working = tx.all(sql, [tx.now - limits::TURN_LIFE], read)?;
    Ok(working.iter().any(|known| known.is_watched(tx) || known.is_driven(tx)))
}

/// Makes `watcher` the conversation's. False if it has one already.
pub fn watch(tx: &Tx, key: &Digest, watcher: &Asker) -> Result<bool, Fault> {
    let earlier = of(tx, key)?.and_then(|conversation| conversation.watcher);
    if earlier.as_ref().is_some_and(|name| asker::is_waiting(tx.home, name)) {
        return Ok(false);
    }
    earlier.iter().for_each(|name| asker::tidy(tx.home, name));
    tx.noteworthy.set(true);
    Ok(tx.execute("UPDATE conversations SET watcher = ? WHERE key = ?", (watcher.name(), key))? > 0)
}

/// Lets the watcher go. False if a new turn has begun, for which it must stay.
pub fn unwatch(tx: &Tx, key: &Digest) -> Result<bool, Fault> {
    tx.execute("UPDATE conversations SET watcher = NULL WHERE key = ? AND NOT working", [key])?;
    Ok(of(tx, key)?.is_none_or(|conversation| !conversation.is_working))
}

/// Tells the screens, and the processes beside the agent, that something has happened.
pub(crate) fn nudge(tx: &Tx, key: &Digest) -> Result<(), Fault> {
    tx.noteworthy.set(true);
    let Some(known) = of(tx, key)? else { return Ok(()) };
    let driver = known.driver.as_ref().map(|driver| &driver.lock);
    known.watcher.iter().chain(driver).for_each(|name| asker::ring(tx, name));
    change::mark(tx, &known.id)
}

pub(crate) fn mark(tx: &Tx, key: &Digest) -> Result<(), Fault> {
    of(tx, key)?.map_or(Ok(()), |known| change::mark(tx, &known.id))
}

/// Has all that is shown of every conversation projected again.
pub(crate) fn mark_all(tx: &Tx) -> Result<(), Fault> {
    all(tx)?.iter().try_for_each(|known| nudge(tx, &known.key))?;
    page::mark_all(tx).and_then(|()| changes::mark_all(tx))
}

/// Ends the open prompts that `is_over` picks.
pub fn withdraw(
    tx: &Tx,
    key: &Digest,
    why: Fate,
    is_over: impl Fn(&Prompt) -> bool,
) -> Result<(), Fault> {
    for prompt in prompt::of_conversation(tx, key)?.iter().filter(|prompt| is_over(prompt)) {
        prompt::close(tx, &prompt.card, why)?;
    }
    review_marker(tx, key)
}

/// A tool call has run.
pub fn call_ended(
    tx: &Tx,
    key: &Digest,
    speaker: Option<&Digest>,
    call: &Digest,
) -> Result<(), Fault> {
    calls::end(tx, key, speaker, call)?;
    withdraw(tx, key, Fate::Gone, |prompt| prompt.is_notice() && prompt.speaker.as_ref() == speaker)
}

/// Whether the end of a call could change anything, or is a chance to pass on a message or a stop.
/// Most are not, and each is on the agent's critical path, so a file answers this without the
/// database being opened.
pub fn awaits_calls(home: &Home, key: &Digest) -> bool {
    !home::is_gone(&marker(home, key))
}

fn marker(home: &Home, key: &Digest) -> PathBuf {
    home.run().join("calls").join(key.to_string())
}

pub(crate) fn expect_calls(tx: &Tx, key: &Digest) -> Result<(), Fault> {
    let path = marker(tx.home, key);
    path.parent().map_or(Ok(()), home::create_private_dir)?;
    File::create(&path).map(drop).map_err(Fault::file(&path))
}

fn review_marker(tx: &Tx, key: &Digest) -> Result<(), Fault> {
    let is_wanted = match of(tx, key)? {
        Some(known) => known.is_stopping || message::next(tx, &known.id)?.is_some(),
        None => false,
    };
    if !is_wanted && !calls::any_awaited(tx, key)? {
        let _ = fs::remove_file(marker(tx.home, key));
    }
    Ok(())
}
