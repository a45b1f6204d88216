//! Row-level security, under each way of connecting.

use futures::future::join_all;
use scrubjay_store::Store;

use super::starting::open;
use crate::{database::Postgres, fixtures::*};

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_superusers_url_is_held_to_one_tenant() {
    let database = Postgres::create().await;
    let role = format!("scrubjay_in_{}", database.name);
    check_walls(&database, &database.open(2).await, &role).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn an_owners_url_is_held_to_one_tenant() {
    let database = Postgres::create().await;
    let store = open(&database.owner("CREATEROLE").await, None).await.unwrap();
    check_walls(&database, &store, &format!("scrubjay_in_{}", database.name)).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn an_owner_who_cannot_make_roles_is_held_to_one_tenant() {
    let database = Postgres::create().await;
    let owner = database.owner("").await;
    check_walls(&database, &open(&owner, None).await.unwrap(), owner.username()).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_service_role_beside_a_migration_url_is_held_to_one_tenant() {
    let database = Postgres::create().await;
    let (owner, service) = (database.owner("").await, database.role("service", "").await);
    check_walls(&database, &open(&service, Some(&owner)).await.unwrap(), service.username()).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_role_that_row_security_cannot_bind_is_refused() {
    let database = Postgres::create().await;
    let (owner, exempt) =
        (database.owner("BYPASSRLS").await, database.role("x", "BYPASSRLS").await);
    for (url, migration_url) in
        [(&owner, None), (&exempt, Some(&owner)), (&database.url, Some(&owner))]
    {
        let error = open(url, migration_url).await.unwrap_err();
        assert_eq!(error.reason, "unrestricted_role", "{error}");
        assert!(error.message.contains(url.username()), "{error}");
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn every_table_is_isolated_but_those_that_are_read_across_tenants() {
    let database = Postgres::create().await;
    database.open(2).await;
    let open_tables = "SELECT relname::text FROM pg_class c \
        WHERE relkind IN ('r', 'p') AND relnamespace = 'public'::regnamespace \
        AND NOT (relrowsecurity AND relforcerowsecurity \
            AND ARRAY(SELECT polname::text FROM pg_policy WHERE polrelid = c.oid) = '{own_tenant}') \
        ORDER BY relname";
    assert_eq!(
        database.texts(open_tables).await,
        ["_sqlx_migrations", "outbox", "settings", "tenants"],
        "a migration must call isolate_tenants for each new table",
    );
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_session_with_no_tenant_sees_no_rows_even_of_an_empty_tenant() {
    let database = Postgres::create().await;
    let store = database.open(2).await;
    save(&store, &[&memory_of("default")], &[]).await;
    assert_eq!(contents(&store, "default").await, ["default"]);
    let expose = "INSERT INTO projects VALUES ('', 'empty'), ('default', 'default'); \
        DROP TABLE tenants; CREATE VIEW tenants WITH (security_invoker) AS SELECT id FROM projects; \
        GRANT SELECT ON tenants TO PUBLIC";
    database.run(expose).await;
    assert_eq!(store.tenants().await.unwrap(), []);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn tenants_that_share_two_connections_see_only_their_own_rows() {
    let database = Postgres::create().await;
    let store = database.open(2).await;
    let names = ["a", "b", "c", "d"];
    remove_tenant_condition(&database, &names).await;
    let take_turns = async |name: &str| {
        for count in 1..=10 {
            let mut writer = write(&store, name).await;
            let run = run(count);
            writer.save_run(&run).await.unwrap();
            commit(writer).await;
            assert_eq!(
                read(&store, name).await.runs(&user("ann"), true, None, 99).await.unwrap()[0],
                run
            );
            assert_eq!(contents(&store, name).await, [name]);
        }
    };
    join_all(names.map(take_turns)).await;
}

async fn check_walls(database: &Postgres, store: &Store, role: &str) {
    let mislabel = "CREATE FUNCTION mislabel() RETURNS trigger LANGUAGE plpgsql AS \
            $$ BEGIN NEW.tenant = 'globex'; RETURN NEW; END $$; \
        CREATE TRIGGER mislabel BEFORE INSERT ON memories FOR EACH ROW EXECUTE FUNCTION mislabel(); \
        ALTER TABLE settings ADD writer TEXT DEFAULT current_user";
    database.run(mislabel).await;
    let error = write(store, "acme").await.insert_memories(&[&memory("astray")]).await.unwrap_err();
    assert!(error.message.contains("violates row-level security"), "{error}");
    store.set_setting("name", "value").await.unwrap();
    assert_eq!(database.texts("SELECT writer FROM settings").await, [role]);
    database.run("DROP TRIGGER mislabel ON memories").await;

    remove_tenant_condition(database, &["acme", "globex"]).await;
    assert_eq!(contents(store, "acme").await, ["acme"]);
    database.run("ALTER TABLE stored DISABLE ROW LEVEL SECURITY").await;
    assert_eq!(contents(store, "acme").await, ["globex", "acme"], "the condition is still there");
}

/// Gives each tenant a memory. Then puts in the table's place a view that offers every row under
/// every tenant's name, so that the store's own `tenant = …` keeps nothing out.
async fn remove_tenant_condition(database: &Postgres, names: &[&str]) {
    let store = database.open(2).await;
    for name in names {
        save(&store, &[&memory_of(name)], &[]).await;
    }
    let swap = "ALTER TABLE memories RENAME TO stored; \
        ALTER TABLE stored RENAME tenant TO real_tenant; \
        CREATE VIEW memories WITH (security_invoker) AS \
            SELECT tenants.id AS tenant, stored.* FROM stored, tenants; \
        GRANT SELECT ON memories TO PUBLIC";
    database.run(swap).await;
}
