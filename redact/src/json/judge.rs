//! Decides what to mask in a document, from its strings and from its structure.

use std::collections::BTreeSet;

use super::edit::{self, Edit};
use super::parse::{Parser, Step};
use super::path::{Paths, Progress, Verdict};
use super::settle;
use super::tape::{Kind, Tape, Token};
use crate::detect::command::Arguments;
use crate::detect::header::has_scheme;
use crate::detect::kubernetes::{is_data_field, marks_secret};
use crate::detect::pair::{NAME_FIELDS, VALUE_FIELDS};
use crate::engine::Engine;
use crate::keys::Sensitivity;
use crate::keys::harmless::{is_secret, is_stand_in, looks_generated};
use crate::keys::vocabulary::DESCRIPTORS;
use crate::replace::holds_standard_mask;
use crate::rules::RuleId;
use crate::span::Span;
use crate::text::Peek;
use crate::text::words::words_backwards;

/// JSON inside more strings than this is read as text.
const MAX_NESTING: u8 = 4;

pub(crate) struct JsonOptions {
    pub(crate) paths: Paths,
    pub(crate) strings_only: bool,
    pub(crate) max_document_bytes: usize,
}

impl Default for JsonOptions {
    fn default() -> Self {
        Self { paths: Paths::default(), strings_only: false, max_document_bytes: 64 << 20 }
    }
}

/// What a value's place in the document says about it.
#[derive(Clone, Copy, Default, PartialEq)]
enum Role {
    #[default]
    Ordinary,
    /// Under the sensitive key or name that this token holds.
    Sensitive(usize, Sensitivity),
    /// Masked whatever it holds, with all below it.
    Secret(RuleId),
    /// In the `items` of a SecretList.
    ListedSecret,
    Kept,
}

/// One reading of a document.
#[derive(Clone, Copy)]
pub(super) struct Pass {
    /// How many strings the document is inside.
    pub(super) nesting: u8,
    /// The strings in this much of the source have been searched already.
    pub(super) searched_len: usize,
    /// Masks every value that no path keeps, in the name of this rule.
    pub(super) masks_all: Option<RuleId>,
}

#[derive(Default)]
pub(super) struct Ruling {
    /// In order.
    pub(super) edits: Vec<Edit>,
    /// The objects in which a key is masked.
    pub(super) renamed: BTreeSet<usize>,
}

struct Judge<'a> {
    engine: &'a Engine,
    tape: Tape<'a>,
    pass: Pass,
    /// Some rule is on that the scanner does not mark strings for.
    searches_every_string: bool,
    strings_only: bool,
    edits: Vec<Edit>,
    renamed: BTreeSet<usize>,
    /// Containers still to be judged.
    pending: Vec<(usize, Role, Progress)>,
}

/// What to mask in a document whose strings are marked.
pub(super) fn judge(engine: &Engine, tape: Tape<'_>, pass: Pass) -> Ruling {
    let searches_every_string = engine.searches_unmarked();
    if !tape.tokens.iter().fold(false, |any, token| any | token.is_marked)
        && !searches_every_string
        && engine.json.paths.is_empty()
    {
        return Ruling::default();
    }
    // Paths and types belong to the outer document only.
    let progress = if pass.nesting == 0 { engine.json.paths.at_root() } else { Progress::default() };
    let mut judge = Judge {
        engine,
        tape,
        pass,
        searches_every_string,
        strings_only: engine.json.strings_only && pass.nesting == 0,
        edits: Vec::new(),
        renamed: BTreeSet::new(),
        pending: Vec::new(),
    };
    judge.visit(0, pass.masks_all.map_or(Role::Ordinary, Role::Secret), progress);
    while let Some((index, role, progress)) = judge.pending.pop() {
        match tape.tokens[index].kind {
            Kind::Object => judge.object(index, role, &progress),
            _ => judge.array(index, role, &progress),
        }
    }
    judge.edits.sort_by_key(|edit| edit.token);
    Ruling { edits: judge.edits, renamed: judge.renamed }
}

