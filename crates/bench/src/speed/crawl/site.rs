//! A folder, served on loopback.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};
use axum::{
    Router,
    extract::{self, State},
    http::{StatusCode, header::CONTENT_TYPE},
    response::IntoResponse,
    routing::get,
};
use tokio::net::TcpListener;

/// Returns the site's address. It is below the root, so links out of the folder leave the site.
pub(super) async fn serve(folder: &Path) -> Result<String> {
    ensure!(folder.join("index.html").is_file(), "{} has no index.html", folder.display());
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}/site/", listener.local_addr()?);
    let routes = Router::new().route("/site/", get(file)).route("/site/{*path}", get(file));
    tokio::spawn(axum::serve(listener, routes.with_state(folder.to_owned())).into_future());
    Ok(url)
}

async fn file(
    State(folder): State<PathBuf>,
    path: Option<extract::Path<PathBuf>>,
) -> Result<impl IntoResponse, StatusCode> {
    let path = path.map(|path| path.0).unwrap_or_default();
    if !path.components().all(|part| matches!(part, Component::Normal(_))) {
        return Err(StatusCode::NOT_FOUND);
    }
    let mut path = folder.join(path);
    if path.is_dir() {
        path.push("index.html");
    }
    let media_type = match path.extension().and_then(|extension| extension.to_str()) {
        Some("html" | "htm") => "text/html",
        _ => "application/octet-stream",
    };
    let bytes = tokio::fs::read(path).await.map_err(|_| StatusCode::NOT_FOUND)?;
    Ok(([(CONTENT_TYPE, media_type)], bytes))
}
