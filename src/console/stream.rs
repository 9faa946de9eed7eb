//! An answer that is too large to hold, written as it is made.

use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use mac_core::state::Reader;
use mac_core::{Error, Fault, Store, Tx};
use serde::Serialize;

use super::reply::{Answer, Reply};
use super::terminal::{Table, plain};

/// Nothing goes out before this much is ready, so a failure within it is still a plain refusal.
const PART_BYTES: usize = 256 * 1024;
const TABLE_ROWS: usize = 5000;
const OK: &str = r#"{"result":"ok""#;

/// Writes the object of [`Reply::ok`], with the fields that `fields` writes. A failure leaves it
/// unclosed, so that a part cannot pass for the whole.
pub fn ok(
    out: impl Write,
    fields: impl FnOnce(&mut Out) -> Result<(), Error>,
) -> Result<(), Error> {
    buffered(out, Path::new("the output"), |out| {
        out.raw(OK)?;
        fields(out)?;
        Ok(out.raw("}")?)
    })
}

/// An answer in words. Past one part it waits in a file with no name, so that a slow reader, such as
/// a pager, does not keep the snapshot.
pub fn long_text(
    store: &mut Store,
    write: impl FnOnce(&Tx, &mut Out) -> Result<(), Error>,
) -> Answer {
    let folder = store.home().run();
    let mut spool = tempfile::spooled_tempfile_in(PART_BYTES, &folder);
    store.read(|tx| buffered(&mut spool, &folder, |out| write(tx, out)))?;
    spool.rewind().map_err(Fault::file(&folder))?;
    Ok(Reply { long: Some(Box::new(spool)), ..Reply::silent() })
}

/// The same in JSON.
pub fn long_json(
    store: &mut Store,
    fields: impl FnOnce(&Tx, &mut Out) -> Result<(), Error>,
) -> Answer {
    let reply = long_text(store, |tx, out| {
        out.raw(OK)?;
        fields(tx, out)
    })?;
    Ok(Reply { json: serde_json::json!({}), ..reply })
}

fn buffered(
    to: impl Write,
    name: &Path,
    write: impl FnOnce(&mut Out) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut buffer = BufWriter::with_capacity(PART_BYTES, to);
    let written = write(&mut Out { to: &mut buffer, name })
        .and_then(|()| Ok(buffer.flush().map_err(Fault::file(name))?));
    // Dropping it would send what it holds.
    let _ = buffer.into_parts();
    written
}

/// Is given each item of a list in turn.
type Add<'a, T> = &'a mut dyn FnMut(T) -> Result<(), Fault>;

pub struct Out<'a> {
    to: &'a mut dyn Write,
    name: &'a Path,
}

impl Out<'_> {
    pub fn field(&mut self, name: &str, value: &impl Serialize) -> Result<(), Fault> {
        self.raw(&format!(r#","{name}":"#))?;
        self.json(value)
    }

    pub fn list<T: Serialize, E: From<Fault>>(
        &mut self,
        name: &str,
        each: impl FnOnce(Add<T>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.raw(&format!(r#","{name}":["#))?;
        let mut comma = "";
        each(&mut |item| {
            self.raw(std::mem::replace(&mut comma, ","))?;
            self.json(&item)
        })?;
        Ok(self.raw("]")?)
    }

    /// The fields of [`mac_core::state::read`].
    pub fn state(&mut self, tx: &Tx, only: Option<&str>) -> Result<(), Error> {
        let state = Reader::new(tx, only)?;
        self.field("feeds", &state.feeds()?)?;
        self.list("cards", |add| state.each_card(add))?;
        self.list("work", |add| state.each_work(add))?;
        Ok(self.field("events", &state.events)?)
    }

    pub fn text(&mut self, text: &str) -> Result<(), Fault> {
        self.raw(&plain(text))
    }

    /// As [`super::terminal::table`]. In a very long one, a column may widen further down.
    pub fn table<const N: usize>(
        &mut self,
        headings: [&str; N],
        each: impl FnOnce(Add<[String; N]>) -> Result<(), Fault>,
        empty: &str,
    ) -> Result<(), Fault> {
        let (mut table, mut rows) = (Table::new(headings), 0);
        each(&mut |row| {
            table.add(row);
            rows += 1;
            if rows % TABLE_ROWS == 0 { self.text(&table.take_text()) } else { Ok(()) }
        })?;
        self.text(&if rows > 0 { table.take_text() } else { format!("{empty}\n") })
    }

    fn raw(&mut self, text: &str) -> Result<(), Fault> {
        self.to.write_all(text.as_bytes()).map_err(Fault::file(self.name))
    }

    fn json(&mut self, value: &impl Serialize) -> Result<(), Fault> {
        let written = serde_json::to_writer(&mut *self.to, value);
        written.map_err(io::Error::from).map_err(Fault::file(self.name))
    }
}
