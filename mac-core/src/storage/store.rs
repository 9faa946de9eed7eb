//! The open database, and its transactions.

use std::cell::{Cell, RefCell};
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rusqlite::types::FromSql;
use rusqlite::{
    Connection, OptionalExtension, Params, Row, Statement, StatementStatus, TransactionBehavior,
};

use super::env::Env;
use super::gaps::Start;
use super::home::Identity;
use super::schema::MIGRATIONS;
use crate::{Fault, Home, Timestamp};

/// A long job gives up the write lock after this much.
const TURN: Duration = Duration::from_millis(100);
const TURN_STEPS: u64 = 100_000;
/// A writer that is waiting looks at least every 100 ms.
pub(crate) const BETWEEN_TURNS: Duration = Duration::from_millis(120);

/// What a connection has done, in SQLite's steps. Unlike a time, it is the same on every run.
#[derive(Debug, Default, Clone, Copy)]
pub struct Effort {
    pub steps: u64,
    /// The most for which it has held the write lock at once.
    pub longest_write: u64,
}

pub struct Store {
    connection: Connection,
    /// Of the file that the connection has open.
    file: Identity,
    home: Home,
    env: Arc<dyn Env>,
    /// What every write ends with.
    last_step: Step,
    effort: Effort,
}

type Step = fn(&Tx) -> Result<(), Fault>;
type Sequel = Box<dyn FnOnce(&mut Store)>;

/// One transaction, with the one time at which all of it happens.
pub struct Tx<'a> {
    pub now: Timestamp,
    pub env: &'a (dyn Env + 'static),
    pub(crate) home: &'a Home,
    pub(super) connection: &'a Connection,
    /// Whether the daemon should hear of this transaction.
    pub(crate) noteworthy: Cell<bool>,
    sequels: RefCell<Vec<Sequel>>,
    steps: Cell<u64>,
}

impl Store {
    /// The schema version that this build writes.
    pub const SCHEMA: u32 = MIGRATIONS.len() as u32;

    pub(crate) fn new(
        connection: Connection,
        home: Home,
        env: Arc<dyn Env>,
        last_step: Step,
    ) -> Result<Self, Fault> {
        let (file, effort) = (Identity::of(&home.database())?, Effort::default());
        Ok(Self { connection, file, home, env, last_step, effort })
    }

    /// SQLite goes on writing to a file that has been deleted, though nobody will ever read it.
    fn check_in_place(&self) -> Result<(), Fault> {
        let path = self.home.database();
        let gone = || Fault::file(&path)(io::Error::other("it was deleted, moved or replaced"));
        if self.file.is_at(&path) { Ok(()) } else { Err(gone()) }
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    pub fn env(&self) -> &Arc<dyn Env> {
        &self.env
    }

    pub fn effort(&self) -> Effort {
        self.effort
    }

    /// Runs `job` on one snapshot.
    pub fn read<T, E: From<Fault>>(
        &mut self,
        job: impl FnOnce(&Tx) -> Result<T, E>,
    ) -> Result<T, E> {
        let transaction = self.connection.transaction().map_err(Fault::from)?;
        let tx = Tx::new(&transaction, &self.home, &*self.env);
        let value = job(&tx);
        self.effort.steps += tx.steps.get();
        value
    }

    /// Runs `job` and commits it durably, or changes nothing if it fails.
    pub fn write<T, E: From<Fault>>(
        &mut self,
        job: impl FnOnce(&Tx) -> Result<T, E>,
    ) -> Result<T, E> {
        self.check_in_place()?;
        let start = Start::now(&self.connection, &self.home)?;
        let transaction = self
            .connection
            .transaction_with_behavior(TransactionBehavior::Immediate)
            .map_err(Fault::from)?;
        let tx = Tx::new(&transaction, &self.home, &*self.env);
        let value = job(&tx)?;
        (self.last_step)(&tx)?;
        start.zero_since(&tx)?;
        self.effort.steps += tx.steps.get();
        self.effort.longest_write = self.effort.longest_write.max(tx.steps.get());
        let (noteworthy, sequels) = (tx.noteworthy.get(), tx.sequels.take());
        transaction.commit().map_err(Fault::from)?;
        // It may have gone while this waited for its turn.
        self.check_in_place()?;
        sequels.into_iter().for_each(|sequel| sequel(self));
        if noteworthy {
            self.home.send_signal();
        }
        Ok(value)
    }

    /// Runs `job` on each of `parts` in short transactions, and lets other writers in between them.
    /// What they change meanwhile is for `job` to check.
    pub(crate) fn in_turns<T, E: From<Fault>>(
        &mut self,
        parts: impl IntoIterator<Item = T>,
        mut job: impl FnMut(&Tx, T) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut parts = parts.into_iter().peekable();
        while parts.peek().is_some() {
            self.write(|tx| {
                let began = Instant::now();
                for part in parts.by_ref() {
                    job(tx, part)?;
                    if tx.steps.get() > TURN_STEPS || began.elapsed() > TURN {
                        break;
                    }
                }
                Ok::<_, E>(())
            })?;
            if parts.peek().is_some() {
                std::thread::sleep(BETWEEN_TURNS);
            }
        }
        Ok(())
    }
}

impl<'a> Tx<'a> {
    fn new(connection: &'a Connection, home: &'a Home, env: &'a (dyn Env + 'static)) -> Self {
        let (noteworthy, sequels, steps) = Default::default();
        Self { now: env.now(), env, home, connection, noteworthy, sequels, steps }
    }

