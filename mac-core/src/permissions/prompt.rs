//! Prompts: a question, a plan, a permission request or a notice, each a card in Assent's own feed.
//! Unlike other cards they queue no work. A process is waiting, and reads the answer from here.

pub(crate) mod asker;
pub(crate) mod calls;
mod fate;
mod question;
mod raise;
mod record;
mod ringing;
mod view;

use rusqlite::Row;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::asker::Asker;
pub use self::fate::{Fate, close, leave_to_the_mac, settle, sweep, withdraw};
pub use self::question::{Choice, Picked, Question, Reply, Typing};
pub use self::raise::{NewPrompt, Origin, Placing, apply_grants, herald, is_covered, open, raise};
pub use self::record::{GrantedView, OutcomeView, each_recorded, record};
pub(crate) use self::record::{ended, forget_cards, retire_excess};
pub use self::ringing::{any_hushed, ring_or_forget};
pub(crate) use self::view::hash_of;
pub use self::view::{
    LeadingView, OfferView, OriginView, PromptKind, PromptView, QuestionView, Seen, view,
};
use crate::cards::card::PROJECTED;
use crate::permissions::conversation;
use crate::permissions::grant::{Granted, Request, Scope};
use crate::permissions::remote::Hidden;
use crate::storage::change::{self, Subject};
use crate::storage::column::Json;
use crate::storage::digest::Digest;
use crate::storage::id::CardId;
use crate::storage::limits;
use crate::storage::publication::Progress;
use crate::{Fault, Timestamp, Tx};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Topic {
    /// Yes or no, unless there are options.
    Ask {
        options: Vec<String>,
    },
    Questions {
        questions: Vec<Question>,
    },
    /// `offers_edits` if approving it can also let the agent's edits through.
    Plan {
        offers_edits: bool,
    },
    /// `call` identifies the tool call, to recognise it if it is answered elsewhere.
    Permission {
        request: Request,
        call: Digest,
    },
    /// An agent has finished, has failed or is waiting at the Mac. It takes no answer.
    Notice,
}

/// The user's side of a prompt. `view_hash` is of what was on the screen.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(
    tag = "kind",
    rename_all = "snake_case",
    rename_all_fields = "camelCase",
    deny_unknown_fields
)]
pub enum Answer {
    Allow {
        view_hash: Digest,
        scope: Scope,
    },
    /// Allows a command, and grants each of its parts by as many of its first words as `words` says.
    AllowLeading {
        view_hash: Digest,
        scope: Scope,
        words: Vec<usize>,
    },
    /// Approves a plan, and lets the agent's edits through.
    AllowEdits {
        view_hash: Digest,
    },
    Choose {
        view_hash: Digest,
        option: usize,
    },
    /// One for each question.
    Reply {
        view_hash: Digest,
        replies: Vec<Picked>,
    },
    Deny {
        reason: Option<String>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Ending {
    Allowed,
    AllowedWithEdits,
    Chosen {
        option: String,
    },
    Replied {
        replies: Vec<Reply>,
    },
    Denied {
        reason: Option<String>,
    },
    /// Its [`Fate`] says why.
    Unanswered,
}

/// Why the app cannot say yes to a prompt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Hindrance {
    /// Its card leaves part of it out, so it can only be denied.
    TooLarge,
    /// Only the agent's own dialog can answer it.
    AtTheMac,
}

text_column!(Hindrance);

#[derive(Debug, Clone)]
pub struct Prompt {
    pub card: CardId,
    pub topic: Topic,
    pub expires_at: Timestamp,
    pub ending: Option<Ending>,
    /// Set once it has ended.
    pub fate: Option<Fate>,
    pub hindrance: Option<Hindrance>,
    pub origin: Option<Origin>,
    pub speaker: Option<Digest>,
    pub(crate) conversation: Option<Digest>,
    pub(crate) call: Option<Digest>,
    grants: Vec<Granted>,
    asker: Option<String>,
}

/// `None` for an ordinary card.
pub fn of(tx: &Tx, card: &CardId) -> Result<Option<Prompt>, Fault> {
    tx.optional("SELECT * FROM prompts WHERE card = ?", [card], read)
}

pub(crate) fn all_open(tx: &Tx) -> Result<Vec<Prompt>, Fault> {
    tx.all("SELECT * FROM prompts WHERE ending IS NULL", [], read)
}

/// The open prompts of projects that are kept off the phone.
pub(crate) fn open_and_hidden(tx: &Tx) -> Result<Vec<CardId>, Fault> {
    let (hidden, mut cards) = (Hidden::load(tx)?, Vec::new());
    for prompt in if hidden.is_empty() { Vec::new() } else { all_open(tx)? } {
        if prompt.is_in(tx, &hidden)? {
            cards.push(prompt.card);
        }
    }
    Ok(cards)
}

/// Has every prompt that a phone may hold projected again.
pub(crate) fn mark_all(tx: &Tx) -> Result<(), Fault> {
    let sql = format!(
        "SELECT card FROM cards CROSS JOIN prompts ON card = id WHERE seq IN ({PROJECTED})"
    );
    change::mark_each::<CardId>(tx, &tx.column(&sql, [])?)
}

/// Whether a process is waiting for an answer.
pub fn any_open(tx: &Tx) -> Result<bool, Fault> {
    let sql = "SELECT EXISTS (SELECT 1 FROM prompts WHERE ending IS NULL AND asker NOT NULL)";
    tx.one(sql, [], |row| row.get(0))
}

/// The open prompts that a conversation's agent has raised.
pub fn of_conversation(tx: &Tx, conversation: &Digest) -> Result<Vec<Prompt>, Fault> {
    let (mut all, own) = (about_conversation(tx, conversation)?, conversation::message::speaker());
    all.retain(|prompt| prompt.speaker != own);
    Ok(all)
}

/// Those, and Assent's notice that a message to it has failed.
pub fn about_conversation(tx: &Tx, conversation: &Digest) -> Result<Vec<Prompt>, Fault> {
    tx.all("SELECT * FROM prompts WHERE ending IS NULL AND conversation = ?", [conversation], read)
}

/// When the user last dismissed one of a conversation's prompts, if that is recent.
pub fn last_dismissed(tx: &Tx, conversation: &Digest) -> Result<Option<Timestamp>, Fault> {
    let sql = "SELECT max(updated_at)
               FROM (SELECT card, conversation, fate FROM prompts ORDER BY rowid DESC LIMIT ?)
               CROSS JOIN cards ON id = card WHERE conversation = ? AND fate = 'dismissed'";
    tx.one(sql, (limits::RECORDED_PROMPTS as i64, conversation), |row| row.get(0))
}

/// The answers of which it is not yet known whether the agent used them.
pub fn unsettled(tx: &Tx) -> Result<Vec<Prompt>, Fault> {
    tx.all("SELECT * FROM prompts WHERE fate IN ('waiting', 'handed')", [], read)
}

/// The open prompts that are past their deadline, or that nobody is waiting for any more.
pub fn abandoned(tx: &Tx) -> Result<Vec<Prompt>, Fault> {
    let mut open = all_open(tx)?;
    open.retain(|prompt| !prompt.is_answerable(tx));
    Ok(open)
}

impl Prompt {
    pub(crate) fn is_answerable(&self, tx: &Tx) -> bool {
        self.ending.is_none() && tx.now < self.expires_at && self.is_awaited(tx)
    }

