//! All the cards of one call. Very many are stored in parts, so that no prompt waits for the whole.

use serde::Serialize;

use super::Upserted;
use crate::cards::card::NewCard;
use crate::feeds::feed::{self, Feed};
use crate::storage::id::CardId;
use crate::storage::limits;
use crate::storage::store::BETWEEN_TURNS;
use crate::{Error, Fault, Store, Tx};

#[derive(Debug, Serialize)]
pub struct Stored {
    pub id: String,
    pub uid: CardId,
    pub change: Upserted,
}

/// Why a call ended early. Only a fault, or a change to the feed meanwhile, does so after the first part.
#[derive(Debug, thiserror::Error)]
#[error("{}{cause}", preface(*stored))]
pub struct Stopped {
    pub cause: Error,
    /// How many cards, from the first, are stored all the same.
    pub stored: usize,
}

fn preface(stored: usize) -> String {
    match stored {
        0 => String::new(),
        _ => format!(
            "the cards up to number {stored} are stored, and it is safe to send them again. For the rest: "
        ),
    }
}

impl From<Error> for Stopped {
    fn from(cause: Error) -> Self {
        Self { cause, stored: 0 }
    }
}

impl From<Fault> for Stopped {
    fn from(fault: Fault) -> Self {
        Error::from(fault).into()
    }
}

/// Stores `cards` in order, or none of them if any is refused.
pub fn upsert_all(
    store: &mut Store,
    feed: &str,
    cards: Vec<NewCard>,
) -> Result<Vec<Stored>, Stopped> {
    let (parts, mut found) = (split(cards), None);
    if parts.len() > 1 {
        store.read(|tx| {
            let feed = found.insert(feed::find(tx, feed)?);
            parts.iter().flatten().try_for_each(|new| super::check(tx, feed, new).map(drop))
        })?;
    }
    // Its name may come to mean another feed meanwhile.
    let feed = found.as_ref().map_or(feed, |found| found.id.as_str());

    let mut all = Vec::new();
    for part in parts {
        if !all.is_empty() {
            std::thread::sleep(BETWEEN_TURNS);
        }
        let stored = store.write(|tx| store_part(tx, &feed::find(tx, feed)?, part));
        all.extend(stored.map_err(|cause| Stopped { cause, stored: all.len() })?);
    }
    Ok(all)
}

fn store_part(tx: &Tx, feed: &Feed, part: Vec<NewCard>) -> Result<Vec<Stored>, Error> {
    let store_one = |new: NewCard| {
        let id = new.key.clone();
        super::upsert(tx, feed, new).map(|(uid, change)| Stored { id, uid, change })
    };
    part.into_iter().map(store_one).collect()
}

/// There is always a part, if only an empty one, and a card is never divided.
fn split(cards: Vec<NewCard>) -> Vec<Vec<NewCard>> {
    let (mut parts, mut part, mut bytes) = (Vec::new(), Vec::new(), 0);
    for new in cards {
        let size = new.bytes();
        let is_full = part.len() == limits::PART_CARDS || bytes + size > limits::PART_BYTES;
        if is_full && !part.is_empty() {
            parts.push(std::mem::take(&mut part));
            bytes = 0;
        }
        bytes += size;
        part.push(new);
    }
    parts.push(part);
    parts
}
