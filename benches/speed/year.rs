//! What a user waits for in a home with a heavy year in it, over the same in a week-old one.

mod history;

use std::fs::{self, File};
use std::time::{Duration, Instant};

use reqwest::blocking::Client;
use serde_json::{Value, json};

pub use self::history::add_source;
use crate::bulk;
use crate::figure::Figure;
use crate::support::prompts::but;
use crate::support::{FEED, Mac, text};
use crate::timing::Samples;

const ROUNDS: usize = 9;
const DAYS: [usize; 2] = [7, 365];

/// It is given the round's number.
type Wait = fn(&Aged, usize);

const WAITS: [(&str, Wait); 7] = [
    ("page", |home, _| assert!(home.deltas(true).len() > history::OPEN_CARDS)),
    ("state --card", |home, _| drop(home.mac.ok(&["state", "--card", &history::key(0, 0)]))),
    ("status", |home, _| drop(home.mac.ok(&["status"]))),
    ("doctor", |home, _| drop(home.mac.run(&["doctor"]))),
    ("hook", |home, _| home.hook("PostToolUse")),
    ("request", |home, _| home.hook("PermissionRequest")),
    ("delete card", |home, round| home.delete(round)),
];

struct Aged {
    mac: Mac,
    client: Client,
    token: String,
    phone: String,
}

/// `cards` is the year's. The week has the same number each day.
pub fn measure(cards: usize) -> Vec<Figure> {
    let [week, mut year] = DAYS.map(|days| Aged::start(days, cards.div_ceil(365)));
    eprintln!("Timing what a user waits for");
    let mut worst = ("", 0.0);
    let mut figures = Vec::from(WAITS.map(|(name, wait)| {
        let mut samples = [Samples::default(), Samples::default()];
        for round in 0..ROUNDS {
            for (home, samples) in [&week, &year].into_iter().zip(&mut samples) {
                samples.time(|| wait(home, round));
            }
        }
        let [week, year] = samples.map(|samples| samples.median());
        if year.div_duration_f64(week) > worst.1 {
            worst = (name, year.div_duration_f64(week));
        }
        Figure::ratio(format!("year: {name}"), cards, year, week)
    }));
    figures.push(Figure::new("yearRatio", cards, worst.1).because(worst.0.into()).headline());

    let [young, old] = [&week, &year].map(|home| {
        let began = Instant::now();
        home.deltas(false);
        began.elapsed()
    });
    figures.push(Figure::ratio("year: the page's last 14 days", cards, old, young));

    figures.push(year.megabytes("year: database MB", cards));
    year.mac.ok(&["retention", "default", "--yes"]);
    let run = year.mac.ok(&["source", "record-run", "--feed", FEED, "--source", "mail"]);
    let bind = ["feed", "bind", "--feed", FEED, "--thread", "a-second-thread", "--agent", "codex"];
    let jobs: [(&str, &[&str]); 6] = [
        ("a sweep", &["sweep", "record", "--feed", FEED, "--run", text(&run["run"]["id"])]),
        ("`feed bind`", &bind),
        ("`device revoke`", &["device", "revoke", &year.phone]),
        ("a backup", &["backup", "export", "backup"]),
        ("`state`", &["state", "--json"]),
        ("a prune", &["retention", "prune", "--yes"]),
    ];
    figures.extend(jobs.map(|(name, args)| bulk::prompt_during(&year.mac, name, args, cards)));
    year.mac.stop();
    year.mac.ok(&["retention", "compact"]);
    figures.push(year.megabytes("year: MB with the default retention", cards));
    figures
}

impl Aged {
    /// Keeps everything, as an upgraded home does. Returns once the daemon's upkeep is done.
    fn start(days: usize, cards_a_day: usize) -> Self {
        eprintln!("Filling a home with {days} days of {cards_a_day} cards");
        let mut mac = Mac::with_feed();
        mac.ok(&["retention", "off"]);
        mac.start();
        let phone = mac.pair().device;
        mac.stop();
        history::live(&mac.home(), days, cards_a_day, &phone);
        // This start publishes, and the next finds what a running daemon would within the hour.
        mac.start();
        mac.sync();
        patiently("the backup", || mac.ok(&["backup", "list"])["backups"][0].is_object());
        patiently("the check", || mac.ok(&["status"])["space"]["records"].is_object());
        mac.stop();
        mac.start();

        let client = Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let (url, link) = (mac.address("url"), mac.ok(&["open", "--print"])["url"].take());
        let code = json!({ "code": text(&link).split_once("#admit=").unwrap().1 });
        let session = client.post(format!("{url}/api/session")).header("origin", url).json(&code);
        let token = text(&session.send().unwrap().json::<Value>().unwrap()["token"]).to_owned();
        let home = Self { mac, client, token, phone };
        patiently("the tidying", || {
            let gone = |delta: &&Value| delta["item"].is_null();
            home.deltas(false).iter().filter(gone).count() <= 1
        });

        for name in ["PostToolUse", "PermissionRequest"] {
            let event = but(&home.mac.shell("cargo test"), "hook_event_name", name);
            fs::write(home.mac.folder().join(name), event.to_string()).unwrap();
        }
        home
    }

    /// What the Mac's page reads: what is open before it is of use, and everything behind that.
    fn deltas(&self, is_open: bool) -> Vec<Value> {
        let mut all: Vec<Value> = Vec::new();
        loop {
            let after = all.last().map_or(json!(0), |last| last["cursor"].clone());
            let url = format!("{}/api/items?after={after}&open={is_open}", self.mac.address("url"));
            let page = self.client.get(url).header("x-assent-token", &self.token).send();
            let mut page: Value = page.unwrap().json().unwrap();
            all.append(page["deltas"].as_array_mut().expect("a page"));
            if page["more"] == false {
                return all;
            }
        }
    }

    fn megabytes(&self, name: &str, cards: usize) -> Figure {
        let space = &self.mac.ok(&["status"])["space"];
        Figure::new(name, cards, space["files"]["database"].as_f64().expect("a size") / 1e6)
    }

    /// A request is raised, and runs out of time at once.
    fn hook(&self, event: &str) {
        let event = File::open(self.mac.folder().join(event)).unwrap();
        let mut hook = self.mac.headless(&["hook", "claude", "--timeout", "0"]);
        let output = hook.stdin(event).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty());
    }

    fn delete(&self, round: usize) {
        let card = history::key(1 + round % 5, round / 5);
        assert_eq!(
            self.mac.ok(&["delete", "card", "--feed", FEED, &card, "--yes"])["deleted"]["cards"],
            1
        );
    }
}

/// A year takes longer than a test may wait.
fn patiently(what: &str, mut is_done: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_done() {
        assert!(began.elapsed() < Duration::from_mins(30), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_secs(2));
    }
}
