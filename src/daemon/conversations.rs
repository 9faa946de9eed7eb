//! Finds each waiting message its way: into the terminal that has its conversation, or to a driver
//! that is started for it. It also clears up after drivers, and notices terminals that have closed.

use std::collections::HashSet;
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use mac_core::conversation::message::{self, Message, MessageState};
use mac_core::conversation::{self, Conversation, driver};
use mac_core::id::ConversationId;
use mac_core::{Error, Fault, Home, Store, limits, remote};
use tokio::process::Command;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::{Daemon, logged};
use crate::console::reply::{Failure, Kind};
use crate::hosting::drive::{self, DAEMON_GONE, Parting};
use crate::hosting::{Host, delivery};
use crate::hosts;

/// What a message waits for has no bell: a process's end, or the passing of time.
const WHILE_WAITING: Duration = Duration::from_secs(1);
const LOOK_AT_TERMINALS: Duration = Duration::from_mins(1);

/// `assent` is the path at which this program starts its drivers.
pub(super) async fn attend(daemon: Arc<Daemon>, assent: String) {
    let mut changed = daemon.changed.subscribe();
    let (mut drivers, mut started) = (JoinSet::new(), HashSet::new());
    let mut looked: Option<Instant> = None;
    loop {
        changed.mark_unchanged();
        let is_due = looked.is_none_or(|at| at.elapsed() >= LOOK_AT_TERMINALS);
        if is_due {
            logged(daemon.with_store(close_the_gone).await);
            looked = Some(Instant::now());
        }
        let own = started.clone();
        let is_busy =
            logged(daemon.with_store(move |store| is_busy(store, &own)).await) != Some(false);
        if is_busy {
            // On a connection of its own, since an agent may be slow to take a message.
            let (home, own) = (daemon.home.clone(), started.clone());
            let round = tokio::task::spawn_blocking(move || logged(round(&home, own))).await;
            for id in round.ok().flatten().unwrap_or_default() {
                started.insert(id.clone());
                let (daemon, assent) = (daemon.clone(), assent.clone());
                drivers.spawn(async move {
                    logged(supervise(&daemon, &assent, id.clone()).await);
                    id
                });
            }
        }
        let wait = if is_busy { WHILE_WAITING } else { LOOK_AT_TERMINALS };
        tokio::select! {
            Some(Ok(id)) = drivers.join_next() => drop(started.remove(&id)),
            _ = timeout(wait, changed.changed()) => {}
        }
    }
}

fn is_busy(store: &mut Store, started: &HashSet<ConversationId>) -> Result<bool, Fault> {
    store.read(|tx| {
        let has_stray = driver::all(tx)?.iter().any(|known| !started.contains(&known.id));
        Ok(has_stray || !message::foremost(tx)?.is_empty())
    })
}

fn host_of(known: &Conversation) -> Option<&'static dyn Host> {
    hosts::named(known.place.as_ref()?.agent.as_str())
}

/// A terminal that is killed between turns says nothing.
fn close_the_gone(store: &mut Store) -> Result<(), Fault> {
    let has_gone = |tx: &mac_core::Tx, known: &Conversation| {
        let is_traceable = known.place.as_ref().is_some_and(|place| place.process.is_some());
        (is_traceable && !known.has_ended && known.driver.is_none() && !known.is_watched(tx))
            && host_of(known).is_some_and(|host| !delivery::is_open(host, known))
    };
    for known in store.read(conversation::all)? {
        if store.read(|tx| Ok::<_, Fault>(has_gone(tx, &known)))? {
            store.write(|tx| match conversation::get(tx, &known.id)? {
                Some(known) if has_gone(tx, &known) => conversation::end(tx, &known.key),
                _ => Ok(()),
            })?;
        }
    }
    Ok(())
}

/// Returns the conversations that need a driver. Those in `running` have one of this daemon's.
fn round(
    home: &Home,
    mut running: HashSet<ConversationId>,
) -> Result<Vec<ConversationId>, Failure> {
    let (mut store, mut due) = (Store::open(home)?, Vec::new());
    // An earlier daemon's driver is ending its agent, unless it was killed too.
    for known in store.read(driver::all)? {
        if store.read(|tx| Ok::<_, Fault>(known.is_driven(tx)))? {
            running.insert(known.id);
        } else if !running.contains(&known.id) {
            wind_up(&mut store, &known.id, DAEMON_GONE)?;
        }
    }
    for message in store.read(message::foremost)? {
        if !running.contains(&message.conversation) && route(&mut store, &message, running.len())? {
            running.insert(message.conversation.clone());
            due.push(message.conversation);
        }
    }
    Ok(due)
}

