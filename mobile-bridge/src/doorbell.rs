//! The doorbell: broadcasts on a Realtime topic. It is a hint; polling is what is relied on.

mod channel;

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::sync::{Notify, mpsc, watch};
use tokio::time::{Instant, MissedTickBehavior, interval_at, sleep};
use uuid::Uuid;
use wire::ring::{Carried, RING_BYTES, Ring};

use self::channel::{Channel, Failure, Silence};
use crate::backoff::Backoff;
use crate::bearings::{self, Lost};
use crate::cloud::HttpCloud;
use crate::link::CloudKind;

const HEARTBEAT: Duration = Duration::from_secs(25);
/// A live socket does not prove that broadcasts arrive, so every so often the Mac rings itself.
const HEARTBEATS_PER_PROOF: u32 = 12;
/// With this many waiting to go, one more would say nothing new.
const QUEUED_RINGS: usize = 4;
/// Past this, commands are left to the mailbox.
const HEARD_COMMANDS: usize = 64;

type Commands = Arc<Mutex<Vec<Carried>>>;

/// A connection to one topic. It ends once its ringers are dropped and its last ring has gone out,
/// which is how phones on an old topic hear that the epoch has changed.
pub(crate) struct Doorbell {
    pub topic: String,
    /// Whether the Mac's last ring came back to it.
    pub works: watch::Receiver<bool>,
    pub ringer: Ringer,
}

#[derive(Clone)]
pub(crate) struct Ringer {
    rings: mpsc::Sender<Ring>,
    commands: Commands,
}

impl Doorbell {
    /// `heard` is notified for each ring from a phone, and when the bell starts or stops working,
    /// since rings may have been missed.
    pub fn connect(cloud: HttpCloud, topic: String, heard: Arc<Notify>) -> Self {
        let (rings, to_ring) = mpsc::channel(QUEUED_RINGS);
        let (report, works) = watch::channel(false);
        let ringer = Ringer { rings, commands: Commands::default() };
        let (id, commands) = (Uuid::new_v4(), ringer.commands.clone());
        let line = Line { id, cloud, topic: topic.clone(), heard, commands, to_ring, report };
        tokio::spawn(line.keep_up());
        Self { topic, works, ringer }
    }

    pub fn ring(&self) {
        let _ = self.ringer.rings.try_send(Ring::default());
    }
}

impl Ringer {
    /// For a publish that has not left yet. It has a round trip in hand before the pull that this
    /// causes reaches the cloud. Rings are counted against a quota, so most publishes get none.
    pub fn ring_ahead(&self, receipts: Vec<Carried>) {
        let ring = Ring { receipts: Some(receipts), ..Ring::default() };
        let fits = serde_json::to_vec(&ring).is_ok_and(|json| json.len() <= RING_BYTES);
        let _ = self.rings.try_send(if fits { ring } else { Ring::default() });
    }

    /// Those that rings have brought since the last call, in the order heard.
    pub fn take_commands(&self) -> Vec<Carried> {
        std::mem::take(&mut self.commands.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

struct Line {
    id: Uuid,
    cloud: HttpCloud,
    topic: String,
    heard: Arc<Notify>,
    commands: Commands,
    to_ring: mpsc::Receiver<Ring>,
    report: watch::Sender<bool>,
}

impl Line {
    async fn keep_up(mut self) {
        let (mut backoff, mut pause, mut peer) = (Backoff::default(), Duration::ZERO, None);
        loop {
            let join = async {
                sleep(pause).await;
                Channel::join(&self.cloud, &self.topic).await
            };
            let ending = match unless_lost(peer, join).await {
                Ok(channel) => {
                    // The relay is on this computer, whatever becomes of the network.
                    peer = channel.peer.filter(|_| self.cloud.link().kind != CloudKind::Relay);
                    unless_lost(peer, self.listen(channel)).await
                }
                Err(error) => Err(error),
            };
            let Some(error) = ending.err().filter(|_| !self.to_ring.is_closed()) else { return };
            tracing::debug!(%error, "the doorbell is down");

            // A bell that has never answered says nothing about the other connections.
            let worked = self.report.send_replace(false);
            let is_cut_off = error.is::<Lost>() || (worked && error.is::<Silence>());
            if is_cut_off {
                self.cloud.drop_connections();
            }
            if worked || is_cut_off {
                backoff.reset();
                self.heard.notify_one();
            }
            pause = backoff.next();
        }
    }

    /// Returns `Ok` only when every ringer has been dropped.
    async fn listen(&mut self, mut channel: Channel) -> Result<(), Failure> {
        let from = Some(self.id);
        let proof = Ring { from, ..Ring::default() };
        channel.ring(&proof).await?;
        let (mut beats, mut is_echo_due, mut is_echo_overdue) = (0_u32, true, false);
        let mut heartbeat = interval_at(Instant::now() + HEARTBEAT, HEARTBEAT);
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                request = self.to_ring.recv() => {
                    let Some(ring) = request else { return channel.close().await };
                    channel.ring(&Ring { from, ..ring }).await?;
                    is_echo_due = true;
                }
                _ = heartbeat.tick() => {
                    if is_echo_overdue {
                        return Err("its own ring did not come back".into());
                    }
                    channel.beat().await?;
                    beats += 1;
                    // One echo may just have been lost, so it gets a second chance.
                    if is_echo_due || beats % HEARTBEATS_PER_PROOF == 0 {
                        channel.ring(&proof).await?;
                        is_echo_overdue = true;
                    }
                }
                ring = channel.hear() => match ring? {
                    ring if ring.from == from => {
                        (is_echo_due, is_echo_overdue) = (false, false);
                        if !self.report.send_replace(true) {
                            self.heard.notify_one();
                        }
                    }
                    ring => self.pass_on(ring.commands.unwrap_or_default()),
                },
            }
        }
    }

    fn pass_on(&self, rung: Vec<Carried>) {
        let mut commands = self.commands.lock().unwrap_or_else(PoisonError::into_inner);
        commands.extend(rung);
        commands.truncate(HEARD_COMMANDS);
        self.heard.notify_one();
    }
}

async fn unless_lost<T>(
    peer: Option<SocketAddr>,
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    let Some(peer) = peer else { return work.await };
    tokio::select! {
        result = work => result,
        lost = bearings::lost(peer) => Err(lost.into()),
    }
}
