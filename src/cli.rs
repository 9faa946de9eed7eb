//! The command line: its tree of nouns and verbs, its help, and the exit code.

#[cfg(test)]
mod shown;
mod tend;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgMatches, Command, FromArgMatches, Subcommand};

use crate::agent;
use crate::console::reply::{Answer, Kind};
use crate::console::terminal::Terminal;
use crate::owner::OwnerCommand;

const EXAMPLES: &str = "\
Examples:
  assent demo                  Try it all, on a throwaway home
  assent setup                 Set up the service, your agents and your phone
  assent doctor                Find out what is wrong, and how to fix it
  assent card upsert --feed inbox --card-file cards.jsonl
  assent work:claim --feed inbox --thread THREAD --json

You decide in the app or with `assent review`. No command for agents decides for you.
Assent keeps its files in $ASSENT_HOME, or else in your data folder; `assent status` shows where.";

pub fn run(arguments: Vec<OsString>) -> ExitCode {
    let arguments = match tend::translate(&arguments) {
        Ok(arguments) => split_colon(arguments),
        Err(reply) => {
            Terminal { json: true }.say(&reply);
            return reply.exit_code.into();
        }
    };
    let code = match command_for(&arguments).try_get_matches_from(&arguments) {
        Ok(matches) => {
            let terminal = Terminal { json: matches.get_flag("json") };
            match dispatch(&matches, terminal) {
                Ok(reply) => terminal.finish(reply),
                Err(failure) => terminal.complain(failure),
            }
        }
        Err(help) if !help.use_stderr() => help.print().map_or(1, |()| 0),
        Err(error) => {
            let json = arguments.iter().any(|argument| argument == "--json");
            let message = error.to_string();
            let message = message.trim_end().trim_start_matches("error: ");
            if !json
                && error.kind() == clap::error::ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
            {
                error.print().map_or(1, |()| 2)
            } else {
                Terminal { json }.complain(Kind::Invalid.because(message))
            }
        }
    };
    code.into()
}

/// `work:claim` is `work claim`.
fn split_colon(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let at = arguments.iter().skip(1).position(|argument| argument != "--json").map(|at| at + 1);
    if let Some(at) = at
        && let Some((noun, verb)) = arguments[at].to_str().and_then(|word| word.split_once(':'))
    {
        let words = [noun.into(), verb.into()];
        arguments.splice(at..=at, words);
    }
    arguments
}

/// Agents run their verbs often, and describing every other would be a fifth of the work.
fn command_for(arguments: &[OsString]) -> Command {
    let words = arguments.iter().skip(1).map(OsString::as_os_str);
    let words: Vec<_> = words.skip_while(|word| *word == "--json").collect();
    agent::lone_command(&words).map_or_else(command, |noun| bare_root().subcommand(noun))
}

fn bare_root() -> Command {
    let json = Arg::new("json")
        .long("json")
        .global(true)
        .action(ArgAction::SetTrue)
        .display_order(100)
        .help("Print one JSON object, whose `result` says how it went");
    Command::new("assent").arg(json)
}

fn command() -> Command {
    let root = agent::add_commands(bare_root());
    let for_agents = root.get_subcommands().count();
    let root = OwnerCommand::augment_subcommands(root);
    let lines: Vec<String> = (root.get_subcommands())
        .map(|noun| format!("  {:12} {}\n", noun.get_name(), noun.get_about().unwrap_or_default()))
        .collect();
    let (agents, owner) = (lines[..for_agents].concat(), lines[for_agents..].concat());
    root.version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .help_template(format!(
            "{{about}}\n\n{{usage-heading}} {{usage}}\n\nFor you, the owner:\n{owner}\n\
             For agents and scripts:\n{agents}\nOptions:\n{{options}}\n\n{EXAMPLES}\n"
        ))
}

fn dispatch(matches: &ArgMatches, terminal: Terminal) -> Answer {
    agent::run_command(matches, terminal).unwrap_or_else(|| {
        let chosen = OwnerCommand::from_arg_matches(matches);
        chosen.map_err(|error| Kind::Invalid.because(error))?.run(terminal, command)
    })
}
