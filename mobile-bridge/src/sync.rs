//! One step of sync at a time. The caller decides when; the store gives the time; the cloud is a trait.

mod batch;
mod blobs;
mod devices;
mod mailbox;
mod reconcile;
mod shortcuts;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use mac_core::privacy::Filter;
use mac_core::publication::{self, Publication};
use mac_core::set_aside::{self, Kind};
use mac_core::{Fault, Store, device};
use uuid::Uuid;
use wire::mac::{Answer, DeviceRow, Poll, Publish};

use self::batch::{Batch, Size};
use self::blobs::Blobs;
pub use self::blobs::{Errand, Report};
pub use self::reconcile::SPARE_TOMBSTONES;
use self::shortcuts::Shortcuts;
use crate::Problem;
use crate::cloud::Cloud;
use crate::keys::{EpochKeys, MacKeys, PairKeys};
use crate::link::Link;
use crate::pairing::Pairing;

pub struct Syncer<C> {
    store: Store,
    cloud: C,
    link: Link,
    keys: Arc<MacKeys>,
    vapid_key: String,
    filter: Filter,
    workspace: Uuid,
    /// Whether a poll has confirmed the cloud's state since the last failure.
    in_step: bool,
    /// Where the next poll starts, while a long mailbox is being read in pages.
    mailbox_cursor: i64,
    /// Whether an earlier page had a command that was waiting for another.
    mailbox_has_waiting: bool,
    /// The cloud's device rows, as last seen or written.
    rows: Vec<DeviceRow>,
    /// Auth users whose rows are gone and who are still to be deleted.
    removed_users: BTreeSet<Uuid>,
    pair_keys: HashMap<Uuid, PairKeys>,
    pairing: Option<Pairing>,
    /// The last pairing that wrong codes ended, whose phone is told so.
    out_of_tries: Option<Pairing>,
    blobs: Blobs,
    /// A backlog's next batch, made while the last one was on its way.
    ahead: Option<Batch>,
    size: Size,
    shortcuts: Shortcuts,
}

#[derive(Debug, Default)]
pub struct Step {
    /// Phones have something new to pull.
    pub published: bool,
    pub answered: bool,
    pub more_to_publish: bool,
    pub more_to_poll: bool,
}

impl<C: Cloud> Syncer<C> {
    pub fn new(
        mut store: Store,
        cloud: C,
        link: Link,
        keys: Arc<MacKeys>,
        filter: Filter,
    ) -> Result<Self, Fault> {
        let rules = projector::rules(&filter);
        let workspace = store.write(|tx| {
            if publication::load(tx)?.rules != rules {
                publication::review_all(tx, rules)?;
            }
            set_aside::retry_views(tx)?;
            device::workspace(tx)
        })?;
        Ok(Self {
            store,
            cloud,
            link,
            vapid_key: keys.vapid_public_key(),
            keys,
            filter,
            workspace: workspace.id,
            in_step: false,
            mailbox_cursor: 0,
            mailbox_has_waiting: false,
            rows: Vec::new(),
            removed_users: BTreeSet::new(),
            pair_keys: HashMap::new(),
            pairing: None,
            out_of_tries: None,
            blobs: Blobs::default(),
            ahead: None,
            size: Size::FULL,
            shortcuts: Shortcuts::default(),
        })
    }

    pub fn store(&mut self) -> &mut Store {
        &mut self.store
    }

    pub fn cloud(&self) -> &C {
        &self.cloud
    }

    /// Polls if asked to or if in doubt, then publishes one batch if there is anything to say.
    pub async fn step(&mut self, poll: bool) -> Result<Step, Problem> {
        let must_poll = !std::mem::take(&mut self.in_step) || poll;
        let publication = self.store.read(publication::load)?;
        if publication.forked {
            return Err(Problem::Forked);
        }
        self.expire_pairing();

        let mut step = Step::default();
        let mut receipts = Vec::new();
        // A takeover has to learn what it is writing over.
        if must_poll || publication.taking_over {
            receipts = self.poll(&publication, &mut step).await?;
        }
        step.answered = !receipts.is_empty();
        self.ring_receipts(&receipts);
        self.publish(receipts, &mut step).await?;
        self.in_step = true;
        if must_poll || step.published {
            self.delete_removed_users().await?;
        }
        Ok(step)
    }

    /// The topic that phones are listening on: that of the epoch which the cloud holds.
    pub fn topic(&mut self) -> Result<Option<String>, Fault> {
        let Publication { epoch, last_publish, .. } = self.store.read(publication::load)?;
        Ok(last_publish.map(|held| self.keys.epoch(self.workspace, epoch, held.salt).topic()))
    }

