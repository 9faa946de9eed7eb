//! `assent delete` and `assent retention`: removing things for good, by name or by age.

use std::fs;
use std::num::NonZeroU16;
use std::time::Duration;

use clap::{Args, Subcommand};
use mac_core::erase::{self, Retention, Tally, What};
use mac_core::{Fault, backup, limits};
use serde_json::json;

use super::consent;
use crate::console::reply::{Answer, Failure, Kind, Reply};
use crate::console::terminal::{Terminal, count, note};
use crate::local::config::{self, Config};
use crate::local::inbox::copies;

const NOT_RECALLED: &str = "Backups and exports still hold it, and nothing that was sent is recalled. \
                            Phones drop it when they next sync.";

/// Delete cards, feeds or history for good
#[derive(Args)]
#[command(after_help = "Open work, and work whose outcome is unknown, is never deleted.\n\n\
                        Example:\n  assent delete card --feed inbox plumber --dry-run")]
pub struct Delete {
    #[command(subcommand)]
    target: Target,
    #[command(flatten)]
    caution: Caution,
}

#[derive(Args, Clone, Copy)]
pub struct Caution {
    /// Only say what would be deleted
    #[arg(long, global = true)]
    dry_run: bool,
    /// Do not ask first
    #[arg(long, global = true)]
    yes: bool,
}

#[derive(Subcommand)]
enum Target {
    /// Cards, with their drafts, work and the evidence that no other card cites
    Card {
        /// The feed's id
        #[arg(long, value_name = "ID")]
        feed: String,
        /// The cards' ids
        #[arg(required = true, value_name = "ID")]
        cards: Vec<String>,
    },
    /// A feed, with all that is in it, its lanes and its runners
    Feed { id: String },
    /// Finished work that has no card
    Work { id: String },
    /// The evidence that one collection recorded. Cards that cite it can no longer be approved
    Run { id: String },
    /// Every question and permission request that has ended, and Assent's copy of conversations
    Prompts,
    /// Every On Your Mind update
    Mind,
    /// Every backup in the home
    Backups,
}

#[derive(Subcommand)]
pub enum RetentionCommand {
    /// Show how long finished things are kept
    Show,
    /// Have the daemon delete all that finished more than DAYS ago, results of external actions included
    #[command(after_help = "Example:\n  assent retention set 90")]
    Set { days: NonZeroU16 },
    /// Use the default retention, which a new home has
    Default {
        /// Do not ask first
        #[arg(long)]
        yes: bool,
    },
    /// Keep everything
    Off,
    /// Delete now what is past its time
    #[command(after_help = "Example:\n  assent retention prune --days 30 --dry-run")]
    Prune {
        /// In place of the setting, this once. It takes the results of external actions too
        #[arg(long)]
        days: Option<NonZeroU16>,
        #[command(flatten)]
        caution: Caution,
    },
    /// Shrink the database's files if much is unused. Stop the daemon first
    Compact,
}

impl Delete {
    pub fn run(self, terminal: Terminal) -> Answer {
        let what = match self.target {
            Target::Card { feed, cards } => What::Cards { feed, cards },
            Target::Feed { id } => What::Feed(id),
            Target::Work { id } => What::Work(id),
            Target::Run { id } => What::Run(id),
            Target::Prompts => What::Prompts,
            Target::Mind => What::Mind,
            Target::Backups => return delete_backups(self.caution, terminal),
        };
        delete(&what, self.caution, terminal)
    }
}

impl RetentionCommand {
    pub fn run(self, terminal: Terminal) -> Answer {
        let mut store = config::store()?;
        let home = store.home().clone();
        // Off in between, so that a failure halfway never leaves a retention that nobody asked for.
        let mut set = |days, is_on| {
            store.write(|tx| Retention::switch(tx, false))?;
            let config = Config::update(&home, |config| config.retention_days = days)?;
            store.write(|tx| Retention::switch(tx, is_on))?;
            Ok::<_, Failure>(config)
        };
        let config = match self {
            Self::Show => Config::load(&home)?,
            Self::Set { days } => set(Some(days), true)?,
            Self::Off => set(None, false)?,
            Self::Default { yes } => {
                let due = erase::preview(&mut config::store()?, &What::Past(Retention::DEFAULT))?;
                if !due.is_empty() {
                    Caution { dry_run: false, yes }.confirm(terminal, &describe(&due))?;
                }
                set(None, true)?
            }
            Self::Prune { days, caution } => {
                let unset = || {
                    Kind::Invalid
                        .because("everything is kept; give --days, or run `assent retention set`")
                };
                let days = days.or(Config::load(&home)?.retention_days);
                let retention = config::retention(&mut store, days)?.ok_or_else(unset)?;
                return delete(&What::Past(retention), caution, terminal);
            }
            Self::Compact if home.has_daemon()? => {
                return Err(Kind::Conflict.because(
                    "this would keep agents and the phone waiting; run `assent service stop` first",
                ));
            }
            Self::Compact => {
                erase::compact(&store)?;
                return Ok(Reply::ok(
                    json!({}),
                    "The database's files hold only what is in it now.",
                ));
            }
        };
        let days = config.retention_days;
        let Some(retention) = config::retention(&mut store, days)? else {
            let text =
                "Everything is kept. With `assent retention default`, old records are deleted.";
            return Ok(Reply::ok(json!({ "days": null, "default": false }), text));
        };
        let in_days = |span: Duration| span.as_secs() / 86_400;
        let what = match days {
            Some(days) => format!(
                "what finished over {} ago, even cards from which an external action was taken",
                count(days.get().into(), "day")
            ),
            None => format!(
                "requests that ended over {} days ago, and all else that finished over {} days ago, \
                 but for cards from which an external action was taken",
                in_days(limits::ENDED_PROMPT_LIFE),
                in_days(limits::HISTORY_LIFE),
            ),
        };
        let due = erase::preview(&mut store, &What::Past(retention))?;
        let mut text = format!("Each day, the daemon deletes {what}. Due now: {}.", describe(&due));
        if let Some(kept) = what_grows(Some(retention), days) {
            text += &format!("\n{kept}.");
        }
        Ok(Reply::ok(json!({ "days": days, "default": days.is_none(), "due": due }), text))
    }
}