/// True if it is for a new driver.
fn route(store: &mut Store, message: &Message, running: usize) -> Result<bool, Fault> {
    let id = &message.conversation;
    let Some(known) = store.read(|tx| conversation::get(tx, id))? else { return Ok(false) };
    let now = store.env().now();
    let is_overdue = |since, span| !(since..=since + span).contains(&now);
    let give_up = |store: &mut Store, state, why: &str| {
        store.write(|tx| {
            // A turn that has begun or ended meanwhile gives the message more time.
            if conversation::get(tx, id)?.is_some_and(|current| current.since == known.since) {
                message::fail(tx, message, state, why)?;
            }
            Ok(false)
        })
    };
    // Within a turn its hooks pass messages on, and the agent reads them when it can.
    if known.is_working && store.read(|tx| Ok::<_, Fault>(known.is_watched(tx)))? {
        return Ok(false);
    }
    let has_waited = is_overdue(message.since.max(known.since), limits::MESSAGE_PATIENCE);
    if message.state == MessageState::Sending {
        let why = "It was sent, but the agent has not shown that it has it. Its terminal may be holding it for approval.";
        return if has_waited { give_up(store, MessageState::Unconfirmed, why) } else { Ok(false) };
    }
    if let Some(host) = host_of(&known).filter(|host| delivery::is_open(*host, &known)) {
        let is_stuck =
            !delivery::deliver(host, store, &known.key)? && !known.is_working && has_waited;
        let why = "The conversation is open on the Mac, in a process that takes no messages.";
        return if is_stuck { give_up(store, MessageState::Undeliverable, why) } else { Ok(false) };
    }
    if let Err(why) = store.read(|tx| remote::launcher(tx, &known))? {
        return give_up(store, MessageState::Undeliverable, why);
    }
    // Resuming is running code too. The time that it waited for a turn to end does not count.
    let asked_at = if known.thread.is_none() { message.at } else { message.at.max(known.since) };
    if is_overdue(asked_at, limits::START_LIFE) {
        let why = "It waited over ten minutes to start. Send it again if you still want it.";
        return give_up(store, MessageState::Undeliverable, why);
    }
    if running >= limits::DRIVEN_AGENTS {
        make_room(store, message)?;
    }
    Ok(running < limits::DRIVEN_AGENTS)
}

/// Dismisses the agent that has been idle longest, unless one is on its way out.
fn make_room(store: &mut Store, message: &Message) -> Result<(), Fault> {
    let idle = |tx: &mac_core::Tx| {
        let all = driver::all(tx)?;
        if all.iter().flat_map(|known| &known.driver).any(|driver| driver.is_dismissed) {
            return Ok(None);
        }
        let wanted: Vec<_> = message::foremost(tx)?.into_iter().map(|it| it.conversation).collect();
        Ok::<_, Fault>(
            all.into_iter().find(|known| !known.is_working && !wanted.contains(&known.id)),
        )
    };
    if message.note.is_none() || store.read(idle)?.is_some() {
        store.write(|tx| {
            let most = limits::DRIVEN_AGENTS;
            let note =
                format!("Assent runs {most} agents at a time. This starts when one has finished.");
            message::explain(tx, message, &note)?;
            idle(tx)?.map_or(Ok(()), |known| driver::dismiss(tx, &known))
        })?;
    }
    Ok(())
}

async fn supervise(daemon: &Arc<Daemon>, assent: &str, id: ConversationId) -> Result<(), Failure> {
    let mut command = Command::new(assent);
    command.args(["agents", "drive", id.as_str()]).env("ASSENT_HOME", daemon.home.path());
    // In its own group it outlives a Ctrl-C, to end its agent.
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
    let status = async {
        let mut child = command.spawn()?;
        let _lifeline = child.stdin.take();
        child.wait().await
    };
    let is_sound = status.await.is_ok_and(|status| status.success());
    if is_sound {
        return Ok(());
    }
    const WHY: &str = "A fault in Assent ended the agent. Run `assent doctor` on the Mac.";
    let home = daemon.home.clone();
    let clear_up = move || {
        let store = &mut Store::open(&home)?;
        // One that failed before it took a message would be started again for the same one.
        if !wind_up(store, &id, WHY)? {
            let first = store.read(|tx| message::next(tx, &id))?;
            let fail =
                |it| store.write(|tx| message::fail(tx, &it, MessageState::Undeliverable, WHY));
            first.filter(|it| it.state == MessageState::Waiting).map_or(Ok(()), fail)?;
        }
        Ok::<_, Error>(())
    };
    tokio::task::spawn_blocking(clear_up).await.map_err(|_| Fault::panic())??;
    Err(Kind::Error.because("a conversation's driver failed"))
}

/// Does for a driver that has died what it would have done. True if it was in a turn.
fn wind_up(store: &mut Store, id: &ConversationId, why: &str) -> Result<bool, Error> {
    let known = store.read(|tx| {
        let is_dead = |known: &Conversation| known.driver.is_some() && !known.is_driven(tx);
        Ok::<_, Fault>(conversation::get(tx, id)?.filter(is_dead))
    })?;
    let Some(known) = known else { return Ok(false) };
    drive::end_stray(&known);
    if let Some(of) = drive::recall(store, &known, (hosts::names, hosts::project_at)) {
        // The agent may have closed its turn as it went.
        if known.is_working {
            store.write(|tx| conversation::work(tx, &known.key, None))?;
        }
        drive::wind_up(store, &of, Parting { trouble: Some(why.into()), is_unsent: false })?;
    }
    Ok(known.is_working)
}
