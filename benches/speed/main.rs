//! Measures the real binary against real PostgreSQL and PostgREST. `scripts/bench` runs it, and
//! `docs/performance.md` gives the method. Each measure is a module that returns its figures.

mod agent;
mod bulk;
mod change;
mod figure;
mod first_publish;
mod floor;
mod hook;
mod idle;
mod latency;
mod month;
#[allow(dead_code, unused_imports, unused_macros, reason = "the tests use the rest")]
#[path = "../../tests/assent/support/mod.rs"]
mod support;
mod tenants;
mod timing;
mod trips;
mod turns;
mod usage;
mod workload;
mod year;

use std::process::ExitCode;

use clap::{Parser, ValueEnum};

use crate::figure::Figure;
use crate::workload::Workload;

/// The size at which the targets apply.
const HEADLINE_CARDS: usize = 10_000;

/// Measures a release build beside its floors. Fails if a target is missed
#[derive(Parser)]
#[command(name = "scripts/bench", bin_name = "scripts/bench")]
struct Options {
    /// Which to run [default: all]
    measures: Vec<Measure>,
    /// The sizes of workspace. Without 10000, the largest stands in for it
    #[arg(long, value_delimiter = ',', default_value = "100,10000,100000", value_parser = size)]
    cards: Vec<usize>,
    /// The cards in the year-old home. Its hook calls follow
    #[arg(long, default_value_t = 180_000, value_parser = clap::value_parser!(u32).range(730..))]
    year_cards: u32,
    /// Print one JSON object of the headline figures, and the table on standard error
    #[arg(long)]
    json: bool,
    /// Cargo adds it. Without it this is `cargo test --all-targets`, which only builds this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Measure {
    FirstPublish,
    Change,
    Usage,
    Idle,
    Latency,
    Tenants,
    Hook,
    Turns,
    Trips,
    Bulk,
    Year,
}

/// Each sample of `latency` uses up a card.
fn size(text: &str) -> Result<usize, String> {
    let cards = text.parse().ok().filter(|cards| *cards >= latency::ROUNDS);
    cards.ok_or_else(|| format!("give a number of {} or more", latency::ROUNDS))
}

fn main() -> ExitCode {
    if !std::env::args().any(|argument| argument == "--bench") {
        return ExitCode::SUCCESS;
    }
    let options = Options::parse();
    let Options { measures, year_cards, .. } = &options;
    // These have homes of their own, so by themselves they need no project.
    let has_own_homes = |measure| matches!(measure, &Measure::Bulk | &Measure::Year);
    let needs_project = measures.is_empty() || !measures.iter().all(has_own_homes);
    let mut figures = if needs_project { measure(&options) } else { Vec::new() };
    if measures.is_empty() || measures.contains(&Measure::Bulk) {
        figures.extend(bulk::measure());
    }
    if measures.is_empty() || measures.contains(&Measure::Year) {
        figures.extend(year::measure(*year_cards as usize));
    }
    if options.json {
        eprintln!("{}", figure::table(&figures));
        println!("{}", figure::json(&figures));
    } else {
        println!("{}", figure::table(&figures));
    }
    if figures.iter().any(Figure::is_missed) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn measure(Options { measures, cards: sizes, .. }: &Options) -> Vec<Figure> {
    let wants = |measure| measures.is_empty() || measures.contains(&measure);
    let largest = sizes.iter().copied().max().expect("there is a size");
    let size = if sizes.contains(&HEADLINE_CARDS) { HEADLINE_CARDS } else { largest };
    let mut headline = Workload::start(size);
    let mut figures = Vec::new();

    // These come first, so that the daemon has done every kind of work before it is left idle.
    if wants(Measure::FirstPublish) {
        figures.extend(first_publish::measure(&mut headline));
    }
    if wants(Measure::Usage) {
        figures.extend(usage::measure(&mut headline));
    }
    // The other workloads fill while it idles, since load does not lower what is counted there.
    let (mut others, mut crowded) = std::thread::scope(|scope| {
        let idle = wants(Measure::Idle).then(|| scope.spawn(|| idle::measure(&mut headline)));
        let compares_sizes = wants(Measure::Change) || wants(Measure::Latency);
        let others = sizes.iter().filter(|cards| compares_sizes && **cards != size);
        let others: Vec<_> = others.map(|cards| Workload::start(*cards)).collect();
        let crowded = wants(Measure::Tenants).then(|| tenants::crowded(size));
        figures.extend(idle.into_iter().flat_map(|idle| idle.join().expect("the idle measure")));
        (others, crowded)
    });
    if let Some(crowded) = &mut crowded {
        figures.extend(tenants::measure(&mut headline, crowded));
    }
    drop(crowded);
    if wants(Measure::Hook) {
        figures.extend(hook::measure(&mut headline));
    }

    others.push(headline);
    others.sort_by_key(|workload| workload.cards);
    if wants(Measure::Change) {
        figures.extend(change::measure(&mut others, size));
    }
    if wants(Measure::Latency) {
        figures.extend(latency::measure(&mut others, size));
    }
    drop(others);
    if wants(Measure::Turns) {
        figures.extend(turns::measure());
    }
    if wants(Measure::Trips) {
        figures.extend(trips::measure());
    }
    figures
}
