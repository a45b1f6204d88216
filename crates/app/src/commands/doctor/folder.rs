//! The data folder and its secret.

use std::path::Path;

use super::Finding;
use crate::{data_folder::DataArgs, permissions, secrets::configured_secret};

const DATA: &str = "data";
const SECRET: &str = "secret";
const ELSEWHERE: &str = "name a folder that you can write to with --data or SCRUBJAY_DATA";

pub(super) fn examine(data: &DataArgs) -> Vec<Finding> {
    match data.folder() {
        Ok(folder) => vec![access(folder.path()), secret(data, &folder.secret_file())],
        Err(error) => vec![Finding::failure(DATA, error, ELSEWHERE)],
    }
}

fn access(folder: &Path) -> Finding {
    let nearest = folder.ancestors().find(|path| path.exists()).unwrap_or(folder);
    let name = folder.display();
    if !nearest.is_dir() {
        Finding::failure(DATA, format!("{} is not a folder", nearest.display()), ELSEWHERE)
    } else if let Err(error) = tempfile::tempfile_in(nearest) {
        let detail = format!("cannot write in {}: {}", nearest.display(), error.kind());
        Finding::failure(DATA, detail, ELSEWHERE)
    } else if nearest != folder {
        Finding::ok(DATA, format!("{name} will be made on first use"))
    } else if permissions::is_exposed(folder) {
        let detail = format!("other users can look into {name}");
        Finding::warning(DATA, detail, format!("run `chmod 700 {folder:?}`"))
    } else {
        Finding::ok(DATA, name)
    }
}

fn secret(data: &DataArgs, file: &Path) -> Finding {
    let name = file.display();
    match configured_secret() {
        Err(error) => Finding::failure(SECRET, error, "give it a value, or unset it"),
        Ok(Some(_)) => Finding::ok(SECRET, "set in the environment"),
        Ok(None) if !file.exists() => Finding::ok(SECRET, "it will be made on first use"),
        Ok(None) if let Err(error) = data.secret() => {
            Finding::failure(SECRET, error, "restore it, or delete it and issue new tokens")
        }
        Ok(None) if permissions::is_exposed(file) => {
            let detail = format!("{name} is open to other users, and it signs anyone's token");
            Finding::failure(SECRET, detail, format!("run `chmod 600 {file:?}`"))
        }
        Ok(None) => Finding::ok(SECRET, name),
    }
}
