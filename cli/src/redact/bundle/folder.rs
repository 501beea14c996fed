//! Folders. Every file is read, hidden or not, in the order of the names. No link is followed.

use std::fs::{self, File, Permissions};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use same_file::Handle;
use walkdir::{DirEntry, WalkDir};

use super::place::{Opened, Place, writing};
use super::{Cleaner, Origin, names};
use crate::failure::Failure;
use crate::redact::crew::Level;
use crate::redact::event::{Events, Fault, Log, Skip};
use crate::redact::output::{self, NewFolder};

/// A file that waits takes next to no room, and a long queue keeps the threads busy beside one large file.
const WAITING_PER_THREAD: usize = 64;

pub(super) fn clean(
    cleaner: &Arc<Cleaner>,
    root: &Path,
    place: &Place,
    events: &mut dyn Events,
) -> Result<(), Fault> {
    match place {
        Place::Printed | Place::Piped => Err(Fault::unread("it is a folder; name its redacted copy with -o")),
        Place::Copy(out) => {
            let new = writing(out, || Ok(NewFolder::create(out)?))?;
            walk(cleaner, root, &Place::InNewFolder(new.path().to_owned()), events)?;
            writing(out, || Ok(new.commit()?))
        }
        _ => Ok(walk(cleaner, root, place, events)?),
    }
}

fn walk(cleaner: &Arc<Cleaner>, root: &Path, place: &Place, events: &mut dyn Events) -> Result<(), Failure> {
    let mut queue = cleaner.crew.queue(Level::FileInFolder, WAITING_PER_THREAD);
    let (root_len, mut modes) = (root.to_string_lossy().len(), Vec::new());
    let mut entries = WalkDir::new(root).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        let path =
            entry.as_ref().map_or_else(|error| error.path().unwrap_or(root), DirEntry::path).to_owned();
        let name = path.to_string_lossy().into_owned();
        let place = match place {
            Place::InNewFolder(out) => {
                Place::InNewFolder(out.join(path.strip_prefix(root).map_err(Failure::error)?))
            }
            place => place.clone(),
        };
        let is_file = match entry {
            Ok(entry) if entry.depth() > 0 && cleaner.excluded.covers(&name, root_len) => {
                if entry.file_type().is_dir() {
                    entries.skip_current_dir();
                }
                Err(Fault::Skipped(Skip::Excluded))
            }
            Ok(entry) if entry.file_type().is_file() => Ok(true),
            Ok(entry) => writing(&path, || mirror_other(&entry, &place, &mut modes)).map(|()| false),
            Err(error) => Err(error.into_io_error().map_or_else(Fault::damaged, Fault::reading)),
        };
        let cleaner = Arc::clone(cleaner);
        let oldest = queue.push(move || {
            let mut log = Log::new();
            let result = is_file.and_then(|is_file| match is_file {
                true => clean_file(&cleaner, &path, (&name, root_len), &place, &mut log),
                false => Ok(()),
            });
            log.settle(&name, result).map(|_| log)
        });
        oldest.map_or(Ok(()), |log| log?.replay(events))?;
    }
    while let Some(log) = queue.pop() {
        log?.replay(events)?;
    }
    // Last, and from the inside out, since a mode may forbid writing.
    modes.into_iter().rev().try_for_each(|(folder, mode)| Ok(fs::set_permissions(folder, mode)?))
}

fn clean_file(
    cleaner: &Arc<Cleaner>,
    path: &Path,
    (name, root_len): (&str, usize),
    place: &Place,
    events: &mut dyn Events,
) -> Result<(), Fault> {
    let file = File::open(path).map_err(Fault::reading)?;
    let is_own = |own| file.try_clone().and_then(Handle::from_file).is_ok_and(|it| &it == own);
    // As in `stanchion redact --sarif . >findings.sarif`.
    if cleaner.own_outputs.iter().any(is_own) {
        return Err(Fault::Skipped(Skip::NotAFile("this command's own output, skipped".to_owned())));
    }
    let metadata = Some(file.metadata().map_err(Fault::reading)?);
    cleaner.file(&Opened { name, root_len, origin: Origin::Member, path, metadata }, file, place, events)
}

/// Mirrors what is not a file: a folder, or a link that stays inside.
fn mirror_other(
    entry: &DirEntry,
    place: &Place,
    modes: &mut Vec<(PathBuf, Permissions)>,
) -> Result<(), Fault> {
    let skipped = |what: &str| Err(Fault::Skipped(Skip::NotAFile(format!("{what}, skipped"))));
    let out = if let Place::InNewFolder(out) = place { Some(out) } else { None };
    if entry.depth() == 0 || entry.file_type().is_dir() {
        if let Some(out) = out {
            fs::create_dir_all(out)?;
            modes.push((out.clone(), output::mode_of(&entry.path().metadata().map_err(Fault::reading)?)));
        }
        return Ok(());
    } else if !entry.file_type().is_symlink() {
        return skipped("a device, pipe or socket");
    }
    let target = fs::read_link(entry.path()).map_err(Fault::reading)?;
    if !names::link_stays_inside(entry.depth() - 1, target.as_os_str().as_encoded_bytes()) {
        let has_content = entry.path().is_file() || entry.path().is_dir();
        return if has_content {
            Err(Fault::Skipped(Skip::Linked))
        } else {
            skipped("a link that may lead outside")
        };
    }
    Ok(out.map_or(Ok(()), |out| link(&target, out))?)
}

fn link(target: &Path, path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, path);
    #[cfg(windows)]
    std::os::windows::fs::symlink_file(target, path)
}
