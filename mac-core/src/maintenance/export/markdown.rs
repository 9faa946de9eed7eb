//! The export's pages. What agents and sources wrote stays text: it makes no link, image or HTML.

use std::fmt::Write;
use std::io::{BufWriter, Write as _};
use std::path::Path;

use serde_json::{Value, json};

use crate::agents::mind;
use crate::cards::card::{self, Card};
use crate::cards::provenance;
use crate::disclosure::shown::{Audience, Lens};
use crate::feeds::document::{self, Document};
use crate::feeds::feed::{self, Feed};
use crate::permissions::prompt;
use crate::queue::work::{self, Work};
use crate::storage::home;
use crate::storage::id::DocumentId;
use crate::{Fault, Tx};

pub(super) fn write(tx: &Tx, folder: &Path) -> Result<(), Fault> {
    let mut index = format!(
        "# Assent export\n\nMade at {}. The pages are for reading; `json/` has every row, evidence and \
         earlier revisions included.\n\n",
        tx.now
    );
    for feed in feed::all(tx)? {
        let path = |stem: &str| format!("feeds/{stem}.md");
        let name =
            path(&feed::unused_key(&feed.key, |stem| Ok(!folder.join(path(stem)).exists()))?);
        write_feed(tx, &feed, &folder.join(&name))?;
        let _ = writeln!(index, "- [{}]({name})", line(&feed.settings.name));
    }
    section(
        &mut index,
        "Policy for every feed",
        &document::get(tx, &DocumentId::workspace_policy())?,
    );
    for update in mind::recent(tx, u32::MAX)? {
        let _ = write!(
            index,
            "\n## On your mind, {}\n\n{}",
            update.published_at,
            quote(&update.summary)
        );
    }
    home::write_private(&folder.join("README.md"), index.as_bytes())
}

/// A card at a time, since a feed may have years of them.
fn write_feed(tx: &Tx, feed: &Feed, path: &Path) -> Result<(), Fault> {
    let archived = if feed.archived { " (archived)" } else { "" };
    let mut page = format!("# {}{archived}\n", line(&feed.settings.name));
    section(&mut page, "Purpose", &document::get(tx, &DocumentId::purpose(&feed.id))?);
    section(&mut page, "Policy", &document::get(tx, &DocumentId::policy(&feed.id))?);
    for source in document::sources(tx, &feed.id)? {
        let name = source.contents.access.as_ref().map_or("", |access| &access.name);
        section(&mut page, &format!("Source: {}", line(name)), &source);
    }

    let mut file = BufWriter::new(home::create_private(path)?);
    let mut pour = |page: &mut String| {
        file.write_all(std::mem::take(page).as_bytes()).map_err(Fault::file(path))
    };
    card::each(tx, &feed.id, |card| {
        describe_card(tx, &mut page, &card)?;
        work::of_card(tx, &card.id)?.iter().for_each(|work| describe_work(&mut page, work));
        pour(&mut page)
    })?;
    let loose = work::loose_in(tx, &feed.id)?;
    if !loose.is_empty() {
        page.push_str("\n## Work with no card\n");
    }
    for id in loose {
        work::any(tx, &id)?.iter().for_each(|work| describe_work(&mut page, work));
        pour(&mut page)?;
    }
    pour(&mut page)?;
    file.flush().map_err(Fault::file(path))
}

fn section(page: &mut String, heading: &str, document: &Document) {
    if !document.contents.text.is_empty() {
        let _ = write!(page, "\n## {heading}\n\n{}", quote(&document.contents.text));
    }
}

fn describe_card(tx: &Tx, page: &mut String, card: &Card) -> Result<(), Fault> {
    let content = card.content();
    let state =
        card.disposition.map_or(card.status.to_string(), |how| how.to_string()).replace('_', " ");
    let _ = write!(
        page,
        "\n## {}\n\nCard {}: {state}. Made {}, last changed {}.\n",
        line(&content.title),
        line(&card.key),
        card.created_at,
        card.updated_at
    );
    for text in [&content.eyebrow, &content.why].into_iter().flatten() {
        let _ = write!(page, "\n{}", quote(text));
    }
    for block in &content.blocks {
        let mut fields = json!(block);
        let kind = fields["type"].as_str().unwrap_or_default().replace('_', " ");
        if let Some(fields) = fields.as_object_mut() {
            fields.retain(|name, _| !["id", "type", "label", "editable"].contains(&name.as_str()));
        }
        let _ = write!(
            page,
            "\n### {}\n\n{}",
            line(block.label.as_ref().unwrap_or(&kind)),
            quote(&spell(&fields))
        );
    }
    if let Some(prompt) = prompt::of(tx, &card.id)?
        && let Some(outcome) = prompt.outcome(&mut Lens::new(tx, Audience::Mac)?)
    {
        let answer = json!({ "outcome": outcome.text, "given": prompt.ending });
        let _ = write!(page, "\n### Answer\n\n{}", quote(&spell(&answer)));
    }
    if let Some(held) = provenance::of(tx, &card.id)? {
        let runs: Vec<String> = held.citation.runs.iter().map(|run| format!("`{run}`")).collect();
        let _ = writeln!(
            page,
            "\nIts evidence is in `json/snapshots.json`, under {}.",
            runs.join(", ")
        );
    }
    Ok(())
}

fn describe_work(page: &mut String, work: &Work) {
    let [kind, status] =
        [work.kind.to_string(), work.status.to_string()].map(|word| word.replace('_', " "));
    let _ = write!(
        page,
        "\n### Work: {kind}, {status}\n\nAsked for by the {} at {}.\n",
        work.requested_by, work.created_at
    );
    let approved = work.snapshot.as_ref().and_then(|snapshot| snapshot.artifact.as_ref()?.draft());
    let parts = [
        ("Instruction", Some(work.instruction.as_str())),
        ("Approved text", approved),
        ("Result", work.result.as_deref()),
        ("Error", work.error.as_deref()),
    ];
    for (label, text) in parts {
        if let Some(text) = text.filter(|text| !text.is_empty()) {
            let _ = write!(page, "\n{label}:\n\n{}", quote(text));
        }
    }
}

/// Any value as lines of text. A field that is plainly the text itself goes without its name.
fn spell(value: &Value) -> String {
    let lines: Vec<String> = match value {
        Value::String(text) => return text.clone(),
        Value::Array(items) => items.iter().map(|item| format!("• {}", spell(item))).collect(),
        Value::Object(fields) => (fields.iter().filter(|(_, value)| !value.is_null()))
            .map(|(name, value)| match name.as_str() {
                "text" | "value" | "label" | "items" | "kind" => spell(value),
                _ => format!("{name}: {}", spell(value)),
            })
            .collect(),
        other => return other.to_string(),
    };
    lines.join("\n")
}

fn line(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.trim().chars() {
        if "\\`*_[]<>#&~|".contains(c) {
            escaped.push('\\');
        }
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    escaped
}

/// A fenced block keeps every line as it is, and its fence is longer than any inside it.
fn quote(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{}\n{fence}\n", text.trim_end())
}
