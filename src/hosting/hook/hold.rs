//! Holds one request open until it is answered, and records whether the agent got the answer.

use std::io::{self, Write};
use std::time::{Duration, Instant, SystemTime};

use mac_core::id::CardId;
use mac_core::prompt::{self, Asker, Ending, Fate};
use mac_core::remote::Hidden;
use mac_core::{Error, Fault, Store, Tx, conversation, limits};
use rustix::event::{PollFd, PollFlags, Timespec};

use super::{Dialog, Event, halt, must_halt, turn};
use crate::console::reply::Failure;
use crate::hosting::Host;
use crate::hosting::conversation::{Asked, Conversation, is_runners};
use crate::hosting::headless::OWN_HOOK_VARIABLE;
use crate::hosting::waiting::{LOOK_AROUND, Waiting};
use crate::local::address::Address;
use crate::local::whereabouts::{self, Desk};

/// How long a request that the user cannot see waits for a daemon that is not running.
const DAEMON_PATIENCE: Duration = Duration::from_secs(30);

enum Release {
    /// The agent is not stopped on it any more.
    Over(Fate),
    /// It is, and its own dialog takes over.
    ToTheMac,
}

pub(super) fn hold(
    store: &mut Store,
    host: &dyn Host,
    conversation: &Conversation,
    event: &Event,
    since: SystemTime,
    life: Duration,
) -> Result<(), Failure> {
    let left = || life.saturating_sub(since.elapsed().unwrap_or_default());
    let mut must_ask = !is_not_ours(event);
    while must_ask && !halt(store, host, conversation, event)? {
        must_ask = ask(store, host, conversation, event, since, left())?;
    }
    Ok(())
}

/// True if what the user allowed has changed meanwhile, and must be shown again.
fn ask(
    store: &mut Store,
    host: &dyn Host,
    conversation: &Conversation,
    event: &Event,
    since: SystemTime,
    life: Duration,
) -> Result<bool, Failure> {
    let (asked, began) = (host.asked(event, conversation)?, Instant::now());
    let gist = asked.gist();
    let dialog = match host.dialog(event) {
        Dialog::Beside | Dialog::Behind if is_runners() => Dialog::Absent,
        other => other,
    };
    // The watcher's prompt would wait a round trip for the publish of anything written now.
    if dialog == Dialog::Next && store.read(|tx| needs_nothing(tx, conversation, &asked, life))? {
        return Ok(false);
    }
    let mut desk = Desk::default();
    let hushed = match dialog {
        Dialog::Beside => whereabouts::is_here(store)?,
        Dialog::Behind => is_hidden(store, conversation)? || desk.is_taken(store)?,
        Dialog::Absent | Dialog::Next => false,
    };
    if dialog != Dialog::Next {
        conversation.herald(store, &asked)?;
    }
    let asker = Asker::new(store)?;
    let raised = turn::begin(store, host, conversation, event, None, |tx| {
        // A stop that has just come in found no request to end.
        if must_halt(tx, conversation)? {
            return Ok(None);
        }
        let is_covered = prompt::is_covered(tx, &asked.topic, &conversation.origin(tx)?)?;
        let raise = || conversation.raise(tx, asked, event.speaker(), (Some(&asker), life), hushed);
        let card = (is_covered || dialog != Dialog::Next).then(raise).transpose()?;
        Ok::<_, Error>(card.map(|card| (card, is_covered)))
    })?;
    let Some((card, is_covered)) = raised else {
        return Ok(halt(store, host, conversation, event).map(|_| false)?);
    };

    let is_asking = || (dialog == Dialog::Beside).then(|| host.is_still_asking(since)).flatten();
    let mut daemon_seen = Address::may_return(store.home(), DAEMON_PATIENCE).then(Instant::now);
    let waiting = Waiting { card, asker };
    let waited = waiting.wait(store, |store| {
        if dialog == Dialog::Beside || store.home().has_daemon()? {
            daemon_seen = Some(Instant::now());
        }
        let is_unseen = daemon_seen.is_none_or(|at| at.elapsed() > DAEMON_PATIENCE);
        let is_last_look = began.elapsed() + 2 * LOOK_AROUND > life;
        Ok(match dialog {
            _ if !is_listened_to() => Some(Release::Over(Fate::Gone)),
            _ if is_asking() == Some(false) => Some(Release::Over(Fate::Elsewhere)),
            Dialog::Behind if hushed || is_unseen || is_last_look || desk.is_taken(store)? => {
                Some(Release::ToTheMac)
            }
            _ => is_unseen.then_some(Release::Over(Fate::Gone)),
        })
    })?;
    let card = &waiting.card;
    let ending = match waited {
        Ok(ending) => Some(ending),
        Err(Release::Over(why)) => Some(store.write(|tx| prompt::close(tx, card, why))?),
        Err(Release::ToTheMac) => store.write(|tx| prompt::leave_to_the_mac(tx, card, hushed))?,
    };
    let Some(ending) = ending.filter(|ending| *ending != Ending::Unanswered) else {
        halt(store, host, conversation, event)?;
        return Ok(false);
    };
    if ending == Ending::Allowed && !is_covered && host.asked(event, conversation)?.gist() != gist {
        store.write(|tx| prompt::settle(tx, card, Fate::Missed))?;
        return Ok(true);
    }

    // An agent acts on a hook's output only once the hook has ended, so the record can come second.
    let was_asking = is_asking();
    let reply =
        host.reply(event, &ending).filter(|_| was_asking != Some(false) && is_listened_to());
    let is_given = reply.is_some_and(|reply| writeln!(io::stdout(), "{reply}").is_ok());
    store.write(|tx| {
        let fate = match dialog {
            _ if !is_given => Fate::Missed,
            Dialog::Beside if is_covered => Fate::Taken,
            // The watcher sees whether the dialog closes, which says nothing while another is up.
            Dialog::Beside if was_asking.is_none() || has_sibling(tx, conversation, card)? => {
                Fate::Unknown
            }
            Dialog::Beside => Fate::Handed,
            _ => Fate::Taken,
        };
        prompt::settle(tx, card, fate)
    })?;
    Ok(false)
}

