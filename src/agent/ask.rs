//! The ask verb: a question on the phone, and the wait for its answer.

use std::convert::Infallible;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use clap::Args;
use mac_core::card::content::{Body, Content};
use mac_core::prompt::{
    self, Asker, Choice, Ending, Fate, NewPrompt, Placing, Question, Topic, Typing,
};
use mac_core::{Fault, Store};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{ToolCall, Verb};
use crate::console::reply::{Answer, Failure, Kind, Reply};
use crate::console::terminal::note;
use crate::hosting::conversation::{Conversation, Speaker, bare_origin};
use crate::hosting::hook::Caller;
use crate::hosting::waiting::Waiting;
use crate::hosts::{self, project_at};

const DEFAULT_SECONDS: u32 = 60 * 60;
const MAX_SECONDS: u32 = 7 * 24 * 60 * 60;
/// Codex gives up on a tool call after 60 seconds.
const CALL_SECONDS: u8 = 45;
/// As `timeout` has it.
const NO_ANSWER: u8 = 124;

/// The questions that this MCP server has put. Each stays open for as long as it is held here.
static ASKED: Mutex<Vec<Arc<Waiting>>> = Mutex::new(Vec::new());

/// Ask the user a question on their phone, and wait for the answer
///
/// The answer is yes, no, an option or typed text. It needs no feed.
#[derive(Args, Deserialize, JsonSchema)]
#[command(
    after_help = r#"Exits with 0 for yes, or for choices or text, which are printed one to a line; 1 for no; 124 for no answer and 2 for an error.

Examples:
  assent ask "Deploy to production?" && ./deploy
  region=$(assent ask "Which region?" --option eu --option us --timeout 600)"#
)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Ask {
    /// The question, in one line
    #[arg(required = true)]
    question: Option<String>,
    /// What the user needs to know to answer
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    detail: Option<String>,
    /// A choice to offer in place of yes; give one for each
    #[arg(long = "option", value_name = "TEXT", allow_hyphen_values = true)]
    #[serde(default)]
    options: Vec<String>,
    /// What an option means; give one for each, in order
    #[arg(long = "describe", value_name = "TEXT", allow_hyphen_values = true)]
    #[serde(default)]
    descriptions: Vec<String>,
    /// Let the user choose more than one option
    #[arg(long)]
    #[serde(default)]
    several: bool,
    /// Let the user type an answer
    #[arg(long)]
    #[serde(default)]
    free_text: bool,
    /// How many seconds the question stays open (3600 unless given)
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u32>,
    /// After the answer `pending`, call again with only this, set to that answer's `askId`
    #[arg(skip)]
    ask_id: Option<String>,
    /// How long this call waits before it answers `pending`; at most 45, which is the default
    #[arg(skip)]
    wait_seconds: Option<u8>,
}

impl Ask {
    fn topic(&mut self) -> Result<Topic, Failure> {
        let labels = std::mem::take(&mut self.options);
        if !self.descriptions.is_empty() && self.descriptions.len() != labels.len() {
            return Err(Kind::Invalid.because("give one description for each option, or none"));
        }
        if self.several && labels.is_empty() {
            return Err(Kind::Invalid.because("give the options of which several may be chosen"));
        }
        if self.descriptions.is_empty() && !self.several && !self.free_text {
            return Ok(Topic::Ask { options: labels });
        }
        let mut details = self.descriptions.drain(..);
        let options = labels.into_iter().map(|label| Choice { label, detail: details.next() });
        let question = Question {
            options: options.collect(),
            several: self.several,
            typing: self.free_text.then_some(Typing::Text),
            ..Question::default()
        };
        Ok(Topic::Questions { questions: vec![question] })
    }

    /// `meta` is an MCP call's. A command waits for its answer whatever its agent does next.
    fn open(mut self, store: &mut Store, meta: Option<&Value>) -> Result<Waiting, Failure> {
        let topic = self.topic()?;
        let title =
            self.question.ok_or_else(|| Kind::Invalid.because("give a question, or an askId"))?;
        let seconds = self.timeout.unwrap_or(DEFAULT_SECONDS);
        if !(1..=MAX_SECONDS).contains(&seconds) {
            return Err(Kind::Invalid
                .because(format_args!("the timeout is from 1 to {MAX_SECONDS} seconds")));
        }
        let mut content = Content { title, urgent: true, ..Content::default() };
        if let Some(detail) = self.detail.filter(|detail| !detail.trim().is_empty()) {
            content.push(Body::Code, None, Some(detail));
        }
        let (folder, home) = (std::env::current_dir().unwrap_or_default(), store.home().clone());
        // Those that say so in the call come last in the list, and count for more than a variable.
        let from = hosts::ALL.iter().rev().find_map(|host| {
            let Caller { session, subagent } = host.caller(meta.unwrap_or(&Value::Null))?;
            Some(Conversation {
                subagent,
                ..Conversation::new(*host, &session, project_at(&folder, &home))
            })
        });
        let (asker, life) = (Asker::new(store)?, Duration::from_secs(seconds.into()));
        let card = store.write(|tx| {
            let origin = match &from {
                Some(conversation) => conversation.origin(tx)?,
                None => bare_origin(tx, &project_at(&folder, &home))?,
            };
            prompt::herald(tx, &topic, &origin)?;
            let conversation = from.as_ref().filter(|_| meta.is_some()).map(|from| &from.id);
            let new = NewPrompt { content, topic, life, conversation, asker: Some(&asker) };
            // A subagent can go on waiting after the main agent has come to rest.
            let speaker = from.as_ref().and_then(|from| from.subagent.as_deref());
            let speaker = speaker.map_or(Speaker::AskTool, Speaker::Subagent).id();
            prompt::raise(tx, new, Placing { origin: Some(origin), speaker, ..Placing::default() })
        })?;
        Ok(Waiting { card, asker })
    }
}

