//! What each thing that a user does draws from a project's quotas, with one phone watching.

use std::collections::HashSet;
use std::fs::{self, File};
use std::thread::sleep;
use std::time::{Duration, Instant};

use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;
use serde_json::{Value, json};
use test_stack::Request;
use uuid::Uuid;
use wire::Call;
use wire::device::Submit;
use wire::mac::Publish;

use crate::agent::{Agent, has_line};
use crate::figure::Figure;
use crate::month::{self, CARDS_A_DAY, Cost, IMAGES_A_DAY, Sizes};
use crate::support::prompts::{allowed, but, recorded};
use crate::support::{Bell, Command, text, verdict};
use crate::workload::{Workload, card, view};

/// The Mac has finished once it has made no request for this long.
const QUIET: Duration = Duration::from_millis(600);
const APP_BYTES: usize = 50_000;
const APP_STATE_BYTES: usize = 2000;
/// Each works without a break, so every gathering of its lines has news.
const AGENTS: usize = 4;
const AGENT_HOURS_A_DAY: f64 = 8.0;
const CALL_EVERY: Duration = Duration::from_secs(3);
const CALLS_PER_TURN: u32 = 40;
const CHANGED_FILES: usize = 10;
const CHANGED_LINES: usize = 50;

/// With the indexes that a real one is in.
const TOMBSTONE_BYTES: &str = "
    create temporary table tombstones (like assent_items including all);
    insert into tombstones select workspace, epoch, key, seq from assent_items;
    select pg_total_relation_size('tombstones') / count(*) from tombstones";

/// Adds up traffic. It never prompts the Mac, so that only what would happen anyway is counted.
struct Meter<'a> {
    workload: &'a mut Workload,
    traffic: Vec<Request>,
    /// The ids of the items that the phone has been sent, and how many of them are accounted for.
    items: (HashSet<String>, usize),
    /// How often each thing is done in a day, and its cost.
    activities: Vec<(f64, Cost)>,
    figures: Vec<Figure>,
    extra_rings: usize,
}

pub fn measure(workload: &mut Workload) -> Vec<Figure> {
    eprintln!("Counting what the quotas count");
    let number = |sql| workload.project.sql(sql).lines().last().unwrap().parse().unwrap();
    let stored_card =
        number("select pg_total_relation_size('assent_items') / count(*) from assent_items");
    let stored_tombstone = number(TOMBSTONE_BYTES);
    let pulled_card = number(&pulled_bytes(0));
    let figures = vec![
        Figure::new("stored bytes: a card", workload.cards, stored_card),
        Figure::new("stored bytes: a tombstone", workload.cards, stored_tombstone),
    ];
    workload.catch_up();
    workload.project.take_traffic();

    let mut meter = Meter {
        workload,
        traffic: Vec::new(),
        items: Default::default(),
        activities: Vec::new(),
        extra_rings: 0,
        figures,
    };
    meter.workload.mac.sync();
    meter.close("a poll", 24.0 * 60.0);
    meter.workload.pull(&[]);
    meter.close("an empty pull", 4.0 * 120.0);
    meter.card_from_start_to_finish();
    let pulled_image = meter.image();
    meter.app();
    let pulled_page = meter.conversations();
    // Later decisions name the feed's digest, which allowing images has changed.
    meter.workload.phone.after = 0;
    meter.workload.phone.wait_until("everything", |_| true);

    let sizes = Sizes { stored_card, stored_tombstone, pulled_card, pulled_page, pulled_image };
    meter.figures.extend(month::figures(&meter.activities, &sizes, meter.workload.cards));
    meter.figures
}

/// The mean size in a pull of the items that follow `after`.
fn pulled_bytes(after: i64) -> String {
    format!(
        "select ceil(avg(length(json_build_object('key', key, 'seq', seq, 'body', body)::text)))
         from assent_items where seq > {after} and body is not null"
    )
}

