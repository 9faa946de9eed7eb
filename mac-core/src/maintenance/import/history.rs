//! Tend's work, with the answers that it got. Every piece comes over, and no approval stays usable.

use std::collections::HashSet;

use serde_json::Value;

use super::cards::Keys;
use super::tend_home::{Place, TendFeed, TendHome, too_large};
use super::{Import, Report, name_of, text, time};
use crate::agents::learning;
use crate::cards::card::{self, Card, CardStatus};
use crate::feeds::evidence::sweep;
use crate::feeds::feed::Feed;
use crate::feeds::{document, lane};
use crate::queue::target::{self, Target, Visible};
use crate::queue::wake::{self, WakeReason};
use crate::queue::work::{self, Event, Task, Work, WorkKind, WorkStatus};
use crate::storage::audit::{self, About, Actor, EventKind};
use crate::storage::capability::scrub;
use crate::storage::digest::Digest;
use crate::storage::id::{AgentName, DocumentId, WorkId};
use crate::storage::limits;
use crate::{Error, Fault, Tx};

const USED: [&str; 20] = [
    "id",
    "feedId",
    "cardId",
    "routineActionGroupId",
    "kind",
    "intent",
    "target",
    "status",
    "instruction",
    "assignee",
    "claimedBy",
    "response",
    "postAction",
    "error",
    "createdAt",
    "updatedAt",
    "claimedAt",
    "verifiedAt",
    "completedAt",
    "capabilityToken",
];

/// What must be known of a feed's work before its cards come over.
pub(super) struct Survey<'a> {
    /// What has finished, oldest first, and then the approvals that had not. No agent will get these.
    pub past: Vec<&'a Place>,
    /// It comes over last, since an unknown outcome has first call on its card.
    pub queued: Vec<&'a Place>,
    tokens: Vec<String>,
    awaiting_cleanup: HashSet<Digest>,
}

impl<'a> Survey<'a> {
    pub fn of(home: &TendHome, report: &mut Report, feed: &'a TendFeed) -> Result<Self, Error> {
        let (mut work, mut tokens, mut awaiting_cleanup) = (Vec::new(), Vec::new(), HashSet::new());
        for place in &feed.work {
            let Some(old) = home.record(place, report)? else { continue };
            let is_live =
                matches!(old["status"].as_str(), Some("queued" | "working" | "approved_blocked"));
            work.push((
                (is_live, is_live && approval(&old).is_none(), time(&old["createdAt"])),
                place,
            ));
            let token = text(&old["capabilityToken"])
                .filter(|it| (8..=limits::NAME_BYTES).contains(&it.len()));
            tokens.extend(token.filter(|_| is_live).map(str::to_owned));
            if tokens.len() > limits::IMPORT_OPEN_WORK {
                let (id, most) = (&feed.id, limits::IMPORT_OPEN_WORK);
                return Err(too_large(format_args!(
                    "feed {id} has over {most} unfinished work items"
                )));
            }
            awaiting_cleanup.extend(awaits_cleanup(&old).then(|| Digest::of(&old["cardId"])));
        }
        work.sort_by_key(|(order, _)| *order);
        let [past, queued] = [false, true].map(|is_queued| {
            work.iter().filter(|(order, _)| order.1 == is_queued).map(|(_, place)| *place).collect()
        });
        Ok(Self { past, queued, tokens, awaiting_cleanup })
    }

    pub fn awaits_cleanup(&self, card: &Value) -> bool {
        self.awaiting_cleanup.contains(&Digest::of(card))
    }

    /// Agents paste their tokens into answers and cards.
    pub fn without_tokens(&self, mut record: Value) -> Value {
        self.remove_tokens(&mut record);
        record
    }

    fn remove_tokens(&self, value: &mut Value) {
        match value {
            Value::String(text) => {
                for token in &self.tokens {
                    if text.contains(token) {
                        *text = text.replace(token, "[capability token]");
                    }
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.remove_tokens(item)),
            Value::Object(fields) => fields.values_mut().for_each(|it| self.remove_tokens(it)),
            _ => {}
        }
    }
}

impl Import<'_> {
    pub(super) fn work(&mut self, survey: &Survey, place: &Place) -> Result<Value, Error> {
        Ok(survey.without_tokens(self.home.json(place, self.report)?))
    }

    pub(super) fn add_work(&mut self, feed: &Feed, keys: &Keys, old: &Value) -> Result<(), Error> {
        let what = name_of("work", old, feed);
        let add = |report: &mut Report| add_work(self.tx, report, feed, keys, &what, old);
        self.report.part(self.tx, &what, add).map(drop)
    }
}

fn approval(old: &Value) -> Option<WorkKind> {
    match old["kind"].as_str()? {
        "execute_approved_action" | "routine_action_batch" => Some(WorkKind::ApprovedAction),
        "default_cleanup" => Some(WorkKind::Cleanup),
        _ => None,
    }
}

/// The action succeeded, and its cleanup did not.
fn awaits_cleanup(old: &Value) -> bool {
    old["status"] == "approved_blocked" && old["postAction"]["cleanup"]["status"] == "blocked"
}

