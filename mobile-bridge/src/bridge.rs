//! Decides when to sync: on a local change, on a ring, on a timer, or when asked. It runs on a
//! thread of its own, because a step waits on SQLite.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::OptionFuture;
use mac_core::device::{self, Device};
use mac_core::privacy::Filter;
use mac_core::{Fault, Store, Timestamp};
use serde::{Deserialize, Serialize};
use tokio::runtime::Builder;
use tokio::sync::{Notify, mpsc, oneshot, watch};
use tokio::time::{Instant, sleep_until};

use crate::backoff::Backoff;
use crate::cloud::HttpCloud;
use crate::courier::Courier;
use crate::doorbell::{Doorbell, Ringer};
use crate::keys::MacKeys;
use crate::link::{CloudKind, Link};
use crate::pairing::{Invitation, PairError, Stage};
use crate::sync::{Step, Syncer};
use crate::{Problem, check};

const POLL_WHILE_PAIRING: Duration = Duration::from_secs(1);
const POLL_WITH_DOORBELL: Duration = Duration::from_secs(60);
const POLL_WITHOUT_DOORBELL: Duration = Duration::from_secs(2);
const POLL_WITHOUT_DOORBELL_WHEN_IDLE: Duration = Duration::from_secs(15);
/// After a ring that brought nothing, further rings within this time are taken as one.
const EMPTY_RING_PAUSE: Duration = Duration::from_millis(250);
/// An agent is stopped on a prompt, so one lost ring must not leave it to the phone's timer.
const RING_AGAIN_FOR_PROMPT: Duration = Duration::from_secs(1);

/// How sync stands, for `assent status`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    pub kind: CloudKind,
    pub url: String,
    /// `ok`, `starting`, or a problem's [`Problem::state`].
    pub state: String,
    pub message: Option<String>,
    pub fix: Option<String>,
    pub doorbell: bool,
    pub last_sync_at: Option<Timestamp>,
}

impl Health {
    pub fn new(kind: CloudKind, url: String, state: &str) -> Self {
        let state = state.to_owned();
        Self { kind, url, state, message: None, fix: None, doorbell: false, last_sync_at: None }
    }

    pub fn set(&mut self, problem: Option<&Problem>) {
        self.state = problem.map_or("ok", Problem::state).to_owned();
        self.message = problem.map(ToString::to_string);
        self.fix = problem.map(|problem| problem.fix().to_owned());
    }
}

enum Request {
    Sync(oneshot::Sender<()>),
    Invite(oneshot::Sender<Result<Invitation, PairError>>),
    Relink(String, oneshot::Sender<Result<Invitation, PairError>>),
    Confirm(String, oneshot::Sender<Result<Device, PairError>>),
    Cancel(oneshot::Sender<()>),
    Stop,
}

/// A handle on the sync loop for one cloud.
#[derive(Clone)]
pub struct Bridge {
    requests: mpsc::UnboundedSender<Request>,
    changed: Arc<Notify>,
    prompted: Arc<Notify>,
    report: watch::Receiver<(Health, Stage)>,
    ringer: watch::Receiver<Option<Ringer>>,
}

impl Bridge {
    pub fn start(
        store: Store,
        keys: Arc<MacKeys>,
        filter: Filter,
        link: Link,
    ) -> Result<Self, Problem> {
        let home = store.home().path().to_owned();
        let health = Health::new(link.kind, link.phone_url.to_string(), "starting");
        let (requests, inbox) = mpsc::unbounded_channel();
        let (reporter, report) = watch::channel((health, Stage::None));
        let (lent_ringer, ringer) = watch::channel(None);
        let (changed, prompted) = (Arc::new(Notify::new()), Arc::new(Notify::new()));
        let driver = Driver {
            keys_checked: link.kind == CloudKind::Relay,
            syncer: Syncer::new(store, HttpCloud::new(link.clone())?, link, keys, filter)?,
            changed: changed.clone(),
            prompted: prompted.clone(),
            reporter,
            heard: Arc::default(),
            doorbell: None,
            lent_ringer,
            courier: Courier::default(),
            backoff: Backoff::default(),
            failing: false,
            next_poll: Instant::now(),
            last_activity: Instant::now(),
        };
        // The worker keeps sockets moving while a step is busy, so one batch uploads as the next is made.
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.map_err(Fault::file(&home))?;
        std::thread::spawn(move || runtime.block_on(driver.run(inbox)));
        Ok(Self { requests, changed, prompted, report, ringer })
    }

    /// Says that the database has changed.
    pub fn nudge(&self) {
        self.changed.notify_one();
    }

