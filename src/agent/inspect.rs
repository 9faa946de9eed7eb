//! The verbs that only look: at the state, at the phone's projection and at the wake ledger.

use std::sync::mpsc;
use std::time::Duration;

use clap::Args;
use mac_core::change::{self, Subject};
use mac_core::lane::AgentName;
use mac_core::shown::Audience;
use mac_core::state::CardState;
use mac_core::wake::{self, Pickup, Wake};
use mac_core::{Error, Fault, Store, Tx, feed, state};
use projector::View;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Verb;
use super::feed::feed_table;
use super::work::{NO_WORK, WORK_HEADINGS, work_row, work_table};
use crate::console::reply::{Answer, Reply};
use crate::console::stream::{long_json, long_text};
use crate::console::terminal::{Terminal, local_time, table};
use crate::local::{config, signal};

/// How often `--follow` looks even though it has heard of no change.
const RECHECK: Duration = Duration::from_secs(5);
const FOLLOWED_AT_ONCE: u32 = 1000;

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

const CARD_HEADINGS: [&str; 4] = ["FEED", "CARD", "STATUS", "TITLE"];
const NO_CARDS: &str = "There are no cards.";

impl Verb for State {
    fn run(self, store: &mut Store) -> Answer {
        let Some(name) = &self.card else {
            return long_json(store, |tx, out| out.state(tx, self.feed.as_deref()));
        };
        let state = store.read(|tx| state::read_card(tx, self.feed.as_deref(), name))?;
        let cards = table(CARD_HEADINGS, state.cards.iter().map(card_row), NO_CARDS);
        let work = work_table(state.work.iter().map(work_row));
        let text = format!("{}\n{}\n\n{work}", feed_table(&state.feeds), cards.trim_end());
        Ok(Reply::ok(json!(state), text))
    }

    fn run_at(self, terminal: Terminal, store: &mut Store) -> Answer {
        if terminal.json || self.card.is_some() {
            return self.run(store);
        }
        long_text(store, |tx, out| {
            let state = state::Reader::new(tx, self.feed.as_deref())?;
            out.text(&format!("{}\n", feed_table(&state.feeds()?)))?;
            out.table(CARD_HEADINGS, |add| state.each_card(|it| add(card_row(&it))), NO_CARDS)?;
            out.text("\n")?;
            Ok(out.table(WORK_HEADINGS, |add| state.each_work(|it| add(work_row(&it))), NO_WORK)?)
        })
    }
}

fn card_row(card: &CardState) -> [String; 4] {
    [card.feed_id.clone(), card.id.clone(), card.status.to_string(), card.content.title.clone()]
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

impl Projection {
    /// Each view is built twice, first for its place, so that only one is held at a time.
    fn each(&self, tx: &Tx, mut take: impl FnMut(View) -> Result<(), Fault>) -> Result<(), Error> {
        let filter = config::filter();
        let only = self.feed.as_ref().map(|name| feed::find(tx, name)).transpose()?;
        let is_wanted =
            |view: &View| only.as_ref().is_none_or(|only| Some(&only.id) == view.feed());
        let view = |subject: &Subject| {
            let delta = projector::delta(tx, Audience::Phone(&filter), 0, subject);
            delta.map(|delta| delta.item.filter(is_wanted))
        };
        let mut places = Vec::new();
        for (_, subject) in change::since(tx, 0, usize::MAX)? {
            let place = view(&subject)?.map(|view| match view {
                View::Feed(feed) => (0, feed.order),
                View::Card(card) => (1, card.order),
                View::Work(work) => (2, work.order),
                _ => (3, 0),
            });
            places.extend(place.map(|place| (place, subject)));
        }
        places.sort_by_key(|(place, _)| *place);
        Ok(places.iter().try_for_each(|(_, it)| view(it)?.map_or(Ok(()), &mut take))?)
    }
}

impl Verb for Projection {
    fn run(self, store: &mut Store) -> Answer {
        long_json(store, |tx, out| out.list("items", |add| self.each(tx, add)))
    }

    fn run_at(self, terminal: Terminal, store: &mut Store) -> Answer {
        if terminal.json {
            return self.run(store);
        }
        long_text(store, |tx, out| {
            let mut gap = "";
            self.each(tx, |view| {
                let (item, gap) = (json!(view), std::mem::replace(&mut gap, "\n"));
                let kind = item["kind"].as_str().unwrap_or_default();
                out.text(&format!("{gap}── {kind} ──\n{}", outline(&item["view"])))
            })?;
            Ok(out.text(if gap.is_empty() { "A phone would see nothing.\n" } else { "" })?)
        })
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
    fn agent(&self) -> Result<Option<AgentName>, Error> {
        self.agent.as_deref().map(AgentName::parse).transpose()
    }

    fn since(&self) -> i64 {
        self.since.unwrap_or(0).into()
    }

    fn follow(&self, terminal: Terminal, store: &mut Store) -> Answer {
        let (signal, signalled) = mpsc::sync_channel(1);
        let _watcher = signal::watch(store.home(), move |_| _ = signal.try_send(()))?;
        wake::ledger::repair(store)?;
        let (agent, mut seen) = (self.agent()?, self.since());
        loop {
            let next_due = wake::release(store)?;
            // A reader may be slow, and must not keep a snapshot for which a deletion would wait.
            let mut page = Vec::new();
            store.read(|tx| {
                wake::each(tx, agent.as_ref(), seen, FOLLOWED_AT_ONCE, |wake| {
                    let reply = Reply::ok(json!(wake), wake_row(tx, &wake)?.join("  "));
                    page.push((wake.line.seq, reply));
                    Ok(())
                })
            })?;
            for (seq, reply) in &page {
                seen = *seq;
                if !terminal.say(reply) {
                    return Ok(Reply::silent());
                }
            }
            if page.is_empty() {
                let _ = signalled.recv_timeout(next_due.unwrap_or(RECHECK));
            }
        }
    }
}

impl Verb for Wakes {
    fn run(self, store: &mut Store) -> Answer {
        wake::ledger::repair(store)?;
        let (agent, since) = (self.agent()?, self.since());
        long_json(store, |tx, out| {
            Ok(out.list("wakes", |add| wake::each(tx, agent.as_ref(), since, u32::MAX, add))?)
        })
    }

    fn run_at(self, terminal: Terminal, store: &mut Store) -> Answer {
        if self.follow {
            return self.follow(terminal, store);
        } else if terminal.json {
            return self.run(store);
        }
        wake::ledger::repair(store)?;
        let (agent, since) = (self.agent()?, self.since());
        long_text(store, |tx, out| {
            Ok(out.table(
                ["SEQ", "TIME", "AGENT", "FEED", "WORK", "KIND", "PICKED UP"],
                |add| {
                    wake::each(tx, agent.as_ref(), since, u32::MAX, |wake| {
                        add(wake_row(tx, &wake)?)
                    })
                },
                "There are no wakes.",
            )?)
        })
    }
}

fn wake_row(tx: &Tx, wake: &Wake) -> Result<[String; 7], Fault> {
    let line = &wake.line;
    let feed = feed::get(tx, &line.feed_id)?.key;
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
