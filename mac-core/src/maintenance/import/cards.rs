//! Tend's cards and routine batches, in Tend's order, with only the actions that it would have taken.

use std::cmp::Reverse;
use std::collections::HashSet;

use serde_json::{Value, json};

use super::history::Survey;
use super::tend_home::{Place, TendFeed, TendHome};
use super::{Import, Report, name_of, text, time};
use crate::agents::{tend, upsert};
use crate::cards::card::{self, CardStatus, Disposition};
use crate::feeds::feed::Feed;
use crate::storage::audit::{self, About, Actor, EventKind};
use crate::storage::digest::Digest;
use crate::{Error, Timestamp, Tx};

// Tend stores whatever an agent sends. A field that means nothing there, such as `executor`, must not
// start to mean something here.
const CONTENT: [&str; 8] =
    ["id", "title", "eyebrow", "why", "sourceMailbox", "blocks", "actions", "onlyOwnActions"];
const STATE: [&str; 7] =
    ["feedId", "status", "completionDisposition", "sweep", "createdAt", "updatedAt", "completedAt"];
const ACTION: [&str; 9] = [
    "id",
    "label",
    "behavior",
    "instruction",
    "artifactBlockId",
    "externalMutation",
    "mailboxPolicy",
    "variant",
    "shortcut",
];
const BLOCK: [&str; 13] = [
    "id", "type", "label", "title", "text", "value", "items", "before", "after", "editable",
    "profile", "video", "chart",
];
const BLOCK_TYPES: [&str; 13] = [
    "rich_text",
    "evidence",
    "editable_text",
    "memo",
    "options",
    "checklist",
    "diff",
    "clarification",
    "email_thread",
    "profile",
    "video",
    "chart",
    "receipt",
];
const BATCH: [&str; 10] = [
    "id",
    "feedId",
    "label",
    "summary",
    "proposedAction",
    "items",
    "status",
    "createdAt",
    "updatedAt",
    "completedAt",
];

const SENT: &str = "the action was carried out in Tend, and only its cleanup is left";

/// Finished cards come first, as they happened, and then the rest as Tend shows them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Order {
    Finished(Option<Timestamp>),
    Batch(Option<Timestamp>),
    Ranked(u64),
    Updated(Reverse<Option<Timestamp>>),
    Other(Reverse<Option<Timestamp>>),
}

fn changed_at(old: &Value) -> Option<Timestamp> {
    ["completedAt", "updatedAt", "createdAt"].iter().find_map(|field| time(&old[field]))
}

fn ending(old: &Value, is_batch: bool) -> Option<Disposition> {
    match (old["status"].as_str(), old["completionDisposition"].as_str()) {
        (Some("done"), Some("dismissed")) => Some(Disposition::Dismissed),
        (Some("done" | "completed"), _) => Some(Disposition::Completed),
        (Some("failed" | "stale"), _) if is_batch => Some(Disposition::Removed),
        _ => (old["sweep"]["hidden"] == true).then_some(Disposition::Removed),
    }
}

fn order(old: &Value, is_batch: bool) -> Order {
    match old["sweep"]["rank"].as_u64() {
        _ if ending(old, is_batch).is_some() => Order::Finished(changed_at(old)),
        _ if is_batch => Order::Batch(time(&old["createdAt"])),
        Some(rank) => Order::Ranked(rank),
        None if old["status"] == "to_review_updated" => Order::Updated(Reverse(changed_at(old))),
        None => Order::Other(Reverse(changed_at(old))),
    }
}

/// Whether it is a batch, and the digest of its id.
type Name = (bool, Digest);

/// The ids of a feed's cards, which its batches share here and not in Tend.
#[derive(Default)]
pub(super) struct Keys {
    cards: HashSet<Digest>,
    /// The cards and batches that have not finished.
    open: HashSet<Name>,
}

impl Keys {
    /// A batch keeps its id if it can, so that `routine:upsert` finds it.
    pub fn of_batch(&self, id: &Value) -> Option<String> {
        let prefix = if self.cards.contains(&Digest::of(id)) { "routine:" } else { "" };
        text(id).map(|id| format!("{prefix}{id}"))
    }

    /// The batch or card that a piece of Tend's work names, if that has not finished.
    pub fn open_card_of(&self, work: &Value) -> Option<Name> {
        let names = [(true, "routineActionGroupId"), (false, "cardId")];
        let mut names = names.into_iter().map(|(is_batch, id)| (is_batch, Digest::of(&work[id])));
        names.find(|name| self.open.contains(name))
    }
}

pub(super) struct OldCard<'a> {
    order: Order,
    pub name: Name,
    place: &'a Place,
}

/// What is known of all a feed's cards, as they come over one by one.
#[derive(Default)]
pub(super) struct Deck {
    pub keys: Keys,
    runs: Option<Value>,
    finished_with_fewer: usize,
    with_files: usize,
}

