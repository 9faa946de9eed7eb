//! What the MCP server puts into a conversation, and how the short list leads to the other tools.

use mac_core::{Home, Store, state};
use serde_json::{Value, json};

use crate::limits::capped_at;
use crate::owner::Process;
use crate::support::cards::note;
use crate::support::{FEED, Mac, text};

pub struct Client {
    server: Process,
    sent: usize,
    instructions: String,
}

impl Client {
    pub fn start(mac: &Mac, args: &[&str]) -> Self {
        Self::of(Process::spawn(&mut mac.command(args)))
    }

    fn of(server: Process) -> Self {
        let mut client = Self { server, sent: 0, instructions: String::new() };
        let about = json!({ "name": "test", "version": "1" });
        let hello =
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about });
        client.instructions = text(&client.request("initialize", hello)["instructions"]).into();
        client
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.sent += 1;
        let request =
            json!({ "jsonrpc": "2.0", "id": self.sent, "method": method, "params": params });
        self.server.type_lines(&[&request.to_string()]);
        self.server.line(self.sent - 1)["result"].take()
    }

    pub fn tools(&mut self) -> Value {
        self.request("tools/list", json!({}))["tools"].take()
    }

    fn call(&mut self, name: &str, arguments: Value) -> Value {
        let result = self.request("tools/call", json!({ "name": name, "arguments": arguments }));
        let reply: Value = serde_json::from_str(text(&result["content"][0]["text"])).unwrap();
        assert_eq!(result["isError"] == true, reply["message"].is_string(), "{result}");
        reply
    }
}

fn names(tools: &Value) -> Vec<&str> {
    tools.as_array().unwrap().iter().map(|tool| text(&tool["name"])).collect()
}

#[test]
fn the_instructions_are_not_cut_and_the_brief_server_is_small() {
    let mac = Mac::new();
    let full = Client::start(&mac, &["mcp"]).instructions;
    assert!(full.contains("verify_action") && full.chars().count() <= 2048, "{}", full.len());

    let mut brief = Client::start(&mac, &["mcp", "--brief"]);
    let tools = brief.tools();
    assert_eq!(names(&tools), ["ask", "describe_tools", "call_tool"]);
    let size = brief.instructions.chars().count() + tools.to_string().chars().count();
    assert!(brief.instructions.contains("describe_tools") && size <= 6000, "{size}");
}

#[test]
fn the_brief_server_describes_every_tool_as_the_full_one_lists_it() {
    let mac = Mac::new();
    let [mut full, mut brief] =
        [&["mcp"][..], &["mcp", "--brief"]].map(|args| Client::start(&mac, args));
    let (all, index) = (full.tools(), brief.call("describe_tools", json!({})));
    assert_eq!(index["guidance"], full.instructions);
    assert_eq!(names(&index["tools"]), names(&all));
    assert_eq!(brief.call("describe_tools", json!({ "names": names(&all) }))["tools"], all);
}

#[test]
fn an_unlisted_tool_answers_alike_through_call_tool_and_by_its_own_name() {
    let mac = Mac::new();
    let mut brief = Client::start(&mac, &["mcp", "--brief"]);
    let create = json!({ "name": "create_feed", "arguments": { "id": FEED, "name": "Inbox" } });
    assert_eq!(brief.call("call_tool", create)["feed"]["id"], FEED);
    let listed = brief.call("list_feeds", json!({}));
    assert_eq!(listed["feeds"][0]["id"], FEED);
    assert_eq!(brief.call("call_tool", json!({ "name": "list_feeds" })), listed);
}

#[test]
fn a_muddled_call_is_told_what_is_wrong() {
    let mac = Mac::new();
    let mut brief = Client::start(&mac, &["mcp", "--brief"]);
    for (tool, arguments, cause) in [
        ("call_tool", json!({ "name": "approve" }), "describe_tools lists"),
        ("call_tool", json!({ "name": "call_tool" }), "describe_tools lists"),
        ("call_tool", json!({ "name": "create_feed", "id": FEED }), "`arguments`"),
        ("call_tool", json!({ "name": "create_feed" }), "`id`"),
        ("describe_tools", json!({ "names": ["ask", "approve"] }), "no tool approve"),
    ] {
        let refused = brief.call(tool, arguments);
        assert!(text(&refused["message"]).contains(cause), "{refused}");
    }
}

#[test]
fn a_refusal_names_the_tools_to_call_next() {
    let mac = Mac::new();
    mac.ok(&["feed", "create", "--id", FEED, "--name", "My post"]);
    let mut client = Client::start(&mac, &["mcp"]);
    let feed = "my POST";
    for (tool, arguments, next) in [
        ("inspect_feed", json!({ "feed": "Post" }), json!(["list_feeds", "create_feed"])),
        ("claim_work", json!({ "feed": feed, "thread": "mine" }), json!(["bind_feed"])),
        ("record_sweep", json!({ "feed": feed, "runs": [] }), json!(["record_run"])),
        ("record_run", json!({ "feed": feed, "source": "mail" }), json!(["add_source"])),
        (
            "complete_work",
            json!({ "feed": feed, "work": "w", "token": "t" }),
            json!(["claim_work"]),
        ),
        ("create_feed", json!({ "id": FEED, "name": "Other" }), json!(["inspect_feed"])),
        ("create_feed", json!({}), json!(["create_feed"])),
    ] {
        let refused = client.call(tool, arguments);
        assert!(refused["message"].is_string(), "{refused}");
        assert_eq!(refused["nextOperations"], next, "{refused}");
    }
}

#[test]
fn a_long_answer_is_the_same_as_a_tool_and_as_a_command() {
    let mac = Mac::with_feed();
    mac.ok(&["feed", "create", "--id", "other", "--name", "Other"]);
    mac.upsert(json!([note("a"), { "id": "b", "title": "\"Tea\" at C:\\new\n\u{1b}\u{2028} ☕" }]));
    mac.ok(&["work", "add", "--feed", FEED, "--card", "a", "--instruction", "Look."]);
    let mut client = Client::start(&mac, &["mcp"]);
    for (tool, command, list) in [
        ("read_state", &["state"][..], "cards"),
        ("show_projection", &["projection", "show"], "items"),
        ("list_wakes", &["wake"], "wakes"),
    ] {
        let answer = client.call(tool, json!({}));
        assert!(answer[list][0].is_object() && answer["nextOperations"][0].is_string(), "{answer}");
        assert_eq!(answer, mac.ok(command));
    }
    assert_eq!(client.call("read_state", json!({ "feed": "missing" }))["result"], "invalid");

    let mut store = Store::open(&Home::open(&mac.home()).unwrap()).unwrap();
    for only in [None, Some("other")] {
        let mut answer = client.call("read_state", json!({ "feed": only }));
        answer.as_object_mut().unwrap().retain(|key, _| key != "result" && key != "nextOperations");
        assert_eq!(answer, json!(store.read(|tx| state::read(tx, only)).unwrap()));
    }
}

#[test]
fn an_answer_may_be_larger_than_the_memory_that_makes_it() {
    const CAP_KIB: usize = 24 * 1024;
    const CARDS: usize = 64;
    let mac = Mac::with_feed();
    let why = "0 ".repeat(CAP_KIB * 1024 / CARDS / 2);
    mac.upsert((0..CARDS).map(|id| json!({ "id": id, "title": "Long", "why": why })).collect());
    let mut client = Client::of(Process::spawn(&mut capped_at(CAP_KIB, &mac, &["mcp"])));
    assert_eq!(client.call("read_state", json!({}))["cards"][CARDS - 1]["why"], why);
}
