//! `assent requests`: the record of what agents asked, and how each request ended.

use clap::Args;
use mac_core::prompt::{self, Prompt, Seen};
use mac_core::shown::{Audience, Lens};
use mac_core::{Fault, Tx, card};
use serde_json::{Value, json};

use crate::console::reply::Answer;
use crate::console::stream::{long_json, long_text};
use crate::console::terminal::{Terminal, local_time};
use crate::local::config;

/// Show what agents have asked, and what a grant let through, with how each ended
#[derive(Args)]
#[command(
    after_help = "Requests are kept until `assent delete prompts` or `assent retention` removes them.\n\n\
                        Example:\n  assent requests --last 200 --json"
)]
pub struct Requests {
    /// How many of the newest to show
    #[arg(long, value_name = "N", default_value_t = 50)]
    last: u32,
}

impl Requests {
    pub fn run(self, terminal: Terminal) -> Answer {
        let mut store = config::store()?;
        if terminal.json {
            return long_json(&mut store, |tx, out| {
                Ok(out.list("requests", |add| {
                    prompt::each_recorded(tx, self.last, |it| add(describe(tx, &it)?.0))
                })?)
            });
        }
        long_text(&mut store, |tx, out| {
            let mut gap = "";
            prompt::each_recorded(tx, self.last, |it| {
                out.text(std::mem::replace(&mut gap, "\n"))?;
                out.text(&describe(tx, &it)?.1)
            })?;
            Ok(out.text(if gap.is_empty() {
                "No agent has asked for anything yet.\n"
            } else {
                ""
            })?)
        })
    }
}

fn describe(tx: &Tx, prompt: &Prompt) -> Result<(Value, String), Fault> {
    let card = card::get(tx, &prompt.card)?;
    let Seen { title, blocks, prompt } =
        prompt::view(&Lens::new(tx, Audience::Mac)?, &card.content(), prompt);
    let subject = blocks.first().and_then(|block| block.text.as_ref());
    let request = json!({
        "cardUid": card.id, "at": card.created_at, "title": title, "subject": subject,
        "origin": prompt.origin, "outcome": prompt.outcome,
    });
    let (origin, outcome) = (&request["origin"], &request["outcome"]);
    let standing = outcome["text"].as_str().unwrap_or("Waiting for you");
    let mut text = format!("{}  {standing}: {}\n", local_time(card.created_at), title.as_str());
    let grants = outcome["grants"].as_array().into_iter().flatten().map(|granted| {
        let rule = &granted["rule"];
        let [kind, what, scope] = [
            rule.get("reach").unwrap_or(&rule["kind"]),
            rule.get("name").unwrap_or(&rule["command"]),
            &granted["scope"],
        ]
        .map(|part| part.as_str().unwrap_or_default());
        let what = match kind {
            "leading" => format!("commands that start with {what}"),
            "domain" => format!("fetching from {what}"),
            "folder" => format!("reading under {what}"),
            "edits" | "reads" => format!("{kind} in the project"),
            "everything" => "full access".into(),
            _ => what.into(),
        };
        ("Grant", json!(format!("{what} ({scope})")))
    });
    let lines = [
        ("What", request["subject"].clone()),
        ("Project", origin["project"].clone()),
        ("For", origin["conversation"].clone()),
        ("Runner", origin["runner"].clone()),
        ("Subagent", origin["subagent"].clone()),
        ("Answer", outcome["chosen"].clone()),
        ("Reason", outcome["reason"].clone()),
    ];
    for (label, value) in lines.into_iter().chain(grants) {
        // Indented throughout, so that no line of a command can pass for an entry.
        let line =
            value.as_str().map(|it| format!("  {label:9}{}\n", it.replace('\n', "\n           ")));
        text.extend(line);
    }
    Ok((request, text))
}
