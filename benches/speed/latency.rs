//! How long an upsert, a tap and a claim take: over their floors, and as the workspace grows.

use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use crate::figure::Figure;
use crate::floor::{BareTap, Database};
use crate::support::{FEED, THREAD, verdict};
use crate::timing::Samples;
use crate::workload::{Workload, view};

pub const ROUNDS: usize = 51;
/// An upsert varies by a tenth from one to the next, and more samples cost little.
const EXTRA_UPSERTS: usize = 150;

struct Run<'a> {
    workload: &'a mut Workload,
    database: Database,
    upsert: Samples,
    bare_upsert: Samples,
    tap: Samples,
    bare_tap: Samples,
    claim: Samples,
}

/// The sizes and the floors take turns, so that whatever else the machine does slows all alike.
/// `workloads` is in order of size.
pub fn measure(workloads: &mut [Workload], headline: usize) -> Vec<Figure> {
    eprintln!("Timing upserts, taps and claims");
    let mut runs: Vec<Run> = workloads.iter_mut().map(Run::on).collect();
    for round in 0..EXTRA_UPSERTS {
        runs.iter_mut().for_each(|run| drop(run.upsert(round % ROUNDS)));
    }
    for round in 0..ROUNDS {
        for run in &mut runs {
            let card = run.upsert(round);
            run.tap(&card);
        }
    }
    std::thread::sleep(mac_core::limits::UNDO_HOLD);
    for _ in 0..ROUNDS {
        runs.iter_mut().for_each(Run::claim);
    }

    let mut figures = Vec::new();
    for Run { workload, upsert, bare_upsert, tap, bare_tap, .. } in &runs {
        let ratios = [("tapToReceiptRatio", tap, bare_tap), ("upsertRatio", upsert, bare_upsert)];
        figures.extend(ratios.map(|(key, samples, floor)| {
            Figure::ratio(key, workload.cards, samples.median(), floor.median())
                .headline_at(headline)
        }));
    }
    if let [smallest, .., largest] = &runs[..] {
        figures.extend(growth(smallest, largest));
    }
    figures
}

fn growth(smallest: &Run, largest: &Run) -> Vec<Figure> {
    let (cards, mut worst, mut figures) = (largest.workload.cards, 0.0_f64, Vec::new());
    for ((job, small), (_, large)) in smallest.medians().into_iter().zip(largest.medians()) {
        worst = worst.max(large.div_duration_f64(small));
        figures.push(Figure::ratio(format!("growth of {job}"), cards, large, small));
    }
    let basis = format!("the worst of those, over {} cards", smallest.workload.cards);
    figures.push(Figure::new("growthRatio", cards, worst).because(basis).headline());
    figures
}

impl<'a> Run<'a> {
    fn on(workload: &'a mut Workload) -> Self {
        let (database, [upsert, bare_upsert, tap, bare_tap, claim]) =
            (Database::beside(workload), Default::default());
        Self { workload, database, upsert, bare_upsert, tap, bare_tap, claim }
    }

    fn medians(&self) -> [(&'static str, Duration); 3] {
        [("upsert", &self.upsert), ("claim", &self.claim), ("tap", &self.tap)]
            .map(|(job, samples)| (job, samples.median()))
    }

    /// Rewrites a card, and returns the phone's view of it.
    fn upsert(&mut self, round: usize) -> Value {
        time_process(&mut self.bare_upsert, self.database.shell_insert());
        let card = self.workload.revise(round, ROUNDS);
        let verb = ["card", "upsert", "--feed", FEED, "--json", "--card", &card.to_string()];
        time_process(&mut self.upsert, self.workload.mac.command(&verb));

        let arrived = view(&self.workload.catch_up(), "card").clone();
        assert_eq!(arrived["blocks"][0]["value"], card["blocks"][0]["value"]);
        arrived
    }

    fn tap(&mut self, card: &Value) {
        let mut bare = BareTap::ready(self.workload, &self.database);
        self.bare_tap.time(|| bare.run());

        let (workload, phone) = (&*self.workload, &self.workload.phone);
        let (approval, mut bell) = ([phone.seal(&phone.approve(card, None))], workload.listen());
        let outcomes = self.tap.time(|| {
            workload.submit(&mut bell, &approval[0]);
            loop {
                bell.hear();
                if let Some(outcomes) = phone.try_outcomes(&approval) {
                    break outcomes;
                }
            }
        });
        assert_eq!(verdict(&outcomes[0]), "applied");
        self.workload.catch_up();
    }

    /// Claims the oldest of the approvals, and carries it out.
    fn claim(&mut self) {
        let mac = &self.workload.mac;
        let verb = ["work", "claim", "--feed", FEED, "--thread", THREAD, "--json"];
        let claim = time_process(&mut self.claim, mac.command(&verb));
        let claim: Value = serde_json::from_slice(&claim).unwrap();
        assert_eq!(mac.verify(&claim)["result"], "ok");
        assert_eq!(mac.with_claim(&claim, &["work", "complete"])["result"], "ok");
        self.workload.catch_up();
    }
}

/// From its start to its exit. Returns what it printed.
fn time_process(samples: &mut Samples, mut command: Command) -> Vec<u8> {
    let output = samples.time(|| command.output()).expect("the program starts");
    assert!(output.status.success(), "{output:?}");
    output.stdout
}
