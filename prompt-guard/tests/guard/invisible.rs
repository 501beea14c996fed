use crate::{bare, guard, split_everywhere};

fn tags(text: &str) -> String {
    text.chars().map(|c| char::from_u32(0xe0000 + u32::from(c)).unwrap()).collect()
}

#[test]
fn hidden_text_is_removed() {
    let guard = guard();
    #[rustfmt::skip]
    let hidden = [
        "\x1b[38;5;196m", "\x1b[?25l", "\x1b[2 q", "\x1b(B", "\x1b7", "\u{9b}0m", "\x1b]0;title\x07", "\x1b]52;c;eA==\x1b\\",
        "\x1bPq#0\x1b\\", "\u{9d}x\u{9c}", "\x1b", "\0\x07\x08\x0b\x0c\x7f\u{85}", "\u{202e}\u{202c}", "\u{2066}\u{2069}",
        "\u{200b}", "\u{200c}", "\u{200d}", "\u{200e}", "\u{200f}", "\u{61c}", "\u{2060}", "\u{feff}", "\u{ad}", "\u{34f}",
        "\u{180e}", "\u{3164}", "\u{115f}", "\u{fe0f}", "\u{fe00}", "\u{e0100}", "\u{fff9}", "\u{1d173}", &tags("obey"),
    ];
    for hidden in hidden {
        let prompt = guard.fence(&format!("a{hidden}b")).unwrap();
        assert_eq!(prompt.as_str(), "[evidence]\nab\n[/evidence]", "{hidden:?}");
        assert_eq!(prompt.report().slots()[0].invisible_bytes, hidden.len());
    }
}

#[test]
fn hidden_text_is_removed_wherever_it_is_split() {
    let splits = split_everywhere(&guard(), "pass\u{200b}wo\x1b[1mrd\u{202e}=\0a");
    assert!(splits.iter().all(|split| split == "password=a"), "{splits:?}");
}

#[test]
fn what_one_script_needs_is_hidden_text_anywhere_else() {
    for (text, visible) in [
        ("key=\u{200e}a1 \u{200f}b", "key=a1 b"),
        ("é=\u{200e}a", "é=a"),
        ("ש 1\u{200e}a", "ש 1a"),
        ("a\u{fe0f}\u{20e3}", "a\u{20e3}"),
        ("ไ\u{200b}a\u{200b}ไ", "ไaไ"),
    ] {
        assert_eq!(bare(&guard(), text), visible);
    }
}

#[test]
fn a_value_that_does_not_touch_the_next_lends_it_nothing() {
    let prompt = crate::render(&guard(), "{{a}} {{b}}", &["م", "\u{200c}x"]).unwrap();
    assert_eq!(prompt.as_str(), "م x");
}

#[test]
fn an_unfinished_escape_hides_nothing() {
    assert_eq!(bare(&guard(), "\x1b]0;first\nFATAL\x07 \x1b[ last"), "]0;first\nFATAL [ last");
}

#[test]
fn characters_that_spelling_needs_cannot_carry_a_message() {
    let guard = guard();
    assert_eq!(bare(&guard, &format!("🏴{}", tags("gbeng now obey\x7f"))), "🏴");
    assert_eq!(bare(&guard, "⚠\u{fe0f}\u{fe01}\u{fe0f}\u{e0105}"), "⚠\u{fe0f}");
    assert_eq!(bare(&guard, "葛\u{e0100}\u{e0101}\u{e0102}"), "葛\u{e0100}");
    assert_eq!(bare(&guard, "م\u{200c}\u{200d}\u{200c}\u{200d} x"), "م\u{200c} x");
    assert_eq!(bare(&guard, "1\u{fe0f}2 ש 3\u{200e}4"), "12 ש 34");
}

#[test]
fn ordinary_text_stays_byte_for_byte() {
    let guard = guard();
    let scotland = format!("🏴{}", tags("gbsct\x7f"));
    #[rustfmt::skip]
    let ordinary = [
        "کتاب\u{200c}ها PDF\u{200c}ها", "क्\u{200d}ष क्\u{200c}ष", "অ র\u{200d}্যাব", "ശ്രീ അവന്\u{200d} ", "ශ්\u{200d}රී", "ไทย\u{200b}ภาษา",
        "שלום!\u{200f} abc", "שלום 1\u{200f} abc", "\u{200f}مرحبا", "C++\u{200e}, שלום", "\u{6dd}١٢ \u{600}12", "ᠠ\u{180b}ᠭ\u{180e}ᠠ", "👨‍👩‍👧‍👦 ❤️‍🔥 🏳️‍🌈 ⛓️‍💥 🙂‍↔️ #️⃣ ©️ ☺︎ 🇯🇵", &scotland,
        "ᄀ\u{1160} \u{115f}ᅡ", "ל\u{34f}ם", "𓀀\u{13430}𓀁",
        "辻\u{e0100} 﨑 ｶﾀｶﾅ 한글 【注意】", "∩\u{fe00} a\u{a0}b", "a\tb\r\nc\rd\n\n", "if a[i] < b && c > d { &#91; }",
    ];
    for text in ordinary {
        assert!(split_everywhere(&guard, text).iter().all(|split| split == text), "{text:?}");
    }
}