impl Deck {
    /// With the finished cards, and the others.
    pub fn of<'a>(
        home: &TendHome,
        report: &mut Report,
        old: &'a TendFeed,
    ) -> Result<(Self, [Vec<OldCard<'a>>; 2]), Error> {
        let mut deck = Self { runs: home.current_runs(old, report)?, ..Self::default() };
        let mut cards = [Vec::new(), Vec::new()];
        for (places, is_batch) in [(&old.cards, false), (&old.batches, true)] {
            for place in places {
                let Some(record) = home.record(place, report)? else { continue };
                let (id, is_open) =
                    (Digest::of(&record["id"]), ending(&record, is_batch).is_none());
                deck.keys.open.extend(is_open.then(|| (is_batch, id.clone())));
                deck.keys.cards.extend((!is_batch).then(|| id.clone()));
                let order = order(&record, is_batch);
                cards[usize::from(is_open)].push(OldCard { order, name: (is_batch, id), place });
            }
        }
        cards.iter_mut().for_each(|cards| cards.sort_by(|a, b| a.order.cmp(&b.order)));
        Ok((deck, cards))
    }

    pub fn sum_up(self, feed: &Feed, report: &mut Report) {
        let Self { finished_with_fewer, with_files, .. } = self;
        if finished_with_fewer > 0 {
            let what =
                format_args!("{finished_with_fewer} of the finished cards of feed {}", feed.key);
            report.change(what, "they lack the actions that Tend would now refuse");
        }
        if with_files > 0 {
            let what =
                format_args!("the files behind {with_files} of the cards of feed {}", feed.key);
            report.skip(what, "their links to /api/artifacts open only in Tend");
        }
    }
}

impl Import<'_> {
    pub(super) fn add_card(
        &mut self,
        feed: &Feed,
        deck: &mut Deck,
        survey: &Survey,
        &OldCard { name: (is_batch, _), place, .. }: &OldCard,
    ) -> Result<(), Error> {
        let record = survey.without_tokens(self.home.json(place, self.report)?);
        let what = name_of(if is_batch { "batch" } else { "card" }, &record, feed);
        let (tx, ending) = (self.tx, ending(&record, is_batch));
        let add = |report: &mut Report| {
            let dates = (time(&record["createdAt"]), changed_at(&record));
            let bar = bar(&record, is_batch, deck.runs.as_ref(), survey);
            let mut card = if is_batch {
                of_batch(record, &deck.keys, report)
            } else {
                of_card(record, report)
            };
            let withdrawn = withdraw(&mut card, &feed.key, bar, ending.is_none());
            let json = card.to_string();
            if !store(tx, feed, &json, ending, dates)? {
                report.already_here += 1;
                return Ok(());
            }
            report.cards += 1;
            deck.with_files += usize::from(json.contains("/api/artifacts/"));
            match ending {
                Some(_) => deck.finished_with_fewer += usize::from(!withdrawn.is_empty()),
                None => withdrawn.iter().for_each(|why| report.change(&what, why)),
            }
            Ok(())
        };
        self.report.part(tx, &what, add).map(drop)
    }
}

/// Why Tend would refuse every approval on this card.
fn bar(
    old: &Value,
    is_batch: bool,
    current: Option<&Value>,
    survey: &Survey,
) -> Option<&'static str> {
    let cited = old["sourceRunIds"].as_array().map_or(&[][..], Vec::as_slice);
    let has_all =
        |runs: &Value| cited.iter().all(|run| runs.as_array().is_some_and(|it| it.contains(run)));
    if is_batch {
        ending(old, true).map(|_| "the batch has ended")
    } else if survey.awaits_cleanup(&old["id"]) {
        Some(SENT)
    } else {
        current.filter(|runs| !has_all(runs)).map(|_| "its source has been checked again since")
    }
}

fn keep(record: &mut Value, fields: &[&str]) {
    record
        .as_object_mut()
        .into_iter()
        .for_each(|it| it.retain(|name, _| fields.contains(&name.as_str())));
}

fn items<'a>(record: &'a mut Value, field: &str) -> impl Iterator<Item = &'a mut Value> {
    let items = record.get_mut(field).and_then(Value::as_array_mut);
    items.into_iter().flatten().filter(|item| item.is_object())
}

fn of_card(mut card: Value, report: &mut Report) -> Value {
    if card["actions"].as_array().is_some_and(|it| !it.is_empty())
        && card["proposedAction"].is_object()
    {
        report.unused_field("cards", "proposedAction (hidden by actions)");
    }
    card.as_object_mut().into_iter().for_each(tend::as_offered);
    report.unused("cards", &card, &[&CONTENT[..], &STATE].concat());
    keep(&mut card, &CONTENT);
    if text(&card["title"]).is_none() {
        card["title"] = card["id"].clone();
    }
    for action in items(&mut card, "actions") {
        report.unused("actions", action, &ACTION);
        keep(action, &ACTION);
    }
    for block in items(&mut card, "blocks") {
        if BLOCK_TYPES.iter().any(|known| block["type"] == *known) {
            report.unused("blocks", block, &BLOCK);
            report.unused(
                "blocks",
                &block["profile"],
                &["name", "subtitle", "href", "imageUrl", "links"],
            );
        } else {
            // Spelled out as text, so that it cannot become an app or name a file.
            let kind = std::mem::replace(&mut block["type"], "unknown".into());
            block
                .as_object_mut()
                .into_iter()
                .for_each(|it| _ = it.entry("name").or_insert(kind.clone()));
        }
    }
    card
}