    /// Says that a prompt is being raised. It is rung for now, and goes next if the loop is busy.
    pub fn expect_prompt(&self) {
        self.ringer.borrow().iter().for_each(|ringer| ringer.ring_ahead(Vec::new()));
        self.prompted.notify_one();
    }

    pub fn health(&self) -> Health {
        self.report.borrow().0.clone()
    }

    pub fn pairing_stage(&self) -> Stage {
        self.report.borrow().1.clone()
    }

    /// Polls and publishes until nothing is left or something fails, whatever the backoff.
    pub async fn sync(&self) -> Health {
        self.ask(Request::Sync).await;
        self.health()
    }

    pub async fn invite(&self) -> Result<Invitation, PairError> {
        self.ask(Request::Invite).await.ok_or(PairError::NotStarted)?
    }

    pub async fn relink(&self, device: String) -> Result<Invitation, PairError> {
        self.ask(|reply| Request::Relink(device, reply)).await.ok_or(PairError::NotStarted)?
    }

    pub async fn confirm(&self, code: String) -> Result<Device, PairError> {
        self.ask(|reply| Request::Confirm(code, reply)).await.ok_or(PairError::NotStarted)?
    }

    pub async fn cancel_pairing(&self) {
        self.ask(Request::Cancel).await;
    }

    /// Returns once the loop has ended and can publish no more.
    pub async fn stop(&self) {
        let _ = self.requests.send(Request::Stop);
        self.stopped().await;
    }

    pub async fn stopped(&self) {
        self.requests.closed().await;
    }

    async fn ask<T>(&self, request: impl FnOnce(oneshot::Sender<T>) -> Request) -> Option<T> {
        let (reply, answer) = oneshot::channel();
        self.requests.send(request(reply)).ok()?;
        answer.await.ok()
    }
}

struct Driver {
    syncer: Syncer<HttpCloud>,
    changed: Arc<Notify>,
    prompted: Arc<Notify>,
    heard: Arc<Notify>,
    reporter: watch::Sender<(Health, Stage)>,
    doorbell: Option<Doorbell>,
    lent_ringer: watch::Sender<Option<Ringer>>,
    courier: Courier,
    backoff: Backoff,
    failing: bool,
    /// Whether the publishable key is known to work and to read nothing.
    keys_checked: bool,
    next_poll: Instant,
    last_activity: Instant,
}

impl Driver {
    async fn run(mut self, mut inbox: mpsc::UnboundedReceiver<Request>) {
        self.tune_doorbell();
        let (mut deaf_until, mut ring_again, mut has_served_prompt) = (None, None, false);
        loop {
            self.courier.dispatch(&mut self.syncer);
            // Commands come before a backlog of cards, and take turns with prompts.
            let is_prompts_turn = !std::mem::take(&mut has_served_prompt) && !self.failing;
            tokio::select! {
                biased;
                request = inbox.recv() => match request {
                    Some(Request::Stop) | None => break,
                    Some(request) => self.serve(request).await,
                },
                () = self.prompted.notified(), if is_prompts_turn => {
                    has_served_prompt = true;
                    ring_again = Some(Instant::now() + RING_AGAIN_FOR_PROMPT);
                    self.step(false).await;
                }
                Some(()) = OptionFuture::from(ring_again.map(sleep_until)) => {
                    ring_again = None;
                    self.doorbell.iter().for_each(Doorbell::ring);
                }
                () = sleep_until(self.next_poll) => { self.step(true).await; }
                () = next_ring(&self.heard, deaf_until) => {
                    if !self.step(true).await.is_some_and(|step| step.published) {
                        deaf_until = Some(Instant::now() + EMPTY_RING_PAUSE);
                    }
                }
                report = self.courier.wait() => {
                    self.courier.settle(&mut self.syncer, report);
                    self.changed.notify_one();
                }
                () = self.changed.notified(), if !self.failing => { self.step(false).await; }
            }
        }
        if self.syncer.pairing_stage() != Stage::None {
            self.syncer.cancel_pairing();
            self.step(false).await;
        }
    }

    /// Each reply waits for the step that tells the cloud, so a link works as soon as it is shown.
    async fn serve(&mut self, request: Request) {
        match request {
            Request::Sync(reply) => {
                let mut poll = true;
                while let Some(step) = self.step(poll).await.filter(|step| step.more_to_publish) {
                    poll = step.more_to_poll;
                }
                let _ = reply.send(());
            }
            Request::Invite(reply) => {
                let invitation = self.syncer.invite().await;
                self.step_and_reply(reply, invitation).await;
            }
            Request::Relink(device, reply) => {
                let invitation = self.syncer.relink(&device).await;
                self.step_and_reply(reply, invitation).await;
            }
            Request::Confirm(code, reply) => {
                let device = self.syncer.confirm(&code);
                self.step_and_reply(reply, device).await;
            }
            Request::Cancel(reply) => {
                self.syncer.cancel_pairing();
                self.step_and_reply(reply, ()).await;
            }
            Request::Stop => {}
        }
    }

