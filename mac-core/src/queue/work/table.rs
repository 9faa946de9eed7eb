//! The rows of `work`.

use std::time::Duration;

use rusqlite::{Row, params};

use super::Work;
use crate::cards::card::{Card, Disposition};
use crate::feeds::alert;
use crate::storage::change;
use crate::storage::column::{Json, Text};
use crate::storage::digest::Digest;
use crate::storage::id::{AgentName, CardId, FeedId, WorkId};
use crate::storage::limits;
use crate::{Fault, Timestamp, Tx};

impl Work {
    /// Stores a new revision, which makes every earlier digest stale.
    pub(super) fn store(&mut self, tx: &Tx) -> Result<(), Fault> {
        self.digest =
            Digest::of(&("work", &self.id, &self.instruction, self.status, tx.env.nonce()));

        self.seq = tx.one(
            "INSERT INTO work (id, feed, card, kind, requested_by, device, card_nonce, snapshot,
                               available_at, status, digest, claim_nonce, claimed_at, verified_at,
                               instruction, result, error, created_at, updated_at, agent,
                               gateway, step_grant, main_done_at, witness, command, news, disowned)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17,
                     ?24, ?18, ?19, ?20, ?21, ?22, ?23, ?25, ?26, ?27)
             ON CONFLICT (id) DO UPDATE SET status = ?10, digest = ?11, claim_nonce = ?12,
                 claimed_at = ?13, verified_at = ?14, instruction = ?15, result = ?16, error = ?17,
                 updated_at = ?18, agent = ?19, gateway = ?20, step_grant = ?21, main_done_at = ?22,
                 witness = ?23, command = ?25, news = ?26, disowned = ?27
             RETURNING seq",
            params![
                self.id,
                self.feed,
                self.card,
                self.kind,
                self.requested_by,
                self.device.map(Text),
                self.card_nonce,
                self.snapshot.as_ref().map(Json),
                self.available_at,
                self.status,
                self.digest,
                self.claim_nonce,
                self.claimed_at,
                self.verified_at,
                self.instruction,
                self.result,
                self.error,
                self.updated_at,
                self.agent,
                self.gateway,
                self.grant.as_ref().map(Json),
                self.main_done_at,
                self.witness,
                self.created_at,
                self.command.map(Text),
                self.news,
                self.disowned,
            ],
            |row| row.get(0),
        )?;
        change::mark(tx, &self.id)
    }

    /// The user has seen how it ended.
    pub(crate) fn acknowledge(&mut self, tx: &Tx) -> Result<(), Fault> {
        self.news = false;
        alert::lower(tx, &self.id).and_then(|()| self.store(tx))
    }

    pub(crate) fn disown(&mut self, tx: &Tx) -> Result<(), Fault> {
        self.disowned = true;
        self.card.iter().try_for_each(|card| change::mark(tx, card)).and_then(|()| self.store(tx))
    }
}

/// The work that a stored row refers to.
pub fn get(tx: &Tx, id: &WorkId) -> Result<Work, Fault> {
    tx.one("SELECT * FROM work WHERE id = ?", [id], read)
}

/// `None` if the user has deleted it.
pub fn any(tx: &Tx, id: &WorkId) -> Result<Option<Work>, Fault> {
    tx.optional("SELECT * FROM work WHERE id = ?", [id], read)
}

/// Ids only, so that one row which cannot be read holds up no other.
pub(crate) fn at_gateway(tx: &Tx) -> Result<Vec<WorkId>, Fault> {
    tx.column(
        "SELECT id FROM work WHERE gateway AND status IN ('queued', 'working') ORDER BY seq",
        [],
    )
}

pub(crate) fn with_grants(tx: &Tx) -> Result<Vec<WorkId>, Fault> {
    tx.column("SELECT id FROM work WHERE open AND step_grant NOT NULL", [])
}

pub(crate) fn lookup(tx: &Tx, feed: &FeedId, id: &WorkId) -> Result<Option<Work>, Fault> {
    tx.optional("SELECT * FROM work WHERE id = ? AND feed = ?", (id, feed), read)
}

