//! Finds the pages, so that a new one is tested without being listed.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize()?;
    let mut pages = vec![root.join("README.md")];
    pages.extend(entries(&root)?.iter().map(|folder| folder.join("README.md")));
    // Missing when `cargo package --workspace` builds a copy of this crate.
    pages.extend(entries(&root.join("docs")).unwrap_or_default());
    pages.retain(|page| page.is_file() && page.extension().is_some_and(|extension| extension == "md"));
    pages.sort();
    pages.dedup();

    // A new crate changes the root manifest. Watching the root itself would watch `target` too.
    for watched in ["README.md", "Cargo.toml", "docs"] {
        println!("cargo::rerun-if-changed={}", root.join(watched).display());
    }
    let (mut code, mut paths) = (String::new(), Vec::new());
    for page in &pages {
        let path = page.strip_prefix(&root).map_err(io::Error::other)?.to_string_lossy().into_owned();
        let name = path.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let needs = if name.contains("targets") { r#", feature = "targets""# } else { "" };
        code += &format!("#[cfg(all(doctest{needs}))]\n#[doc = include_str!({page:?})]\nmod {name} {{}}\n");
        paths.push(path);
    }
    code += &format!(
        "/// Each included page, from the workspace's root.\npub const PAGES: &[&str] = &{paths:?};\n"
    );
    fs::write(PathBuf::from(env::var("OUT_DIR").map_err(io::Error::other)?).join("pages.rs"), code)
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}
