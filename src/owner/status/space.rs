//! What takes the home's space.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use mac_core::{Store, checkup};
use serde_json::{Value, json};

use crate::console::reply::Failure;
use crate::console::terminal::local_time;
use crate::local::config::{self, Config};
use crate::owner::delete::what_grows;

/// The parts of the home that grow, and their files.
const PARTS: [(&str, &[&str]); 6] = [
    ("database", &["assent.db", "assent.db-wal"]),
    ("backups", &["backups"]),
    ("relay", &["relay.db", "relay.db-wal"]),
    ("logs", &["logs"]),
    ("rejected", &["rejected"]),
    ("data", &["data"]),
];
const SHOWN: usize = 4;
const NEXT_LINE: &str = "\n         ";

/// As JSON, and in words.
pub(super) fn describe(store: &mut Store, config: &Config) -> Result<(Value, String), Failure> {
    let size = |names: &[&str]| names.iter().map(|it| bytes(&store.home().path().join(it))).sum();
    let files = BTreeMap::from(PARTS.map(|(part, names)| (part.to_owned(), size(names))));
    let mut text = format!("{}: {}", megabytes(files.values().sum()), largest(&files));
    let records = checkup::space(store)?;
    if let Some(records) = &records {
        let (at, largest) = (local_time(records.at), largest(&records.bytes));
        text += &format!("{NEXT_LINE}In the database at {at}: {largest}");
    }
    let days = config.retention_days;
    if let Some(kept) = what_grows(config::retention(store, days)?, days) {
        text += &format!("{NEXT_LINE}{kept}");
    }
    let (measured_at, records) = records.map(|it| (it.at, it.bytes)).unzip();
    Ok((json!({ "files": files, "records": records, "measuredAt": measured_at }), text))
}

/// A file that goes meanwhile counts for nothing.
fn bytes(path: &Path) -> u64 {
    match fs::symlink_metadata(path) {
        Ok(folder) if folder.is_dir() => {
            fs::read_dir(path).into_iter().flatten().flatten().map(|it| bytes(&it.path())).sum()
        }
        file => file.map_or(0, |file| file.len()),
    }
}

fn largest(sizes: &BTreeMap<String, u64>) -> String {
    let mut sizes = Vec::from_iter(sizes.iter().filter(|(_, size)| **size > 0));
    sizes.sort_by_key(|(_, size)| Reverse(**size));
    let words =
        sizes.iter().take(SHOWN).map(|(name, size)| format!("{name} {}", megabytes(**size)));
    Vec::from_iter(words).join(", ")
}

fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / 1e6)
}
