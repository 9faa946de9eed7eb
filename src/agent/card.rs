//! The verbs that put cards before the user.

use std::path::PathBuf;

use clap::Args;
use mac_core::Store;
use mac_core::card::{self, Upserted};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Verb;
use crate::console::input;
use crate::console::reply::{Answer, Reply};
use crate::console::terminal::Terminal;
use crate::local::images::{self, Sender};

/// Add cards, or update those with the same id. If any is malformed, none is stored
#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = r#"Examples:
  assent card upsert --feed inbox --card-file cards.jsonl
  echo '{"id": "hello", "title": "Hello"}' | assent card upsert --feed inbox --card-file -"#)]
#[serde(deny_unknown_fields)]
pub struct Upsert {
    /// The feed's id or name
    #[arg(long, value_name = "ID")]
    feed: String,
    /// A JSON object, an array or JSON Lines; `-` is standard input
    #[arg(long, value_name = "FILE", required_unless_present = "card")]
    // A sandboxed agent must not read files through Assent, so only the command line has this.
    #[serde(skip)]
    card_file: Option<PathBuf>,
    /// The same, given here
    #[arg(long, value_name = "JSON", conflicts_with = "card_file")]
    #[serde(skip)]
    card: Option<String>,
    /// The cards
    #[arg(skip)]
    #[schemars(schema_with = "cards_schema")]
    cards: Vec<Map<String, Value>>,
}

fn cards_schema(_: &mut SchemaGenerator) -> Schema {
    serde_json::from_str(include_str!("cards.schema.json")).expect("the schema is JSON")
}

impl Verb for Upsert {
    fn run(self, store: &mut Store) -> Answer {
        let lines: String =
            self.cards.into_iter().map(|card| format!("{}\n", Value::from(card))).collect();
        upsert(store, &self.feed, lines.as_bytes(), Sender::Elsewhere)
    }

    fn run_at(self, _: Terminal, store: &mut Store) -> Answer {
        let file = self.card_file.as_deref().map(input::bytes).transpose()?;
        let file = file.or(self.card.map(String::into_bytes)).unwrap_or_default();
        upsert(store, &self.feed, &file, Sender::CommandLine)
    }
}

/// Add or update a batch. One approval covers exactly its items; name any that you then leave alone
/// when you complete the work
#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = r#"Example:
  assent routine upsert --feed inbox --group '{"id": "news", "label": "Two newsletters",
    "proposedAction": {"label": "Archive both", "instruction": "Archive each listed email."},
    "items": [{"id": "8812", "title": "Weekly digest"}, {"id": "8815", "title": "Offers"}]}'"#)]
#[serde(deny_unknown_fields)]
pub struct Routine {
    /// The feed's id or name
    #[arg(long, value_name = "ID")]
    feed: String,
    /// {id, label, summary?, proposedAction: {label, instruction}, items: [{id, title, detail?}], sourceRunIds?}
    #[arg(long, value_name = "JSON", value_parser = input::json)]
    #[schemars(with = "Map<String, Value>")]
    group: Value,
}

impl Verb for Routine {
    fn run(self, store: &mut Store) -> Answer {
        let (group, action) = (&self.group, &self.group["proposedAction"]);
        let card = json!({
            "id": group["id"], "eyebrow": "Routine", "title": group["label"], "why": group["summary"],
            "sourceRunIds": group["sourceRunIds"], "evidenceIds": group["evidenceIds"], "sourceMailbox": group["sourceMailbox"],
            "blocks": [{ "id": "items", "type": "routine", "items": group["items"] }],
            "proposedAction": { "label": action["label"], "instruction": action["instruction"], "artifactBlockId": "items" },
        });
        upsert(store, &self.feed, card.to_string().as_bytes(), Sender::Elsewhere)
    }
}

pub fn upsert(store: &mut Store, feed: &str, file: &[u8], sender: Sender) -> Answer {
    let cards = images::cards(store, file, sender)?;
    let cards = card::upsert_all(store, feed, cards)?;
    let [created, updated, unchanged] = [Upserted::Created, Upserted::Updated, Upserted::Unchanged]
        .map(|kind| cards.iter().filter(|card| card.change == kind).count());
    Ok(Reply::ok(
        json!({ "created": created, "updated": updated, "unchanged": unchanged, "cards": cards }),
        format!("{created} created, {updated} updated, {unchanged} unchanged."),
    ))
}
