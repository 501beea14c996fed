//! Imports run one way in every crate of the workspace.
//!
//! A crate's root lists its modules in layers, from the bottom, with a blank line between two layers. A module may use
//! its own layer and those listed before it, and no modules may use each other in a circle. Only top-level modules are
//! compared. Tests and comments do not count, and a name that the root re-exports counts for its module.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// It is frozen, and gets only fixes.
const EXEMPT: &str = "feedback";

/// The text of each file, by its path from the crate's `src`.
type Sources = BTreeMap<String, String>;
/// The modules that each module uses.
type Graph<'s> = BTreeMap<&'s str, BTreeSet<&'s str>>;

fn sources(folder: &Path, prefix: &str) -> Sources {
    let mut found = Sources::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.path().is_dir() {
            found.extend(sources(&entry.path(), &format!("{name}/")));
        } else if name.ends_with(".rs") {
            found.insert(name, fs::read_to_string(entry.path()).unwrap());
        }
    }
    found
}

/// Each member of the workspace that has a `src`.
fn crates() -> BTreeMap<String, Sources> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let manifest: toml::Table = fs::read_to_string(root.join("Cargo.toml")).unwrap().parse().unwrap();
    let members = manifest["workspace"]["members"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
    let folders = members.map(|name| (name, root.join(name).join("src"))).filter(|(_, src)| src.is_dir());
    folders.map(|(name, src)| (name.to_owned(), sources(&src, ""))).collect()
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || "_$".contains(c)
}

/// The length of the comment, string or character that `text` starts with.
fn inert_len(text: &str) -> Option<usize> {
    let through = |from: usize, end: &str| Some(from + text[from..].find(end)? + end.len());
    let raw = text.strip_prefix('r').or(text.strip_prefix("br"));
    let raw = raw.and_then(|rest| Some((rest, rest.trim_start_matches('#').strip_prefix('"')?)));
    if let Some((rest, body)) = raw {
        return through(text.len() - body.len(), &format!("\"{}", "#".repeat(rest.len() - body.len() - 1)));
    }
    match text.as_bytes() {
        [b'/', b'/', ..] => through(2, "\n").or(Some(text.len())),
        [b'/', b'*', ..] => through(2, "*/"),
        [b'\'', b'\\', ..] => through(3, "'"),
        // Anything else after a quote is a lifetime.
        [b'\'', ..] => text.char_indices().nth(2).filter(|(_, c)| *c == '\'').map(|(at, _)| at + 1),
        [b'"', body @ ..] => {
            let mut at = 0;
            while body[at] != b'"' {
                at += if body[at] == b'\\' { 2 } else { 1 };
            }
            Some(at + 2)
        }
        _ => None,
    }
}

/// Words, `::` and single characters.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    while let Some(first) = text.chars().next() {
        let inert = inert_len(text);
        let len = inert.unwrap_or_else(|| match first {
            _ if is_word(first) => text.find(|c| !is_word(c)).unwrap_or(text.len()),
            _ if text.starts_with("::") => 2,
            _ => first.len_utf8(),
        });
        if inert.is_none() && !first.is_whitespace() {
            found.push(&text[..len]);
        }
        text = &text[len..];
    }
    found
}

/// Divides what follows a `{` at its `}`.
fn braced<'t, 's>(tokens: &'t [&'s str]) -> (&'t [&'s str], &'t [&'s str]) {
    let mut open = 1;
    let end = tokens.iter().position(|token| {
        open += i32::from(*token == "{") - i32::from(*token == "}");
        open == 0
    });
    (&tokens[..end.unwrap()], &tokens[end.unwrap() + 1..])
}

/// The names that code takes from the crate's root, when it is `depth` modules below that.
fn names_from_root<'s>(mut tokens: &[&'s str], depth: usize) -> Vec<&'s str> {
    let (mut names, upwards) = (Vec::new(), ["super", "::"].repeat(depth));
    loop {
        let path = tokens.strip_prefix(&["crate", "::"]).or(tokens.strip_prefix(&upwards[..]));
        tokens = match (path, tokens) {
            (Some(["{", rest @ ..]), _) => {
                let (mut group, rest) = braced(rest);
                names.extend(group.first());
                while let [token, more @ ..] = group {
                    names.extend(more.first().filter(|_| *token == ","));
                    group = if *token == "{" { braced(more).1 } else { more };
                }
                rest
            }
            (Some([name, rest @ ..]), _) => {
                names.push(*name);
                rest
            }
            (_, ["#", "[", "cfg", "(", "test", ")", "]", "mod", _, "{", rest @ ..]) => braced(rest).1,
            (_, ["mod", _, "{", rest @ ..]) => {
                let (inner, rest) = braced(rest);
                names.extend(names_from_root(inner, depth + 1));
                rest
            }
            (_, [_, rest @ ..]) => rest,
            (_, []) => return names,
        };
    }
}

fn root_of(sources: &Sources) -> &str {
    sources.get("lib.rs").or(sources.get("main.rs")).unwrap()
}

/// The number of each module's layer.
fn layers(root: &str) -> BTreeMap<&str, usize> {
    let (mut layers, mut layer) = (BTreeMap::new(), 0);
    for line in root.lines().map(str::trim) {
        layer += usize::from(line.is_empty());
        let declared = line.trim_start_matches("pub ").strip_prefix("mod ").and_then(|it| it.split_once(';'));
        layers.extend(declared.map(|(module, _)| (module, layer)));
    }
    layers
}

