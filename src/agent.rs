//! What agents and scripts may do. None of it decides anything for the user, and none needs the daemon.

mod action;
mod app;
mod ask;
mod card;
mod context;
mod feed;
mod hook;
mod inspect;
mod intent;
mod mcp;
mod refusal;
mod report;
mod source;
mod sweep;
mod work;

use std::ffi::OsStr;

use clap::{ArgMatches, Command, FromArgMatches, Subcommand};
use mac_core::Store;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::inspect::outline;
use crate::console::reply::{Answer, Kind, Reply};
use crate::console::terminal::Terminal;
use crate::local::config;

/// One verb's arguments. The command and the MCP tool are both made from it, doc comments included.
pub trait Verb: clap::Args + DeserializeOwned + JsonSchema {
    /// The exit code of every failure, for a verb whose other codes have a meaning of their own.
    const FAILURE_CODE: Option<u8> = None;

    fn run(self, store: &mut Store) -> Answer;

    /// For a verb that behaves differently on the command line.
    fn run_at(self, _: Terminal, store: &mut Store) -> Answer {
        self.run(store)
    }

    /// For a verb that behaves differently as an MCP tool.
    fn run_for(self, _: &ToolCall, store: &mut Store) -> Answer {
        self.run(store)
    }
}

/// What an MCP client says about a call, besides its arguments.
pub struct ToolCall {
    meta: Value,
    is_cancelled: Box<dyn Fn() -> bool + Send>,
}

struct Entry {
    words: &'static [&'static str],
    tool: &'static str,
    /// The tools that usually follow this one.
    next: &'static [&'static str],
    describe: fn(Command) -> Command,
    schema: fn(&mut SchemaGenerator) -> Schema,
    run_at: fn(&ArgMatches, Terminal) -> Answer,
    call: fn(Value, &ToolCall) -> Answer,
}

const fn entry<V: Verb>(
    words: &'static [&'static str],
    tool: &'static str,
    next: &'static [&'static str],
) -> Entry {
    Entry {
        words,
        tool,
        next,
        describe: V::augment_args,
        schema: V::json_schema,
        run_at: |matches, terminal| {
            let verb =
                V::from_arg_matches(matches).map_err(|error| Kind::Invalid.because(error))?;
            match (
                config::store().and_then(|mut store| verb.run_at(terminal, &mut store)),
                V::FAILURE_CODE,
            ) {
                (Err(failure), Some(exit_code)) => {
                    terminal.complain(failure);
                    Ok(Reply { exit_code, ..Reply::silent() })
                }
                (answer, _) => answer,
            }
        },
        call: |arguments, call| {
            let verb = V::deserialize(arguments).map_err(|error| Kind::Invalid.because(error))?;
            verb.run_for(call, &mut config::store()?)
        },
    }
}

impl Entry {
    fn with_next(&self, mut reply: Reply) -> Reply {
        if let Some(fields) = reply.json.as_object_mut() {
            fields.entry("nextOperations").or_insert(self.next.into());
        }
        reply
    }
}

const NOUNS: &[(&str, &str)] = &[
    ("feed", "Create, list and bind feeds"),
    ("card", "Put cards before the user, and read their apps"),
    ("routine", "Put a batch of like items before the user, for one approval"),
    ("work", "Add, claim and report on work"),
    ("action", "Verify an approved action just before it is carried out"),
    ("source", "Ask for a source, and record what it showed"),
    ("sweep", "Record a sweep, and answer feedback on it"),
    ("revision", "Propose a change to a purpose, policy or recipe"),
    ("context", "Publish and read On Your Mind"),
    ("projection", "Show what a phone would see"),
];

