//! Opening a prompt, and answering it at once from the standing grants.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::question::check_labels;
use super::{Asker, Ending, Fate, Hindrance, Prompt, Topic};
use crate::agents::upsert;
use crate::cards::card::content::{Body, Content};
use crate::cards::card::{self, NewCard};
use crate::feeds::{alert, feed};
use crate::permissions::conversation;
use crate::permissions::grant::{self, Granted};
use crate::permissions::remote::Hidden;
use crate::storage::audit::{Actor, EventKind};
use crate::storage::capability::scrub;
use crate::storage::column::Json;
use crate::storage::digest::Digest;
use crate::storage::id::CardId;
use crate::storage::limits;
use crate::{Error, Fault, Timestamp, Tx};

pub struct NewPrompt<'a> {
    pub content: Content,
    pub topic: Topic,
    pub life: Duration,
    /// The agent conversation that it belongs to.
    pub conversation: Option<&'a Digest>,
    pub asker: Option<&'a Asker>,
}

/// Who is asking, in terms by which the user tells one agent from another.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    /// `None` for a script.
    pub agent: Option<String>,
    /// The checkout's root, or else the folder.
    pub project: String,
    /// The main checkout, if that is a worktree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
    pub branch: Option<String>,
    /// The start of the user's first request, and when that was made.
    pub conversation: Option<String>,
    pub began_at: Option<Timestamp>,
    /// The kind of subagent that is asking.
    pub subagent: Option<String>,
    /// The name of the feed whose runner started the agent.
    pub runner: Option<String>,
}

impl Origin {
    pub(super) fn is_in(&self, hidden: &Hidden) -> bool {
        self.repository.iter().chain([&self.project]).any(|folder| hidden.covers(folder))
    }
}

/// Where a prompt stands in its conversation.
#[derive(Default)]
pub struct Placing {
    pub origin: Option<Origin>,
    /// `None` for the main agent.
    pub speaker: Option<Digest>,
    /// The tool call whose end shows that the prompt was answered elsewhere.
    pub call: Option<Digest>,
    /// The user is at the Mac and can see it there, so the phone rings only once they leave.
    pub hushed: bool,
    pub hindrance: Option<Hindrance>,
}

pub fn open(tx: &Tx, new: NewPrompt) -> Result<CardId, Error> {
    raise(tx, new, Placing::default())
}

/// A request that the grants cover has ended by the time this returns, and stays as a record.
pub fn raise(tx: &Tx, mut new: NewPrompt, mut placing: Placing) -> Result<CardId, Error> {
    check(&new.topic)?;
    let grants = covering(tx, &new.topic, placing.origin.as_ref())?;
    // Counted apart, so that unread notices never leave a request without a card.
    let open =
        "SELECT count(*) FROM prompts WHERE ending IS NULL AND expires_at > ? AND (topic = ?) = ?";
    let alike = (tx.now, Json(Topic::Notice), matches!(new.topic, Topic::Notice));
    if grants.is_some() {
        // Nobody has to read the change, and copies of every file would soon fill the cloud.
        new.content.blocks.retain(|block| !matches!(block.body, Body::Diff { .. }));
    } else if tx.one(open, alike, |row| row.get::<_, u32>(0))? as usize >= limits::OPEN_PROMPTS {
        let message = format!("{} prompts are already waiting", limits::OPEN_PROMPTS);
        return Err(Error::Conflict(message));
    }
    // Refusing these would leave an agent stopped with no card.
    let must_show = matches!(new.topic, Topic::Permission { .. } | Topic::Plan { .. });
    if must_show && leave_out_excess(&mut new.content) {
        placing.hindrance.get_or_insert(Hindrance::TooLarge);
    }
    let content = card::checked(new.content)?;
    let (card, _) = upsert::upsert(tx, &feed::own(tx)?, NewCard::new(tx.env.nonce(), content))?;
    // An agent that reports through its shell asks leave for a command that holds its token.
    let topic = scrub(serde_json::json!(new.topic).to_string());
    let origin = placing.origin.map(|origin| scrub(serde_json::json!(origin).to_string()));
    let Placing { speaker, call, hushed, hindrance, .. } = placing;
    let (asker, expires_at) = (new.asker.map(Asker::name), tx.now + new.life);
    let prompt = tx.one(
        "INSERT INTO prompts (card, conversation, asker, expires_at, topic, origin, speaker, call,
                              hushed, hindrance)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING *",
        (
            &card,
            new.conversation,
            asker,
            expires_at,
            topic,
            origin,
            speaker,
            call,
            hushed,
            hindrance,
        ),
        super::read,
    )?;
    if hushed {
        alert::lower(tx, &card)?;
    }
    new.conversation.map_or(Ok(()), |id| conversation::expect_calls(tx, id))?;
    new.conversation.map_or(Ok(()), |id| conversation::mark(tx, id))?;
    grants.map_or(Ok(()), |grants| prompt.grant(tx, &grants))?;
    Ok(card)
}

