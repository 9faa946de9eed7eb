//! Commands and receipts that travel in rings, and what the Mac does when its connections have died.

use std::time::Duration;

use serde_json::{Value, json};
use test_stack::{Outage, Request};
use wire::device::SealedCommand;

use crate::support::{
    Bell, Command, Mac, Phone, cards, on_both_clouds, project, text, verdict, wait_for, wait_until,
};

on_both_clouds!(a_command_in_a_ring_is_answered_in_a_ring_and_applied_once);

fn carrying(phone: &Phone, commands: &[&SealedCommand]) -> Value {
    let carried =
        |it: &&SealedCommand| json!({ "device": phone.device, "id": it.id, "body": it.body });
    json!({ "commands": commands.iter().map(carried).collect::<Vec<_>>() })
}

/// Once the Mac is listening too, and has seen that the phone is signed in.
fn bell(mac: &Mac, phone: &Phone) -> Bell {
    let anything = Command::new(json!({ "kind": "mark_read", "read": true }), Vec::new());
    assert_eq!(verdict(&phone.send(anything)), "applied");
    wait_until("the Mac's doorbell", || mac.try_sync()["doorbell"] == true);
    phone.session.join(&phone.topic()).unwrap()
}

fn next_receipts(bell: &mut Bell) -> Vec<Value> {
    let receipts = std::iter::repeat_with(|| bell.hear()["payload"]["receipts"].take());
    receipts.filter_map(|list| serde_json::from_value(list).ok()).next().unwrap()
}

fn a_command_in_a_ring_is_answered_in_a_ring_and_applied_once(mac: Mac) {
    let phone = mac.pair();
    let mut bell = bell(&mac, &phone);
    let sealed = phone.seal(&phone.instruct("Sweep."));
    let junk = SealedCommand { id: sealed.id, body: "junk".into() };
    bell.ring_with(carrying(&phone, &[&junk, &sealed, &sealed]));

    let [receipt] = &next_receipts(&mut bell)[..] else { panic!("one receipt was due") };
    let outcome = phone.open_receipt(&sealed, text(&receipt["body"])).unwrap();
    assert_eq!(verdict(&outcome), "applied");
    let late = [sealed];
    phone.submit(&late);
    assert_eq!((phone.outcomes(&late), mac.state("work").len()), (vec![outcome], 1));
}

#[test]
fn a_ring_lets_in_nothing_from_a_phone_whose_user_was_deleted() {
    let project = project();
    let mac = Mac::serving_on(&project);
    let [lost, phone] = [mac.pair(), mac.pair()];
    let [_, mut bell] = [&lost, &phone].map(|phone| bell(&mac, phone));
    project.sql(&format!(
        "delete from auth.users where id = (select auth_user from assent_devices where id = '{}')",
        lost.device
    ));
    for round in 1..=2 {
        bell.ring_with(carrying(&lost, &[&lost.seal(&lost.instruct("From the thief."))]));
        bell.ring_with(carrying(&phone, &[&phone.seal(&phone.instruct("From the owner."))]));
        next_receipts(&mut bell);
        let work = mac.state("work");
        assert!(
            work.len() == round && work.iter().all(|it| it["instruction"] == "From the owner.")
        );
        // Nor does a link that it never gets to open.
        mac.ok(&["device", "relink", &lost.device]);
    }
}

#[test]
fn a_copied_home_that_was_in_step_applies_nothing_from_a_ring() {
    let project = project();
    let mac = Mac::serving_on(&project);
    let phone = mac.pair();
    let mut bell = bell(&mac, &phone);
    mac.while_frozen(|| {
        // As another copy of the home leaves it.
        project.sql("update assent_workspaces set publish_id = gen_random_uuid()");
        bell.ring_with(carrying(&phone, &[&phone.seal(&phone.instruct("For the other."))]));
    });
    wait_until("it to notice", || mac.cloud()["state"] == "forked");
    assert_eq!(mac.state("work").len(), 0);
}

#[test]
fn a_new_prompt_is_rung_for_before_its_publish_is_answered_and_once_more() {
    let project = project();
    let mac = Mac::serving_on(&project);
    mac.ok(&["away"]);
    let phone = mac.pair();
    let mut bell = bell(&mac, &phone);
    project.sql("alter table assent_workspaces add constraint no_publish check (false) not valid");
    let _hook = mac.hook(&mac.shell("make"));
    assert_eq!(next_receipts(&mut bell).len(), 0);
    // Sooner than the Mac's next test of its doorbell.
    assert!(bell.hears_within(Duration::from_secs(15)));
    project.sql("alter table assent_workspaces drop constraint no_publish");
}

#[test]
fn a_prompt_that_found_the_mac_busy_is_published_before_it_polls() {
    let project = project();
    let mac = Mac::serving_on(&project);
    mac.ok(&["away"]);
    let mut bell = bell(&mac, &mac.pair());
    mac.sync();
    project.set_outage(Outage::HangingPublishes);
    project.take_traffic();
    mac.upsert(json!([cards::note("first")]));
    let is_publish = |call: &Request| call.path.ends_with("assent_publish");
    wait_until("a publish", || project.take_traffic().iter().any(is_publish));

    bell.ring();
    let _hook = mac.hook(&mac.shell("make"));
    next_receipts(&mut bell);
    mac.has_record(&[""]);
    project.set_outage(Outage::None);
    assert!(is_publish(&wait_for("a call", || project.take_traffic().into_iter().next())));
}

#[test]
fn a_mac_that_has_slept_connects_afresh_and_polls() {
    let project = project();
    let mac = Mac::serving_on(&project);
    bell(&mac, &mac.pair());
    mac.while_frozen(|| {
        std::thread::sleep(Duration::from_secs(9));
        project.take_traffic();
    });
    let mut paths = Vec::new();
    wait_until("a new socket and a poll", || {
        paths.extend(project.take_traffic().into_iter().map(|request| request.path));
        ["websocket", "assent_poll"].iter().all(|end| paths.iter().any(|path| path.ends_with(end)))
    });
}
