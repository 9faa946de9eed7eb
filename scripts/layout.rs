//! Prints a linker script that keeps together the functions which are run together.
//!
//! Standard input is what `nm -S` says of the binary. Each argument is a folder of callgrind's
//! records, and becomes one group. A whole name holds hashes that differ from build to build, so
//! functions are chosen by one or two words of their names.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap, HashSet};
use std::sync::LazyLock;
use std::{env, fs, io};

use regex::Regex;

/// A pattern is worth this many bytes of code that it takes in needlessly.
const PATTERN_BYTES: u64 = 5000;

struct Function {
    bytes: u64,
    name: String,
}

/// Words that come in this order, and the functions whose names have them.
type Pattern<'a> = (Vec<&'a str>, Vec<usize>);

fn main() -> io::Result<()> {
    let functions = read_functions(&io::read_to_string(io::stdin())?);
    let mut by_word: HashMap<&str, BTreeSet<usize>> = HashMap::new();
    for (at, function) in functions.iter().enumerate() {
        for word in words(&function.name) {
            by_word.entry(word).or_default().insert(at);
        }
    }

    println!("/* Written by scripts/order-functions. docs/performance.md says what it is for. */");
    println!("SECTIONS {{ .text.ordered : {{");
    let mut is_placed = vec![false; functions.len()];
    for folder in env::args().skip(1) {
        let called = read_called(&folder)?;
        let was_run = |function: &Function| called.contains(&function.name);
        let is_wanted: Vec<_> = functions.iter().map(was_run).collect();
        let wanted = functions.iter().filter(|function| was_run(function));
        let patterns = candidates(wanted, &functions, &by_word);
        println!("*(");
        for words in choose(&patterns, &functions, &is_wanted, &mut is_placed) {
            println!("  .text.*{}*", words.join("*"));
        }
        println!(")");
    }
    println!("}} }} INSERT AFTER .text;");
    Ok(())
}

/// Rust's only, since SQLite's functions are together already.
fn read_functions(listing: &str) -> Vec<Function> {
    let read = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
        [_, bytes, "t" | "T", name] if name.starts_with("_R") => {
            Some(Function { bytes: u64::from_str_radix(bytes, 16).ok()?, name: name.into() })
        }
        _ => None,
    };
    listing.lines().filter_map(read).collect()
}

fn read_called(folder: &str) -> io::Result<HashSet<String>> {
    let mut called = HashSet::new();
    for file in fs::read_dir(folder)? {
        let record = fs::read_to_string(file?.path())?;
        // A quote comes before the depth of a recursive call.
        let names = record.lines().filter_map(|line| line.strip_prefix("fn=")?.split('\'').next());
        called.extend(names.map(String::from));
    }
    if called.is_empty() {
        Err(io::Error::other(format!("{folder} has no calls")))
    } else {
        Ok(called)
    }
}

/// The words of a mangled name, each with the length that comes before it.
fn words(name: &str) -> Vec<&str> {
    // Hashes, back references and the numbers of impl blocks have digits that are not lengths.
    static NEXT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:Cs|B|[MX]s)[[:alnum:]]*_|([1-9][0-9]?)").expect("it is a valid pattern")
    });
    let (mut words, mut at) = (Vec::new(), 0);
    while let Some(found) = NEXT.captures_at(name, at) {
        at = found.get_match().end();
        if let Some(length) = found.get(1) {
            at = name.len().min(at + length.as_str().parse::<usize>().expect("it is digits"));
            words.push(&name[length.start()..at]);
        }
    }
    words.retain(|word| word.len() > 2 && !word.contains('.'));
    words
}

/// For each name, its first three words and its three rarest, alone and in pairs.
fn candidates<'a>(
    wanted: impl Iterator<Item = &'a Function>,
    functions: &[Function],
    by_word: &HashMap<&str, BTreeSet<usize>>,
) -> Vec<Pattern<'a>> {
    let mut all = BTreeSet::new();
    for Function { name, .. } in wanted {
        let mut words = words(name);
        let mut telling = words.clone();
        telling.sort_by_key(|word| (by_word[word].len(), *word));
        telling.dedup();
        telling.truncate(3);
        telling.extend(words.iter().take(3));
        words.retain(|word| telling.contains(word));
        for (at, first) in words.iter().enumerate() {
            all.insert(vec![*first]);
            all.extend(words[at + 1..].iter().map(|second| vec![*first, *second]));
        }
    }
    let matching = |words: Vec<&'a str>| {
        let has_words = |name: &str| {
            let rest = words.iter().try_fold(name, |rest, word| Some(rest.split_once(word)?.1));
            rest.is_some()
        };
        let rarest = words.iter().map(|word| &by_word[word]).min_by_key(|found| found.len());
        let found = rarest.into_iter().flatten().copied();
        let found = found.filter(|&at| has_words(&functions[at].name)).collect();
        (words, found)
    };
    all.into_iter().map(matching).collect()
}

/// Takes the pattern that costs least for each wanted function that it places, until all are placed.
fn choose<'a>(
    patterns: &'a [Pattern],
    functions: &[Function],
    is_wanted: &[bool],
    is_placed: &mut [bool],
) -> BTreeSet<&'a [&'a str]> {
    let cost = |pattern: usize, is_placed: &[bool]| {
        let new = patterns[pattern].1.iter().copied().filter(|&at| !is_placed[at]);
        let (wanted, needless): (Vec<_>, Vec<_>) = new.partition(|&at| is_wanted[at]);
        let waste: u64 = needless.iter().map(|&at| functions[at].bytes).sum();
        Some(Reverse(((PATTERN_BYTES + waste).checked_div(wanted.len() as u64)?, pattern)))
    };
    let mut queue: BinaryHeap<_> =
        (0..patterns.len()).filter_map(|at| cost(at, is_placed)).collect();
    let mut chosen = BTreeSet::new();
    while let Some(Reverse((_, pattern))) = queue.pop() {
        match cost(pattern, is_placed) {
            Some(now) if queue.peek().is_some_and(|next| now < *next) => queue.push(now),
            Some(_) => {
                patterns[pattern].1.iter().for_each(|&at| is_placed[at] = true);
                chosen.insert(&patterns[pattern].0[..]);
            }
            None => {}
        }
    }
    chosen
}
