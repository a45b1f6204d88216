//! A server with incomplete or mistaken settings stops at once, and says which.

use tempfile::TempDir;

use crate::harness::{INTERNAL_KEY, Outcome, Port, SECRET, scrubjay};

const PASSWORD: &str = "marmalade-7731";

/// Starts `role` with all that a cluster needs, but for one setting that is changed or left out.
async fn serve(role: &str, name: &str, value: Option<&str>) -> Outcome {
    let (folder, unused) = (TempDir::new().unwrap(), Port::reserve());
    let nowhere = unused.address();
    let mut command = scrubjay(folder.path());
    command
        .args(["serve", "--role", role, "--listen", "127.0.0.1:0"])
        .env("SCRUBJAY_EMBEDDER", "none");
    command.env("SCRUBJAY_SECRET", SECRET).env("SCRUBJAY_INTERNAL_KEY", INTERNAL_KEY);
    command.env("SCRUBJAY_DATABASE_URL", format!("postgres://{nowhere}/scrubjay"));
    command.env("SCRUBJAY_BUS_URL", format!("amqp://{nowhere}"));
    for peer in ["INGEST", "SEARCH", "GRAPH", "CONSOLIDATOR", "TASKS"] {
        command.env(format!("SCRUBJAY_{peer}_URL"), format!("http://{nowhere}"));
    }
    match value {
        Some(value) => command.env(name, value.replace("HOST", &nowhere.to_string())),
        None => command.env_remove(name),
    };
    Outcome::of(&mut command, "").await
}

#[tokio::test]
async fn a_split_role_names_the_setting_that_it_lacks() {
    for (role, missing, cause) in [
        ("ingest", "SCRUBJAY_INTERNAL_KEY", "SCRUBJAY_INTERNAL_KEY"),
        ("gateway", "SCRUBJAY_INTERNAL_KEY", "SCRUBJAY_INTERNAL_KEY"),
        ("gateway", "SCRUBJAY_SECRET", "SCRUBJAY_SECRET"),
        ("gateway", "SCRUBJAY_CONSOLIDATOR_URL", "--consolidator-url"),
        ("gateway", "SCRUBJAY_TASKS_URL", "--tasks-url"),
        ("tasks", "SCRUBJAY_DATABASE_URL", "--database-url"),
        ("graph", "SCRUBJAY_SEARCH_URL", "--search-url"),
        ("consolidator", "SCRUBJAY_INGEST_URL", "--ingest-url"),
        ("ingest", "SCRUBJAY_DATABASE_URL", "--database-url"),
        ("search,graph", "SCRUBJAY_DATABASE_URL", "--database-url"),
    ] {
        serve(role, missing, None).await.failed(cause);
    }
}

#[tokio::test]
async fn a_url_of_an_unknown_scheme_is_refused_without_showing_its_password() {
    for (role, name, scheme, expected) in [
        ("ingest", "SCRUBJAY_DATABASE_URL", "mysql", "postgres"),
        ("ingest", "SCRUBJAY_MIGRATION_URL", "mysql", "postgres"),
        ("ingest", "SCRUBJAY_BUS_URL", "kafka", "amqp"),
        ("search", "SCRUBJAY_INDEX_URL", "redis", "http"),
        ("search", "SCRUBJAY_EMBEDDER", "ftp", "http"),
        ("gateway", "SCRUBJAY_SEARCH_URL", "ftp", "http"),
    ] {
        let outcome = serve(role, name, Some(&format!("{scheme}://ilse:{PASSWORD}@HOST"))).await;
        assert!(!format!("{outcome:?}").contains(PASSWORD), "{outcome:?}");
        outcome.failed(expected);
    }
}

#[tokio::test]
async fn an_unknown_role_and_half_a_tls_identity_are_refused() {
    serve("serach", "SCRUBJAY_LOG", None).await.failed("serach");
    serve("ingest", "SCRUBJAY_TLS_CERT", Some("cert.pem")).await.failed("--tls-key");
}

#[tokio::test]
async fn the_internal_key_may_not_be_the_secret_that_signs_users_tokens() {
    serve("gateway", "SCRUBJAY_INTERNAL_KEY", Some(SECRET)).await.failed("SCRUBJAY_INTERNAL_KEY");
}
