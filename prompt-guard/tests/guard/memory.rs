//! What JSON costs, by the allocator's own count.

use serde_json::Value;
use stanchion_prompt_guard::{Cap, Guard, RenderError};

use crate::builder;

fn documents() -> Vec<String> {
    let nested = format!("{}0{}", r#"{"":"#.repeat(20), "}".repeat(20));
    let members: Vec<_> = (0..40).map(|n| format!(r#""key-{n}":"a value""#)).collect();
    let wide = format!("{{{}}}", members.join(","));
    let items =
        ["0", "[[]]", r#"{"":0}"#, r#"{"name":"web-1","ready":true,"ports":[80,443]}"#, &nested, &wide];
    items.map(|item| format!("[{}]", vec![item; 100_000 / item.len()].join(","))).into()
}

#[test]
fn with_a_redactor_of_json_text_the_guard_takes_a_few_times_its_input() {
    let guard = Guard::builder().text_redactor(|text| text.into(), |json| Ok::<_, ()>(json.to_owned()));
    let guard = guard.max_tree_bytes(0).total_cap(Cap::bytes(2_000)).build().unwrap();
    for json in documents() {
        let mut conversation = guard.conversation(Cap::NONE).unwrap();
        let used = allocation_counter::measure(|| drop(conversation.tool_result(&json).unwrap())).bytes_max;
        // The count includes the spare room of growing vectors, which is never touched.
        assert!(used < 16 * json.len() as u64, "{used} bytes for {}", &json[..30]);
    }
}

#[test]
fn the_limit_on_a_tree_counts_what_it_costs_and_refuses_before_building() {
    let guard = builder().max_tree_bytes(100_000).build().unwrap();
    for json in documents() {
        let tree: Value = serde_json::from_str(&json).unwrap();
        let copy = allocation_counter::measure(|| drop(tree.clone()));
        let refusal = allocation_counter::measure(|| {
            let result = guard.conversation(Cap::NONE).unwrap().tool_result(&json);
            let Err(RenderError::TreeTooLarge { bytes, .. }) = result else { panic!("{result:?}") };
            assert!((copy.bytes_max..2 * copy.bytes_max).contains(&(bytes as u64)), "{bytes} for {copy:?}");
        });
        assert!(refusal.bytes_max < 10_000, "{refusal:?}");
    }
}
