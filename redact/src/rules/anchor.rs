//! Finds the literals that every match of a pattern holds, so that it need not be run over whole lines.

use regex_syntax::hir::literal::{Extractor, Literal};
use regex_syntax::hir::{
    Class, ClassBytes, ClassBytesRange, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Repetition,
};

use super::body::Body;

const MAX_LITERALS: usize = 32;
const MAX_LITERAL_LEN: usize = 8;

/// The end of a pattern, from some literals on. The pattern matches only where this does.
pub(super) struct Anchor {
    /// In lower case. One of them starts every match of `rest`.
    pub(super) literals: Vec<Vec<u8>>,
    /// `None` if that is the whole pattern.
    pub(super) rest: Option<Hir>,
    pub(super) body: Option<Body>,
}

/// The longest end of the pattern that starts with a few literals of `least_len` bytes or more.
pub(super) fn find(pattern: &Hir, least_len: usize) -> Option<Anchor> {
    let parts = match pattern.kind() {
        HirKind::Concat(parts) => parts,
        _ => std::slice::from_ref(pattern),
    };
    let folded: Vec<Hir> = parts.iter().map(lower_case).collect();
    (0..parts.len()).find_map(|first| {
        let mut prefixes = Extractor::new()
            .limit_literal_len(MAX_LITERAL_LEN)
            .limit_class(4)
            .extract(&Hir::concat(folded[first..].to_vec()));
        prefixes.minimize_by_preference();
        let literals: Vec<_> =
            prefixes.literals()?.iter().map(|literal| literal.as_bytes().to_vec()).collect();
        let is_selective = literals.len() <= MAX_LITERALS
            && literals.iter().all(|literal| literal.len() >= least_len && !literal.contains(&b'\n'));
        is_selective.then(|| Anchor {
            literals,
            rest: (first > 0).then(|| Hir::concat(parts[first..].to_vec())),
            body: Body::of(&parts[first..], MAX_LITERAL_LEN),
        })
    })
}

/// Whether every match of the pattern holds one of the keywords, which are in lower case.
pub(super) fn always_holds(pattern: &Hir, keywords: &[Vec<u8>]) -> bool {
    holds(&lower_case(pattern), keywords)
}

fn holds(pattern: &Hir, keywords: &[Vec<u8>]) -> bool {
    let starts_with_one = |parts: &[Hir]| {
        let prefixes =
            Extractor::new().limit_class(4).limit_literal_len(64).extract(&Hir::concat(parts.to_vec()));
        let has_one = |literal: &Literal| {
            keywords.iter().any(|keyword| memchr::memmem::find(literal.as_bytes(), keyword).is_some())
        };
        prefixes.literals().is_some_and(|literals| literals.iter().all(has_one))
    };
    match pattern.kind() {
        HirKind::Concat(parts) => {
            (0..parts.len()).any(|at| holds(&parts[at], keywords) || starts_with_one(&parts[at..]))
        }
        HirKind::Alternation(choices) => choices.iter().all(|choice| holds(choice, keywords)),
        HirKind::Repetition(repetition) => repetition.min > 0 && holds(&repetition.sub, keywords),
        _ => starts_with_one(std::slice::from_ref(pattern)),
    }
}

/// Matches at least the ASCII lower case of all that `pattern` matches, without a literal for each mix of cases.
fn lower_case(pattern: &Hir) -> Hir {
    match pattern.kind() {
        HirKind::Literal(literal) => Hir::literal(literal.0.to_ascii_lowercase()),
        HirKind::Class(Class::Bytes(class)) => {
            let mut class = class.clone();
            class.case_fold_simple();
            class.difference(&ClassBytes::new([ClassBytesRange::new(b'A', b'Z')]));
            Hir::class(Class::Bytes(class))
        }
        HirKind::Class(Class::Unicode(class)) => {
            let small = (b'a'..=b'z').map(char::from).filter(|small| {
                class.iter().any(|range| (range.start()..=range.end()).contains(&small.to_ascii_uppercase()))
            });
            let mut folded = ClassUnicode::new(small.map(|small| ClassUnicodeRange::new(small, small)));
            folded.union(class);
            folded.difference(&ClassUnicode::new([ClassUnicodeRange::new('A', 'Z')]));
            Hir::class(Class::Unicode(folded))
        }
        HirKind::Repetition(repetition) => {
            Hir::repetition(Repetition { sub: Box::new(lower_case(&repetition.sub)), ..*repetition })
        }
        HirKind::Capture(capture) => lower_case(&capture.sub),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(lower_case).collect()),
        HirKind::Alternation(choices) => Hir::alternation(choices.iter().map(lower_case).collect()),
        HirKind::Empty | HirKind::Look(_) => Hir::empty(),
    }
}
