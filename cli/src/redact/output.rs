//! Writing so that nothing is destroyed: an output is built under a temporary name, and renamed once it is whole.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::{Builder, NamedTempFile, TempDir};

use crate::failure::Failure;

const TEMPORARY_PREFIX: &str = ".stanchion-";

/// A file that takes the place of `path` on [`commit`](Self::commit), and vanishes without it.
pub(super) struct NewFile {
    file: NamedTempFile,
    path: PathBuf,
    mode: Option<Permissions>,
}

impl NewFile {
    /// It gets the mode of the file that it replaces, or else that of `model`.
    pub(super) fn create(path: &Path, model: Option<&Metadata>) -> io::Result<Self> {
        let (path, old) = (resolved(path)?, path.metadata().ok());
        let mode = old.as_ref().or(model).map(mode_of);
        let mut builder = Builder::new();
        #[cfg(unix)]
        if mode.is_none() {
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        }
        let file = builder.prefix(TEMPORARY_PREFIX).tempfile_in(path.parent().unwrap_or(&path))?;
        #[cfg(unix)]
        if let Some(old) = old {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away. Anyone else keeps at least its group, if they are in it.
            let _ = fchown(&file, Some(old.uid()), Some(old.gid())).or(fchown(&file, None, Some(old.gid())));
        }
        Ok(Self { file, path, mode })
    }

    pub(super) fn writer(&mut self) -> &mut dyn Write {
        self.file.as_file_mut()
    }

    pub(super) fn commit(self) -> io::Result<()> {
        self.mode.map_or(Ok(()), |mode| self.file.as_file().set_permissions(mode))?;
        self.file.as_file().sync_all()?;
        self.file.persist(self.path).map(drop).map_err(|failed| failed.error)
    }
}

/// The same for a folder, which may replace only an empty one.
pub(super) struct NewFolder {
    folder: TempDir,
    path: PathBuf,
}

impl NewFolder {
    pub(super) fn create(path: &Path) -> io::Result<Self> {
        if path.exists() && !path.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
            return Err(io::Error::other("it exists, and is not an empty folder"));
        }
        let (path, mut builder) = (resolved(path)?, Builder::new());
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        Ok(Self {
            folder: builder.prefix(TEMPORARY_PREFIX).tempdir_in(path.parent().unwrap_or(&path))?,
            path,
        })
    }

    pub(super) fn path(&self) -> &Path {
        self.folder.path()
    }

    pub(super) fn commit(mut self) -> io::Result<()> {
        fs::rename(self.folder.path(), &self.path)?;
        self.folder.disable_cleanup(true);
        Ok(())
    }
}

/// Without set-user-id and set-group-id, since a copy may have another owner.
pub(super) fn mode_of(metadata: &Metadata) -> Permissions {
    #[cfg(unix)]
    return std::os::unix::fs::PermissionsExt::from_mode(
        std::os::unix::fs::MetadataExt::mode(metadata) & 0o1777,
    );
    #[cfg(not(unix))]
    metadata.permissions()
}

/// The path with no links in it. Its last step need not exist.
fn resolved(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|error| {
        let path = std::path::absolute(path)?;
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(error)?;
        Ok(folder.canonicalize()?.join(name))
    })
}

/// Only a regular file can be read back while it is written. A terminal is rightly both input and output.
pub(super) fn if_file(handle: io::Result<Handle>) -> Option<Handle> {
    handle.ok().filter(|handle| handle.as_file().metadata().is_ok_and(|metadata| metadata.is_file()))
}

/// Also true of `/dev/stdout` when that leads to a file, which the shell may have opened for appending.
pub(super) fn is_stdout(path: &Path) -> bool {
    path == "-"
        || path.is_file()
            && if_file(Handle::stdout()).is_some_and(|out| Handle::from_path(path).ok() == Some(out))
}

/// Refuses an output that is one of the inputs, or lies inside one. `None` is standard input or standard output.
pub(super) fn refuse_overlap(input: Option<&Path>, output: Option<&Path>) -> Result<(), Failure> {
    // Opening a named pipe would wait for its other end.
    let open =
        |path: &Path| path.is_file().then(|| File::open(path).and_then(Handle::from_file).ok()).flatten();
    let read = input.map_or_else(|| if_file(Handle::stdin()), open);
    let is_written = |written: Option<Handle>| read.is_some() && read == written;
    let is_inside = input.zip(output).is_some_and(|(input, output)| {
        input.is_dir() && matches!((resolved(input), resolved(output)), (Ok(i), Ok(o)) if o.starts_with(&i))
    });
    let name = crate::input::name(input);
    if is_written(output.and_then(open)) || is_written(if_file(Handle::stdout())) {
        Err(Failure::in_file(name, "it is both input and output; to replace a file, use --in-place"))
    } else if is_inside {
        Err(Failure::in_file(
            name,
            "the output must lie outside this folder; to replace files, use --in-place",
        ))
    } else {
        Ok(())
    }
}
