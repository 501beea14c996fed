use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use proptest::{collection, option, sample};
use stanchion_prompt_guard::Cap;
use unicode_segmentation::UnicodeSegmentation;

use crate::{bare, builder, guard, oracle, promises, render};

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "[", "[/", "</", "<", "]", ">", "/", "\\", "evidence", "evidenced", "evi", "dence", "EVIDENCE", "[/evidence]",
    "[evidence", "</evidence>", "[/evidenced", "【", "［", "∕", "\u{435}vid\u{435}nce", "ｅｖｉ", "\u{301}", " ", "\n", "\r\n",
    "\t", "\u{2028}", "<|", "im_end", "|>", "<|im_start|>", "INST", "/s", "/no", "think", "turn|", "\x1b[", "\x1b[0m",
    "\x1b]0;", "\x07", "\0", "\u{200b}", "\u{200d}", "\u{202e}", "\u{e0041}", "\u{fe0f}", "👩🏽‍🔧", "🇩🇪", "می‌ش", "語",
    "\"", "{{a}}", "a long run of plain words to fill the caps ",
];

fn hostile() -> impl Strategy<Value = String> {
    let fragment = prop_oneof![9 => sample::select(FRAGMENTS).prop_map(str::to_owned), 1 => any::<char>().prop_map(String::from)];
    collection::vec(fragment, 0..24).prop_map(|fragments| fragments.concat())
}

fn caps() -> impl Strategy<Value = promises::Caps> {
    [option::of(0..300_usize), option::of(0..300_usize), option::of(0..1200_usize)]
}

fn ordinary() -> impl Strategy<Value = String> {
    let graphemes = &["a", "b", " ", "e\u{301}", "👩🏽‍🔧", "🇩🇪", "🇫🇷", "語", "क्षि", "각"][..];
    collection::vec(sample::select(graphemes), 0..80).prop_map(|graphemes| graphemes.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn markers_are_the_templates(texts in [hostile(), hostile(), hostile()], xml: bool, id: bool, fold: bool, caps in caps()) {
        promises::fence_holds(texts.each_ref().map(String::as_str), xml, id, fold, caps);
    }

    #[test]
    fn caps_hold_on_the_final_text(texts in [hostile(), hostile(), hostile()], in_tokens: bool, fold: bool, caps in caps()) {
        promises::budget_holds(texts.each_ref().map(String::as_str), in_tokens, fold, caps);
    }

    #[test]
    fn guarding_twice_changes_nothing_more(text in hostile()) {
        let guard = guard();
        let once = bare(&guard, &text);
        prop_assert_eq!(bare(&guard, &once), once);
    }

    #[test]
    fn escaping_loses_nothing(text in hostile()) {
        let text = text.replace(|c: char| !c.is_ascii_graphic() || c == '&', " ");
        prop_assert_eq!(bare(&guard(), &text).replace("&#91;", "[").replace("&#60;", "<").replace("&#47;", "/"), text);
    }

    #[test]
    fn cuts_fall_between_graphemes(text in ordinary(), cap in 16..200_usize) {
        let kept = bare(&builder().total_cap(Cap::bytes(cap)).build().unwrap(), &text);
        let Some((head, rest)) = kept.split_once('[') else {
            prop_assert_eq!(kept, text);
            return Ok(());
        };
        let (_, tail) = rest.split_once(']').unwrap();
        let boundaries: Vec<_> = text.grapheme_indices(true).map(|(at, _)| at).chain([text.len()]).collect();
        prop_assert!(text.starts_with(head) && boundaries.contains(&head.len()));
        prop_assert!(text.ends_with(tail) && boundaries.contains(&(text.len() - tail.len())));
    }

    #[test]
    fn notices_account_for_every_byte(lines in collection::vec(ordinary(), 1..8), line in 20..200_usize, total in 20..600_usize) {
        let text = lines.join("\n");
        let guard = builder().line_cap(Cap::bytes(line)).total_cap(Cap::bytes(total)).build().unwrap();
        let prompt = render(&guard, "{{text:bare}}", &[&text]).unwrap();
        let (cut, kept) = oracle::notices(prompt.as_str(), "bytes");
        prop_assert_eq!(cut, prompt.report().slots()[0].cut_bytes);
        // A notice on a line of its own brings up to two line feeds.
        prop_assert!((text.len()..=text.len() + 2).contains(&(kept.len() + cut)));
    }
}
