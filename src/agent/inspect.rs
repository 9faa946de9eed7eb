//! The verbs that only look: at the state, at the phone's projection and at the wake ledger.

use std::fmt::Write;
use std::io::{self, Write as _};
use std::sync::mpsc;
use std::time::Duration;

use clap::Args;
use mac_core::lane::AgentName;
use mac_core::shown::Audience;
use mac_core::state::{CardState, FeedState};
use mac_core::wake::{self, Pickup, Wake};
use mac_core::{Error, Fault, Store, feed, state};
use projector::View;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Verb;
use super::feed::feed_table;
use super::work::{work_row, work_table};
use crate::console::reply::{Answer, Kind, Reply};
use crate::console::stream;
use crate::console::terminal::{Terminal, local_time, table};
use crate::local::{config, signal};

/// How often `--follow` looks even though it has heard of no change.
const RECHECK: Duration = Duration::from_secs(5);

/// Show feeds, cards, work and recent events, unfiltered
#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  assent state --feed inbox --json")]
#[serde(deny_unknown_fields)]
pub struct State {
    /// Only this feed
    #[arg(long, value_name = "ID")]
    feed: Option<String>,
    /// Only this card and its work, which keeps the answer short
    #[arg(long, value_name = "ID")]
    card: Option<String>,
}

impl State {
    pub const NEXT: &[&str] = &["inspect_feed"];
}

impl Verb for State {
    fn run(self, store: &mut Store) -> Answer {
        let state = store.read(|tx| match &self.card {
            Some(name) => state::read_card(tx, self.feed.as_deref(), name),
            None => state::read(tx, self.feed.as_deref()),
        })?;
        let (cards, work) = (state.cards.iter().map(card_row), state.work.iter().map(work_row));
        let text = state_tables(&state.feeds, cards.collect(), work.collect());
        Ok(Reply::ok(json!(state), text))
    }

    fn run_at(self, terminal: Terminal, store: &mut Store) -> Answer {
        if self.card.is_some() {
            return self.run(store);
        }
        if !terminal.json {
            let (mut cards, mut work) = (Vec::new(), Vec::new());
            let take_card = |card| cards.push(card_row(&card));
            let take_work = |piece| work.push(work_row(&piece));
            let state = store
                .read(|tx| state::read_each(tx, self.feed.as_deref(), take_card, take_work))?;
            return Ok(Reply::ok(json!({}), state_tables(&state.feeds, cards, work)));
        }
        stream::ok(io::stdout().lock(), |out| {
            store.read(|tx| state::write_fields(tx, self.feed.as_deref(), out))?;
            let next = write!(out, r#","nextOperations":{}"#, json!(Self::NEXT));
            next.map_err(|error| Kind::Error.because(error))
        })?;
        let _ = io::stdout().write_all(b"\n");
        Ok(Reply::silent())
    }
}

fn card_row(card: &CardState) -> [String; 4] {
    [card.feed_id.clone(), card.id.clone(), card.status.to_string(), card.content.title.clone()]
}

fn state_tables(feeds: &[FeedState], cards: Vec<[String; 4]>, work: Vec<[String; 5]>) -> String {
    let cards = table(["FEED", "CARD", "STATUS", "TITLE"], cards, "There are no cards.\n");
    [feed_table(feeds), cards, work_table(work)].join("\n")
}

/// Show exactly what a phone would see, after the privacy filter
#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  assent projection show --feed inbox")]
#[serde(deny_unknown_fields)]
pub struct Projection {
    /// Only this feed
    #[arg(long, value_name = "ID")]
    feed: Option<String>,
}

impl Verb for Projection {
    fn run(self, store: &mut Store) -> Answer {
        let filter = config::filter();
        let mut items = Vec::new();
        store.read(|tx| {
            let only = self.feed.map(|name| feed::find(tx, &name)).transpose()?;
            for delta in projector::deltas(tx, Audience::Phone(&filter), 0, usize::MAX)? {
                let is_wanted =
                    |view: &View| only.as_ref().is_none_or(|only| Some(&only.id) == view.feed());
                items.extend(delta?.item.filter(is_wanted));
            }
            Ok::<_, Error>(())
        })?;
        items.sort_by_key(|view| match view {
            View::Feed(feed) => (0, feed.order),
            View::Card(card) => (1, card.order),
            View::Work(work) => (2, work.order),
            _ => (3, 0),
        });
        let items = json!(items);
        let mut text = String::new();
        for item in items.as_array().into_iter().flatten() {
            let kind = item["kind"].as_str().unwrap_or_default();
            let _ = writeln!(text, "── {kind} ──\n{}", outline(&item["view"]));
        }
        if text.is_empty() {
            text.push_str("A phone would see nothing.");
        }
        Ok(Reply::ok(json!({ "items": items }), text))
    }
}

/// Spells out every field that has a value, indented by its depth.
pub fn outline(value: &Value) -> String {
    let indent = |text: String| text.trim_end().replace('\n', "\n  ");
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => {
            items.iter().map(|item| format!("- {}\n", indent(outline(item)))).collect()
        }
        Value::Object(fields) => (fields.iter())
            .filter(|(_, value)| {
                !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty())
            })
            .map(|(name, value)| {
                let gap = if value.is_array() || value.is_object() { "\n  " } else { " " };
                format!("{name}:{gap}{}\n", indent(outline(value)))
            })
            .collect(),
        other => other.to_string(),
    }
}

