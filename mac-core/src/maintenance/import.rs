//! Brings a Tend home over. It adds what is missing and overwrites nothing, so it can be repeated.
//! It adds no authority either, and its report names all that it changes or leaves behind.
//!
//! It writes in short turns, so that no agent waits for it. An open card comes together with what was
//! done or begun on it in Tend, so that it cannot be approved before that is known.

mod cards;
mod documents;
mod history;
mod left_behind;
mod report;
mod tend_home;

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;

use self::cards::{Deck, Keys};
use self::documents::Revisions;
use self::history::Survey;
pub use self::report::{Report, Skipped};
use self::tend_home::{TendFeed, TendHome};
use crate::feeds::feed::{self, Feed, Settings};
use crate::maintenance::erase::Retention;
use crate::maintenance::retire;
use crate::{Error, Store, Timestamp, Tx};

const RECORDS_IN_A_PART: usize = 25;

/// One transaction of an import. Records are read one at a time, so its memory does not follow their size.
struct Import<'a> {
    tx: &'a Tx<'a>,
    home: &'a TendHome,
    report: &'a mut Report,
}

struct Importer<'a> {
    store: &'a mut Store,
    home: &'a TendHome,
    report: Report,
}

pub fn tend(store: &mut Store, folder: &Path) -> Result<Report, Error> {
    let home = TendHome::open(folder, &store.home().run())?;
    let mut report = Report::default();
    let (feeds, edits) = home.index(&mut report)?;
    // These come before any write, since a home that is over a limit is refused whole.
    let surveys = feeds.iter().map(|old| Survey::of(&home, &mut report, old));
    let surveys: Vec<_> = surveys.collect::<Result<_, _>>()?;
    let revisions = Revisions::read(&home, &mut report, edits, &feeds)?;

    let mut importer = Importer { store, home: &home, report };
    importer.at_once(|import| import.add_global_policy(&revisions))?;
    for (old, survey) in feeds.iter().zip(&surveys) {
        importer.add_feed(old, survey, &revisions)?;
    }
    left_behind::name_all(&home, &feeds, &mut importer.report)?;
    Ok(importer.report.finish())
}

impl Importer<'_> {
    fn add_feed(
        &mut self,
        old: &TendFeed,
        survey: &Survey,
        revisions: &Revisions,
    ) -> Result<(), Error> {
        let Some(feed) = self.at_once(|import| import.add_settings(old, revisions))? else {
            return Ok(());
        };
        let (mut deck, [finished_cards, open_cards]) = Deck::of(self.home, &mut self.report, old)?;
        self.in_turns(&finished_cards, |import, card| {
            import.add_card(&feed, &mut deck, survey, card)
        })?;
        let mut of_open_cards: HashMap<_, Vec<_>> = HashMap::new();
        self.in_turns(&survey.past, |import, place| {
            let old = import.work(survey, place)?;
            let Some(card) = deck.keys.open_card_of(&old) else {
                return import.add_work(&feed, &deck.keys, &old);
            };
            of_open_cards.entry(card).or_default().push(*place);
            Ok(())
        })?;
        let add_work = |import: &mut Import, keys: &Keys, place| {
            let old = import.work(survey, place)?;
            import.add_work(&feed, keys, &old)
        };
        self.in_turns(&open_cards, |import, card| {
            import.add_card(&feed, &mut deck, survey, card)?;
            let mut past = of_open_cards.remove(&card.name).into_iter().flatten();
            past.try_for_each(|place| add_work(import, &deck.keys, place))
        })?;
        self.in_turns(&survey.queued, |import, place| add_work(import, &deck.keys, place))?;
        deck.sum_up(&feed, &mut self.report);
        Ok(())
    }

    fn at_once<T>(
        &mut self,
        job: impl FnOnce(&mut Import) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.store.write(|tx| Import { tx, home: self.home, report: &mut self.report }.step(job))
    }

    fn in_turns<T>(
        &mut self,
        records: &[T],
        mut job: impl FnMut(&mut Import, &T) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.store.in_turns(records.chunks(RECORDS_IN_A_PART), |tx, part| {
            let import = Import { tx, home: self.home, report: &mut self.report };
            import.step(|import| part.iter().try_for_each(|record| job(import, record)))
        })
    }
}

impl Import<'_> {
    /// Runs `job`, and leaves the home as the daemon should find it.
    fn step<T>(mut self, job: impl FnOnce(&mut Import) -> Result<T, Error>) -> Result<T, Error> {
        let value = job(&mut self)?;
        retire::retire_finished(self.tx)?;
        // Otherwise the daemon would soon delete much of what has just come over.
        if self.report.cards + self.report.work > 0 {
            Retention::switch(self.tx, false)?;
        }
        Ok(value)
    }

    /// The feed, with its policy and sources. `None` if it cannot come over.
    fn add_settings(
        &mut self,
        old: &TendFeed,
        revisions: &Revisions,
    ) -> Result<Option<Feed>, Error> {
        let settings = self.home.json(&old.file("feed.json"), self.report)?;
        let what = format!("feed {} and all that is in it", old.id);
        let feed =
            self.report.part(self.tx, what, |report| join(self.tx, report, &old.id, &settings))?;
        feed.iter().try_for_each(|feed| self.add_documents(feed, old, revisions))?;
        Ok(feed)
    }
}

fn join(tx: &Tx, report: &mut Report, id: &str, old: &Value) -> Result<Feed, Error> {
    let given = |field: &str| text(&old[field]).map(str::to_owned);
    let named = Settings::named(text(&old["name"]).unwrap_or(id));
    let settings =
        Settings { purpose: given("purpose"), cleanup: given("defaultCleanup"), ..named };
    let Some(feed) = feed::by_key(tx, id)?.filter(|feed| !feed.is_own()) else {
        let feed = feed::create(tx, id, settings)?;
        report.unused("feeds", old, &["id", "name", "purpose", "defaultCleanup"]);
        report.feeds += 1;
        return Ok(feed);
    };
    feed.require_active()?;
    let held = &feed.settings;
    for (what, tends, ours) in [
        ("name", given("name"), Some(&held.name)),
        ("purpose", settings.purpose, held.purpose.as_ref()),
        ("cleanup", settings.cleanup, held.cleanup.as_ref()),
    ] {
        if tends.is_some() && tends.as_ref() != ours {
            report.skip(format_args!("the {what} of feed {id}"), report::KEPT);
        }
    }
    report.already_here += 1;
    Ok(feed)
}

/// `None` unless it is text that says something.
fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.trim().is_empty())
}

fn time(value: &Value) -> Option<Timestamp> {
    serde_json::from_value(value.as_str()?.into()).ok()
}

fn name_of(kind: &str, record: &Value, feed: &Feed) -> String {
    format!("{kind} {} of feed {}", text(&record["id"]).unwrap_or("with no id"), feed.key)
}
