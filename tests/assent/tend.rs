//! Coming from Tend: importing a home laid out as Tend's is, and Tend's spelling of the verbs.

mod commands;
mod fields;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use mac_core::{Home, Store};
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::{Command, Mac, cards, text, verdict};

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let of = |path: PathBuf| match path.is_dir() {
        true => files(&path),
        false => BTreeMap::from([(path.clone(), fs::read(path).unwrap())]),
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| of(entry.unwrap().path())).collect()
}

fn old_card(id: &str, status: &str) -> Value {
    let mut card = cards::reply(id, "Thanks.");
    let extra = json!({ "feedId": "mail", "status": status, "sourceRunIds": ["run-1"], "history": [], "createdAt": "2026-03-01T09:00:00.000Z" });
    card.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    card
}

/// Files only, with `token` on every piece of work and pasted into an answer.
fn tend_home(mac: &Mac, token: &str) -> PathBuf {
    let work = |card: &str, kind: &str, status: &str| {
        json!({
            "id": format!("work-{card}"), "cardId": card, "kind": kind, "status": status, "instruction": format!("About {card}"),
            "capabilityToken": token, "response": format!("Done with {token}"), "createdAt": "2026-03-02T09:00:00.000Z",
        })
    };
    let source = json!({ "id": "gmail", "name": "Gmail", "filename": "gmail.md", "checkpointFilename": "gmail.json", "summary": "" });
    let mut contents = vec![
        ("workspace.json".to_owned(), json!({ "feedIds": ["mail"] }).to_string()),
        ("global-policy.md".into(), "\u{feff}Be brief.\r\n".into()),
        ("archived-feeds/old-1/feed.json".into(), "{}".into()),
    ];
    let mut add = |name: &str, text: String| contents.push((format!("feeds/mail/{name}"), text));
    add("feed.json", json!({ "id": "mail", "name": "Mail", "purpose": "Keep up.", "defaultCleanup": "Archive it." }).to_string());
    add("policy.md", "No newsletters.".into());
    add("sources.json", json!([source]).to_string());
    add("sources/gmail.md", "Read new mail.".into());
    add("checkpoints/gmail.json", json!({ "cursor": 42 }).to_string());
    add("events.jsonl", "{}\n".into());
    add("cards/cut-short.json", "{\"id\": ".into());
    add("cards/no-id.json", json!({ "title": "No id" }).to_string());
    for (id, status, kind, its_status) in [
        ("sent", "done", "execute_approved_action", "completed"),
        ("approved", "queued", "execute_approved_action", "queued"),
        ("begun", "working", "execute_approved_action", "working"),
        ("asked", "working", "instruction", "working"),
    ] {
        add(&format!("cards/{id}.json"), old_card(id, status).to_string());
        add(&format!("work/{id}.json"), work(id, kind, its_status).to_string());
    }
    let home = mac.folder().join("tend");
    for (name, text) in contents {
        let path = home.join("data").join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }
    home
}

fn import(mac: &Mac, home: &Path) -> Value {
    mac.ok(&["import", "tend", home.to_str().unwrap()])
}

#[test]
fn a_home_comes_over_unchanged_with_no_usable_approval_and_no_token() {
    let (mac, token) = (Mac::new(), uuid::Uuid::new_v4().to_string());
    let home = tend_home(&mac, &token);
    let before = files(&home);
    let report = import(&mac, &home);
    assert_eq!(files(&home), before);
    let counts = ["feeds", "policies", "sources", "cards", "work", "approvalsReturned"]
        .map(|key| &report[key]);
    assert_eq!(counts, [1, 2, 1, 4, 4, 2]);
    let skipped = report["skipped"].to_string();
    assert!(
        ["old-1", "cut-short.json", "card with no id", "audit events"]
            .iter()
            .all(|part| skipped.contains(part)),
        "{skipped}"
    );

    let feed = mac.ok(&["inspect", "--feed", "mail"]);
    let documents = ["purpose", "policy", "workspacePolicy"].map(|name| text(&feed[name]["text"]));
    assert_eq!(documents, ["Keep up.", "No newsletters.", "Be brief.\n"]);
    assert_eq!(
        (&feed["sources"][0]["text"], &feed["sources"][0]["checkpoint"]),
        (&json!("Read new mail."), &json!({ "cursor": 42 }))
    );
    assert_eq!(
        ["sent", "approved", "begun", "asked"].map(|id| mac.card(id)["status"].take()),
        ["done", "to_review", "blocked", "queued"]
    );
    assert_eq!(mac.card("sent")["createdAt"], "2026-03-01T09:00:00.000Z");
    assert!(
        mac.state("work").iter().any(|work| work["status"] == "completed"
            && work["result"] == "Done with [capability token]")
    );
    for (path, bytes) in files(&mac.home()) {
        assert!(!String::from_utf8_lossy(&bytes).contains(&token), "{}", path.display());
    }

    mac.ok(&["feed", "bind", "--feed", "mail", "--thread", "new", "--agent", "claude"]);
    let claim = ["work", "claim", "--feed", "mail", "--thread", "new"];
    let only = mac.ok(&claim);
    assert_eq!(only["work"]["instruction"], "About asked");
    mac.ok(&[
        "work",
        "complete",
        "--feed",
        "mail",
        "--work",
        text(&only["work"]["id"]),
        "--token",
        text(&only["capabilityToken"]),
    ]);
    assert_eq!(mac.run(&claim)["result"], "idle");
}

