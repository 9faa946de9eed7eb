//! The Mac's record of what it has put in the cloud: the epoch, and how far publishing has got.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::storage::column::{Json, Text};
use crate::storage::digest::Digest;
use crate::storage::limits;
use crate::{Fault, Timestamp, Tx};

/// A cloud rewound further than this looks like a copied home, which is the safe mistake.
const REMEMBERED_PUBLISHES: i64 = 100_000;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Publication {
    /// 0 until the first epoch starts.
    pub epoch: i64,
    /// With the root secret in the key store, this gives the epoch's key.
    pub epoch_salt: Tag,
    pub progress: Progress,
    /// The last publish that the cloud is known to hold.
    pub last_publish: Option<Held>,
    /// The filter and view rules that the published items were made with.
    pub rules: String,
    /// The public half of the keys that this home syncs with.
    pub identity: Option<String>,
    /// The cloud showed a publish that this home never made.
    pub forked: bool,
    /// The user has said to write over whatever the cloud holds.
    pub taking_over: bool,
    pub republished_at: Option<Timestamp>,
}

/// How much of this epoch the cloud has.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    /// In the change sequence.
    pub cursor: i64,
    pub head: i64,
    pub live_items: i64,
    pub tombstones: i64,
    /// The XOR of the live items' tags.
    pub xor: Tag,
    pub complete: bool,
    /// The prompts that the cloud shows as open, and what answering them takes, each with its item's number.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prompts: Vec<(String, i64)>,
}

pub type Tag = [u8; 16];

/// A publish, and the salt of the epoch that the cloud is in once it holds it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Held {
    pub id: Uuid,
    pub salt: Tag,
}

/// A publish that is committed here before it is sent, so that a lost reply can be recognised.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Pending {
    pub publish: Held,
    pub progress: Progress,
    /// Each subject with what it becomes; `None` is a tombstone.
    pub items: Vec<(String, Option<Published>)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Published {
    pub tag: Tag,
    pub view_hash: Digest,
}

pub fn load(tx: &Tx) -> Result<Publication, Fault> {
    Ok(document(tx, "publication")?.unwrap_or_default())
}

/// Changes the record and returns it.
pub fn update(tx: &Tx, change: impl FnOnce(&mut Publication)) -> Result<Publication, Fault> {
    let mut publication = load(tx)?;
    change(&mut publication);
    put_document(tx, "publication", &publication)?;
    Ok(publication)
}

/// The one path by which a rebuild, a revocation and a takeover get a new key and a full republish.
pub fn start_epoch(tx: &Tx) -> Result<Publication, Fault> {
    tx.noteworthy.set(true);
    tx.execute("DELETE FROM published", [])?;
    tx.execute("DELETE FROM published_blobs", [])?;
    update(tx, |publication| {
        publication.epoch += 1;
        publication.epoch_salt = tx.env.random();
        publication.progress = Progress::default();
    })
}

/// Starts an epoch for a phone whose copy failed its check, unless one was just started for that.
pub(crate) fn request_republish(tx: &Tx) -> Result<bool, Fault> {
    let last = load(tx)?.republished_at;
    if last.is_some_and(|last| last <= tx.now && tx.now.since(last) < limits::REPUBLISH_INTERVAL) {
        return Ok(false);
    }
    update(tx, |publication| publication.republished_at = Some(tx.now))?;
    start_epoch(tx).map(|_| true)
}

pub(crate) fn request_takeover(tx: &Tx) -> Result<(), Fault> {
    update(tx, |publication| {
        (publication.forked, publication.taking_over, publication.identity) = (false, true, None);
    })?;
    start_epoch(tx).map(drop)
}

/// `None` if the subject was never published in this epoch, and `Some(None)` for a tombstone.
pub fn published(tx: &Tx, subject: &str) -> Result<Option<Option<Published>>, Fault> {
    let sql = "SELECT tag, view_hash FROM published WHERE subject = ?";
    tx.optional(sql, [subject], |row| {
        let (tag, view_hash): (Option<Tag>, Option<Digest>) = row.try_into()?;
        Ok(tag.zip(view_hash).map(|(tag, view_hash)| Published { tag, view_hash }))
    })
}

