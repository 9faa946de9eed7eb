//! Wakes: the record that tells an agent there is work. A line holds only ids, enums, counts and
//! times that Assent made, because whatever it holds ends up in an agent's prompt.

pub mod ledger;

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::queue::work::{self, Work, WorkKind, WorkStatus};
use crate::storage::column::Json;
use crate::storage::id::{AgentName, FeedId, WorkId};
use crate::storage::limits;
use crate::storage::set_aside;
use crate::{Fault, Store, Timestamp, Tx};

const LINE_VERSION: u32 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WakeReason {
    Queued,
    Released,
    /// The work was waiting when this thread was bound.
    Bound,
    /// The work was moved to this lane, or the user asked for another try.
    Assigned,
    /// The work was waiting when the agent said that it was back.
    Replayed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pickup {
    Waiting,
    PickedUp,
    /// The work was taken back or reassigned before this agent claimed it.
    Withdrawn,
}

text_column!(WakeReason, Pickup);

/// One line of a ledger file.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    pub version: u32,
    pub seq: i64,
    pub at: Timestamp,
    pub feed_id: FeedId,
    pub work_id: WorkId,
    pub kind: WorkKind,
    pub reason: WakeReason,
    /// The lane's queued work at that moment, this included.
    pub queued: u32,
}

/// A line, and what came of it.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Wake {
    #[serde(flatten)]
    pub line: Line,
    pub agent: AgentName,
    pub status: Pickup,
    pub picked_up_at: Option<Timestamp>,
}

/// Commits a wake with its work. It becomes a line once the work can be claimed by a lane.
pub(crate) fn schedule(tx: &Tx, work: &Work, reason: WakeReason) -> Result<(), Fault> {
    if work.gateway {
        return Ok(());
    }
    let due_at = work.agent.as_ref().map(|_| tx.now + work.held_for(tx.now));
    let sql = "INSERT OR REPLACE INTO pending_wakes (work, reason, due_at) VALUES (?, ?, ?)";
    tx.execute(sql, (&work.id, reason, due_at)).map(drop)
}

/// Wakes a lane for each piece of its queued work, and says how many there are.
pub(crate) fn schedule_queue(
    tx: &Tx,
    feed: &FeedId,
    agent: &AgentName,
    reason: WakeReason,
) -> Result<usize, Fault> {
    let mut queued = work::open(tx, feed)?;
    queued.retain(|work| work.status == WorkStatus::Queued && work.agent.as_ref() == Some(agent));
    queued.iter().try_for_each(|work| schedule(tx, work, reason)).map(|()| queued.len())
}

/// Numbers the wakes whose time has come. Every write ends with this.
pub(crate) fn release_due(tx: &Tx) -> Result<(), Fault> {
    // A wake that is due after the longest hold was timed by a clock that has been set back.
    // Every write runs this, and a `DELETE` that returns its rows is slow to set up.
    let mut due: Vec<(i64, WorkId, WakeReason)> = tx.all(
        "SELECT rowid, work, reason FROM pending_wakes WHERE due_at <= ? OR due_at > ?",
        (tx.now, tx.now + limits::UNDO_HOLD),
        |row| row.try_into(),
    )?;
    due.sort_by_key(|(order, ..)| *order);
    let mut woken = Vec::new();
    for (row, id, reason) in due {
        tx.execute("DELETE FROM pending_wakes WHERE rowid = ?", [row])?;
        // Otherwise one wake that cannot be made would fail every write from then on.
        set_aside::contain(tx, &id, || {
            let work = work::get(tx, &id)?;
            if let (WorkStatus::Queued, Some(agent)) = (work.status, work.agent.clone()) {
                add_line(tx, work, reason, &agent)?;
                if !woken.contains(&agent) {
                    woken.push(agent);
                }
            }
            Ok(())
        })?;
    }
    for agent in woken {
        tx.then(move |store| {
            // The next repair mends the file.
            if let Err(error) = ledger::append(store, &agent) {
                tracing::warn!(%error, "cannot append to the wake ledger");
            }
        });
    }
    Ok(())
}

