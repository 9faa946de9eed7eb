//! The Mac's long-term keys, and the epoch and pair keys that come from them.

use base64::Engine;
use mac_core::Timestamp;
use mac_core::device::PublicKeys;
use mac_core::digest::Digest;
use mac_core::publication::{Progress, Tag};
use p256::ecdsa::signature::Verifier;
use p256::ecdsa::{Signature, VerifyingKey};
use p256::elliptic_curve::Generate;
use p256::elliptic_curve::sec1::ToSec1Point;
use p256::{PublicKey, SecretKey};
use projector::UnfilteredView;
use secrecy::{ExposeSecret, SecretBox, SecretString};
use uuid::Uuid;

use crate::message::{
    DeviceMessage, Heartbeat, Manifest, PROTOCOL, PushState, Receipt, SealedItem,
};
use crate::seal::{BASE64, Context, Key, Sealed};

const RECORD_PREFIX: &str = "assent-keys-v1:";
const SIGNATURE_BYTES: usize = 64;
const NAME_BYTES: usize = 18;

pub struct MacKeys {
    identity: SecretKey,
    root: SecretBox<[u8; 32]>,
}

impl MacKeys {
    pub fn generate() -> Self {
        let root = SecretBox::init_with_mut(|root: &mut [u8; 32]| rand::fill(root));
        Self { identity: SecretKey::generate_from_rng(&mut rand::rng()), root }
    }

    /// The text that a key store holds.
    pub(crate) fn record(&self) -> SecretString {
        let secrets = [&self.identity.to_bytes()[..], self.root.expose_secret()].concat();
        format!("{RECORD_PREFIX}{}", BASE64.encode(secrets)).into()
    }

    pub(crate) fn from_record(record: &[u8]) -> Option<Self> {
        let encoded = record.trim_ascii().strip_prefix(RECORD_PREFIX.as_bytes())?;
        let secrets = SecretBox::<[u8]>::from(BASE64.decode(encoded).ok()?);
        let (identity, root) = secrets.expose_secret().split_at_checked(32)?;
        Some(Self {
            identity: SecretKey::from_slice(identity).ok()?,
            root: SecretBox::new(Box::new(root.try_into().ok()?)),
        })
    }

    pub fn public_key(&self) -> String {
        BASE64.encode(self.identity.public_key().to_sec1_point(false))
    }

    /// Signs pushes. One derivation in four billion is not a valid key, hence the counter.
    pub(crate) fn vapid(&self) -> SecretKey {
        let derive = |attempt: u8| {
            let key =
                Key::derive(self.root.expose_secret(), &Context::new("vapid-key", &[&attempt]));
            SecretKey::from_slice(key.expose()).ok()
        };
        (0..u8::MAX).find_map(derive).expect("some derivation is a valid key")
    }

    pub(crate) fn vapid_public_key(&self) -> String {
        BASE64.encode(self.vapid().public_key().to_sec1_point(false))
    }

    pub(crate) fn epoch(&self, workspace: Uuid, epoch: i64, salt: Tag) -> EpochKeys {
        let (root, salt) = (self.root.expose_secret(), hex::encode(salt));
        let shared = Key::derive(root, &Context::new("epoch-key", &[&workspace, &salt]));
        EpochKeys {
            workspace,
            epoch,
            projection: Key::derive(shared.expose(), &Context::new("projection-key", &[])),
            naming: Key::derive(root, &Context::new("naming-key", &[&workspace, &salt])),
            shared,
            identity: self.identity.clone(),
        }
    }

    /// `None` if the device's keys are not points on the curve.
    pub(crate) fn pair(
        &self,
        workspace: Uuid,
        device: Uuid,
        keys: &PublicKeys,
    ) -> Option<PairKeys> {
        PairKeys::agree(&self.identity, workspace, device, keys)
    }
}

pub(crate) struct EpochKeys {
    workspace: Uuid,
    epoch: i64,
    shared: Key,
    projection: Key,
    naming: Key,
    /// For the items that hold something for one device alone.
    identity: SecretKey,
}

impl EpochKeys {
    pub fn grant(&self, generation: i64, push: PushState) -> DeviceMessage {
        let key = BASE64.encode(self.shared.expose());
        DeviceMessage::Grant { epoch: self.epoch, key, generation, push, name: Some(host_name()) }
    }

    pub fn topic(&self) -> String {
        let topic = Key::derive(self.shared.expose(), &Context::new("doorbell", &[]));
        format!("assent-{}", hex::encode(topic.expose()))
    }

    /// The opaque name of a subject's row.
    pub fn item_key(&self, subject: &str) -> String {
        let name = Key::derive(self.naming.expose(), &Context::new("item-key", &[&subject]));
        BASE64.encode(&name.expose()[..NAME_BYTES])
    }

