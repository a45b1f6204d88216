//! Who may erase, and what of the rules of access an erasure leaves standing.

use reqwest::Method;
use scrubjay_core::Role;
use serde_json::json;

use super::{
    WORD, of_user,
    scan::assert_gone,
    stage::{erase, erased},
};
use crate::harness::{Reply, items, teammates, text};

#[tokio::test]
async fn whoever_may_not_or_asks_badly_is_refused_and_nothing_is_lost() {
    let (deployment, ilse, bram) = teammates().await;
    let admin = deployment.user_in_role("heron", "osk", Role::Admin);
    let stranger = deployment.user_in_role("egret", "ilse", Role::Admin);
    let reading = deployment.user_in_role("heron", "ilse", Role::Reader);
    let limited = ilse.post("/v1/tokens", json!({"name": "bot", "project": "kiln"})).await.ok();
    let limited = deployment.caller(Some(text(&limited["token"])));
    let private = json!({"memory_id": ilse.remember("Private").await["id"]});
    let shared = json!({"memory_id": ilse.share("Shared").await["id"]});
    let tenant = json!({"tenant": "heron", "confirm": true});

    for (caller, request, status, cause) in [
        (&bram, private.clone(), 404, "no memory"),
        (&admin, private.clone(), 404, "no memory"),
        (&stranger, private.clone(), 404, "no memory"),
        (&reading, private.clone(), 403, "writer"),
        (&limited, private, 403, "limited"),
        (&bram, shared.clone(), 403, "only its owner"),
        (&admin, shared, 403, "only its owner"),
        (&bram, of_user("ilse"), 403, "admin"),
        (&reading, of_user("ilse"), 403, "writer"),
        (&limited, of_user("ilse"), 403, "limited"),
        (&ilse, tenant.clone(), 403, "admin"),
        (&stranger, tenant, 403, "egret"),
        (&ilse, json!({"user": "ilse"}), 400, "confirm"),
        (&admin, json!({"tenant": "heron"}), 400, "confirm"),
        (&admin, json!({"confirm": true}), 400, "one of"),
        (&admin, json!({"user": "ilse", "tenant": "heron", "confirm": true}), 400, "one of"),
        (&admin, of_user("il se"), 400, "not a user name"),
        (&ilse, json!({"memory_id": "7"}), 400, "memory_id"),
        (&ilse, json!({"memory_id": uuid::Uuid::now_v7().to_string()}), 404, "no memory"),
    ] {
        caller.post("/v1/erasures", request).await.refused(status, cause);
    }
    assert_eq!(ilse.cli(&["erase", "--user", "ilse"]).await.failed("--confirm"), 2);
    assert_eq!(erased(&erase(&stranger, of_user("ilse")).await, "memories"), 0);
    assert_eq!(ilse.list().await, ["Shared", "Private"]);
}

#[tokio::test]
async fn an_erasure_reaches_a_restricted_project_lifts_no_ban_and_is_audited() {
    let (deployment, ilse, _) = teammates().await;
    let admin = deployment.user_in_role("heron", "osk", Role::Admin);
    let patch = async |path: &str, body| {
        Reply::to(admin.request(Method::PATCH, path).json(&body)).await.ok()
    };
    let in_kiln = |what| json!({"content": format!("{WORD} {what}"), "visibility": "shared", "project": "kiln"});
    let memories = ilse.store_all([in_kiln("glazes"), in_kiln("shelves")]).await;
    let token = ilse.post("/v1/tokens", json!({"name": WORD})).await.ok();
    let record = format!("/v1/tokens/{}", text(&token["record"]["id"]));
    Reply::to(ilse.request(Method::DELETE, &record)).await.ok();
    patch("/v1/projects/kiln", json!({"restricted": true})).await;

    erase(&ilse, json!({"memory_id": memories[0]["id"]})).await;
    patch("/v1/users/ilse", json!({"suspended": true})).await;
    assert_eq!(erased(&erase(&admin, of_user("ilse")).await, "memories"), 1);
    assert_gone(&deployment, WORD).await;

    erase(&admin, json!({"tenant": "heron", "confirm": true})).await;
    let users = admin.get("/v1/users").await.ok();
    assert_eq!(
        (&users["users"][0]["suspended"], &users["stored_bytes"]),
        (&json!(true), &json!(0))
    );
    assert!(admin.get("/v1/tokens").await.ok()["tokens"][0]["revoked_at"].is_string());
    let log = admin.get("/v1/audit?call=CreateErasure").await.ok();
    let targets =
        Vec::from_iter(items(&log["entries"]).iter().map(|entry| text(&entry["targets"][0])));
    assert_eq!(
        targets,
        ["tenant:heron", "user:ilse", &format!("memory:{}", text(&memories[0]["id"]))]
    );
}
