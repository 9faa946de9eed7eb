//! Turns the files that scripts drop in `inbox/<feed>/` into cards.
//!
//! Nothing says when a writer has finished, so a file whose cards are stored is not deleted at once.
//! What was stored is blanked, and it moves to `.taken/` under a name made from its size and times.
//! If it changes there, the name no longer fits and it is read again.

pub mod copies;

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use mac_core::card::{self, Stopped};
use mac_core::{Error, Fault, Home, Store, home, limits};
use rustix::fs::OFlags;
use serde::de::IgnoredAny;

use crate::local::descriptors;
use crate::local::images::{self, Sender};

const TAKEN: &str = ".taken";
const TAKEN_LIFE: Duration = Duration::from_hours(24);
/// How long a file that stops in mid-card may stay unchanged.
const UNFINISHED_LIFE: Duration = Duration::from_mins(10);
/// How long any other bad file may stay unchanged, in case it is being written out of order.
const FAULTY_LIFE: Duration = Duration::from_secs(1);

pub fn folder(home: &Home) -> PathBuf {
    home.path().join("inbox")
}

/// Holds a folder for each file that was refused, with the file and `reason.txt`.
pub fn rejected(home: &Home) -> PathBuf {
    home.path().join("rejected")
}

struct Dropped {
    path: PathBuf,
    /// `None` for a file that is in no feed's folder.
    feed_folder: Option<PathBuf>,
    metadata: Metadata,
}

/// Takes what is ready, oldest first. Returns the time until a waiting file must be looked at again.
pub fn collect(store: &mut Store) -> Option<Duration> {
    let mut files = find(&folder(store.home()));
    files.sort_by_key(|file| (file.metadata.modified().ok(), file.path.clone()));
    let wait = |file: Dropped| {
        // A file's name is its writer's text, so the log gets only the kind of fault.
        let fault = match file.take(store) {
            Ok(wait) => return wait,
            Err(Fault::File { source, .. }) => source.kind().to_string(),
            Err(fault) => fault.to_string(),
        };
        tracing::warn!(fault, "a file stays in the inbox for another try");
        None
    };
    files.into_iter().filter_map(wait).min()
}

fn find(inbox: &Path) -> Vec<Dropped> {
    let mut files = Vec::new();
    for (path, metadata) in entries(inbox) {
        if !metadata.is_dir() {
            files.push(Dropped { path, feed_folder: None, metadata });
            continue;
        }
        let in_feed =
            |(file, metadata)| Dropped { path: file, feed_folder: Some(path.clone()), metadata };
        files.extend(entries(&path).map(in_feed));
        for file in entries(&path.join(TAKEN)).map(in_feed) {
            if !file.path.ends_with(file.taken_name()) {
                files.push(file);
            } else if file.age() > TAKEN_LIFE {
                let _ = fs::remove_file(&file.path);
            }
        }
    }
    files.retain(Dropped::is_card_file);
    files
}

/// Leaves out hidden names, which is what editors and `rsync` write under. Links are not followed.
fn entries(folder: &Path) -> impl Iterator<Item = (PathBuf, Metadata)> + use<> {
    let is_folder = folder.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
    (fs::read_dir(folder).ok().filter(|_| is_folder).into_iter().flatten().flatten())
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
}

impl Dropped {
    fn is_card_file(&self) -> bool {
        let ending = self.path.extension().unwrap_or_default();
        ["json", "jsonl", "ndjson"].iter().any(|known| ending.eq_ignore_ascii_case(known))
    }

    /// A time in the future counts too, or a bad file from a wrong clock would wait for ever.
    fn age(&self) -> Duration {
        let since =
            |time: std::time::SystemTime| time.elapsed().unwrap_or_else(|ahead| ahead.duration());
        self.metadata.modified().map(since).unwrap_or_default()
    }

    fn taken_name(&self) -> String {
        let file = &self.metadata;
        format!("{}.{:09}-{}-{}.json", file.mtime(), file.mtime_nsec(), file.ino(), file.len())
    }