fn add_line(tx: &Tx, work: Work, reason: WakeReason, agent: &AgentName) -> Result<(), Fault> {
    let (seq, file_length, queued): (i64, i64, u32) = tx.one(
        "SELECT (SELECT max(coalesce(max(seq), 0), (SELECT last_wake FROM workspace)) + 1 FROM wakes),
                (SELECT coalesce(max(file_length), 0) FROM wakes WHERE agent = ?1),
                (SELECT count(*) FROM work WHERE feed = ?2 AND agent = ?1 AND status = 'queued')",
        (&agent, &work.feed),
        |row| row.try_into(),
    )?;
    let line = Line {
        version: LINE_VERSION,
        seq,
        at: tx.now,
        kind: work.kind_for_agent(),
        feed_id: work.feed,
        work_id: work.id,
        reason,
        queued,
    };
    tx.execute(
        "INSERT INTO wakes (seq, agent, work, line, file_length)
         VALUES (?1, ?2, ?3, ?4, ?5 + octet_length(?4) + 1)",
        (seq, &agent, &line.work_id, Json(&line), file_length),
    )?;
    tx.noteworthy.set(true);

    Ok(())
}

pub(crate) fn pick_up(tx: &Tx, work: &Work) -> Result<(), Fault> {
    // The plus keeps SQLite from walking the agent's whole ledger.
    let sql =
        "UPDATE wakes SET picked_up_at = ? WHERE work = ? AND +agent = ? AND picked_up_at IS NULL";
    tx.execute(sql, (tx.now, &work.id, &work.agent)).map(drop)
}

pub(crate) fn was_picked_up(tx: &Tx, work: &WorkId) -> Result<bool, Fault> {
    let sql = "SELECT EXISTS (SELECT 1 FROM wakes WHERE work = ? AND picked_up_at NOT NULL)";
    tx.one(sql, [work], |row| row.get(0))
}

/// How long until a held wake is due. Any write after that releases it.
pub fn next_due(tx: &Tx) -> Result<Option<Duration>, Fault> {
    let due: Option<Timestamp> =
        tx.one("SELECT min(due_at) FROM pending_wakes", [], |row| row.get(0))?;
    let wait = due.map(|due| due.since(tx.now));
    Ok(wait.map(|wait| if wait > limits::UNDO_HOLD { Duration::ZERO } else { wait }))
}

/// Writes the lines that are due, and says how long it is until the next.
pub fn release(store: &mut Store) -> Result<Option<Duration>, Fault> {
    if store.read(next_due)? == Some(Duration::ZERO) {
        store.write(release_due)?;
    }
    store.read(next_due)
}

/// The wakes after `since`, oldest first.
pub fn list(tx: &Tx, agent: Option<&AgentName>, since: i64) -> Result<Vec<Wake>, Fault> {
    let mut wakes = Vec::new();
    each(tx, agent, since, u32::MAX, |wake| {
        wakes.push(wake);
        Ok(())
    })?;
    Ok(wakes)
}

/// The first `most` of [`list`], holding one at a time.
pub fn each(
    tx: &Tx,
    agent: Option<&AgentName>,
    since: i64,
    most: u32,
    take: impl FnMut(Wake) -> Result<(), Fault>,
) -> Result<(), Fault> {
    tx.each(
        "SELECT line, wakes.agent, picked_up_at, work.status = 'queued' AND work.agent IS wakes.agent
         FROM wakes JOIN work ON work.id = wakes.work
         WHERE wakes.seq > ?1 AND (?2 IS NULL OR wakes.agent = ?2) ORDER BY wakes.seq LIMIT ?3",
        (since, agent, most),
        |row| {
            let picked_up_at: Option<Timestamp> = row.get(2)?;
            let status = match (picked_up_at, row.get(3)?) {
                (Some(_), _) => Pickup::PickedUp,
                (None, true) => Pickup::Waiting,
                (None, false) => Pickup::Withdrawn,
            };
            Ok(Wake { line: row.get::<_, Json<_>>(0)?.0, agent: row.get(1)?, status, picked_up_at })
        },
        take,
    )
}
