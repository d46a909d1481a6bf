//! A cache of folders by content, which runs may share.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::diagnostic::{OnPath, Result};

/// Past this many entries of one kind, those unused for longest are removed.
const MAX_ENTRIES: usize = 1000;
/// Lists an entry's files and their digests, to tell a damaged entry from a whole one.
const SEAL: &str = "seal";

/// A digest of everything that an entry is made from.
#[derive(Clone, Default)]
pub struct Key(blake3::Hasher);

impl Key {
    /// Adds one ingredient.
    pub fn with(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self.0.update(blake3::hash(bytes.as_ref()).as_bytes());
        self
    }
}

/// Where the cache is.
pub fn root() -> PathBuf {
    let usual = || dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("handloom");
    let root = super::path_in("HANDLOOM_CACHE").unwrap_or_else(usual);
    std::path::absolute(&root).unwrap_or(root)
}

/// The folder of the entry for `key`. If there is none, `make` fills an empty folder, which then becomes the entry.
pub fn cached(kind: &str, key: &Key, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let shelf = root().join(kind);
    let entry = shelf.join(format!("{:.32}", key.0.finalize().to_hex()));
    let advise =
        |error: crate::diagnostic::Error| error.note("set HANDLOOM_CACHE to a folder that can be written");
    fs::create_dir_all(&entry).on("create", &entry).map_err(advise)?;
    // Whoever comes second waits, and finds the entry made.
    let lock = File::open(&entry).and_then(|folder| folder.lock().map(|()| folder)).on("lock", &entry)?;
    let seal = entry.join(SEAL);
    if fs::read_to_string(&seal).is_ok_and(|listed| Some(listed) == inventory(&entry).ok()) {
        lock.set_modified(SystemTime::now()).ok();
        return Ok(entry);
    }
    for file in fs::read_dir(&entry).on("read", &entry)?.flatten() {
        fs::remove_file(file.path()).on("remove", &file.path()).map_err(advise)?;
    }
    make(&entry)?;
    inventory(&entry).and_then(|listed| fs::write(&seal, listed)).on("write", &seal)?;
    trim(&shelf);
    Ok(entry)
}

fn inventory(entry: &Path) -> std::io::Result<String> {
    let mut lines = Vec::new();
    for file in fs::read_dir(entry)?.flatten().filter(|file| file.file_name() != SEAL) {
        let digest = blake3::Hasher::new().update_reader(File::open(file.path())?)?.finalize();
        lines.push(format!("{} {digest}\n", file.file_name().display()));
    }
    lines.sort();
    Ok(lines.concat())
}

/// Tidying is not worth failing for.
fn trim(shelf: &Path) {
    let sealed =
        fs::read_dir(shelf).into_iter().flatten().flatten().filter(|entry| entry.path().join(SEAL).is_file());
    let mut entries: Vec<_> =
        sealed.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()))).collect();
    entries.sort();
    entries.iter().rev().skip(MAX_ENTRIES).for_each(|(_, entry)| _ = fs::remove_dir_all(entry));
}