/// Has the daemon ring for a prompt that is about to be raised, if the phone will have to answer it.
/// The pull that follows is a round trip away, and the write and the publish can use that time.
pub fn herald(tx: &Tx, topic: &Topic, origin: &Origin) -> Result<(), Fault> {
    if !is_covered(tx, topic, origin)? && !origin.is_in(&Hidden::load(tx)?) {
        tx.home.send_prompt_signal();
    }
    Ok(())
}

fn check(topic: &Topic) -> Result<(), Error> {
    match topic {
        Topic::Ask { options } => {
            check_labels(options.iter(), limits::NAME_BYTES)?;
            options.iter().try_for_each(|option| limits::check_id("an option", option))
        }
        Topic::Questions { questions } => {
            let json = serde_json::json!(questions).to_string();
            if questions.is_empty() {
                return Err(Error::Invalid("there are no questions".into()));
            }
            limits::check_text("the questions", &json, limits::TEXT_BYTES)?;
            questions.iter().try_for_each(|question| {
                check_labels(question.options.iter().map(|it| &it.label), limits::TEXT_BYTES)
            })
        }
        _ => Ok(()),
    }
}

/// Keeps a card within its limit by leaving out whole blocks, since part of one could hold half of
/// a secret. True if it had to.
fn leave_out_excess(content: &mut Content) -> bool {
    let size = |value: serde_json::Value| value.to_string().len();
    let bytes = size(serde_json::json!(content));
    if bytes <= limits::PROMPT_BYTES {
        return false;
    }
    content.blocks.retain(|block| {
        matches!(block.body, Body::Code) && size(serde_json::json!(block)) <= limits::RULE_BYTES
    });
    content.blocks.truncate(limits::PROMPT_BYTES / limits::RULE_BYTES / 2);
    let words = format!("{} KB, which is too large to show here.", bytes / 1000);
    content.push(Body::Code, Some("Left out"), Some(words));
    true
}

/// With no daemon a revocation could not have arrived, so no grant counts.
fn covering(
    tx: &Tx,
    topic: &Topic,
    origin: Option<&Origin>,
) -> Result<Option<Vec<Granted>>, Fault> {
    match (topic, origin) {
        (Topic::Permission { request, .. }, Some(origin)) if tx.home.has_daemon()? => {
            grant::covering(tx, request, &origin.project)
        }
        _ => Ok(None),
    }
}

/// Whether [`raise`] would find it answered by the grants.
pub fn is_covered(tx: &Tx, topic: &Topic, origin: &Origin) -> Result<bool, Fault> {
    Ok(covering(tx, topic, Some(origin))?.is_some())
}

/// Allows each waiting request that the grants now cover.
pub fn apply_grants(tx: &Tx) -> Result<(), Fault> {
    for prompt in super::all_open(tx)? {
        if prompt.hindrance != Some(Hindrance::AtTheMac)
            && prompt.is_answerable(tx)
            && let Some(grants) = covering(tx, &prompt.topic, prompt.origin.as_ref())?
        {
            prompt.grant(tx, &grants)?;
        }
    }
    Ok(())
}

impl Prompt {
    fn grant(&self, tx: &Tx, grants: &[Granted]) -> Result<(), Fault> {
        tx.execute("UPDATE prompts SET grants = ? WHERE card = ?", (Json(grants), &self.card))?;
        self.end(tx, &Ending::Allowed, Fate::Waiting, Actor::AGENT, EventKind::GrantUsed)
    }
}
