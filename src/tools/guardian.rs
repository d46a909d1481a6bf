//! Keeps child processes and scratch files from outliving this process, even if it is killed.
//!
//! A shell waits on a pipe from us, at the head of the process group that every child joins. The pipe closes when we
//! end, for whatever reason, and the shell then ends the group and removes the scratch folder.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use tempfile::TempDir;

use crate::diagnostic::{OnPath, Result};

/// The first signal lets compilers remove their own files, and the second spares nothing.
const SCRIPT: &str = r#"trap '' TERM; read -r _; kill -TERM 0; rm -rf -- "$0"; kill -KILL 0"#;

struct Guardian {
    shell: Child,
    folder: PathBuf,
}

static GUARDIAN: Mutex<Option<Guardian>> = Mutex::new(None);

fn with_guardian<T>(ask: impl FnOnce(&Guardian) -> T) -> Result<T> {
    let mut guardian = GUARDIAN.lock().unwrap_or_else(PoisonError::into_inner);
    let guardian = match &mut *guardian {
        Some(guardian) => guardian,
        none => none.insert(start().on("work in", &std::env::temp_dir())?),
    };
    Ok(ask(guardian))
}

fn start() -> io::Result<Guardian> {
    let folder = TempDir::with_prefix("handloom-")?;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", SCRIPT]).arg(folder.path()).env("PATH", "/usr/bin:/bin").process_group(0);
    let shell = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    Ok(Guardian { shell, folder: folder.keep() })
}

/// Makes a command's process, and those that it starts, end with ours.
pub(super) fn adopt(command: &mut Command) -> Result<&mut Command> {
    with_guardian(|guardian| {
        command.process_group(guardian.shell.id() as i32).env("TMPDIR", &guardian.folder)
    })
}

/// An empty folder that is removed when it is dropped, or when this process ends.
pub(crate) fn scratch() -> Result<TempDir> {
    let folder = with_guardian(|guardian| guardian.folder.clone())?;
    TempDir::new_in(&folder).on("create a folder in", &folder)
}

/// Ends all that was started, and waits for that. Without this call it happens just after the process has ended.
pub(crate) fn dismiss() {
    let guardian = GUARDIAN.lock().unwrap_or_else(PoisonError::into_inner).take();
    guardian.map(|mut guardian| guardian.shell.wait());
}