fn of_batch(mut old: Value, keys: &Keys, report: &mut Report) -> Value {
    report.unused("batches", &old, &BATCH);
    for item in items(&mut old, "items") {
        report.unused("batch items", item, &["id", "title", "detail", "reason"]);
        let said = ["detail", "reason"].iter().filter_map(|field| text(&item[field]));
        item["detail"] = Vec::from_iter(said).join(" · ").into();
    }
    let action = &old["proposedAction"];
    report.unused("actions", action, &["label", "instruction", "externalMutation"]);
    json!({
        "id": keys.of_batch(&old["id"]), "eyebrow": "Routine", "title": old["label"], "why": old["summary"],
        "blocks": [{ "id": "items", "type": "routine", "items": old["items"] }],
        "actions": [{
            "id": "proposed", "label": action["label"], "behavior": "approve_action", "variant": "primary",
            "instruction": action["instruction"], "externalMutation": action["externalMutation"],
        }],
        "onlyOwnActions": true,
    })
}

/// Takes away each action that Tend would refuse, and says why. With `explain`, the card says so too.
fn withdraw(card: &mut Value, feed: &str, bar: Option<&'static str>, explain: bool) -> Vec<String> {
    let has_mailbox = text(&card["sourceMailbox"]).is_some();
    let (mut notes, mut ids) = (Vec::new(), HashSet::new());
    let mut objection = |action: &Value| {
        // Tend asks it of every reply in its built-in mail feed, whatever the action says.
        let needs_mailbox = !action["mailboxPolicy"].is_null()
            || (feed == "inbox"
                && action["externalMutation"] == true
                && text(&action["artifactBlockId"]).is_some());
        match action["behavior"].as_str() {
            _ if text(&action["label"]).is_none() => Some("it has no label"),
            _ if text(&action["id"]).is_some_and(|id| !ids.insert(id.to_owned())) => {
                Some("another action has its id")
            }
            Some("default_cleanup" | "dismiss_card") => None,
            _ if text(&action["instruction"]).is_none() => Some("it has no instruction"),
            Some("queue_instruction") => None,
            Some("approve_action") if needs_mailbox && !has_mailbox => {
                Some("the card does not say which account received the email")
            }
            Some("approve_action") => bar,
            _ => Some("it is of an unknown kind"),
        }
    };
    let mut memos = Vec::new();
    card["actions"].as_array_mut().into_iter().for_each(|actions| {
        actions.retain(|action| {
            let Some(why) = objection(action) else { return true };
            let note = format!("“{}” is unavailable, because {why}", text(&action["label"]).unwrap_or("An action"));
            let order = text(&action["instruction"]).map(|it| format!("\n\nIts instruction was: {it}"));
            let advice = if why == SENT { "" } else { " Ask the agent to update this card." };
            memos.push(json!({ "type": "memo", "text": format!("{note}.{advice}{}", order.unwrap_or_default()) }));
            notes.push(note);
            false
        });
    });
    if bar == Some(SENT) {
        // The user approved the cleanup in Tend, and Archive is how they finish it here.
        card["onlyOwnActions"] = false.into();
    }
    if explain && !memos.is_empty() {
        let blocks = card["blocks"].as_array_mut().map(std::mem::take).unwrap_or_default();
        card["blocks"] = blocks.into_iter().chain(memos).collect();
    }
    notes
}

/// Says whether the card is new here.
fn store(
    tx: &Tx,
    feed: &Feed,
    json: &str,
    ending: Option<Disposition>,
    (created, updated): (Option<Timestamp>, Option<Timestamp>),
) -> Result<bool, Error> {
    let new = card::parse(json.as_bytes())?.remove(0);
    if card::by_key(tx, &feed.id, &new.key)?.is_some() {
        return Ok(false);
    }
    let mut card = card::get(tx, &upsert::upsert(tx, feed, new)?.0)?;
    if ending.is_some() {
        card.set_status(CardStatus::Done, ending);
        card.save(tx)?;
    }
    let (created, updated) = (created.unwrap_or(tx.now), updated.unwrap_or(tx.now));
    card::set_dates(tx, &card.id, created, updated)?;
    audit::backdate(tx, &card.id, created)?;
    if ending == Some(Disposition::Dismissed) {
        let about = About { feed: Some(&card.feed), card: Some(&card.id), work: None };
        audit::record_at(tx, updated, Actor::user(None), EventKind::CardDismissed, about)?;
    }
    Ok(true)
}
