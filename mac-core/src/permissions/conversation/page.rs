//! What was said in a conversation. It is kept in small pages, each an item of the projection, so
//! that a new line uploads its page and no more.

use serde::{Deserialize, Serialize};
use ts_rs::TS;
use uuid::Uuid;

use crate::storage::capability::scrub;
use crate::storage::change::{self, Subject};
use crate::storage::column::Json;
use crate::storage::digest::Digest;
use crate::storage::id::ConversationId;
use crate::storage::limits;
use crate::{Fault, Timestamp, Tx};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum LineKind {
    User,
    /// In Markdown.
    Agent,
    /// The tool and its main argument, never its output.
    Tool,
    /// Assent's own words.
    Note,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Line {
    pub kind: LineKind,
    pub text: String,
    /// Set if the user sent it from the app.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<Uuid>,
    /// The phone that sent it, for when that is revoked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub device: Option<Uuid>,
}

pub type Page = Vec<(Timestamp, Line)>;

impl Line {
    /// Text is never cut within a line, since half of a secret would pass the filter.
    pub fn new(kind: LineKind, text: &str) -> Self {
        let (kind, text) = match kind {
            // What follows the first line of a command is often a file's contents.
            LineKind::Tool => (kind, super::first_line(text).unwrap_or_default()),
            _ if text.len() > limits::LINE_BYTES => {
                (LineKind::Note, format!("{} KB, too long to show here.", text.len() / 1000))
            }
            _ => (kind, scrub(text.trim().into())),
        };
        Self { kind, text, message: None, device: None }
    }

    pub fn tool(name: &str, argument: Option<&str>) -> Self {
        let text = argument.map_or_else(|| name.into(), |it| format!("{name}: {}", it.trim()));
        Self::new(LineKind::Tool, &text)
    }
}

pub fn get(tx: &Tx, id: &ConversationId, number: u32) -> Result<Option<Page>, Fault> {
    let sql = "SELECT lines FROM pages WHERE conversation = ? AND number = ?";
    tx.optional(sql, (id, number), |row| Ok(row.get::<_, Json<_>>(0)?.0))
}

fn last(tx: &Tx, id: &ConversationId) -> Result<Option<(u32, Page)>, Fault> {
    let sql = "SELECT number, lines FROM pages WHERE conversation = ? ORDER BY number DESC LIMIT 1";
    tx.optional(sql, [id], |row| Ok((row.get(0)?, row.get::<_, Json<_>>(1)?.0)))
}

pub fn last_line(tx: &Tx, id: &ConversationId) -> Result<Option<Line>, Fault> {
    Ok(last(tx, id)?.and_then(|(_, mut page)| page.pop()).map(|(_, line)| line))
}

pub(super) fn all(tx: &Tx, id: &ConversationId) -> Result<Vec<Page>, Fault> {
    let sql = "SELECT lines FROM pages WHERE conversation = ?";
    tx.all(sql, [id], |row| Ok(row.get::<_, Json<_>>(0)?.0))
}

/// Whether its first pages have been dropped.
pub fn is_cut(tx: &Tx, id: &ConversationId) -> Result<bool, Fault> {
    let sql = "SELECT coalesce(min(number), 1) > 1 FROM pages WHERE conversation = ?";
    tx.one(sql, [id], |row| row.get(0))
}

/// A reply that repeats the line before it is left out: an agent's last words come both from its
/// log and with the end of its turn.
pub fn add(tx: &Tx, key: &Digest, lines: impl IntoIterator<Item = Line>) -> Result<(), Fault> {
    let Some(id) = super::of(tx, key)?.map(|known| known.id) else { return Ok(()) };
    let (mut number, mut page) = last(tx, &id)?.unwrap_or((1, Vec::new()));
    let (first, mut is_changed) = (number, false);
    for line in lines {
        let is_repeat = |(_, last): &(_, Line)| last.kind == line.kind && last.text == line.text;
        if line.text.is_empty()
            || (line.kind == LineKind::Agent && page.last().is_some_and(is_repeat))
        {
            continue;
        }
        let is_full = serde_json::json!(page).to_string().len() >= limits::PAGE_BYTES;
        if is_full || (line.kind == LineKind::User && !page.is_empty()) {
            if is_changed {
                put(tx, &id, number, &page)?;
            }
            (number, page) = (number + 1, Vec::new());
        }
        page.push((tx.now, line));
        is_changed = true;
    }
    if is_changed {
        put(tx, &id, number, &page)?;
    }
    if number > first {
        let sql = "DELETE FROM pages WHERE conversation = ? AND number <= ? RETURNING conversation, number";
        dropped(tx, sql, (&id, number.saturating_sub(limits::CONVERSATION_PAGES)))?;
    }
    Ok(())
}

/// Adds what the agent's log holds from `from` to `to`, unless another process has got there first.
pub fn add_read(tx: &Tx, key: &Digest, from: u64, to: u64, lines: Vec<Line>) -> Result<(), Fault> {
    let sql = "UPDATE conversations SET read_to = ? WHERE key = ? AND read_to = ?";
    let is_first = tx.execute(sql, (to.cast_signed(), key, from.cast_signed()))? > 0;
    if is_first { add(tx, key, lines) } else { Ok(()) }
}

fn put(tx: &Tx, id: &ConversationId, number: u32, page: &Page) -> Result<(), Fault> {
    let sql = "INSERT OR REPLACE INTO pages (conversation, number, at, lines) VALUES (?, ?, ?, ?)";
    tx.execute(sql, (id, number, tx.now, Json(page)))?;
    change::mark(tx, Subject::Page(id.clone(), number))
}

fn dropped(tx: &Tx, sql: &str, params: impl rusqlite::Params) -> Result<usize, Fault> {
    let pages: Vec<(ConversationId, u32)> = tx.all(sql, params, |row| row.try_into())?;
    for (id, number) in &pages {
        change::mark(tx, Subject::Page(id.clone(), *number))?;
        change::mark(tx, id)?;
    }
    Ok(pages.len())
}

/// Drops the pages that were last written by `cutoff`. True if there were any.
pub(super) fn forget(
    tx: &Tx,
    id: &ConversationId,
    cutoff: Option<Timestamp>,
) -> Result<bool, Fault> {
    let sql = "DELETE FROM pages WHERE conversation = ? AND at <= coalesce(?, at)
               RETURNING conversation, number";
    Ok(dropped(tx, sql, (id, cutoff))? > 0)
}

pub(super) fn mark_all(tx: &Tx) -> Result<(), Fault> {
    let sql = "SELECT conversation, number FROM pages ORDER BY at DESC";
    let pages = tx.all(sql, [], |row| Ok(Subject::Page(row.get(0)?, row.get(1)?)))?;
    pages.into_iter().try_for_each(|page| change::mark(tx, page))
}
