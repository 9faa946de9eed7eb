//! Seals the next changes, and works out what the manifest will say once the cloud has them.

use mac_core::card::CardStatus;
use mac_core::change::{self, Subject};
use mac_core::digest::Digest;
use mac_core::privacy::Filter;
use mac_core::publication::{self, Held, Pending, Progress, Publication, Published, Tag};
use mac_core::set_aside::{self, Cause};
use mac_core::shown::Audience;
use mac_core::{Fault, Tx, device, prompt};
use projector::View;
use wire::device::Item;
use wire::limits::{ITEM_BYTES, PUBLISH_BYTES, PUBLISH_ITEMS};

use crate::keys::EpochKeys;
use crate::message::SealedItem;

/// A batch closes once it passes this, so that it uploads and commits well inside the time limits.
const TARGET_BYTES: usize = 1024 * 1024;

const _: () = assert!(TARGET_BYTES + ITEM_BYTES <= PUBLISH_BYTES);
const _: () = assert!((projector::VIEW_BYTES + 1024) * 4 / 3 <= ITEM_BYTES);

/// How many batches must go through at a reduced size before the next larger one is tried.
const PROVEN_AFTER: u32 = 8;

/// Where a batch closes. A small project or a slow uplink may not manage a whole one in time.
#[derive(Clone, Copy)]
pub(super) struct Size {
    items: usize,
    bytes: usize,
    successes: u32,
}

impl Size {
    pub const FULL: Self = Self { items: PUBLISH_ITEMS, bytes: TARGET_BYTES, successes: 0 };

    /// Half of what did not go through. Any one item makes a batch.
    pub fn shrink(&mut self, failed: &Self) {
        let (items, bytes) = (failed.items.div_ceil(2), failed.bytes.div_ceil(2));
        *self = Self { items: items.min(self.items), bytes: bytes.min(self.bytes), successes: 0 };
    }

    pub fn note_success(&mut self) {
        self.successes += 1;
        if self.successes == PROVEN_AFTER {
            let (items, bytes) =
                (PUBLISH_ITEMS.min(2 * self.items), TARGET_BYTES.min(2 * self.bytes));
            *self = Self { items, bytes, successes: 0 };
        }
    }

    /// `None` unless there is a smaller batch to try.
    pub fn of(items: &[Item]) -> Option<Self> {
        let bytes = items.iter().flat_map(|item| &item.body).map(String::len).sum::<usize>();
        // Tombstones have no bytes, and say nothing of how many go through.
        let bytes = if bytes == 0 { 2 * TARGET_BYTES } else { bytes };
        (items.len() > 1).then_some(Self { items: items.len(), bytes, successes: 0 })
    }
}

pub(super) struct Batch {
    pub pending: Pending,
    pub items: Vec<Item>,
    pub more: bool,
    /// Subjects whose views met a lasting fault. Phones keep what they have of them.
    pub failed: Vec<(Subject, Cause)>,
    /// Subjects that were set aside, and whose views have now been built.
    pub mended: Vec<Subject>,
    /// What the cloud must hold for this to come next.
    start: Progress,
    latest_change: i64,
}

/// Which of the changes that the cloud lacks go into a batch.
#[derive(Clone, Copy, PartialEq)]
enum Pick {
    Oldest,
    /// The cursor stays where it is. When it reaches these, it finds nothing new in them.
    Prompts,
}

impl Batch {
    /// Prompts go by themselves, ahead of a backlog.
    pub fn next(
        tx: &Tx,
        filter: &Filter,
        keys: &EpochKeys,
        from: &Publication,
        size: Size,
    ) -> Result<Self, Fault> {
        let make = |pick| {
            Self::starting_at(tx, filter, keys, from.epoch_salt, from.progress.clone(), size, pick)
        };
        let oldest = make(Pick::Oldest)?;
        let prompts = oldest.more.then(|| make(Pick::Prompts)).transpose()?;
        Ok(prompts.filter(|prompts| !prompts.items.is_empty()).unwrap_or(oldest))
    }

    /// The batch that follows this one, made before the cloud has this one. `None` if anything has
    /// changed, or this one went out of turn, since a subject could then be in both.
    pub fn sequel(
        &self,
        tx: &Tx,
        filter: &Filter,
        keys: &EpochKeys,
        size: Size,
    ) -> Result<Option<Self>, Fault> {
        let Pending { publish, progress, .. } = &self.pending;
        let (salt, start) = (publish.salt, progress.clone());
        let sequel = || Self::starting_at(tx, filter, keys, salt, start, size, Pick::Oldest);
        let is_in_turn = progress.cursor > self.start.cursor;
        (is_in_turn && change::latest(tx)? == self.latest_change).then(sequel).transpose()
    }

