//! One call with more cards than are stored at once.

use mac_core::card::{self, NewCard, Stopped, Stored, Upserted};
use mac_core::digest::Digest;
use mac_core::limits::PART_CARDS;
use mac_core::{Error, feed};
use serde_json::{Value, json};

use crate::world::{FEED, World, with};

/// Enough for several turns, however fast the computer.
const CARDS: usize = 2000;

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
    let last = |field, value| with(note(CARDS), field, value);
    let action = json!({ "label": "Go", "instruction": "Go.", "executor": "missing" });
    let focus = json!({ "updateId": "none", "signalIds": ["none"], "summary": "None" });
    for faulty in [
        last("/proposedAction", action),
        last("/sourceRunIds", json!([world.feed.id.as_str().replace("feed_", "run_")])),
        last("/contextInfluence", focus),
        last("/blocks", json!([{ "type": "image", "sha256": Digest::of_bytes(b"") }])),
    ] {
        let cards = parsed((0..CARDS).map(note).chain([faulty]));
        let stopped = send(&mut world, cards).unwrap_err();
        assert!(!matches!(stopped.cause, Error::Fault(_)), "{stopped}");
        assert_eq!(stopped.to_string(), stopped.cause.to_string());
        assert_eq!(stored(&mut world), 0);
    }
}

#[test]
fn a_fault_in_a_later_part_says_what_is_stored_and_sending_again_finishes_the_job() {
    let mut world = World::new();
    fail_at(&world, CARDS - 1);
    let stopped = send(&mut world, parsed((0..CARDS).map(note))).unwrap_err();
    let count = stored(&mut world);
    let preface = format!("the cards up to number {count} are stored");
    assert!(count > 0 && stopped.to_string().starts_with(&preface), "{stopped}");

    world.sql().execute_batch("DROP TRIGGER fail").unwrap();
    let again = send(&mut world, parsed((0..CARDS).map(note))).unwrap();
    assert_eq!(again.iter().filter(|card| card.change == Upserted::Created).count(), CARDS - count);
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
fn a_feed_that_cannot_take_cards_refuses_any_number() {
    let mut world = World::new();
    assert!(card::upsert_all(&mut world.store, "missing", Vec::new()).is_err());
    world.sql().execute("UPDATE feeds SET archived = 1", []).unwrap();
    assert!(world.store.read(|tx| feed::find(tx, FEED)).unwrap().archived);
    let stopped = send(&mut world, parsed((0..=PART_CARDS).map(note))).unwrap_err();
    assert_eq!([stopped.stored, stored(&mut world)], [0, 0]);
}
