//! What saves round trips while someone waits: commands that come in a ring, and their receipts,
//! which leave in one. Sync is whole without any of it.

use std::collections::HashSet;

use mac_core::{Fault, device};
use uuid::Uuid;
use wire::mac::{Answer, WaitingCommand};
use wire::ring::Carried;

use super::Syncer;
use crate::cloud::Cloud;
use crate::doorbell::Ringer;

#[derive(Default)]
pub(super) struct Shortcuts {
    ringer: Option<Ringer>,
    /// The device and id of each command that the last poll had from a ring.
    carried: HashSet<(Uuid, Uuid)>,
    /// The auth users that have written to the mailbox. A row alone does not show that a phone has its
    /// sign-in, since a relink writes one before the link is opened.
    signed_in: HashSet<Uuid>,
}

impl Shortcuts {
    /// Taken only with a poll, so that a copied home is caught before it applies them.
    pub fn take_commands(&mut self) -> Vec<Carried> {
        self.carried.clear();
        self.ringer.as_ref().map(Ringer::take_commands).unwrap_or_default()
    }
}

impl<C: Cloud> Syncer<C> {
    pub(crate) fn use_doorbell(&mut self, ringer: Ringer) {
        self.shortcuts.ringer = Some(ringer);
    }

    /// Adds those of `rung` that the mailbox would have taken and does not have yet. Anyone who knows
    /// the topic can ring, so one that does not open is dropped and never answered.
    pub(super) fn add_rung(
        &mut self,
        mailbox: &mut Vec<WaitingCommand>,
        rung: Vec<Carried>,
    ) -> Result<(), Fault> {
        let writers = self.rows.iter().filter(|row| mailbox.iter().any(|it| it.device == row.id));
        self.shortcuts.signed_in.extend(writers.map(|row| row.user));
        self.shortcuts.signed_in.retain(|user| self.rows.iter().any(|row| row.user == *user));
        if rung.is_empty() {
            return Ok(());
        }
        let devices = self.store.read(device::list)?;
        self.learn_keys(&devices);
        for Carried { device, id, body } in rung {
            let row = self.rows.iter().find(|row| row.id == device && row.paired);
            let may_write = row.is_some_and(|row| self.shortcuts.signed_in.contains(&row.user));
            let keys = self.pair_keys.get(&device).filter(|_| may_write);
            if keys.and_then(|keys| keys.open_command(id, &body)).is_none() {
                continue;
            }
            self.shortcuts.carried.insert((device, id));
            if !mailbox.iter().any(|held| (held.device, held.id) == (device, id)) {
                mailbox.push(WaitingCommand { serial: 0, device, id, body });
            }
        }
        Ok(())
    }

    /// Sends the receipts of the commands that came in a ring, before they are published.
    pub(super) fn ring_receipts(&self, receipts: &[Answer]) {
        let Shortcuts { ringer: Some(ringer), carried, .. } = &self.shortcuts else { return };
        let receipts: Vec<_> = (receipts.iter())
            .filter(|answer| carried.contains(&(answer.device, answer.id)))
            .map(|answer| Carried {
                device: answer.device,
                id: answer.id,
                body: answer.receipt.clone(),
            })
            .collect();
        if !receipts.is_empty() {
            ringer.ring_ahead(receipts);
        }
    }
}