/// What a piece of Tend's work becomes, and why if that is not what it was.
fn fate(old: &Value) -> (WorkStatus, Option<&'static str>) {
    match old["status"].as_str().unwrap_or_default() {
        "completed" => (WorkStatus::Completed, None),
        "failed" => (WorkStatus::Failed, None),
        "cancelled" => (WorkStatus::Cancelled, None),
        "stale" => (WorkStatus::Stale, None),
        _ if approval(old).is_none() => (WorkStatus::Queued, None),
        _ if awaits_cleanup(old) => (WorkStatus::Completed, None),
        "queued" if old["verifiedAt"].is_null() => {
            (WorkStatus::Cancelled, Some("This was approved in Tend. Approve it again here."))
        }
        // An agent can act without verifying, so any work that was claimed may have happened.
        _ => (
            WorkStatus::OutcomeUnknown,
            Some("An agent had begun this in Tend. Say whether it happened."),
        ),
    }
}

/// The work's kind, and what it is aimed at. `None` if that is not here, which leaves only its words.
fn aim(
    tx: &Tx,
    feed: &Feed,
    old: &Value,
    status: WorkStatus,
) -> Result<Option<(WorkKind, Option<Target>)>, Fault> {
    let revision = |document| (WorkKind::Revision, Some(Target::Document { document }));
    let is_queued = status == WorkStatus::Queued;
    Ok(match old["target"]["kind"].as_str() {
        _ if approval(old).is_some() => approval(old).map(|kind| (kind, None)),
        _ if old["kind"] == "compound_learnings" => {
            let can_run = is_queued || status == WorkStatus::Failed;
            let inputs = can_run.then(|| learning::inputs(tx, feed)).transpose()?;
            Some((WorkKind::Learning, inputs.map(Target::Learning)))
        }
        _ if old["intent"] == "recollect_sources" => Some((WorkKind::Recollection, None)),
        Some("sweep") if !is_queued => Some((WorkKind::Feedback, None)),
        Some("sweep") => in_review(tx, feed)?.map(|target| (WorkKind::Feedback, Some(target))),
        Some("attention") => Some(revision(DocumentId::workspace_policy())),
        Some("source_recipe") => {
            match DocumentId::source(
                &feed.id,
                old["target"]["sourceId"].as_str().unwrap_or_default(),
            ) {
                Ok(id) if document::was_written(tx, &id)? => Some(revision(id)),
                _ => None,
            }
        }
        None | Some("card" | "feed") => Some((WorkKind::Instruction, None)),
        Some(_) => None,
    })
}

fn in_review(tx: &Tx, feed: &Feed) -> Result<Option<Target>, Fault> {
    let mut cards = Vec::new();
    for (id, _) in card::in_review(tx, &feed.id)?.into_iter().take(limits::FEEDBACK_CARDS) {
        let card = card::get(tx, &id)?;
        cards.push((card.place, Visible { id: card.key, uid: id, judged: None }));
    }
    cards.sort_by_key(|(place, _)| *place);
    let cards: Vec<_> = cards.into_iter().map(|(_, card)| card).collect();
    let sweep = sweep::current(tx, &feed.id)?.map(|sweep| sweep.id);
    Ok((!cards.is_empty()).then_some(Target::Sweep { sweep, cards, rejudgment: None }))
}

/// The work's card, or else words that say which it was. A card has one piece of open work at a time.
fn card_of(
    tx: &Tx,
    feed: &Feed,
    keys: &Keys,
    old: &Value,
    is_open: bool,
) -> Result<Result<Option<Card>, String>, Fault> {
    let own = text(&old["cardId"]).filter(|id| !id.starts_with("__")).map(str::to_owned);
    let Some(key) = keys.of_batch(&old["routineActionGroupId"]).or(own) else {
        return Ok(Ok(None));
    };
    Ok(match card::by_key(tx, &feed.id, &key)? {
        Some(card) if !is_open || card.status == CardStatus::ToReview => Ok(Some(card)),
        Some(card) => Err(format!("the card “{}” ({key})", card.written.title)),
        None => Err(format!("the card {key}")),
    })
}