/// Show the wake ledger, and whether each wake was picked up
#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  assent wake --agent claude --since 40 --follow")]
#[serde(deny_unknown_fields)]
pub struct Wakes {
    /// Only this agent's wakes
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Only wakes after this sequence number
    #[arg(long, value_name = "SEQ")]
    since: Option<u32>,
    /// Keep printing wakes as they come, one to a line
    #[arg(long)]
    #[serde(skip)]
    follow: bool,
}

impl Wakes {
    fn after(&self, store: &mut Store, seq: i64) -> Result<Vec<Wake>, Error> {
        let agent = self.agent.as_deref().map(AgentName::parse).transpose()?;
        Ok(store.read(|tx| wake::list(tx, agent.as_ref(), seq))?)
    }
}

impl Verb for Wakes {
    fn run(self, store: &mut Store) -> Answer {
        wake::ledger::repair(store)?;
        let wakes = self.after(store, self.since.unwrap_or(0).into())?;
        let rows = wakes.iter().map(|wake| wake_row(store, wake)).collect::<Result<Vec<_>, _>>()?;
        let headings = ["SEQ", "TIME", "AGENT", "FEED", "WORK", "KIND", "PICKED UP"];
        Ok(Reply::ok(json!({ "wakes": wakes }), table(headings, rows, "There are no wakes.")))
    }

    fn run_at(self, terminal: Terminal, store: &mut Store) -> Answer {
        if !self.follow {
            return self.run(store);
        }
        let (signal, signalled) = mpsc::sync_channel(1);
        let _watcher = signal::watch(store.home(), move |_| _ = signal.try_send(()))?;
        wake::ledger::repair(store)?;
        let mut seen = self.since.unwrap_or(0).into();
        loop {
            let next_due = wake::release(store)?;
            for wake in self.after(store, seen)? {
                seen = wake.line.seq;
                if !terminal.say(&Reply::ok(json!(wake), wake_row(store, &wake)?.join("  "))) {
                    return Ok(Reply::silent());
                }
            }
            let _ = signalled.recv_timeout(next_due.unwrap_or(RECHECK));
        }
    }
}

fn wake_row(store: &mut Store, wake: &Wake) -> Result<[String; 7], Fault> {
    let line = &wake.line;
    let feed = store.read(|tx| feed::get(tx, &line.feed_id))?.key;
    let picked_up = match (wake.picked_up_at, wake.status) {
        (Some(at), _) => format!("yes, {}", local_time(at)),
        (None, Pickup::Withdrawn) => "no, withdrawn".into(),
        (None, _) => "not yet".into(),
    };
    let (seq, agent) = (line.seq.to_string(), wake.agent.to_string());
    Ok([
        seq,
        local_time(line.at),
        agent,
        feed,
        line.work_id.to_string(),
        line.kind.to_string(),
        picked_up,
    ])
}
