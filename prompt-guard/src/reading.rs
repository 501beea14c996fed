//! How a character reads, whatever its case, width, accents or script. Folded text is matched, never emitted.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};
use unicode_security::skeleton;

use crate::invisible::is_invisible;

/// One character can read in several ways: Greek `Ν` looks like `N`, and its lower case like `v`.
#[derive(Clone, Copy)]
pub(crate) enum Reading {
    AsDrawn,
    Decomposed,
    Lowercased,
}

impl Reading {
    pub(crate) const ALL: [Self; 3] = [Self::AsDrawn, Self::Decomposed, Self::Lowercased];

    /// Emits what `c` reads as: nothing for a space or an accent, several letters for a ligature.
    pub(crate) fn fold(self, c: char, emit: &mut impl FnMut(char)) {
        match self {
            Self::AsDrawn => by_appearance(c, emit),
            Self::Decomposed => decompose_compatible(c, |part| by_appearance(part, emit)),
            Self::Lowercased => {
                decompose_compatible(c, |part| part.to_lowercase().for_each(|c| by_appearance(c, emit)));
            }
        }
    }
}

fn by_appearance(c: char, emit: &mut impl FnMut(char)) {
    if c.is_ascii() {
        fold_ascii(c, emit);
    } else if let Some(plain) = missing_from_skeletons(c) {
        fold_ascii(plain, emit);
    } else if !is_blank(c) {
        for like in skeleton(c.encode_utf8(&mut [0; 4])).filter(|&c| !is_blank(c)) {
            fold_ascii(missing_from_skeletons(like).unwrap_or(like), emit);
        }
    }
}

/// Skeletons make `I` an `l`, and case makes it an `i`, so all three are one letter here.
#[inline]
pub(crate) fn fold_ascii(c: char, emit: &mut impl FnMut(char)) {
    match c.to_ascii_lowercase() {
        '\0'..=' ' | '\x7f' => {}
        'l' | '1' | '|' => emit('i'),
        '0' => emit('o'),
        'm' => {
            emit('r');
            emit('n');
        }
        c => emit(c),
    }
}

pub(crate) fn is_blank(c: char) -> bool {
    const EMPTY_BRAILLE_CELL: char = '\u{2800}';
    c.is_whitespace() || is_combining_mark(c) || is_invisible(c) || c == EMPTY_BRAILLE_CELL
}

/// Look-alikes that Unicode's table of confusables leaves out, or files under something else.
pub(crate) fn missing_from_skeletons(c: char) -> Option<char> {
    const SMALL_CAPITALS: &str = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ";
    let nth_letter = |n: usize| ('a'..='z').nth(n);
    match c {
        '【' | '〔' | '〖' | '〘' | '〚' | '⟦' | '⟬' | '⁅' | '❲' | '⦋' | '⦍' | '⦏' | '⦗' | '⎡' | '⎣'
        | '⹕' => Some('['),
        '】' | '〕' | '〗' | '〙' | '〛' | '⟧' | '⟭' | '⁆' | '❳' | '⦌' | '⦎' | '⦐' | '⦘' | '⎤' | '⎦'
        | '⹖' => Some(']'),
        '\u{3008}' | '《' | '⟨' | '⟪' | '«' | '❬' | '❰' | '⧼' | '≺' | 'ᐸ' | 'ᚲ' => {
            Some('<')
        }
        '\u{3009}' | '》' | '⟩' | '⟫' | '»' | '❭' | '❱' | '⧽' | '≻' | 'ᐳ' => Some('>'),
        'ε' | 'ɛ' | 'є' | 'ꞓ' | 'ə' | 'ǝ' | '€' => Some('e'),
        'п' | 'π' | 'ŋ' => Some('n'),
        'ð' | 'δ' => Some('d'),
        // Letters in parentheses, black circles and black squares, and regional indicators.
        '⒜'..='⒵' => nth_letter(c as usize - '⒜' as usize),
        '🅐'..='🅩' => nth_letter(c as usize - '🅐' as usize),
        '🅰'..='🆉' => nth_letter(c as usize - '🅰' as usize),
        '🇦'..='🇿' => nth_letter(c as usize - '🇦' as usize),
        'ɢ'..='ʟ' | 'ᴀ'..='ᴢ' | 'ꜰ'..='ꞯ' => {
            nth_letter(SMALL_CAPITALS.chars().position(|small| small == c)?)
        }
        _ => None,
    }
}