impl Meter<'_> {
    fn card_from_start_to_finish(&mut self) {
        let items = self.upsert(card(self.workload.cards, 0));
        self.send(self.workload.phone.approve(view(&items, "card"), None));
        (0..2).for_each(|_| self.extra_ring());
        let claim = self.workload.mac.claim();
        self.follow(None);
        assert_eq!(self.workload.mac.verify(&claim)["result"], "ok");
        self.follow(None);
        self.workload.mac.with_claim(&claim, &["work", "complete"]);
        assert_eq!(view(&self.follow(None), "card")["status"], "done");
        self.close("a card's life", CARDS_A_DAY);
    }

    /// Returns its egress.
    fn image(&mut self) -> f64 {
        let feed = self.workload.phone.views("feed")[0].clone();
        let decision = json!({ "kind": "send_images", "feed": feed["id"], "enabled": true });
        self.send(Command::new(decision, vec![seen(&feed["id"], &feed["digest"])]));
        self.discard();

        // A gradient with grain compresses about as a photograph does.
        let (width, height) = (1600, 1200);
        let shade = |at: u32| (at / 3 % width / 8) as u8 + rand::random_range(0..16);
        let pixels: Vec<u8> = (0..width * height * 3).map(shade).collect();
        let path = self.workload.mac.folder().join("photo.jpg");
        JpegEncoder::new_with_quality(File::create(&path).unwrap(), 90)
            .encode(&pixels, width, height, ExtendedColorType::Rgb8)
            .unwrap();
        let block = json!({ "type": "image", "path": path, "alt": "A photo" });
        let items = self.upsert(json!({ "id": "photo", "title": "Photo", "blocks": [block] }));
        let hash = text(&view(&items, "card")["blocks"][0]["delivery"]["copy"]["hash"]);
        let copy = self.workload.phone.blob(hash).expect("the blob is there");
        self.close(&format!("a {} KB image", copy.len() / 1000), IMAGES_A_DAY).egress
    }

    fn app(&mut self) {
        let html = "<p>Some words of an app.</p>".repeat(APP_BYTES)[..APP_BYTES].to_owned();
        let block = json!({ "type": "app", "name": "Notes", "version": "1", "html": html });
        let items = self.upsert(json!({ "id": "app", "title": "App", "blocks": [block] }));
        assert_eq!(view(&items, "bundle")["html"], html);
        let app = view(&items, "app");
        let capability = seen(&app["id"], &app["capability"]);
        let allow = json!({ "kind": "allow_app", "app": app["id"] });
        let items = self.send(Command::new(allow, vec![capability]));
        self.close(&format!("a {} KB app", APP_BYTES / 1000), 5.0);

        let app = view(&items, "app");
        let state = json!("note ".repeat(APP_STATE_BYTES / 5)).to_string();
        let save = json!({ "kind": "save_app", "app": app["id"], "version": "1", "state": state });
        let subject = format!("{}/state", text(&app["id"])).into();
        let seen = vec![seen(&app["id"], &app["capability"]), seen(&subject, &app["stateDigest"])];
        self.send(Command::new(save, seen));
        self.close(&format!("a {} KB app save", APP_STATE_BYTES / 1000), 200.0);
    }

    /// Returns the size of a page in a pull.
    fn conversations(&mut self) -> f64 {
        let start = self.workload.phone.after;
        self.workload.mac.ok(&["agents", "share"]);
        let mut agents: Vec<_> =
            (0..AGENTS).map(|n| Agent::open(&self.workload.mac, format!("agent-{n}"))).collect();
        for agent in &mut agents {
            agent.begin(&self.workload.mac);
        }
        let items = self.follow(None);
        self.discard();
        self.changes(&view(&items, "conversation")["id"]);
        let before = self.workload.phone.after;
        self.busy_agents(&mut agents);
        let page = self.workload.project.sql(&pulled_bytes(before)).parse().unwrap();
        agents.into_iter().for_each(|agent| agent.close(&self.workload.mac));
        self.request(start);
        // So that nothing of them expires during a later measure.
        self.workload.mac.ok(&["agents", "share", "--off"]);
        self.workload.catch_up();
        page
    }

    /// One turn of each, in real time, since lines are gathered by the clock. Each ends its turn and
    /// begins another at a different point in that time, and the phone pulls for every ring.
    fn busy_agents(&mut self, agents: &mut [Agent]) {
        let mut bell = self.workload.listen();
        let (began, mut said, mut items) = (Instant::now(), Vec::new(), Vec::new());
        for call in 1..=CALLS_PER_TURN {
            for (place, agent) in (1..).zip(agents.iter_mut()) {
                let line = agent.call();
                if call == place * CALLS_PER_TURN / AGENTS as u32 {
                    said.extend([line, agent.finish(&self.workload.mac)]);
                    // The user takes a moment to answer.
                    items.extend(self.listen_until(&mut bell, Instant::now() + QUIET));
                    said.push(agent.begin(&self.workload.mac));
                }
            }
            // This keeps the socket open, as an app does.
            bell.beat();
            items.extend(self.listen_until(&mut bell, began + CALL_EVERY * call));
        }
        assert!(said.iter().all(|line| has_line(&items, line)), "the phone followed them");
        let span = CALL_EVERY * CALLS_PER_TURN;
        let times = AGENT_HOURS_A_DAY * 3600.0 / span.as_secs_f64();
        self.close(&format!("{AGENTS} agents for {span:?}"), times);
    }

    fn listen_until(&mut self, bell: &mut Bell, end: Instant) -> Vec<Value> {
        let mut items = Vec::new();
        while let Some(left) = end.checked_duration_since(Instant::now()).filter(|it| !it.is_zero())
        {
            if bell.hears_within(left) {
                items.extend(self.pull(&[]));
            }
        }
        items
    }

    fn changes(&mut self, conversation: &Value) {
        let root = self.workload.mac.checkout("shop");
        assert!(
            std::process::Command::new("git")
                .args(["init", "--quiet"])
                .arg(&root)
                .status()
                .unwrap()
                .success()
        );
        let code = "    let total = items.iter().map(Item::price).sum();\n".repeat(CHANGED_LINES);
        (0..CHANGED_FILES)
            .for_each(|n| fs::write(root.join(format!("src/{n}.rs")), &code).unwrap());
        let items = self.send(Command::new(
            json!({ "kind": "show_changes", "conversation": conversation }),
            Vec::new(),
        ));
        assert_eq!(view(&items, "changes")["files"][CHANGED_FILES - 1]["added"], CHANGED_LINES);
        self.close(&format!("a diff of {} lines", CHANGED_FILES * CHANGED_LINES), 50.0);
    }

    /// `start` is from before the requests' feed was made.
    fn request(&mut self, start: i64) {
        let mac = &self.workload.mac;
        mac.hook(&mac.placed(recorded("claude", "UserPromptSubmit"))).reply();
        let (event, end) = (mac.shell("cargo test"), mac.placed(recorded("claude", "SessionEnd")));
        self.follow(None);
        let mut phone = self.workload.phone.clone();
        phone.after = start;
        phone.pull();
        self.discard();

        let hook = self.workload.mac.hook(&event);
        let items = self.follow(None);
        self.send(phone.answer(view(&items, "card"), json!({ "kind": "allow", "scope": "once" })));
        (0..4).for_each(|_| self.extra_ring());
        assert_eq!(hook.reply(), allowed());
        self.workload.mac.hook(&but(&event, "hook_event_name", "PostToolUse")).reply();
        self.follow(None);
        self.close("a request, allowed", 200.0);
        self.workload.mac.hook(&end).reply();
    }

    fn upsert(&mut self, card: Value) -> Vec<Value> {
        self.workload.mac.upsert(card);
        self.follow(None)
    }

    fn send(&mut self, command: Command) -> Vec<Value> {
        let sealed = [self.workload.phone.seal(&command)];
        let mut bell = self.workload.listen();
        self.traffic.extend(self.workload.project.take_traffic());
        self.workload.submit(&mut bell, &sealed[0]);
        let items = self.follow(Some(&command));
        assert_eq!(verdict(&self.workload.phone.outcomes(&sealed)[0]), "applied");
        self.workload.project.take_traffic();
        items
    }

    /// Waits for the Mac to finish, and pulls once if it has published.
    fn follow(&mut self, command: Option<&Command>) -> Vec<Value> {
        let before = count(&self.traffic, Publish::NAME);
        loop {
            sleep(QUIET);
            match self.workload.project.take_traffic() {
                traffic if traffic.is_empty() => break,
                traffic => self.traffic.extend(traffic),
            }
        }
        let has_news = count(&self.traffic, Publish::NAME) > before;
        let commands = Vec::from_iter(command.map(|command| command.id));
        let items = if has_news { self.pull(&commands) } else { Vec::new() };
        self.traffic.extend(self.workload.project.take_traffic());
        items
    }

    /// A tap and its receipt each have one more ring, and a new prompt two. Each leads to one more call.
    fn extra_ring(&mut self) {
        self.extra_rings += 1;
        self.pull(&[]);
    }

    fn pull(&mut self, commands: &[Uuid]) -> Vec<Value> {
        let items = self.workload.pull(commands);
        self.items
            .0
            .extend(items.iter().map(|item| format!("{}{}", item["kind"], item["view"]["id"])));
        items
    }

    /// Leaves what has happened out of the next figure.
    fn discard(&mut self) {
        self.workload.project.take_traffic();
        self.traffic.clear();
        self.items.1 = self.items.0.len();
    }

    fn close(&mut self, what: &str, times_a_day: f64) -> Cost {
        let mut traffic = std::mem::take(&mut self.traffic);
        traffic.extend(self.workload.project.take_traffic());
        // A real phone stays on the doorbell.
        traffic.retain(|request| !request.path.starts_with("/realtime/"));
        let bytes: usize = traffic.iter().map(|request| request.reply_bytes).sum();
        let rings = count(&traffic, Publish::NAME)
            + count(&traffic, Submit::NAME)
            + std::mem::take(&mut self.extra_rings);
        let figure = Figure::new(format!("egress: {what}"), self.workload.cards, bytes as f64);
        let items = self.items.0.len() - self.items.1;
        let basis = format!(
            "{} requests, {rings} rings, {items} new items; {times_a_day} a day",
            traffic.len()
        );
        self.figures.push(figure.because(basis));
        let cost = Cost { egress: bytes as f64, rings: rings as f64, items: items as f64 };
        self.activities.push((times_a_day, cost));
        self.discard();
        cost
    }
}

fn seen(subject: &Value, digest: &Value) -> Value {
    json!({ "subject": subject, "digest": digest })
}

fn count(traffic: &[Request], call: &str) -> usize {
    traffic.iter().filter(|request| request.path.ends_with(call)).count()
}
