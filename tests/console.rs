//! What the console needs of the server. `console/tests` drives it in a browser.

mod links;
mod map;
mod review;

use reqwest::Method;

use crate::harness::one_user;

#[tokio::test]
async fn its_files_need_no_token_and_come_with_a_strict_policy() {
    let (deployment, _) = one_user().await;
    let stranger = deployment.caller(None);
    let get = |path| stranger.request(Method::GET, path);
    for (path, media_type) in [("/", "text/html"), ("/console/main.js", "text/javascript")] {
        let reply = get(path).send().await.unwrap();
        let header = |name| reply.headers()[name].to_str().unwrap();
        assert!(header("content-type").starts_with(media_type), "{path}");
        assert!(
            header("content-security-policy").starts_with("default-src 'none'; script-src 'self';")
        );
        let again = get(path).header("if-none-match", header("etag")).send().await.unwrap();
        assert_eq!(again.status(), 304);
    }
    assert_eq!(stranger.get("/console/missing.js").await.refused(404, ""), "unknown_route");
    assert_eq!(get("/").header("host", "elsewhere.example").send().await.unwrap().status(), 403);
}
