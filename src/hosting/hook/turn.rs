//! The process that watches one turn of a conversation, for all that no hook reports: a dialog's
//! closing, a crash, a request on the agent's own server. It ends with the turn.

use std::io::Write;
use std::os::fd::BorrowedFd;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use mac_core::conversation::{Place, Seat, Stops, driver, message};
use mac_core::prompt::Asker;
use mac_core::{Error, Fault, Store, Tx, conversation, limits};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process};
use serde::{Deserialize, Serialize};

use super::Event;
use crate::console::reply::{Failure, Kind};
use crate::hosting::conversation::{Conversation, FindProject, News, Speaker, is_runners};
use crate::hosting::transcript::{self, Gain, Opening, Pace};
use crate::hosting::waiting::Sleeper;
use crate::hosting::{Host, drive};
use crate::local::{config, program};

/// Well within the time that an agent gives its hook.
const READY_WITHIN: Duration = Duration::from_secs(3);

/// What the hook tells the watcher. It goes by a pipe, since `ps` shows arguments to all.
#[derive(Serialize, Deserialize)]
pub struct Start {
    pub session: String,
    pub turn: Option<String>,
    pub transcript: Option<PathBuf>,
    pub process: Option<u32>,
    folder: PathBuf,
}

pub struct Turn<'a> {
    pub store: Store,
    pub conversation: Conversation,
    pub start: Start,
    pub asker: &'a Asker,
    host: &'static dyn Host,
    sleeper: Sleeper<'a>,
    pace: Pace,
    /// The turn that has been told to stop.
    stopped: Option<u32>,
    is_ready: bool,
}

/// Notes that the agent is at work and what it has said, along with `also`, and sees that the turn is
/// watched.
pub(super) fn begin<T, E: Into<Error>>(
    store: &mut Store,
    host: &dyn Host,
    conversation: &Conversation,
    event: &Event,
    request: Option<String>,
    also: impl FnOnce(&Tx) -> Result<T, E>,
) -> Result<T, Failure> {
    // A runner's request is Assent's own fixed text, and the daemon sees how its run ends.
    let request = request.filter(|_| !is_runners());
    let key = &conversation.id;
    let gain = Gain::of(host, store, key)?;
    let known = store.read(|tx| conversation::of(tx, key))?.and_then(|known| known.place);
    // A subagent's event names its own log and folder.
    let place = (event.agent_id.is_none() && (request.is_some() || known.is_none()))
        .then(|| place(host, conversation, event));
    let log = place.as_ref().and_then(|place| place.log.as_deref());
    let opening = log
        .filter(|log| known.is_none_or(|known| known.log.as_deref() != Some(log)))
        .map(|log| Opening::of(host, log));
    let (is_watched, done) = store.write(|tx| {
        gain.record(tx, key)?;
        drive::own_conversation().map_or(Ok(()), |id| driver::adopt(tx, &id, key))?;
        let feed = conversation.origin(tx)?.runner.map(|feed| format!("Looking after {feed}"));
        let is_watched = conversation::work(tx, key, request.as_deref().or(feed.as_deref()))?;
        place.map_or(Ok(()), |place| conversation::locate(tx, key, &event.session_id, place))?;
        opening.map_or(Ok(()), |opening| opening.record(tx, key))?;
        request.map_or(Ok(()), |request| message::hear(tx, key, &request))?;
        Ok::<_, Error>((is_watched, also(tx).map_err(Into::into)?))
    })?;
    let start = Start {
        session: event.session_id.clone(),
        turn: event.text("turn_id"),
        transcript: event.get("transcript_path").filter(|_| event.agent_id.is_none()),
        process: host.process(event),
        folder: event.cwd.clone(),
    };
    let is_visible = start.process.is_some() || start.turn.is_some();
    if !is_watched && is_visible {
        // Without its watcher a request can still be answered, so this is no reason to stop.
        let _ = spawn(host, &start, store);
    }
    Ok(done)
}

fn place(
    host: &dyn Host,
    Conversation { agent, project, .. }: &Conversation,
    event: &Event,
) -> Place {
    let seat = match host.is_headless(event) {
        _ if is_runners() => Seat::Runner,
        true => Seat::Headless,
        false => host.terminal(event),
    };
    Place {
        log: event.get("transcript_path"),
        process: host.process(event),
        resume: host.resume().map(Into::into).into(),
        ..Place::new(agent.word.clone(), &agent.title, project, seat)
    }
}

fn spawn(host: &dyn Host, start: &Start, store: &Store) -> Result<(), Failure> {
    let mut command = Command::new(program::own()?);
    command.args(["hook", host.word(), "--watch"]).env("ASSENT_HOME", store.home().path());
    // An agent waits for whatever holds its hook's output, and may end the hook's process group.
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).process_group(0);
    let mut watcher = command.spawn().map_err(|error| Kind::Error.because(error))?;
    let told = watcher.stdin.take().map(|mut input| write!(input, "{}", serde_json::json!(start)));
    told.transpose().map_err(|error| Kind::Error.because(error))?;
    // The turn goes on only once the hook ends. One that fails at once must not slip by unseen.
    if let Some(output) = &watcher.stdout {
        let patience = Timespec::try_from(READY_WITHIN).ok();
        let _ = poll(&mut [PollFd::new(output, PollFlags::IN)], patience.as_ref());
    }
    Ok(())
}