fn add_work(
    tx: &Tx,
    report: &mut Report,
    feed: &Feed,
    keys: &Keys,
    what: &str,
    old: &Value,
) -> Result<(), Error> {
    let old_id = old["id"].as_str().ok_or_else(|| Error::Invalid("it has no id".into()))?;
    // The same on every import, which is how a repeat knows it.
    let id = WorkId::parse(&format!("work_{:.20}", Digest::of(&(&feed.id, old_id))))
        .expect("twenty hex digits make an id");
    if work::lookup(tx, &feed.id, &id)?.is_some() {
        report.already_here += 1;
        return Ok(());
    }
    let (status, note) = fate(old);
    let is_open = matches!(status, WorkStatus::Queued | WorkStatus::OutcomeUnknown);
    let (aim, card) = (aim(tx, feed, old, status)?, card_of(tx, feed, keys, old, is_open)?);
    let lost = card.as_ref().err().cloned().or_else(|| {
        let name = ["promptId", "sourceId", "kind"].iter().find_map(|it| text(&old["target"][it]));
        aim.is_none().then(|| format!("Tend's {}", name.unwrap_or_default()))
    });
    let ((kind, target), card) =
        (aim.unwrap_or((WorkKind::Instruction, None)), card.unwrap_or_default());

    let mut instruction = text(&old["instruction"]).unwrap_or("Work from Tend").to_owned();
    if let Some(subject) = &lost {
        instruction = format!("About {subject}: {instruction}");
        if is_open {
            report.change(
                what,
                format_args!("it now belongs to the feed, and names {subject} in its text"),
            );
        }
    }
    let mut bounded = |text: String| {
        let mut text = scrub(text);
        if text.len() > limits::TEXT_BYTES {
            report.change(
                what,
                format_args!("a text in it was cut to {} KiB", limits::TEXT_BYTES >> 10),
            );
            text.truncate(text.floor_char_boundary(limits::TEXT_BYTES));
        }
        text
    };
    let error = note.into_iter().chain(text(&old["error"]).filter(|_| !awaits_cleanup(old)));
    let error =
        Some(Vec::from_iter(error).join("\n\n")).filter(|it| !it.is_empty()).map(&mut bounded);
    let (instruction, result) = (bounded(instruction), result(old).map(&mut bounded));

    let lanes = lane::list(tx, &feed.id)?;
    let named = |value: &Value| AgentName::parse(text(value)?).ok();
    let claimant = named(&old["claimedBy"]["agent"]).filter(|_| !is_open);
    let agent = claimant.or(named(&old["assignee"]));
    if let Some(agent) = &agent
        && status == WorkStatus::Queued
        && lanes.iter().all(|lane| lane.agent != *agent)
    {
        let advice = format_args!("`assent runner set --feed {} --agent {agent}`", feed.key);
        report
            .change(what, format_args!("it waits for {agent}, to which you gave it; see {advice}"));
    }
    let agent = agent.or(lanes.into_iter().next().map(|lane| lane.agent));

    let task = Task { kind, instruction, snapshot: None, agent, command: None };
    let mut work = Work::new(tx, id, feed, card.as_ref(), task, Actor::user(None));
    let created = time(&old["createdAt"]).unwrap_or(tx.now);
    let ended = time(&old["completedAt"]).or(time(&old["updatedAt"])).unwrap_or(created);
    (work.available_at, work.created_at) = (created, created);
    work.updated_at = if note.is_none() { ended } else { tx.now };
    (work.claimed_at, work.verified_at) =
        (time(&old["claimedAt"]), time(&old["verifiedAt"]).filter(|_| approval(old).is_some()));
    (work.result, work.error) = (result, error);
    store(tx, &mut work, status)?;
    target.iter().try_for_each(|target| target::aim(tx, &work.id, target))?;

    report.unused("work items", old, &USED);
    report.work += 1;
    report.approvals_returned += usize::from(note.is_some());
    Ok(())
}

/// The agent's answer, with its word on the cleanup.
fn result(old: &Value) -> Option<String> {
    let cleanup = &old["postAction"]["cleanup"];
    let lead = match cleanup["status"].as_str() {
        Some("not_required") => "No cleanup was needed",
        Some("blocked") => "Its cleanup was not done",
        _ => "Cleanup",
    };
    let cleanup = text(&cleanup["detail"]).map(|detail| format!("{lead}: {detail}"));
    text(&old["response"])
        .map(str::to_owned)
        .into_iter()
        .chain(cleanup)
        .reduce(|a, b| a + "\n\n" + &b)
}

fn store(tx: &Tx, work: &mut Work, status: WorkStatus) -> Result<(), Fault> {
    let user = Actor::user(None);
    if status == WorkStatus::Queued {
        work.apply(tx, Event::Ask, user)?;
        return wake::schedule(tx, work, WakeReason::Queued);
    }
    let record = |work: &Work, at, actor, kind| {
        let about =
            About { feed: Some(&work.feed), card: work.card.as_ref(), work: Some(&work.id) };
        audit::record_at(tx, at, actor, kind, about)
    };
    let is_approval = matches!(work.kind, WorkKind::ApprovedAction | WorkKind::Cleanup);
    record(
        work,
        work.created_at,
        user,
        if is_approval { EventKind::WorkApproved } else { EventKind::WorkQueued },
    )?;
    let (actor, kind) = match status {
        WorkStatus::OutcomeUnknown => {
            // This marks it as possibly done for good, so that it cannot be retried once it is settled.
            work.verified_at.get_or_insert(tx.now);
            work.adopt(tx, WorkStatus::Queued)?;
            return work.apply(tx, Event::LoseTrack, Actor::ASSENT);
        }
        WorkStatus::Completed => (Actor::AGENT, EventKind::WorkCompleted),
        WorkStatus::Failed => (Actor::AGENT, EventKind::WorkFailed),
        WorkStatus::Stale => (Actor::ASSENT, EventKind::WorkStale),
        _ => (Actor::ASSENT, EventKind::WorkCancelled),
    };
    work.adopt(tx, status)?;
    record(work, work.updated_at, actor, kind)
}
