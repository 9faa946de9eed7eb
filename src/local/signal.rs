//! Hears the signals that other processes leave in the home.

use std::path::Path;

use mac_core::Home;
use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::console::reply::{Failure, Kind};

pub enum Heard {
    /// The database has changed.
    Change,
    /// A prompt is about to be in it.
    Prompt,
}

/// Calls `heard` for each signal from any process, until the watcher is dropped.
pub fn watch(
    home: &Home,
    heard: impl Fn(Heard) + Send + 'static,
) -> Result<RecommendedWatcher, Failure> {
    let (change, prompt) = (home.signal(), home.prompt_signal());
    let on_event = move |event: notify::Result<Event>| match event {
        Ok(event) if !event.need_rescan() => {
            // One write can be several events, and each prompt's signal costs a ring.
            if matches!(event.kind, EventKind::Modify(ModifyKind::Data(_)))
                && is_of(&event, &prompt)
            {
                heard(Heard::Prompt);
            }
            if !event.kind.is_access() && is_of(&event, &change) {
                heard(Heard::Change);
            }
        }
        _ => heard(Heard::Change),
    };
    let watch = || {
        let mut watcher = notify::recommended_watcher(on_event)?;
        watcher.watch(&home.run(), RecursiveMode::NonRecursive).map(|()| watcher)
    };
    watch().map_err(|error| Kind::Error.because(format_args!("cannot watch the home: {error}")))
}

fn is_of(event: &Event, signal: &Path) -> bool {
    event.paths.iter().any(|path| path.file_name() == signal.file_name())
}
