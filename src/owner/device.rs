//! `assent device`: the paired phones.

use clap::Subcommand;
use mac_core::Store;
use mac_core::conversation::message::Said;
use mac_core::device::{self, Asked, Trail};
use serde_json::json;

use super::{pair, status};
use crate::console::reply::{Answer, Reply};
use crate::console::terminal::{Terminal, local_time, table};
use crate::daemon::api::{DeviceState, device_states};
use crate::local::address::Running;
use crate::local::config::{self, Config};

#[derive(Subcommand)]
pub enum DeviceCommand {
    /// List the phones, revoked ones included
    #[command(after_help = "Example:\n  assent device list")]
    List,
    /// Cut a phone off, take back all that it asked for and nobody has begun, and list the rest
    #[command(after_help = "Example:\n  assent device revoke 3f2a")]
    Revoke {
        /// The device's id, or the start of it
        id: String,
    },
    /// Sign a paired phone in again, keeping its keys and unsent decisions
    #[command(after_help = "Example:\n  assent device relink 3f2a")]
    Relink {
        /// The device's id, or the start of it
        id: String,
    },
}

impl DeviceCommand {
    pub async fn run(self, terminal: Terminal) -> Answer {
        let mut store = config::store()?;
        match self {
            Self::List => list(&mut store),
            Self::Revoke { id } => revoke(&mut store, &id).await,
            Self::Relink { id } => {
                let path =
                    format!("/api/devices/{}/relink", store.read(|tx| device::find(tx, &id))?.id);
                let invitation =
                    Running::require(store.home()).await?.post(&path, json!({})).await?;
                pair::show_link(
                    terminal,
                    invitation,
                    "Scan or paste this inside the app on that phone.",
                );
                Ok(Reply::silent())
            }
        }
    }
}

fn list(store: &mut Store) -> Answer {
    let config = Config::load(store.home())?;
    let devices = store.read(|tx| device_states(tx, config.cloud_name()))?;
    let row = |DeviceState { device, needs_relink }: &DeviceState| {
        let state = match (device.revoked_at, needs_relink) {
            (Some(_), _) => "revoked",
            (None, true) => "needs relink",
            (None, false) => "paired",
        };
        let last = device.last_command_at.map_or("-".into(), local_time);
        [
            device.id.to_string(),
            state.into(),
            local_time(device.paired_at),
            last,
            device.name.clone(),
        ]
    };
    let headings = ["DEVICE", "STATE", "PAIRED", "LAST DECISION", "NAME"];
    let text = table(headings, devices.iter().map(row), "No phone is paired. Run `assent pair`.");
    Ok(Reply::ok(json!({ "devices": devices }), text))
}

async fn revoke(store: &mut Store, id: &str) -> Answer {
    let id = store.read(|tx| device::find(tx, id))?.id;
    let device = store.write(|tx| device::revoke(tx, id))?;
    let trail = store.read(|tx| device::trail(tx, id))?;
    let synced = status::sync(store).await?.is_some_and(|health| health.state == "ok");
    let cloud = match synced {
        true => "Its sign-in is deleted.",
        false => "Its sign-in will be deleted at the next sync; see `assent status`.",
    };
    let text = format!(
        "Revoked {}. It can decide nothing and read nothing new. {cloud}\n{}",
        device.name,
        describe(&trail)
    );
    Ok(Reply::ok(json!({ "device": device, "synced": synced, "trail": trail }), text))
}

fn describe(Trail { withdrawn, claimed, revised, said }: &Trail) -> String {
    let row = |asked: &Asked| {
        [
            local_time(asked.at),
            asked.status.to_string(),
            asked.feed.clone(),
            asked.instruction.clone(),
        ]
    };
    let lists = [
        ("Withdrawn before any agent had them:", withdrawn),
        ("Already taken up. Check that these were yours:", claimed),
    ];
    let mut text = String::new();
    for (heading, list) in lists.into_iter().filter(|(_, list)| !list.is_empty()) {
        text += &format!(
            "\n{heading}\n{}",
            table(["ASKED", "STATUS", "FEED", "INSTRUCTION"], list.iter().map(row), "")
        );
    }
    if !said.is_empty() {
        let row =
            |it: &Said| [local_time(it.at), it.agent.clone(), it.project.clone(), it.text.clone()];
        text += &format!(
            "\nSaid to agents. Check that these were yours:\n{}",
            table(["SENT", "AGENT", "PROJECT", "MESSAGE"], said.iter().map(row), "")
        );
    }
    if !revised.is_empty() {
        let feeds = revised
            .iter()
            .map(|feed| [feed.clone().unwrap_or_else(|| "The policy for every feed".into())]);
        text += &format!(
            "\nIt changed a purpose, policy or source, which stays until you revert it:\n{}",
            table(["FEED"], feeds, "")
        );
    }
    text
}
