//! Runs the rule table over a text and replaces what it finds.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use super::hints::hinted_rows;
use super::rules::{Check, RULES, Rule};
use super::{
    MARKER, OWN_TOKEN, captions, kubernetes, numbers, setting, shape, splice, throwaway, unnamed,
};

/// The most that one rule's search cache may grow to, in each thread that uses it.
const MAX_CACHE_BYTES: usize = 256 * 1024;

static PATTERNS: [OnceLock<Regex>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];

/// Replaces each secret with a marker and adds its label to `labels`. `None` if there is no secret.
pub(super) fn withhold(text: &str, labels: &mut Vec<&'static str>) -> Option<String> {
    withhold_rows(text, hinted_rows(text), labels)
}

pub(super) fn withhold_own(text: &str, labels: &mut Vec<&'static str>) -> Option<String> {
    withhold_rows(text, hinted_rows(text).filter(|&row| RULES[row].label == OWN_TOKEN), labels)
}

fn withhold_rows(
    text: &str,
    rows: impl Iterator<Item = usize>,
    labels: &mut Vec<&'static str>,
) -> Option<String> {
    let mut found = Vec::new();
    for row in rows {
        found.extend(secrets(row, text).into_iter().map(|secret| (secret, row)));
    }
    found.sort_unstable_by_key(|(secret, _)| secret.start);

    // Overlapping finds become one, named by the highest row, which is the most specific.
    let mut merged: Vec<(Range<usize>, usize)> = Vec::new();
    for (secret, row) in found {
        match merged.last_mut() {
            Some((last, last_row)) if secret.start < last.end => {
                last.end = last.end.max(secret.end);
                *last_row = row.min(*last_row);
            }
            _ => merged.push((secret, row)),
        }
    }
    labels.extend(merged.iter().map(|(_, row)| RULES[*row].label));
    splice(text, merged.into_iter().map(|(at, row)| (at, format!("{MARKER}{}]", RULES[row].label))))
}

/// Where the rule in `row` finds secrets.
pub(super) fn secrets(row: usize, text: &str) -> Vec<Range<usize>> {
    let rule = &RULES[row];
    let pattern = PATTERNS[row].get_or_init(|| compile(rule));
    if let Check::Kubernetes = rule.check {
        let kinds = pattern.find_iter(text.as_bytes()).map(|kind| kind.start());
        return kubernetes::values(text, kinds);
    }
    let mut secrets = Vec::new();
    let mut from = 0;
    while let Some(groups) = pattern.captures_at(text.as_bytes(), from) {
        let whole = groups.get_match();
        let found = groups.iter().skip(1).flatten().next().unwrap_or(whole);
        let found = text.floor_char_boundary(found.start())..text.ceil_char_boundary(found.end());
        from = whole.end();
        if let Some(secret) = confirm(rule.check, text, found).map(|at| before_marker(text, at))
            && !secret.is_empty()
            && !throwaway::is_throwaway(text, secret.clone())
        {
            from = secret.end;
            secrets.push(secret);
        }
    }
    secrets
}

/// Leaves out a marker that an earlier pass put here. A rule that stops at a space sees only its
/// opening, and whatever leads up to that is still a secret.
fn before_marker(text: &str, secret: Range<usize>) -> Range<usize> {
    let value = &text[secret.clone()];
    let rest = match value.strip_prefix(MARKER) {
        Some(label) if label.find(']') == label.len().checked_sub(1) => "",
        _ => value.strip_suffix(MARKER.trim_end()).unwrap_or(value),
    };
    secret.start..secret.start + rest.len()
}

fn confirm(check: Check, text: &str, found: Range<usize>) -> Option<Range<usize>> {
    let value = &text[found.clone()];
    match check {
        Check::None | Check::Kubernetes => Some(found),
        Check::Issued => shape::is_issued(value).then(|| {
            // Vendors lengthen their tokens, so whatever is joined on goes too.
            let joined =
                text[found.end..].bytes().take_while(|&b| b.is_ascii_alphanumeric() || b == b'_');
            found.start..found.end + joined.count()
        }),
        Check::Literal => (!shape::is_placeholder(value)).then_some(found),
        Check::Chosen => {
            (!shape::is_placeholder(value) && !captions::says_password(value)).then_some(found)
        }
        Check::Generated => shape::is_generated(value).then_some(found),
        Check::Prefixed => shape::is_prefixed_token(&text[..found.start], value).then_some(found),
        Check::Unnamed => unnamed::key(text, found),
        Check::NotAWord => shape::is_more_than_words(value).then_some(found),
        Check::Random => {
            (shape::is_random(value) && !shape::is_placeholder(value)).then_some(found)
        }
        Check::KeyMaterial => shape::has_key_material(value).then_some(found),
        Check::Setting(kind) => setting::secret(text, found, kind),
        Check::Card => numbers::card(text, found),
        Check::Iban => numbers::iban(text, found),
    }
}

/// Patterns match bytes, not Unicode: they stay small, and `\b` holds between a token and a letter
/// of a script that is written without spaces.
fn compile(rule: &Rule) -> Regex {
    RegexBuilder::new(rule.pattern)
        .unicode(false)
        .dfa_size_limit(MAX_CACHE_BYTES)
        .build()
        .expect("the tests compile every rule")
}
