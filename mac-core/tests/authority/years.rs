//! What must not cost more as history grows. Cost is counted in SQLite's steps.

use std::time::Duration;

use mac_core::card::content::Content;
use mac_core::claim::{self, Claimed, Proof, Report};
use mac_core::command::{self, Command, Decision, Origin, Outcome, Precondition};
use mac_core::digest::Digest;
use mac_core::erase::{self, What};
use mac_core::evidence::sweep::{self, NewSweep};
use mac_core::feed::{self, Settings};
use mac_core::id::AgentName;
use mac_core::prompt::{self, NewPrompt, Topic};
use mac_core::publication::Progress;
use mac_core::remote::{self, ProjectAccess};
use mac_core::store::Effort;
use mac_core::{
    Error, Store, Tx, alert, card, change, device, evidence, executor, lane, limits, publication,
    state, work,
};
use serde_json::{Value, json};

use crate::alerts::{settings, subscribed, told_after};
use crate::collector::{citing, item, new_run};
use crate::gateway::post;
use crate::screen::Screen;
use crate::world::{FEED, THREAD, World, reply};

/// What `job` costs on a connection of its own.
fn effort<T>(world: &World, job: impl FnOnce(&mut Store) -> T) -> Effort {
    let mut store = world.connect();
    job(&mut store);
    store.effort()
}

fn put(tx: &Tx, feed: &feed::Feed, card: Value) -> Result<card::Card, Error> {
    let new = card::parse(card.to_string().as_bytes())?.remove(0);
    Ok(card::get(tx, &card::upsert(tx, feed, new)?.0)?)
}

impl World {
    /// Finished cards, each with a run, a sweep, feedback, work, wakes and commands.
    pub fn add_history(&mut self, cards: usize) {
        let (feed, blank) = (self.feed.clone(), self.instruct_feed(""));
        let add = |tx: &Tx, id: String| {
            let decide = |decision, card: &card::Card| {
                let mut command = Command { id: tx.env.uuid(), decision, ..blank.clone() };
                let digest = card::get(tx, &card.id).unwrap().digest;
                command.preconditions.push(Precondition { subject: card.id.to_string(), digest });
                let outcome = command::apply(tx, Origin::Desktop, &command, &Digest::of(&command));
                assert!(matches!(outcome, Ok(Some(Outcome::Applied { .. }))), "{outcome:?}");
            };
            let finish = |report| {
                let Claimed::Work { work, token, .. } = claim::claim(tx, &feed, THREAD)? else {
                    panic!("there is work");
                };
                claim::report(
                    tx,
                    &Proof { feed: FEED, work: work.id.as_str(), token: &token },
                    report,
                )
            };
            let run = evidence::record(tx, &feed, new_run(json!([item(&id, "Old news")])))?.id;
            let swept = NewSweep { runs: vec![run.to_string()], supersede: Vec::new() };
            let sweep = Some(sweep::record(tx, &feed, &swept)?.id);
            let card = put(tx, &feed, citing(&id, &run))?;
            let (cards, text) = (vec![card.id.clone()], "Fewer.".to_owned());
            decide(Decision::Feedback { feed: feed.id.clone(), sweep, cards, text }, &card);
            finish(Report::Fail { error: "No.".into() })?;
            decide(Decision::Dismiss { feed: feed.id.clone(), card: card.id.clone() }, &card);
            work::add(tx, &feed, None, "Tidy up.")?;
            finish(Report::Complete { result: None }).map(drop)
        };
        let history = |tx: &Tx| (0..cards).try_for_each(|n| add(tx, format!("old-{n}")));
        self.store.write(history).unwrap();
    }
}

#[test]
fn reading_or_deleting_one_card_costs_the_same_whatever_came_before_or_after() {
    let costs = |history| {
        let mut world = World::with_source();
        let run = world.collect(json!([item("a", "Tuesday?")]));
        world.upsert(citing("a", &run));
        let claim = world.approve_and_claim("a");
        world.verify(&claim).and_then(|_| world.complete(&claim)).unwrap();
        world.add_history(history);
        // Otherwise the deletion would also have the history's pages to clear.
        erase::compact(&world.store).unwrap();

        let read = effort(&world, |store| {
            let state = json!(store.read(|tx| state::read_card(tx, None, "a")).unwrap());
            assert_eq!([&state["cards"][0]["id"], &state["work"][0]["cardId"]], ["a", "a"]);
            assert_eq!(state["events"][0]["kind"], "work_completed");
        });
        let what = What::Cards { feed: FEED.into(), cards: vec!["a".into()] };
        let preview = effort(&world, |store| erase::preview(store, &what).unwrap());
        let delete = effort(&world, |store| {
            assert_eq!(erase::delete(store, &what).unwrap().snapshots, 1);
        });
        [read.steps, preview.steps, delete.longest_write]
    };
    let (young, old) = (costs(1), costs(60));
    // A search takes a step more or less by where its row lies. A scan takes several for each row.
    assert!(young.iter().zip(old).all(|(young, old)| old < young + 60), "{young:?} {old:?}");
}

