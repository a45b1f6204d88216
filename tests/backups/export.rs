//! One user's data, through the public API.

use std::{fs, os::unix::fs::PermissionsExt as _};

use serde_json::{Value, json};

use crate::harness::{contents, items, one_user, teammates, text};

fn lines(export: &str) -> Vec<Value> {
    export.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[tokio::test]
async fn an_export_holds_all_that_its_user_owns_and_nothing_of_anyone_else() {
    let (deployment, ilse, bram) = teammates().await;
    let kiln = ilse.remember("The kiln fires on Mondays").await;
    ilse.edit(&kiln, json!({"content": "The kiln fires on Fridays"})).await.ok();
    let glaze = ilse.share("The glaze is celadon").await;
    let wheel = bram.share("Secondhand wheel for sale").await;
    bram.remember("Secondhand thoughts").await;
    deployment.user("osprey", "ilse").share("Secondhand namesake").await;
    let link = json!({"source_id": kiln["id"], "target_id": wheel["id"], "relation": "supports"});
    let link = ilse.post("/v1/links", link).await.ok();
    let inward = json!({"source_id": wheel["id"], "target_id": glaze["id"], "relation": "follows"});
    bram.post("/v1/links", inward).await.ok();
    ilse.cli(&["forget", "--archive", text(&glaze["id"])]).await.ok();
    ilse.cli(&["config", "decay.growth_factor", "3"]).await.ok();
    ilse.settle().await;

    let export = ilse.cli(&["export"]).await.ok();
    assert!(!export.contains("Secondhand") && !export.contains("follows"), "{export}");
    let [header, second, first, settings] = &lines(&export)[..] else { panic!("{export}") };
    assert!(export.starts_with(r#"{"scrubjay_export":1,"#));
    assert_eq!(header["user"], "ilse");
    assert_eq!(second["memory"]["state"], "archived");
    assert_eq!(first["memory"], ilse.reread(&kiln).await);
    assert_eq!(contents(&first["versions"]), ["The kiln fires on Mondays"]);
    assert!(items(&first["links"]).contains(&link));
    assert_eq!(settings["lifecycle"].as_object().unwrap().len(), 1);
    assert_eq!(settings["lifecycle"]["decay.growth_factor"].as_f64(), Some(3.0));
}

#[tokio::test]
async fn an_export_of_several_pages_goes_to_a_private_file() {
    let (deployment, ilse) = one_user().await;
    ilse.store_all((0..510).map(|number| json!({"content": format!("Pot {number}")}))).await;
    let file = deployment.scratch().join("ilse.jsonl");
    ilse.cli(&["export", "--out", file.to_str().unwrap()]).await.ok();
    assert_eq!(lines(&fs::read_to_string(&file).unwrap()).len(), 512);
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
