//! The privacy filter: withholds credentials and shortens local paths in text bound for a phone.
//! `docs/privacy-filter.md` is its manual.

mod captions;
mod hints;
mod kubernetes;
mod links;
mod numbers;
mod paths;
mod rules;
mod scan;
mod setting;
mod shape;
#[cfg(test)]
mod tests;
mod throwaway;
mod unnamed;

use std::borrow::Cow;
use std::path::Path;
use std::sync::LazyLock;

use sha2::{Digest, Sha256};

pub use links::is_local_link;

/// What the phone shows in place of a link that only the Mac can open.
pub const ON_YOUR_MAC: &str = "on your Mac";

/// How the text that replaces a secret opens. Its label and `]` follow.
const MARKER: &str = "[withheld: ";

/// Real text settles in two or three passes. The bound keeps crafted text linear.
const MAX_PASSES: usize = 6;

/// The label of a text that was still changing after [`MAX_PASSES`], and so is withheld whole.
const UNSETTLED: &str = "text that could not be checked";

/// Checks decide as much as patterns do, so the digest covers their source too: no edit can leave
/// a stale projection behind because someone forgot to raise a version.
static RULES_DIGEST: LazyLock<[u8; 32]> = LazyLock::new(|| {
    Sha256::digest(concat!(
        include_str!("privacy.rs"),
        include_str!("privacy/captions.rs"),
        include_str!("privacy/hints.rs"),
        include_str!("privacy/kubernetes.rs"),
        include_str!("privacy/links.rs"),
        include_str!("privacy/numbers.rs"),
        include_str!("privacy/paths.rs"),
        include_str!("privacy/rules.rs"),
        include_str!("privacy/scan.rs"),
        include_str!("privacy/setting.rs"),
        include_str!("privacy/shape.rs"),
        include_str!("privacy/throwaway.rs"),
        include_str!("privacy/unnamed.rs"),
    ))
    .into()
});

/// The label of Assent's own tokens, which no phone is ever shown.
pub(crate) const OWN_TOKEN: &str = "Assent capability token";

/// Replaces a text's secrets and adds their labels. `None` if it has none.
type Withhold = fn(&str, &mut Vec<&'static str>) -> Option<String>;

/// How much of a local path the reader needs.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Paths {
    /// The path is background: every home folder becomes `~`, and local links "on your Mac".
    Incidental,
    /// An approval authorises this text, so nothing may be hidden or made ambiguous: only the
    /// user's own home becomes `~`.
    Authorised,
}

/// The filter for one user. Cheap to make: rules compile on first need, once per process.
#[derive(Clone, Debug)]
pub struct Filter {
    /// Absolute, with no trailing slash.
    home: Option<String>,
}

impl Filter {
    /// `home` is the user's home folder. `/` and relative paths count as none.
    pub fn new(home: Option<&Path>) -> Filter {
        let home = home.and_then(Path::to_str).map(|home| home.trim_end_matches('/'));
        Filter { home: home.filter(|home| home.starts_with('/')).map(str::to_owned) }
    }

    /// Filters `text`, in time linear in its length. Filtering the result changes nothing.
    pub fn apply(&self, text: &str, paths: Paths) -> Filtered {
        self.settle(text, paths, scan::withhold)
    }

    /// The same, but of secrets it takes out only Assent's own.
    pub(crate) fn apply_to_own(&self, text: &str, paths: Paths) -> Filtered {
        self.settle(text, paths, scan::withhold_own)
    }

    fn settle(&self, text: &str, paths: Paths, withhold: Withhold) -> Filtered {
        let mut text = text.to_owned();
        let mut withheld = Vec::new();
        // A replacement can give its neighbour the boundary that a rule was waiting for.
        for _ in 0..MAX_PASSES {
            match self.pass(&text, paths, withhold, &mut withheld) {
                Some(changed) => text = changed,
                None => return Filtered::new(text, withheld),
            }
        }
        withheld.push(UNSETTLED);
        Filtered::new(format!("{MARKER}{UNSETTLED}]"), withheld)
    }

    /// Changes whenever the rules or the home change, and with them what `apply` may return.
    pub fn fingerprint(&self) -> String {
        let home = self.home.as_deref().unwrap_or_default();
        hex::encode(Sha256::new().chain_update(*RULES_DIGEST).chain_update(home).finalize())
    }

    /// Returns the new text, if anything changed. Secrets go first, because rewriting a path could
    /// remove the name that gives one away.
    fn pass(
        &self,
        text: &str,
        paths: Paths,
        withhold: Withhold,
        withheld: &mut Vec<&'static str>,
    ) -> Option<String> {
        let mut text = Cow::Borrowed(text);
        if let Some(changed) = withhold(&text, withheld) {
            text = changed.into();
        }
        if paths == Paths::Incidental {
            for rewrite in [links::rewrite_markdown, links::rewrite_bare] {
                if let Some(changed) = rewrite(&text) {
                    text = changed.into();
                }
            }
        }
        paths::shorten_homes(&text, self.home.as_deref(), paths).or(match text {
            Cow::Owned(changed) => Some(changed),
            Cow::Borrowed(_) => None,
        })
    }
}

/// Text that has passed the filter. Only [`Filter::apply`] makes one.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Filtered {
    text: String,
    withheld: Vec<&'static str>,
}

impl Filtered {
    fn new(text: String, mut withheld: Vec<&'static str>) -> Filtered {
        withheld.sort_unstable();
        withheld.dedup();
        Filtered { text, withheld }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn into_text(self) -> String {
        self.text
    }

    /// The kinds of secret taken out, as sorted, unique labels for the user. Paths never count.
    pub fn withheld(&self) -> &[&'static str] {
        &self.withheld
    }
}

/// Replaces ranges of `text`, which must be in order and apart. `None` if there are none.
fn splice<S: AsRef<str>>(
    text: &str,
    edits: impl IntoIterator<Item = (std::ops::Range<usize>, S)>,
) -> Option<String> {
    let mut edits = edits.into_iter().peekable();
    edits.peek()?;
    let mut spliced = String::with_capacity(text.len());
    let mut copied = 0;
    for (range, replacement) in edits {
        spliced.push_str(&text[copied..range.start]);
        spliced.push_str(replacement.as_ref());
        copied = range.end;
    }
    spliced.push_str(&text[copied..]);
    Some(spliced)
}
