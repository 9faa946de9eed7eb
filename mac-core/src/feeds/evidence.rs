//! Source runs and their snapshots: what an agent saw, kept as it was. Evidence authorises nothing.

pub(crate) mod erasure;
pub(crate) mod integrity;

pub mod sweep;

use rusqlite::Row;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::feeds::alert;
use crate::feeds::document;
use crate::feeds::feed::Feed;
use crate::storage::audit::{self, About, Actor, EventKind};
use crate::storage::capability::scrub;
use crate::storage::column::Json;
use crate::storage::digest::Digest;
use crate::storage::id::FeedId;
use crate::storage::id::{DocumentId, RunId};
use crate::storage::{change, limits};
use crate::{Error, Fault, Timestamp, Tx};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Completed,
    /// It stopped early. Its checkpoint, if it has one, is as far as it safely got.
    Partial,
    Failed,
}

text_column!(RunStatus);

pub struct NewRun {
    pub source: String,
    pub status: RunStatus,
    pub started_at: Option<Timestamp>,
    pub snapshots: Vec<Value>,
    /// The agent's reading of the snapshots, which is not evidence.
    pub judgments: Option<Value>,
    pub checkpoint: Option<Value>,
    /// If given, the run is refused unless this is still the source's checkpoint.
    pub prior_checkpoint: Option<Value>,
    pub error: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub id: RunId,
    #[serde(skip)]
    pub seq: i64,
    /// Whether any sweep has held it.
    #[serde(skip)]
    pub swept: bool,
    pub source: DocumentId,
    pub status: RunStatus,
    pub started_at: Option<Timestamp>,
    pub at: Timestamp,
    pub prior_checkpoint: Option<Value>,
    pub checkpoint: Option<Value>,
    pub error: Option<String>,
    pub judgments: Option<Value>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Snapshot {
    pub number: u32,
    /// The source's own id for the item.
    pub item: Option<String>,
    pub hash: Digest,
    /// `None` if what is stored no longer matches its hash.
    pub content: Option<Value>,
}

/// JSON as it is stored, with no token in it.
fn stored(what: &str, value: &Value, max_bytes: usize) -> Result<String, Error> {
    let text = scrub(value.to_string());
    limits::check_text(what, &text, max_bytes).map(|()| text)
}

/// The order of fields makes no difference. RFC 8785 would round a number over 2^53, such as an id.
fn hash_of(mut content: Value) -> Digest {
    content.sort_all_objects();
    Digest::of_bytes(content.to_string().as_bytes())
}

/// A run whose snapshots are ready to store. That is most of the work, and needs no transaction.
pub struct ReadyRun {
    new: NewRun,
    /// A fault in them is told only once the source is known to be allowed.
    snapshots: Result<Vec<ReadySnapshot>, Error>,
}

/// Its item, hash and text.
type ReadySnapshot = (Option<String>, Digest, String);

impl NewRun {
    pub fn ready(mut self) -> ReadyRun {
        let all = std::mem::take(&mut self.snapshots);
        let snapshots = match all.len() > limits::RUN_SNAPSHOTS {
            true => Err(Error::Invalid(format!(
                "a collection holds at most {} snapshots; record several",
                limits::RUN_SNAPSHOTS
            ))),
            false => (1..).zip(all).map(|(number, it)| ready_snapshot(number, &it)).collect(),
        };
        ReadyRun { new: self, snapshots }
    }
}

fn ready_snapshot(number: u32, snapshot: &Value) -> Result<ReadySnapshot, Error> {
    let content = stored(&format!("snapshot {number}"), snapshot, limits::SNAPSHOT_BYTES)?;
    let item = match &snapshot["id"] {
        Value::String(id) => Some(scrub(id.clone())),
        Value::Number(id) => Some(id.to_string()),
        _ => None,
    };
    let read_back = serde_json::from_str(&content)
        .map_err(|error| Error::Invalid(format!("snapshot {number}: {error}")))?;
    Ok((item, hash_of(read_back), content))
}

/// Stores a run with its snapshots, and with that moves its source's checkpoint.
pub fn record(tx: &Tx, feed: &Feed, new: NewRun) -> Result<Run, Error> {
    record_ready(tx, feed, new.ready())
}

pub fn record_ready(tx: &Tx, feed: &Feed, ready: ReadyRun) -> Result<Run, Error> {
    let ReadyRun { new, snapshots } = ready;
    feed.require_active()?;
    let source = DocumentId::source(&feed.id, &new.source)?;
    let document = document::get(tx, &source)?;
    if document.removed {
        return Err(Error::Unauthorized(format!(
            "the user removed the source {}; stop reading it, and go on with those that `assent inspect` lists",
            new.source
        )));
    }
    if !document.is_enabled() {
        return Err(Error::Unauthorized(format!(
            "feed {} has no enabled source {}; only the user adds one, and `assent source add` asks them to",
            feed.key, new.source
        )));
    }
    let prior = checkpoint(tx, &source)?;
    if new.prior_checkpoint.is_some_and(|expected| expected != prior.clone().unwrap_or_default()) {
        return Err(Error::Conflict(
            "the checkpoint has moved since this collection began; read it again with `assent inspect`"
                .into(),
        ));
    }
    let snapshots = snapshots?;
    let next = new.checkpoint.filter(|next| !next.is_null() && new.status != RunStatus::Failed);
    let next = next.map(|next| stored("the checkpoint", &next, limits::TEXT_BYTES)).transpose()?;
    let judgments = new
        .judgments
        .map(|all| stored("the judgments", &all, limits::SNAPSHOT_BYTES))
        .transpose()?;
    let error = new.error.filter(|error| !error.trim().is_empty()).map(scrub);
    error
        .iter()
        .try_for_each(|error| limits::check_text("the error", error, limits::TEXT_BYTES))?;

    let is_news =
        new.status == RunStatus::Failed || (new.status == RunStatus::Partial && error.is_some());
    // A source that keeps failing rings once, until the user has seen it.
    if is_news && unseen_failure(tx, &source)?.is_none() {
        alert::raise(tx, &source, &feed.id, false)?;
    }
    let run = tx.one(
        "INSERT INTO runs (id, feed, source, status, started_at, at, prior_checkpoint, checkpoint, error, judgments,
                           snapshot_count, news)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING *",
        (RunId::new(tx), &feed.id, &source, new.status, new.started_at, tx.now, prior.map(Json), next, error, judgments, snapshots.len() as u32, is_news),
        read,
    )?;
    for (number, (item, hash, content)) in (1_u32..).zip(snapshots) {
        let sql = "INSERT INTO snapshots (run, number, item, hash, content) VALUES (?, ?, ?, ?, ?)";
        tx.execute(sql, (&run.id, number, item, hash, content))?;
    }
    change::mark(tx, &source)?;
    audit::record(
        tx,
        Actor::AGENT,
        EventKind::RunRecorded,
        About { feed: Some(&feed.id), ..About::default() },
    )?;
    Ok(run)
}

