//! One call with more cards than are stored at once.

use std::sync::Arc;

use mac_core::card::{self, NewCard, Stopped, Stored, Upserted};
use mac_core::digest::Digest;
use mac_core::image::{File, Image, PhoneCopy};
use mac_core::limits::{PART_BYTES, PART_CARDS};
use mac_core::{Error, feed};
use serde_json::{Value, json};

use crate::world::{FEED, World, with};

fn note(id: usize) -> Value {
    json!({ "id": id, "title": "Note" })
}

fn parsed(cards: impl IntoIterator<Item = Value>) -> Vec<NewCard> {
    card::parse(Value::from_iter(cards).to_string().as_bytes()).unwrap()
}

fn send(world: &mut World, cards: Vec<NewCard>) -> Result<Vec<Stored>, Stopped> {
    card::upsert_all(&mut world.store, FEED, cards)
}

fn stored(world: &mut World) -> usize {
    world.state()["cards"].as_array().unwrap().len()
}

fn fail_at(world: &World, id: usize) {
    let trigger = format!(
        "CREATE TRIGGER fail BEFORE INSERT ON cards WHEN new.key = '{id}'
         BEGIN SELECT raise(ABORT, 'the disk is full'); END"
    );
    world.sql().execute_batch(&trigger).unwrap();
}

#[test]
fn they_take_the_write_lock_in_short_turns_and_keep_their_order() {
    const CARDS: usize = 4 * PART_CARDS;
    let mut world = World::new();
    let sent = send(&mut world, parsed((0..CARDS).map(note))).unwrap();
    let effort = world.store.effort();
    assert!(effort.longest_write < effort.steps / 3, "{effort:?}");

    let ids = Vec::from_iter((0..CARDS).map(|id| id.to_string()));
    assert!(sent.iter().map(|card| &card.id).eq(&ids));
    assert!(world.state()["cards"].as_array().unwrap().iter().map(|card| &card["id"]).eq(&ids));
}

#[test]
fn whatever_is_wrong_with_the_last_none_is_stored() {
    let mut world = World::new();
    let last = |field, value| with(note(PART_CARDS), field, value);
    let action = json!({ "label": "Go", "instruction": "Go.", "executor": "missing" });
    let focus = json!({ "updateId": "none", "signalIds": ["none"], "summary": "None" });
    for faulty in [
        last("/proposedAction", action),
        last("/sourceRunIds", json!([world.feed.id.as_str().replace("feed_", "run_")])),
        last("/contextInfluence", focus),
        last("/blocks", json!([{ "type": "image", "sha256": Digest::of_bytes(b"") }])),
    ] {
        let cards = parsed((0..PART_CARDS).map(note).chain([faulty]));
        let stopped = send(&mut world, cards).unwrap_err();
        assert!(!matches!(stopped.cause, Error::Fault(_)), "{stopped}");
        assert_eq!(stopped.to_string(), stopped.cause.to_string());
        assert_eq!(stored(&mut world), 0);
    }
}

#[test]
fn a_fault_in_a_later_part_says_what_is_stored_and_sending_again_finishes_the_job() {
    const CARDS: usize = 2 * PART_CARDS + 2;
    let mut world = World::new();
    fail_at(&world, CARDS - 1);
    let stopped = send(&mut world, parsed((0..CARDS).map(note))).unwrap_err();
    assert_eq!([stopped.stored, stored(&mut world)], [2 * PART_CARDS; 2]);
    assert!(stopped.to_string().starts_with("the cards up to number 2000 are stored"), "{stopped}");

    world.sql().execute_batch("DROP TRIGGER fail").unwrap();
    let again = send(&mut world, parsed((0..CARDS).map(note))).unwrap();
    assert_eq!(again.iter().filter(|card| card.change == Upserted::Created).count(), 2);
    assert_eq!(stored(&mut world), CARDS);
}

#[test]
fn one_part_is_stored_whole_or_not_at_all() {
    let mut world = World::new();
    fail_at(&world, PART_CARDS - 1);
    let stopped = send(&mut world, parsed((0..PART_CARDS).map(note))).unwrap_err();
    assert_eq!([stopped.stored, stored(&mut world)], [0, 0]);
}

#[test]
fn a_part_is_bounded_by_its_text_and_by_its_images() {
    let long = |id| with(note(id), "/why", "a".repeat(PART_BYTES / 10));
    let pictured = |id| with(note(id), "/blocks", json!([{ "type": "image", "path": "a.png" }]));
    let file = |bytes| File { media_type: "image/png".into(), bytes: vec![0; bytes] };
    let copy = PhoneCopy { file: file(1), width: 1, height: 1 };
    let (hash, original) = (Digest::of_bytes(b""), file(PART_BYTES / 10));
    let image = Arc::new(Image { hash, original, copy });

    for mut cards in [parsed((0..12).map(long)), parsed((0..12).map(pictured))] {
        cards.iter_mut().for_each(|card| card.read_images(|_| Ok(image.clone())).unwrap());
        let mut world = World::new();
        fail_at(&world, 11);
        assert_eq!(send(&mut world, cards).unwrap_err().stored, 9);
    }
}

#[test]
fn a_feed_that_cannot_take_cards_refuses_any_number() {
    let mut world = World::new();
    assert!(card::upsert_all(&mut world.store, "missing", Vec::new()).is_err());
    world.sql().execute("UPDATE feeds SET archived = 1", []).unwrap();
    assert!(world.store.read(|tx| feed::find(tx, FEED)).unwrap().archived);
    let stopped = send(&mut world, parsed((0..=PART_CARDS).map(note))).unwrap_err();
    assert_eq!([stopped.stored, stored(&mut world)], [0, 0]);
}
