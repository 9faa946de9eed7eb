//! All the cards of one call. Very many are stored in parts, so that no prompt waits for the whole.

use std::cell::Cell;
use std::rc::Rc;

use serde::Serialize;

use super::Upserted;
use crate::cards::card::NewCard;
use crate::feeds::feed;
use crate::storage::id::CardId;
use crate::storage::limits;
use crate::{Error, Fault, Store};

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

    let (mut all, committed) = (Vec::new(), Rc::new(Cell::new(0)));
    let outcome = store.in_turns(parts, |tx, part| {
        let feed = feed::find(tx, feed)?;
        for new in part {
            let id = new.key.clone();
            let (uid, change) = super::upsert(tx, &feed, new)?;
            all.push(Stored { id, uid, change });
        }
        let (committed, count) = (committed.clone(), all.len());
        tx.then(move |_| committed.set(count));
        Ok(())
    });
    outcome.map(|()| all).map_err(|cause| Stopped { cause, stored: committed.get() })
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

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::{Value, json};

    use super::*;
    use crate::cards::card;
    use crate::cards::image::{File, Image, PhoneCopy};
    use crate::storage::digest::Digest;

    #[test]
    fn a_part_is_bounded_by_its_cards_its_text_and_its_images() {
        let tenth = limits::PART_BYTES / 10;
        let file = |bytes| File { media_type: "image/png".into(), bytes: vec![0; bytes] };
        let copy = PhoneCopy { file: file(1), width: 1, height: 1 };
        let image = Arc::new(Image { hash: Digest::default(), original: file(tenth), copy });
        let sizes = |count, block: Value| {
            let cards = (0..count).map(|id| json!({ "id": id, "title": "A", "blocks": [block] }));
            let mut cards = card::parse(Value::from_iter(cards).to_string().as_bytes()).unwrap();
            cards.iter_mut().for_each(|card| card.read_images(|_| Ok(image.clone())).unwrap());
            Vec::from_iter(split(cards).iter().map(Vec::len))
        };
        let text = |bytes| json!({ "type": "rich_text", "text": "a".repeat(bytes) });
        assert_eq!(sizes(limits::PART_CARDS + 1, text(1)), [limits::PART_CARDS, 1]);
        assert_eq!(sizes(12, text(tenth)), [9, 3]);
        assert_eq!(sizes(12, json!({ "type": "image", "path": "a.png" })), [9, 3]);
    }
}