    async fn poll(
        &mut self,
        publication: &Publication,
        step: &mut Step,
    ) -> Result<Vec<Answer>, Problem> {
        let held = publication.last_publish.filter(|held| held.salt == publication.epoch_salt);
        let now = self.store.env().now();
        let poll = Poll {
            workspace: self.workspace,
            publish_id: held.map(|held| held.id),
            heartbeat: held.map(|_| self.epoch_keys(publication).seal_heartbeat(now).into()),
            after: std::mem::take(&mut self.mailbox_cursor),
        };
        let is_later_page = poll.after > 0;
        let rung = self.shortcuts.take_commands();
        let polled = self.cloud.call(poll).await?;
        if polled.schema < wire::SCHEMA {
            return Err(Problem::Unmigrated);
        }
        reconcile::reconcile(&mut self.store, polled.workspace.as_ref())?;
        self.see_devices(polled.devices);
        self.blobs.polled = Some(polled.blobs.unwrap_or(0));

        let mut commands = polled.commands;
        // They may go only where the mailbox would put them: after all that it has.
        if !polled.more && !is_later_page {
            self.add_rung(&mut commands, rung)?;
        }
        commands.truncate(wire::limits::PUBLISH_RECEIPTS);
        let receipts = self.answer(&commands)?;
        // What a command on an earlier page was waiting for may have just been applied.
        let may_unblock = is_later_page && self.mailbox_has_waiting && !receipts.is_empty();
        self.mailbox_has_waiting =
            (is_later_page && self.mailbox_has_waiting) || receipts.len() < commands.len();
        if let Some(last) = commands.last().filter(|_| polled.more && !may_unblock) {
            self.mailbox_cursor = last.serial;
        }
        step.more_to_poll = may_unblock || self.mailbox_cursor > 0;
        Ok(receipts)
    }

    async fn publish(&mut self, receipts: Vec<Answer>, step: &mut Step) -> Result<(), Problem> {
        // One snapshot gives the epoch, the items and the devices, so no key goes to a device that
        // was revoked before that epoch began.
        let (publication, keys, mut batch, known) = self.store.read(|tx| {
            let publication = publication::load(tx)?;
            let keys = self.keys.epoch(self.workspace, publication.epoch, publication.epoch_salt);
            let batch = match self.ahead.take() {
                Some(batch) if batch.is_next(tx, &publication)? => batch,
                _ => Batch::next(tx, &self.filter, &keys, &publication, self.size)?,
            };
            Ok::<_, Fault>((publication, keys, batch, devices::Known::read(tx, self.link.name())?))
        })?;
        let (devices, removals) = self.device_changes(&known, &keys);
        step.more_to_publish = self.own_up(&batch)? || batch.more;
        let (items, pending) = (std::mem::take(&mut batch.items), &batch.pending);

        let is_new_epoch =
            publication.last_publish.is_none_or(|held| held.salt != publication.epoch_salt);
        let is_news = is_new_epoch || pending.progress.complete != publication.progress.complete;
        if !is_news
            && items.is_empty()
            && receipts.is_empty()
            && devices.is_empty()
            && removals.is_empty()
        {
            if pending.progress != publication.progress {
                self.store.write(|tx| publication::skip(tx, pending))?;
            }
            return Ok(());
        }

        self.store.write(|tx| publication::begin(tx, pending))?;
        let size = Size::of(&items);
        let publish = Publish {
            workspace: self.workspace,
            expected: publication.last_publish.map(|held| held.id),
            id: pending.publish.id,
            epoch: publication.epoch,
            head: pending.progress.head,
            manifest: keys.seal_manifest(&pending.progress).into(),
            heartbeat: keys.seal_heartbeat(self.store.env().now()).into(),
            items,
            receipts,
            removals: removals.clone(),
            devices: devices.clone(),
        };
        // A receipt's ring does not wait for the sequel. A fault in making that will recur in its turn.
        let has_sequel = batch.more && publish.receipts.is_empty();
        let sequel = async {
            let make =
                || self.store.read(|tx| batch.sequel(tx, &self.filter, &keys, self.size)).ok();
            has_sequel.then(make).flatten().flatten()
        };
        let (reply, sequel) = tokio::join!(biased; self.cloud.call(publish), sequel);
        match (&reply, size) {
            (Ok(_), _) => self.size.note_success(),
            // The cloud was there a moment ago, so it may be the batch that was too much for it.
            (Err(Problem::Down(_)), Some(size)) => self.size.shrink(&size),
            (Err(_), _) => {}
        }
        let missing_users = reply?.missing_users;
        self.store.write(|tx| publication::confirm(tx, pending))?;
        self.ahead = sequel;
        step.published = true;
        Ok(self.note_written(&known, devices, &removals, &missing_users)?)
    }

    /// Records the views that `batch` passed over, and tells the user of whatever has been set aside.
    /// True if that may have left more to publish.
    fn own_up(&mut self, Batch { failed, mended, .. }: &Batch) -> Result<bool, Fault> {
        if failed.is_empty() && mended.is_empty() && !self.store.read(set_aside::any_untold)? {
            return Ok(false);
        }
        self.store.write(|tx| {
            for (subject, cause) in failed {
                set_aside::add(tx, Kind::View, &subject.id(), *cause)?;
            }
            mended.iter().try_for_each(|subject| set_aside::view_mended(tx, subject))?;
            let is_news = set_aside::any_untold(tx)?;
            if is_news {
                set_aside::tell(tx)?;
            }
            Ok(is_news)
        })
    }

    fn epoch_keys(&self, publication: &Publication) -> EpochKeys {
        self.keys.epoch(self.workspace, publication.epoch, publication.epoch_salt)
    }

    /// Agreeing on a device's keys is slow, so it is done once.
    fn learn_keys(&mut self, devices: &[device::Device]) {
        for device in devices {
            if !self.pair_keys.contains_key(&device.id)
                && let Some(keys) = self.keys.pair(self.workspace, device.id, &device.keys)
            {
                self.pair_keys.insert(device.id, keys);
            }
        }
    }
}
