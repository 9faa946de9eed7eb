//! The workspace as agents and scripts read it: unfiltered, by the ids that they chose, and with
//! no token or thread id.

mod brief;

use serde::Serialize;

pub use self::brief::Brief;
use crate::cards::card::content::Content;
use crate::cards::card::{self, Card, CardStatus, Disposition};
use crate::cards::pass::{self, Waiting};
use crate::cards::provenance::{self, Provenance};
use crate::feeds::feed::{self, Feed};
use crate::feeds::lane::{self, Lane};
use crate::queue::execution::{Phase, Witness};
use crate::queue::target::{self, Target};
use crate::queue::work::{self, Work, WorkKind, WorkStatus};
use crate::storage::audit::{self, Event, Role};
use crate::storage::digest::Digest;
use crate::storage::id::{AgentName, CardId, WorkId};
use crate::{Error, Fault, Timestamp, Tx};

const RECENT_EVENTS: u32 = 100;

#[derive(Default, Serialize)]
pub struct State {
    pub feeds: Vec<FeedState>,
    pub cards: Vec<CardState>,
    pub work: Vec<WorkState>,
    /// The most recent, newest first.
    pub events: Vec<Event>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FeedState {
    #[serde(flatten)]
    pub feed: Feed,
    /// The first of `lanes`, which takes the work that is not assigned to another.
    pub lane: Option<Lane>,
    pub lanes: Vec<Lane>,
    pub to_review: u32,
    pub queued: u32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CardState {
    pub id: String,
    pub uid: CardId,
    pub feed_id: String,
    pub status: CardStatus,
    pub disposition: Option<Disposition>,
    #[serde(flatten)]
    pub content: Content,
    #[serde(flatten)]
    pub provenance: Option<Provenance>,
    /// What of it waits for the next review pass.
    pub waiting: Option<Waiting>,
    pub digest: Digest,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WorkState {
    pub id: WorkId,
    pub feed_id: String,
    pub card_id: Option<String>,
    pub kind: WorkKind,
    pub status: WorkStatus,
    pub agent: Option<AgentName>,
    pub requested_by: Role,
    pub instruction: String,
    /// What feedback, a revision or learning is about.
    pub target: Option<Target>,
    /// It cannot complete without `action verify`.
    pub external: bool,
    /// How far an approval has got.
    pub phase: Option<Phase>,
    pub executor: Option<String>,
    /// Who says that it happened.
    pub witness: Option<Witness>,
    pub result: Option<String>,
    pub error: Option<String>,
    pub digest: Digest,
    pub available_at: Timestamp,
    pub claimed_at: Option<Timestamp>,
    pub verified_at: Option<Timestamp>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

/// Everything, or one feed's part.
pub fn read(tx: &Tx, only: Option<&str>) -> Result<State, Error> {
    let reader = Reader::new(tx, only)?;
    let (mut cards, mut work) = (Vec::new(), Vec::new());
    reader.each_card(|card| {
        cards.push(card);
        Ok(())
    })?;
    reader.each_work(|piece| {
        work.push(piece);
        Ok(())
    })?;
    Ok(State { feeds: reader.feeds()?, cards, work, events: reader.events })
}

/// What [`read`] gives, a card at a time, so that memory does not follow its size.
pub struct Reader<'a> {
    tx: &'a Tx<'a>,
    feeds: Vec<Feed>,
    pub events: Vec<Event>,
}

impl<'a> Reader<'a> {
    pub fn new(tx: &'a Tx, only: Option<&str>) -> Result<Self, Error> {
        let feeds = feeds(tx, only)?;
        let only = only.and(feeds.first()).map(|feed| &feed.id);
        Ok(Self { tx, events: audit::recent(tx, only, RECENT_EVENTS)?, feeds })
    }

    pub fn feeds(&self) -> Result<Vec<FeedState>, Fault> {
        self.feeds.iter().map(|feed| FeedState::of(self.tx, feed.clone())).collect()
    }

    pub fn each_card(
        &self,
        mut take: impl FnMut(CardState) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let tx = self.tx;
        (self.feeds.iter()).try_for_each(|feed| {
            card::each(tx, &feed.id, |card| take(CardState::of(tx, feed, &card)?))
        })
    }

    pub fn each_work(
        &self,
        mut take: impl FnMut(WorkState) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let tx = self.tx;
        (self.feeds.iter())
            .try_for_each(|feed| work::each(tx, &feed.id, |work| take(WorkState::of(tx, work)?)))
    }
}

/// The feeds, with only the cards that have this id, and their work and events.
pub fn read_card(tx: &Tx, only: Option<&str>, name: &str) -> Result<State, Error> {
    let mut state = State::default();
    for feed in feeds(tx, only)? {
        let by_uid = CardId::parse(name).map(|id| card::lookup(tx, &feed.id, &id)).transpose()?;
        for card in card::by_key(tx, &feed.id, name)?.into_iter().chain(by_uid.flatten()) {
            state.cards.push(CardState::of(tx, &feed, &card)?);
            for work in work::of_card(tx, &card.id)? {
                state.work.push(WorkState::of(tx, work)?);
            }
            state.events.extend(audit::of_card(tx, &card.id, RECENT_EVENTS)?);
        }
        state.feeds.push(FeedState::of(tx, feed)?);
    }
    state.events.sort_by_key(|event| -event.seq);
    Ok(state)
}

fn feeds(tx: &Tx, only: Option<&str>) -> Result<Vec<Feed>, Error> {
    only.map_or_else(|| Ok(feed::list(tx)?), |name| Ok(vec![feed::find(tx, name)?]))
}

impl State {
    /// Leaves out all but the cards with this id, and what is about them.
    pub fn keep_card(&mut self, name: &str) {
        self.cards.retain(|card| card.id == name || card.uid.as_str() == name);
        let cards = &self.cards;
        self.work.retain(|work| {
            cards.iter().any(|card| {
                (Some(&card.id), &card.feed_id) == (work.card_id.as_ref(), &work.feed_id)
            })
        });
        self.events
            .retain(|event| cards.iter().any(|card| Some(&card.uid) == event.card_uid.as_ref()));
    }
}

impl FeedState {
    pub fn of(tx: &Tx, feed: Feed) -> Result<Self, Fault> {
        let (to_review, queued) =
            (card::count_in_review(tx, &feed.id)?, work::count_queued(tx, &feed.id)?);
        let lanes = lane::list(tx, &feed.id)?;
        Ok(Self { lane: lanes.first().cloned(), lanes, feed, to_review, queued })
    }
}

impl CardState {
    pub fn of(tx: &Tx, feed: &Feed, card: &Card) -> Result<Self, Fault> {
        Ok(Self {
            provenance: provenance::of(tx, &card.id)?,
            waiting: pass::waiting(tx, &card.id)?,
            id: card.key.clone(),
            uid: card.id.clone(),
            feed_id: feed.key.clone(),
            status: card.status,
            disposition: card.disposition,
            content: card.content().into_owned(),
            digest: card.digest.clone(),
            created_at: card.created_at,
            updated_at: card.updated_at,
        })
    }
}

impl WorkState {
    pub fn of(tx: &Tx, work: Work) -> Result<Self, Fault> {
        let (feed_id, card_id) =
            (feed::get(tx, &work.feed)?.key, work.card.as_ref().map(|id| card::key_of(tx, id)));
        let card_id = card_id.transpose()?.map(|(_, key)| key);
        Ok(Self {
            external: work.is_external(),
            phase: work.phase(),
            executor: work.executor().map(|bound| bound.name.clone()),
            witness: work.witness,
            kind: work.kind_for_agent(),
            instruction: work.pending_cleanup().unwrap_or(&work.instruction).to_owned(),
            target: target::of(tx, &work.id)?,
            id: work.id,
            feed_id,
            card_id,
            status: work.status,
            agent: work.agent,
            requested_by: work.requested_by,
            result: work.result,
            error: work.error,
            digest: work.digest,
            available_at: work.available_at,
            claimed_at: work.claimed_at,
            verified_at: work.verified_at,
            created_at: work.created_at,
            updated_at: work.updated_at,
        })
    }
}
