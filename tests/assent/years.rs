//! A home that has been in use for long, through the binary.

use std::fs;
use std::io::Read;

use mac_core::{Home, Store, change};
use reqwest::Method;
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::loopback::{TOKEN, admit, request};
use crate::support::cards::note;
use crate::support::{FEED, Mac, text, wait_for, wait_until};

fn sql(mac: &Mac, sql: &str) {
    let database = Connection::open(mac.home().join("assent.db")).unwrap();
    database.execute_batch(sql).unwrap();
}

fn finish_long_ago(mac: &Mac, keys: &str) {
    let done = "status = 'done', disposition = 'dismissed', updated_at = 0";
    sql(mac, &format!("UPDATE cards SET {done} WHERE key GLOB '{keys}'"));
}

fn long(id: usize) -> Value {
    json!({ "id": id, "title": "Long", "why": "words ".repeat(60_000) })
}

fn items(mac: &Mac, query: &str) -> Value {
    let page = request(Method::GET, mac.address("url"), &format!("/api/items{query}"));
    page.header(TOKEN, admit(mac)).send().unwrap().json().unwrap()
}

#[test]
fn the_page_can_ask_for_what_is_open_alone() {
    let mac = Mac::serving();
    mac.upsert(["open", "done", "queued"].map(note).into_iter().collect());
    mac.ok(&["work", "add", "--feed", FEED, "--card", "queued", "--instruction", "Look."]);
    mac.ok(&["work", "add", "--feed", FEED, "--instruction", "Tidy up."]);
    sql(&mac, "UPDATE cards SET status = 'done', disposition = 'dismissed' WHERE key = 'done'");
    let shown = |query| -> Vec<Value> {
        let page = items(&mac, query);
        assert_eq!(page["more"], false);
        let items = page["deltas"].as_array().unwrap().iter().map(|it| it["item"].clone());
        items.filter(|it| ["feed", "card", "work"].contains(&text(&it["kind"]))).collect()
    };
    let (mut all, open) = (shown(""), shown("?open=true"));
    assert_eq!(all.len(), 6);
    all.retain(|it| it["view"]["title"] != "done");
    assert_eq!((open.len(), open), (5, all));
}

#[test]
fn the_page_loads_what_it_shows_and_a_card_that_comes_back_reaches_it() {
    let mut mac = Mac::serving();
    let mut phone = mac.pair();
    mac.upsert((0..50).map(|n| note(format!("old-{n}"))).chain([note("open")]).collect());
    mac.sync();
    mac.stop();
    mac.ok(&["retention", "off"]);
    finish_long_ago(&mac, "old-*");
    let deltas = |page: &Value| page["deltas"].as_array().unwrap().clone();
    let gone = |page: &Value| deltas(page).iter().filter(|it| it["item"].is_null()).count();
    let titles = |page: &Value| -> Vec<String> {
        let cards = deltas(page).into_iter().filter(|it| it["item"]["kind"] == "card");
        cards.map(|it| text(&it["item"]["view"]["title"]).into()).collect()
    };
    // Retired here. The daemon would retire them too, but might forget them before a page could look.
    let mut store = Store::open(&Home::open(&mac.home()).unwrap()).unwrap();
    let cursor = store.read(change::latest).unwrap();
    store.write(change::retire_finished).unwrap();
    assert_eq!(store.read(|tx| change::since(tx, cursor, 100)).unwrap().len(), 50);
    mac.start();
    mac.upsert(note("latest"));
    mac.sync();

    // The daemon tidies as it starts, and each hour.
    mac.stop();
    mac.start();
    let page =
        wait_for("them to be forgotten", || Some(items(&mac, "")).filter(|it| gone(it) == 0));
    assert!((50..page["latest"].as_i64().unwrap()).contains(&page["forgotten"].as_i64().unwrap()));
    mac.upsert(json!({ "id": "old-7", "title": "Back" }));
    assert_eq!(titles(&items(&mac, "")), ["open", "latest", "Back"]);
    mac.relink(&mut phone);
    phone.wait_until("the three cards", |phone| phone.views("card").len() == 3);
}

