//! The owner's commands. No agent surface offers them.

mod agents;
mod backup;
mod cloud;
mod consent;
mod decide;
mod delete;
mod demo;
mod device;
mod diagnostics;
mod doctor;
mod executor;
mod export;
mod import;
mod open;
mod pair;
mod requests;
mod review;
mod runner;
mod serve;
mod service;
mod setup;
mod status;
mod tools;
mod unfiltered;
mod whereabouts;

use std::path::PathBuf;

use clap::{Command, Subcommand};
use clap_complete::Shell;
use mac_core::whereabouts::Whereabouts;
use serde_json::json;

use crate::console::block_on;
use crate::console::reply::{Answer, Kind, Reply};
use crate::console::terminal::Terminal;
use crate::local::{config, embedded};

#[derive(Subcommand)]
pub enum OwnerCommand {
    Demo(demo::Demo),
    Setup(Box<setup::Setup>),
    /// Run Assent in the background, from each login
    #[command(subcommand)]
    Service(service::ServiceCommand),
    Serve(serve::Serve),
    Open(open::Open),
    Status(status::Status),
    /// Check every part, and give the fix for each that is wrong
    #[command(after_help = "It exits with 1 if a check fails.\n\nExample:\n  assent doctor --json")]
    Doctor {
        /// Try the key store, the service, the sandbox and the cloud for real, with throwaway
        /// data, and print a report that is safe to share
        #[arg(long)]
        deep: bool,
        /// Read a large database through now, in place of trusting the daemon's daily check
        #[arg(long, conflicts_with = "deep")]
        full: bool,
    },
    Diagnostics(diagnostics::Diagnostics),
    /// Pair a phone: show it a link, then type the six digits that it shows
    #[command(after_help = "Example:\n  assent pair")]
    Pair,
    /// List, revoke and relink phones
    #[command(subcommand)]
    Device(device::DeviceCommand),
    /// Decide here the approvals and requests that a phone was not shown in full
    #[command(
        after_help = "It shows each in turn, and takes only answers that you type at a terminal.\n\n\
                            Example:\n  assent review"
    )]
    Review,
    FullAccess(decide::FullAccess),
    Unfiltered(unfiltered::Unfiltered),
    Requests(requests::Requests),
    /// Say that you are at the Mac, so that your phone stays quiet for what a terminal shows
    Here(whereabouts::Toggle),
    /// Say that you are away, so that your phone notifies you whenever an agent stops for you
    Away(whereabouts::Toggle),
    /// Choose what a phone may see of your agents' conversations, and what it may start
    #[command(subcommand)]
    Agents(agents::AgentsCommand),
    /// Have Assent start an agent when it has work
    #[command(subcommand)]
    Runner(runner::RunnerCommand),
    /// Have Assent carry out approved actions itself, in a sandbox
    #[command(subcommand)]
    Executor(executor::ExecutorCommand),
    /// Export the phone app
    #[command(subcommand)]
    App(AppCommand),
    /// Use a Supabase project in place of the embedded relay
    #[command(subcommand)]
    Cloud(cloud::CloudCommand),
    /// Back up this home, and restore it here or on a new Mac
    #[command(subcommand)]
    Backup(backup::BackupCommand),
    Export(export::Export),
    Delete(delete::Delete),
    /// Choose how long finished cards, work and evidence are kept
    #[command(subcommand)]
    Retention(delete::RetentionCommand),
    /// Bring over what you have in Tend
    #[command(subcommand)]
    Import(import::ImportCommand),
    /// Print the script that completes Assent's commands in a shell
    #[command(after_help = "Example:\n  assent completions zsh > ~/.zfunc/_assent")]
    Completions {
        shell: Shell,
    },
}

#[derive(Subcommand)]
pub enum AppCommand {
    /// Write the phone app as static files, for any HTTPS host that gives it an origin to itself
    #[command(after_help = "Example:\n  assent app export assent-app")]
    Export { dir: PathBuf },
}

impl OwnerCommand {
    /// `tree` describes every command, for a shell to complete.
    pub fn run(self, terminal: Terminal, tree: fn() -> Command) -> Answer {
        block_on(async {
            match self {
                Self::Demo(demo) => demo.run(terminal).await,
                Self::Setup(setup) => setup.run(terminal).await,
                Self::Service(command) => command.run(terminal).await,
                Self::Serve(serve) => serve.run(terminal).await,
                Self::Open(open) => open.run().await,
                Self::Status(status) => status.run().await,
                Self::Doctor { deep: false, full } => doctor::run(full).await,
                Self::Doctor { deep: true, .. } => doctor::deep::run().await,
                Self::Pair => pair::run(&config::home()?, terminal, &mut pair::typed_lines()).await,
                Self::Device(command) => command.run(terminal).await,
                Self::Review => review::run(),
                Self::FullAccess(access) => access.run(),
                Self::Unfiltered(setting) => setting.run(),
                Self::Requests(requests) => requests.run(terminal),
                Self::Here(toggle) => toggle.run(Whereabouts::Here),
                Self::Away(toggle) => toggle.run(Whereabouts::Away),
                Self::Agents(command) => command.run(),
                Self::Runner(command) => command.run(),
                Self::Executor(command) => command.run().await,
                Self::App(AppCommand::Export { dir }) => export(dir),
                Self::Cloud(command) => command.run().await,
                Self::Diagnostics(diagnostics) => diagnostics.run(terminal).await,
                Self::Backup(command) => command.run(),
                Self::Export(export) => export.run(),
                Self::Delete(delete) => delete.run(terminal),
                Self::Retention(command) => command.run(terminal),
                Self::Import(command) => command.run(),
                Self::Completions { shell } => Ok(completions(shell, tree())),
            }
        })
    }
}

fn completions(shell: Shell, mut tree: Command) -> Reply {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut tree, "assent", &mut script);
    let script = String::from_utf8_lossy(&script);
    Reply::ok(json!({ "script": script }), script)
}

fn export(dir: PathBuf) -> Answer {
    let files = embedded::phone_app();
    let is_earlier_export =
        ["manifest.webmanifest", "_headers"].iter().all(|name| dir.join(name).exists());
    if dir.join(embedded::PHONE_PAGE).exists() && !is_earlier_export {
        let message =
            format!("{} holds another site; the app needs a folder to itself", dir.display());
        return Err(Kind::Conflict.because(message));
    }
    embedded::write(&files, &dir)?;
    let text =
        format!("Wrote the phone app to {}. Upload it to a static HTTPS host.", dir.display());
    Ok(Reply::ok(json!({ "dir": dir.to_string_lossy(), "files": files.len() }), text))
}
