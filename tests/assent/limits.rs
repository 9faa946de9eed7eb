//! Input far past each limit, endless where it can be, given to a process whose memory is capped.
//! These show that nothing is taken in whole before it is refused.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::os::unix::fs::symlink;
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use mac_core::card::content::Content;
use mac_core::prompt::{self, NewPrompt, Topic};
use mac_core::{Home, Store, Tx, limits};
use serde_json::{Value, json};

use crate::scenarios::stage::Stage;
use crate::support::{FEED, Mac, THREAD, text, wait_for};

/// Linux counts the heap and every private mapping against it. macOS refuses to lower its limit, so
/// there these tests show only that each input is refused.
const CAP_KIB: usize = 256 * 1024;
const MIB: usize = 1024 * 1024;
const ENDLESS: &str = "/dev/zero";
/// A sparse file of this size takes no space.
const HUGE_BYTES: u64 = 1 << 36;

fn capped(mac: &Mac, args: &[&str]) -> Command {
    capped_at(CAP_KIB, mac, args)
}

pub fn capped_at(kib: usize, mac: &Mac, args: &[&str]) -> Command {
    let cap = if cfg!(target_os = "linux") { format!("ulimit -d {kib} &&") } else { String::new() };
    let script = format!(r#"{cap} exec "$@""#);
    let mut command = Command::new("sh");
    command.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_assent")]).args(args);
    command.env("ASSENT_HOME", mac.home()).current_dir(mac.folder());
    command
}

fn feed(mac: &Mac, args: &[&str], stdin: &str) -> Output {
    capped(mac, args).stdin(File::open(mac.folder().join(stdin)).unwrap()).output().unwrap()
}

#[track_caller]
fn assert_refused(mac: &Mac, args: &[&str], cause: &str) {
    let output = feed(mac, &[args, &["--json"]].concat(), ENDLESS);
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let message = reply["message"].as_str().unwrap_or_default();
    assert!(!output.status.success() && message.contains(cause), "{args:?}: {output:?}");
}

/// Each item is two bytes here, and many times that once it is parsed.
fn zeros(bytes: usize) -> String {
    format!("[{}0]", "0,".repeat(bytes / 2))
}

fn save<'a>(mac: &Mac, name: &'a str, contents: impl AsRef<[u8]>) -> &'a str {
    fs::write(mac.folder().join(name), contents).unwrap();
    name
}

fn save_huge<'a>(mac: &Mac, name: &'a str, start: &[u8]) -> &'a str {
    let mut file = File::create(mac.folder().join(name)).unwrap();
    file.write_all(start).and_then(|()| file.set_len(HUGE_BYTES)).unwrap();
    name
}

