//! Watches a turn of Claude Code, which fires no event for Esc, a crash or some of its dialogs, and
//! none to say whether it took a hook's answer.

use std::time::{Duration, Instant, SystemTime};

use mac_core::prompt::{self, Fate, Hindrance, Prompt};
use mac_core::{Fault, Timestamp, card, conversation, limits};

use super::status::Status;
use crate::console::reply::Failure;
use crate::hosting::conversation::{News, Speaker};
use crate::hosting::hook::Turn;
use crate::hosting::waiting::LOOK_AROUND;

/// A dialog that is still up this long after the hook's answer has not taken it.
const CLOSES_WITHIN: Duration = Duration::from_secs(5);
const WHILE_CLOSING: Duration = Duration::from_millis(50);
/// Most dialogs send a `Notification` after six seconds, which says more than can be said here.
const UNANNOUNCED: Duration = Duration::from_secs(8);

fn time(at: Timestamp) -> SystemTime {
    at.utc().into()
}

pub(super) fn watch(turn: &mut Turn) -> Result<(), Failure> {
    let (mut known, mut untold_since, mut must_look) = (None, None::<Instant>, true);
    loop {
        if turn.has_agent_gone() {
            return Ok(turn.mourn()?);
        }
        // The file is empty for an instant while it is rewritten.
        if let Some(status) = turn.start.process.and_then(Status::of) {
            must_look |= known.as_ref() != Some(&status);
            known = Some(status);
        }
        if must_look {
            turn.interrupt_if_stopped()?;
        }
        let mut is_closing = false;
        if let Some(status) = known.as_ref().filter(|_| must_look) {
            is_closing = confirm(turn, status)?;
            follow(turn, status)?;
            untold_since =
                is_untold(turn, status)?.then(|| untold_since.unwrap_or_else(Instant::now));
        }
        if untold_since.take_if(|since| since.elapsed() > UNANNOUNCED).is_some() {
            let what = match known.as_ref().and_then(|status| status.waiting_for.as_deref()) {
                Some("permission prompt") => {
                    "It asks for a permission that only its own dialog can give."
                }
                _ => "It shows a dialog that only its terminal can answer.",
            };
            turn.tell(News::Waiting, Some(what), Speaker::Watcher)?;
        }
        if must_look && !is_closing && turn.is_over()? {
            return Ok(());
        }
        must_look =
            turn.sleep(if is_closing { WHILE_CLOSING } else { LOOK_AROUND }, None) || is_closing;
    }
}

/// Settles the answers that a hook has handed over. True if one is still to be seen.
fn confirm(turn: &mut Turn, status: &Status) -> Result<bool, Fault> {
    let mut handed = turn.store.read(prompt::unsettled)?;
    handed.retain(|it| it.belongs_to(&turn.conversation.id) && it.fate == Some(Fate::Handed));
    let mut is_closing = false;
    for Prompt { card, .. } in handed {
        let answered = time(turn.store.read(|tx| card::get(tx, &card))?.updated_at);
        if !status.is_waiting() || status.since() >= answered {
            turn.store.write(|tx| prompt::settle(tx, &card, Fate::Taken))?;
        } else if answered.elapsed().is_ok_and(|age| age > CLOSES_WITHIN) {
            turn.store.write(|tx| prompt::settle(tx, &card, Fate::Missed))?;
        } else {
            is_closing = true;
        }
    }
    Ok(is_closing)
}

/// Ends what the user has dealt with in the terminal.
fn follow(turn: &mut Turn, status: &Status) -> Result<(), Fault> {
    let (id, watcher) = (turn.conversation.id.clone(), Speaker::Watcher.id());
    let is_closed = |prompt: &Prompt| {
        let is_dialogs = prompt.speaker == watcher || prompt.hindrance == Some(Hindrance::AtTheMac);
        let left_there_at = time(prompt.expires_at - limits::NOTICE_LIFE);
        is_dialogs && !status.is_waiting() && (prompt.is_notice() || status.since() > left_there_at)
    };
    if turn.store.read(|tx| prompt::of_conversation(tx, &id))?.iter().any(is_closed) {
        turn.store.write(|tx| conversation::withdraw(tx, &id, Fate::Elsewhere, is_closed))?;
    }
    let is_interrupted = |state: conversation::Conversation| {
        state.is_working && status.is_idle() && status.since() > time(state.active_at)
    };
    if turn.state()?.is_some_and(is_interrupted) { turn.rest_if(is_interrupted) } else { Ok(()) }
}

/// Whether a dialog is up with no card, and not because the user has dismissed it.
fn is_untold(turn: &mut Turn, status: &Status) -> Result<bool, Fault> {
    let id = &turn.conversation.id;
    turn.store.read(|tx| {
        Ok(status.is_waiting()
            && prompt::of_conversation(tx, id)?.is_empty()
            && prompt::last_dismissed(tx, id)?.is_none_or(|at| time(at) < status.since()))
    })
}
