//! What the daemon does unasked: hear of changes, log them, release held wakes and snoozed cards,
//! and retire finished ones. It starts the other chores too.

use std::sync::Arc;
use std::time::Duration;

use mac_core::set_aside::Cause;
use mac_core::shown::Audience;
use mac_core::{Fault, Store, app, card, change, erase, mind, upkeep, wake};
use tokio::time::timeout;

use super::Daemon;
use crate::console::reply::Failure;
use crate::local::config::Config;
use crate::local::signal::{self, Heard};
use crate::local::{log, program};
use crate::service::Manager;

/// Finds a change whose signal was lost.
pub(super) const SLOW_TIMER: Duration = Duration::from_secs(30);
const RETIRE_EVERY: Duration = Duration::from_hours(1);
const FINISH_EVERY: Duration = Duration::from_mins(1);
/// Keeps a bulk import from flooding the log. The database has every event.
const EVENTS_PER_CHANGE: u32 = 200;

pub(super) async fn start(daemon: &Arc<Daemon>, config: &Config) -> Result<(), Failure> {
    let last_event = daemon.with_store(|store| store.read(upkeep::last_event)).await?;
    tokio::spawn(log_events(daemon.clone(), last_event));
    if let Some(manager) = Manager::unasked().filter(|_| config.keep_awake) {
        tokio::spawn(super::sleep::run(daemon.clone(), manager));
    }
    tokio::spawn(super::backups::run(daemon.home.clone()));
    tokio::spawn(finish_deletions(daemon.clone()));
    tokio::spawn(super::prompts::sweep(daemon.clone()));
    tokio::spawn(super::runners::supervise(daemon.clone(), program::own()?));
    tokio::spawn(super::conversations::attend(daemon.clone(), program::own()?));
    tokio::spawn(super::changes::run(daemon.clone()));
    super::gateway::start(daemon).await?;
    tokio::spawn(super::app_calls::run(daemon.clone()));
    super::inbox::start(&daemon.home)?;
    let listener = daemon.clone();
    let watcher = signal::watch(&daemon.home, move |heard| match heard {
        Heard::Change => listener.announce(),
        Heard::Prompt => listener.cloud.bridge().expect_prompt(),
    })?;
    let daemon = daemon.clone();
    tokio::spawn(async move {
        let _watcher = watcher;
        tokio::join!(release(&daemon), retire(&daemon), super::push::run(&daemon))
    });
    Ok(())
}

/// Events hold ids and no text, and they cover what other processes do as well.
async fn log_events(daemon: Arc<Daemon>, mut seen: i64) {
    let mut changed = daemon.changed.subscribe();
    loop {
        let events = daemon.with_store(move |store| {
            store.read(|tx| upkeep::events_after(tx, seen, EVENTS_PER_CHANGE))
        });
        for event in logged(events.await).unwrap_or_default() {
            seen = event.seq;
            tracing::info!(
                target: log::FILES_ONLY,
                by = %event.actor,
                feed = event.feed_uid.map(display),
                card = event.card_uid.map(display),
                work = event.work_id.map(display),
                device = event.device_id.map(display),
                "{}",
                event.kind,
            );
        }
        let _ = changed.changed().await;
    }
}

async fn release(daemon: &Arc<Daemon>) {
    let mut changed = daemon.changed.subscribe();
    loop {
        changed.mark_unchanged();
        let wakes = logged(daemon.with_store(wake::release).await).flatten();
        let cards = logged(daemon.with_store(card::snooze::release).await).flatten();
        // A timer stands still while the Mac sleeps, so a long one would be late.
        let next_due = [wakes, cards].into_iter().flatten().fold(SLOW_TIMER, Duration::min);
        if timeout(next_due, changed.changed()).await.is_err() {
            daemon.announce();
        }
    }
}

async fn retire(daemon: &Arc<Daemon>) {
    loop {
        apart(daemon, |store| Ok(change::retire_in_turns(store)?)).await;
        logged(daemon.with_store(|store| store.write(app::forget_idle)).await);
        logged(daemon.with_store(mind::forget_old).await);
        apart(daemon, |store| Ok(forget_gone(store).and(erase::prepare(store))?)).await;
        tokio::time::sleep(RETIRE_EVERY).await;
    }
}

fn forget_gone(store: &mut Store) -> Result<(), Fault> {
    change::forget_gone(store, |tx, subject| {
        match projector::delta(tx, Audience::Mac, 0, subject) {
            Ok(delta) => Ok(delta.item.is_none()),
            Err(fault) => Cause::of(fault).map(|_| false),
        }
    })
}

/// Runs a long job on a connection of its own.
async fn apart(daemon: &Daemon, job: fn(&mut Store) -> Result<(), Failure>) {
    let home = daemon.home.clone();
    let run = move || job(&mut Store::open(&home)?);
    let _ = tokio::task::spawn_blocking(move || logged(run())).await;
}

/// Takes over from a deletion that was killed, or that a reader outlasted.
async fn finish_deletions(daemon: Arc<Daemon>) {
    loop {
        let is_due = logged(daemon.with_store(|store| store.read(erase::is_unfinished)).await);
        if is_due == Some(true) {
            apart(&daemon, |store| Ok(erase::finish(store)?)).await;
        }
        tokio::time::sleep(FINISH_EVERY).await;
    }
}

/// A chore that fails is tried again on its next round.
pub fn logged<T>(result: Result<T, Failure>) -> Option<T> {
    result.inspect_err(|failure| tracing::warn!("{}", failure.message)).ok()
}
