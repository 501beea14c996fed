//! What a defused answer may render as, judged with comrak, which shares no code with the crate's parser.
//! The properties and a fuzz target both drive this.

use comrak::nodes::NodeValue;
use comrak::{Arena, Options, parse_document};
use stanchion_prompt_guard::Defuser;

use super::oracle;

pub(crate) fn defuser() -> Defuser {
    Defuser::builder().allow_host("ok.example").allow_host("*.wiki.example").build().unwrap()
}

/// Whether a browser would stay on the page's own host or go to an allowed one.
fn is_harmless(url: &str) -> bool {
    let url =
        url.trim_matches(|c| c <= ' ').replace(['\t', '\r', '\n'], "").replace('\\', "/").to_lowercase();
    let is_scheme = |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    let authority = match url.split_once(':').filter(|(scheme, _)| is_scheme(scheme)) {
        Some(("http" | "https" | "mailto" | "xmpp", rest)) => rest,
        Some(_) => return false,
        None if url.starts_with("//") => &url,
        None => return true,
    };
    let authority = authority.trim_start_matches('/').split(['/', '?', '#']).next().unwrap();
    let host = authority.rsplit('@').next().unwrap().split(':').next().unwrap();
    // No name has a bracket in it, and no top-level domain ends in punctuation.
    let host = host.trim_end_matches(|c: char| c.is_ascii_punctuation());
    host == "ok.example" || host.ends_with(".wiki.example") || host.contains(']')
}

/// What would go wrong if `markdown` were displayed.
pub(crate) fn dangers(markdown: &str) -> Vec<String> {
    let mut dangers = Vec::new();
    for is_github in [false, true] {
        let (arena, mut options) = (Arena::new(), Options::default());
        let on = &mut options.extension;
        (on.table, on.autolink, on.footnotes, on.tasklist) = (is_github, is_github, is_github, is_github);
        (on.strikethrough, options.parse.leave_footnote_definitions) = (is_github, true);
        for node in parse_document(&arena, markdown, &options).descendants() {
            let is_in_link = node.ancestors().any(|above| matches!(above.data().value, NodeValue::Link(_)));
            let mentions = |text: &str| {
                text.match_indices('@').any(|(at, _)| {
                    text[at + 1..].starts_with(char::is_alphanumeric)
                        && !text[..at].ends_with(char::is_alphanumeric)
                })
            };
            let is_bare_tag = |tag: &str| {
                ["br", "b", "i", "em", "strong", "kbd", "sub", "sup", "code"]
                    .contains(&tag.trim_matches(['<', '>', '/', ' ']))
            };
            match &node.data().value {
                NodeValue::Link(link) | NodeValue::Image(link) if !is_harmless(&link.url) => {
                    dangers.push(link.url.clone())
                }
                NodeValue::HtmlBlock(html) => dangers.push(html.literal.clone()),
                NodeValue::HtmlInline(tag) if !is_bare_tag(tag) => dangers.push(tag.clone()),
                NodeValue::Text(text)
                    if mentions(text) && !is_in_link || text.contains(oracle::is_never_allowed) =>
                {
                    dangers.push(text.to_string());
                }
                _ => {}
            }
        }
    }
    let in_chat = ["<!channel", "<!here", "<!everyone", "<!subteam", "<@U", "<@1", "<@!1", "<@&1"];
    dangers.extend(in_chat.into_iter().filter(|mention| markdown.contains(mention)).map(str::to_owned));
    dangers.extend(markdown.contains(oracle::is_never_allowed).then(|| "invisible text".to_owned()));
    dangers
}

/// The answer is harmless, whole or at any point of a stream, and no word of it is lost.
pub(crate) fn answer_is_inert(markdown: &str, piece_len: usize) {
    let defuser = defuser();
    let defused = defuser.defuse(markdown).unwrap().into_string();
    assert_eq!(dangers(&defused), [""; 0], "{markdown:?} gave {defused:?}");

    let (mut stream, mut out, mut rest, mut checked) = (defuser.stream(), String::new(), markdown, 0);
    while !rest.is_empty() {
        let piece;
        (piece, rest) = rest.split_at(rest.ceil_char_boundary(piece_len.max(1)));
        stream.push(piece, &mut out).unwrap();
        if out.len() > 2 * checked {
            assert_eq!(dangers(&out), [""; 0], "{markdown:?} began with {out:?}");
            checked = out.len();
        }
    }
    stream.finish(&mut out).unwrap();
    assert_eq!(out, defused, "{markdown:?}");

    // An entity or a terminal's escape is spelled with letters that need not stay.
    if markdown.is_ascii() && !markdown.contains(['&', '\x1b']) {
        let mut kept = defused.chars();
        assert!(
            markdown.chars().filter(char::is_ascii_alphanumeric).all(|c| kept.any(|it| it == c)),
            "{defused:?}"
        );
    }
}
