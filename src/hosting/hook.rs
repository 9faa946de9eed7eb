//! Keeps a prompt on the phone for as long as an agent is stopped on it, and gives the agent the answer.

pub mod call;
pub mod diff;
mod event;
pub mod form;
mod hold;
mod turn;

use std::io::Write;
use std::time::{Duration, SystemTime};

use mac_core::conversation::{Seat, Stops};
use mac_core::prompt::{Ending, Fate};
use mac_core::{Error, Fault, Store, Tx, conversation};
use serde_json::Value;

use self::call::Call;
pub use self::event::{Event, Meaning};
pub use self::turn::{Turn, watch};
use crate::console::reply::Failure;
use crate::hosting::conversation::{Asked, Conversation, FindProject, News, Speaker, id_of};
use crate::hosting::{Host, delivery, transcript};
use crate::local::config;

/// A minute less than the time that `assent setup` has the agent allow.
pub const DEFAULT_SECONDS: u32 = 6 * 60 * 60 - 60;

/// Where an agent's own dialog is while the hook waits.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialog {
    /// On the screen, and either can answer.
    Beside,
    /// Shown only once the hook lets go.
    Behind,
    /// There is none, and the request is refused if the hook lets go.
    Absent,
    /// The hook must not wait: the turn's watcher or the agent's own reviewer has the request next.
    Next,
}

/// The conversation from which Assent was called.
pub struct Caller {
    pub session: String,
    pub subagent: Option<String>,
}

/// An agent's events and replies.
pub trait Dialect {
    /// In titles. It is part of each conversation's hash, so it can never change.
    fn name(&self) -> &'static str;

    fn meaning(&self, event: &Event) -> Meaning {
        event.meaning()
    }

    fn asked(&self, event: &Event, conversation: &Conversation) -> Result<Asked, Error> {
        Ok(Call::of(event)?.describe(conversation))
    }

    /// Identifies the call of a request, and of the event that reports its end.
    fn call(&self, event: &Event) -> Result<mac_core::digest::Digest, Error> {
        Ok(Call::of(event)?.identity())
    }

    /// Whether nobody is at this conversation's terminal, because it has none.
    fn is_headless(&self, event: &Event) -> bool;

    fn dialog(&self, event: &Event) -> Dialog;

    /// Whether a dialog beside the hook, which started at `since`, has yet to be answered. `None`
    /// if there is no telling.
    fn is_still_asking(&self, _since: SystemTime) -> Option<bool> {
        None
    }

    /// What to print. `None` if the agent cannot take that answer.
    fn reply(&self, event: &Event, ending: &Ending) -> Option<Value>;

    /// What to print to end the turn, if that is how this agent's terminal is stopped.
    fn halt(&self, _: &Event) -> Option<Value> {
        None
    }

    /// What a terminal that has this conversation allows from outside.
    fn terminal(&self, event: &Event) -> Seat;

    /// The agent's process, seen from a hook for `event`.
    fn process(&self, event: &Event) -> Option<u32>;

    /// Follows one turn, and returns when it is over.
    fn watch(&self, turn: &mut Turn) -> Result<(), Failure>;

    /// Recognises the agent from an MCP call's `_meta`, or from this process's surroundings.
    fn caller(&self, meta: &Value) -> Option<Caller>;
}

/// Answers the event on standard input. A request waits for as long as `life`.
pub fn respond(
    host: &'static dyn Host,
    life: Duration,
    project_at: FindProject,
) -> Result<(), Failure> {
    let (since, event) = (SystemTime::now(), Event::read()?);
    let (meaning, home) = (host.meaning(&event), config::home()?);
    let is_idle = match meaning {
        Meaning::CallEnded => !conversation::awaits_calls(&home, &id_of(host, &event.session_id)),
        _ => meaning == Meaning::Nothing,
    };
    if is_idle {
        return Ok(());
    }
    let (mut store, speaker) = (Store::open(&home)?, event.speaker());
    let conversation = Conversation {
        subagent: event.subagent(),
        ..Conversation::new(host, &event.session_id, project_at(&event.cwd, &home))
    };
    let id = &conversation.id;
    match meaning {
        Meaning::Asks => hold::hold(&mut store, host, &conversation, &event, since, life)?,
        Meaning::CallEnded => {
            let call = host.call(&event)?;
            store.write(|tx| conversation::call_ended(tx, id, speaker.id().as_ref(), &call))?;
            // A subagent's step is no chance: the main agent may not read anything for long.
            if !halt(&mut store, host, &conversation, &event)? && event.agent_id.is_none() {
                delivery::deliver(host, &mut store, id)?;
            }
        }
        Meaning::Began { by_user } => {
            let request = event.text("prompt").filter(|_| by_user && event.agent_id.is_none());
            turn::begin(&mut store, host, &conversation, &event, request, |tx| {
                conversation.move_on(tx, speaker)
            })?;
        }
        Meaning::Stopped { news, rests } => {
            let words = event.last_words().filter(|_| news == Some(News::Finished));
            transcript::catch_up_to(host, &mut store, id, words.as_deref())?;
            store.write(|tx| {
                conversation.move_on(tx, speaker)?;
                if rests {
                    conversation::let_finish(tx, id)?;
                    conversation.rest(tx)?;
                }
                Ok::<_, Fault>(())
            })?;
            if let Some(news) = news {
                conversation.tell(&mut store, news, event.last_words().as_deref(), speaker)?;
            }
        }
        Meaning::Waits { is_watched } => {
            let speaker = if is_watched { Speaker::Watcher } else { speaker };
            conversation.tell(
                &mut store,
                News::Waiting,
                event.text("message").as_deref(),
                speaker,
            )?;
        }
        Meaning::Ended => {
            // Whoever closes a terminal has seen it. The end of a headless run is still news.
            let keeps_news = host.is_headless(&event);
            store.write(|tx| {
                conversation::withdraw(tx, id, Fate::Gone, |it| !(keeps_news && it.is_notice()))?;
                conversation.rest(tx)?;
                conversation::end(tx, id)
            })?;
        }
        Meaning::Nothing => {}
    }
    Ok(())
}

/// Ends a turn that the user has stopped, if only a hook's reply can. True if it did.
fn halt(
    store: &mut Store,
    host: &dyn Host,
    conversation: &Conversation,
    event: &Event,
) -> Result<bool, Fault> {
    let is_due = store.read(|tx| must_halt(tx, conversation))?;
    let reply = host.halt(event).filter(|_| is_due);
    Ok(reply.is_some_and(|reply| writeln!(std::io::stdout(), "{reply}").is_ok()))
}

fn must_halt(tx: &Tx, conversation: &Conversation) -> Result<bool, Fault> {
    let known = conversation::of(tx, &conversation.id)?;
    Ok(known.is_some_and(|known| known.is_stopping && known.stops() == Stops::AtNextStep))
}
