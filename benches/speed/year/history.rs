//! A heavy user's days, lived through mac-core's own functions on a clock that is set back.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mac_core::card::content::Content;
use mac_core::claim::{self, Claimed, Proof, Report};
use mac_core::command::{self, Command, Decision, Origin, Outcome, Precondition};
use mac_core::conversation::page::{self, Line, LineKind};
use mac_core::digest::Digest;
use mac_core::document::{Access, Contents};
use mac_core::env::{Env, System};
use mac_core::evidence::sweep::{self, NewSweep};
use mac_core::evidence::{self, NewRun, RunStatus};
use mac_core::feed::{self, Feed};
use mac_core::id::CardId;
use mac_core::prompt::{self, NewPrompt, Topic};
use mac_core::{Error, Home, Store, Timestamp, Tx, card, change, conversation};
use serde_json::{Value, json};

use crate::support::{FEED, THREAD};
use crate::workload;

const DAY: Duration = Duration::from_hours(24);
/// What awaits the user at the end.
pub const OPEN_CARDS: usize = 50;
const CARDS_IN_A_RUN: usize = 20;
/// Each sweep goes over 14 days of cards, so more of them would take long to fill and add few rows.
const CARDS_IN_A_SWEEP: usize = 260;
/// 500,000 to 180,000. Each is counted as one that leaves a record, which is the most that it can.
const HOOK_CALLS_PER_CARD: f64 = 25.0 / 9.0;
const CALLS_IN_A_CONVERSATION: usize = 50;

struct Clock(Mutex<Timestamp>);

impl Env for Clock {
    fn now(&self) -> Timestamp {
        *self.0.lock().unwrap()
    }
}

pub fn key(day: usize, number: usize) -> String {
    format!("{day}-{number}")
}

/// Gives the feed the source `mail`.
pub fn add_source(store: &mut Store) -> Feed {
    let feed = store.read(|tx| feed::find(tx, FEED)).unwrap();
    let access = Some(Access { name: "Mail".into(), enabled: true, ..Access::default() });
    let contents = Contents { text: "Read what is new.".into(), access };
    let source = Decision::AddSource { feed: feed.id.clone(), contents };
    store.write(|tx| decide(tx, &feed, None, source)).unwrap();
    feed
}

/// The last of the days is yesterday. The decisions are recorded as `phone`'s.
pub fn live(home: &Path, days: usize, cards_a_day: usize, phone: &str) {
    let clock = Arc::new(Clock(Mutex::new(System.now() - DAY * days as u32)));
    let mut store = Store::open_with(&Home::open(home).unwrap(), clock.clone()).unwrap();
    // Also dates the home's first event, by which the daemon knows that a backup is due.
    let first = rusqlite::Connection::open(home.join("assent.db")).unwrap();
    first.execute("UPDATE events SET at = ?", [clock.now()]).unwrap();
    let feed = add_source(&mut store);

    for day in 0..days {
        let keys: Vec<_> = (0..cards_a_day).map(|number| key(day, number)).collect();
        let calls = (cards_a_day as f64 * HOOK_CALLS_PER_CARD).round() as usize;
        let whole_day = |tx: &Tx| {
            keys.chunks(CARDS_IN_A_SWEEP).try_for_each(|keys| collect(tx, &feed, keys))?;
            (0..calls).try_for_each(|call| hook_call(tx, day, call))?;
            Ok::<_, Error>(change::retire_finished(tx)?)
        };
        store.write(whole_day).unwrap();
        let next = clock.now() + DAY;
        *clock.0.lock().unwrap() = next;
    }
    first.execute("UPDATE events SET device = ? WHERE actor = 'user'", [phone]).unwrap();
    let open = Value::from_iter((0..OPEN_CARDS).map(|number| workload::card(number, 0)));
    let open = card::parse(open.to_string().as_bytes()).unwrap();
    store
        .write(|tx| open.into_iter().try_for_each(|new| card::upsert(tx, &feed, new).map(drop)))
        .unwrap();
}

