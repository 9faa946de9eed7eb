//! A conversation that is open in a terminal: what the phone gets of it, and messages to it.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::prompts::{Asking, but, recorded};
use crate::support::{Mac, Phone, text, wait_for, wait_until};

/// Stands in for Claude Code's process, status file, log and socket.
struct Terminal {
    process: Asking,
    log: PathBuf,
    socket: UnixListener,
}

fn start(mac: &mut Mac) {
    let folder = format!("CLAUDE_CONFIG_DIR={}", mac.folder().display());
    mac.start_with(&["env", &folder, env!("CARGO_BIN_EXE_assent")]);
}

fn desk() -> (Mac, Phone, Terminal) {
    let mut mac = Mac::new();
    start(&mut mac);
    mac.ok(&["away"]);
    let mut sleep = std::process::Command::new("sleep");
    sleep.arg("300");
    let (process, path) = (Asking::start(sleep, ""), mac.folder().join("socket"));
    let socket = UnixListener::bind(&path).unwrap();
    socket.set_nonblocking(true).unwrap();
    let status = json!({
        "sessionId": "conversation-one", "status": "busy", "statusUpdatedAt": 1, "messagingSocketPath": path,
    });
    fs::create_dir(mac.folder().join("sessions")).unwrap();
    fs::write(mac.folder().join(format!("sessions/{}.json", process.0.id())), status.to_string())
        .unwrap();
    let (phone, log) = (mac.pair(), mac.folder().join("log.jsonl"));
    (mac, phone, Terminal { process, log, socket })
}

impl Terminal {
    fn hook(&self, mac: &Mac, event: &Value) -> Asking {
        let mut command = mac.command(&["hook", "claude"]);
        command
            .env("CLAUDE_CONFIG_DIR", mac.folder())
            .env("CLAUDE_PID", self.process.0.id().to_string());
        Asking::start(
            command,
            &but(&mac.placed(event.clone()), "transcript_path", &self.log).to_string(),
        )
    }

    fn hears(&self, mac: &Mac, words: &str) {
        self.hook(mac, &but(&recorded("claude", "UserPromptSubmit"), "prompt", words)).reply();
    }

    fn steps(&self, mac: &Mac) -> Value {
        self.hook(mac, &recorded("claude", "PostToolUse-Bash")).reply()
    }

    fn stops(&self, mac: &Mac, words: &str) {
        self.hook(mac, &but(&recorded("claude", "Stop"), "last_assistant_message", words)).reply();
    }

    fn goes_idle(&self, mac: &Mac, at: i64) {
        let path = mac.folder().join(format!("sessions/{}.json", self.process.0.id()));
        let status = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        fs::write(path, but(&but(&status, "status", "idle"), "statusUpdatedAt", at).to_string())
            .unwrap();
    }

    fn writes(&self, text: &str) {
        let mut log = fs::File::options().append(true).create(true).open(&self.log).unwrap();
        log.write_all(text.as_bytes()).unwrap();
    }

    fn logs(&self, kind: &str, block: Value) {
        self.writes(&format!("{}\n", json!({ "type": kind, "message": { "content": [block] } })));
    }

    /// The next message that has come in, if one has.
    fn received(&self) -> Option<String> {
        let (stream, _) = self.socket.accept().ok()?;
        stream.set_nonblocking(false).unwrap();
        let line = BufReader::new(stream).lines().next()?.unwrap();
        Some(text(&serde_json::from_str::<Value>(&line).unwrap()["message"]["content"]).into())
    }
}

#[test]
fn nothing_leaves_until_it_is_shared_and_then_no_output_or_secret_does() {
    let (mac, mut phone, terminal) = desk();
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    terminal.logs("assistant", json!({ "type": "text", "text": "From last week" }));
    terminal.hears(&mac, "Tidy the shop");
    let input = json!({ "file_path": "/srv/notes", "content": "the file's text" });
    terminal.logs("assistant", json!({ "type": "tool_use", "name": "Write", "input": input }));
    terminal
        .logs("user", json!({ "type": "tool_result", "content": "an \"assistant\" printed this" }));
    terminal.writes(&format!("not JSON, \"assistant\"\n{}\n", "x".repeat(5 << 20)));
    terminal.writes("{\"type\":\"assistant\",\"message\":{\"content\":[{\"type\":\"text\",\"text\":\"Half \\ud83d\"}]}}\n");
    terminal.logs("assistant", json!({ "type": "text", "text": format!("Use {secret} now") }));
    terminal.stops(&mac, &format!("Use {secret} now"));
    phone.prompt();
    assert!(phone.views("conversation").is_empty() && phone.views("page").is_empty());

    mac.ok(&["agents", "share"]);
    let talk = phone.talk("finished");
    assert_eq!((text(&talk["agent"]), text(&talk["title"])), ("Claude Code", "Tidy the shop"));
    phone.wait_until("both pages", |phone| phone.lines().len() == 5);
    let earlier = "note: What was said before this is only on the Mac.";
    let said = [earlier, "user: Tidy the shop", "tool: Write: /srv/notes", "agent: Half \u{fffd}"];
    assert_eq!(phone.lines()[..4], said);
    assert!(phone.lines()[4].starts_with("agent: Use [withheld") && talk["continueWith"].is_null());

    let (shop, is_empty) = (mac.checkout("shop"), |phone: &Phone| {
        ["conversation", "page", "card"].iter().all(|kind| phone.views(kind).is_empty())
    });
    mac.ok(&["agents", "project", shop.to_str().unwrap(), "hidden"]);
    phone.wait_until("the project to leave", is_empty);
    assert!(!json!(phone.views("mac")).to_string().contains("shop"));
    mac.ok(&["agents", "project", shop.to_str().unwrap(), "follow"]);
    phone.prompt();
    mac.ok(&["agents", "share", "--off"]);
    phone.wait_until("the pages to leave", |phone| {
        phone.lines().is_empty() && phone.views("conversation").is_empty()
    });
}

