//! Goes through a valid document, with no recursion, and says where each key and value stands.

use std::borrow::Cow;
use std::ops::Range;

use crate::syntax::json::{Token, tokens};
use crate::text::escapes::Spelling;
use crate::text::lines;
use crate::text::view::View;

pub(super) enum Event {
    /// The next value is a member with this key, or an item with this index.
    Key(Range<usize>),
    Item(usize),
    String(Range<usize>),
    Number(Range<usize>),
    Open,
    Close,
}

pub(super) fn walk(document: &[u8], mut visit: impl FnMut(Event)) {
    // For each open container, how many items it has had, or `None` for an object.
    let (mut open, mut expects_key): (Vec<Option<u32>>, _) = (Vec::new(), false);
    for token in tokens(document, lines::skip_bom(document, 0)) {
        let is_value = !expects_key && !matches!(token, Token::Mark(b',' | b':' | b'}' | b']'));
        if let Some(Some(count)) = open.last_mut().filter(|_| is_value) {
            visit(Event::Item(*count as usize));
            *count = count.saturating_add(1);
        }
        match token {
            Token::String(key) if std::mem::take(&mut expects_key) => visit(Event::Key(key)),
            Token::String(content) => visit(Event::String(content)),
            Token::Number(number) => visit(Event::Number(number)),
            Token::Mark(mark @ (b'{' | b'[')) => {
                expects_key = mark == b'{';
                open.push((!expects_key).then_some(0));
                visit(Event::Open);
            }
            Token::Mark(b'}' | b']') => {
                expects_key = false;
                open.pop();
                visit(Event::Close);
            }
            Token::Mark(b',') => expects_key = open.last() == Some(&None),
            _ => {}
        }
    }
}

/// What the content of a string stands for.
pub(super) fn unescaped(content: &[u8]) -> Cow<'_, [u8]> {
    if !content.contains(&b'\\') {
        return Cow::Borrowed(content);
    }
    let mut view = View::default();
    view.push(content, 0..content.len(), Spelling::Backslashes);
    Cow::Owned(view.text)
}
