//! What the file system says about a ledger's file.
//!
//! SQLite finds a journal by the name of its database. Under a second name it would miss one, and could spend an
//! approval again. Nothing here opens the file: closing it would drop every lock that this process has on it.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::LedgerError;

/// The sizes and times of a database and the two files of its write-ahead log. Any write changes them.
pub(super) type Stamp = [Option<(u64, SystemTime)>; 3];

#[derive(Clone, Debug)]
pub(super) struct LedgerFile {
    /// Absolute, so that SQLite cannot take it for `:memory:` or a URI.
    pub(super) path: PathBuf,
    identity: (u64, u64),
}

impl LedgerFile {
    pub(super) fn at(path: &Path) -> Result<Self, LedgerError> {
        let path = fs::canonicalize(path).map_err(LedgerError::store)?;
        if !path.is_file() {
            return Err(LedgerError::store("it is not a file"));
        }
        if is_mount_point(&path) {
            return Err(LedgerError::store(
                "the file is mounted by itself, and under two names an approval could be spent twice; \
                 mount its folder instead",
            ));
        }
        Ok(Self { identity: identity(&path)?, path })
    }

    /// Refuses a file that has gained a name, or was moved or replaced, since it was opened.
    pub(super) fn check_unchanged(&self) -> Result<(), LedgerError> {
        if self.path.exists() && identity(&self.path)? == self.identity {
            Ok(())
        } else {
            Err(LedgerError::store("the file was moved, removed or replaced while it was in use"))
        }
    }

    pub(super) fn len(&self) -> Result<u64, LedgerError> {
        Ok(fs::metadata(&self.path).map_err(LedgerError::store)?.len())
    }

    pub(super) fn stamp(&self) -> Stamp {
        ["", "-wal", "-shm"].map(|suffix| {
            let metadata = fs::metadata(beside(&self.path, suffix)).ok()?;
            Some((metadata.len(), metadata.modified().ok()?))
        })
    }

    /// For a user who cannot write here. If the last writer removed its log just as this user opened it, SQLite
    /// has made an empty one, which would lock the owner out. A log that anyone else made is closed to this user.
    #[cfg(unix)]
    pub(super) fn remove_own_log(&self) {
        let log = beside(&self.path, "-wal");
        let writable = fs::OpenOptions::new().append(true).open(&log).and_then(|log| log.metadata());
        if let (Ok(found), Ok(database)) = (writable, fs::metadata(&self.path))
            && found.len() == 0
            && found.uid() != database.uid()
        {
            _ = fs::remove_file(log);
        }
    }

    pub(super) fn uri(&self, parameters: &str) -> String {
        let bytes = self.path.as_os_str().as_encoded_bytes();
        format!("file:{}?{parameters}", bytes.iter().map(|byte| format!("%{byte:02X}")).collect::<String>())
    }
}

/// A journal or a log that is left from another database would be played into a new file of the same name.
pub(super) fn check_no_leftovers(path: &Path) -> Result<(), LedgerError> {
    match ["", "-journal", "-wal"].into_iter().find(|suffix| beside(path, suffix).exists()) {
        Some("") => Err(LedgerError::store("the file exists, and a backup overwrites nothing")),
        Some(suffix) => {
            Err(LedgerError::store(format!("a {suffix} file of that name is left over; move it away")))
        }
        None => Ok(()),
    }
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The device and the inode of a file that has one name.
#[cfg(unix)]
fn identity(path: &Path) -> Result<(u64, u64), LedgerError> {
    let metadata = fs::metadata(path).map_err(LedgerError::store)?;
    match metadata.nlink() {
        ..=1 => Ok((metadata.dev(), metadata.ino())),
        names => Err(LedgerError::store(format!(
            "the file has {names} names (hard links), so an approval could be spent twice; remove all but one"
        ))),
    }
}

#[cfg(not(unix))]
fn identity(_: &Path) -> Result<(u64, u64), LedgerError> {
    Ok((0, 0))
}

/// Linux lists mount points in the fifth field, with these four bytes in octal.
fn is_mount_point(path: &Path) -> bool {
    let escape = |byte: &u8| match byte {
        b' ' | b'\t' | b'\n' | b'\\' => format!("\\{byte:03o}").into_bytes(),
        _ => vec![*byte],
    };
    let listed: Vec<u8> = path.as_os_str().as_encoded_bytes().iter().flat_map(escape).collect();
    let mounts = fs::read("/proc/self/mountinfo").unwrap_or_default();
    mounts.split(|&byte| byte == b'\n').any(|line| line.split(|&byte| byte == b' ').nth(4) == Some(&listed))
}
