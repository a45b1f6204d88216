//! Reading a deployment's database directly, to show what is and is not in it.

use sqlx::{AnyConnection, AssertSqlSafe, Connection as _, Row as _, any::AnyRow};

use super::{Deployment, Service};

impl Deployment {
    /// Every text in every row of every table, in lower case, each row after its table's name.
    pub(crate) async fn dump(&self) -> String {
        sqlx::any::install_default_drivers();
        let (url, tables) = match self.is_cluster() {
            true => (
                self.backends().database_url().to_string(),
                "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()",
            ),
            false => {
                let file = self[self.first(Service::Ingest)].data().join("scrubjay.db");
                (
                    format!("sqlite://{}?mode=ro", file.display()),
                    "SELECT name FROM sqlite_schema WHERE type = 'table'",
                )
            }
        };
        let mut connection = AnyConnection::connect(&url).await.unwrap();
        let tables: Vec<String> =
            sqlx::query_scalar(tables).fetch_all(&mut connection).await.unwrap();
        let mut dump = String::new();
        for table in
            tables.iter().filter(|table| !table.starts_with('_') && !table.starts_with("sqlite_"))
        {
            let rows: Vec<AnyRow> = sqlx::query(AssertSqlSafe(format!("SELECT * FROM {table}")))
                .fetch_all(&mut connection)
                .await
                .unwrap();
            for row in rows {
                let texts =
                    (0..row.len()).filter_map(|column| row.try_get::<String, _>(column).ok());
                let line = Vec::from_iter(texts).join(" ").replace('\n', " ").to_lowercase();
                dump += &format!("{table}: {line}\n");
            }
        }
        dump
    }
}