#[test]
fn a_message_waits_for_the_next_step_through_a_killed_daemon_and_goes_once() {
    let (mut mac, mut phone, terminal) = desk();
    mac.ok(&["agents", "share"]);
    terminal.hears(&mac, "Tidy the shop");
    let talk = phone.talk("working");
    phone.reply(&talk, "And sweep");
    phone.message("waiting");
    mac.kill();
    terminal.hook(&mac, &recorded("claude", "PostToolUse-Bash-subagent")).reply();
    assert_eq!(terminal.received(), None);
    terminal.steps(&mac);
    assert_eq!(terminal.received().as_deref(), Some("And sweep"));

    start(&mut mac);
    mac.relink(&mut phone);
    terminal.steps(&mac);
    phone.message("sending");
    terminal.hears(&mac, "And sweep");
    terminal.stops(&mac, "Swept.");
    phone.reads(&["user: Tidy the shop", "user: And sweep (delivered)", "agent: Swept."]);
    assert_eq!(terminal.received(), None);

    let talk = phone.talk("finished");
    phone.reply(&talk, "Now lock up");
    assert_eq!(wait_for("a message between turns", || terminal.received()), "Now lock up");
}

#[test]
fn a_message_sent_just_after_esc_is_delivered() {
    let (mac, mut phone, terminal) = desk();
    mac.ok(&["agents", "share"]);
    terminal.hears(&mac, "Tidy the shop");
    let (talk, pressed) = (phone.talk("working"), chrono::Utc::now().timestamp_millis());
    phone.reply(&talk, "And sweep");
    terminal.goes_idle(&mac, pressed);
    assert_eq!(wait_for("the message", || terminal.received()), "And sweep");
}

#[test]
fn a_stop_ends_a_terminals_turn_at_its_next_step_or_open_request() {
    let (mac, mut phone, terminal) = desk();
    mac.ok(&["agents", "share"]);
    terminal.hears(&mac, "Tidy the shop");
    assert_eq!(terminal.steps(&mac), Value::Null);
    let request = terminal.hook(&mac, &mac.shell("make"));
    let talk = phone.talk("needs_you");
    phone.tell(&talk, json!({ "kind": "stop" }));
    assert_eq!(request.reply()["hookSpecificOutput"]["decision"]["interrupt"], true);
    assert_eq!(terminal.steps(&mac)["continue"], false);

    terminal.hears(&mac, "Go on after all");
    assert_eq!(terminal.steps(&mac), Value::Null);
}

/// Commits `change` once `meanwhile` has returned. Other processes can read until then, but not write.
fn racing<T>(mac: &Mac, change: &str, meanwhile: impl FnOnce() -> T) -> T {
    let database = rusqlite::Connection::open(mac.home().join("assent.db")).unwrap();
    database.execute_batch(&format!("BEGIN IMMEDIATE; UPDATE conversations SET {change}")).unwrap();
    let value = meanwhile();
    database.execute_batch("COMMIT").unwrap();
    value
}

#[test]
fn a_stop_that_comes_as_a_request_is_raised_ends_the_turn() {
    let (mac, _phone, terminal) = desk();
    terminal.hears(&mac, "Tidy the shop");
    let locks = || fs::read_dir(mac.home().join("run/askers")).unwrap().count();
    let (before, request) = (locks(), mac.shell("make"));
    let hook = racing(&mac, "stopping = 1", || {
        let hook = terminal.hook(&mac, &request);
        wait_until("the hook to have its lock", || locks() > before);
        hook
    });
    assert_eq!(hook.reply()["hookSpecificOutput"]["decision"]["interrupt"], true);
}

#[test]
fn esc_does_not_end_a_turn_that_begins_as_it_is_noticed() {
    let (mac, mut phone, terminal) = desk();
    mac.ok(&["agents", "share"]);
    terminal.hears(&mac, "Tidy the shop");
    let pressed = chrono::Utc::now().timestamp_millis();
    racing(&mac, &format!("active_at = {}", pressed + 1), || {
        terminal.goes_idle(&mac, pressed);
        // The watcher looks each second.
        std::thread::sleep(Duration::from_millis(1500));
    });
    std::thread::sleep(Duration::from_millis(300));
    mac.sync();
    phone.pull();
    assert_eq!(phone.views("conversation")[0]["state"], "working");
}

#[test]
fn no_watcher_outlives_its_turn_and_a_killed_terminal_is_found_to_have_ended() {
    let (mut mac, mut phone, terminal) = desk();
    mac.ok(&["agents", "share"]);
    let locks = mac.home().join("run/askers");
    for turn in 0..5 {
        terminal.hears(&mac, &format!("Turn {turn}"));
        terminal.stops(&mac, "Done.");
    }
    wait_until("the watchers to go", || fs::read_dir(&locks).unwrap().next().is_none());
    drop(terminal);
    mac.stop();
    start(&mut mac);
    mac.relink(&mut phone);
    assert_eq!(phone.talk("ended")["reply"]["possible"], false);
}
