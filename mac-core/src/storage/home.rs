//! The folder that holds one workspace, and how private files are written in it.

mod new_folder;

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub(crate) use self::new_folder::{NewFolder, is_partial, partial_folder};
use crate::Fault;
use crate::storage::id::AgentName;

const STICKY: u32 = 0o1000;

#[derive(Debug, Clone)]
pub struct Home(PathBuf);

impl Home {
    /// Creates the folder if need be, for its owner alone.
    pub fn open(path: &Path) -> Result<Self, Fault> {
        let home = Self(std::path::absolute(path).map_err(Fault::file(path))?);
        if !home.run().is_dir() {
            create_private_dir(&home.run())?;
            // A sticky folder, such as /tmp, is shared on purpose; the files in it are still private.
            let mode = fs::metadata(path).map_err(Fault::file(path))?.permissions().mode();
            if mode & STICKY == 0 {
                fs::set_permissions(path, Permissions::from_mode(0o700))
                    .map_err(Fault::file(path))?;
            }
        }
        Ok(home)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("assent.db")
    }

    pub fn capability_key(&self) -> PathBuf {
        self.0.join("capability.key")
    }

    pub fn wake_ledger(&self, agent: &AgentName) -> PathBuf {
        self.0.join("data/agents").join(agent.as_str()).join("wake.jsonl")
    }

    pub fn backups(&self) -> PathBuf {
        self.0.join("backups")
    }

    /// Locks and signals: nothing here outlives the processes that use it.
    pub fn run(&self) -> PathBuf {
        self.0.join("run")
    }

    /// Written after each change, for the daemon to watch.
    pub fn signal(&self) -> PathBuf {
        self.run().join("signal")
    }

    /// Written as a prompt is being raised, before it has committed.
    pub fn prompt_signal(&self) -> PathBuf {
        self.run().join("prompt-signal")
    }

    pub fn daemon_lock(&self) -> PathBuf {
        self.run().join("daemon.lock")
    }

    /// Takes the lock that a daemon holds for as long as it runs. `None` if one is running.
    pub fn lock_for_daemon(&self) -> Result<Option<File>, Fault> {
        self.try_daemon_lock(File::try_lock)
    }

    /// Waits for the lock that is held while the database is opened, or replaced.
    pub(crate) fn lock_opening(&self) -> Result<File, Fault> {
        let path = self.run().join("open.lock");
        let file = File::options().append(true).create(true).open(&path);
        file.and_then(|file| file.lock().map(|()| file)).map_err(Fault::file(&path))
    }

    pub fn has_daemon(&self) -> Result<bool, Fault> {
        Ok(self.try_daemon_lock(File::try_lock_shared)?.is_none())
    }

    fn try_daemon_lock(
        &self,
        lock: fn(&File) -> Result<(), TryLockError>,
    ) -> Result<Option<File>, Fault> {
        let path = self.daemon_lock();
        let file =
            File::options().append(true).create(true).open(&path).map_err(Fault::file(&path))?;
        match lock(&file) {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(Fault::file(&path)(error)),
        }
    }

    pub fn send_signal(&self) {
        touch(&self.signal());
    }

    pub(crate) fn send_prompt_signal(&self) {
        touch(&self.prompt_signal());
    }
}

fn touch(signal: &Path) {
    // Truncating would be a second event, and makes ext4 write the file to disk as it closes.
    let file = File::options().write(true).create(true).truncate(false).open(signal);
    if let Err(error) = file.and_then(|mut file| file.write_all(b"\n")) {
        // The daemon's slow timer will find the change.
        tracing::warn!(%error, "cannot signal the daemon");
    }
}

pub fn create_private_dir(path: &Path) -> Result<(), Fault> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(Fault::file(path))
}

/// Replaces `path` with a file of mode 600. A crash leaves the old file or the new one.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<(), Fault> {
    let folder = path.parent().unwrap_or(Path::new("."));
    create_private_dir(folder)?;
    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        File::open(folder)?.sync_all()
    };
    write().map_err(Fault::file(path))
}

/// Tells a file from one that has taken its name. It is good for as long as the file is held open.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    device: u64,
    inode: u64,
}

impl Identity {
    pub fn of(path: &Path) -> Result<Self, Fault> {
        let file = path.metadata().map_err(Fault::file(path))?;
        Ok(Self { device: file.dev(), inode: file.ino() })
    }

    /// False only if the system says that `path` names another file, or none.
    pub fn is_at(self, path: &Path) -> bool {
        Self::of(path).map_or_else(|_| !is_gone(path), |found| found == self)
    }
}

/// True only if the system says that there is no such file, and not if it cannot say.
pub(crate) fn is_gone(path: &Path) -> bool {
    matches!(path.try_exists(), Ok(false))
}

/// `None` if there is no such file.
pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>, Fault> {
    match fs::read(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some).map_err(Fault::file(path)),
    }
}

/// Makes a file of mode 600 that must not exist yet.
pub fn create_private(path: &Path) -> Result<File, Fault> {
    path.parent().map_or(Ok(()), create_private_dir)?;
    File::options().write(true).create_new(true).mode(0o600).open(path).map_err(Fault::file(path))
}

/// What is in a folder, by name. A missing folder is empty.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>, Fault> {
    let found = match fs::read_dir(folder) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Vec::new()),
        listing => listing.and_then(|all| all.map(|entry| Ok(entry?.path())).collect()),
    };
    let mut paths = found.map_err(Fault::file(folder))?;
    paths.sort();
    Ok(paths)
}
