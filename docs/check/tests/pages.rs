//! No page, and no block of a page, escapes the compiler.

use std::fs;
use std::path::{Path, PathBuf};

use stanchion_docs::PAGES;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

/// Every file under `folder`, but for hidden ones and build output.
fn files(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(root().join(folder)).unwrap().map(Result::unwrap) {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_output =
            name.starts_with("mutants.out") || ["target", "corpus", "artifacts"].contains(&&*name);
        if entry.file_type().unwrap().is_file() {
            found.push(folder.join(name));
        } else if entry.file_type().unwrap().is_dir() && !is_output && !name.starts_with('.') {
            found.extend(files(&folder.join(name)));
        }
    }
    found
}

/// The language and the lines of each fenced block.
fn blocks(page: &str) -> Vec<(&str, Vec<&str>)> {
    let (mut lines, mut blocks) = (page.lines().map(str::trim_start), Vec::new());
    while let Some(language) = lines.find_map(|line| line.strip_prefix("```")) {
        blocks.push((language, lines.by_ref().take_while(|line| *line != "```").collect()));
    }
    blocks
}

#[test]
fn every_page_with_rust_in_it_is_included() {
    let is_page = |path: &PathBuf| path.extension().is_some_and(|it| it == "md");
    // A crate includes its own `compile_fail.md`.
    for page in files(Path::new("")).into_iter().filter(is_page).filter(|it| !it.ends_with("compile_fail.md"))
    {
        let has_rust = blocks(&read(&page)).iter().any(|(language, _)| language.starts_with("rust"));
        assert!(!has_rust || PAGES.iter().any(|it| page == Path::new(it)), "{page:?} is not included");
    }
}

#[test]
fn every_block_is_compiled_or_in_another_language() {
    let known = ["rust", "rust,no_run", "rust,compile_fail", "sh", "console", "text", "toml", "json", "yaml"];
    for page in PAGES {
        for (language, _) in blocks(&read(page)) {
            assert!(known.contains(&language), "{page} has a block marked {language:?}");
        }
    }
}

#[test]
fn each_crate_opens_with_an_example_of_at_most_15_lines() {
    for page in PAGES.iter().filter(|page| page.ends_with("/README.md")) {
        let text = read(page);
        let first = blocks(&text).into_iter().next();
        assert!(first.is_some_and(|(_, lines)| lines.len() <= 15), "{page}");
    }
}

#[test]
fn every_test_that_a_page_names_exists() {
    for page in ["docs/threat-model.md", "docs/gateway-proof.md", "docs/releasing.md"] {
        let (text, mut folder, mut checked) = (read(page), Path::new(""), 0);
        for line in text.lines() {
            if let Some((_, rest)) = line.split_once("Tests are in `") {
                folder = Path::new(rest.split('`').next().unwrap());
            }
            let Some((_, last_cell)) = line.strip_suffix("` |").and_then(|row| row.rsplit_once("| `")) else {
                continue;
            };
            for name in last_cell.split("`, `") {
                assert!(names_a_test(folder, name), "{page} names {name}, which is not in {folder:?}");
                checked += 1;
            }
        }
        assert!(checked > 0, "{page} names no test");
    }
}

fn names_a_test(folder: &Path, name: &str) -> bool {
    match name.split_once("::") {
        Some((module, test)) => files(folder).iter().any(|file| {
            file.ends_with(format!("{module}.rs")) && read(file).contains(&format!("fn {test}("))
        }),
        None if name.contains('.') => read(folder.join(name)).contains("compile_fail"),
        None => root().join(format!("fuzz/fuzz_targets/{name}.rs")).is_file(),
    }
}