fn imports(sources: &Sources) -> Graph<'_> {
    let modules = layers(root_of(sources));
    let mut homes: BTreeMap<_, _> = modules.keys().map(|module| (*module, *module)).collect();
    for statement in tokens(root_of(sources)).split(|token| *token == ";") {
        let mut path = statement.iter().skip_while(|token| **token != "use");
        if let Some(module) = path.find(|token| modules.contains_key(*token)) {
            path.filter(|name| name.starts_with(is_word))
                .for_each(|name| _ = homes.entry(name).or_insert(module));
        }
    }
    let mut graph = Graph::new();
    for (path, text) in sources {
        let parts: Vec<_> = path.trim_end_matches(".rs").trim_end_matches("/mod").split('/').collect();
        if ["lib", "main"].contains(&parts[0]) || parts.contains(&"tests") {
            continue;
        }
        assert!(modules.contains_key(parts[0]), "{path} is in no module that its root lists");
        let names = names_from_root(&tokens(text), parts.len());
        assert!(!names.contains(&"*"), "{path} imports all of its root, which hides what it uses");
        let used = names.iter().filter_map(|name| homes.get(name)).filter(|home| **home != parts[0]);
        graph.entry(parts[0]).or_default().extend(used);
    }
    graph
}

/// The modules that can be reached from themselves.
fn in_a_circle(sources: &Sources) -> Vec<&str> {
    let graph = imports(sources);
    let reaches_itself = |start: &&str| {
        let (mut seen, mut next) = (BTreeSet::new(), vec![*start]);
        while let Some(module) = next.pop() {
            next.extend(graph.get(module).into_iter().flatten().filter(|used| seen.insert(**used)));
        }
        seen.contains(start)
    };
    graph.keys().copied().filter(reaches_itself).collect()
}

/// Each module that uses one of a later layer, with that one.
fn against_the_layers(sources: &Sources) -> Vec<(&str, &str)> {
    let layers = layers(root_of(sources));
    let pairs =
        imports(sources).into_iter().flat_map(|(user, used)| used.into_iter().map(move |it| (user, it)));
    pairs.filter(|(user, used)| layers[user] < layers[used]).collect()
}

#[test]
fn no_modules_use_each_other_in_a_circle() {
    let crates = crates();
    assert!(crates.contains_key("redact") && crates.contains_key("cli"));
    for (name, sources) in crates {
        let circle = in_a_circle(&sources);
        // The exempt crate has one, which shows that circles are found in real code.
        assert_eq!(circle.is_empty(), name != EXEMPT, "in a circle in {name}: {circle:?}");
    }
}

#[test]
fn no_module_uses_a_layer_that_is_listed_after_its_own() {
    let crates = crates();
    let found = crates.iter().map(|(name, sources)| (name, against_the_layers(sources)));
    let found: Vec<_> = found.filter(|(_, pairs)| !pairs.is_empty()).collect();
    assert!(found.is_empty(), "the first of each pair uses the second: {found:?}");
}

/// A crate in which `top` uses `middle`, which uses `low`, and `low` has this file too.
fn crate_with(path: &str, text: &str) -> Sources {
    let files = [
        ("lib.rs", "mod low;\nmod middle;\n\nmod top;\n\npub use top::{Top, make as build};"),
        ("middle.rs", "use crate::low::Low;"),
        ("top.rs", "use crate::middle::Middle;"),
        (path, text),
    ];
    files.into_iter().map(|(path, text)| (path.into(), text.into())).collect()
}

#[test]
fn a_circle_is_found_however_its_import_is_written() {
    for (path, text) in [
        ("low.rs", "use crate::top::Top;"),
        ("low.rs", "use crate::Top;"),
        ("low.rs", "use crate::{low::{A, B}, top};"),
        ("low.rs", "fn f<'a>(_: &'a str) { g('\"', '\\'', \"//\\\"\", r\"\\\"); crate::build() }"),
        ("low.rs", "#[cfg(test)] mod tests { fn f() {} } use super::Top;"),
        ("low.rs", "mod inner { use super::super::top; }"),
        ("low/mod.rs", "use super::top;"),
        ("low/deep.rs", "use super::super::top;"),
    ] {
        let sources = crate_with(path, text);
        assert_eq!(in_a_circle(&sources), ["low", "middle", "top"], "{text}");
        assert_eq!(against_the_layers(&sources), [("low", "top")], "{text}");
    }
    let within_a_layer = crate_with("low.rs", "use crate::middle;");
    assert_eq!(in_a_circle(&within_a_layer), ["low", "middle"]);
    assert_eq!(against_the_layers(&within_a_layer), []);
}

#[test]
fn what_only_looks_like_an_import_makes_no_circle() {
    for (path, text) in [
        ("low.rs", "/// See [`crate::Top`].\n/* crate::top */"),
        ("low.rs", "const A: [&str; 2] = [\"crate::top\", r#\"\" crate::top\"#];"),
        ("low.rs", "#[cfg(test)] mod tests { use crate::top; }"),
        ("low.rs", "use crate::{low::{A, top}};"),
        ("low.rs", "mod inner { use super::top; }"),
        ("low/deep.rs", "use super::top;"),
        ("low/tests.rs", "use crate::top;"),
    ] {
        assert!(in_a_circle(&crate_with(path, text)).is_empty(), "{text}");
    }
}
