//! How a prompt ends, and what then becomes of its answer. The Mac's having an answer is one thing,
//! and the agent's acting on it is another.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Ending, Hindrance, NewPrompt, Placing, Prompt, Topic, asker};
use crate::cards::card::content::{Body, Content};
use crate::cards::card::{self, CardStatus, Disposition};
use crate::permissions::conversation;
use crate::storage::audit::{Actor, EventKind};
use crate::storage::column::Json;
use crate::storage::id::CardId;
use crate::storage::{change, limits};
use crate::{Error, Fault, Store, Tx};

/// How long an agent has to show that it used an answer.
const CONFIRMATION: Duration = Duration::from_secs(15);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    /// The asker has yet to pass the answer on.
    Waiting,
    /// The agent has been given it, and has yet to show that it used it.
    Handed,
    Taken,
    /// The agent did not use it.
    Missed,
    /// It was handed over, and there is no telling what the agent did.
    Unknown,
    /// The rest are why there was no answer. This one is an answer in the agent's own dialog.
    Elsewhere,
    Expired,
    Dismissed,
    /// The agent stopped waiting.
    Gone,
}

text_column!(Fate);

/// Takes a prompt off the phone, unless it has ended already. Returns how it did end.
pub fn withdraw(tx: &Tx, card: &CardId) -> Result<Ending, Fault> {
    close(tx, card, Fate::Gone)
}

/// As [`withdraw`], saying why.
pub fn close(tx: &Tx, card: &CardId, why: Fate) -> Result<Ending, Fault> {
    let Some(prompt) = super::of(tx, card)? else { return Ok(Ending::Unanswered) };
    if let Some(ending) = prompt.ending {
        return Ok(ending);
    }
    let why = if tx.now < prompt.expires_at { why } else { Fate::Expired };
    prompt.leave_unanswered(tx, why, Actor::ASSENT).map(|()| Ending::Unanswered)
}

/// The asker stops waiting, so that the agent shows its own dialog, and the card stays to say so.
/// Returns the ending if one got in first.
pub fn leave_to_the_mac(tx: &Tx, card: &CardId, hushed: bool) -> Result<Option<Ending>, Fault> {
    let sql = "UPDATE prompts SET asker = NULL, hindrance = ?, hushed = ?, expires_at = ?
               WHERE card = ? AND ending IS NULL";
    if tx.execute(sql, (Hindrance::AtTheMac, hushed, tx.now + limits::NOTICE_LIFE, card))? > 0 {
        change::mark(tx, card)?;
    }
    Ok(super::of(tx, card)?.map_or(Some(Ending::Unanswered), |prompt| prompt.ending))
}

/// Records what has become of an answer. What is known for certain is never changed.
pub fn settle(tx: &Tx, card: &CardId, fate: Fate) -> Result<(), Fault> {
    let sql = "UPDATE prompts SET fate = ?1
               WHERE card = ?2 AND fate IN ('waiting', 'handed', 'unknown') AND fate != ?1 RETURNING *";
    let Some(prompt) = tx.optional(sql, (fate, card), super::read)? else { return Ok(()) };
    change::mark(tx, card)?;
    prompt.conversation.iter().try_for_each(|id| conversation::nudge(tx, id))?;
    match fate {
        Fate::Taken if matches!(prompt.ending, Some(Ending::Denied { .. })) => {
            tx.execute("UPDATE prompts SET call = NULL WHERE card = ?", [card]).map(drop)
        }
        Fate::Missed if prompt.grants.is_empty() => prompt.tell_of_miss(tx),
        _ => Ok(()),
    }
}

/// Ends what nobody is waiting for, and gives up on answers that nobody will confirm. Returns
/// whether there is still anything to keep an eye on.
pub fn sweep(store: &mut Store) -> Result<bool, Fault> {
    // Each write reads again: a snapshot may be from before an asker recorded more and left.
    for Prompt { card, .. } in store.read(super::abandoned)? {
        store.write(|tx| match super::of(tx, &card)? {
            Some(prompt) if !prompt.is_answerable(tx) => withdraw(tx, &card).map(drop),
            _ => Ok(()),
        })?;
    }
    let unsettled = store.read(super::unsettled)?;
    for Prompt { card, .. } in &unsettled {
        if store.read(|tx| forsaken(tx, card))?.is_some() {
            store.write(|tx| forsaken(tx, card)?.map_or(Ok(()), |fate| settle(tx, card, fate)))?;
        }
    }
    Ok(!unsettled.is_empty() || store.read(super::any_open)?)
}