    pub fn seal_item(&self, key: &str, seq: i64, item: &SealedItem) -> Sealed {
        let context = Context::new("item", &[&self.workspace, &self.epoch, &key, &seq]);
        self.projection.seal_json(&context, item)
    }

    /// Seals an item's secrets for the one device that asked for them.
    pub fn seal_unfiltered(&self, view: &UnfilteredView, keys: &PublicKeys) -> Option<Sealed> {
        let pair = PairKeys::agree(&self.identity, self.workspace, view.device, keys)?;
        Some(
            pair.to_device
                .seal_json(&pair.command_context("unfiltered", view.command), &view.plain),
        )
    }

    /// Unlike an item's, a blob's name is one that a phone can make.
    pub fn blob_name(&self, hash: &Digest) -> String {
        let name = Key::derive(self.shared.expose(), &Context::new("blob-name", &[hash]));
        BASE64.encode(&name.expose()[..NAME_BYTES])
    }

    pub fn seal_blob(&self, hash: &Digest, bytes: &[u8]) -> Sealed {
        let key = Key::derive(self.shared.expose(), &Context::new("blob-key", &[]));
        key.seal(&Context::new("blob", &[&self.workspace, &self.epoch, hash]), bytes)
    }

    pub fn seal_manifest(&self, progress: &Progress) -> Sealed {
        // More than can be open at once, and few enough to fit.
        const MOST_PROMPTS: usize = 500;
        let prompts = progress.prompts.iter().rev().take(MOST_PROMPTS).map(|(_, seq)| *seq);
        let manifest = Manifest {
            protocol: PROTOCOL,
            epoch: self.epoch,
            head: progress.head,
            complete: progress.complete,
            count: progress.live_items,
            xor: hex::encode(progress.xor),
            prompts: (prompts.len() > 0).then(|| prompts.collect()),
        };
        self.projection.seal_json(&self.context("manifest"), &manifest)
    }

    pub fn seal_heartbeat(&self, at: Timestamp) -> Sealed {
        self.projection.seal_json(&self.context("heartbeat"), &Heartbeat { at })
    }

    fn context(&self, name: &str) -> Context {
        Context::new(name, &[&self.workspace, &self.epoch])
    }
}

/// What the Mac shares with one device.
pub(crate) struct PairKeys {
    workspace: Uuid,
    device: Uuid,
    to_mac: Key,
    to_device: Key,
    signing: VerifyingKey,
}

/// Bytes that this device signed. Only [`PairKeys::open_command`] makes them.
pub(crate) struct Verified(Vec<u8>);

impl Verified {
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

impl PairKeys {
    fn agree(
        identity: &SecretKey,
        workspace: Uuid,
        device: Uuid,
        keys: &PublicKeys,
    ) -> Option<Self> {
        let agreement = PublicKey::from_sec1_bytes(&BASE64.decode(&keys.agreement).ok()?).ok()?;
        let shared =
            p256::ecdh::diffie_hellman(identity.to_nonzero_scalar(), agreement.as_affine());
        let derive = |name| {
            Key::derive(shared.raw_secret_bytes(), &Context::new(name, &[&workspace, &device]))
        };
        Some(Self {
            workspace,
            device,
            to_mac: derive("to-mac-key"),
            to_device: derive("to-device-key"),
            signing: VerifyingKey::from_sec1_bytes(&BASE64.decode(&keys.signing).ok()?).ok()?,
        })
    }

    pub fn open_command(&self, id: Uuid, sealed: &str) -> Option<Verified> {
        let plaintext = self.to_mac.open(&self.command_context("command", id), sealed)?;
        let (signature, json) = plaintext.split_at_checked(SIGNATURE_BYTES)?;
        let signed = [Context::new("command-signature", &[]).as_bytes(), b"\n", json].concat();
        self.signing.verify(&signed, &Signature::from_slice(signature).ok()?).ok()?;
        Some(Verified(json.to_vec()))
    }

    pub fn seal_receipt(&self, id: Uuid, receipt: &Receipt) -> Sealed {
        self.to_device.seal_json(&self.command_context("receipt", id), receipt)
    }

    pub fn seal_message(&self, message: &DeviceMessage) -> Sealed {
        self.to_device.seal_json(&self.message_context(), message)
    }

    pub fn open_message(&self, sealed: &str) -> Option<DeviceMessage> {
        self.to_device.open_json(&self.message_context(), sealed)
    }

    fn message_context(&self) -> Context {
        Context::new("message", &[&self.workspace, &self.device])
    }

    fn command_context(&self, name: &str, id: Uuid) -> Context {
        Context::new(name, &[&self.workspace, &self.device, &id])
    }
}

/// Without its domain, which macOS changes with the network.
pub fn host_name() -> String {
    let system = rustix::system::uname();
    system.nodename().to_string_lossy().split('.').next().unwrap_or_default().to_owned()
}
