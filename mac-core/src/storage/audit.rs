//! Audit events: who did what, by id. They hold no text, so they can hold no secret.

use rusqlite::Row;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use uuid::Uuid;

use crate::storage::column::{Json, Text};
use crate::storage::id::{CardId, FeedId, WorkId};
use crate::{Fault, Timestamp, Tx};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    User,
    Agent,
    Assent,
}

/// Who acts, and from which phone if it is a user's.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Actor {
    pub role: Role,
    pub device: Option<Uuid>,
}

impl Actor {
    pub const AGENT: Self = Self { role: Role::Agent, device: None };
    pub const ASSENT: Self = Self { role: Role::Assent, device: None };

    pub fn user(device: Option<Uuid>) -> Self {
        Self { role: Role::User, device }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    FeedCreated,
    LaneBound,
    CardCreated,
    CardUpdated,
    CardDismissed,
    CardReturned,
    WorkQueued,
    WorkApproved,
    WorkEdited,
    WorkClaimed,
    WorkVerified,
    WorkReleased,
    WorkCompleted,
    WorkFailed,
    WorkBlocked,
    WorkCancelled,
    WorkStale,
    WorkOutcomeUnknown,
    WorkSettled,
    CommandUndone,
    DevicePaired,
    DeviceRevoked,
    CloudTakenOver,
    BackupRestored,
    DataDeleted,
    WorkRequeued,
    PromptAnswered,
    PromptWithdrawn,
    GrantAdded,
    GrantUsed,
    GrantRevoked,
    FeedArchived,
    FeedRestored,
    DocumentRevised,
    ProposalMade,
    ProposalApplied,
    ProposalDropped,
    RunRecorded,
    SweepRecorded,
    CardSuperseded,
    CardRemoved,
    PassBegun,
    LearningAgreed,
    LearningDeclined,
    /// An executor was about to start.
    WorkStarted,
    WorkMainSucceeded,
    ExecutorChanged,
    AppAllowed,
    AppDisallowed,
    AppQuarantined,
    AppReinstated,
    ImagesAllowed,
    ImagesStopped,
    CardSnoozed,
    UnfilteredAllowed,
    UnfilteredStopped,
    ViewedUnfiltered,
}

text_column!(Role, EventKind);

/// What an event is about.
#[derive(Default)]
pub(crate) struct About<'a> {
    pub feed: Option<&'a FeedId>,
    pub card: Option<&'a CardId>,
    pub work: Option<&'a WorkId>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    pub seq: i64,
    pub at: Timestamp,
    pub actor: Role,
    pub kind: EventKind,
    pub feed_uid: Option<FeedId>,
    pub card_uid: Option<CardId>,
    pub work_id: Option<WorkId>,
    pub device_id: Option<Uuid>,
}

pub(crate) fn record(tx: &Tx, actor: Actor, kind: EventKind, about: About) -> Result<(), Fault> {
    record_at(tx, tx.now, actor, kind, about)
}

pub(crate) fn record_at(
    tx: &Tx,
    at: Timestamp,
    actor: Actor,
    kind: EventKind,
    about: About,
) -> Result<(), Fault> {
    tx.noteworthy.set(true);
    tx.execute(
        "INSERT INTO events (at, actor, kind, feed, card, work, device) VALUES (?, ?, ?, ?, ?, ?, ?)",
        (at, actor.role, kind, about.feed, about.card, about.work, actor.device.map(Text)),
    )
    .map(drop)
}

/// The newest events, newest first.
pub fn recent(tx: &Tx, feed: Option<&FeedId>, limit: u32) -> Result<Vec<Event>, Fault> {
    tx.all(
        "SELECT * FROM events WHERE ?1 IS NULL OR feed = ?1 ORDER BY seq DESC LIMIT ?2",
        (feed, limit),
        read,
    )
}

/// A card's newest events, newest first.
pub fn of_card(tx: &Tx, card: &CardId, limit: u32) -> Result<Vec<Event>, Fault> {
    tx.all("SELECT * FROM events WHERE card = ? ORDER BY seq DESC LIMIT ?", (card, limit), read)
}

fn read(row: &Row) -> rusqlite::Result<Event> {
    Ok(Event {
        seq: row.get("seq")?,
        at: row.get("at")?,
        actor: row.get("actor")?,
        kind: row.get("kind")?,
        feed_uid: row.get("feed")?,
        card_uid: row.get("card")?,
        work_id: row.get("work")?,
        device_id: row.get::<_, Option<Text<_>>>("device")?.map(|text| text.0),
    })
}

