//! Whether the user is at the Mac: what they have said, or else what the keyboard and mouse say.

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use mac_core::whereabouts::{self, Whereabouts};
use mac_core::{Fault, Home, Store};
use serde_json::{Value, json};

const RECENT_INPUT: Duration = Duration::from_mins(2);
const AT_THE_KEYBOARD: Duration = Duration::from_secs(15);
/// Someone who comes back for less than this is only passing.
const STAY: Duration = Duration::from_secs(10);
const LOOK_AT_DESK: Duration = Duration::from_secs(2);

/// The mode, and what it means now, to follow "You are".
pub fn describe(store: &mut Store) -> Result<(Value, String), Fault> {
    let (mode, here) = (store.read(whereabouts::get)?, is_here(store)?);
    let why = match mode {
        Whereabouts::Here => "until `assent away`",
        Whereabouts::Away => "until `assent here`",
        Whereabouts::Auto if idle_time().is_some() => "judging by keyboard and mouse",
        Whereabouts::Auto => "since this computer cannot tell; `assent here` says otherwise",
    };
    let text = match here {
        true => format!("here ({why}), so the phone stays quiet for what a terminal shows"),
        false => format!("away ({why}), so the phone notifies you when an agent stops for you"),
    };
    Ok((json!({ "mode": mode, "here": here }), text))
}

pub fn is_here(store: &mut Store) -> Result<bool, Fault> {
    Ok(idle(store)?.is_some())
}

/// How long ago the user touched the Mac. `None` if they are away.
pub fn idle(store: &mut Store) -> Result<Option<Duration>, Fault> {
    idle_by(store, idle_time)
}

fn idle_by(
    store: &mut Store,
    idle_time: impl FnOnce() -> Option<Duration>,
) -> Result<Option<Duration>, Fault> {
    Ok(match store.read(whereabouts::get)? {
        Whereabouts::Here => Some(Duration::ZERO),
        Whereabouts::Away => None,
        Whereabouts::Auto => idle_time().filter(|idle| *idle < RECENT_INPUT),
    })
}

/// Whether someone is at the keyboard to answer a dialog. Once a request is left to that dialog the
/// phone cannot answer it, so this asks for more than "here" does.
#[derive(Default)]
pub struct Desk {
    looked: Option<Instant>,
    /// When the stay that is going on began.
    arrived: Option<Instant>,
}

impl Desk {
    pub fn is_taken(&mut self, store: &mut Store) -> Result<bool, Fault> {
        if self.looked.is_some_and(|at| at.elapsed() < LOOK_AT_DESK) {
            return Ok(false);
        }
        let is_first_look = self.looked.replace(Instant::now()).is_none();
        let home = store.home().clone();
        let idle =
            idle_by(store, || shared_idle_time(&home))?.filter(|idle| *idle < AT_THE_KEYBOARD);
        let Some(touched) = idle.and_then(|idle| Instant::now().checked_sub(idle)) else {
            self.arrived = None;
            return Ok(false);
        };
        Ok(is_first_look || touched.duration_since(*self.arrived.get_or_insert(touched)) >= STAY)
    }
}

/// Reading it starts a process, so the hooks that are waiting share each reading.
fn shared_idle_time(home: &Home) -> Option<Duration> {
    let path = home.run().join("idle");
    let age =
        path.metadata().and_then(|file| file.modified()).ok().and_then(|at| at.elapsed().ok());
    if let Some(age) = age.filter(|age| *age < LOOK_AT_DESK) {
        return Some(Duration::from_millis(fs::read_to_string(&path).ok()?.parse().ok()?) + age);
    }
    let idle = idle_time();
    let _ = fs::write(path, idle.map(|idle| idle.as_millis().to_string()).unwrap_or_default());
    idle
}

/// Since the last key or mouse event. Only macOS has `ioreg`.
fn idle_time() -> Option<Duration> {
    let program = if cfg!(target_os = "macos") { "/usr/sbin/ioreg" } else { "ioreg" };
    let output =
        Command::new(program).args(["-r", "-c", "IOHIDSystem", "-d", "1"]).output().ok()?;
    let listing = String::from_utf8_lossy(&output.stdout);
    let (_, rest) = listing.split_once("\"HIDIdleTime\" =")?;
    rest.split_whitespace().next()?.parse().ok().map(Duration::from_nanos)
}
