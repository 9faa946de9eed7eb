//! Steps of sync against a cloud in memory that loses messages, on a clock that the tests move.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mac_core::card::content::Content;
use mac_core::claim::{self, Claimed, Proof, Report};
use mac_core::env::Env;
use mac_core::feed::{self, Settings};
use mac_core::lane::{self, AgentName};
use mac_core::privacy::Filter;
use mac_core::prompt::{self, NewPrompt, Topic};
use mac_core::{Error, Home, Store, Timestamp, Tx, change, limits, publication, work};
use mobile_bridge::Problem;
use mobile_bridge::cloud::Cloud;
use mobile_bridge::keys::MacKeys;
use mobile_bridge::pairing::{LINK_LIFE, PairError};
use mobile_bridge::sync::Syncer;
use secrecy::SecretString;
use serde_json::json;
use tempfile::TempDir;
use uuid::Uuid;
use wire::Call;
use wire::limits::PUBLISH_ITEMS;
use wire::mac::{KeepBlobs, Publish, PutBlob, WorkspaceState};

use crate::blobs::Shelf;

#[derive(Default)]
pub struct Clock(Mutex<Timestamp>);

impl Env for Clock {
    fn now(&self) -> Timestamp {
        *self.0.lock().unwrap()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Loss {
    Request,
    Reply,
}

/// Keeps every publish that reached it.
#[derive(Clone, Default)]
pub struct Memory {
    pub shelf: RefCell<Shelf>,
    pub publishes: RefCell<Vec<Publish>>,
    users: RefCell<HashSet<Uuid>>,
    /// What happens to the next publish.
    loss: Cell<Option<Loss>>,
}

impl Memory {
    fn workspace(&self) -> Option<WorkspaceState> {
        let publishes = self.publishes.borrow();
        let &Publish { epoch, head, id, .. } = publishes.last()?;
        let items = publishes.iter().filter(|all| all.epoch == epoch).flat_map(|all| &all.items);
        let rows: HashMap<_, _> = items.map(|item| (&item.key, &item.body)).collect();
        let live_items = rows.into_values().flatten().count() as i64;
        Some(WorkspaceState { epoch, head, publish_id: id, live_items })
    }

    /// The epoch and sequence of every item received.
    pub fn items(&self) -> Vec<(i64, i64)> {
        let numbers = |publish: &Publish| -> Vec<_> {
            publish.items.iter().map(|item| (publish.epoch, item.seq)).collect()
        };
        self.publishes.borrow().iter().flat_map(numbers).collect()
    }

    fn publish(&self, publish: Publish) -> Result<(), Problem> {
        let loss = self.loss.take();
        if publish.expected != self.workspace().map(|held| held.publish_id) {
            return Err(Problem::Conflict);
        }
        if loss != Some(Loss::Request) {
            if self.workspace().is_none_or(|held| held.epoch != publish.epoch) {
                self.shelf.borrow_mut().keys.clear();
            }
            self.publishes.borrow_mut().push(publish);
        }
        loss.map_or(Ok(()), |_| Err(Problem::Down("lost".into())))
    }
}

impl Cloud for Memory {
    async fn call<C: Call>(&self, request: C) -> Result<C::Reply, Problem> {
        let reply = if C::NAME == Publish::NAME {
            self.publish(serde_json::from_value(json!(request)).unwrap())?;
            json!({ "missingUsers": [] })
        } else if [PutBlob::NAME, KeepBlobs::NAME].contains(&C::NAME) {
            self.shelf.borrow_mut().call(&json!(request))?
        } else {
            json!({
                "schema": wire::SCHEMA, "workspace": self.workspace(),
                "blobs": self.shelf.borrow().keys.len(),
                "devices": [], "commands": [], "more": false,
            })
        };
        Ok(serde_json::from_value(reply).unwrap())
    }

    async fn create_user(&self, user: Uuid) -> Result<SecretString, Problem> {
        self.users.borrow_mut().insert(user);
        Ok("token".into())
    }

    async fn delete_user(&self, user: Uuid) -> Result<(), Problem> {
        self.users.borrow_mut().remove(&user);
        Ok(())
    }
}

/// A Mac that has published one feed.
pub async fn synced() -> (TempDir, Arc<Clock>, Syncer<Memory>) {
    let (folder, clock) = (tempfile::tempdir().unwrap(), Arc::new(Clock::default()));
    let store = Store::open_with(&Home::open(folder.path()).unwrap(), clock.clone()).unwrap();
    let (link, keys) = (crate::client::link(1), Arc::new(MacKeys::generate()));
    let mut mac = Syncer::new(store, Memory::default(), link, keys, Filter::new(None)).unwrap();
    add_feed(&mut mac, "first");
    mac.step(true).await.unwrap();
    (folder, clock, mac)
}

pub fn add_feed(mac: &mut Syncer<Memory>, id: &str) {
    mac.store().write(|tx| feed::create(tx, id, Settings::named(id))).unwrap();
}

#[tokio::test]
async fn with_nothing_new_a_step_publishes_nothing() {
    let (_folder, _, mut mac) = synced().await;
    assert!(!mac.step(true).await.unwrap().published);
}

#[tokio::test]
async fn a_lost_reply_sends_nothing_twice_and_a_lost_request_reuses_no_number() {
    for (loss, items) in
        [(Loss::Reply, [(1, 1), (1, 2), (1, 3)]), (Loss::Request, [(1, 1), (1, 3), (1, 4)])]
    {
        let (_folder, _, mut mac) = synced().await;
        add_feed(&mut mac, "second");
        mac.cloud().loss.set(Some(loss));
        assert!(mac.step(false).await.is_err());

        add_feed(&mut mac, "third");
        mac.step(false).await.unwrap();
        assert_eq!(mac.cloud().items(), items);
    }
}

#[tokio::test]
async fn a_batch_made_ahead_is_sent_only_if_nothing_has_happened_since() {
    const FULL: i64 = PUBLISH_ITEMS as i64;
    type Event = fn(&mut Syncer<Memory>);
    let new_epoch: Event = |mac| drop(mac.store().write(publication::start_epoch).unwrap());
    let cases: [(Event, _, _); 3] = [
        (|_| {}, 1, FULL + 2..=FULL + 2),
        (|mac| add_feed(mac, "late"), 1, FULL + 2..=FULL + 3),
        (new_epoch, 2, 1..=FULL),
    ];
    for (event, epoch, next_items) in cases {
        let (_folder, _, mut mac) = synced().await;
        let add_backlog = |tx: &Tx| {
            let feed = feed::find(tx, "first")?;
            (0..=FULL).try_for_each(|_| work::add(tx, &feed, None, "Sweep.").map(drop))
        };
        mac.store().write::<_, Error>(add_backlog).unwrap();
        assert!(mac.step(false).await.unwrap().more_to_publish);
        let sent = mac.cloud().items().len();

        event(&mut mac);
        mac.step(false).await.unwrap();
        assert_eq!(mac.cloud().items()[sent..], Vec::from_iter(next_items.map(|seq| (epoch, seq))));
    }
}

#[tokio::test]
async fn a_prompt_goes_ahead_of_a_backlog_and_nothing_is_sent_twice() {
    for loss in [None, Some(Loss::Request), Some(Loss::Reply)] {
        let (_folder, _, mut mac) = synced().await;
        let add_backlog = |tx: &Tx| {
            let feed = feed::find(tx, "first")?;
            (0..3 * PUBLISH_ITEMS).try_for_each(|_| work::add(tx, &feed, None, "Sweep.").map(drop))
        };
        mac.store().write::<_, Error>(add_backlog).unwrap();
        mac.step(false).await.unwrap();
        let content = Content { title: "Finished".into(), ..Content::default() };
        let (topic, life) = (Topic::Notice, Duration::from_hours(1));
        let new = NewPrompt { content, topic, life, conversation: None, asker: None };
        let card = mac.store().write(|tx| prompt::open(tx, new)).unwrap();
        let published = |mac: &mut Syncer<Memory>| {
            mac.store().read(|tx| publication::published(tx, card.as_str())).unwrap()
        };

        mac.cloud().loss.set(loss);
        assert_eq!(mac.step(false).await.is_err(), loss.is_some());
        while published(&mut mac).is_none() {
            assert!(mac.step(true).await.unwrap().more_to_publish);
        }
        let open = published(&mut mac);
        // The prompt and its feed went alone, in two halves after a lost request.
        let sizes = Vec::from_iter(mac.cloud().publishes.borrow().iter().map(|it| it.items.len()));
        assert!(sizes[2..].starts_with(if loss == Some(Loss::Request) { &[1, 1] } else { &[2] }));

        let named = |mac: &mut Syncer<Memory>| {
            mac.store().read(publication::load).unwrap().progress.prompts
        };
        let (_, seq) = mac.cloud().items()[1 + PUBLISH_ITEMS + 1];
        assert_eq!(named(&mut mac)[1..], [(card.to_string(), seq)]);

        mac.store().write(|tx| prompt::withdraw(tx, &card)).unwrap();
        assert!(mac.step(false).await.unwrap().more_to_publish);
        assert_ne!(published(&mut mac), open);
        assert_eq!(named(&mut mac).len(), 1, "only its feed");

        while mac.step(false).await.unwrap().more_to_publish {}
        assert!(!mac.step(true).await.unwrap().published, "the counts agree");
        assert_eq!(mac.cloud().items().len(), 1 + 3 * PUBLISH_ITEMS + 3);
    }
}

#[tokio::test]
async fn new_filter_rules_send_again_only_what_they_show_differently() {
    let (_folder, _, mut mac) = synced().await;
    add_feed(&mut mac, "/srv/me/notes");
    mac.step(true).await.unwrap();

    let (store, cloud) = (Store::open(mac.store().home()).unwrap(), mac.cloud().clone());
    let (link, keys) = (crate::client::link(1), Arc::new(MacKeys::generate()));
    let filter = Filter::new(Some(Path::new("/srv/me")));
    let mut mac = Syncer::new(store, cloud, link, keys, filter).unwrap();
    mac.step(true).await.unwrap();
    assert_eq!(mac.cloud().items(), [(1, 1), (1, 2), (1, 3)]);
}

#[tokio::test]
async fn retired_work_becomes_a_tombstone_and_the_counts_still_agree() {
    let (_folder, clock, mut mac) = synced().await;
    let finish_work = |tx: &Tx| {
        let feed = feed::find(tx, "first")?;
        lane::bind(tx, &feed, "thread", AgentName::parse("claude")?, false)?;
        work::add(tx, &feed, None, "Sweep.")?;
        let Claimed::Work { work, token, .. } = claim::claim(tx, &feed, "thread")? else {
            panic!("there is no work");
        };
        let proof = Proof { feed: "first", work: work.id.as_str(), token: &token };
        claim::report(tx, &proof, Report::Complete { result: None })
    };
    mac.store().write::<_, Error>(finish_work).unwrap();
    mac.step(true).await.unwrap();
    assert_eq!(mac.cloud().workspace().unwrap().live_items, 2);

    *clock.0.lock().unwrap() = Timestamp::default() + limits::FINISHED_LIFE * 2;
    mac.store().write(change::retire_finished).unwrap();
    mac.step(true).await.unwrap();
    assert!(!mac.step(true).await.unwrap().published);
    let cloud = mac.cloud().workspace().unwrap();
    assert_eq!((cloud.epoch, cloud.live_items), (1, 1));
}

#[tokio::test]
async fn an_impossible_epoch_from_the_cloud_is_not_adopted() {
    let (_folder, _, mut mac) = synced().await;
    mac.cloud().publishes.borrow_mut()[0].epoch = i64::MAX;
    assert!(matches!(mac.step(true).await, Err(Problem::Unexpected(_))));

    mac.cloud().publishes.borrow_mut().clear();
    mac.step(true).await.unwrap();
    assert_eq!(mac.cloud().items(), [(2, 1)]);
}

#[tokio::test]
async fn a_pairing_link_runs_out_and_its_auth_user_is_deleted() {
    let (_folder, clock, mut mac) = synced().await;
    let expires_at = mac.invite().await.unwrap().expires_at;
    assert_eq!(expires_at, clock.now() + LINK_LIFE);

    *clock.0.lock().unwrap() = expires_at - Duration::from_secs(1);
    mac.step(true).await.unwrap();
    assert!(matches!(mac.confirm("000000"), Err(PairError::NotEnrolled)));
    assert_eq!(mac.cloud().users.borrow().len(), 1);

    *clock.0.lock().unwrap() = expires_at;
    assert!(matches!(mac.confirm("000000"), Err(PairError::NotStarted)));
    mac.step(true).await.unwrap();
    assert!(mac.cloud().users.borrow().is_empty());
}
