//! When a runner is due: wakes, its schedule, backoff and the daily cap.

use std::time::Duration;

use mac_core::command::{Decision, Reason};
use mac_core::runner::{self, Cause, Runner, RunnerState, Setup};
use mac_core::{Fault, limits};
use uuid::Uuid;

use crate::lanes::{agent, requeue};
use crate::screen::Screen;
use crate::world::{THREAD, World};

const NOW: Duration = Duration::ZERO;

fn with_runner(every_minutes: Option<u32>, daily_cap: u32) -> World {
    let mut world = World::with_card();
    let (program, dir) = ("/bin/agent".into(), "/".into());
    let setup = Setup {
        preset: None,
        program,
        arguments: Vec::new(),
        dir,
        search_path: String::new(),
        every_minutes,
        daily_cap,
    };
    world.store.write(|tx| runner::set(tx, &world.feed, &agent("claude"), setup, false)).unwrap();
    world
}

fn current(world: &mut World) -> Runner {
    world.store.read(runner::list).unwrap().remove(0)
}

fn next(world: &mut World) -> Option<(Cause, Duration)> {
    let runner = current(world);
    world.store.read(|tx| runner.next(tx)).unwrap()
}

fn run(world: &mut World, agent: impl FnOnce(&mut World)) {
    let mut runner = current(world);
    world.store.write(|tx| runner.start(tx)).unwrap().expect("a run is due");
    assert_eq!(next(world), None);
    agent(world);
    world.store.write(|tx| runner.finish(tx, None, None)).unwrap();
}

#[test]
fn a_run_waits_out_the_undo_hold_and_never_joins_another_claimant() {
    let mut world = with_runner(None, 10);
    assert_eq!(next(&mut world), None);
    world.decide("a", Screen::approve);
    assert_eq!(next(&mut world), Some((Cause::Wake, limits::UNDO_HOLD)));
    world.claim();
    world.add_work(None, "More").unwrap();
    assert_eq!(next(&mut world), None);
}

#[test]
fn runs_that_ignore_their_work_back_off_until_one_succeeds_or_the_user_retries() {
    let mut world = with_runner(None, 100);
    let id = world.add_work(None, "One").unwrap().id;
    for seconds in [30, 60, 120, 240, 480, 960, 1800, 1800] {
        run(&mut world, |_| {});
        let mut early = current(&mut world);
        assert!(world.store.write(|tx| Ok::<_, Fault>(early.start(tx)?.is_none())).unwrap());
        assert_eq!(next(&mut world), Some((Cause::Wake, Duration::from_secs(seconds))));
        world.pass(Duration::from_secs(seconds));
    }
    run(&mut world, |_| {});
    assert_eq!(current(&mut world).state(world.now()), RunnerState::Failing);
    let retry = requeue(&mut world, &id, "claude");
    world.applies(&retry);
    run(&mut world, |world| {
        let claim = world.claim();
        world.complete(&claim).unwrap();
    });
    assert_eq!(current(&mut world).state(world.now()), RunnerState::Idle);
}

#[test]
fn a_run_that_was_cut_off_leaves_its_successors_claim_alone() {
    let mut world = with_runner(None, 10);
    world.add_work(None, "One").unwrap();
    let mut successors = None;
    run(&mut world, |world| {
        world.pass(Duration::from_secs(1));
        world.bind("a-thread-in-between", true).unwrap();
        world.bind(THREAD, true).unwrap();
        successors = Some(world.claim());
    });
    world.complete(&successors.unwrap()).unwrap();
}

#[test]
fn a_runs_conversation_is_resumed_only_in_the_folder_that_it_ran_in() {
    for (dir, is_resumed) in [("/", true), ("/srv", false)] {
        let mut world = with_runner(None, 10);
        world.add_work(None, "One").unwrap();
        let mut runner = current(&mut world);
        world.store.write(|tx| runner.start(tx)).unwrap().unwrap();
        let setup = Setup { dir: dir.into(), daily_cap: 20, ..runner.setup.clone() };
        world.store.write(|tx| runner::set(tx, &world.feed, &runner.agent, setup, false)).unwrap();
        world.store.write(|tx| runner.finish(tx, Some(Uuid::max()), None)).unwrap();
        assert_eq!(current(&mut world).record.conversation.is_some(), is_resumed);
    }
}

#[test]
fn a_schedule_runs_with_no_work_up_to_the_daily_cap() {
    let (mut world, hour) = (with_runner(Some(60), 2), Duration::from_hours(1));
    for _ in 0..2 {
        assert_eq!(next(&mut world), Some((Cause::Schedule, hour)));
        world.pass(hour);
        run(&mut world, |_| {});
    }
    assert_eq!(current(&mut world).state(world.now()), RunnerState::Capped);
    let id = world.add_work(None, "One").unwrap().id;
    let retry = requeue(&mut world, &id, "claude");
    world.applies(&retry);
    assert_eq!(next(&mut world), Some((Cause::Wake, 23 * hour)));
    world.pass(23 * hour);
    assert_eq!(next(&mut world), Some((Cause::Wake, NOW)));
}

#[test]
fn the_first_task_that_connecting_gives_is_nothing_to_learn_from() {
    let mut world = with_runner(None, 9);
    let setup = current(&mut world).setup;
    let connect =
        |tx: &mac_core::Tx| runner::connect(tx, &world.feed, &agent("claude"), setup, false);
    world.store.write(connect).unwrap();
    let claim = world.claim();
    world.complete(&claim).unwrap();
    let learn = Decision::Learn { feed: world.feed.id.clone(), agreed: true };
    world.refuses(&world.command(learn), Reason::Conflict);
}
