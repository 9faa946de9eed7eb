//! Finds the rules worth running on a text. Most texts hint at none, and so cost no compilation.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::rules::{RULES, RUN};

/// How many letters and digits in a row make a [`RUN`].
const RUN_BYTES: usize = 16;
const BUCKETS: usize = 2048;

/// The hints that begin with one pair of bytes, each with its rule's row.
#[derive(Clone, Default)]
struct Bucket {
    /// The [`bit`] of each byte that can come next. Prose has many of the pairs, and few of the triples.
    thirds: u64,
    hints: Vec<(Vec<u8>, usize)>,
}

static HINTS: LazyLock<Vec<Bucket>> = LazyLock::new(|| {
    let mut buckets = vec![Bucket::default(); BUCKETS];
    for (row, rule) in RULES.iter().enumerate() {
        for hint in rule.hints.split('|').filter(|&hint| hint != RUN) {
            let folded: Vec<u8> = hint.bytes().map(fold).collect();
            let bucket = &mut buckets[place(folded[0], folded[1])];
            bucket.thirds |= folded.get(2).map_or(u64::MAX, |&third| bit(third));
            bucket.hints.push((folded, row));
        }
    }
    buckets
});

fn place(first: u8, second: u8) -> usize {
    (usize::from(first) * 67 + usize::from(second)) % BUCKETS
}

fn bit(byte: u8) -> u64 {
    1 << (byte % 64)
}

/// Hints ignore the case of ASCII letters, and any digit stands for every digit.
fn fold(byte: u8) -> u8 {
    if byte.is_ascii_digit() { b'0' } else { byte.to_ascii_lowercase() }
}

pub(super) fn hinted_rows(text: &str) -> impl Iterator<Item = usize> {
    // The space gives the last pair a third byte.
    let mut folded = [text.as_bytes(), b" "].concat();
    let (mut run, mut longest_run) = (0, 0);
    for byte in &mut folded {
        *byte = fold(*byte);
        run = (run + 1) * usize::from(byte.is_ascii_lowercase() | (*byte == b'0'));
        longest_run = longest_run.max(run);
    }
    let (buckets, mut rows) = (&HINTS[..BUCKETS], BTreeSet::new());
    for (at, triple) in folded.windows(3).enumerate() {
        let bucket = &buckets[place(triple[0], triple[1])];
        if bucket.thirds & bit(triple[2]) != 0 {
            let found = |(hint, _): &&(Vec<u8>, _)| folded[at..text.len()].starts_with(hint);
            rows.extend(bucket.hints.iter().filter(found).map(|(_, row)| row));
        }
    }
    if longest_run >= RUN_BYTES {
        rows.extend((0..RULES.len()).filter(|&row| RULES[row].hints == RUN));
    }
    rows.into_iter()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_hint_is_found_in_either_case_and_at_either_end_of_a_text() {
        for (row, rule) in RULES.iter().enumerate() {
            let run = "a1".repeat(RUN_BYTES / 2);
            for hint in rule.hints.split('|').map(|hint| if hint == RUN { &run } else { hint }) {
                let other = hint.to_ascii_uppercase().replace('0', "7");
                for text in [hint.into(), format!("é {other}"), format!("{other}é")] {
                    assert!(hinted_rows(&text).any(|found| found == row), "{text}");
                }
            }
        }
        assert_eq!(hinted_rows("").chain(hinted_rows(&"z".repeat(RUN_BYTES - 1))).count(), 0);
    }
}