/// Whether no grant answers it, and the turn's watcher will be there for all of its `life`.
fn needs_nothing(
    tx: &Tx,
    from: &Conversation,
    asked: &Asked,
    life: Duration,
) -> Result<bool, Fault> {
    let is_followed = conversation::of(tx, &from.id)?.is_some_and(|known| {
        known.is_working
            && known.place.is_some()
            && known.is_watched(tx)
            && tx.now.since(known.active_at) + life <= limits::TURN_LIFE
    });
    Ok(is_followed && !prompt::is_covered(tx, &asked.topic, &from.origin(tx)?)?)
}

/// A runner's own hook answers for its run. Its flags allow Assent's tools, and asking for those
/// would put its tokens and cards in prompts.
fn is_not_ours(event: &Event) -> bool {
    std::env::var_os(OWN_HOOK_VARIABLE).is_some_and(|value| !value.is_empty())
        || (is_runners()
            && event.text("tool_name").is_some_and(|it| it.starts_with("mcp__assent__")))
}

fn is_hidden(
    store: &mut Store,
    Conversation { project, .. }: &Conversation,
) -> Result<bool, Fault> {
    let hidden = store.read(Hidden::load)?;
    Ok([&project.folder, &project.repository()]
        .iter()
        .any(|it| hidden.covers(&it.to_string_lossy())))
}

fn has_sibling(tx: &Tx, conversation: &Conversation, card: &CardId) -> Result<bool, Fault> {
    let mut others =
        prompt::of_conversation(tx, &conversation.id)?.into_iter().chain(prompt::unsettled(tx)?);
    Ok(others.any(|other| other.belongs_to(&conversation.id) && other.card != *card))
}

/// False once the other end of standard output has closed.
fn is_listened_to() -> bool {
    let stdout = io::stdout();
    let mut watched = [PollFd::new(&stdout, PollFlags::OUT)];
    let _ = rustix::event::poll(&mut watched, Some(&Timespec::default()));
    !watched[0].revents().intersects(PollFlags::ERR | PollFlags::HUP)
}
