//! An agent's card coming in: checked against its evidence, then stored or held for the next pass.

mod parts;

use serde::Serialize;

pub use self::parts::{Stopped, Stored, upsert_all};
use crate::agents::mind;
use crate::cards::card::content::Content;
use crate::cards::card::{self, Card, CardStatus, NewCard, images};
use crate::cards::pass::{self, Waiting};
use crate::cards::provenance::{self, Provenance};
use crate::cards::{app, executor, image};
use crate::feeds::feed::Feed;
use crate::queue::approval;
use crate::queue::work;
use crate::storage::audit::{Actor, EventKind};
use crate::storage::id::{CardId, SweepId};
use crate::{Error, Fault, Tx};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Upserted {
    Created,
    Updated,
    Unchanged,
}

/// Stores an agent's card. New content reopens a finished card and voids an approval of the old.
pub fn upsert(tx: &Tx, feed: &Feed, new: NewCard) -> Result<(CardId, Upserted), Error> {
    feed.require_active().and_then(|()| store(tx, feed, new))
}

/// What a card that may be stored will meet.
struct Checked {
    existing: Option<Card>,
    held: Option<Provenance>,
    waiting: Option<Content>,
    is_unchanged: bool,
    has_images: bool,
    /// The sweep that it rests on, if its evidence is new.
    sweep: Option<SweepId>,
}

/// Gives every refusal that a card can get. It writes nothing, and no other card affects it.
fn check(tx: &Tx, feed: &Feed, new: &NewCard) -> Result<Checked, Error> {
    let existing = card::by_key(tx, &feed.id, &new.key)?;
    let has_images = images::check(tx, new, existing.as_ref())?;
    let NewCard { key, content, citation, .. } = new;
    let held = existing.as_ref().map(|card| provenance::of(tx, &card.id)).transpose()?.flatten();
    // An agent that reads a card back and sends it again sends the user's edits too.
    let is_unchanged = existing
        .as_ref()
        .is_some_and(|card| card.written == *content || *card.content() == *content);
    let waiting =
        existing.as_ref().map(|card| pass::update_of(tx, &card.id)).transpose()?.flatten();
    // The evidence on record is the update's, and the old text must not inherit it unasked.
    if is_unchanged && waiting.is_some() && held.is_some() && citation.runs.is_empty() {
        return Err(Error::Stale(format!(
            "card {key:?} has an update waiting; to take that back, give the card its sourceRunIds"
        )));
    }
    // Sending a card again as it was is harmless, however old its evidence has become.
    let cites_as_before =
        citation.runs.is_empty() || held.as_ref().is_some_and(|held| held.citation == *citation);
    let sweep = match is_unchanged && cites_as_before {
        true => None,
        false => provenance::check(tx, feed, key, held.as_ref(), citation)?,
    };
    let mut earlier = existing.iter().map(|card| &card.written).chain(&waiting);
    if let Some(focus) = &content.context_influence
        && earlier.all(|earlier| earlier.context_influence.as_ref() != Some(focus))
    {
        mind::check_focus(tx, key, focus)?;
    }

    if !is_unchanged {
        executor::check_actions(tx, key, content)?;
        app::check_blocks(tx, key, existing.as_ref().map(|card| &card.id), content)?;
    }
    Ok(Checked { existing, held, waiting, is_unchanged, has_images, sweep })
}

/// As [`upsert`], even in an archived feed.
pub(crate) fn store(tx: &Tx, feed: &Feed, new: NewCard) -> Result<(CardId, Upserted), Error> {
    Ok(apply(tx, feed, check(tx, feed, &new)?, new)?)
}

fn apply(
    tx: &Tx,
    feed: &Feed,
    Checked { existing, held, waiting, is_unchanged, has_images, sweep }: Checked,
    new: NewCard,
) -> Result<(CardId, Upserted), Fault> {
    new.images().try_for_each(|file| image::keep(tx, file))?;
    let NewCard { key, content, citation, .. } = new;
    let cite = |id: &CardId| {
        sweep.iter().try_for_each(|sweep| provenance::set(tx, feed, id, sweep, &citation))
    };
    let (id, change) = match existing {
        None => {
            let id = create(tx, feed, key, content)?;
            cite(&id)?;
            (id, Upserted::Created)
        }
        Some(mut card) => {
            let (earlier, changed_at) =
                held.map(|held| (held.citation, held.changed_at)).unwrap_or_default();
            let has_moved = sweep.is_some() && !citation.says_the_same(tx, &earlier)?;
            cite(&card.id)?;
            if has_moved {
                provenance::set_changed(tx, &card.id, Some(tx.now))?;
                approval::void_for_evidence(tx, &card)?;
                card = card::get(tx, &card.id)?;
            }
            // The user decides on the evidence too, so a change to it is an update like any other.
            let is_unread = has_moved || (waiting.is_some() && changed_at.is_some());
            let change = match (is_unchanged, is_unread) {
                (false, true) => update(tx, feed, &mut card, content)?,
                (false, false) => {
                    let before = card.clone();
                    let change = update(tx, feed, &mut card, content)?;
                    work::excuse_receipt(tx, &before, &card).map(|()| change)?
                }
                // The agent takes back an update that the user has already been told of.
                (true, true)
                    if waiting.is_some_and(|update| update != card.written)
                        && card.status != CardStatus::Done =>
                {
                    let words = card.written.clone();
                    rewrite(tx, feed, &mut card, words).map(|()| Upserted::Updated)?
                }
                (true, true) => renew(tx, feed, &mut card)?,
                (true, false) if pass::drop_wait(tx, &card.id, Waiting::Update)? => {
                    Upserted::Updated
                }
                (true, false) => Upserted::Unchanged,
            };
            (card.id, change)
        }
    };
    if has_images {
        image::track(tx, &id)?;
    }
    Ok((id, change))
}

