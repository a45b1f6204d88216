//! The schema's history. Each migration is written once for each engine, and only ever adds.

use sqlx::{
    SqlStr,
    migrate::{Migration, MigrationType, Migrator},
};

use super::Dialect;

macro_rules! scripts {
    ($($name:literal),+ $(,)?) => {
        [$((
            include_str!(concat!("../../migrations/sqlite/", $name, ".sql")),
            include_str!(concat!("../../migrations/postgres/", $name, ".sql")),
        )),+]
    };
}

const SCRIPTS: &[(&str, &str)] = &scripts![
    "0001_memories",
    "0002_graph",
    "0003_lifecycle",
    "0004_tasks",
    "0005_knowledge",
    "0006_activity",
    "0007_topics",
    "0008_access",
    "0009_review",
];

pub(super) const LATEST_VERSION: usize = SCRIPTS.len();

pub(super) fn migrator(dialect: Dialect) -> Migrator {
    let migration = |(version, &(sqlite, postgres)): (i64, &(&'static str, &'static str))| {
        let script = match dialect {
            Dialect::Sqlite => sqlite,
            Dialect::Postgres => postgres,
        };
        Migration::new(
            version,
            "".into(),
            MigrationType::Simple,
            SqlStr::from_static(script),
            false,
        )
    };
    let mut migrator = Migrator::with_migrations((1..).zip(SCRIPTS).map(migration).collect());
    // During an upgrade the release before must still start on the newer schema.
    migrator.set_ignore_missing(true);
    migrator
}
