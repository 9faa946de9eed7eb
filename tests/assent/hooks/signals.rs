//! What a request sets off. Each signal of a change starts a publish, which the next must wait a
//! round trip for, and each signal of a prompt costs a ring.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::prompts::{Asking, allowed, but};
use crate::support::{Mac, verdict};

/// A pipe takes the signal's place, so that each write to it can be counted.
fn count(mac: &Mac, signal: &str, act: impl FnOnce()) -> usize {
    let path = mac.home().join("run").join(signal);
    let _ = fs::remove_file(&path);
    assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
    let mut pipe = File::options().read(true).write(true).open(&path).unwrap();
    act();
    fs::remove_file(&path).unwrap();
    pipe.write_all(b".").unwrap();
    BufReader::new(pipe).split(b'.').next().unwrap().unwrap().len()
}

fn logged(mac: &Mac, entry: &Value) -> Value {
    let log = mac.folder().join("log.jsonl");
    writeln!(File::options().append(true).create(true).open(&log).unwrap(), "{entry}").unwrap();
    but(&mac.shell("make"), "transcript_path", log)
}

#[test]
fn what_was_said_before_a_request_is_no_change_of_its_own() {
    let mac = Mac::new();
    mac.ok(&["away"]);
    let request = logged(&mac, &json!({}));
    let changes = || count(&mac, "signal", || drop(mac.hook_at_once(&request)));
    changes();
    let alone = changes();
    let content = json!([{ "type": "text", "text": "Now to build it." }]);
    logged(&mac, &json!({ "type": "assistant", "message": { "content": content } }));
    assert!(alone > 0 && changes() == alone);

    let database = rusqlite::Connection::open(mac.home().join("assent.db")).unwrap();
    let sql = "SELECT 1 FROM pages WHERE lines LIKE '%Now to build it.%'";
    assert!(database.prepare(sql).unwrap().exists([]).unwrap());
}

#[test]
fn a_hook_that_leaves_its_request_to_the_watcher_starts_no_publish() {
    let mac = Mac::new();
    mac.ok(&["away"]);
    let turn =
        json!({ "type": "turn_context", "payload": { "approvals_reviewer": "auto_review" } });
    let request = but(&logged(&mac, &turn), "turn_id", "first").to_string();
    let ask =
        || assert!(Asking::start(mac.command(&["hook", "codex"]), &request).reply().is_null());
    assert!(count(&mac, "signal", ask) > 0, "the first starts the watcher");
    assert_eq!(count(&mac, "signal", ask), 0);
}

#[test]
fn only_a_prompt_that_the_phone_will_be_asked_is_rung_for_early() {
    let (mac, mut phone) = Mac::left_alone();
    let early_rings = |command, reply: Value| {
        count(&mac, "prompt-signal", || assert_eq!(mac.hook_at_once(&mac.shell(command)), reply))
    };
    let hook = mac.hook(&mac.shell("make"));
    let card = phone.prompt();
    assert_eq!(verdict(&phone.allow(&card, "project")), "applied");
    assert_eq!(hook.reply(), allowed());

    assert_eq!(early_rings("make clean", Value::Null), 1);
    assert_eq!(early_rings("make", allowed()), 0);
    mac.ok(&["agents", "project", mac.checkout("shop").to_str().unwrap(), "hidden"]);
    assert_eq!(early_rings("make clean", Value::Null), 0);
}