impl Verb for Ask {
    /// A script must never mistake a fault for a no.
    const FAILURE_CODE: Option<u8> = Some(2);

    fn run(self, store: &mut Store) -> Answer {
        let waiting = self.open(store, None)?;
        if !store.home().has_daemon()? {
            note("assent: the daemon is not running, so nobody sees this until `assent serve` is");
        }
        let Ok(ending) = waiting.wait(store, |_| Ok(None::<Infallible>))?;
        store.write(|tx| prompt::settle(tx, &waiting.card, Fate::Taken))?;
        Ok(reply(ending))
    }

    fn run_for(self, call: &ToolCall, store: &mut Store) -> Answer {
        let patience =
            Duration::from_secs(self.wait_seconds.unwrap_or(CALL_SECONDS).min(CALL_SECONDS).into());
        let asked = || ASKED.lock().unwrap_or_else(PoisonError::into_inner);
        let waiting = match &self.ask_id {
            Some(id) => {
                let earlier = asked().iter().find(|waiting| waiting.card.as_str() == id).cloned();
                earlier.ok_or_else(|| {
                    Kind::Invalid.because("no question with that askId is open here; ask it again")
                })?
            }
            None => {
                let waiting = Arc::new(self.open(store, Some(&call.meta))?);
                asked().push(waiting.clone());
                waiting
            }
        };
        let (started, card) = (Instant::now(), &waiting.card);
        let is_over = || (call.is_cancelled)() || started.elapsed() >= patience;
        let waited = waiting.wait(store, |_| Ok(is_over().then_some(())))?;
        let is_cancelled = (call.is_cancelled)();
        if waited.is_err() && !is_cancelled {
            let next = "The user has not answered yet. Call ask again with only this askId, \
                        before you end your turn.";
            let is_seen = store.home().has_daemon()?;
            return Ok(Reply::idle(
                json!({ "answer": "pending", "askId": card, "daemonRunning": is_seen, "next": next }),
                "",
            ));
        }
        asked().retain(|other| other.card != *card);
        let used = store.write(|tx| {
            let ending = prompt::withdraw(tx, card)?;
            prompt::settle(tx, card, if is_cancelled { Fate::Missed } else { Fate::Taken })?;
            // An answer that the user was told had gone unused must stay unused.
            let is_taken = prompt::of(tx, card)?.is_some_and(|it| it.fate == Some(Fate::Taken));
            Ok::<_, Fault>(if is_taken { ending } else { Ending::Unanswered })
        })?;
        Ok(reply(used))
    }
}

fn reply(ending: Ending) -> Reply {
    match ending {
        Ending::Allowed | Ending::AllowedWithEdits => Reply::ok(json!({ "answer": "yes" }), "yes"),
        Ending::Chosen { option } => {
            Reply::ok(json!({ "answer": "choice", "choice": option }), option)
        }
        Ending::Replied { replies } => {
            let chosen: Vec<_> = replies.iter().flat_map(|reply| &reply.options).collect();
            let fields = json!({
                "answer": if chosen.is_empty() { "text" } else { "choice" },
                "choice": chosen.first(), "choices": chosen,
                "text": replies.iter().find_map(|reply| reply.text.as_ref()),
            });
            Reply::ok(
                fields,
                replies.iter().flat_map(|it| it.words()).collect::<Vec<_>>().join("\n"),
            )
        }
        Ending::Denied { reason } => {
            let text = reason.as_ref().map_or("no".into(), |reason| format!("no: {reason}"));
            Reply { exit_code: 1, ..Reply::ok(json!({ "answer": "no", "reason": reason }), text) }
        }
        Ending::Unanswered => {
            Reply { exit_code: NO_ANSWER, ..Reply::idle(json!({ "answer": "none" }), "") }
        }
    }
}