fn run(tx: &Tx, feed: &Feed, keys: &[String]) -> Result<String, Error> {
    let item = |key| json!({ "id": key, "text": "Could we move this to Thursday? ".repeat(16) });
    let run = NewRun {
        source: "mail".into(),
        status: RunStatus::Completed,
        started_at: None,
        snapshots: keys.iter().map(item).collect(),
        judgments: None,
        checkpoint: Some(json!(keys.last())),
        prior_checkpoint: None,
        error: None,
    };
    Ok(evidence::record(tx, feed, run)?.id.to_string())
}

/// A sweep and its runs. Each of its cards is read, given to the agent and completed.
fn collect(tx: &Tx, feed: &Feed, keys: &[String]) -> Result<(), Error> {
    let runs = keys.chunks(CARDS_IN_A_RUN).map(|keys| run(tx, feed, keys));
    let runs: Vec<_> = runs.collect::<Result<_, _>>()?;
    sweep::record(tx, feed, &NewSweep { runs: runs.clone(), supersede: Vec::new() })?;
    for (at, key) in keys.iter().enumerate() {
        let run = &runs[at / CARDS_IN_A_RUN];
        let mut new = workload::card(0, 0);
        (new["id"], new["sourceRunIds"], new["evidenceIds"]) =
            (json!(key), json!([run]), json!([key]));
        let (id, _) = card::upsert(tx, feed, card::parse(new.to_string().as_bytes())?.remove(0))?;
        decide(tx, feed, Some(&id), Decision::MarkRead { read: true })?;
        let ask = Decision::Preset { feed: feed.id.clone(), card: id.clone(), action: 1 };
        decide(tx, feed, Some(&id), ask)?;
        let Claimed::Work { work, token, .. } = claim::claim(tx, feed, THREAD)? else {
            panic!("there is work");
        };
        let proof = Proof { feed: FEED, work: work.id.as_str(), token: &token };
        claim::report(tx, &proof, Report::Complete { result: Some("Asked.".into()) })?;
        if card::get(tx, &id)?.status != card::CardStatus::Done {
            decide(
                tx,
                feed,
                Some(&id),
                Decision::Dismiss { feed: feed.id.clone(), card: id.clone() },
            )?;
        }
    }
    Ok(())
}

fn decide(tx: &Tx, feed: &Feed, card: Option<&CardId>, decision: Decision) -> Result<(), Error> {
    let mut seen = vec![(feed.id.to_string(), feed.digest.clone())];
    if let Some(id) = card {
        let card = card::get(tx, id)?;
        if let Decision::Preset { action, .. } = decision {
            let offer = mac_core::approval::offers(tx, feed, &card)?[action].digest();
            seen.push((command::action_subject(id, action), offer));
        }
        seen.push((id.to_string(), card.digest));
    }
    let preconditions = seen.into_iter().map(|(subject, digest)| Precondition { subject, digest });
    let preconditions = preconditions.collect();
    let command = Command { id: tx.env.uuid(), at: tx.now, after: None, preconditions, decision };
    let outcome = command::apply(tx, Origin::Desktop, &command, &Digest::of(&command))?;
    assert!(matches!(outcome, Some(Outcome::Applied { .. })), "{outcome:?}");
    Ok(())
}

/// A request that has ended, and its line in a conversation.
fn hook_call(tx: &Tx, day: usize, call: usize) -> Result<(), Error> {
    let key = Digest::of(&(day, call / CALLS_IN_A_CONVERSATION));
    if call.is_multiple_of(CALLS_IN_A_CONVERSATION) {
        conversation::work(tx, &key, Some("Mend the build."))?;
        conversation::rest(tx, &key)?;
    }
    let title = format!("cargo test --test case_{call}");
    page::add(tx, &key, [Line::new(LineKind::Tool, &title)])?;
    let (content, topic) =
        (Content { title, ..Content::default() }, Topic::Ask { options: Vec::new() });
    let new = NewPrompt { content, topic, life: DAY, conversation: Some(&key), asker: None };
    Ok(prompt::withdraw(tx, &prompt::open(tx, new)?).map(drop)?)
}
