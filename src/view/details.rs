//! What the page says of a chosen op.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;

use super::Facts;
use super::overlay::{Overlay, Theme, cells};
use super::sheet::{Sheet, shorten};
use crate::diagnostic::{Source, printable};
use crate::ir::Op;
use crate::timing::Count;
use crate::verilog::Rtl;

/// The longest line of source or IR that is shown whole.
const LONGEST_LINE: usize = 1000;
const SOURCE_EXTENSIONS: [&str; 5] = ["c", "h", "cc", "cpp", "hpp"];

#[derive(Serialize)]
pub(super) struct Details<'a> {
    name: &'a str,
    kind: &'a str,
    group: usize,
    /// Headings, each with a line of code.
    code: Vec<(String, String)>,
    figures: Vec<(String, String)>,
}

pub(super) fn all<'a>(sheet: &'a Sheet<'_>, facts: &Facts<'_>, overlays: &'a [Overlay]) -> Vec<Details<'a>> {
    let (netlist, module) = (sheet.netlist, sheet.netlist.module());
    // Ops that cannot be built can still be drawn.
    let rtl = Rtl::new(netlist).ok();
    let mut lines = Lines { input: facts.input, files: HashMap::default() };
    let mut all = Vec::new();
    for (position, symbol) in sheet.ops.iter().enumerate() {
        let figure = |theme: Theme| overlays[theme as usize].ops.get(position).map(|paint| &paint.figure);
        let (op, mut code, mut figures) = (netlist.op(symbol.node), Vec::new(), Vec::new());
        figures.extend(figure(Theme::Slack).map(|slack| ("slack".into(), slack.clone())));
        if let Some(op) = op {
            code.extend(module.place(op.location()).map(|place| (format!("Source, {place}"), lines.of(op))));
            code.push(("IR".into(), shorten(crate::mlir::print_op(op).trim(), LONGEST_LINE)));
            code.extend(rtl.as_ref().map(|rtl| {
                let instances = netlist.instances(netlist.scope_of(symbol.node)).into_iter().chain([op.id()]);
                let path: Vec<_> =
                    [rtl.top()].into_iter().chain(instances.map(|op| rtl.names().instance(op))).collect();
                ("Verilog instance".into(), path.join("."))
            }));
            let shape = op.shape();
            let counts = [("latency", shape.latency), ("slots", shape.capacity)]
                .map(|(what, count)| (what, Some(count.into()).filter(|&count| count > 0)));
            let profiled = [
                ("peak occupancy", Count::Peak),
                ("iterations", Count::LoopIterations),
                ("reads", Count::Reads("memref")),
                ("writes", Count::Writes("memref")),
            ];
            let counts = counts.into_iter().chain(profiled.map(|(what, key)| (what, key.on(op))));
            let counts =
                counts.filter_map(|(what, count)| Some((what, count?))).chain(cells(netlist, symbol.node));
            figures.extend(counts.map(|(what, count)| (printable(what), count.to_string())));
        }
        let kind = op
            .map(|op| op.kind().short_name())
            .or(figure(Theme::Kinds).map(String::as_str))
            .unwrap_or_default();
        all.push(Details { name: &symbol.name, kind, group: symbol.group, code, figures });
    }
    all
}

/// Finds lines of source.
struct Lines<'a> {
    input: Option<&'a Path>,
    files: HashMap<Arc<str>, Vec<String>>,
}

impl Lines<'_> {
    /// The line that an op came from, in the original program if it names one. Empty if that cannot be read.
    fn of(&mut self, op: Op<'_>) -> String {
        let line = match (&op.location().origin, &op.module().source, op.location().span) {
            (Some(origin), ..) => {
                let read = || {
                    Some(read_beside(self.input?, &origin.file)?.text().lines().map(String::from).collect())
                };
                let lines =
                    self.files.entry(origin.file.clone()).or_insert_with(|| read().unwrap_or_default());
                lines.get((origin.line as usize).wrapping_sub(1)).map(String::as_str)
            }
            (None, Some(source), Some(span)) => {
                let text = source.text();
                let start =
                    text[..text.floor_char_boundary(span.range().start)].rfind('\n').map_or(0, |end| end + 1);
                text[start..text.floor_char_boundary(start + 4 * LONGEST_LINE)].lines().next()
            }
            _ => None,
        };
        shorten(line.unwrap_or_default().trim(), LONGEST_LINE)
    }
}

/// IR may name any file, and a page is made to be passed on: only C in the input's own folder is read.
fn read_beside(input: &Path, file: &str) -> Option<Arc<Source>> {
    let folder = input.canonicalize().ok()?.parent()?.to_owned();
    let candidates = [file.into(), folder.join(file), folder.join(Path::new(file).file_name()?)];
    let is_source = |path: &Path| {
        path.extension().is_some_and(|extension| SOURCE_EXTENSIONS.iter().any(|known| extension == *known))
    };
    let mut found = candidates.into_iter().filter_map(|path| path.canonicalize().ok());
    Source::read(&found.find(|path| path.starts_with(&folder) && path.is_file() && is_source(path))?).ok()
}