pub fn checkpoint(tx: &Tx, source: &DocumentId) -> Result<Option<Value>, Fault> {
    let sql = "SELECT checkpoint FROM runs WHERE source = ? AND checkpoint IS NOT NULL ORDER BY seq DESC LIMIT 1";
    tx.optional(sql, [source], |row| Ok(row.get::<_, Json<_>>(0)?.0))
}

pub fn latest(tx: &Tx, source: &DocumentId) -> Result<Option<Run>, Fault> {
    tx.optional("SELECT * FROM runs WHERE source = ? ORDER BY seq DESC LIMIT 1", [source], read)
}

/// The source's latest failure, until the user has seen it.
pub fn unseen_failure(tx: &Tx, source: &DocumentId) -> Result<Option<Run>, Fault> {
    tx.optional(
        "SELECT * FROM runs WHERE source = ? AND news ORDER BY seq DESC LIMIT 1",
        [source],
        read,
    )
}

pub(crate) fn count_all_unseen(tx: &Tx) -> Result<u32, Fault> {
    let sql = "SELECT count(DISTINCT source) FROM runs CROSS JOIN feeds ON feeds.id = feed
               WHERE news AND NOT archived";
    tx.one(sql, [], |row| row.get(0))
}

/// The user has seen this run's failure, and so needs no word of those before it.
pub(crate) fn acknowledge(tx: &Tx, run: &Run) -> Result<(), Fault> {
    tx.execute(
        "UPDATE runs SET news = 0 WHERE source = ? AND news AND seq <= ?",
        (&run.source, run.seq),
    )?;
    if unseen_failure(tx, &run.source)?.is_none() {
        alert::lower(tx, &run.source)?;
    }
    change::mark(tx, &run.source)
}