    fn take(&self, store: &mut Store) -> Result<Option<Duration>, Fault> {
        let wait = |life: Duration| life.checked_sub(self.age());
        let stored = match self.read() {
            Ok(bytes) if is_unfinished(&bytes) && wait(UNFINISHED_LIFE).is_some() => {
                return Ok(wait(UNFINISHED_LIFE));
            }
            Ok(bytes) => Fault::caught(|| self.store(store, &bytes)).map(|taken| (taken, bytes)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) if descriptors::shortage_in(&error).is_some() => {
                return Err(Fault::file(&self.path)(error));
            }
            Err(error) => Err(Error::Invalid(format!("cannot read it: {error}")).into()),
        };
        match stored {
            Ok((taken, bytes)) => {
                if !self.blank(&bytes).map_err(Fault::file(&self.path))? {
                    return Ok(None);
                }
                if taken.is_symlink() {
                    fs::remove_file(&taken).map_err(Fault::file(&taken))?;
                }
                home::create_private_dir(&taken)?;
                self.move_to(&taken.join(self.taken_name())).map(|()| None)
            }
            Err(Stopped { cause: Error::Fault(fault), .. }) if !fault.is_lasting() => Err(fault),
            Err(_) if wait(FAULTY_LIFE).is_some() => Ok(wait(FAULTY_LIFE)),
            Err(refusal) => self.reject(store, &refusal).map(|()| None),
        }
    }

    /// A script that may write only here must not read other files through a link.
    fn read(&self) -> io::Result<Vec<u8>> {
        if !self.metadata.is_file() {
            return Err(io::Error::other("it is a link or a folder, or is not a regular file"));
        }
        contents(&self.open(File::options().read(true))?)
    }

    fn open(&self, options: &mut OpenOptions) -> io::Result<File> {
        let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
        options.custom_flags(flags).open(&self.path)
    }

    /// Stores the cards, and returns the folder where the file goes next.
    fn store(&self, store: &mut Store, bytes: &[u8]) -> Result<PathBuf, Stopped> {
        let folder = self.feed_folder.as_ref().ok_or_else(|| {
            Error::Invalid("it is in no feed's folder; put it in inbox/<feed>/".into())
        })?;
        let cards = images::cards(store, bytes, Sender::Elsewhere)?;
        card::upsert_all(store, &folder.file_name().unwrap_or_default().to_string_lossy(), cards)?;
        Ok(folder.join(TAKEN))
    }

    fn reject(&self, store: &Store, refusal: &Stopped) -> Result<(), Fault> {
        let time = store.env().now().utc().format("%Y%m%dT%H%M%SZ");
        let id = format!("{time}-{:.8}", store.env().nonce());
        let aside = rejected(store.home()).join(&id);
        home::create_private_dir(&aside)?;
        // A file that cannot be moved is tried again, and must not leave a folder each time.
        self.move_to(&aside.join(self.path.file_name().unwrap_or_default()))
            .inspect_err(|_| drop(fs::remove_dir(&aside)))?;
        let reason = mac_core::capability::scrub(format!("{}: {refusal}\n", self.path.display()));
        tracing::warn!(id, "an inbox file was moved to rejected/");
        home::write_private(&aside.join("reason.txt"), reason.as_bytes())
    }

    fn move_to(&self, path: &Path) -> Result<(), Fault> {
        fs::rename(&self.path, path).map_err(Fault::file(&self.path))
    }
}

/// Reads just enough to see that a file is over the limit.
fn contents(file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(limits::CARD_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}

/// Whether the file is empty so far, or would be JSON if more were added.
fn is_unfinished(bytes: &[u8]) -> bool {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut values = serde_json::Deserializer::from_str(&text).into_iter::<IgnoredAny>();
    let is_cut_short = values.find_map(Result::err).is_some_and(|error| error.is_eof());
    bytes.len() <= limits::CARD_FILE_BYTES && (is_cut_short || text.trim().is_empty())
}
