//! Finding, counting and tidying the rows of `cards`.

use rusqlite::Row;

use super::Card;
use crate::feeds::alert;
use crate::feeds::feed::Feed;
use crate::storage::change;
use crate::storage::column::Json;
use crate::storage::digest::Digest;
use crate::storage::id::{CardId, FeedId};
use crate::{Error, Fault, Timestamp, Tx};

pub fn by_key(tx: &Tx, feed: &FeedId, key: &str) -> Result<Option<Card>, Fault> {
    tx.optional("SELECT * FROM cards WHERE feed = ? AND key = ?", (feed, key), read)
}

/// Finds a feed's card by its chosen id or, failing that, by the one that Assent made.
pub fn find(tx: &Tx, feed: &Feed, name: &str) -> Result<Card, Error> {
    let card = match (by_key(tx, &feed.id, name)?, CardId::parse(name)) {
        (None, Some(id)) => lookup(tx, &feed.id, &id)?,
        (card, _) => card,
    };
    card.ok_or_else(|| {
        let feed = &feed.key;
        Error::Invalid(format!(
            "feed {feed} has no card {name:?}; see `assent state --feed {feed}`"
        ))
    })
}

/// The card that a stored row refers to.
pub fn get(tx: &Tx, id: &CardId) -> Result<Card, Fault> {
    tx.one("SELECT * FROM cards WHERE id = ?", [id], read)
}

/// `None` if the user has deleted it.
pub fn any(tx: &Tx, id: &CardId) -> Result<Option<Card>, Fault> {
    tx.optional("SELECT * FROM cards WHERE id = ?", [id], read)
}

pub(crate) fn lookup(tx: &Tx, feed: &FeedId, id: &CardId) -> Result<Option<Card>, Fault> {
    tx.optional("SELECT * FROM cards WHERE id = ? AND feed = ?", (id, feed), read)
}

pub fn list(tx: &Tx, feed: &FeedId) -> Result<Vec<Card>, Fault> {
    let mut cards = tx.all("SELECT * FROM cards WHERE feed = ?", [feed], read)?;
    cards.sort_by_key(|card| card.place);
    Ok(cards)
}

/// As [`list`], holding one at a time.
pub(crate) fn each(
    tx: &Tx,
    feed: &FeedId,
    mut take: impl FnMut(Card) -> Result<(), Fault>,
) -> Result<(), Fault> {
    // Only the ids are sorted, since SQLite would spill whole cards into a temporary file.
    let sql = "SELECT id FROM cards WHERE feed = ? ORDER BY coalesce(place, seq), key";
    tx.each(sql, [feed], |row| row.get(0), |id| take(get(tx, &id)?))
}

pub(crate) fn ids_in(tx: &Tx, feed: &FeedId) -> Result<Vec<CardId>, Fault> {
    tx.column("SELECT id FROM cards WHERE feed = ?", [feed])
}

/// Those of `ids` that have not been deleted.
pub(crate) fn present(tx: &Tx, ids: &[CardId]) -> Result<Vec<CardId>, Fault> {
    tx.column("SELECT id FROM cards WHERE id IN (SELECT value FROM json_each(?))", [Json(ids)])
}

/// Its feed, and the id that its agent chose.
pub(crate) fn key_of(tx: &Tx, id: &CardId) -> Result<(FeedId, String), Fault> {
    tx.one("SELECT feed, key FROM cards WHERE id = ?", [id], |row| row.try_into())
}

pub(crate) fn in_review(tx: &Tx, feed: &FeedId) -> Result<Vec<(CardId, Digest)>, Fault> {
    let sql = "SELECT id, digest FROM cards WHERE feed = ? AND status = 'to_review'";
    tx.all(sql, [feed], |row| row.try_into())
}

/// Snoozed cards do not count.
pub(crate) fn any_in_review(tx: &Tx, feed: &FeedId) -> Result<bool, Fault> {
    let sql = "SELECT EXISTS (SELECT 1 FROM cards WHERE feed = ? AND status = 'to_review'
                              AND seq NOT IN (SELECT seq FROM cards WHERE snoozed_until NOT NULL))";
    tx.one(sql, [feed], |row| row.get(0))
}