pub(crate) fn open_for_card(tx: &Tx, card: &CardId) -> Result<Option<Work>, Fault> {
    tx.optional("SELECT * FROM work WHERE card = ? AND open", [card], read)
}

pub(crate) fn claimed(tx: &Tx, feed: &FeedId, agent: &AgentName) -> Result<Option<Work>, Fault> {
    let sql = "SELECT * FROM work WHERE feed = ? AND agent = ? AND status = 'working'";
    tx.optional(sql, (feed, agent), read)
}

pub(crate) fn any_claimed_since(
    tx: &Tx,
    feed: &FeedId,
    agent: &AgentName,
    since: Timestamp,
) -> Result<bool, Fault> {
    let sql = format!(
        "SELECT EXISTS (SELECT 1 FROM work
                        WHERE seq IN ({PROJECTED}) AND +feed = ? AND agent = ? AND claimed_at >= ?)"
    );
    tx.one(&sql, (feed, agent, since), |row| row.get(0))
}

/// A lane's oldest queued work that is not held, or else the work whose hold ends first.
pub(crate) fn next_queued(
    tx: &Tx,
    feed: &FeedId,
    agent: &AgentName,
) -> Result<Option<Work>, Fault> {
    let ready = "SELECT * FROM work WHERE feed = ?1 AND agent = ?2 AND status = 'queued'
                 AND (available_at <= ?3 OR created_at > ?3) ORDER BY seq LIMIT 1";
    let held = "SELECT * FROM work WHERE feed = ? AND agent = ? AND status = 'queued' ORDER BY seq LIMIT 1";
    match tx.optional(ready, (feed, agent, tx.now), read)? {
        None => tx.optional(held, (feed, agent), read),
        found => Ok(found),
    }
}

/// Moves a lane's unfinished work to another. A decision already made on it still holds.
pub(crate) fn hand_over(
    tx: &Tx,
    feed: &FeedId,
    from: Option<&AgentName>,
    to: Option<&AgentName>,
) -> Result<(), Fault> {
    let sql = "UPDATE work SET agent = ? WHERE feed = ? AND agent IS ? AND NOT gateway
               AND status IN ('queued', 'working', 'blocked', 'outcome_unknown') RETURNING id";
    change::mark_each::<WorkId>(tx, &tx.column(sql, (to, feed, from))?)
}

/// A feed's unfinished work, oldest first.
pub(crate) fn open(tx: &Tx, feed: &FeedId) -> Result<Vec<Work>, Fault> {
    let sql = "SELECT * FROM work WHERE feed = ?
               AND status IN ('queued', 'working', 'blocked', 'outcome_unknown') ORDER BY seq";
    tx.all(sql, [feed], read)
}

/// Unfinished approved work in every feed.
pub(crate) fn open_approvals(tx: &Tx) -> Result<Vec<Work>, Fault> {
    tx.all("SELECT * FROM work WHERE open AND snapshot IS NOT NULL", [], read)
}

pub fn list(tx: &Tx, feed: &FeedId) -> Result<Vec<Work>, Fault> {
    tx.all("SELECT * FROM work WHERE feed = ? ORDER BY seq", [feed], read)
}

/// As [`list`], holding one at a time.
pub(crate) fn each(
    tx: &Tx,
    feed: &FeedId,
    take: impl FnMut(Work) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let sql = "SELECT * FROM work WHERE seq IN (SELECT seq FROM work WHERE feed = ?) ORDER BY seq";
    tx.each(sql, [feed], read, take)
}

pub(crate) fn of_card(tx: &Tx, card: &CardId) -> Result<Vec<Work>, Fault> {
    tx.all("SELECT * FROM work WHERE card = ? ORDER BY seq", [card], read)
}

