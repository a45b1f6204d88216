use scrubjay_documents::{Format::Html, read};
use url::Url;

use crate::{outline, parse};

#[test]
fn the_main_content_keeps_its_structure() {
    let page = r##"<title>Guide</title><nav><a href="a">Menu</a></nav><div>Banner</div><main>
        <section id="setup"><h1>Setup<a class="headerlink" href="#setup">¶</a></h1>
        <p>Run <code>make</code>
           <a href="b">now</a> &amp; wait.<script>track()</script>
        <ol start=3><li><p>One</p><li>2<sup>7</sup></ol>
        <h2 id="flags"><a href="#flags">Flags</a></h2>
        <pre><button>Copy</button><code class="language-rust">if a &lt; b {
    <b>go</b>();
}</code></pre>
        <table><tr><th>Flag<th>Use<tr><td><code>-q</code><td><p>Quiet</table>
        <p>Was this page helpful?<p>Yes<p>No</section></main><footer>Legal</footer>"##;
    let document = parse(Html, page);
    assert_eq!(document.title, "Guide");
    assert_eq!(
        outline(&document),
        [
            "Setup #setup: Run `make` now & wait.\n\n3. One\n\n4. 2^7",
            "Setup > Flags #flags: ```rust\nif a < b {\n    go();\n}\n```\n\n| Flag | Use |\n| -q | Quiet |",
        ]
    );
}

#[test]
fn the_content_is_found_on_a_page_that_does_not_mark_it() {
    let prose =
        "Jays hide acorns in the autumn, and find most of them again in winter. ".repeat(12);
    let page = format!(
        "<div class=sidebar><a href=a>Home</a> <a href=b>Shop</a></div>
         <div class=content><h2 id=food>Food</h2><p>{prose}</p><p>{prose}</p></div>"
    );
    let expected = format!("Food #food: {}", prose.trim());
    assert_eq!(outline(&parse(Html, &page)), [expected.as_str(); 2]);
}

#[test]
fn links_come_from_the_whole_page_as_robots_tags_allow() {
    let address = Url::parse("https://example.com/docs/page").unwrap();
    let body =
        "<nav><a href='a#x'></a></nav><main><a href=a></a><a href='mailto:a@example.com'></a>
        <a rel='ugc NoFollow' href=b></a></main>";
    for (head, paths, noindex) in [
        ("", &["/docs/a"][..], false),
        ("<base href=/v2/>", &["/v2/a"], false),
        ("<meta name=ROBOTS content='noindex,follow'>", &["/docs/a"], true),
        ("<meta name=robots content=none>", &[], true),
        ("<meta name=otherbot content=none>", &["/docs/a"], false),
        ("<meta http-equiv=refresh content='0; URL=new'>", &["/docs/a", "/docs/new"], true),
    ] {
        let document =
            read(Html, format!("{head}{body}").as_bytes(), None, Some(&address)).unwrap();
        assert_eq!(document.links.iter().map(Url::path).collect::<Vec<_>>(), paths, "{head}");
        assert_eq!(document.noindex, noindex, "{head}");
    }
}

#[test]
fn nesting_is_bounded() {
    let nested =
        |depth| read(Html, format!("{}Deep", "<div>".repeat(depth)).as_bytes(), None, None);
    assert_eq!(nested(250).unwrap().chunks[0].text, "Deep");
    for depth in [300, 500_000] {
        assert!(nested(depth).unwrap_err().message.contains("256 deep"));
    }
}