/// Snoozed cards do not count.
pub(crate) fn count_in_review(tx: &Tx, feed: &FeedId) -> Result<u32, Fault> {
    let sql = "SELECT count(*) FROM cards WHERE feed = ? AND status = 'to_review'
               AND seq NOT IN (SELECT seq FROM cards WHERE snoozed_until NOT NULL)";
    tx.one(sql, [feed], |row| row.get(0))
}

/// Snoozed cards do not count.
pub(crate) fn count_all_in_review(tx: &Tx) -> Result<u32, Fault> {
    let sql = "SELECT count(*) FROM cards JOIN feeds ON feeds.id = feed
               WHERE status = 'to_review' AND NOT archived
               AND cards.seq NOT IN (SELECT seq FROM cards WHERE snoozed_until NOT NULL)";
    tx.one(sql, [], |row| row.get(0))
}

/// Counts the unfinished cards whose keys start with `stem` and a slash, which `0` follows.
pub(crate) fn count_open_under(tx: &Tx, feed: &FeedId, stem: &str) -> Result<u32, Fault> {
    let sql = "SELECT count(*) FROM cards
               WHERE feed = ?1 AND key > ?2 || '/' AND key < ?2 || '0' AND status != 'done'";
    tx.one(sql, (feed, stem), |row| row.get(0))
}

/// The `seq` of each card that has not retired. Each half has an index, so no history is read.
pub(crate) const PROJECTED: &str = "SELECT seq FROM cards WHERE status != 'done' AND NOT retired
                                    UNION ALL SELECT seq FROM cards WHERE status = 'done' AND NOT retired";