/// Whether any work is queued or claimed, and has changed within `span`.
pub fn has_live_work(tx: &Tx, span: Duration) -> Result<bool, Fault> {
    // Going feed by feed lets the index skip finished work.
    tx.one(
        "SELECT EXISTS (SELECT 1 FROM feeds CROSS JOIN work ON work.feed = feeds.id
                        WHERE work.status IN ('queued', 'working') AND work.updated_at > ?)",
        [tx.now - span],
        |row| row.get(0),
    )
}

pub(crate) fn count_queued(tx: &Tx, feed: &FeedId) -> Result<u32, Fault> {
    tx.one("SELECT count(*) FROM work WHERE feed = ? AND status = 'queued'", [feed], |row| {
        row.get(0)
    })
}

/// The work that is stuck, or whose ending has not been seen.
pub(crate) fn count_all_needing_user(tx: &Tx) -> Result<u32, Fault> {
    let sql = "SELECT (SELECT count(*) FROM feeds CROSS JOIN work ON feeds.id = feed
                       WHERE status IN ('blocked', 'outcome_unknown') AND NOT archived)
                    + (SELECT count(*) FROM work CROSS JOIN feeds ON feeds.id = feed
                       WHERE news AND card IS NULL AND NOT archived)";
    tx.one(sql, [], |row| row.get(0))
}

/// The work that explains where a card stands: for a finished card the work that finished it, and
/// else the latest that the user has not taken back.
pub fn behind(tx: &Tx, card: &Card) -> Result<Option<Work>, Fault> {
    let sql = match card.disposition {
        Some(Disposition::Dismissed | Disposition::Removed) => return Ok(None),
        Some(_) => {
            "SELECT * FROM work WHERE card = ? AND status = 'completed' ORDER BY seq DESC LIMIT 1"
        }
        None => {
            "SELECT * FROM work WHERE card = ? AND (status != 'cancelled' OR news)
                 ORDER BY open DESC, seq DESC LIMIT 1"
        }
    };
    tx.optional(sql, [&card.id], read)
}

pub(crate) fn latest_of(tx: &Tx, card: &CardId) -> Result<Option<WorkId>, Fault> {
    Ok(tx.column("SELECT id FROM work WHERE card = ? ORDER BY seq DESC LIMIT 1", [card])?.pop())
}

/// A card's external actions that have happened, latest first.
pub fn done_on(tx: &Tx, card: &CardId) -> Result<Vec<Work>, Fault> {
    let sql =
        "SELECT * FROM work WHERE card = ? AND main_done_at NOT NULL ORDER BY seq DESC LIMIT ?";
    tx.all(sql, (card, limits::REMEMBERED_ACTIONS), read)
}

pub(super) fn set_card_nonce(tx: &Tx, id: &WorkId, nonce: &str) -> Result<(), Fault> {
    tx.execute("UPDATE work SET card_nonce = ? WHERE id = ?", (nonce, id)).map(drop)
}

/// How many of its card's actions had happened before this was asked for.
pub(crate) fn count_done_before(tx: &Tx, work: &Work) -> Result<u32, Fault> {
    let sql = "SELECT count(*) FROM work WHERE card = ? AND seq < ? AND main_done_at IS NOT NULL";
    tx.one(sql, (&work.card, work.seq), |row| row.get(0))
}

/// The `seq` of all work that has not retired. Each half has an index, so no history is read.
const PROJECTED: &str = "SELECT seq FROM work WHERE open AND NOT retired
                         UNION ALL SELECT seq FROM work WHERE NOT open AND NOT retired";

pub(crate) fn projected(tx: &Tx) -> Result<Vec<WorkId>, Fault> {
    tx.column(&format!("SELECT id FROM work WHERE seq IN ({PROJECTED})"), [])
}

pub(crate) fn quoting(tx: &Tx, text: &str) -> Result<Vec<WorkId>, Fault> {
    let sql = format!(
        "SELECT id FROM work
         WHERE seq IN ({PROJECTED}) AND instr(concat(instruction, result, error, snapshot), ?)"
    );
    tx.column(&sql, [text])
}