fn forsaken(tx: &Tx, card: &CardId) -> Result<Option<Fate>, Fault> {
    let Some(prompt) = super::of(tx, card)?.filter(|prompt| !prompt.is_awaited(tx)) else {
        return Ok(None);
    };
    prompt.asker.iter().for_each(|name| asker::tidy(tx.home, name));
    let answered_at = card::get(tx, card)?.updated_at;
    // Setting the clock back must not lengthen the wait.
    let is_overdue = !(answered_at..=answered_at + CONFIRMATION).contains(&tx.now);
    Ok(match prompt.fate {
        Some(Fate::Waiting) => Some(Fate::Missed),
        Some(Fate::Handed) if is_overdue => Some(Fate::Unknown),
        _ => None,
    })
}

impl Prompt {
    pub(crate) fn answer(&self, tx: &Tx, ending: &Ending, actor: Actor) -> Result<(), Fault> {
        // An asker that gives no origin is from a version that does not report back.
        let fate = if self.origin.is_some() { Fate::Waiting } else { Fate::Unknown };
        self.end(tx, ending, fate, actor, EventKind::PromptAnswered)
    }

    pub(crate) fn leave_unanswered(&self, tx: &Tx, why: Fate, actor: Actor) -> Result<(), Fault> {
        self.end(tx, &Ending::Unanswered, why, actor, EventKind::PromptWithdrawn)?;
        self.asker.iter().for_each(|name| asker::tidy(tx.home, name));
        // A request stays, as the record of what was asked.
        if self.is_notice() {
            card::retire(tx, &self.card)?;
        }
        Ok(())
    }

    pub(super) fn end(
        &self,
        tx: &Tx,
        ending: &Ending,
        fate: Fate,
        actor: Actor,
        event: EventKind,
    ) -> Result<(), Fault> {
        // An asker that has been killed was stopped with its call, which will report no end.
        let call = self.call.as_ref().filter(|_| fate != Fate::Gone);
        let sql = "UPDATE prompts SET ending = ?, fate = ?, call = ?, hushed = 0 WHERE card = ?";
        tx.execute(sql, (Json(ending), fate, call, &self.card))?;
        self.asker.iter().for_each(|name| asker::ring(tx, name));
        self.conversation.iter().try_for_each(|id| conversation::nudge(tx, id))?;
        let disposition = match ending {
            Ending::Unanswered => Disposition::Dismissed,
            _ => Disposition::Completed,
        };
        let mut card = card::get(tx, &self.card)?;
        card.set_status(CardStatus::Done, Some(disposition));
        card.save(tx)?;
        card.record(tx, actor, event)
    }

    /// The user believes that they have decided it, so a line in the record is not enough.
    fn tell_of_miss(&self, tx: &Tx) -> Result<(), Fault> {
        let asked = card::get(tx, &self.card)?.content().into_owned();
        let title = "Your answer was not used".into();
        let mut content =
            Content { title, urgent: true, eyebrow: asked.eyebrow, ..Content::default() };
        let words = "The agent did not act on it. It was answered or cancelled at the Mac, or the request has changed.";
        content.push(Body::RichText, None, Some(words.into()));
        content.push(Body::Code, Some("It had asked"), Some(asked.title));
        if let Some(first) = asked.blocks.into_iter().find(|block| block.body == Body::Code) {
            content.push(Body::Code, first.label.as_deref(), first.text);
        }
        let (topic, life) = (Topic::Notice, limits::FINISHED_LIFE);
        let new = NewPrompt { content, topic, life, conversation: None, asker: None };
        match super::raise(tx, new, Placing { origin: self.origin.clone(), ..Placing::default() }) {
            Err(Error::Fault(fault)) => Err(fault),
            // With no room for another card, the record still says so.
            _ => Ok(()),
        }
    }
}
