//! The database's schema, and looking into one of any version.

use rusqlite::Connection;
use rusqlite_migration::M;

/// Append only: released databases have run the earlier ones.
pub(crate) const MIGRATIONS: &[M] = &[
    M::up(include_str!("../../../migrations/0001_initial.sql")),
    M::up(include_str!("../../../migrations/0002_agents.sql")),
    M::up(include_str!("../../../migrations/0003_feed_loop.sql")),
    M::up(include_str!("../../../migrations/0004_execution.sql")),
    M::up(include_str!("../../../migrations/0005_apps.sql")),
    M::up(include_str!("../../../migrations/0006_images.sql")),
    M::up(include_str!("../../../migrations/0007_conversations.sql")),
    M::up(include_str!("../../../migrations/0008_attention.sql")),
    M::up(include_str!("../../../migrations/0009_daily_use.sql")),
    M::up(include_str!("../../../migrations/0010_unfiltered.sql")),
    M::up(include_str!("../../../migrations/0011_years.sql")),
    M::up(include_str!("../../../migrations/0012_device_events.sql")),
];

pub(crate) fn version_of(connection: &Connection) -> rusqlite::Result<u32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

pub(crate) fn tables(connection: &Connection) -> rusqlite::Result<Vec<String>> {
    let sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'";
    connection.prepare(sql)?.query_map([], |row| row.get(0))?.collect()
}

/// The stored columns. A table that is not there has none.
pub(crate) fn columns(connection: &Connection, table: &str) -> rusqlite::Result<Vec<String>> {
    let sql = "SELECT name FROM pragma_table_info(?)";
    connection.prepare(sql)?.query_map([table], |row| row.get(0))?.collect()
}
