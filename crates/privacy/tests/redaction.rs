//! What the filter takes, and what it leaves. Secrets are put together here, so that no scanner
//! takes this file for a leak.

use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use scrubjay_privacy::{Found, Kind, redact, redact_pieces, redact_value};
use serde_json::{Value, json};

const CARD: &str = "4111 1111 1111 1111";

fn noise(length: usize) -> String {
    "q7Zr2LmX9vKd4TnB8wYc".chars().cycle().take(length).collect()
}

fn marker(end: &str) -> String {
    format!("-----{end} RSA {} KEY-----", "PRIVATE")
}

fn private_key(newline: &str) -> String {
    [marker("BEGIN"), noise(64), noise(64), noise(7) + "=", marker("END")].join(newline)
}

/// Secrets that need no label.
fn secrets() -> Vec<(String, Kind)> {
    let prefixed = [
        ("sk-", 20, Kind::ApiKey),
        ("sk-proj-", 120, Kind::ApiKey),
        ("sk-ant-api03-", 95, Kind::ApiKey),
        ("sk_live_", 24, Kind::ApiKey),
        ("whsec_", 32, Kind::ApiKey),
        ("GOCSPX-", 28, Kind::ApiKey),
        ("gsk_", 52, Kind::ApiKey),
        ("AIza", 35, Kind::GeminiKey),
        ("ghp_", 36, Kind::GithubToken),
        ("ghs_", 36, Kind::GithubToken),
        ("github_pat_", 82, Kind::GithubToken),
        ("glpat-", 20, Kind::Token),
        ("xoxb-1234-5678-", 24, Kind::Token),
        ("npm_", 36, Kind::Token),
        ("pypi-AgEI", 80, Kind::Token),
        ("hf_", 34, Kind::Token),
        ("ya29.", 90, Kind::Token),
        ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.", 43, Kind::Token),
        ("eyJ1c2VyX2lkIjoiYSJ9.", 43, Kind::Token),
    ];
    let whole = [
        (format!("AKIA{}", noise(16).to_uppercase()), Kind::ApiKey),
        (private_key("\n"), Kind::PrivateKey),
        (private_key("\r\n> "), Kind::PrivateKey),
        (private_key("\\n"), Kind::PrivateKey),
        (private_key(" "), Kind::PrivateKey),
    ];
    let cards =
        [CARD, "5555-5555-5555-4444", "3782 822463 10005", "6011111111111117", "4222222222222"];
    let ibans = ["DE89370400440532013000", "GB82 WEST 1234 5698 7654 32", "BE68 5390 0754 7034"];
    let prefixed =
        prefixed.map(|(prefix, length, kind)| (prefix.to_owned() + &noise(length), kind));
    (prefixed.into_iter().chain(whole))
        .chain(cards.map(|card| (card.to_owned(), Kind::PaymentCard)))
        .chain(ibans.map(|iban| (iban.to_owned(), Kind::Iban)))
        .collect()
}

/// `§` stands for the secret in `template`.
#[track_caller]
fn takes(template: &str, secret: &str, kind: Kind) {
    let text = template.replace('§', secret);
    let redacted = redact(&text);
    assert_eq!(redacted.text, template.replace('§', kind.placeholder()), "{text}");
    assert_eq!(redacted.found, Found::from([(kind, 1)]), "{text}");
}

#[test]
fn a_password_and_a_card_go_but_a_number_that_fails_luhn_stays() {
    assert_eq!(
        redact("password: tulip99, card 4111 1111 1111 1111").text,
        "password: [REDACTED_PASSWORD], card [REDACTED_PAYMENT_CARD]",
    );
    assert_eq!(
        redact("password: tulip99, card 4111 1111 1111 1112").text,
        "password: [REDACTED_PASSWORD], card 4111 1111 1111 1112",
    );
}

#[test]
fn each_secret_goes_wherever_it_stands() {
    let places = ["§", "Use §.", "(§)", "x=§&y=1", "密钥是§。", r"one\n§\ntwo", "q%3D§", "`§` EUR"];
    for (secret, kind) in secrets() {
        places.iter().for_each(|place| takes(place, &secret, kind));
    }
    takes("Paid with § 123 on 2026-03-02", CARD, Kind::PaymentCard);
    takes("My card is §", "4044404959645932768", Kind::PaymentCard);
    takes("In 2026 § expires", CARD, Kind::PaymentCard);
    takes("Send it to § EUR", "BE68 5390 0754 7034", Kind::Iban);
}

#[test]
fn a_label_gives_a_value_away() {
    for template in [
        "PASSWORD=§",
        "export PGPASSWORD='§'",
        "dbPassword = \"§\";",
        "const PASSWORD: &str = \"§\";",
        r#"It sent {\"password\": \"§\"}"#,
        "Server=db;Pwd=§;User=ilse",
        "**Password:** §",
        "<password>§</password>",
        "'password' => '§',",
        "login?password=§&next=home",
        "mysql --password §",
        "The wifi password is §.",
        "connect(password=§)",
        "postgres://ilse:§@db.example.com/app",
        "redis://:§@cache:6379",
    ] {
        for password in ["tulip99", "Tr0ub4dor#3", "p@ss.w0rd!"] {
            takes(template, password, Kind::Password);
        }
    }
    takes("password: §", "swordfish", Kind::Password);
    takes("passphrase = \"§\"", "correct horse battery", Kind::Password);
    for template in ["aws_secret_access_key = §", "X-Api-Key: §", "SECRET=§", "My API key is §."]
    {
        takes(template, &noise(40), Kind::ApiKey);
    }
    for template in
        ["Authorization: Bearer §", "bearer §", "Authorization: Basic §", "?token=§&a=1"]
    {
        takes(template, &noise(24), Kind::Token);
    }
}

