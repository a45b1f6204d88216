use scrubjay_import::{FORMATS, Options};
use serde_json::json;

use crate::{read, read_with};

#[test]
fn lines_arrays_and_envelopes_read_alike() {
    let rows = [json!({"text": "a", "results": [1]}), json!({"Content": "b", "type": "Decision"})];
    let lines = read(format!("{}\n\n{}", rows[0], rows[1])).unwrap();
    assert_eq!((lines.format, lines.contents()), ("json", vec!["a", "b"]));
    for saved in [
        json!(rows).to_string(),
        format!("{:#}", json!(rows)),
        format!("{:#}\n{:#}", rows[0], rows[1]),
        json!({"count": 2, "memories": rows}).to_string(),
    ] {
        assert_eq!(read(&saved).unwrap().memories, lines.memories, "{saved}");
    }
}

#[test]
fn a_bad_record_is_named_by_its_line_and_never_quoted() {
    let lines = read("{\"text\": \"secret\n{\"text\": \"a\"}\n{\"colour\": \"secret\"}\n").unwrap();
    assert_eq!((lines.contents(), lines.refused_lines()), (vec!["a"], vec![1, 3]));
    assert!(!format!("{:?}", lines.refused).contains("secret"));
    let array = read("[\n {\"text\": \"a\"},\n\n {\"text\": \"b\",\n  \"pinned\": 7}\n]").unwrap();
    assert_eq!(array.refused_lines(), [4]);
    let cut = read("[\n{\"text\": \"a\"},\n{\"te").unwrap_err();
    assert!(cut.message.ends_with(":3: the JSON is cut short"), "{cut}");
}

#[test]
fn mem0_results_and_relations_become_memories() {
    let id = "f4cbdb08-7062-4f3e-8eb2-9f5c80dfe64c";
    let saved = json!({
        "results": [{
            "id": id, "memory": "Likes tea", "hash": "5d41", "metadata": {"cups": 2}, "user_id": "odile",
            "run_id": "r1", "categories": ["food"], "created_at": "2025-07-01T12:00:00.5-07:00",
            "updated_at": null, "expiration_date": "2027-01-01",
        }],
        "relations": [{"source": "odile", "relationship": "lives_in", "target": "new_york"}],
    });
    let reading = read(saved.to_string()).unwrap();
    assert_eq!(
        (reading.format, reading.contents()),
        ("mem0", vec!["Likes tea", "odile lives in new york"])
    );
    let tea = &reading.memories[0];
    assert_eq!(json!(tea.metadata), json!({"cups": "2", "user_id": "odile"}));
    assert_eq!((&tea.thread[..], &tea.tags[0][..]), ("r1", "food"));
    assert_eq!(tea.source.as_ref().unwrap().former_id, id);
    assert_eq!(tea.recorded_at.unwrap().to_string(), "2025-07-01T19:00:00.500Z");
    assert!(tea.valid_to.is_some() && tea.expires_at.is_none());
}

#[test]
fn each_value_of_a_structured_mem0_export_is_a_memory() {
    let format = FORMATS.iter().find(|format| format.name == "mem0");
    let saved = json!({"full_name": "Odile", "work": {"skills": ["bees", "SQL"]}, "age": null});
    let reading = read_with(saved.to_string(), Options { format, ..Options::default() }).unwrap();
    assert_eq!(reading.contents(), ["full name: Odile", "work skills: bees", "work skills: SQL"]);
}

#[test]
fn an_empty_file_is_refused_and_a_comment_does_not_hide_the_format() {
    assert!(read("").unwrap_err().message.ends_with("the file is empty"));
    let entity = json!({"type": "entity", "name": "Odile", "entityType": "person"});
    let reading = read(format!("# notes\n{entity}\n")).unwrap();
    assert_eq!((reading.contents(), reading.refused_lines()), (vec!["Odile: person"], vec![1]));
}