#[test]
fn a_repeat_adds_only_what_is_new_and_undoes_no_decision() {
    let mut mac = Mac::new();
    let home = tend_home(&mac, "unused-token");
    import(&mac, &home);
    mac.start();
    let phone = mac.pair();
    let work =
        phone.views("work").into_iter().find(|work| work["status"] == "outcome_unknown").unwrap();
    let feed = phone.views("feed")[0];
    let seen = [feed, work].map(|view| json!({ "subject": view["id"], "digest": view["digest"] }));
    let settle =
        json!({ "kind": "settle", "feed": feed["id"], "work": work["id"], "happened": true });
    assert_eq!(verdict(&phone.send(Command::new(settle, seen.into()))), "applied");

    let before = mac.ok(&["state"]);
    assert_eq!(import(&mac, &home)["cards"], 0);
    assert_eq!(mac.ok(&["state"]), before);
    fs::write(
        home.join("data/feeds/mail/cards/late.json"),
        old_card("late", "to_review_new").to_string(),
    )
    .unwrap();
    assert_eq!(import(&mac, &home)["cards"], 1);
    assert_eq!(mac.card("begun")["status"], "done");
}

#[test]
fn many_cards_open_or_finished_take_the_write_lock_in_short_turns() {
    const CARDS: usize = 800;
    let mac = Mac::new();
    let home = tend_home(&mac, "a made-up token");
    for number in 0..CARDS {
        let (id, status) = (format!("old-{number}"), ["done", "to_review_new"][number % 2]);
        let work = json!({ "id": id, "cardId": id, "kind": "instruction", "status": "completed" });
        for (folder, record) in [("cards", old_card(&id, status)), ("work", work)] {
            let path = home.join(format!("data/feeds/mail/{folder}/{id}.json"));
            fs::write(path, record.to_string()).unwrap();
        }
    }
    let mut store = Store::open(&Home::open(&mac.home()).unwrap()).unwrap();
    let report = mac_core::import::tend(&mut store, &home).unwrap();
    assert_eq!((report.cards, report.work), (CARDS + 4, CARDS + 4));
    let effort = store.effort();
    assert!(effort.longest_write < 150_000 && effort.steps > 450_000, "{effort:?}");
}

#[test]
fn an_import_that_is_cut_short_leaves_no_card_without_the_work_begun_on_it() {
    let mac = Mac::new();
    let home = tend_home(&mac, "a made-up token");
    let earlier =
        json!({ "id": "earlier", "cardId": "begun", "kind": "instruction", "status": "completed" });
    fs::write(home.join("data/feeds/mail/work/earlier.json"), earlier.to_string()).unwrap();
    let listed = |part, field: &str| {
        Vec::from_iter(mac.state(part).iter().map(|it| text(&it[field]).to_owned()))
    };
    assert!(listed("cards", "id").is_empty());
    let database = Connection::open(mac.home().join("assent.db")).unwrap();
    let fail = "CREATE TRIGGER fail BEFORE INSERT ON work WHEN new.instruction = 'About begun'
                BEGIN SELECT raise(ABORT, 'the disk is full'); END";
    database.execute_batch(fail).unwrap();
    assert_eq!(mac.run(&["import", "tend", home.to_str().unwrap()])["result"], "error");
    assert_eq!([listed("cards", "id"), listed("work", "cardId")], [["sent"], ["sent"]]);
    assert_eq!(mac.ok(&["retention", "show"])["default"], false);

    database.execute_batch("DROP TRIGGER fail").unwrap();
    import(&mac, &home);
    assert_eq!(listed("work", "cardId"), ["sent", "approved", "begun", "begun", "asked"]);
}

#[test]
fn the_database_wins_over_its_mirror_even_while_its_log_is_unmerged() {
    let mac = Mac::new();
    let home = tend_home(&mac, "unused-token");
    let database = Connection::open(home.join("attention.db")).unwrap();
    database
        .execute_batch(
            "PRAGMA journal_mode = WAL;
             CREATE TABLE cards (id TEXT, feed_id TEXT, payload_json TEXT);
             CREATE TABLE text_documents (key TEXT, content_text TEXT);
             CREATE TABLE source_recipes (feed_id, source_id, name, content_text, checkpoint_json);
             INSERT INTO text_documents VALUES ('feeds/mail/policy.md', 'Only people.');
             INSERT INTO source_recipes VALUES ('mail', 'gmail', 'Gmail', 'Read starred mail.', '{\"cursor\": 50}');",
        )
        .unwrap();
    database
        .execute(
            "INSERT INTO cards VALUES ('newer', 'mail', ?)",
            [old_card("newer", "to_review_new").to_string()],
        )
        .unwrap();
    let before = files(&home);
    assert_eq!(import(&mac, &home)["cards"], 1);
    assert_eq!(files(&home), before);
    let feed = mac.ok(&["inspect", "--feed", "mail"]);
    assert_eq!(
        (&feed["policy"]["text"], &feed["sources"][0]["checkpoint"]["cursor"]),
        (&json!("Only people."), &json!(50))
    );
    assert_eq!(mac.card("newer")["status"], "to_review");
}