impl Judge<'_> {
    #[inline]
    fn visit(&mut self, index: usize, mut role: Role, progress: Progress) {
        if !progress.is_over() {
            role = match self.engine.json.paths.verdict(&progress) {
                Some(Verdict::Always) => Role::Secret(RuleId::MaskedPath),
                Some(Verdict::Never) => Role::Kept,
                None => role,
            };
        }
        let token = self.tape.tokens[index];
        if token.is_container() {
            self.pending.push((index, role, progress));
        } else if role != Role::Ordinary || token.is_marked || self.searches_every_string {
            self.scalar(index, role);
        }
    }

    #[inline]
    fn step(&self, progress: &Progress, name: impl FnOnce() -> Vec<u8>) -> Progress {
        if progress.is_over() { Progress::default() } else { self.engine.json.paths.step(progress, &name()) }
    }

    fn object(&mut self, object: usize, role: Role, progress: &Progress) {
        let tape = self.tape;
        let is_marked = |index: usize| tape.tokens[index].is_marked;
        let (mut named, mut is_list) = (None, false);
        for value in tape.children(object).filter(|&value| is_marked(value)) {
            let key = tape.text(value - 1);
            is_list |= *key == *b"kind" && *tape.text(value) == *b"SecretList";
            let is_secure_type = key.eq_ignore_ascii_case(b"type") && *tape.text(value) == *b"SecureString";
            named = named.or_else(|| NAME_FIELDS.has(&key).then(|| self.names_secret(value))?);
            named = is_secure_type.then_some(Role::Sensitive(value, Sensitivity::Password)).or(named);
        }
        // `"password": {"value": …}` hands its role on to the field that holds the value.
        let named = surer(named, Some(role).filter(|role| matches!(role, Role::Sensitive(..))));
        let mut is_secret = None;
        for value in tape.children(object) {
            let key = value - 1;
            let own_role = match role {
                Role::Secret(_) | Role::Kept => role,
                _ if !is_marked(key) && named.is_none() && !is_list => Role::Ordinary,
                _ if is_data_field(&tape.text(key))
                    && *is_secret.get_or_insert_with(|| self.is_secret_object(object, role)) =>
                {
                    Role::Secret(RuleId::KubernetesSecret)
                }
                _ if is_list && *tape.text(key) == *b"items" => Role::ListedSecret,
                _ => {
                    let as_value = named.filter(|_| VALUE_FIELDS.has(&tape.text(key)));
                    surer(surer(self.sensitive(key), as_value), self.entry_role(role, key))
                        .unwrap_or_default()
                }
            };
            if role != Role::Kept && !self.strings_only && self.search(key) {
                self.renamed.insert(object);
            }
            self.visit(value, own_role, self.step(progress, || tape.text(key).into_owned()));
        }
    }

    fn is_secret_object(&self, object: usize, role: Role) -> bool {
        let tape = self.tape;
        let is_other_kind =
            |value: usize| *tape.text(value - 1) == *b"kind" && *tape.text(value) != *b"Secret";
        let is_marked =
            tape.children(object).any(|value| marks_secret(&tape.text(value - 1), &tape.text(value)));
        (role == Role::ListedSecret || is_marked && !tape.children(object).any(is_other_kind))
            && !self.engine.disabled.contains(&RuleId::KubernetesSecret)
    }

    /// The role of the value of the key at `key`, if that is sensitive. A route such as `/oauth/token` is not.
    fn sensitive(&self, key: usize) -> Option<Role> {
        self.names_secret(key).filter(|_| self.tape.text(key).at(0) != b'/')
    }

    /// The role of what the string at `name` names, if that is sensitive.
    fn names_secret(&self, name: usize) -> Option<Role> {
        let text = self.tape.tokens[name].is_marked.then(|| self.tape.text(name))?;
        // What is left of a masked name may read as another name, which a second pass must not act on.
        let sensitivity = self.engine.keys.classify(&text).filter(|_| !holds_standard_mask(&text))?;
        Some(Role::Sensitive(name, sensitivity))
    }

    /// A plural holds one secret under each key, as in `"passwords": {"ada": …}`.
    fn entry_role(&self, map_role: Role, key: usize) -> Option<Role> {
        let Role::Sensitive(map, _) = map_role else { return None };
        let (map, key) = (self.tape.text(map), self.tape.text(key));
        let is_plural =
            ["passwords", "secrets", "tokens", "keys"].iter().any(|end| map.has_before(map.len(), end));
        let is_about_map = words_backwards(&key).next().is_some_and(|word| DESCRIPTORS.has(word));
        (is_plural && !is_about_map && !self.engine.keys.is_exempt(&key)).then_some(map_role)
    }

    fn array(&mut self, array: usize, role: Role, progress: &Progress) {
        let tape = self.tape;
        let is_open = matches!(role, Role::Ordinary | Role::Sensitive(_, Sensitivity::Doubtful));
        let may_be_command = is_open && tape.children(array).any(|item| tape.tokens[item].is_marked);
        let (mut arguments, mut previous) = (Arguments::default(), None);
        for (position, item) in tape.children(array).enumerate() {
            let (progress, mut own_role) = (self.step(progress, || position.to_string().into_bytes()), role);
            if may_be_command && tape.tokens[item].is_text() {
                let text = tape.text(item);
                if arguments.is_secret(&text) {
                    own_role = Role::Secret(RuleId::CommandLine);
                } else if let Some(name) = previous.filter(|&name| is_value_of(&tape.text(name), &text)) {
                    own_role = self.sensitive(name).unwrap_or(role);
                }
            }
            previous = Some(item).filter(|_| own_role == role && tape.tokens[item].is_marked);
            self.visit(item, own_role, progress);
        }
    }

    fn scalar(&mut self, index: usize, role: Role) {
        let (engine, token) = (self.engine, self.tape.tokens[index]);
        if role == Role::Kept
            || token.kind == Kind::Literal
            || token.kind == Kind::Number && self.strings_only
        {
            return;
        }
        let rule = match role {
            Role::Secret(rule @ RuleId::MaskedPath) => {
                (!engine.replacer.is_mask(&self.tape.text(index))).then_some(rule)
            }
            Role::Secret(rule) => (!is_stand_in(&self.tape.text(index), &engine.replacer)).then_some(rule),
            Role::Sensitive(name, sensitivity) => {
                let text = self.tape.text(index);
                let credentials =
                    has_scheme(&text).filter(|_| sensitivity == Sensitivity::Authorization).unwrap_or(&text);
                is_secret(&self.tape.text(name), sensitivity, credentials, &engine.replacer)
                    .then(|| sensitivity.rule())
            }
            _ => None,
        };
        match rule.map(|rule| (rule, self.tape.text(index))).filter(|(rule, text)| engine.masks(*rule, text))
        {
            Some((rule, text)) => {
                self.edits.push(Edit::mask(engine, index, &text, &Span::new(0..text.len(), rule)))
            }
            None if token.is_text() => _ = self.search(index),
            None => {}
        }
    }

    /// Masks the secrets inside a string, and says whether there were any.
    #[inline]
    fn search(&mut self, token: usize) -> bool {
        let (before, Token { is_marked, start, .. }) = (self.edits.len(), self.tape.tokens[token]);
        if (is_marked || self.searches_every_string) && start >= self.pass.searched_len {
            self.search_text(token, &self.tape.text(token));
        }
        self.edits.len() > before
    }

    fn search_text(&mut self, token: usize, text: &[u8]) {
        let engine = self.engine;
        if let Some(edits) = self.judge_inner(text) {
            return self.edits.extend(edits.into_iter().map(|edit| Edit { token, ..edit }));
        }
        self.edits.extend(engine.find(text).iter().map(|span| Edit::mask(engine, token, text, span)));
    }

    /// The edits to the content of a string, if that is a document.
    fn judge_inner(&self, text: &[u8]) -> Option<Vec<Edit>> {
        let (engine, mut parser) = (self.engine, Parser::default());
        let is_document = self.pass.nesting < MAX_NESTING
            && matches!(text.trim_ascii_start().first(), Some(b'{' | b'['))
            && parser.feed(text) == Step::Complete(text.trim_ascii_end().len())
            // A known value may be a whole document, such as a service account's key file.
            && !engine.known.as_ref().is_some_and(|known| known.is_across_strings(text));
        is_document.then(|| {
            let inner = settle::edits(engine, text, &mut parser.tokens, self.pass.nesting + 1);
            edit::in_source(Tape { source: text, tokens: &parser.tokens }, &inner).collect()
        })
    }
}

/// The first role there is, unless it is doubtful and the second is not.
fn surer(first: Option<Role>, second: Option<Role>) -> Option<Role> {
    let is_sure = |role: &Role| !matches!(role, Role::Sensitive(_, Sensitivity::Doubtful));
    first.filter(is_sure).or(second.filter(is_sure)).or(first).or(second)
}

/// Whether the item after `name` in a list is its value, as in `["--token", "…"]` or a list of raw headers.
fn is_value_of(name: &[u8], value: &[u8]) -> bool {
    let is_one_word = !name.iter().any(|byte| b"= :".contains(byte));
    let is_flag = name.at(0) == b'-' && value.at(0) != b'-';
    is_one_word && (is_flag || has_scheme(value).is_some() || looks_generated(value))
}
