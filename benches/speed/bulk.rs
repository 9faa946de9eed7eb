//! How long a prompt takes to reach the cloud while the largest calls run, and their backlog goes out.

use std::fs;
use std::io::Cursor;
use std::process::Stdio;
use std::time::{Duration, Instant};

use image::{ImageFormat, RgbImage};
use mac_core::card::content::Content;
use mac_core::prompt::{self, NewPrompt, Topic};
use mac_core::{Home, Store, change, limits, publication};
use serde_json::{Value, json};

use crate::figure::Figure;
use crate::support::{FEED, Mac, text};
use crate::year::add_source;

/// The longest that a prompt may take.
const MOMENT_SECONDS: f64 = 1.0;
const BETWEEN_PROMPTS: Duration = Duration::from_millis(50);
/// As many as fit in a call, at the largest size.
const LARGEST: usize = 125;

/// Makes a call's files, and gives the contents of `input`.
type Input<'a> = &'a dyn Fn(&Mac) -> Value;

pub fn measure() -> Vec<Figure> {
    eprintln!("Raising prompts during the largest calls");
    let words = |bytes: usize| "Some words. ".repeat(bytes / 12);
    let notes = |count, bytes| {
        Value::from_iter(
            (0..count).map(|id| json!({ "id": id, "title": "Note", "why": words(bytes) })),
        )
    };
    let upsert = ["card", "upsert", "--feed", FEED, "--card-file", "input"];
    let collect = ["source", "record-run", "--feed", FEED, "--source", "mail"];
    let collect = [&collect[..], &["--snapshots-file", "input"]].concat();
    let largest = || notes(LARGEST, limits::CARD_BYTES - 1024);
    let jobs: [(&str, usize, &[&str], Input); 7] = [
        ("small cards", limits::CALL_CARDS, &upsert, &|_| notes(limits::CALL_CARDS, 0)),
        ("3 KB cards", limits::CALL_CARDS, &upsert, &|_| notes(limits::CALL_CARDS, 3000)),
        ("cards with evidence", limits::RUN_SNAPSHOTS, &upsert, &citing),
        ("the largest cards", LARGEST, &upsert, &|_| largest()),
        ("the largest images", 8, &upsert, &pictures),
        ("a collection", 0, &collect, &|_| largest()),
        ("a Tend import", limits::CALL_CARDS, &["import", "tend", "."], &tend_home),
    ];
    Vec::from(jobs.map(|(name, cards, args, input)| {
        let mac = Mac::serving();
        mac.pair();
        add_source(&mut Store::open(&Home::open(&mac.home()).unwrap()).unwrap());
        fs::write(mac.folder().join("input"), input(&mac).to_string()).unwrap();
        prompt_during(&mac, name, args, cards)
    }))
}

/// A card for each item of the largest collection, which an earlier one also had.
fn citing(mac: &Mac) -> Value {
    let items = || 0..limits::RUN_SNAPSHOTS;
    let swept = || {
        let snapshots = Value::from_iter(items().map(|id| json!({ "id": id }))).to_string();
        let record = ["source", "record-run", "--feed", FEED, "--source", "mail", "--snapshots"];
        let run = mac.ok(&[&record[..], &[&snapshots]].concat())["run"]["id"].take();
        mac.ok(&["sweep", "record", "--feed", FEED, "--run", text(&run)]);
        let card =
            |id| json!({ "id": id, "title": "Mail", "sourceRunIds": [run], "evidenceIds": [id] });
        Value::from_iter(items().map(card))
    };
    mac.upsert(swept());
    swept()
}

/// Cards that each show one file of nearly the largest size.
fn pictures(mac: &Mac) -> Value {
    Value::from_iter((0..8).map(|id| {
        let mut png = Cursor::new(Vec::new());
        RgbImage::new(8, 8).write_to(&mut png, ImageFormat::Png).unwrap();
        let (mut png, path) = (png.into_inner(), format!("{id}.png"));
        png.resize(picture::FILE_BYTES - 4096, id);
        fs::write(mac.folder().join(&path), png).unwrap();
        json!({ "id": id, "title": "Picture", "blocks": [{ "type": "image", "path": path }] })
    }))
}

/// With open cards alone.
fn tend_home(mac: &Mac) -> Value {
    let cards = mac.folder().join("data/feeds/old/cards");
    fs::create_dir_all(&cards).unwrap();
    for id in 0..limits::CALL_CARDS {
        let card = json!({ "id": id.to_string(), "title": "Note", "status": "to_review_new" });
        fs::write(cards.join(format!("{id}.json")), card.to_string()).unwrap();
    }
    Value::Null
}

/// The slowest of the prompts that are raised until the command has ended and the cloud has all of it.
pub fn prompt_during(mac: &Mac, name: &str, args: &[&str], cards: usize) -> Figure {
    mac.sync();
    let mut store = Store::open(&Home::open(&mac.home()).unwrap()).unwrap();
    let (began, mut slowest, mut end) = (Instant::now(), Duration::ZERO, None);
    let mut running = mac.command(args).stdout(Stdio::null()).spawn().unwrap();
    loop {
        slowest = slowest.max(publish_prompt(&mut store));
        if let Some(status) = running.try_wait().unwrap() {
            assert!(status.success(), "{name}");
            let (took, last) =
                *end.get_or_insert_with(|| (began.elapsed(), store.read(change::latest).unwrap()));
            if store.read(publication::load).unwrap().progress.cursor >= last {
                let basis = format!("it took {took:.1?}, and {:.1?} with sync", began.elapsed());
                let figure =
                    Figure::new(format!("a prompt during {name}, s"), cards, slowest.as_secs_f64());
                return figure.because(basis).at_most(MOMENT_SECONDS);
            }
        }
        std::thread::sleep(BETWEEN_PROMPTS);
    }
}

/// From before it asks for the write lock, until the daemon knows that the cloud has it.
fn publish_prompt(store: &mut Store) -> Duration {
    let content = Content { title: "Finished".into(), ..Content::default() };
    let life = Duration::from_hours(1);
    let new = NewPrompt { content, topic: Topic::Notice, life, conversation: None, asker: None };
    let began = Instant::now();
    let card = store.write(|tx| prompt::open(tx, new)).unwrap();
    while store.read(|tx| publication::published(tx, card.as_str())).unwrap().is_none() {
        assert!(began.elapsed() < Duration::from_mins(5), "the prompt is published");
        std::thread::sleep(Duration::from_millis(5));
    }
    let took = began.elapsed();
    store.write(|tx| prompt::withdraw(tx, &card)).unwrap();
    took
}
