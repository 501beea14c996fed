//! Which names are excluded, and which names and links would lead out of a bundle that is unpacked.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::failure::Failure;

#[derive(Clone)]
pub(crate) struct Excluded {
    /// For a path inside an input. A pattern may start at any depth.
    inside: GlobSet,
    /// For a path as it is printed.
    whole: GlobSet,
}

impl Excluded {
    pub(crate) fn new(patterns: &[String]) -> Result<Self, Failure> {
        let set = |prefix: &str| {
            let mut set = GlobSetBuilder::new();
            for pattern in patterns {
                let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
                for below in ["", "/**"] {
                    set.add(
                        GlobBuilder::new(&[prefix, pattern, below].concat())
                            .literal_separator(true)
                            .build()?,
                    );
                }
            }
            set.build()
        };
        let fault = |error| Failure::error(format!("--exclude: {error}"));
        Ok(Self { whole: set("").map_err(fault)?, inside: set("**/").map_err(fault)? })
    }

    /// The path inside the input starts at `root_len`.
    pub(crate) fn covers(&self, name: &str, root_len: usize) -> bool {
        self.inside.is_match(&name[root_len..]) || self.whole.is_match(name.trim_start_matches("./"))
    }
}

/// The steps of a path. A backslash parts them too, as it does where the bundle may be unpacked.
pub(super) fn steps(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split(|byte| b"/\\".contains(byte)).filter(|step| !matches!(*step, [] | b"."))
}

/// The same for each spelling of a path.
pub(super) fn normal(path: &[u8]) -> Vec<u8> {
    steps(path).collect::<Vec<_>>().join(&b'/')
}

fn is_absolute(path: &[u8]) -> bool {
    matches!(path, [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..])
}

pub(super) fn stays_inside(path: &[u8]) -> bool {
    link_stays_inside(0, path)
}

/// For a link that stands `depth` folders down. A `..` after a name is refused, since that name may be a link too.
pub(super) fn link_stays_inside(depth: usize, target: &[u8]) -> bool {
    let ups = steps(target).take_while(|&step| step == b"..").count();
    !is_absolute(target) && ups <= depth && steps(target).skip(ups).all(|step| step != b"..")
}