#[test]
fn changing_who_or_what_is_trusted_reads_no_history() {
    let costs = |history| {
        let mut world = World::with_source();
        world.add_history(history);
        let sql = "UPDATE events SET device = ? WHERE actor = 'user'";
        assert!(world.sql().execute(sql, [world.phone.to_string()]).unwrap() > history);
        world.sql().execute("UPDATE work SET news = 0", []).unwrap();
        world.pass(limits::FINISHED_LIFE * 2);
        world.upsert(reply("a"));
        world.decide("a", Screen::approve);
        let publish = |tx: &Tx| {
            change::retire_finished(tx)?;
            let cursor = change::latest(tx)?;
            publication::update(tx, |record| record.progress.cursor = cursor)
        };
        world.store.write(publish).unwrap();

        let folder = tempfile::tempdir().unwrap();
        let jobs: [&dyn Fn(&Tx); 4] = [
            &|tx| {
                let agent = AgentName::parse("codex").unwrap();
                lane::bind(tx, &world.feed, "another-long-thread", agent, false).unwrap();
            },
            &|tx| executor::register(tx, &[post()]).unwrap(),
            &|tx| {
                drop(
                    remote::set_project(tx, folder.path(), ProjectAccess::Hidden).unwrap().unwrap(),
                )
            },
            &|tx| {
                device::revoke(tx, world.phone).unwrap();
                assert_eq!(device::trail(tx, world.phone).unwrap().withdrawn.len(), 1);
            },
        ];
        jobs.map(|job| {
            let write = |store: &mut Store| {
                store.write(|tx| {
                    job(tx);
                    Ok::<_, Error>(())
                })
            };
            effort(&world, |store| write(store).unwrap()).steps
        })
    };
    let (young, old) = (costs(1), costs(60));
    assert!(young.iter().zip(old).all(|(young, old)| old < young + 60), "{young:?} {old:?}");
}

#[test]
fn looking_for_prompts_to_publish_or_cards_to_retire_reads_no_history() {
    let costs = |history| {
        let mut world = World::with_source();
        world.add_history(history);
        let raise = |tx: &Tx| {
            let content = Content { title: "Finished".into(), ..Content::default() };
            let (topic, life) = (Topic::Notice, Duration::from_hours(1));
            prompt::open(tx, NewPrompt { content, topic, life, conversation: None, asker: None })
        };
        for _ in 0..history {
            world.store.write(|tx| Ok::<_, Error>(prompt::withdraw(tx, &raise(tx)?)?)).unwrap();
        }
        let open = world.store.write(raise).unwrap();
        let progress = Progress { prompts: vec![(open.to_string(), 1)], ..Progress::default() };
        let look = |store: &mut Store| store.read(|tx| prompt::unpublished(tx, &progress));
        world.pass(limits::FINISHED_LIFE * 2);
        world.sql().execute("UPDATE work SET news = 0", []).unwrap();
        change::retire_in_turns(&mut world.store).unwrap();
        [
            effort(&world, |store| assert_eq!(look(store).unwrap().len(), 2)).steps,
            effort(&world, |store| change::retire_in_turns(store).unwrap()).steps,
        ]
    };
    let (young, old) = (costs(1), costs(60));
    assert!(young.iter().zip(old).all(|(young, old)| old < young + 60), "{young:?} {old:?}");
}

#[test]
fn weeks_of_finished_cards_leave_the_projection_in_short_turns() {
    let mut world = World::new();
    let notes = Value::from_iter((0..2200).map(|id| json!({ "id": id, "title": "Note" })));
    let notes = card::parse(notes.to_string().as_bytes()).unwrap();
    card::upsert_all(&mut world.store, FEED, notes).unwrap();
    world.sql().execute("UPDATE cards SET status = 'done', disposition = 'dismissed'", []).unwrap();
    world.pass(limits::FINISHED_LIFE * 2);

    let effort = effort(&world, |store| change::retire_in_turns(store).unwrap());
    assert!(effort.longest_write < effort.steps / 2, "{effort:?}");
    assert!(world.card("0").retired && world.card("2199").retired);
}

#[test]
fn alerts_that_cannot_be_told_yet_are_not_read_at_each_change() {
    // One home, since a search's steps depend on the order of the feeds' random ids.
    let mut world = subscribed();
    let muted = world.store.write(|tx| feed::create(tx, "muted", Settings::named("M"))).unwrap();
    world.applies(&settings(&world, "mutedFeeds", json!([muted.id])));
    let look = |world: &World, resting: &[_]| {
        let effort = effort(world, |store| {
            let schedule = store.read(|tx| alert::schedule_without(tx, &world.filter, resting));
            assert!(schedule.unwrap().due.is_empty());
        });
        effort.steps
    };
    let [few, many] = [0..2, 2..50].map(|ids| {
        let fill = |tx: &Tx| {
            let each = ids.flat_map(|id| [(&muted, id), (&world.feed, id)]);
            each.map(|(feed, id)| put(tx, feed, reply(&id.to_string())))
                .try_for_each(|it| it.map(drop))
        };
        world.store.write(fill).unwrap();
        (look(&world, &[]), look(&world, &[world.phone]))
    });
    assert_eq!(few, many);
    world.pass(Duration::from_hours(1));
    assert_eq!(look(&world, &[world.phone]), few.1);
    assert_eq!(told_after(&mut world, Duration::ZERO).unwrap().count, 50);
}

#[test]
fn an_upgrade_indexes_the_citations_and_targets_that_are_already_there() {
    let mut world = World::with_source();
    world.add_history(2);
    world.applies(&world.command(Decision::Learn { feed: world.feed.id.clone(), agreed: true }));
    let database = world.sql();
    let rows = |table: &str| -> Vec<(String, String)> {
        let mut all = database.prepare(&format!("SELECT * FROM {table} ORDER BY 1, 2")).unwrap();
        all.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect()
    };
    let migration = include_str!("../../../migrations/0011_years.sql");
    for table in ["cited_runs", "mentions"] {
        let written = rows(table);
        let fill =
            migration.split(';').find(|sql| sql.contains(&format!("INTO {table} "))).unwrap();
        database.execute_batch(&format!("DELETE FROM {table}; {fill}")).unwrap();
        assert!(written.len() >= 2 && rows(table) == written, "{table}");
    }
}