    /// Whether [`Self::next`] would make the same batch now.
    pub fn is_next(&self, tx: &Tx, from: &Publication) -> Result<bool, Fault> {
        Ok((self.pending.publish.salt, &self.start) == (from.epoch_salt, &from.progress)
            && self.latest_change == change::latest(tx)?)
    }

    fn starting_at(
        tx: &Tx,
        filter: &Filter,
        keys: &EpochKeys,
        salt: Tag,
        start: Progress,
        size: Size,
        pick: Pick,
    ) -> Result<Self, Fault> {
        let mut progress = start.clone();
        let (mut items, mut records, mut bytes) = (Vec::new(), Vec::new(), 0);
        let (aside, mut failed, mut mended) = (set_aside::views(tx)?, Vec::new(), Vec::new());
        let mut changes = match pick {
            Pick::Oldest => change::since(tx, progress.cursor, PUBLISH_ITEMS)?.into_iter(),
            Pick::Prompts => prompt::unpublished(tx, &progress)?.into_iter(),
        };
        let has_others = pick == Pick::Prompts || changes.len() == PUBLISH_ITEMS;

        while bytes < size.bytes
            && items.len() < size.items
            && let Some((cursor, subject)) = changes.next()
        {
            if pick == Pick::Oldest {
                progress.cursor = cursor;
            }
            let mut delta = match projector::delta(tx, Audience::Phone(filter), cursor, &subject) {
                Ok(delta) => delta,
                Err(fault) => {
                    failed.push((subject, Cause::of(fault)?));
                    continue;
                }
            };
            mended.extend(aside.contains(&subject).then_some(subject));
            let row = publication::published(tx, &delta.id)?;
            let old = row.as_ref().and_then(Option::as_ref);
            let view_hash = delta.item.as_ref().map(hash);
            if old.map(|old| &old.view_hash) == view_hash.as_ref() {
                continue;
            }

            if let Some(View::Unfiltered(view)) = &mut delta.item {
                let asker = device::paired(tx)?.into_iter().find(|it| it.id == view.device);
                view.sealed =
                    asker.and_then(|it| keys.seal_unfiltered(view, &it.keys)).map(Into::into);
            }
            let new = view_hash.map(|view_hash| Published { tag: tx.env.random(), view_hash });
            count(&mut progress, row.as_ref().map(|_| old), -1);
            count(&mut progress, Some(new.as_ref()), 1);
            progress.head += 1;
            let (key, seq) = (keys.item_key(&delta.id), progress.head);
            progress.prompts.retain(|(id, _)| *id != delta.id);
            if delta.item.as_ref().is_some_and(is_for_answering) {
                progress.prompts.push((delta.id.clone(), seq));
            }
            let body = delta.item.zip(new.as_ref()).map(|(item, new)| {
                String::from(keys.seal_item(
                    &key,
                    seq,
                    &SealedItem { tag: hex::encode(new.tag), item },
                ))
            });
            bytes += body.as_ref().map_or(0, String::len);
            items.push(Item { key, seq, body });
            records.push((delta.id, new));
        }

        let more = has_others || changes.len() > 0;
        progress.complete |= !more;
        let publish = Held { id: tx.env.uuid(), salt };
        let pending = Pending { publish, progress, items: records };
        Ok(Self { pending, items, more, failed, mended, start, latest_change: change::latest(tx)? })
    }
}

/// An open prompt, or what a phone needs in order to answer one.
fn is_for_answering(view: &View) -> bool {
    match view {
        View::Card(card) => card.prompt.is_some() && card.status != CardStatus::Done,
        View::Feed(feed) => feed.own,
        View::Unfiltered(_) => true,
        _ => false,
    }
}

/// Only this Mac compares these, so the JSON need not be canonical, which is several times slower.
fn hash(view: &View) -> Digest {
    let json = match view {
        View::Unfiltered(view) => serde_json::to_vec(&(view, &view.plain)),
        _ => serde_json::to_vec(view),
    };
    Digest::of_bytes(&json.expect("views have string keys"))
}

/// Adds a row to the running totals or takes it out. An inner `None` is a tombstone.
fn count(progress: &mut Progress, row: Option<Option<&Published>>, sign: i64) {
    match row {
        Some(Some(live)) => {
            progress.live_items += sign;
            progress.xor = xor(progress.xor, live.tag);
        }
        Some(None) => progress.tombstones += sign,
        None => {}
    }
}

fn xor(a: Tag, b: Tag) -> Tag {
    (u128::from_ne_bytes(a) ^ u128::from_ne_bytes(b)).to_ne_bytes()
}
