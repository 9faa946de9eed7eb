//! How long each kind of record is kept, and deleting what is past its time.

use std::collections::HashSet;
use std::time::Duration;

use super::{Erasing, PART, Tally, evidence, in_turns};
use crate::agents::proposal;
use crate::cards::card::Still;
use crate::cards::pass;
use crate::feeds::evidence::erasure;
use crate::permissions::conversation;
use crate::queue::work;
use crate::storage::workspace::{self, Field};
use crate::storage::{audit, limits};
use crate::user::command::journal;
use crate::{Error, Fault, Store, Timestamp, Tx};

/// Events are small, so many go at once.
const EVENTS_IN_A_PART: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Retention {
    /// Of finished cards and work, decided proposals, evidence and events.
    history: Duration,
    prompts: Duration,
    spares_receipts: bool,
    /// Whether what has no text goes too: events, commands' outcomes, runs, sweeps and passes.
    takes_records: bool,
}

impl Retention {
    pub const DEFAULT: Self = Self {
        history: limits::HISTORY_LIFE,
        prompts: limits::ENDED_PROMPT_LIFE,
        spares_receipts: true,
        takes_records: true,
    };

    /// An age that the user chose holds for all that has text, receipts included.
    pub(super) fn of_text(age: Duration) -> Self {
        Self { history: age, prompts: age, spares_receipts: false, takes_records: false }
    }

    /// What holds in this home, given the age that the user chose, if any. `None` keeps everything.
    pub fn in_force(tx: &Tx, chosen: Option<Duration>) -> Result<Option<Self>, Fault> {
        let is_on = !workspace::read::<bool>(tx, Field::KeepsHistory)?;
        let chosen = chosen.map(|age| Self { takes_records: is_on, ..Self::of_text(age) });
        Ok(chosen.or(is_on.then_some(Self::DEFAULT)))
    }

    /// It is on in a new home, and off in one that came with a history until the user says otherwise.
    pub fn switch(tx: &Tx, is_on: bool) -> Result<(), Fault> {
        workspace::write(tx, Field::KeepsHistory, !is_on)
    }

    /// Whether events and decisions' outcomes stay for good, so that the database goes on growing.
    pub fn keeps_records(self) -> bool {
        !self.takes_records
    }

    fn still(self, now: Timestamp) -> Still {
        let Self { history, prompts, spares_receipts, .. } = self;
        Still { cards_since: now - history, prompts_since: now - prompts, spares_receipts }
    }

    /// All of it in one transaction, so only for a preview.
    pub(super) fn count(self, erasing: &mut Erasing) -> Result<(), Error> {
        let (tx, cutoff) = (erasing.tx, erasing.tx.now - self.history);
        let cards = self.still(tx.now).find(tx, None)?;
        let work = work::loose_before(tx, cutoff, None)?;
        erasing.rows(&cards, work.clone())?;
        let leaving = HashSet::from_iter(&cards);
        for run in evidence::runs_before(tx, cutoff)? {
            erasing.uncited(&run, &leaving)?;
        }
        erasing.talk_before(cutoff)?;
        if self.takes_records {
            let tally = &mut *erasing.tally;
            tally.commands = journal::spent_before(tx, tx.now - limits::OUTCOME_LIFE)?.len();
            tally.collecting = erasure::spent_runs(tx, cutoff, &cards)?.len()
                + erasure::spent_sweeps(tx, cutoff, &cards)?.len()
                + pass::begun_before(tx, cutoff)?.len();
            // Deleting anything else is an event itself, and comes first.
            tally.events =
                audit::spent_before(tx, cutoff, (&cards, &work), !tally.is_empty())?.len();
        }
        Ok(())
    }

    /// Finds each kind without the write lock, then looks again at each part as it deletes it.
    pub(super) fn prune(self, store: &mut Store, tally: &mut Tally) -> Result<(), Error> {
        let now = store.env().now();
        let (still, cutoff) = (self.still(now), now - self.history);
        let cards = store.read(|tx| still.find(tx, None))?;
        in_turns(store, tally, cards.chunks(PART), |erasing, part| {
            erasing.rows(&still.find(erasing.tx, Some(part))?, Vec::new())
        })?;
        let work = store.read(|tx| work::loose_before(tx, cutoff, None))?;
        in_turns(store, tally, work.chunks(PART), |erasing, part| {
            erasing.rows(&[], work::loose_before(erasing.tx, cutoff, Some(part))?)
        })?;

        let none = HashSet::new();
        let runs = store.read(|tx| {
            let mut due = Vec::new();
            for run in evidence::runs_before(tx, cutoff)? {
                let mut found = Tally::default();
                Erasing { tx, tally: &mut found, is_real: false }.uncited(&run, &none)?;
                due.extend((!found.is_empty()).then_some(run));
            }
            Ok::<_, Fault>(due)
        })?;
        in_turns(store, tally, runs, |erasing, run| {
            let is_current = evidence::current_runs(erasing.tx)?.contains(&run);
            Ok(if is_current { Ok(()) } else { erasing.uncited(&run, &none) }?)
        })?;
        in_turns(store, tally, [cutoff], |erasing, cutoff| Ok(erasing.talk_before(cutoff)?))?;
        if !self.takes_records {
            return Ok(());
        }

        prune_collecting(store, tally, cutoff)?;
        let commands = store.read(|tx| journal::spent_before(tx, now - limits::OUTCOME_LIFE))?;
        in_turns(store, tally, commands.chunks(PART), |erasing, part| {
            for command in part {
                erasing.tally.commands += journal::delete(erasing.tx, command)?;
            }
            Ok(())
        })?;
        let events = store.read(|tx| audit::spent_before(tx, cutoff, (&[], &[]), false))?;
        in_turns(store, tally, events.chunks(EVENTS_IN_A_PART), |erasing, part| {
            erasing.tally.events += audit::delete(erasing.tx, part)?;
            Ok(())
        })
    }
}

fn prune_collecting(store: &mut Store, tally: &mut Tally, cutoff: Timestamp) -> Result<(), Error> {
    let runs = store.read(|tx| erasure::spent_runs(tx, cutoff, &[]))?;
    in_turns(store, tally, runs, |erasing, (run, _)| {
        erasure::delete_run(erasing.tx, &run)?;
        erasing.tally.collecting += 1;
        Ok(())
    })?;
    let sweeps = store.read(|tx| erasure::spent_sweeps(tx, cutoff, &[]))?;
    in_turns(store, tally, sweeps, |erasing, sweep| {
        erasing.tally.collecting += erasure::delete_sweep(erasing.tx, &sweep)?;
        Ok(())
    })?;
    let passes = store.read(|tx| pass::begun_before(tx, cutoff))?;
    in_turns(store, tally, passes, |erasing, old| {
        erasing.tally.collecting += pass::delete(erasing.tx, &old)?;
        Ok(())
    })
}

impl Erasing<'_> {
    /// Conversations and decided proposals, of which there are few.
    fn talk_before(&mut self, cutoff: Timestamp) -> Result<(), Fault> {
        self.tally.proposals += proposal::count_decided(self.tx, cutoff)?;
        self.really(|| proposal::delete_decided(self.tx, cutoff))?;
        self.conversations(cutoff)
    }

    pub(super) fn conversations(&mut self, cutoff: Timestamp) -> Result<(), Fault> {
        self.tally.conversations += conversation::count_forgettable(self.tx, cutoff)?;
        self.really(|| conversation::forget(self.tx, cutoff))
    }
}
