//! What a phone has set going, for when it is revoked.

use serde::Serialize;
use uuid::Uuid;

use crate::cards::card;
use crate::feeds::feed;
use crate::permissions::conversation::message::{self, Said};
use crate::queue::wake;
use crate::queue::work::{self, Work, WorkStatus};
use crate::storage::audit::{self, EventKind};
use crate::storage::id::WorkId;
use crate::{Fault, Timestamp, Tx};

const ASKING: [EventKind; 4] = [
    EventKind::WorkQueued,
    EventKind::WorkApproved,
    EventKind::WorkEdited,
    EventKind::WorkRequeued,
];

/// It covers the work that the app still shows, newest first.
#[derive(Debug, Default, Serialize)]
pub struct Trail {
    /// Taken back before any agent had it.
    pub withdrawn: Vec<Asked>,
    /// An agent has read it, or an executor has run it.
    pub claimed: Vec<Asked>,
    /// The feeds whose purpose, policy or sources it changed. `None` is the policy for every feed.
    pub revised: Vec<Option<String>>,
    /// Its messages and new tasks that reached an agent.
    pub said: Vec<Said>,
}

#[derive(Debug, Serialize)]
pub struct Asked {
    pub work: WorkId,
    pub feed: String,
    pub card: Option<String>,
    pub instruction: String,
    pub status: WorkStatus,
    pub at: Timestamp,
}

fn asked_by(tx: &Tx, device: Uuid) -> Result<Vec<Work>, Fault> {
    let mut all = Vec::new();
    for id in audit::work_of_device(tx, device, &ASKING, &work::projected(tx)?)? {
        all.extend(work::any(tx, &id)?);
    }
    Ok(all)
}

/// A request that an agent is working on runs to its end, so that the user hears what came of it.
/// It is withdrawn if the agent lets go. Work that has moved since `asked_until` is left alone.
pub(crate) fn take_back(
    tx: &Tx,
    device: Uuid,
    asked_until: Option<Timestamp>,
) -> Result<(), Fault> {
    for mut work in asked_by(tx, device)? {
        if asked_until.is_some_and(|until| work.updated_at > until) {
            continue;
        }
        drop_edits(tx, &work)?;
        if !work.is_open() || work.disowned {
            continue;
        }
        work.disown(tx)?;
        let has_begun = match work.status {
            WorkStatus::Working => work.is_under_way() || !work.is_approved(),
            status => status == WorkStatus::OutcomeUnknown,
        };
        if !has_begun {
            work.withdraw(tx)?;
        }
    }
    Ok(())
}

/// A draft that went with the card's latest request may be the phone's words. One that may have been
/// sent stays, as the record of that.
fn drop_edits(tx: &Tx, work: &Work) -> Result<(), Fault> {
    let Some(id) = work.card.as_ref().filter(|_| !work.may_have_happened()) else { return Ok(()) };
    let mut card = card::get(tx, id)?;
    if card.edits.is_empty() || work::latest_of(tx, id)?.as_ref() != Some(&work.id) {
        return Ok(());
    }
    card.edits.clear();
    card.save(tx)
}

pub fn trail(tx: &Tx, device: Uuid) -> Result<Trail, Fault> {
    let mut trail = Trail { said: message::said_by(tx, device)?, ..Trail::default() };
    for work in asked_by(tx, device)? {
        let list = match work.may_have_happened() || wake::was_picked_up(tx, &work.id)? {
            true => &mut trail.claimed,
            false if work.disowned => &mut trail.withdrawn,
            false => continue,
        };
        let card = work.card.as_ref().map(|id| card::get(tx, id)).transpose()?;
        list.push(Asked {
            feed: feed::get(tx, &work.feed)?.settings.name,
            card: card.map(|card| card.content().title.clone()),
            work: work.id,
            instruction: work.instruction,
            status: work.status,
            at: work.created_at,
        });
    }
    for id in audit::feeds_of_device(tx, device, EventKind::DocumentRevised)? {
        match id {
            Some(id) => {
                trail.revised.extend(feed::lookup(tx, &id)?.map(|feed| Some(feed.settings.name)))
            }
            None => trail.revised.push(None),
        }
    }
    Ok(trail)
}
