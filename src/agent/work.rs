//! The verbs that add, list and claim work.

use clap::Args;
use mac_core::claim::{self, Claimed};
use mac_core::lane::AgentName;
use mac_core::state::{CardState, WorkState};
use mac_core::work::{self, WorkKind};
use mac_core::{Error, Store, card, feed};
use schemars::JsonSchema;
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::json;

use super::Verb;
use crate::console::reply::{Answer, Failure, Reply};
use crate::console::terminal::table;
use crate::hosting::headless::THREAD_VARIABLE;

const VERIFY_FIRST: &str = "The user approved this action. Verify it just before acting, do exactly \
                            what the verification returns, once, and then complete the work.";
const RUN_EXECUTOR: &str = "The user approved this action for an executor. When it should happen, verify \
                            it and run it with the grant that you get. Never do it yourself.";
const CLEAN_UP: &str = "The main action is done; never repeat it. Verify with `cleanup` set, do only \
                        the cleanup that this returns, and then complete the work.";
const ALREADY_VERIFIED: &str = "You already verified this action. Do not verify or do it again: \
                                complete the work if it happened, or else fail it.";
const ONLY_A_REQUEST: &str = "This is a request, and authorises no external change. Do it, then \
                              complete the work with your answer. If it needs an external change, \
                              put that action on a card for the user to approve.";
const REJUDGE: &str = "This is feedback on the cards in `work.target`. Keep or remove each of them, \
                       once, with a rejudgment, which finishes the work. Do not collect again.";
const RECOLLECT: &str = "Inspect the feed, record a collection from each source, record the sweep and \
                         publish any cards. Then complete the work. Finding nothing is a success.";
const PROPOSE: &str = "Inspect the feed, and propose the whole new text of the document in `work.target`. \
                       For learning that is the policy, and the target holds all that you may learn \
                       from. Then complete the work. Only the user applies a proposal.";

/// Queue an instruction for a feed's agent. It is a request, and authorises nothing
#[derive(Args, Deserialize, JsonSchema)]
#[command(
    after_help = "Example:\n  assent work add --feed inbox --instruction \"Look for new mail\""
)]
#[serde(deny_unknown_fields)]
pub struct Add {
    /// The feed's id or name
    #[arg(long, value_name = "ID")]
    feed: String,
    /// The card that it is about
    #[arg(long, value_name = "ID")]
    card: Option<String>,
    /// What to do
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    instruction: String,
    /// The lane to give it to, if not the feed's first
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
}

impl Verb for Add {
    fn run(self, store: &mut Store) -> Answer {
        let work = store.write(|tx| {
            let feed = feed::find(tx, &self.feed)?;
            let mut work = work::add(tx, &feed, self.card.as_deref(), &self.instruction)?;
            if let Some(agent) = &self.agent {
                work = claim::assign(tx, &feed, work.id.as_str(), &AgentName::parse(agent)?)?;
            }
            Ok::<_, Error>(WorkState::of(tx, work)?)
        })?;
        Ok(Reply::ok(json!({ "work": work }), format!("Queued {}.", work.id)))
    }
}

/// Give a queued instruction to another of the feed's lanes
#[derive(Args, Deserialize, JsonSchema)]
#[command(
    after_help = "Example:\n  assent work assign --feed inbox --work \"$WORK\" --agent codex"
)]
#[serde(deny_unknown_fields)]
pub struct Assign {
    /// The feed's id or name
    #[arg(long, value_name = "ID")]
    feed: String,
    /// The work's id
    #[arg(long, value_name = "ID")]
    work: String,
    /// The agent to give it to
    #[arg(long, value_name = "NAME")]
    agent: String,
}

impl Verb for Assign {
    fn run(self, store: &mut Store) -> Answer {
        let agent = AgentName::parse(&self.agent)?;
        let work = store.write(|tx| {
            let work = claim::assign(tx, &feed::find(tx, &self.feed)?, &self.work, &agent)?;
            Ok::<_, Error>(WorkState::of(tx, work)?)
        })?;
        Ok(Reply::ok(json!({ "work": work }), format!("{} is for {agent}.", work.id)))
    }
}

#[derive(Args, Deserialize, JsonSchema)]
struct Lane {
    /// The feed's id or name
    #[arg(long, value_name = "ID")]
    feed: String,
    /// The thread id that was bound to the feed. An agent that Assent started leaves it out
    #[arg(long, value_name = "ID", allow_hyphen_values = true)]
    thread: Option<String>,
}

