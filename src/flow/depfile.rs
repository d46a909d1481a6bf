//! The files that a design was made from, as a rule for Make or Ninja.

use std::path::Path;

use super::Design;
use crate::diagnostic::{Error, Result, quoted};
use crate::output::replace_file;

impl Design {
    /// Writes a rule by which `target` depends on every file that was read.
    pub(crate) fn write_depfile(&self, file: &Path, target: &Path) -> Result<()> {
        let inputs: Vec<_> = self.inputs.iter().map(|input| escaped(input)).collect::<Result<_>>()?;
        let mut text = format!("{}: {}\n", escaped(target)?, inputs.join(" \\\n  "));
        // With a rule of its own, a header may be deleted without stopping Make.
        text.extend(inputs.iter().skip(1).map(|input| format!("\n{input}:\n")));
        replace_file(file, |out| out.write_all(text.as_bytes()))
    }
}

/// The two programs agree on no way to write the other special characters, and Make would act on some.
fn escaped(path: &Path) -> Result<String> {
    match path.to_str().filter(|text| !text.contains(|c: char| c.is_control() || ";=|%*?\\".contains(c))) {
        Some(text) => Ok(text.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#").replace(':', "\\:")),
        None => Err(Error::new(format!("a dependency file cannot name {}", quoted(&path.to_string_lossy())))),
    }
}
