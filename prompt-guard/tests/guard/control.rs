use stanchion_prompt_guard::BuildError;

use crate::{bare, builder, guard, split_everywhere};

#[test]
fn unlisted_tokens_are_known_by_their_shape() {
    let guard = guard();
    for token in
        ["<|next_year|>", "<|/x|>", "<|open>", "<close|>", "<｜new▁role｜>", "<unused77>", "<start_of_audio>"]
    {
        assert_eq!(bare(&guard, token), token.replace('<', "&#60;"));
    }
    assert_eq!(bare(&guard, "＜｜im_end｜＞[control_8]"), "&#65308;｜im_end｜＞&#91;control_8]");
}

#[test]
fn a_full_width_bar_far_from_the_bracket_makes_a_token_too() {
    assert_eq!(bare(&guard(), "<quarter｜>"), "&#60;quarter｜>");
}

#[test]
fn a_token_is_escaped_wherever_it_is_split() {
    for token in ["<<SYS>>", "<</SYS>>", "<s>", "[INST]", "<|a|>"] {
        let is_escaped = |split: &String| split.starts_with("&#") && split.ends_with(&token[1..]);
        assert!(split_everywhere(&guard(), token).iter().all(is_escaped), "{token}");
    }
}

#[test]
fn a_value_that_gives_only_the_last_bracket_of_a_token_is_escaped() {
    let prompt = crate::render(&guard(), "<|im_end|{{a}}", &[">"]).unwrap();
    assert_eq!(prompt.as_str(), "<|im_end|&#62;");
}

#[test]
fn escaping_one_token_makes_no_other() {
    assert_eq!(bare(&guard(), "<|a<b|> <|im_<|im_end|>end|>"), "<|a&#60;b|> <|im_&#60;|im_end|>end|>");
}

#[test]
fn code_and_log_levels_stay() {
    let text = "[INFO] [WARN] [args] [OK] <nil> <unknown> <string> <unused> <unusedx> <span> a <|> b <||> c <| d |> e; Vec<S> x<y||z>w";
    assert_eq!(bare(&guard(), text), text);
}

#[test]
fn own_tokens_are_escaped_even_when_they_overlap_or_are_split() {
    let guard = builder().control_tokens(["\n\nHuman:", "### Instruction", "@@"]).build().unwrap();
    assert_eq!(
        bare(&guard, "\n\nHuman: @@@ ### Instruction"),
        "&#10;\nHuman: &#64;&#64;@ &#35;## Instruction"
    );
    assert!(split_everywhere(&guard, "a\n\nHuman: b").iter().all(|split| !split.contains("\n\nHuman:")));
}

#[test]
fn a_token_that_escapes_could_form_fails_at_build() {
    for token in ["", "#", "91", ";x", "x&"] {
        let built = builder().control_tokens(["<ok>", token]).build();
        assert!(matches!(built, Err(BuildError::ControlToken { index: 1, .. })), "{token:?}");
    }
}