/// The number of the newest event, or 0.
pub fn last_event(tx: &Tx) -> Result<i64, Fault> {
    tx.one("SELECT coalesce(max(seq), 0) FROM events", [], |row| row.get(0))
}

/// The newest `most` events after `seq`, oldest first.
pub fn events_after(tx: &Tx, seq: i64, most: u32) -> Result<Vec<Event>, Fault> {
    let unseen = u32::try_from(last_event(tx)? - seq).unwrap_or(0);
    Ok(recent(tx, None, unseen.min(most))?.into_iter().rev().collect())
}

pub(crate) type Happening = (EventKind, Option<CardId>, Option<WorkId>);

/// The user's dismissals and finished work after the event `after`, newest first.
///
/// Collecting, learning and revising are not themselves anything to learn from, and neither is a
/// dismissal that the user took back, or the `canned` instruction that Assent gives in their name.
pub(crate) fn decisions(
    tx: &Tx,
    feed: &FeedId,
    after: i64,
    most: u32,
    canned: &str,
) -> Result<Vec<Happening>, Fault> {
    tx.all(
        "SELECT events.kind, events.card, events.work FROM events LEFT JOIN work ON work.id = events.work
         WHERE events.feed = ? AND events.seq > ? AND events.kind IN ('card_dismissed', 'work_completed')
         AND (work.id IS NULL OR (work.requested_by = 'user' AND work.kind NOT IN ('recollection', 'learning', 'revision')))
         AND work.instruction IS NOT ?
         AND (work.id IS NOT NULL OR (SELECT disposition FROM cards WHERE id = events.card) = 'dismissed')
         ORDER BY events.seq DESC LIMIT ?",
        (feed, after, canned, most),
        |row| row.try_into(),
    )
}

pub(crate) fn first_at(tx: &Tx) -> Result<Option<Timestamp>, Fault> {
    Ok(tx.column("SELECT at FROM events ORDER BY seq LIMIT 1", [])?.pop())
}

/// For a card that had a life before it came here.
pub(crate) fn backdate(tx: &Tx, card: &CardId, at: Timestamp) -> Result<(), Fault> {
    tx.execute("UPDATE events SET at = ? WHERE card = ?", (at, card)).map(drop)
}

/// That of `among` to which a device did any of these things, latest first.
pub(crate) fn work_of_device(
    tx: &Tx,
    device: Uuid,
    kinds: &[EventKind],
    among: &[WorkId],
) -> Result<Vec<WorkId>, Fault> {
    let sql =
        "SELECT work FROM events WHERE device = ? AND kind IN (SELECT value FROM json_each(?))
               AND work IN (SELECT value FROM json_each(?)) GROUP BY work ORDER BY max(seq) DESC";
    tx.column(sql, (Text(device), Json(kinds), Json(among)))
}

pub(crate) fn feeds_of_device(
    tx: &Tx,
    device: Uuid,
    kind: EventKind,
) -> Result<Vec<Option<FeedId>>, Fault> {
    tx.column(
        "SELECT DISTINCT feed FROM events WHERE device = ? AND kind = ?",
        (Text(device), kind),
    )
}

/// The events before `cutoff` of routine collecting, and of cards and work that have been deleted or
/// are `leaving`. The newest stays, so that no number is used twice, unless another `is_to_come`.
pub(crate) fn spent_before(
    tx: &Tx,
    cutoff: Timestamp,
    leaving: (&[CardId], &[WorkId]),
    is_to_come: bool,
) -> Result<Vec<i64>, Fault> {
    tx.column(
        "SELECT seq FROM events WHERE at < ? AND seq < ? AND CASE
             WHEN card NOT NULL THEN NOT EXISTS (SELECT 1 FROM cards WHERE id = events.card)
                 OR card IN (SELECT value FROM json_each(?))
             WHEN work NOT NULL THEN NOT EXISTS (SELECT 1 FROM work WHERE id = events.work)
                 OR work IN (SELECT value FROM json_each(?))
             ELSE kind IN ('run_recorded', 'sweep_recorded', 'pass_begun') END",
        (cutoff, last_event(tx)? + i64::from(is_to_come), Json(leaving.0), Json(leaving.1)),
    )
}

pub(crate) fn delete(tx: &Tx, events: &[i64]) -> Result<usize, Fault> {
    tx.execute("DELETE FROM events WHERE seq IN (SELECT value FROM json_each(?))", [Json(events)])
}
