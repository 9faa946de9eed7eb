//! Runners: when a lane's agent is to be started, and what follows from how its run ended.

pub(crate) mod connect;
mod preset;

use std::path::PathBuf;
use std::time::Duration;

use rusqlite::Row;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use uuid::Uuid;

pub use self::connect::connect;
pub use self::preset::Preset;
use crate::agents::{binding, claim};
use crate::feeds::feed::{self, Feed};
use crate::feeds::{alert, lane};
use crate::queue::work;
use crate::storage::capability::scrub;
use crate::storage::column::Json;
use crate::storage::id::{AgentName, FeedId};
use crate::storage::{change, limits};
use crate::{Error, Fault, Timestamp, Tx};

const DAY: Duration = Duration::from_hours(24);
/// One failure may be chance. After this many the user is told, and the conversation starts afresh.
const WORRYING_FAILURES: u32 = 3;

/// What the owner chose.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Setup {
    pub preset: Option<Preset>,
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub dir: PathBuf,
    /// The owner's `PATH`, since a service's is minimal.
    pub search_path: String,
    pub every_minutes: Option<u32>,
    pub daily_cap: u32,
}

impl Setup {
    /// An agent keeps its conversations by folder.
    fn shares_conversations_with(&self, other: &Self) -> bool {
        (self.preset, &self.dir) == (other.preset, &other.dir)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    /// The preset's own conversation.
    pub conversation: Option<Uuid>,
    pub running_since: Option<Timestamp>,
    pub not_before: Option<Timestamp>,
    pub error: Option<String>,
    failures: u32,
    /// The last run, and every other of the day before it.
    starts: Vec<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RunnerState {
    Idle,
    Running,
    Failing,
    Capped,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Wake,
    Schedule,
}

text_column!(RunnerState, Cause);

#[derive(Debug, Clone)]
pub struct Runner {
    pub feed: FeedId,
    pub agent: AgentName,
    pub setup: Setup,
    pub record: Record,
    set_at: Timestamp,
}

/// Sets a lane's runner. A preset binds a thread of its own, and so does a command with no lane.
pub fn set(
    tx: &Tx,
    feed: &Feed,
    agent: &AgentName,
    setup: Setup,
    replace: bool,
) -> Result<Runner, Error> {
    if !(1..=limits::MAX_DAILY_RUNS).contains(&setup.daily_cap) {
        return Err(Error::Invalid(format!(
            "the daily cap is from 1 to {}",
            limits::MAX_DAILY_RUNS
        )));
    }
    let earlier = of(tx, &feed.id, agent)?;
    if lane::of(tx, &feed.id, agent)?.is_none() || (setup.preset.is_some() && earlier.is_none()) {
        binding::bind(tx, feed, &tx.env.nonce(), agent.clone(), replace)?;
    }
    let record = earlier.map_or_else(Record::default, |Runner { record, setup: old, .. }| Record {
        conversation: record.conversation.filter(|_| old.shares_conversations_with(&setup)),
        running_since: record.running_since,
        ..Record::default()
    });
    let runner =
        Runner { feed: feed.id.clone(), agent: agent.clone(), setup, record, set_at: tx.now };
    runner.save(tx)?;
    Ok(runner)
}

/// False if there was none. The lane stays bound.
pub fn remove(tx: &Tx, feed: &FeedId, agent: &AgentName) -> Result<bool, Fault> {
    change::mark(tx, feed)?;
    Ok(tx.execute("DELETE FROM runners WHERE feed = ? AND agent = ?", (feed, agent))? > 0)
}

pub fn of(tx: &Tx, feed: &FeedId, agent: &AgentName) -> Result<Option<Runner>, Fault> {
    tx.optional("SELECT * FROM runners WHERE feed = ? AND agent = ?", (feed, agent), read)
}

pub fn list(tx: &Tx) -> Result<Vec<Runner>, Fault> {
    tx.all("SELECT * FROM runners ORDER BY set_at", [], read)
}

/// The user's retry does not wait out a backoff.
pub(crate) fn forgive(tx: &Tx, feed: &FeedId, agent: &AgentName) -> Result<(), Fault> {
    let Some(mut runner) = of(tx, feed, agent)? else { return Ok(()) };
    runner.record.not_before = runner.capped_until();
    runner.save(tx)
}

impl Runner {
    pub fn state(&self, now: Timestamp) -> RunnerState {
        match &self.record {
            Record { running_since: Some(_), .. } => RunnerState::Running,
            _ if self.capped_until().is_some_and(|until| now < until) => RunnerState::Capped,
            Record { error: Some(_), .. } => RunnerState::Failing,
            _ => RunnerState::Idle,
        }
    }

    fn capped_until(&self) -> Option<Timestamp> {
        let starts = &self.record.starts;
        Some(*starts.get(starts.len().checked_sub(self.setup.daily_cap as usize)?)? + DAY)
    }

    /// Why it would run next, and how long that is from now.
    pub fn next(&self, tx: &Tx) -> Result<Option<(Cause, Duration)>, Fault> {
        if feed::get(tx, &self.feed)?.archived {
            return Ok(None);
        }
        // Whoever holds a claim is at work on this lane, and a second run would be handed the same claim.
        if self.record.running_since.is_some()
            || work::claimed(tx, &self.feed, &self.agent)?.is_some()
        {
            return Ok(None);
        }
        let wake = work::next_queued(tx, &self.feed, &self.agent)?
            .map(|work| (Cause::Wake, work.held_for(tx.now)));
        let schedule = self.setup.every_minutes.map(|minutes| {
            let last = self.record.starts.last().copied().unwrap_or(self.set_at);
            let period = Duration::from_mins(minutes.into());
            (Cause::Schedule, (last + period).since(tx.now).min(period))
        });
        let resting = self.record.not_before.map_or(Duration::ZERO, |until| until.since(tx.now));
        let soonest = wake.into_iter().chain(schedule).min_by_key(|(_, wait)| *wait);
        Ok(soonest.map(|(cause, wait)| (cause, wait.max(resting))))
    }

    /// Records the start of a run if one is due, and returns its cause and the lane's thread id.
    pub fn start(&mut self, tx: &Tx) -> Result<Option<(Cause, String)>, Fault> {
        let (Some(current), Some(lane)) =
            (of(tx, &self.feed, &self.agent)?, lane::of(tx, &self.feed, &self.agent)?)
        else {
            return Ok(None);
        };
        *self = current;
        let Some((cause, Duration::ZERO)) = self.next(tx)? else { return Ok(None) };
        self.record.starts.retain(|start| tx.now.since(*start) < DAY);
        self.record.starts.push(tx.now);
        self.record.running_since = Some(tx.now);
        self.save(tx).map(|()| Some((cause, lane.thread)))
    }

    /// Records the end of a run. A claim that it leaves is taken back, so verified work becomes
    /// "outcome unknown" and is never run again.
    pub fn finish(
        &self,
        tx: &Tx,
        conversation: Option<Uuid>,
        error: Option<String>,
    ) -> Result<(), Fault> {
        let (feed, agent) = (&self.feed, &self.agent);
        let since = self.record.running_since.unwrap_or(tx.now);
        // Cutting it off ended its claim, so any other is its successor's.
        let was_cut_off = lane::of(tx, feed, agent)?
            .is_some_and(|lane| since < lane.bound_at && lane.bound_at <= tx.now);
        let left_a_claim = !was_cut_off
            && work::claimed(tx, feed, agent)?.is_some_and(|work| work.claimed_at >= Some(since));
        if left_a_claim {
            claim::take_back(tx, feed, agent, "The agent stopped before it reported back.")?;
        }
        let was_ignored = work::next_queued(tx, feed, agent)?
            .is_some_and(|work| work.available_at <= since)
            && !work::any_claimed_since(tx, feed, agent, since)?;
        let error = error
            .or(left_a_claim
                .then(|| "It ended without reporting on the work that it had picked up.".into()))
            .or(was_ignored.then(|| "It ended without taking its work.".into()));

        let Some(mut runner) = of(tx, feed, agent)? else { return Ok(()) };
        let capped_until = runner.capped_until();
        let conversation =
            conversation.filter(|_| self.setup.shares_conversations_with(&runner.setup));
        let record = &mut runner.record;
        record.failures = if error.is_some() { record.failures + 1 } else { 0 };
        let backoff = record.failures.checked_sub(1).map(|doublings| {
            let wait = limits::RUNNER_BACKOFF.saturating_mul(2_u32.saturating_pow(doublings));
            tx.now + wait.min(limits::MAX_RUNNER_BACKOFF)
        });
        (record.running_since, record.not_before, record.error) =
            (None, backoff.max(capped_until), error.map(scrub));
        record.conversation =
            conversation.or(record.conversation).filter(|_| record.failures < WORRYING_FAILURES);
        if record.failures == WORRYING_FAILURES {
            alert::raise(tx, feed, feed, false)?;
        }
        runner.save(tx)
    }

    fn save(&self, tx: &Tx) -> Result<(), Fault> {
        tx.execute(
            "INSERT OR REPLACE INTO runners (feed, agent, setup, record, set_at) VALUES (?, ?, ?, ?, ?)",
            (&self.feed, &self.agent, Json(&self.setup), Json(&self.record), self.set_at),
        )?;
        change::mark(tx, &self.feed)
    }
}

fn read(row: &Row) -> rusqlite::Result<Runner> {
    Ok(Runner {
        feed: row.get("feed")?,
        agent: row.get("agent")?,
        setup: row.get::<_, Json<_>>("setup")?.0,
        record: row.get::<_, Json<_>>("record")?.0,
        set_at: row.get("set_at")?,
    })
}
