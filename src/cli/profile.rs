use std::path::{Path, PathBuf};

use super::Report;
use crate::diagnostic::Result;
use crate::netlist::Netlist;
use crate::output::replace_file;
use crate::sim::{Meter, Profiler, Settings, Verdict};
use crate::timing::{AnnotationFile, Entry};

#[derive(clap::Args)]
#[command(next_help_heading = "Observing", about = None, long_about = None)]
pub(super) struct Profiling {
    /// Report stalls, buffers, memory ports, loops and the bottleneck; FILE gets the counts as annotations
    #[arg(long, value_name = "FILE", value_parser = profile_path)]
    profile: Option<Option<PathBuf>>,
}

/// The file name is optional, so the word after `--profile` could be an input, which must not be written over.
fn profile_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = Path::new(text);
    let has_contents = path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    let is_counts = |entry: &Entry| entry.delays.is_empty() && entry.area.is_empty();
    match has_contents.then(|| AnnotationFile::read(path)) {
        None => Ok(path.into()),
        Some(Ok(AnnotationFile::Figures(earlier))) if earlier.ops.values().all(is_counts) => Ok(path.into()),
        Some(_) => Err(
            "this file exists and holds more than a profile; put --profile after the input, or choose another name",
        ),
    }
}

impl Profiling {
    pub fn file(&self) -> Option<&PathBuf> {
        self.profile.as_ref()?.as_ref()
    }

    /// Hands `run` a meter, and reports the verdict with the profile, if one is wanted.
    pub fn around(
        &self,
        netlist: &Netlist<'_>,
        settings: Settings,
        run: impl FnOnce(&mut Meter) -> Result<Verdict>,
    ) -> Result<Report> {
        if self.profile.is_none() {
            return run(&mut Meter::at_limit(netlist, settings)).map(Report::from);
        }
        let mut profiler = Profiler::new(netlist, settings);
        let mut report = Report::from(run(&mut profiler.meter)?);
        let profile = profiler.finish();
        if let Some(file) = self.file() {
            replace_file(file, |out| profile.annotations().write(out))?;
        }
        report.text += &format!("\n{profile}");
        report.json["profile"] = profile.json();
        Ok(report)
    }
}