/// Watches the turn that standard input describes.
pub fn watch(host: &'static dyn Host, project_at: FindProject) -> Result<(), Failure> {
    let start: Start =
        serde_json::from_reader(std::io::stdin()).map_err(|error| Kind::Invalid.because(error))?;
    let mut store = config::store()?;
    let conversation =
        Conversation::new(host, &start.session, project_at(&start.folder, store.home()));
    let asker = Asker::new(&store)?;
    if !store.write(|tx| conversation::watch(tx, &conversation.id, &asker))? {
        return Ok(());
    }
    let mut turn = Turn {
        store,
        conversation,
        start,
        asker: &asker,
        sleeper: Sleeper::new(&asker),
        is_ready: false,
        host,
        pace: Pace::default(),
        stopped: None,
    };
    host.watch(&mut turn)?;
    Ok(turn.catch_up()?)
}

impl Turn<'_> {
    /// Returns whether the database may have news. The first sleep lets the hook end.
    pub fn sleep(&mut self, at_most: Duration, other: Option<BorrowedFd>) -> bool {
        if !std::mem::replace(&mut self.is_ready, true) {
            let _ = writeln!(std::io::stdout());
        }
        let has_news = self.sleeper.sleep(at_most.min(self.pace.left()), other);
        // A fault here will be met again, by a caller that can report it.
        if self.pace.is_due() {
            let _ = self.catch_up();
        }
        has_news
    }

    pub fn gain(&mut self) -> Result<Gain, Fault> {
        Gain::of(self.host, &mut self.store, &self.conversation.id)
    }

    fn catch_up(&mut self) -> Result<(), Fault> {
        transcript::catch_up(self.host, &mut self.store, &self.conversation.id)
    }

    /// True once for each turn that the user stops, unless its driver or a hook sees to that.
    pub fn must_stop(&mut self) -> Result<bool, Fault> {
        let is_ours = |state: &conversation::Conversation| {
            state.is_stopping && state.driver.is_none() && state.stops() == Stops::AtOnce
        };
        let turn = self.state()?.filter(is_ours).map(|state| state.turn);
        Ok(turn.is_some() && std::mem::replace(&mut self.stopped, turn) != turn)
    }

    /// Interrupts a run with no terminal, if the user has stopped it.
    pub fn interrupt_if_stopped(&mut self) -> Result<(), Fault> {
        let process = self.start.process.and_then(|id| Pid::from_raw(id.cast_signed()));
        if self.must_stop()? && !self.has_agent_gone() {
            process.iter().for_each(|process| _ = kill_process(*process, Signal::INT));
        }
        Ok(())
    }

    pub fn state(&mut self) -> Result<Option<conversation::Conversation>, Fault> {
        self.store.read(|tx| conversation::of(tx, &self.conversation.id))
    }

    pub fn work(&mut self) -> Result<(), Fault> {
        self.store.write(|tx| conversation::work(tx, &self.conversation.id, None)).map(drop)
    }

    pub fn rest(&mut self) -> Result<(), Fault> {
        self.rest_if(|_| true)
    }

    /// `is_over` is asked within the write, since the next turn may have begun by then.
    pub fn rest_if(
        &mut self,
        is_over: impl FnOnce(conversation::Conversation) -> bool,
    ) -> Result<(), Fault> {
        self.catch_up()?;
        self.store.write(|tx| {
            let is_over = conversation::of(tx, &self.conversation.id)?.is_none_or(is_over);
            if is_over { self.conversation.rest(tx) } else { Ok(()) }
        })
    }

    /// Whether the watcher is done. It is not if a new turn has begun meanwhile.
    pub fn is_over(&mut self) -> Result<bool, Fault> {
        let now = self.store.env().now();
        match self.state()?.filter(|_| self.asker.is_findable()) {
            None => Ok(true),
            Some(state) if state.is_working => Ok(now.since(state.active_at) > limits::TURN_LIFE),
            Some(_) => self.store.write(|tx| conversation::unwatch(tx, &self.conversation.id)),
        }
    }

    pub fn has_agent_gone(&self) -> bool {
        self.start.process.is_some_and(program::has_gone)
    }

    /// The agent has gone. That is news if it never said that its turn was over, and nobody stopped
    /// it. A driver says for itself how its agent went.
    pub fn mourn(&mut self) -> Result<(), Error> {
        self.catch_up()?;
        let id = &self.conversation.id;
        let is_news = self.store.write(|tx| {
            let is_own =
                |state: &conversation::Conversation| state.is_working && !state.is_driven(tx);
            let Some(state) = conversation::of(tx, id)?.filter(is_own) else { return Ok(false) };
            conversation::withdraw(tx, id, mac_core::prompt::Fate::Gone, |_| true)?;
            self.conversation.rest(tx)?;
            conversation::end(tx, id).map(|()| !state.is_stopping)
        })?;
        if is_news { self.tell(News::Crashed, None, Speaker::Main) } else { Ok(()) }
    }

    pub fn tell(&mut self, news: News, said: Option<&str>, speaker: Speaker) -> Result<(), Error> {
        self.conversation.tell(&mut self.store, news, said, speaker)
    }
}
