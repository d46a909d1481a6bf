//! OpenSTA's `report_checks` and Vivado's `report_timing`: tables with a running time and a pin on each row.

use std::sync::Arc;

use super::{CellPath, Format, Report};
use crate::diagnostic::{Diagnostic, Result, Source};

pub(super) fn read(source: &Arc<Source>, report: &mut Report) -> Result<()> {
    let (text, is_vivado) = (source.text(), report.format == Format::Vivado);
    report.design = field(text, "| Design").map(String::from);
    let heads: &[&str] = if is_vivado { &["Slack (", "Slack:"] } else { &["Startpoint:"] };
    let mut starts: Vec<_> = heads.iter().flat_map(|head| text.match_indices(head)).map(|at| at.0).collect();
    starts.sort_unstable();
    for (&start, &end) in starts.iter().zip(starts.iter().skip(1).chain([&text.len()])) {
        let block = &text[start..end];
        let is_setup = field(block, "Path Type").is_none_or(|kind| matches!(kind, "max" | "Setup"));
        let is_path = !is_vivado || field(block, "Source").is_some();
        if is_setup && is_path {
            let path = if is_vivado { vivado(block, report) } else { open_sta(block, report) };
            let cause = "this path is cut short, or lacks its table of cells";
            report.paths.push(path.ok_or_else(|| Diagnostic::new(cause).at(source, start..end))?);
        }
    }
    Ok(())
}

fn vivado(block: &str, report: &mut Report) -> Option<CellPath> {
    let mut path = rows(block, field(block, "Source")?, field(block, "Destination")?, report)?;
    let time = |key| number(field(block, key)?.trim_end_matches("ns"));
    if let (Some(required), Some(slack)) = (time("Requirement"), time("Slack")) {
        path.setup = required - slack - path.delay();
    }
    Some(path)
}

fn open_sta(block: &str, report: &mut Report) -> Option<CellPath> {
    let (arriving, required) = block.split_once("data arrival time")?;
    let mut path = rows(arriving, field(block, "Startpoint")?, field(block, "Endpoint")?, report)?;
    let time_of = |text: &str, label| text.lines().find(|line| line.contains(label)).and_then(time);
    if required.contains("data required time") {
        let period = time_of(required, " edge)")? - time_of(&arriving[arriving.find("---")?..], " edge)")?;
        path.setup = period - time_of(required, "slack")? - path.delay();
    }
    Some(path)
}

/// The rows from the pin or cell `from` to `to`. Those of the clock's way there come before.
fn rows(block: &str, from: &str, to: &str, report: &mut Report) -> Option<CellPath> {
    let (mut path, mut now, mut has_arrived) = (CellPath::default(), 0.0, false);
    for line in block.lines() {
        let pin = line.split_whitespace().skip_while(|word| !matches!(*word, "^" | "v" | "r" | "f")).nth(1);
        let cell = pin.map(|pin| pin.rsplit_once('/').map_or(pin, |(cell, _)| cell));
        let is = |name| pin == Some(name) || cell == Some(name);
        let before = now;
        now = time(line).unwrap_or(before);
        if path.hops.is_empty() {
            path.extend(cell.filter(|_| is(from)).map(|cell| report.cell(cell)), 0.0);
            continue;
        }
        path.extend(cell.map(|cell| report.cell(cell)), now - before);
        // OpenSTA names cells and not pins, so a path may seem to end at its own start.
        has_arrived = is(to) || has_arrived && cell.is_none();
        if pin == Some(to) {
            break;
        }
    }
    has_arrived.then_some(path)
}

/// The running time of a row, which is its last number. The row of a net in OpenSTA has a load there instead.
fn time(line: &str) -> Option<f64> {
    let mut words = line.split_whitespace().rev().filter(|word| word.contains('.'));
    words.find_map(number).filter(|_| !line.contains("(net)"))
}

fn number(word: &str) -> Option<f64> {
    word.parse().ok().filter(|number: &f64| number.is_finite())
}

/// The first word after the colon, on the first line that starts with `key`.
fn field<'t>(text: &'t str, key: &str) -> Option<&'t str> {
    let line = text.lines().find(|line| line.trim_start().starts_with(key))?;
    line.split_once(':')?.1.split_whitespace().next()
}