const VERBS: &[Entry] = &[
    entry::<feed::Create>(&["feed", "create"], "create_feed", &["bind_feed", "add_source"]),
    entry::<feed::List>(&["feed", "list"], "list_feeds", &["inspect_feed", "claim_work"]),
    entry::<feed::Bind>(&["feed", "bind"], "bind_feed", &["inspect_feed", "claim_work"]),
    entry::<feed::Unbind>(&["feed", "unbind"], "unbind_feed", &["list_feeds"]),
    entry::<card::Upsert>(&["card", "upsert"], "upsert_cards", &["claim_work"]),
    entry::<app::State>(&["card", "app-state"], "read_app_state", &["upsert_cards", "claim_work"]),
    entry::<app::Link>(&["card", "app-link"], "link_app", &["read_app_state"]),
    entry::<card::Routine>(&["routine", "upsert"], "upsert_routine", &["claim_work"]),
    entry::<work::Add>(&["work", "add"], "add_work", &["claim_work"]),
    entry::<work::Assign>(&["work", "assign"], "assign_work", &["list_work"]),
    entry::<work::List>(&["work", "list"], "list_work", &["claim_work"]),
    entry::<work::Claim>(
        &["work", "claim"],
        "claim_work",
        &[
            "verify_action",
            "rejudge_sweep",
            "propose_revision",
            "complete_work",
            "fail_work",
            "block_work",
            "release_work",
        ],
    ),
    entry::<report::Complete>(&["work", "complete"], "complete_work", &["claim_work"]),
    entry::<report::Fail>(&["work", "fail"], "fail_work", &["claim_work"]),
    entry::<report::Block>(&["work", "block"], "block_work", &["claim_work"]),
    entry::<report::Release>(&["work", "release"], "release_work", &["claim_work"]),
    entry::<action::Verify>(
        &["action", "verify"],
        "verify_action",
        &["complete_work", "fail_work"],
    ),
    entry::<action::Run>(&["action", "run"], "run_action", &["claim_work"]),
    entry::<source::Add>(&["source", "add"], "add_source", &["inspect_feed"]),
    entry::<source::RecordRun>(
        &["source", "record-run"],
        "record_run",
        &["record_run", "record_sweep"],
    ),
    entry::<source::ShowRun>(&["source", "show-run"], "read_run", &["upsert_cards"]),
    entry::<sweep::Record>(&["sweep", "record"], "record_sweep", &["upsert_cards", "claim_work"]),
    entry::<sweep::Rejudge>(&["sweep", "rejudge"], "rejudge_sweep", &["claim_work"]),
    entry::<intent::Propose>(&["revision", "propose"], "propose_revision", &["complete_work"]),
    entry::<intent::Inspect>(
        &["inspect"],
        "inspect_feed",
        &["claim_work", "record_run", "add_source", "context_for_feed"],
    ),
    entry::<context::Bind>(&["context", "bind"], "bind_context", &["publish_context"]),
    entry::<context::Publish>(&["context", "publish"], "publish_context", &["context_status"]),
    entry::<context::Status>(
        &["context", "status"],
        "context_status",
        &["publish_context", "context_for_feed"],
    ),
    entry::<context::ForFeed>(
        &["context", "for-feed"],
        "context_for_feed",
        &["record_run", "upsert_cards"],
    ),
    entry::<inspect::Projection>(&["projection", "show"], "show_projection", &["inspect_feed"]),
    entry::<ask::Ask>(&["ask"], "ask", &[]),
    entry::<inspect::State>(&["state"], "read_state", &["inspect_feed"]),
    entry::<inspect::Wakes>(&["wake"], "list_wakes", &["claim_work"]),
    entry::<feed::Presence>(&["presence"], "announce_presence", &["claim_work"]),
];

pub fn add_commands(root: Command) -> Command {
    let under = |parent: &'static [&'static str]| {
        VERBS.iter().filter_map(move |entry| {
            let (name, path) = entry.words.split_last()?;
            (path == parent).then(|| (entry.describe)(Command::new(name)))
        })
    };
    let nouns = NOUNS.iter().map(|(noun, about)| {
        let command =
            Command::new(noun).about(about).subcommands(under(std::slice::from_ref(noun)));
        command.subcommand_required(true).arg_required_else_help(true)
    });
    Doorway::augment_subcommands(root.subcommands(nouns).subcommands(under(&[])))
}

/// The noun, with only the verb that `words` begin with. `None` unless that is the hook or one
/// of [`VERBS`].
pub fn lone_command(words: &[&OsStr]) -> Option<Command> {
    if words.first().is_some_and(|word| *word == "hook") {
        return Some(<hook::Hook as clap::Args>::augment_args(Command::new("hook")));
    }
    let is_named = |entry: &&Entry| words.iter().take(entry.words.len()).eq(entry.words);
    let entry = VERBS.iter().find(is_named)?;
    let (verb, nouns) = entry.words.split_last()?;
    let verb = (entry.describe)(Command::new(verb));
    Some(nouns.iter().rfold(verb, |inner, noun| Command::new(noun).subcommand(inner)))
}

/// The ways in that an agent's host starts for it.
#[derive(Subcommand)]
enum Doorway {
    /// Offer these verbs as MCP tools, over standard input and output
    #[command(
        after_help = "`assent setup claude` and `assent setup codex` register it.\n\nExample:\n  claude mcp add --scope user assent -- assent mcp"
    )]
    Mcp {
        /// List only `ask`, and two tools that describe and call the rest
        #[arg(long)]
        brief: bool,
    },
    Hook(hook::Hook),
}

/// `None` if the command is not an agent's.
pub fn run_command(mut matches: &ArgMatches, terminal: Terminal) -> Option<Answer> {
    match Doorway::from_arg_matches(matches) {
        Ok(Doorway::Mcp { brief }) => return Some(mcp::serve(brief)),
        Ok(Doorway::Hook(hook)) => return Some(Ok(hook.run())),
        Err(_) => {}
    }
    let mut words = Vec::new();
    while let Some((word, inner)) = matches.subcommand() {
        words.push(word);
        matches = inner;
    }
    let entry = VERBS.iter().find(|entry| entry.words == words)?;
    Some((entry.run_at)(matches, terminal).map(|reply| entry.with_next(reply)))
}
