//! A measured figure beside its target, and the two ways to print a set of them.

use std::time::Duration;

use serde_json::{Map, Value};

/// The headline figures, each with the most that it may be.
const TARGETS: [(&str, f64); 16] = [
    ("tapToReceiptRatio", 3.0),
    ("changeBytes", 6000.0),
    ("upsertRatio", 2.0),
    ("hookRatio", 3.0),
    ("growthRatio", 1.5),
    ("turnGrowthRatio", 1.3),
    ("firstPublishRatio", 2.0),
    ("idleRssMiB", 25.0),
    ("idleCpuPercent", 0.1),
    ("idleRequestsPerHour", 90.0),
    ("tenantRatio", 1.5),
    ("tapToAgentTrips", 2.3),
    ("tapToReceiptTrips", 3.3),
    ("promptToPhoneTrips", 2.3),
    ("resumeToCardTrips", 3.3),
    ("yearRatio", 1.5),
];

pub struct Figure {
    name: String,
    cards: usize,
    value: f64,
    /// What the value was worked out from.
    basis: String,
    is_headline: bool,
    /// For one that is no headline.
    limit: Option<f64>,
}

impl Figure {
    /// A figure that is there to explain the headlines.
    pub fn new(name: impl Into<String>, cards: usize, value: f64) -> Self {
        Self {
            name: name.into(),
            cards,
            value,
            basis: String::new(),
            is_headline: false,
            limit: None,
        }
    }

    pub fn ratio(name: impl Into<String>, cards: usize, time: Duration, over: Duration) -> Self {
        Self::new(name, cards, time.div_duration_f64(over))
            .because(format!("{time:.2?} over {over:.2?}"))
    }

    pub fn because(self, basis: String) -> Self {
        Self { basis, ..self }
    }

    /// Holds it to the target of its name, if it was taken at the headline size.
    pub fn headline_at(self, cards: usize) -> Self {
        Self { is_headline: self.cards == cards, ..self }
    }

    pub fn headline(self) -> Self {
        Self { is_headline: true, ..self }
    }

    pub fn at_most(self, limit: f64) -> Self {
        Self { limit: Some(limit), ..self }
    }

    pub fn is_missed(&self) -> bool {
        self.target().is_some_and(|target| self.value.is_nan() || self.value > target)
    }

    fn target(&self) -> Option<f64> {
        let target = || TARGETS.iter().find(|(key, _)| *key == self.name).expect("a target").1;
        self.is_headline.then(target).or(self.limit)
    }

    /// Rounded up, so that a miss never reads as met.
    fn rounded(&self) -> f64 {
        (self.value * 1000.0).ceil() / 1000.0
    }
}

pub fn table(figures: &[Figure]) -> String {
    let line = |[name, cards, value, target, verdict, basis]: [&str; 6]| {
        let line = format!("{name:<40}{cards:>7}{value:>11}{target:>9}  {verdict:<8}{basis}");
        line.trim_end().to_owned()
    };
    let row = |figure: &Figure| {
        let (target, verdict) = match figure.target() {
            Some(target) => (target.to_string(), if figure.is_missed() { "MISSED" } else { "met" }),
            None => (String::new(), ""),
        };
        let (cards, value) = (figure.cards.to_string(), figure.rounded().to_string());
        format!("\n{}", line([&figure.name, &cards, &value, &target, verdict, &figure.basis]))
    };
    line(["MEASURE", "CARDS", "VALUE", "AT MOST", "", "FROM"])
        + &figures.iter().map(row).collect::<String>()
}

/// Each headline figure that was measured.
pub fn json(figures: &[Figure]) -> String {
    let measured = TARGETS.iter().filter_map(|(key, _)| {
        let figure = figures.iter().find(|figure| figure.is_headline && figure.name == *key)?;
        Some((figure.name.clone(), Value::from(figure.rounded())))
    });
    Value::from(measured.collect::<Map<_, _>>()).to_string()
}
