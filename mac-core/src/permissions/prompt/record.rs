//! The record of what was asked and how it ended. It says "allowed" or "denied" only of an answer
//! that the agent acted on.

use serde::Serialize;
use ts_rs::TS;

use super::{Ending, Fate, Prompt, Topic};
use crate::cards::card;
use crate::disclosure::shown::{Lens, Shown};
use crate::permissions::grant::{Rule, RuleView, Scope};
use crate::storage::column::Json;
use crate::storage::id::CardId;
use crate::storage::limits;
use crate::{Fault, Tx};

#[derive(Debug, Clone, Serialize, TS)]
pub struct OutcomeView {
    /// Never `handed`, which is `waiting` to the user.
    pub fate: Fate,
    /// How it stands, in a few words.
    pub text: Shown,
    /// Whether the answer was a refusal.
    pub refused: bool,
    /// What the user chose, unless `text` says it.
    pub chosen: Option<Shown>,
    pub reason: Option<Shown>,
    /// Those that answered in the user's place.
    pub grants: Vec<GrantedView>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct GrantedView {
    pub rule: RuleView,
    pub scope: Scope,
}

/// The newest `most` requests and questions, open or ended, oldest first.
pub fn record(tx: &Tx, most: u32) -> Result<Vec<Prompt>, Fault> {
    let mut all = Vec::new();
    each_recorded(tx, most, |prompt| {
        all.push(prompt);
        Ok(())
    })?;
    Ok(all)
}

/// As [`record`], holding one at a time.
pub fn each_recorded(
    tx: &Tx,
    most: u32,
    take: impl FnMut(Prompt) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let sql = "SELECT * FROM prompts WHERE rowid IN (
                   SELECT rowid FROM prompts WHERE topic ->> 'kind' != 'notice' ORDER BY rowid DESC LIMIT ?)
               ORDER BY rowid";
    tx.each(sql, [most], super::read, take)
}

pub(crate) fn ended(tx: &Tx) -> Result<Vec<CardId>, Fault> {
    tx.column("SELECT card FROM prompts WHERE ending NOT NULL", [])
}

/// Keeps only the latest of the ended prompts in the projection.
pub(crate) fn retire_excess(tx: &Tx, most: u32) -> Result<usize, Fault> {
    let sql = "SELECT id FROM cards CROSS JOIN prompts ON card = id
               WHERE status = 'done' AND NOT retired ORDER BY updated_at DESC LIMIT ? OFFSET ?";
    let due: Vec<CardId> = tx.column(sql, (most, limits::RECORDED_PROMPTS as i64))?;
    due.iter().try_for_each(|id| card::retire(tx, id)).map(|()| due.len())
}

pub(crate) fn forget_cards(tx: &Tx, cards: &[CardId]) -> Result<(), Fault> {
    tx.execute("DELETE FROM prompts WHERE card IN (SELECT value FROM json_each(?))", [Json(cards)])
        .map(drop)
}

impl Prompt {
    pub(crate) fn outcome(&self, lens: &mut Lens) -> Option<OutcomeView> {
        let (ending, fate) = (self.ending.as_ref()?, self.fate?);
        let (done, choice) = self.words_for(ending);
        let text = match fate {
            Fate::Taken => done,
            Fate::Waiting | Fate::Handed => "Passing the answer on",
            Fate::Missed => "The agent did not use the answer",
            Fate::Unknown => "Sent, but not confirmed",
            Fate::Elsewhere => "Answered at the Mac",
            Fate::Expired => "Expired",
            Fate::Dismissed => "Dismissed",
            Fate::Gone => "The agent stopped waiting",
        };
        let chosen = match ending {
            Ending::Chosen { option } => Some(lens.text(option)),
            Ending::Replied { replies } => {
                let lines: Vec<_> = replies.iter().map(|reply| reply.words().join(", ")).collect();
                Some(lens.text(&lines.join("\n")))
            }
            _ => choice.filter(|_| fate != Fate::Taken).map(Shown::literal),
        };
        let reason = match ending {
            Ending::Denied { reason } => lens.optional(reason),
            _ => None,
        };
        let grants = self.grants.iter();
        Some(OutcomeView {
            fate: if fate == Fate::Handed { Fate::Waiting } else { fate },
            text: Shown::literal(text),
            refused: matches!(ending, Ending::Denied { .. }),
            chosen,
            reason,
            grants: grants
                .map(|it| GrantedView { rule: it.rule.view(lens), scope: it.scope })
                .collect(),
        })
    }

    /// An answer as a thing done, and as a thing only chosen.
    fn words_for(&self, ending: &Ending) -> (&'static str, Option<&'static str>) {
        match (ending, &self.topic, self.grants.first().map(|granted| &granted.rule)) {
            (_, _, Some(Rule::Everything)) => ("Allowed by full access", None),
            (_, _, Some(_)) => ("Allowed by a grant", None),
            (Ending::Allowed, Topic::Permission { .. }, _) => ("Allowed", Some("Allow")),
            (Ending::Denied { .. }, Topic::Permission { .. }, _) => ("Denied", Some("Deny")),
            (Ending::Allowed, Topic::Plan { .. }, _) => ("Approved", Some("Approve")),
            (Ending::Denied { .. }, Topic::Plan { .. }, _) => ("Sent back", Some("Send back")),
            (Ending::AllowedWithEdits, ..) => {
                ("Approved, with edits let through", Some("Approve and let edits through"))
            }
            (Ending::Allowed, ..) => ("Yes", Some("Yes")),
            (Ending::Denied { .. }, ..) => ("No", Some("No")),
            _ => ("Answered", None),
        }
    }
}