/// Says so if the database will never level off, as after an upgrade or a restore.
pub(super) fn what_grows(retention: Option<Retention>, days: Option<NonZeroU16>) -> Option<String> {
    match (retention, days) {
        (None, _) => {
            Some("Everything is kept; `assent retention default` deletes old records".into())
        }
        (Some(retention), Some(days)) if retention.keeps_records() => Some(format!(
            "Old events and decisions are kept; `assent retention set {days}` deletes them too"
        )),
        _ => None,
    }
}

impl Caution {
    fn confirm(self, terminal: Terminal, things: &str) -> Result<(), Failure> {
        if !self.yes && !terminal.json {
            note(&format!("This deletes {things}, and cannot be undone."));
        }
        match self.yes || (!terminal.json && consent::given("Go ahead?")) {
            true => Ok(()),
            false => Err(Kind::Invalid
                .because(format_args!("nothing was deleted; add --yes to delete {things}"))),
        }
    }
}

fn delete(what: &What, caution: Caution, terminal: Terminal) -> Answer {
    let mut store = config::store()?;
    let mut tally = erase::preview(&mut store, what)?;
    let rejected = copies::rejected_with(&mut store, what)?;
    let things = |tally: &Tally| match rejected.len() {
        0 => describe(tally),
        some => format!("{}, {}", describe(tally), count(some, "rejected inbox file")),
    };
    let mut text = if tally.is_empty() {
        "There is nothing to delete.".into()
    } else if caution.dry_run {
        format!("This would delete {}.", things(&tally))
    } else {
        caution.confirm(terminal, &things(&tally))?;
        // The files go first, since nothing would lead to them once the rows had gone.
        copies::blank_taken(store.home())?;
        rejected.iter().try_for_each(|it| fs::remove_dir_all(it).map_err(Fault::file(it)))?;
        tally = erase::delete(&mut store, what)?;
        format!("Deleted {}.\n{NOT_RECALLED}", things(&tally))
    };
    if tally.shared_snapshots > 0 {
        let shared = count(tally.shared_snapshots, "snapshot");
        text.push_str(&format!("\nOther cards rest on the same evidence, which keeps {shared}."));
    }
    Ok(Reply::ok(
        json!({ "dryRun": caution.dry_run, "deleted": tally, "rejectedFiles": rejected.len(), "notice": NOT_RECALLED }),
        text,
    ))
}

fn delete_backups(caution: Caution, terminal: Terminal) -> Answer {
    let home = config::home()?;
    let backups = backup::list(&home)?.len();
    let things = count(backups, "backup");
    let text = if caution.dry_run {
        format!("This would delete {things}.")
    } else {
        caution.confirm(terminal, &things)?;
        backup::delete_all(&home)?;
        format!(
            "Deleted {things}. Copies outside the home remain, and the daemon goes on making one a day."
        )
    };
    Ok(Reply::ok(json!({ "dryRun": caution.dry_run, "deleted": { "backups": backups } }), text))
}

fn describe(tally: &Tally) -> String {
    let parts = [
        (tally.feeds, "feed"),
        (tally.cards, "card"),
        (tally.work, "work item"),
        (tally.snapshots, "snapshot"),
        (tally.run_notes, "collection note"),
        (tally.proposals, "proposal"),
        (tally.mind_updates, "On Your Mind update"),
        (tally.conversations, "conversation"),
        (tally.collecting, "collection record"),
        (tally.events, "event"),
        (tally.commands, "command outcome"),
    ];
    let parts: Vec<String> = parts
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, noun)| count(*number, noun))
        .collect();
    if parts.is_empty() { "nothing".into() } else { parts.join(", ") }
}