pub(crate) fn lookup(tx: &Tx, feed: &FeedId, id: &str) -> Result<Option<Run>, Fault> {
    tx.optional("SELECT * FROM runs WHERE id = ? AND feed = ?", (id, feed), read)
}

pub fn find(tx: &Tx, feed: &Feed, id: &str) -> Result<Run, Error> {
    lookup(tx, &feed.id, id)?
        .ok_or_else(|| Error::Invalid(format!("feed {} has no collection {id:?}", feed.key)))
}

/// The run that a stored row refers to.
pub fn get(tx: &Tx, id: &RunId) -> Result<Run, Fault> {
    tx.one("SELECT * FROM runs WHERE id = ?", [id], read)
}

/// The later runs of the same source that a sweep has held.
pub(crate) fn swept_after(tx: &Tx, run: &Run) -> Result<Vec<Run>, Fault> {
    tx.all(
        "SELECT * FROM runs WHERE source = ? AND seq > ? AND swept",
        (&run.source, run.seq),
        read,
    )
}

/// Reads a run's snapshots, or only those of some items, and checks each against its hash.
pub fn snapshots(
    tx: &Tx,
    run: &RunId,
    items: &[String],
    most: usize,
) -> Result<Vec<Snapshot>, Fault> {
    let mut all = Vec::new();
    each_snapshot(tx, run, items, most, |snapshot| {
        all.push(snapshot);
        Ok(())
    })?;
    Ok(all)
}

/// As [`snapshots`], holding one at a time.
pub fn each_snapshot(
    tx: &Tx,
    run: &RunId,
    items: &[String],
    most: usize,
    take: impl FnMut(Snapshot) -> Result<(), Fault>,
) -> Result<(), Fault> {
    tx.each(
        "SELECT number, item, hash, content FROM snapshots
         WHERE run = ?1 AND (?2 = '[]' OR item IN (SELECT value FROM json_each(?2))) ORDER BY number LIMIT ?3",
        (run, Json(items), i64::try_from(most).unwrap_or(i64::MAX)),
        |row| {
            let hash = row.get(2)?;
            let content = serde_json::from_slice::<Value>(row.get_ref(3)?.as_bytes()?).ok();
            let content = content.filter(|content| hash_of(content.clone()) == hash);
            Ok(Snapshot { number: row.get(0)?, item: row.get(1)?, hash, content })
        },
        take,
    )
}

/// Each snapshot's item and hash, without reading its content.
pub(crate) fn fingerprints(tx: &Tx, run: &RunId) -> Result<Vec<(Option<String>, Digest)>, Fault> {
    tx.all("SELECT item, hash FROM snapshots WHERE run = ?", [run], |row| row.try_into())
}

fn read(row: &Row) -> rusqlite::Result<Run> {
    let json = |column| {
        Ok::<_, rusqlite::Error>(row.get::<_, Option<Json<Value>>>(column)?.map(|json| json.0))
    };
    Ok(Run {
        id: row.get("id")?,
        seq: row.get("seq")?,
        swept: row.get("swept")?,
        source: row.get("source")?,
        status: row.get("status")?,
        started_at: row.get("started_at")?,
        at: row.get("at")?,
        prior_checkpoint: json("prior_checkpoint")?,
        checkpoint: json("checkpoint")?,
        error: row.get("error")?,
        judgments: json("judgments")?,
    })
}