    async fn step_and_reply<T>(&mut self, reply: oneshot::Sender<T>, value: T) {
        self.step(true).await;
        let _ = reply.send(value);
    }

    /// Takes one step, reports how it went and schedules the next.
    async fn step(&mut self, poll: bool) -> Option<Step> {
        let mut result = self.caught_step(poll).await;
        if matches!(result, Err(Problem::Conflict)) {
            result = self.caught_step(true).await;
        }
        let step = match result {
            Ok(step) => step,
            Err(problem) => {
                (self.failing, self.next_poll) = (true, Instant::now() + self.backoff.next());
                self.report(Some(&problem));
                return None;
            }
        };

        self.failing = false;
        self.backoff.reset();
        if step.published {
            self.last_activity = Instant::now();
            self.doorbell.iter().for_each(Doorbell::ring);
        }
        self.tune_doorbell();
        if step.more_to_publish {
            self.changed.notify_one();
        }
        let due =
            Instant::now() + if step.more_to_poll { Duration::ZERO } else { self.poll_interval() };
        self.next_poll = if poll { due } else { due.min(self.next_poll) };

        let now = self.syncer.store().env().now();
        self.reporter.send_modify(|(health, _)| health.last_sync_at = Some(now));
        if self.keys_checked {
            self.report(None);
        } else if poll {
            // Sync needs only the secret key, so a fault here is reported and holds nothing up.
            let checked = check::publishable_key(self.syncer.cloud()).await;
            self.keys_checked = checked.is_ok();
            self.report(checked.err().as_ref());
        }
        Some(step)
    }

    /// A panic would end this thread, and leave the last report of good health standing.
    async fn caught_step(&mut self, poll: bool) -> Result<Step, Problem> {
        let step = AssertUnwindSafe(self.syncer.step(poll)).catch_unwind().await;
        step.unwrap_or_else(|_| Err(Fault::panic().into()))
    }

    /// Follows the epoch that the cloud holds. A ring sent just before still goes to the old topic.
    fn tune_doorbell(&mut self) {
        if let Ok(Some(topic)) = self.syncer.topic()
            && self.doorbell.as_ref().is_none_or(|doorbell| doorbell.topic != topic)
        {
            let cloud = self.syncer.cloud().clone();
            let doorbell =
                self.doorbell.insert(Doorbell::connect(cloud, topic, self.heard.clone()));
            self.syncer.use_doorbell(doorbell.ringer.clone());
            self.lent_ringer.send_replace(Some(doorbell.ringer.clone()));
        }
    }

    fn doorbell_works(&self) -> bool {
        self.doorbell.as_ref().is_some_and(|doorbell| *doorbell.works.borrow())
    }

    fn poll_interval(&mut self) -> Duration {
        let has_phones =
            |store: &mut Store| !store.read(device::paired).is_ok_and(|all| all.is_empty());
        if self.syncer.pairing_stage() != Stage::None {
            POLL_WHILE_PAIRING
        } else if self.doorbell_works() || !has_phones(self.syncer.store()) {
            POLL_WITH_DOORBELL
        } else {
            let eased = self.last_activity.elapsed() / 30;
            eased.clamp(POLL_WITHOUT_DOORBELL, POLL_WITHOUT_DOORBELL_WHEN_IDLE)
        }
    }

    fn report(&mut self, problem: Option<&Problem>) {
        let (doorbell, stage) = (self.doorbell_works(), self.syncer.pairing_stage());
        self.reporter.send_modify(|report| {
            let was = report.0.state.clone();
            report.0.set(problem);
            (report.0.doorbell, report.1) = (doorbell, stage);
            match problem {
                _ if was == report.0.state => {}
                Some(problem) => tracing::warn!("sync: {problem}. {}", problem.fix()),
                None if was == "starting" => {}
                None => tracing::info!("sync has resumed"),
            }
        });
    }
}

async fn next_ring(heard: &Notify, deaf_until: Option<Instant>) {
    if let Some(until) = deaf_until.filter(|until| *until > Instant::now()) {
        sleep_until(until).await;
    }
    heard.notified().await;
}