#[test]
fn a_private_key_goes_with_either_end_cut_off() {
    let (begin, end, line) = (marker("BEGIN"), marker("END"), noise(64));
    takes("§\nThat is all I have", &format!("{begin}\n{line}\nq7Zr"), Kind::PrivateKey);
    takes("key = \"§", &format!("{begin}\\n{line}\\n{line}"), Kind::PrivateKey);
    takes("It ends so: §", &format!("{line}\n{line}\nq7Zr==\n{end}"), Kind::PrivateKey);
}

#[test]
fn ordinary_text_and_code_stay() {
    let markers = format!("between {} and {}", marker("BEGIN"), marker("END"));
    let changed: Vec<_> = [
        "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "0198c1de-4111-7111-8111-411111111111 and 41111111-1111-1111-1111-111111111111",
        "At 1700000000004 ms, id 1234567890123456785, pi 3.4111111111111111",
        "4111111111111111abc DE89370400440532013001",
        "task-management-system-for-teams and sk-learn-pipeline-notes-2026",
        "The password manager forgot the password again, and the password is wrong",
        "The bearer of bad news sent Bearer YOUR_ACCESS_TOKEN_GOES_HERE",
        "let password = read_password();",
        "pub const ERROR_WRONG_PASSWORD: DWORD = 1323;",
        "password: NonNull<c_char>, password = given.map(|text| text.trim())",
        "let password = match given { Password => \"by_password\", _ => &password[..8] };",
        "let first_pass = FirstPass { password_len: usize, passwd: usize };",
        r#"{"progressToken": "progress-1", "seed": 4044404959645932768}"#,
        "password = getpass(\"Password: \")",
        "password = os.environ[\"DB_PASSWORD\"]",
        "self.password = password;",
        "login(password=new_password, token=args.token)",
        "password: Option<String>, passwd: &str, pwd: String,",
        "password: config.database.password",
        "if password == other || Password::Empty",
        "PASSWORD=${DB_PASSWORD} PWD=/home/ilse password: <your password> password: ****",
        "postgres://ilse:$PASSWORD@db http://host:8080?from=ilse@example.com",
        "token: Ed25519KeyPair, secret: SharedSecretBuilder, max_token = 4096",
        "eyJuYW1lIjoiYSBjdXJzb3IsIHdpdGggbm8gc2lnbmF0dXJlIn0",
        &markers,
    ]
    .map(|text| redact(text))
    .into_iter()
    .filter(|redacted| !redacted.found.is_empty())
    .collect();
    assert_eq!(changed, []);
}

#[test]
fn a_key_of_a_map_or_of_json_labels_its_value() {
    assert_eq!(redact_value("db_password", "tulip 99").text, "[REDACTED_PASSWORD]");
    assert_eq!(redact_value("password_hint", "a flower").text, "a flower");
    assert_eq!(
        redact(r#"{ "password": 123456, "cards": [4111111111111111], "n": 1e3 }"#).text,
        r#"{ "password": "[REDACTED_PASSWORD]", "cards": ["[REDACTED_PAYMENT_CARD]"], "n": 1e3 }"#,
    );
}

#[test]
fn a_secret_that_spans_pieces_leaves_none_of_them() {
    let mut pieces = [
        format!("Key: {}", marker("BEGIN")),
        noise(64),
        marker("END") + " and 4111 1111",
        "1111 1111.".into(),
    ];
    let found = redact_pieces(pieces.iter_mut().collect());
    assert_eq!(pieces, ["Key: [REDACTED_PRIVATE_KEY]", "", " and [REDACTED_PAYMENT_CARD]", "."]);
    assert_eq!(found, Found::from([(Kind::PrivateKey, 1), (Kind::PaymentCard, 1)]));
}

/// Secrets, labels and punctuation, run together.
fn jumble() -> impl Strategy<Value = String> {
    let parts =
        "password|token|secret|Bearer |=|: |\"|'|\\|\\n|\n| |,|-|.|@|://|(|[|é|钥|4111|tulip99";
    let part = prop_oneof![
        1 => select(secrets()).prop_map(|(secret, _)| secret),
        6 => select(Vec::from_iter(parts.split('|'))).prop_map(str::to_owned),
        1 => ".{0,4}",
    ];
    prop::collection::vec(part, 0..12).prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn redacting_again_changes_nothing(text in jumble()) {
        let once = redact(&text);
        prop_assert_eq!(once.found.is_empty(), once.text == text);
        prop_assert_eq!(&redact(&once.text).text, &once.text);
    }

    #[test]
    fn no_neighbour_saves_a_secret(before in jumble(), after in jumble(), (secret, _) in select(secrets())) {
        prop_assume!(!before.contains(&secret) && !after.contains(&secret));
        let text = format!("{before}\n{secret}\n{after}");
        prop_assert!(!redact(&text).text.contains(&secret));
    }

    #[test]
    fn json_stays_json(key in jumble(), value in jumble()) {
        let text = json!({key: value, "list": [value, 4_111_111_111_111_111_u64]}).to_string();
        prop_assert!(serde_json::from_str::<Value>(&redact(&text).text).is_ok());
    }

    #[test]
    fn hashes_and_uuids_stay(text in "[0-9a-f]{40} [0-9]{8}(-[0-9]{4}){3}-[0-9]{12} 1[0-9]{12,18}") {
        prop_assert_eq!(&redact(&text).text, &text);
    }
}
