//! nextpnr's `--report`, which holds one path for each pair of clocks.

use std::sync::Arc;

use serde::Deserialize;

use super::{CellPath, Report};
use crate::diagnostic::{Result, Source};
use crate::timing::json;

#[derive(Deserialize)]
struct File {
    critical_paths: Vec<Critical>,
}

#[derive(Deserialize)]
struct Critical {
    from: String,
    to: String,
    path: Vec<Segment>,
}

/// Its `from` is left unread, since version 0.4 gets the first one wrong.
#[derive(Deserialize)]
struct Segment {
    #[serde(rename = "type")]
    kind: String,
    delay: Delay,
    to: Pin,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Delay {
    One(f64),
    Range(f64, f64),
}

#[derive(Deserialize)]
struct Pin {
    cell: String,
}

pub(super) fn read(source: &Arc<Source>, report: &mut Report) -> Result<()> {
    for Critical { from, to, path: segments } in json::parse::<File>(source)?.critical_paths {
        if from == "<async>" || to == "<async>" || segments.iter().any(|segment| segment.kind == "hold") {
            continue;
        }
        let mut path = CellPath::default();
        for Segment { kind, delay, to } in segments {
            let delay = match delay {
                Delay::One(delay) => delay,
                Delay::Range(least, most) => least.max(most),
            };
            match kind.as_str() {
                "routing" => path.extend(None, delay),
                "clk-skew" | "clk-to-clk" => path.setup += delay,
                "setup" => {
                    path.extend(Some(report.cell(&to.cell)), 0.0);
                    path.setup += delay;
                }
                _ => path.extend(Some(report.cell(&to.cell)), delay),
            }
        }
        report.paths.push(path);
    }
    Ok(())
}
