//! `handshake.bufProps`: what the user asks of the buffers before each operand of an op.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;

use crate::ir::contract::{Rule, ensure};
use crate::ir::{Attr, Op};

/// The constraints on one channel. The fields are those of Dynamatic's back-annotation JSON.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Properties {
    pub minimum_trans: u32,
    pub maximum_trans: Option<u32>,
    pub minimum_opaque: u32,
    pub maximum_opaque: Option<u32>,
    pub minimum_slots: u32,
    input_delay: f64,
    output_delay: f64,
    unbuf_delay: f64,
}

impl Properties {
    pub const ATTR: &'static str = "handshake.bufProps";

    /// Those that an op has, by operand. Each entry of the text runs from its quoted key to the next.
    pub fn of(op: Op<'_>) -> Rule<BTreeMap<u32, Self>> {
        let text = match op.attr(Self::ATTR) {
            None => return Ok(BTreeMap::new()),
            Some(Attr::Opaque(text)) => text,
            Some(_) => return Err(format!("`{}` must be a `#handshake<bufProps{{...}}>`", Self::ATTR)),
        };
        let entry = |pair: &[&str]| {
            let operand = pair[0].parse().ok().filter(|&operand| (operand as usize) < op.operands().len());
            let entry = operand
                .ok_or("names no operand".to_owned())
                .and_then(|at| Ok((at, Self::parse(pair.get(1).unwrap_or(&""))?)));
            entry.map_err(|cause| format!("entry {:?} of `{}` {cause}", pair[0], Self::ATTR))
        };
        text.split('"').skip(1).collect::<Vec<_>>().chunks(2).map(entry).collect()
    }

    /// The attribute that holds these.
    pub fn attr(by_operand: &BTreeMap<u32, Self>) -> Attr {
        let entries: Vec<_> =
            by_operand.iter().map(|(operand, own)| format!("\"{operand}\": {own}")).collect();
        Attr::Opaque(format!("#handshake<bufProps{{{}}}>", entries.join(", ")).into())
    }

    /// In ns: before the channel's buffers, after them, and without any.
    pub fn delays(self) -> [f64; 3] {
        [self.input_delay, self.output_delay, self.unbuf_delay]
    }

    pub fn check(self) -> Rule {
        let room = self.maximum_trans.zip(self.maximum_opaque).map(|(a, b)| a.saturating_add(b));
        let mut ranges = self.ranges().into_iter().chain([(self.minimum_slots, room)]);
        ensure!(
            ranges.all(|(least, most)| most.is_none_or(|most| least <= most)),
            "has a minimum above its maximum"
        );
        Ok(())
    }

    fn ranges(self) -> [(u32, Option<u32>); 2] {
        [(self.minimum_trans, self.maximum_trans), (self.minimum_opaque, self.maximum_opaque)]
    }

    fn parse(entry: &str) -> Rule<Self> {
        let fields = entry.split(|letter: char| ",:[]()}>".contains(letter)).map(str::trim);
        let numbers: Option<Vec<f64>> = fields
            .filter(|field| !field.is_empty())
            .map(|field| field.parse().ok().filter(|&n| n >= 0.0))
            .collect();
        let Some(&[trans, most_trans, opaque, most_opaque, slots, input_delay, output_delay, unbuf_delay]) =
            numbers.as_deref()
        else {
            return Err("is not of the form `[0,inf], [0,inf], 0, 0.0, 0.0, 0.0`".into());
        };
        let most = |bound: f64| bound.is_finite().then_some(bound as u32);
        let parsed = Self {
            minimum_trans: trans as u32,
            maximum_trans: most(most_trans),
            minimum_opaque: opaque as u32,
            maximum_opaque: most(most_opaque),
            minimum_slots: slots as u32,
            input_delay,
            output_delay,
            unbuf_delay,
        };
        parsed.check().map(|()| parsed)
    }
}

impl fmt::Display for Properties {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (least, most) in self.ranges() {
            write!(f, "[{least},{}], ", most.map_or("inf".into(), |most| most.to_string()))?;
        }
        write!(f, "{}", self.minimum_slots)?;
        self.delays().iter().try_for_each(|delay| write!(f, ", {delay:.6}"))
    }
}