#[test]
fn a_folder_that_is_no_tend_home_or_has_a_damaged_database_is_refused() {
    let mac = Mac::new();
    let home = tend_home(&mac, "unused-token");
    fs::write(home.join("attention.db"), "not a database, and long enough to be read as one")
        .unwrap();
    for folder in [mac.folder(), &home] {
        assert_eq!(mac.run(&["import", "tend", folder.to_str().unwrap()])["result"], "invalid");
    }
    assert!(mac.state("feeds").is_empty());
}

fn cli(mac: &Mac, arguments: &[&str]) -> Value {
    serde_json::from_slice(&mac.command(&[&["cli"], arguments].concat()).output().unwrap().stdout)
        .unwrap()
}

#[test]
fn tends_spelling_takes_a_feed_from_a_run_to_completed_work() {
    let mut mac = Mac::new();
    import(&mac, &tend_home(&mac, "unused-token"));
    let made = cli(
        &mac,
        &["feed:create", "--brief", "Release Watch\nTell me of regressions.", "--thread", "other"],
    );
    assert_eq!(
        (&made["feed"]["id"], &made["feed"]["lane"]["agent"]),
        (&json!("release-watch"), &json!("codex"))
    );
    let asked =
        cli(&mac, &["source:add", "--feed", "release-watch", "--brief", "CI\nRead failed runs."]);
    assert_eq!(asked["proposal"]["status"], "open");

    let on_mail = |mac: &Mac, verb: &str, flags: &[&str]| {
        cli(mac, &[&[verb, "--feed", "mail"], flags].concat())
    };
    let ok = |mac: &Mac, verb: &str, flags: &[&str]| {
        let reply = on_mail(mac, verb, flags);
        assert_eq!(reply["result"], "ok", "{verb}: {reply}");
        reply
    };
    fs::write(mac.folder().join("next.json"), "{\"cursor\": 43}").unwrap();
    let run = ok(
        &mac,
        "source:record-run",
        &[
            "--source",
            "gmail",
            "--snapshots",
            "[{\"id\": 1}]",
            "--judgments",
            "[]",
            "--checkpoint-file",
            "next.json",
        ],
    );
    let runs = json!([run["run"]["id"]]);
    ok(&mac, "sweep:record-batch", &["--runs", &runs.to_string()]);
    let mut card = cards::reply("fresh", "Hello");
    (card["sourceRunIds"], card["title"], card["sourceMailbox"]) =
        (runs, json!("Fresh"), json!("me@example.com"));
    ok(&mac, "card:upsert", &["--card", &card.to_string()]);
    let action = json!({ "label": "Archive", "instruction": "Archive each." });
    let group = json!({ "id": "news", "label": "Newsletters", "proposedAction": action, "items": [{ "id": "1", "title": "Digest", "reason": "Read" }] });
    ok(&mac, "routine:upsert", &["--group", &group.to_string()]);
    assert_eq!(mac.card("news")["blocks"][0]["items"][0]["label"], "Digest");
    assert_eq!(on_mail(&mac, "card:dismiss", &["--card", "fresh"])["result"], "unauthorized");

    ok(&mac, "feed:bind", &["--thread", "own"]);
    assert_eq!(
        cli(&mac, &["agent:presence", "--agent", "claude", "--session", "s"])["result"],
        "ok"
    );
    mac.start();
    let mut phone = mac.pair();
    let shown = phone.card("Fresh");
    phone.send(phone.approve(&shown, None));
    for is_approval in [false, true] {
        let claim = crate::support::wait_for("work", || {
            Some(on_mail(&mac, "work:claim", &["--thread", "own", "--session", "s"]))
                .filter(|claim| claim["result"] == "ok")
        });
        let with = |flags: [&'static str; 2]| {
            [
                &["--work", text(&claim["work"]["id"]), "--token", text(&claim["capabilityToken"])],
                &flags[..],
            ]
            .concat()
        };
        if is_approval {
            assert_eq!(
                on_mail(&mac, "action:verify", &with(["--mailbox", "other@example.com"]))["result"],
                "unauthorized"
            );
            ok(&mac, "action:verify", &with(["--mailbox", "Me@example.com"]));
        }
        assert_eq!(
            ok(&mac, "work:complete", &with(["--result", "{\"response\": \"Sent.\"}"]))["work"]["result"],
            "Sent."
        );
    }
}