    fn run<T, E: From<Fault>>(
        &self,
        sql: &str,
        job: impl FnOnce(&mut Statement) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut statement = self.connection.prepare_cached(sql).map_err(Fault::from)?;
        let value = job(&mut statement);
        let steps = statement.reset_status(StatementStatus::VmStep).cast_unsigned();
        self.steps.set(self.steps.get() + u64::from(steps));
        value
    }

    /// Runs `sequel` once this has committed. The change stands, whatever becomes of that.
    pub(crate) fn then(&self, sequel: impl FnOnce(&mut Store) + 'static) {
        self.sequels.borrow_mut().push(Box::new(sequel));
    }

    pub(crate) fn execute(&self, sql: &str, params: impl Params) -> Result<usize, Fault> {
        self.run(sql, |statement| Ok(statement.execute(params)?))
    }

    pub(crate) fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<T, Fault> {
        self.run(sql, |statement| Ok(statement.query_row(params, read)?))
    }

    pub(crate) fn optional<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>, Fault> {
        self.run(sql, |statement| Ok(statement.query_row(params, read).optional()?))
    }

    pub(crate) fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, Fault> {
        self.run(sql, |statement| {
            Ok(statement.query_map(params, read)?.collect::<Result<_, _>>()?)
        })
    }

    /// As [`Self::all`], holding one row at a time.
    pub(crate) fn each<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
        mut take: impl FnMut(T) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.run(sql, |statement| statement.query_map(params, read)?.try_for_each(|row| take(row?)))
    }

    pub(crate) fn count(&self, sql: &str, params: impl Params) -> Result<usize, Fault> {
        self.one(sql, params, |row| row.get::<_, u32>(0)).map(|count| count as usize)
    }

    /// The first column of every row.
    pub(crate) fn column<T: FromSql>(
        &self,
        sql: &str,
        params: impl Params,
    ) -> Result<Vec<T>, Fault> {
        self.all(sql, params, |row| row.get(0))
    }

    /// Runs `job`, and takes back its writes if it fails.
    pub(crate) fn attempt<T, E: From<Fault>>(
        &self,
        job: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        self.execute("SAVEPOINT attempt", [])?;
        let result = job();
        if result.is_err() {
            // A full disk ends the whole transaction, and a missing savepoint must not hide why.
            if self.connection.is_autocommit() {
                return result;
            }
            self.execute("ROLLBACK TO attempt", [])?;
        }
        self.execute("RELEASE attempt", [])?;
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_commit_asks_the_drive_to_flush() {
        const FULL: u8 = 2;
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&Home::open(folder.path()).unwrap()).unwrap();
        let pragma = |name| {
            store.connection.pragma_query_value(None, name, |row| row.get::<_, u8>(0)).unwrap()
        };
        assert_eq!(["synchronous", "fullfsync", "checkpoint_fullfsync"].map(pragma), [FULL, 1, 1]);
    }
}