pub(crate) fn naming_executor(tx: &Tx, name: &str) -> Result<Vec<CardId>, Fault> {
    let sql = format!("SELECT id FROM cards WHERE seq IN ({PROJECTED}) AND instr(content, ?)");
    tx.column(&sql, [format!(r#""executor":"{name}""#)])
}

/// The projected cards with `text` on them, in their prompt or in their evidence.
pub(crate) fn quoting(tx: &Tx, text: &str) -> Result<Vec<CardId>, Fault> {
    let sql = format!(
        "WITH shown AS (SELECT id FROM cards WHERE seq IN ({PROJECTED})),
              cited AS (SELECT card, run FROM cited_runs WHERE card IN shown)
         SELECT id FROM cards LEFT JOIN prompts ON card = id
         WHERE id IN shown AND instr(concat(content, edits, topic, ending, origin, grants), ?1)
         UNION SELECT card FROM cited WHERE run IN (
             SELECT run FROM snapshots WHERE run IN (SELECT run FROM cited) AND instr(content, ?1))"
    );
    tx.column(&sql, [text])
}

/// Which finished cards are past their time.
#[derive(Clone, Copy)]
pub(crate) struct Still {
    pub cards_since: Timestamp,
    pub prompts_since: Timestamp,
    /// Whether a card stays for the sake of an external action that was taken from it.
    pub spares_receipts: bool,
}

impl Still {
    /// Those with no update waiting, and no work or use of an app since: all of them, or those `among` some.
    pub fn find(self, tx: &Tx, among: Option<&[CardId]>) -> Result<Vec<CardId>, Fault> {
        let scope = match among {
            Some(_) => "id IN (SELECT value FROM json_each(?4))",
            None => "?4 IS NULL",
        };
        let sql = format!(
            "SELECT id FROM cards WHERE {scope} AND status = 'done'
             AND updated_at < iif(EXISTS (SELECT 1 FROM prompts WHERE card = cards.id), ?2, ?1)
             AND NOT EXISTS (SELECT 1 FROM next_pass WHERE card = cards.id)
             AND NOT EXISTS (SELECT 1 FROM apps WHERE card = cards.id AND used_at >= ?1)
             AND NOT EXISTS (SELECT 1 FROM work WHERE card = cards.id AND (open OR updated_at >= ?1
                 OR ?3 AND (coalesce(verified_at, main_done_at) NOT NULL
                            OR status = 'completed' AND kind IN ('approved_action', 'cleanup'))))"
        );
        let Self { cards_since, prompts_since, spares_receipts } = self;
        tx.column(&sql, (cards_since, prompts_since, spares_receipts, among.map(Json)))
    }
}

pub(crate) fn set_place(tx: &Tx, id: &CardId, place: i64) -> Result<(), Fault> {
    tx.execute("UPDATE cards SET place = ? WHERE id = ?", (place, id))?;
    change::mark(tx, id)
}

/// Stores whether a card is unread or snoozed. Its digest stays, since nothing to decide has changed.
pub(crate) fn save_attention(tx: &Tx, card: &Card) -> Result<(), Fault> {
    let sql = "UPDATE cards SET unread = ?, snoozed_until = ? WHERE id = ?";
    tx.execute(sql, (card.unread, card.snoozed_until, &card.id))?;
    change::mark(tx, &card.id)
}

/// The card whose snooze ends first, and when. One in an archived feed waits for its feed.
pub(super) fn first_snoozed(tx: &Tx) -> Result<Option<(CardId, Timestamp)>, Fault> {
    let sql = "SELECT cards.id, snoozed_until FROM cards CROSS JOIN feeds ON feeds.id = feed
               WHERE snoozed_until NOT NULL AND NOT archived ORDER BY snoozed_until LIMIT 1";
    tx.optional(sql, [], |row| row.try_into())
}

/// For a card that had a life before it came here.
pub(crate) fn set_dates(
    tx: &Tx,
    id: &CardId,
    created: Timestamp,
    updated: Timestamp,
) -> Result<(), Fault> {
    let sql = "UPDATE cards SET created_at = ?, updated_at = ? WHERE id = ?";
    tx.execute(sql, (created, updated, id)).map(drop)
}

/// Finished cards too, since they can be returned to review.
pub(crate) fn mark_all_possibly_done(tx: &Tx) -> Result<(), Fault> {
    let sql = "UPDATE cards SET possibly_done = 1 WHERE NOT retired RETURNING id";
    change::mark_each::<CardId>(tx, &tx.column(sql, [])?)
}

/// The caller goes on to save the card's work, which marks the card as changed.
pub(crate) fn clear_possibly_done(tx: &Tx, id: &CardId) -> Result<(), Fault> {
    tx.execute("UPDATE cards SET possibly_done = 0 WHERE id = ? AND possibly_done", [id]).map(drop)
}

/// Takes a card out of the projection.
pub(crate) fn retire(tx: &Tx, id: &CardId) -> Result<(), Fault> {
    tx.execute("UPDATE cards SET retired = 1 WHERE id = ?", [id])?;
    change::mark(tx, id)
}

pub(crate) fn retire_finished(tx: &Tx, before: Timestamp, most: u32) -> Result<usize, Fault> {
    let sql =
        "SELECT id FROM cards WHERE status = 'done' AND NOT retired AND updated_at < ? LIMIT ?";
    let due: Vec<CardId> = tx.column(sql, (before, most))?;
    due.iter().try_for_each(|id| retire(tx, id)).map(|()| due.len())
}

/// Their apps and images follow by `ON DELETE CASCADE`. A changed subject with no row is a tombstone.
pub(crate) fn delete(tx: &Tx, ids: &[CardId]) -> Result<(), Fault> {
    tx.execute("DELETE FROM cards WHERE id IN (SELECT value FROM json_each(?))", [Json(ids)])?;
    ids.iter().try_for_each(|id| alert::lower(tx, id))?;
    change::mark_each(tx, ids)
}

fn read(row: &Row) -> rusqlite::Result<Card> {
    Ok(Card {
        place: row.get::<_, Option<_>>("place")?.unwrap_or(row.get("seq")?),
        id: row.get("id")?,
        feed: row.get("feed")?,
        key: row.get("key")?,
        status: row.get("status")?,
        disposition: row.get("disposition")?,
        retired: row.get("retired")?,
        possibly_done: row.get("possibly_done")?,
        unread: row.get("unread")?,
        snoozed_until: row.get("snoozed_until")?,
        digest: row.get("digest")?,
        created_at: row.get("created_at")?,
        updated_at: row.get("updated_at")?,
        content_nonce: row.get("content_nonce")?,
        edits: row.get::<_, Json<_>>("edits")?.0,
        written: row.get::<_, Json<_>>("content")?.0,
    })
}
