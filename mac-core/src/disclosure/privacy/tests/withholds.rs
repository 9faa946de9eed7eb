//! What the filter withholds.

use super::super::rules::RULES;
use super::super::{Paths, hints, scan};
use super::examples::{IN_CONTEXT, TOKENS};
use super::filter;
use super::made_up::expand;

const TWO_SECRETS: &[(&str, &str)] = &[
    ("AKIA‹C16›,‹b40›", "[withheld: AWS access key],[withheld: AWS secret key]"),
    (
        "https://app.example.com/#v=1&token=‹u43›&secret=‹u43›",
        "https://app.example.com/#v=1&token=[withheld: token]&secret=[withheld: secret]",
    ),
    ("password=\"‹l4› ghp_‹a36› ‹l4›\"", "password=\"[withheld: GitHub token]\""),
    ("PASSWORD=‹d1›‹l6›[withheld: token]", "PASSWORD=[withheld: password][withheld: token]"),
    (
        "kind: Secret\ndata: {a: '‹l4›,‹l4›', b: ‹a8›}",
        "kind: Secret\ndata: {a: '[withheld: secret],[withheld: secret]', b: [withheld: secret]}",
    ),
    ("ghp_‹a36›sk_live_‹a24›", "[withheld: GitHub token]"),
];

fn cases() -> impl Iterator<Item = (&'static str, String)> {
    let tokens = TOKENS.iter().map(|&(label, token)| (label, format!("Found «{token}» there.")));
    tokens.chain(IN_CONTEXT.iter().map(|&(label, template)| (label, template.to_owned())))
}

#[test]
fn the_secret_goes_and_its_surroundings_stay() {
    let mut wrong = Vec::new();
    for (label, template) in cases() {
        wrong.extend((0..20).find_map(|seed| {
            let marked = expand(&template, seed);
            let (before, after) =
                (marked.split_once('«').unwrap().0, marked.split_once('»').unwrap().1);
            let filtered = filter().apply(&marked.replace(['«', '»'], ""), Paths::Authorised);
            let is_right = filtered.text() == format!("{before}[withheld: {label}]{after}")
                && filtered.withheld() == [label];
            (!is_right).then(|| format!("{marked:?} became {filtered:?}"))
        }));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn neighbouring_and_overlapping_secrets_all_go() {
    for (template, expected) in TWO_SECRETS {
        assert_eq!(filter().apply(&expand(template, 1), Paths::Incidental).text(), *expected);
    }
}

#[test]
fn every_rule_has_an_example() {
    let templates =
        cases().map(|(_, case)| case).chain(TWO_SECRETS.iter().map(|case| case.0.into()));
    let mut unused: Vec<usize> = (0..RULES.len()).collect();
    for text in templates.map(|template| expand(&template, 0).replace(['«', '»'], "")) {
        for row in hints::hinted_rows(&text).filter(|&row| !scan::secrets(row, &text).is_empty()) {
            unused.retain(|&other| other != row);
        }
    }
    let unused: Vec<_> = unused.into_iter().map(|row| RULES[row].pattern).collect();
    assert!(unused.is_empty(), "no example for {unused:#?}");
}

#[test]
fn labels_are_sorted_and_unique() {
    let text = expand("PASSWORD=‹password› ghp_‹a36› ghp_‹a36› ‹jwt›", 0);
    assert_eq!(
        filter().apply(&text, Paths::Incidental).withheld(),
        ["GitHub token", "JWT", "password"]
    );
}