impl Lane {
    fn thread(&self) -> Result<String, Error> {
        let thread = self.thread.clone().or_else(|| std::env::var(THREAD_VARIABLE).ok());
        thread.ok_or_else(|| Error::Invalid("give the thread id that was bound to the feed, or bind one with `assent feed bind`".into()))
    }
}

/// List your lane's unfinished work
#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  assent work list --feed inbox --thread \"$THREAD\"")]
pub struct List {
    #[command(flatten)]
    #[serde(flatten)]
    lane: Lane,
}

impl Verb for List {
    fn run(self, store: &mut Store) -> Answer {
        let work = store.read(|tx| {
            let open = claim::list(tx, &feed::find(tx, &self.lane.feed)?, &self.lane.thread()?)?;
            open.into_iter()
                .map(|work| Ok(WorkState::of(tx, work)?))
                .collect::<Result<Vec<_>, Error>>()
        })?;
        let reply = if work.is_empty() { Reply::idle } else { Reply::ok };
        Ok(reply(json!({ "work": work }), work_table(work.iter().map(work_row))))
    }
}

pub fn work_row(work: &WorkState) -> [String; 5] {
    let (status, kind) = (work.status.to_string(), work.kind.to_string());
    let card = work.card_id.clone().unwrap_or_else(|| "-".into());
    [work.id.to_string(), status, kind, card, work.instruction.clone()]
}

pub const WORK_HEADINGS: [&str; 5] = ["WORK", "STATUS", "KIND", "CARD", "INSTRUCTION"];
pub const NO_WORK: &str = "There is no work.";

pub fn work_table(rows: impl IntoIterator<Item = [String; 5]>) -> String {
    table(WORK_HEADINGS, rows, NO_WORK)
}

/// Take the next piece of work, with the token to report on it. Claiming again returns the same
/// work until it is finished; with nothing to do, the result is `idle`
#[derive(Args, Deserialize, JsonSchema)]
#[command(after_help = "Example:\n  assent work claim --feed inbox --thread \"$THREAD\" --json")]
pub struct Claim {
    #[command(flatten)]
    #[serde(flatten)]
    lane: Lane,
}

impl Verb for Claim {
    fn run(self, store: &mut Store) -> Answer {
        store.write(|tx| {
            let feed = feed::find(tx, &self.lane.feed)?;
            let (work, token, replayed) = match claim::claim(tx, &feed, &self.lane.thread()?)? {
                Claimed::Work { work, token, replayed } => (*work, token, replayed),
                Claimed::Idle { retry_after, learning_offered } => return Ok(idle(retry_after, learning_offered)),
            };
            let next = match work.kind {
                _ if work.is_under_way() => ALREADY_VERIFIED,
                _ if work.pending_cleanup().is_some() => CLEAN_UP,
                _ if work.needs_executor() => RUN_EXECUTOR,
                WorkKind::ApprovedAction | WorkKind::Cleanup => VERIFY_FIRST,
                WorkKind::Instruction | WorkKind::Choice => ONLY_A_REQUEST,
                WorkKind::Feedback => REJUDGE,
                WorkKind::Recollection => RECOLLECT,
                WorkKind::Revision | WorkKind::Learning => PROPOSE,
            };
            let card = work.card.as_ref().map(|id| card::get(tx, id)).transpose()?;
            let card = card.map(|card| CardState::of(tx, &feed, &card)).transpose()?;
            let (work, token) = (WorkState::of(tx, work)?, token.expose_secret());
            let about = card.as_ref().map(|card| format!("Card:  {}\n", card.id)).unwrap_or_default();
            let text = format!("Work:  {}\nToken: {token}\n{about}\n{}\n\n{next}", work.id, work.instruction);
            let fields = json!({
                "work": work, "capabilityToken": token, "replayed": replayed, "card": card, "next": next,
            });
            Ok::<_, Failure>(Reply::ok(fields, text))
        })
    }
}

fn idle(retry_after: Option<std::time::Duration>, learning_offered: bool) -> Reply {
    let text = retry_after.map_or("There is no work.".into(), |wait| {
        format!("An approval can still be undone. Claim again in {} s.", wait.as_secs() + 1)
    });
    Reply::idle(
        json!({ "retryAfterMs": retry_after.map(|wait| wait.as_millis() as u64), "learningOffered": learning_offered, "nextOperations": ["inspect_feed"] }),
        text,
    )
}