    fn is_awaited(&self, tx: &Tx) -> bool {
        self.asker.as_ref().is_none_or(|name| asker::is_waiting(tx.home, name))
    }

    /// Whether it comes from a project that is kept off the phone.
    pub fn is_in(&self, tx: &Tx, hidden: &Hidden) -> Result<bool, Fault> {
        if hidden.is_empty() {
            return Ok(false);
        }
        let known = self.conversation.as_ref().map(|key| conversation::of(tx, key)).transpose()?;
        Ok(self.origin.as_ref().is_some_and(|origin| origin.is_in(hidden))
            || known.flatten().is_some_and(|known| known.is_in(hidden)))
    }

    pub fn is_notice(&self) -> bool {
        matches!(self.topic, Topic::Notice)
    }

    pub fn belongs_to(&self, conversation: &Digest) -> bool {
        self.conversation.as_ref() == Some(conversation)
    }
}

fn read(row: &Row) -> rusqlite::Result<Prompt> {
    fn json<T: serde::de::DeserializeOwned>(row: &Row, name: &str) -> rusqlite::Result<Option<T>> {
        Ok(row.get::<_, Option<Json<T>>>(name)?.map(|json| json.0))
    }
    let ending = json(row, "ending")?;
    // Older versions did not record what became of an answer.
    let unrecorded = ending.as_ref().map(|ending| match ending {
        Ending::Unanswered => Fate::Gone,
        _ => Fate::Unknown,
    });
    Ok(Prompt {
        card: row.get("card")?,
        topic: row.get::<_, Json<_>>("topic")?.0,
        expires_at: row.get("expires_at")?,
        fate: row.get::<_, Option<_>>("fate")?.or(unrecorded),
        ending,
        hindrance: row.get("hindrance")?,
        origin: json(row, "origin")?,
        speaker: row.get("speaker")?,
        conversation: row.get("conversation")?,
        call: row.get("call")?,
        grants: json(row, "grants")?.unwrap_or_default(),
        asker: row.get("asker")?,
    })
}

/// The changes that the cloud lacks and that someone may be waiting for: to the prompts that are open
/// here or there, with their unfiltered text and their feed.
pub fn unpublished(tx: &Tx, progress: &Progress) -> Result<Vec<(i64, Subject)>, Fault> {
    // The id of a card's unfiltered text is its own and a slash, which sorts just before a zero.
    tx.all(
        "WITH pressing AS (
             SELECT card FROM prompts INDEXED BY prompts_open WHERE ending IS NULL
             UNION ALL SELECT value ->> 0 FROM json_each(?))
         SELECT seq, subject FROM changes WHERE +seq > ? AND subject IN (
             SELECT subject FROM pressing CROSS JOIN changes ON subject >= card AND subject < card || '0'
             UNION ALL SELECT feed FROM pressing CROSS JOIN cards ON cards.id = card)
         ORDER BY +seq",
        (Json(&progress.prompts), progress.cursor),
        |row| row.try_into(),
    )
}