pub(crate) fn first_open(tx: &Tx, among: &[WorkId]) -> Result<Option<Work>, Fault> {
    let sql = "SELECT * FROM work WHERE +open AND id IN (SELECT value FROM json_each(?))";
    tx.optional(sql, [Json(among)], read)
}

pub(crate) fn ids_of_cards(tx: &Tx, cards: &[CardId]) -> Result<Vec<WorkId>, Fault> {
    tx.column("SELECT id FROM work WHERE card IN (SELECT value FROM json_each(?))", [Json(cards)])
}

/// A feed's work that has no card.
pub(crate) fn loose_in(tx: &Tx, feed: &FeedId) -> Result<Vec<WorkId>, Fault> {
    tx.column("SELECT id FROM work WHERE feed = ? AND card IS NULL ORDER BY seq", [feed])
}

/// The work with no card that ended before `cutoff` and has been seen: all, or that `among` some.
pub(crate) fn loose_before(
    tx: &Tx,
    cutoff: Timestamp,
    among: Option<&[WorkId]>,
) -> Result<Vec<WorkId>, Fault> {
    let scope = match among {
        Some(_) => "id IN (SELECT value FROM json_each(?2)) AND +card IS NULL",
        None => "?2 IS NULL AND card IS NULL",
    };
    let sql =
        format!("SELECT id FROM work WHERE {scope} AND NOT open AND NOT news AND updated_at < ?1");
    tx.column(&sql, (cutoff, among.map(Json)))
}

pub(crate) fn retire_finished(tx: &Tx, before: Timestamp, most: u32) -> Result<usize, Fault> {
    let sql = "UPDATE work SET retired = 1 WHERE id IN (
                   SELECT id FROM work
                   WHERE NOT open AND NOT retired AND updated_at < ? AND NOT (news AND card IS NULL) LIMIT ?)
               RETURNING id, card";
    let due = tx.all(sql, (before, most), |row| <(WorkId, Option<CardId>)>::try_from(row))?;
    for (id, card) in &due {
        change::mark(tx, id)?;
        // Its card may have offered to retry it.
        card.iter().try_for_each(|card| change::mark(tx, card))?;
    }
    Ok(due.len())
}

pub(crate) fn delete(tx: &Tx, ids: &[WorkId]) -> Result<(), Fault> {
    tx.execute("DELETE FROM work WHERE id IN (SELECT value FROM json_each(?))", [Json(ids)])?;
    ids.iter().try_for_each(|id| alert::lower(tx, id))?;
    change::mark_each(tx, ids)
}

fn read(row: &Row) -> rusqlite::Result<Work> {
    Ok(Work {
        seq: row.get("seq")?,
        id: row.get("id")?,
        feed: row.get("feed")?,
        card: row.get("card")?,
        kind: row.get("kind")?,
        status: row.get("status")?,
        retired: row.get("retired")?,
        agent: row.get("agent")?,
        gateway: row.get("gateway")?,
        grant: row.get::<_, Option<Json<_>>>("step_grant")?.map(|json| json.0),
        main_done_at: row.get("main_done_at")?,
        witness: row.get("witness")?,
        requested_by: row.get("requested_by")?,
        device: row.get::<_, Option<Text<_>>>("device")?.map(|text| text.0),
        digest: row.get("digest")?,
        available_at: row.get("available_at")?,
        claimed_at: row.get("claimed_at")?,
        verified_at: row.get("verified_at")?,
        created_at: row.get("created_at")?,
        updated_at: row.get("updated_at")?,
        instruction: row.get("instruction")?,
        result: row.get("result")?,
        error: row.get("error")?,
        command: row.get::<_, Option<Text<_>>>("command")?.map(|text| text.0),
        news: row.get("news")?,
        disowned: row.get("disowned")?,
        snapshot: row.get::<_, Option<Json<_>>>("snapshot")?.map(|json| json.0),
        claim_nonce: row.get("claim_nonce")?,
        card_nonce: row.get("card_nonce")?,
    })
}
