//! What the Mac and a phone seal for each other. `docs/protocol.md` says under which key.

use mac_core::Timestamp;
use mac_core::command::{Command, Outcome};
use mac_core::digest::Digest;
use projector::View;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use uuid::Uuid;

/// The version of every message here, and of the pairing link.
pub const PROTOCOL: u32 = 1;

#[derive(Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Enrolment {
    pub name: String,
    pub signing_key: String,
    pub agreement_key: String,
}

/// It can hold a key, so it cannot be printed.
#[derive(PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum DeviceMessage {
    /// The six digits for the user to type on the Mac.
    Code {
        code: String,
    },
    Grant {
        epoch: i64,
        key: String,
        generation: i64,
        push: PushState,
        /// What the computer calls itself. An older one gives none.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        name: Option<String>,
    },
    Revoked,
    /// Wrong codes, typed on the Mac, ended the pairing.
    OutOfTries,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PushState {
    /// The Mac's VAPID public key.
    pub key: String,
    /// Of the endpoint that the Mac holds for this phone. It drops one that has stopped working.
    pub endpoint_hash: Option<Digest>,
}

#[derive(Debug, Serialize, TS)]
pub struct SealedItem {
    pub tag: String,
    #[serde(flatten)]
    pub item: View,
}

#[derive(Debug, Serialize, Deserialize, TS)]
pub struct Manifest {
    pub protocol: u32,
    pub epoch: i64,
    pub head: i64,
    /// False while the Mac is still filling a new epoch.
    pub complete: bool,
    pub count: i64,
    pub xor: String,
    /// The `seq` of the open prompts, and of what answering them takes, newest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub prompts: Option<Vec<i64>>,
}

#[derive(Debug, Serialize, Deserialize, TS)]
pub struct Heartbeat {
    pub at: Timestamp,
}

#[derive(Debug, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct SignedCommand {
    pub protocol: u32,
    pub workspace: Uuid,
    pub generation: i64,
    pub device: Uuid,
    pub command: Command,
}

#[derive(Debug, Serialize, Deserialize, TS)]
pub struct Receipt {
    /// Of the command's sealed text.
    pub hash: Digest,
    pub outcome: Outcome,
}