pub(crate) fn blobs(tx: &Tx) -> Result<Vec<Digest>, Fault> {
    tx.column("SELECT hash FROM published_blobs", [])
}

pub(crate) fn note_blob(tx: &Tx, hash: &Digest, is_held: bool) -> Result<(), Fault> {
    let sql = match is_held {
        true => "INSERT INTO published_blobs (hash) VALUES (?)",
        false => "DELETE FROM published_blobs WHERE hash = ?",
    };
    tx.execute(sql, [hash]).map(drop)
}

pub fn pending(tx: &Tx) -> Result<Option<Pending>, Fault> {
    document(tx, "pending")
}

pub fn begin(tx: &Tx, pending: &Pending) -> Result<(), Fault> {
    let sql = "INSERT INTO publishes (id) VALUES (?) RETURNING seq";
    let seq: i64 = tx.one(sql, [Text(pending.publish.id)], |row| row.get(0))?;
    tx.execute("DELETE FROM publishes WHERE seq <= ?", [seq - REMEMBERED_PUBLISHES])?;
    put_document(tx, "pending", pending)
}

/// Records that the cloud holds `pending`. Its items count only if their epoch is still current.
pub fn confirm(tx: &Tx, pending: &Pending) -> Result<Publication, Fault> {
    let is_current = load(tx)?.epoch_salt == pending.publish.salt;
    for (subject, item) in pending.items.iter().filter(|_| is_current) {
        let (tag, view_hash) = item.as_ref().map(|item| (item.tag, &item.view_hash)).unzip();
        let sql = "INSERT OR REPLACE INTO published (subject, tag, view_hash) VALUES (?, ?, ?)";
        tx.execute(sql, (subject, tag, view_hash))?;
    }
    clear_pending(tx)?;
    update(tx, |publication| {
        publication.last_publish = Some(pending.publish);
        if is_current {
            publication.progress = pending.progress.clone();
            publication.taking_over = false;
        }
    })
}

/// Moves past changes that left every view as it was, so that nothing had to be sent.
pub fn skip(tx: &Tx, unsent: &Pending) -> Result<Publication, Fault> {
    update(tx, |publication| {
        if publication.epoch_salt == unsent.publish.salt {
            publication.progress.cursor = unsent.progress.cursor;
        }
    })
}

/// Has every subject projected again under new `rules`. Only views that differ are sent.
pub fn review_all(tx: &Tx, rules: String) -> Result<(), Fault> {
    if let Some(mut pending) = pending(tx)? {
        pending.progress.cursor = 0;
        put_document(tx, "pending", &pending)?;
    }
    update(tx, |publication| (publication.rules, publication.progress.cursor) = (rules, 0))
        .map(drop)
}

/// Records that the cloud does not hold `pending`. A phone may still have seen it before a rewind,
/// so its sequence numbers are not used again.
pub fn abandon(tx: &Tx, pending: &Pending) -> Result<Publication, Fault> {
    clear_pending(tx)?;
    update(tx, |publication| {
        if publication.epoch_salt == pending.publish.salt {
            publication.progress.head = pending.progress.head;
        }
    })
}

fn clear_pending(tx: &Tx) -> Result<(), Fault> {
    tx.execute("DELETE FROM sync_state WHERE name = 'pending'", []).map(drop)
}

pub fn is_own_publish(tx: &Tx, id: Uuid) -> Result<bool, Fault> {
    Ok(tx.optional("SELECT 1 FROM publishes WHERE id = ?", [Text(id)], |_| Ok(()))?.is_some())
}

fn document<T: DeserializeOwned>(tx: &Tx, name: &str) -> Result<Option<T>, Fault> {
    let sql = "SELECT value FROM sync_state WHERE name = ?";
    tx.optional(sql, [name], |row| Ok(row.get::<_, Json<T>>(0)?.0))
}

fn put_document(tx: &Tx, name: &str, value: &impl Serialize) -> Result<(), Fault> {
    let sql = "INSERT OR REPLACE INTO sync_state (name, value) VALUES (?, ?)";
    tx.execute(sql, (name, Json(value))).map(drop)
}