#[test]
fn a_large_home_is_checked_by_the_daemon_and_its_state_holds_up_nothing() {
    let mut mac = Mac::with_feed();
    mac.upsert(note("a"));
    let space = |mac: &Mac| mac.ok(&["status"])["space"].take();
    let check = |mac: &Mac, args: &[&str]| mac.run(args)["checks"][2].take();
    assert!(space(&mac)["records"]["cards"].as_u64().unwrap() < 1_000_000);

    // Retired, so that the daemon has nothing to publish.
    mac.upsert(long(0));
    sql(
        &mac,
        "WITH n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50)
         INSERT INTO cards (id, feed, key, status, digest, content_nonce, created_at, updated_at, edits, content)
         SELECT format('card_%020x', i), feed, i, status, digest, '', 0, 0, edits, content FROM n, cards WHERE key = '0';
         UPDATE cards SET retired = 1",
    );
    assert_eq!(space(&mac)["records"], Value::Null);
    mac.start();
    let measured =
        wait_for("the check", || Some(space(&mac)).filter(|it| !it["records"].is_null()));
    assert!(measured["records"]["cards"].as_u64() > Some(18_000_000), "{measured}");
    assert!(measured["files"]["database"].as_u64() > Some(18_000_000), "{measured}");
    assert!(
        text(&check(&mac, &["doctor"])["detail"]).contains("passed SQLite's integrity check at")
    );

    // The reply is far more than a socket holds, so the daemon is still in the middle of it.
    let get = |path| request(Method::GET, mac.address("url"), path).send().unwrap();
    let mut unread = get("/api/state");
    mac.upsert(note("meanwhile"));
    mac.sync();
    let mut state = String::new();
    unread.read_to_string(&mut state).unwrap();
    let state: Value = serde_json::from_str(&state).unwrap();
    assert_eq!((text(&state["result"]), state["cards"].as_array().unwrap().len()), ("ok", 52));
    assert_eq!(get("/api/state?feed=missing").status(), 400);

    assert_eq!(mac.run(&["retention", "compact"])["result"], "conflict");
    mac.stop();
    mac.ok(&["retention", "compact"]);

    // Damage since the daily check is found on request, and is then not forgotten.
    let index = "CREATE INDEX cards_in_review ON cards (key) WHERE status = ''to_review''";
    let spoil = format!("UPDATE sqlite_schema SET sql = '{index}' WHERE name = 'cards_in_review'");
    sql(&mac, &format!("PRAGMA writable_schema = ON; {spoil}"));
    let states = [&["doctor"][..], &["doctor", "--full"], &["doctor"]].map(|it| check(&mac, it));
    assert_eq!(states.each_ref().map(|it| text(&it["state"])), ["ok", "failed", "failed"]);
}

#[test]
fn the_daemon_prunes_by_default_but_not_what_came_from_tend_until_the_user_agrees() {
    let mut mac = Mac::with_feed();
    assert_eq!(mac.ok(&["retention", "show"])["default"], true);
    let cards = mac.folder().join("tend/data/feeds/mail/cards");
    fs::create_dir_all(&cards).unwrap();
    let old =
        json!({ "id": "a", "title": "A", "status": "done", "updatedAt": "2020-01-01T00:00:00Z" });
    fs::write(cards.join("a.json"), old.to_string()).unwrap();
    mac.ok(&["import", "tend", "tend"]);
    assert_eq!(mac.ok(&["retention", "show"])["default"], false);
    assert_eq!(mac.run(&["retention", "default"])["result"], "invalid");
    assert_eq!(mac.run(&["retention", "prune", "--yes"])["result"], "invalid");

    assert_eq!(mac.ok(&["retention", "default", "--yes"])["due"]["cards"], 1);
    mac.start();
    wait_until("the pruning", || mac.state("cards").is_empty());
}

#[test]
fn a_home_that_keeps_its_events_for_good_says_so() {
    let mac = Mac::with_feed();
    let is_told = || {
        [&["status"][..], &["retention", "show"]].map(|args| {
            let printed = mac.command(args).output().unwrap().stdout;
            String::from_utf8(printed)
                .unwrap()
                .contains("`assent retention set 30` deletes them too")
        })
    };
    mac.ok(&["retention", "set", "30"]);
    assert_eq!(is_told(), [false; 2]);
    mac.ok(&["backup", "export", "backup"]);
    mac.ok(&["backup", "import", "backup", "--replace"]);
    assert_eq!(is_told(), [true; 2]);
    mac.ok(&["retention", "set", "30"]);
    assert_eq!(is_told(), [false; 2]);
}

#[test]
fn neither_a_restore_nor_a_failed_change_of_the_setting_turns_retention_on() {
    let mac = Mac::with_feed();
    let is_on = || mac.ok(&["retention", "show"])["default"] == true;
    mac.ok(&["backup", "export", "backup"]);
    assert!(is_on());
    mac.ok(&["backup", "import", "backup", "--replace"]);
    assert!(!is_on());

    let settings = mac.home().join("config.toml");
    fs::write(&settings, "not TOML").unwrap();
    assert_eq!(mac.run(&["retention", "set", "3650"])["result"], "invalid");
    fs::remove_file(settings).unwrap();
    assert!(!is_on());
}
