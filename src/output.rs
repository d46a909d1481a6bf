//! Writing output so that a failure loses nothing.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use rayon::prelude::*;

use crate::diagnostic::{Error, OnPath, Result};

/// Writes the contents of one file.
pub type Contents<'a> = Box<dyn Fn(&mut dyn Write) -> io::Result<()> + Send + Sync + 'a>;

/// Lists the files that we wrote in a folder: the only ones that we replace or remove.
const MANIFEST: &str = ".handloom-files";
/// Holds new files until all are whole.
const STAGING: &str = ".handloom-staging";

fn fill(file: &File, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::new(file);
    write(&mut out)?;
    out.flush()
}

/// Writes one file, leaving any earlier one whole until the new one is.
pub fn replace_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    // A link is followed, and a device or a pipe is written to, not replaced.
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if path.symlink_metadata().is_ok() && !path.is_file() {
        return File::create(path).and_then(|file| fill(&file, write)).on("write", path);
    }
    let folder = target.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder).on("create", folder)?;
    let staged = tempfile::Builder::new().make_in(folder, |path| File::create_new(path)).on("write", path)?;
    fill(staged.as_file(), write).on("write", path)?;
    if let Ok(earlier) = target.metadata() {
        staged.as_file().set_permissions(earlier.permissions()).on("write", path)?;
    }
    staged.persist(&target).on("write", path).map(drop)
}

/// Whether a file exists and is one of these, by whatever path.
fn is_among(file: &Path, others: &[PathBuf]) -> bool {
    file.canonicalize()
        .is_ok_and(|file| others.iter().any(|other| other.canonicalize().is_ok_and(|other| other == file)))
}

/// Fails if writing `file` would destroy one of `inputs`.
pub fn spare(file: &Path, inputs: &[PathBuf]) -> Result<()> {
    match file.is_file() && is_among(file, inputs) {
        true => Err(Error::new(format!("{} is an input, and would be written over", file.display()))
            .note("choose another name")),
        false => Ok(()),
    }
}

/// Makes `files` the output in `folder`. Our files from earlier runs are removed, unless they are now `inputs`. No
/// other file is touched.
pub fn replace_files(folder: &Path, files: &[(String, Contents<'_>)], inputs: &[PathBuf]) -> Result<()> {
    fs::create_dir_all(folder).on("create", folder)?;
    // Two runs into one folder take turns.
    let _lock = File::open(folder).and_then(|file| file.lock().map(|()| file)).on("lock", folder)?;
    let staging = folder.join(STAGING);
    let result = stage(&staging, files).and_then(|()| install(folder, &staging, files, inputs));
    fs::remove_dir_all(&staging).ok();
    result
}

fn stage(staging: &Path, files: &[(String, Contents<'_>)]) -> Result<()> {
    fs::create_dir_all(staging).on("create", staging)?;
    files.par_iter().enumerate().with_max_len(1).try_for_each(|(number, (name, contents))| {
        File::create(staging.join(number.to_string()))
            .and_then(|file| fill(&file, contents))
            .on("write", Path::new(name))
    })
}

fn install(
    folder: &Path,
    staging: &Path,
    files: &[(String, Contents<'_>)],
    inputs: &[PathBuf],
) -> Result<()> {
    let manifest = folder.join(MANIFEST);
    let listed = fs::read_to_string(&manifest).unwrap_or_default();
    let is_inside = |name: &&str| {
        !name.is_empty() && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
    };
    let old: BTreeSet<_> = listed.lines().filter(is_inside).collect();
    let new: BTreeSet<_> = files.iter().map(|(name, _)| name.as_str()).collect();
    let moves: Vec<_> = files
        .iter()
        .enumerate()
        .map(|(number, (name, _))| (name, staging.join(number.to_string()), folder.join(name)))
        .collect();
    for (name, from, to) in &moves {
        let is_ours = old.contains(name.as_str()) && !to.is_dir();
        if !is_ours && to.symlink_metadata().is_ok() && fs::read(to).ok() != fs::read(from).ok() {
            let cause = format!("{} is in the way, and Handloom did not write it", to.display());
            return Err(Error::new(cause).note("move it, or choose another folder"));
        }
        to.parent().map_or(Ok(()), |parent| fs::create_dir_all(parent).on("create", parent))?;
    }
    // Both sets are listed while files move, so that an interrupted run leaves none unaccounted for.
    let list = |names: &BTreeSet<&str>| {
        replace_file(&manifest, |out| names.iter().try_for_each(|name| writeln!(out, "{name}")))
    };
    list(&(&old | &new))?;
    moves.iter().try_for_each(|(_, from, to)| fs::rename(from, to).on("write", to))?;
    for stale in old
        .difference(&new)
        .map(|name| folder.join(name))
        .filter(|stale| stale.is_file() && !is_among(stale, inputs))
    {
        fs::remove_file(&stale).on("remove", &stale)?;
    }
    list(&new)
}
