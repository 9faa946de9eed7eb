//! What time does to prompts: news that was seen at the Mac, and the record's bounds.

use std::thread;
use std::time::Duration;

use mac_core::card::content::Content;
use mac_core::command::{Decision, Precondition};
use mac_core::digest::Digest;
use mac_core::erase::{self, What};
use mac_core::id::CardId;
use mac_core::prompt::{self, Answer, Asker, Fate, NewPrompt, Placing, Topic};
use mac_core::{Fault, card, change, conversation, feed, limits};

use crate::world::World;

fn raise(world: &mut World, topic: Topic, urgent: bool) -> CardId {
    let content = Content { title: "Now?".into(), urgent, ..Content::default() };
    let life = Duration::from_hours(1);
    let new = NewPrompt { content, topic, life, conversation: None, asker: None };
    let placing = Placing { hushed: true, ..Placing::default() };
    world.store.write(|tx| prompt::raise(tx, new, placing)).unwrap()
}

fn ask(world: &mut World) -> (CardId, Asker) {
    let asker = Asker::new(&world.store).unwrap();
    let content = Content { title: "Now?".into(), ..Content::default() };
    let (topic, life) = (Topic::Ask { options: Vec::new() }, Duration::from_hours(1));
    let new = NewPrompt { content, topic, life, conversation: None, asker: Some(&asker) };
    (world.store.write(|tx| prompt::open(tx, new)).unwrap(), asker)
}

#[test]
fn news_is_dropped_only_if_the_user_was_still_at_the_mac_well_after_it() {
    let mut world = World::new();
    let cards = [false, true].map(|urgent| raise(&mut world, Topic::Notice, urgent));
    world.pass(Duration::from_secs(100));
    let mut open_after = |idle_seconds| {
        let look = |tx: &mac_core::Tx| {
            prompt::ring_or_forget(tx, Some(Duration::from_secs(idle_seconds)))?;
            let is_open = |card| prompt::of(tx, card).unwrap().unwrap().ending.is_none();
            Ok::<_, Fault>(cards.each_ref().map(is_open))
        };
        world.store.write(look).unwrap()
    };
    assert_eq!(open_after(90), [true, true]);
    assert_eq!(open_after(5), [false, true]);
}

#[test]
fn setting_the_clock_back_does_not_leave_an_answer_on_its_way() {
    let mut world = World::new();
    let (id, asker) = ask(&mut world);
    let card = world.store.read(|tx| card::get(tx, &id)).unwrap();
    world.feed = world.store.read(|tx| feed::get(tx, &card.feed)).unwrap();
    let answer = Answer::Deny { reason: None };
    let mut deny = world.command(Decision::Answer { feed: card.feed, card: id.clone(), answer });
    deny.preconditions.push(Precondition { subject: id.to_string(), digest: card.digest });
    world.applies(&deny);
    world.store.write(|tx| prompt::settle(tx, &id, Fate::Handed)).unwrap();
    drop(asker);

    world.set_clock(world.now() - Duration::from_hours(1));
    prompt::sweep(&mut world.store).unwrap();
    let ended = world.store.read(|tx| prompt::of(tx, &id)).unwrap().unwrap();
    assert_eq!(ended.fate, Some(Fate::Unknown));
}

#[test]
fn a_request_that_is_left_to_the_mac_during_a_sweep_keeps_its_card() {
    let mut world = World::new();
    let (id, asker) = ask(&mut world);
    let mut daemon = world.connect();
    let leave = |tx: &mac_core::Tx| {
        prompt::leave_to_the_mac(tx, &id, false)?;
        drop(asker);
        // Until this commits, the sweep reads that the request has an asker, and finds none.
        let sweep = thread::spawn(move || prompt::sweep(&mut daemon));
        thread::sleep(Duration::from_millis(300));
        Ok::<_, Fault>(sweep)
    };
    world.store.write(leave).unwrap().join().unwrap().unwrap();
    let left = world.store.read(|tx| prompt::of(tx, &id)).unwrap().unwrap();
    assert_eq!(left.ending, None);
}

#[test]
fn the_app_keeps_the_newest_requests_and_the_mac_keeps_all() {
    let mut world = World::new();
    let ended = |world: &mut World| {
        let card = raise(world, Topic::Ask { options: Vec::new() }, true);
        world.store.write(|tx| prompt::withdraw(tx, &card)).unwrap();
        world.pass(Duration::from_secs(1));
        card
    };
    let cards: Vec<_> = (0..=limits::RECORDED_PROMPTS).map(|_| ended(&mut world)).collect();
    world.store.write(change::retire_finished).unwrap();
    let mut is_retired = |id| world.store.read(|tx| card::get(tx, id)).unwrap().retired;
    assert_eq!([is_retired(&cards[0]), is_retired(&cards[1])], [true, false]);
    assert_eq!(world.store.read(|tx| prompt::record(tx, u32::MAX)).unwrap().len(), cards.len());
}

#[test]
fn a_conversations_first_words_go_with_the_prompts_and_after_two_weeks() {
    let endings: [fn(&mut World); 2] = [
        |world| _ = erase::delete(&mut world.store, &What::Prompts).unwrap(),
        |world| {
            world.pass(limits::FINISHED_LIFE);
            world.store.write(change::retire_finished).unwrap();
        },
    ];
    for end in endings {
        let (mut world, id) = (World::new(), Digest::of(&1));
        let title =
            |world: &mut World| world.store.read(|tx| conversation::of(tx, &id)).unwrap()?.title;
        world.store.write(|tx| conversation::work(tx, &id, Some("Book the clinic"))).unwrap();
        world.store.write(change::retire_finished).unwrap();
        assert_eq!(title(&mut world).as_deref(), Some("Book the clinic"));
        end(&mut world);
        assert_eq!(title(&mut world), None);
    }
}