/// An urgent card never waits. Nor does a prompt, whose feed has no passes.
fn must_wait(tx: &Tx, feed: &Feed, content: &Content) -> Result<bool, Fault> {
    Ok(!content.urgent && pass::is_open(tx, &feed.id)?)
}

fn create(tx: &Tx, feed: &Feed, key: String, written: Content) -> Result<CardId, Fault> {
    let must_wait = must_wait(tx, feed, &written)?;
    let mut card = Card::new(tx, feed, key, written);
    card.save(tx)?;
    app::follow(tx, &card.id, &card.written)?;
    card.record(tx, Actor::AGENT, EventKind::CardCreated)?;
    card.alert(tx)?;
    if must_wait {
        pass::hold(tx, &card, None)?;
    }
    Ok(card.id)
}

fn update(tx: &Tx, feed: &Feed, card: &mut Card, content: Content) -> Result<Upserted, Fault> {
    let (must_wait, was) = (must_wait(tx, feed, &content)?, card.status);
    let is_being_read = was == CardStatus::ToReview
        && card.snoozed_until.is_none()
        && pass::waiting(tx, &card.id)? != Some(Waiting::Card);
    if must_wait && is_being_read {
        if pass::update_of(tx, &card.id)?.as_ref() == Some(&content) {
            return Ok(Upserted::Unchanged);
        }
        pass::hold(tx, card, Some(&content))?;
        return Ok(Upserted::Updated);
    }
    rewrite(tx, feed, card, content)?;
    if !must_wait {
        pass::drop_wait(tx, &card.id, Waiting::Card)?;
    } else if was == CardStatus::Done {
        pass::hold(tx, card, None)?;
    }
    Ok(Upserted::Updated)
}

/// The same words on other evidence. That is no reason to reopen a card, but no decision that was
/// made on the old may land.
fn renew(tx: &Tx, feed: &Feed, card: &mut Card) -> Result<Upserted, Fault> {
    if card.status != CardStatus::Done {
        return update(tx, feed, card, card.written.clone());
    }
    pass::drop_wait(tx, &card.id, Waiting::Update)?;
    if !card.retired {
        card.content_nonce = tx.env.nonce();
        card.save(tx)?;
    }
    Ok(Upserted::Updated)
}

/// Puts new content on a card now.
fn rewrite(tx: &Tx, feed: &Feed, card: &mut Card, content: Content) -> Result<(), Fault> {
    pass::drop_wait(tx, &card.id, Waiting::Update)?;

    card.edits.retain(|block, _| card.written.draft(block) == content.draft(block));
    let has_new_words = card.written != content;
    let is_news = card.status == CardStatus::Done || (content.urgent && !card.written.urgent);
    (card.written, card.content_nonce) = (content, tx.env.nonce());
    if card.status == CardStatus::Done {
        card.set_status(CardStatus::ToReview, None);
        // New words on a finished card are read afresh, with whatever is behind them.
        if has_new_words {
            provenance::set_changed(tx, &card.id, None)?;
        }
    }
    card.unread = true;
    // Agents reword their cards often, so only one that has become urgent comes back early.
    card.snoozed_until = card.snoozed_until.filter(|_| !is_news);
    card.save(tx)?;

    app::follow(tx, &card.id, &card.written)?;
    image::track(tx, &card.id)?;
    card.record(tx, Actor::AGENT, EventKind::CardUpdated)?;
    if is_news {
        card.alert(tx)?;
    }
    approval::void_if_changed(tx, feed, card)
}

/// Lets one card, or its update, into the review now.
pub(crate) fn admit(tx: &Tx, feed: &Feed, card: &CardId) -> Result<(), Fault> {
    if let Some(content) = pass::update_of(tx, card)? {
        rewrite(tx, feed, &mut card::get(tx, card)?, content)?;
    }
    pass::drop_wait(tx, card, Waiting::Card).map(drop)
}
