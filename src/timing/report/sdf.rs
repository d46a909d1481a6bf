//! Standard Delay Format. Each delay is taken at its slowest corner and edge.

use std::sync::Arc;

use super::Report;
use super::pins::PinGraph;
use crate::diagnostic::{Diagnostic, Error, Result, Source};

struct Reader<'s> {
    source: &'s Arc<Source>,
    at: usize,
    /// In ns.
    unit: f64,
    divider: char,
    instance: String,
}

pub(super) fn read(source: &Arc<Source>, report: &mut Report) -> Result<()> {
    let mut reader = Reader { source, at: 0, unit: 1.0, divider: '.', instance: String::new() };
    let (mut graph, mut depth) = (PinGraph::default(), 0_i64);
    while let Some(token) = reader.token() {
        match token {
            "(" if !reader.statement(report, &mut graph)? => depth += 1,
            ")" => depth -= 1,
            _ => {}
        }
    }
    if depth != 0 {
        return Err(reader.error("the parentheses do not balance; is the file cut short?"));
    }
    let cause = format!("{} has a combinational loop", source.name());
    report.paths = graph.worst_paths(&report.cells).ok_or_else(|| Error::new(cause))?;
    Ok(())
}

impl<'s> Reader<'s> {
    /// Reads what follows a `(` to its end if it matters, and says whether it did.
    fn statement(&mut self, report: &mut Report, graph: &mut PinGraph) -> Result<bool> {
        const READ: [&str; 8] =
            ["IOPATH", "INTERCONNECT", "SETUP", "SETUPHOLD", "INSTANCE", "DESIGN", "DIVIDER", "TIMESCALE"];
        let start = self.at;
        let word = self.token().unwrap_or_default();
        let Some(keyword) = READ.into_iter().find(|keyword| keyword.eq_ignore_ascii_case(word)) else {
            self.at = start;
            return Ok(false);
        };
        let arguments = self.arguments()?;
        let words = || arguments.concat().concat();
        match (keyword, &arguments[..]) {
            ("INSTANCE", _) => self.instance = words(),
            // nextpnr calls every design `top`.
            ("DESIGN", _) => report.design = Some(words().replace('"', "")).filter(|name| name != "top"),
            ("DIVIDER", _) => self.divider = words().chars().next().unwrap_or('.'),
            ("TIMESCALE", _) => self.unit = unit(&words()).ok_or_else(|| self.error("unknown time scale"))?,
            ("IOPATH" | "INTERCONNECT", [from, to, delays @ ..]) => {
                let is_edge = from.len() > 1;
                let [from, to] = [from, to].map(|pin| self.pin(pin, report, graph));
                graph.connect(from, to, self.slowest(delays)?);
                graph.pins[from].is_clock |= is_edge && keyword == "IOPATH";
            }
            ("SETUP" | "SETUPHOLD", [data, clock, setup, ..]) => {
                let [data, clock] = [data, clock].map(|pin| self.pin(pin, report, graph));
                let setup = self.slowest(std::slice::from_ref(setup))?;
                graph.pins[clock].is_clock = true;
                graph.pins[data].setup = Some(graph.pins[data].setup.map_or(setup, |other| other.max(setup)));
            }
            _ => return Err(self.error(&format!("this {keyword} lacks a pin or a delay"))),
        }
        Ok(true)
    }

    /// Up to the `)` that ends a statement: each word, and the words of each group.
    fn arguments(&mut self) -> Result<Vec<Vec<&'s str>>> {
        let (mut arguments, mut depth) = (Vec::<Vec<&str>>::new(), 0_usize);
        loop {
            let token = self.token().ok_or_else(|| self.error("the file is cut short"))?;
            if token == ")" && depth == 0 {
                return Ok(arguments);
            } else if depth == 0 {
                arguments.push(Vec::new());
            }
            match token {
                "(" => depth += 1,
                ")" => depth -= 1,
                word => arguments.last_mut().into_iter().for_each(|group| group.push(word)),
            }
        }
    }

    /// The pin that a group such as `(posedge CLK)` ends with.
    fn pin(&self, group: &[&str], report: &mut Report, graph: &mut PinGraph) -> usize {
        let name = group.last().copied().unwrap_or_default();
        let joined = format!("{}{}{name}", self.instance, self.divider);
        let path = joined.trim_start_matches(self.divider).replace('\\', "");
        let (cell, pin) = path.rsplit_once(self.divider).unwrap_or((&path, ""));
        graph.pin(report.cell(cell), pin)
    }

    fn slowest(&self, groups: &[Vec<&str>]) -> Result<f64> {
        let delays = groups.iter().filter(|group| group.first() != Some(&"RETAIN"));
        let mut slowest = None::<f64>;
        for word in delays.flatten().flat_map(|word| word.split(':')).filter(|word| !word.is_empty()) {
            let delay = word.parse().ok().filter(|delay: &f64| delay.is_finite());
            let delay = delay.ok_or_else(|| self.error(&format!("{word:?} is not a delay")))?;
            slowest = Some(slowest.map_or(delay, |other| other.max(delay)));
        }
        Ok(slowest.unwrap_or(0.0) * self.unit)
    }

    fn token(&mut self) -> Option<&'s str> {
        let text = self.source.text();
        let mut rest = text[self.at..].trim_start();
        while let Some(end) = rest.strip_prefix("//").map(|_| "\n").or(rest.strip_prefix("/*").map(|_| "*/"))
        {
            rest = rest.split_once(end).map_or("", |(_, after)| after.trim_start());
        }
        let mut is_escaped = false;
        let mut ends_word = |c: char| {
            let ends = !is_escaped && (c.is_whitespace() || c == '(' || c == ')');
            is_escaped = !is_escaped && c == '\\';
            ends
        };
        let length = match rest.chars().next()? {
            '(' | ')' => 1,
            '"' => rest[1..].find('"').map_or(rest.len(), |end| end + 2),
            _ => rest.find(&mut ends_word).unwrap_or(rest.len()),
        };
        self.at = text.len() - rest.len() + length;
        Some(&rest[..length])
    }

    fn error(&self, cause: &str) -> Error {
        Diagnostic::new(cause).at(self.source, self.at.saturating_sub(1)..self.at).into()
    }
}

/// `100ps` in ns.
fn unit(scale: &str) -> Option<f64> {
    let (count, name) = scale.split_at(scale.find(char::is_alphabetic)?);
    let steps = ["fs", "ps", "ns", "us"].iter().position(|unit| unit.eq_ignore_ascii_case(name))?;
    Some(count.parse::<f64>().ok()? * 1000_f64.powi(steps as i32 - 2))
}
