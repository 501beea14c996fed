//! The two main promises, checked for any input. The properties and the fuzz targets both drive these.

use serde_json::{Value, json};
use stanchion_prompt_guard::{Cap, Guard, Markers, RenderError, Template, Values};

use super::oracle;

/// Line, field and total caps, in that order.
pub(crate) type Caps = [Option<usize>; 3];

/// Slots that touch each other, a literal bracket, and both kinds of block.
const TEMPLATE: &str = "{{a}}{{b}} [{{c}}] <{{d:bare}}{{e:bare}}>\n{{text:block}}\n{{json:block}}";

/// Whatever the values and caps, the prompt's markers are the template's, and nothing else can steer the model.
pub(crate) fn fence_holds(texts: [&str; 3], xml: bool, random_id: bool, fold: bool, caps: Caps) {
    let markers = if xml { Markers::xml("evidence") } else { Markers::default() };
    let markers = if random_id { markers.with_random_id() } else { markers };
    let Some((prompt, id)) = render(texts, markers, fold, caps, Cap::bytes) else { return };

    let (left, right) = if xml { ('<', '>') } else { ('[', ']') };
    assert_eq!(oracle::markers(&prompt, left), 4, "{prompt:?}");
    let id = id.map(|id| format!(" id=\"{id}\"")).unwrap_or_default();
    let (open, close) = (format!("{left}evidence{id}{right}"), format!("{left}/evidence{id}{right}"));
    let fences: Vec<_> = prompt.split('\n').filter(|line| *line == open || *line == close).collect();
    assert_eq!(fences, [&open, &close, &open, &close], "{prompt:?}");
    assert!(!oracle::CONTROL_TOKENS.iter().any(|token| prompt.contains(token)), "{prompt:?}");
    assert!(!prompt.contains(oracle::is_never_allowed), "{prompt:?}");
    assert!(prompt.split(['\n', '\r', '\u{2028}']).next().unwrap().contains("] <"), "{prompt:?}");
}

/// Whatever the values, every cap holds on the final text and the JSON block is valid.
pub(crate) fn budget_holds(texts: [&str; 3], in_tokens: bool, fold: bool, caps: Caps) {
    let cap = if in_tokens { Cap::tokens } else { Cap::bytes };
    let size = if in_tokens { oracle::lumpy_tokens } else { str::len };
    let Some((prompt, _)) = render(texts, Markers::default(), fold, caps, cap) else { return };

    let [line, field, total] = caps.map(|cap| cap.unwrap_or(usize::MAX));
    assert!(size(&prompt) <= total, "{prompt:?}");
    assert!(prompt.split('\n').all(|text| size(text) <= line), "{prompt:?}");
    let [_, text, json] = prompt.split("[evidence]\n").collect::<Vec<_>>()[..] else { panic!("{prompt:?}") };
    for block in [text.strip_suffix('\n').unwrap(), json] {
        assert!(size(&format!("[evidence]\n{block}")) <= field, "{prompt:?}");
    }
    let json = json.strip_suffix("\n[/evidence]").unwrap();
    assert!(serde_json::from_str::<Value>(json).is_ok_and(|value| value.is_object()), "{prompt:?}");
}

/// The prompt and its marker id. It may fail only for a cap that really is tight.
fn render(
    texts: [&str; 3],
    markers: Markers,
    fold: bool,
    caps: Caps,
    cap: fn(usize) -> Cap,
) -> Option<(String, Option<String>)> {
    let [line, field, total] = caps.map(|size| size.map_or(Cap::NONE, cap));
    let builder =
        Guard::builder().dangerous_without_redactor().markers(markers).count_tokens(oracle::lumpy_tokens);
    let guard = builder.fold(fold).line_cap(line).field_cap(field).total_cap(total).build().unwrap();
    let [a, b, c] = texts;
    let values = [("a", a), ("b", b), ("c", c), ("d", b), ("e", c)]
        .into_iter()
        .fold(Values::new(), |values, (slot, text)| values.text(slot, text))
        .text("text", texts.concat())
        .json("json", &json!({ a: [b, c, 1, { b: c }], b: a, "words": c.split(' ').collect::<Vec<_>>() }));
    match guard.render(&Template::parse(TEMPLATE).unwrap(), values) {
        Ok(prompt) => Some((prompt.to_string(), prompt.marker_id().map(str::to_owned))),
        Err(RenderError::LineCap | RenderError::FieldCap | RenderError::TotalCap) => {
            let is_tight =
                caps.iter().zip([150, 120, 450]).any(|(cap, ample)| cap.is_some_and(|cap| cap < ample));
            assert!(is_tight, "refused under {caps:?}");
            None
        }
        Err(other) => panic!("{other}"),
    }
}