#[test]
fn cards_and_their_images() {
    let mac = Mac::with_feed();
    let refused = |file: &str, cause| {
        assert_refused(&mac, &["card", "upsert", "--feed", FEED, "--card-file", file], cause);
    };
    let card = |fields: String| save(&mac, "card", format!(r#"{{"id":"a","title":"A",{fields}}}"#));
    refused("-", "64 MiB");
    refused(ENDLESS, "64 MiB");
    refused(save(&mac, "list", zeros(17 * MIB)), "expected a card");
    refused(save(&mac, "nested", "[".repeat(MIB)), "not valid JSON");
    refused(card(format!(r#""why":"{}""#, "a".repeat(limits::CARD_SOURCE_BYTES))), "512 KiB");
    for (field, limit) in [("blocks", "500"), ("actions", "32"), ("sourceRunIds", "100")] {
        refused(card(format!(r#""{field}":{}"#, zeros(MIB / 4))), limit);
    }

    let many = |count, fields: &str| -> String {
        (0..count).map(|id| format!("{{\"id\":{id},\"title\":\"A\"{fields}}}\n")).collect()
    };
    // Nothing is let write, so these are refused before the lock is asked for.
    let writer = rusqlite::Connection::open(mac.home().join("assent.db")).unwrap();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    refused(save(&mac, "tiny", many(2_000_000, "")), "over 20000 cards");
    let dense = format!(r#","extra":{}"#, zeros(MIB / 4));
    refused(save(&mac, "dense", many(8, &dense)), "1000000 JSON values");
    drop(writer);

    let showing =
        |path| card(format!(r#""blocks":[{}]"#, json!({ "type": "image", "path": path })));
    // A GIF's header has no checksum. This one promises 65,535 pixels a side.
    let bomb = b"GIF89a\xff\xff\xff\xff\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\xff\xff\xff\xff\0\x02\x02\x44\x01\0;";
    refused(showing(ENDLESS), "not a regular file");
    refused(showing(save_huge(&mac, "huge.gif", bomb)), "32 MiB");
    refused(showing(save(&mac, "bomb.gif", bomb)), "65535 by 65535 pixels");
    assert!(mac.state("cards").is_empty());
}

#[test]
fn a_tend_home() {
    let mac = Mac::new();
    fs::create_dir_all(mac.folder().join("tend/data/feeds/mail/cards")).unwrap();
    let import = ["import", "tend", "tend"];
    let database = || rusqlite::Connection::open(mac.folder().join("tend/attention.db")).unwrap();
    save_huge(&mac, "tend/attention.db", b"");
    assert_refused(&mac, &import, "4 GiB");
    fs::remove_file(mac.folder().join("tend/attention.db")).unwrap();

    let open = r#"json_object('status', 'queued', 'capabilityToken', 'a long token')"#;
    for (table, value, rows, cause) in [
        ("workspace_feeds (feed_id, position)", "i", limits::IMPORT_FEEDS, "1000 feeds"),
        ("cards (feed_id, payload_json)", "'{}'", limits::IMPORT_RECORDS, "200000 records"),
        ("work_items (feed_id, payload_json)", open, limits::IMPORT_OPEN_WORK, "1000 unfinished"),
    ] {
        let numbers =
            format!("WITH n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})");
        let fill = format!(
            "CREATE TABLE {table}; {numbers} INSERT INTO {table} SELECT 'mail', {value} FROM n"
        );
        database().execute_batch(&fill).unwrap();
        assert_refused(&mac, &import, cause);
        fs::remove_file(mac.folder().join("tend/attention.db")).unwrap();
    }
    assert!(mac.state("feeds").is_empty());

    // More in all than the process may hold, with one record of each kind that is too large.
    let cards = mac.folder().join("tend/data/feeds/mail/cards");
    let history = "a".repeat(limits::IMPORT_RECORD_BYTES - 100);
    save(&mac, "card", format!(r#"{{"id":"a","title":"A","history":"{history}"}}"#));
    for number in 0..=CAP_KIB * 1024 / history.len() {
        symlink(mac.folder().join("card"), cards.join(format!("{number}.json"))).unwrap();
    }
    let dense = zeros(limits::IMPORT_RECORD_BYTES - 100);
    fs::write(cards.join("dense.json"), format!(r#"{{"id":"b","title":"B","history":{dense}}}"#))
        .unwrap();
    symlink(ENDLESS, cards.join("endless.json")).unwrap();
    save_huge(&mac, "tend/data/feeds/mail/cards/huge.json", b"{");
    let row = "CREATE TABLE work_items (feed_id, payload_json); INSERT INTO work_items VALUES ('mail', zeroblob(3e6))";
    database().execute_batch(row).unwrap();
    let report = String::from_utf8(feed(&mac, &import, ENDLESS).stdout).unwrap();
    for line in [
        "2 cards",
        "endless.json: it is not a file",
        "huge.json: it is over 2 MiB",
        "work_items: it is over 2 MiB",
    ] {
        assert!(report.contains(line), "{line}: {report}");
    }
}

#[test]
fn a_tend_imports_report() {
    let mac = Mac::new();
    fs::create_dir_all(mac.folder().join("tend/data/feeds/mail")).unwrap();
    let rows = limits::IMPORT_REPORT_LINES + 7;
    let fill = format!(
        "CREATE TABLE work_items (feed_id, payload_json);
         WITH n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})
         INSERT INTO work_items SELECT 'mail', '0' FROM n"
    );
    let database = rusqlite::Connection::open(mac.folder().join("tend/attention.db")).unwrap();
    database.execute_batch(&fill).unwrap();
    let report = mac.ok(&["import", "tend", "tend"]);
    let skipped = report["skipped"].as_array().unwrap();
    assert_eq!(skipped.len(), limits::IMPORT_REPORT_LINES + 1);
    assert_eq!(skipped.last().unwrap()["what"], "7 more");
}

#[test]
fn evidence_documents_context_and_backups() {
    let mac = Mac::with_feed();
    let record = ["source", "record-run", "--feed", FEED, "--source", "mail", "--snapshots-file"];
    let refused =
        |verb: &[&str], file, cause| assert_refused(&mac, &[verb, &[file]].concat(), cause);
    refused(&record, "-", "64 MiB");
    refused(&record, save(&mac, "list", zeros(8 * MIB)), "1000000 JSON values");
    refused(&record, save(&mac, "lines", "0\n".repeat(4 * MIB)), "1000000 JSON values");
    // Inside text, the same marks are not values.
    let quoted = json!({ "id": 1, "text": format!("\\\"{}", zeros(3 * MIB)) });
    refused(&record, save(&mac, "quoted", quoted.to_string()), "mail");

    let propose = ["revision", "propose", "--feed", FEED, "--work", "a", "--token", "a"];
    refused(&[&propose[..], &["--content-file"]].concat(), "-", "64 MiB");
    mac.ok(&["context", "bind", "--thread", THREAD]);
    refused(&["context", "publish", "--thread", THREAD, "--context-file"], "-", "4 MiB");

    fs::create_dir(mac.folder().join("backup")).unwrap();
    save_huge(&mac, "backup/manifest.json", b"{");
    refused(&["backup", "import"], "./backup", "1 MiB");
}

#[test]
fn counts_and_names() {
    let mac = Mac::with_feed();
    let refused = |verb: &[&str], last: &str, limit: usize| {
        assert_refused(&mac, &[verb, &[last]].concat(), &limit.to_string());
    };
    let bind = ["feed", "bind", "--feed", FEED, "--thread", "another-thread", "--agent"];
    refused(&bind, &"a".repeat(limits::AGENT_NAME_BYTES + 1), limits::AGENT_NAME_BYTES);
    let options: Vec<_> = (0..=limits::ASK_OPTIONS).map(|n| format!("--option={n}")).collect();
    let ask: Vec<_> =
        ["ask", "--timeout=1"].into_iter().chain(options.iter().map(|it| &**it)).collect();
    refused(&ask, "Which?", limits::ASK_OPTIONS);
    let runs = limits::MAX_DAILY_RUNS as usize;
    let cap = (runs + 1).to_string();
    let runner =
        ["runner", "set", "--json", "--feed", FEED, "--agent=a", "--daily-cap", &cap, "--"];
    refused(&runner, "true", runs);

    let app =
        |version: &str| json!({ "type": "app", "name": "A", "version": version, "html": "A" });
    let ids: Vec<_> = (0..=limits::CITATIONS).collect();
    for (field, value, limit) in [
        ("blocks", json!(vec![app("1"); limits::CARD_APPS + 1]), limits::CARD_APPS),
        (
            "blocks",
            json!([app(&"2".repeat(limits::APP_VERSION_BYTES + 1))]),
            limits::APP_VERSION_BYTES,
        ),
        ("evidenceIds", json!(ids), limits::CITATIONS),
    ] {
        let card = json!({ "id": "a", "title": "A", field: value }).to_string();
        refused(&["card", "upsert", "--feed", FEED, "--card"], &card, limit);
    }

    for (description, words, seconds, limit) in
        [(201, 1, 1, 200), (1, 257, 1, 256), (1, 1, 3601, 3600)]
    {
        let (description, command) = ("a".repeat(description), json!(vec!["true"; words]));
        let file = format!(
            "version = 1\ndescription = '{description}'\ncommand = {command}\ntimeout_seconds = {seconds}"
        );
        refused(&["executor", "add"], save(&mac, "long.toml", file), limit);
    }
}

#[test]
fn how_many_snapshots_signals_proposals_and_prompts() {
    let Stage { mac, .. } = Stage::with_source();
    let refused = |verb: &[&str], last: &str, limit: usize| {
        assert_refused(&mac, &[verb, &[last]].concat(), &format!("{limit} "));
    };
    let snapshots: Value = (0..=limits::RUN_SNAPSHOTS).map(|id| json!({ "id": id })).collect();
    let record = ["source", "record-run", "--feed", FEED, "--source", "mail", "--snapshots-file"];
    refused(&record, save(&mac, "run", snapshots.to_string()), limits::RUN_SNAPSHOTS);

    mac.ok(&["context", "bind", "--thread", THREAD]);
    let mut update = crate::mind::update("Many");
    update["sourceThreadId"] = THREAD.into();
    update["signals"] = vec![update["signals"][0].clone(); limits::MIND_ITEMS + 1].into();
    let publish = ["context", "publish", "--thread", THREAD, "--context-file"];
    refused(&publish, save(&mac, "update", update.to_string()), limits::MIND_ITEMS);

    let propose = ["source", "add", "--feed", FEED, "--name", "A", "--recipe", "Read.", "--id"];
    for id in 0..limits::OPEN_PROPOSALS {
        mac.ok(&[&propose[..], &[&format!("source-{id}")]].concat());
    }
    refused(&propose, "one-more", limits::OPEN_PROPOSALS);

    let fill = |tx: &Tx| {
        (0..limits::OPEN_PROMPTS).try_for_each(|_| {
            let content = Content { title: "Now?".into(), ..Content::default() };
            let (topic, life) = (Topic::Ask { options: Vec::new() }, Duration::from_hours(1));
            prompt::open(tx, NewPrompt { content, topic, life, conversation: None, asker: None })
                .map(drop)
        })
    };
    Store::open(&Home::open(&mac.home()).unwrap()).unwrap().write(fill).unwrap();
    refused(&["ask", "--timeout=1"], "One more?", limits::OPEN_PROMPTS);
}

#[test]
fn a_hooks_event() {
    let mac = Mac::with_feed();
    let request = mac.request("mcp__a__b", json!("DENSE")).to_string();
    let dense = save(&mac, "event", request.replace("\"DENSE\"", &zeros(8 * MIB)));
    let fields: String = (0..2_000_000).map(|n| format!(r#""{n}":0,"#)).collect();
    let wide = save(&mac, "wide", format!(r#"{{{fields}"a":0}}"#));
    for (input, cause) in [(ENDLESS, "64 MiB"), (wide, "256 fields"), (dense, "")] {
        let output = feed(&mac, &["hook", "claude", "--timeout", "0"], input);
        let gave_no_decision = output.status.success() && output.stdout.is_empty();
        let note = String::from_utf8_lossy(&output.stderr);
        assert!(gave_no_decision && note.contains(cause), "{output:?}");
    }
    assert_eq!(mac.ok(&["requests"])["requests"][0]["subject"], "Its input is too large.");
}

#[test]
fn an_mcp_message_too_long_or_too_dense_for_the_cap_leaves_the_server_serving() {
    let mac = Mac::with_feed();
    let mut command = capped(&mac, &["mcp"]);
    let mut server = Ended(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
    let mut stdin = server.0.stdin.take().unwrap();
    let mut replies = BufReader::new(server.0.stdout.take().unwrap()).lines();
    let mut reply = || serde_json::from_str::<Value>(&replies.next().unwrap().unwrap()).unwrap();
    let client = json!({ "name": "test", "version": "1" });
    let hello =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let start = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello });
    writeln!(stdin, "{start}").unwrap();
    assert_eq!(reply()["id"], 1);

    write!(stdin, r#"{{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{{"name":""#).unwrap();
    let filler = vec![b'a'; MIB];
    (0..=CAP_KIB / 1024).for_each(|_| stdin.write_all(&filler).unwrap());
    writeln!(stdin, "\"}}}}\n{}", json!({ "jsonrpc": "2.0", "id": 3, "method": "ping" })).unwrap();
    let (refusal, pong) = (reply(), reply());
    assert!(refusal["id"] == 2 && refusal["error"].is_object(), "{refusal}");
    assert!(pong["id"] == 3 && pong["result"].is_object(), "{pong}");

    // Small objects cost the most. The second message is just within the limit.
    for (objects, cause) in [(1_000_000, "250000 JSON values"), (83_000, "created")] {
        let extra = vec![r#"{"a":0}"#; objects].join(",");
        let arguments =
            format!(r#"{{"feed":"{FEED}","cards":[{{"id":"a","title":"A","extra":[{extra}]}}]}}"#);
        let call = format!(r#""params":{{"name":"upsert_cards","arguments":{arguments}}}"#);
        writeln!(stdin, r#"{{"jsonrpc":"2.0","method":"tools/call",{call},"id":"late"}}"#).unwrap();
        let answer = reply();
        assert!(answer["id"] == "late" && answer.to_string().contains(cause), "{answer}");
    }
}

#[test]
fn an_executors_file_script_input_and_output() {
    let mac = Mac::with_feed();
    let define = |name, command: Value| {
        save(&mac, name, format!("version = 1\ndescription = \"Try it\"\ncommand = {command}"))
    };
    symlink(ENDLESS, mac.folder().join("endless.toml")).unwrap();
    assert_refused(&mac, &["executor", "add", "endless.toml"], "not a file");
    assert_refused(&mac, &["executor", "add", save_huge(&mac, "long.toml", b"#")], "65536 bytes");
    let script = mac.folder().join(save_huge(&mac, "huge.sh", b"true\n"));
    assert_refused(
        &mac,
        &["executor", "add", define("huge.toml", json!(["sh", script]))],
        "256 MiB",
    );

    mac.ok(&["executor", "add", define("chatty.toml", json!(["yes"]))]);
    assert_refused(&mac, &["executor", "test", "chatty", "--run", "-"], "64 MiB");
    assert_refused(&mac, &["executor", "test", "chatty", "--run", "/dev/null"], "1 MiB");
}

#[test]
fn the_daemons_listeners_and_inbox() {
    let mac = Mac::with_feed();
    let serve =
        ["serve", "--port", "0", "--relay-port", "0", "--credential-store", "file", "--json"];
    let mut daemon =
        Ended(capped(&mac, &serve).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let mut lines = BufReader::new(daemon.0.stdout.take().unwrap()).lines();
    let ready: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
    let (page, relay) = (text(&ready["url"]), text(&ready["relayUrl"]));
    let pairing = mac.spawn(&["pair"]);
    let fields = text(&pairing.ready["link"]).split_once('#').unwrap().1.as_bytes();
    let (_, key) = url::form_urlencoded::parse(fields).find(|(name, _)| name == "key").unwrap();

    // These are all that a caller with no sign-in can make the daemon read.
    let body = "content-type: application/json\r\ncontent-length: 1000000000000\r\n\r\n";
    for (url, head, refusal) in [
        (page, format!("POST /api/session HTTP/1.1\r\norigin: {page}\r\n{body}"), "length limit"),
        (
            relay,
            format!("POST /auth/v1/verify HTTP/1.1\r\napikey: {key}\r\n{body}"),
            "over its limit",
        ),
        (
            relay,
            format!(
                "POST /auth/v1/token?grant_type=refresh_token HTTP/1.1\r\napikey: {key}\r\n{body}"
            ),
            "over its limit",
        ),
        (relay, "GET / HTTP/1.1\r\nendless: ".into(), "431"),
    ] {
        let reply = send_without_end(url, &head);
        assert!(reply.contains(refusal), "{head}: {reply}");
    }

    let dropped = mac.home().join("inbox").join(FEED);
    fs::create_dir_all(&dropped).unwrap();
    fs::rename(mac.folder().join(save_huge(&mac, "huge", b"[")), dropped.join("huge.json"))
        .unwrap();
    let reason = wait_for("the file to be rejected", || {
        let folder = fs::read_dir(mac.home().join("rejected")).ok()?.next()?.ok()?;
        fs::read_to_string(folder.path().join("reason.txt")).ok()
    });
    assert!(reason.contains("64 MiB"), "{reason}");
    mac.sync();
}

/// Sends `head` and then letters until the server hangs up, and returns what it said.
fn send_without_end(url: &str, head: &str) -> String {
    let address = url.strip_prefix("http://").unwrap();
    let mut stream = TcpStream::connect(address).unwrap();
    let reader = BufReader::new(stream.try_clone().unwrap());
    let reply = std::thread::spawn(|| reader.lines().map_while(Result::ok).collect());
    let head = head.replacen("\r\n", &format!("\r\nhost: {address}\r\n"), 1);
    stream.write_all(head.as_bytes()).unwrap();
    while stream.write_all(&[b'a'; 16 * 1024]).is_ok() {}
    reply.join().unwrap()
}

/// A process that ends with the test.
struct Ended(Child);

impl Drop for Ended {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
