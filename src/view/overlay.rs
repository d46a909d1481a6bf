//! The ways to colour a sheet.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;
use serde::Serialize;
use smol_str::SmolStr;

use super::Facts;
use super::sheet::{Sheet, Symbol, shorten};
use crate::diagnostic::{Result, printable};
use crate::dialect::arith::constant_of;
use crate::dialect::sync::{EnterOp, FanoutOp, RegisterOp, RunOp, SliceOp, StepOp};
use crate::ir::Op;
use crate::ir::contract::{Firing, Side};
use crate::netlist::{ChannelId, Netlist, NodeId};
use crate::sim::{Status, Traffic, show};
use crate::timing::{Annotations, Count, Timing};

/// From none to most. Black text can be read on all of them.
const HEAT: [&str; 6] = ["#ffffff", "#fff3c4", "#ffdd8a", "#ffb86b", "#ff9166", "#f86a62"];
const WIRE_HEAT: [&str; 6] = ["#9aa5b1", "#c9b458", "#e0a326", "#e87d1e", "#e0532a", "#c81e28"];
const MARK: &str = "#c81e28";
const FAINT: &str = "#c3cad3";
/// How many ops an overlay lists.
const MOST_RANKED: usize = 12;

/// What the colours mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    /// What each op is for
    Kinds,
    /// Where tokens wait, from a run or a profile
    Stalls,
    /// Slack, and the critical path
    Slack,
    /// Cells, from the annotations of `synth`
    Area,
    /// Who waits for whom in a run that did not finish
    Deadlock,
}

#[derive(Clone, Serialize)]
pub(super) struct Paint {
    pub fill: &'static str,
    /// The line below the name.
    pub figure: String,
    pub is_marked: bool,
}

#[derive(Clone, Default, Serialize)]
pub(super) struct Stroke {
    /// Empty for the usual colour.
    pub colour: &'static str,
    pub width: f64,
    pub is_marked: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub figure: String,
}

#[derive(Serialize)]
pub(super) struct Overlay {
    theme: Theme,
    /// How to get its figures, if there are none.
    pub missing: Option<&'static str>,
    pub legend: Option<String>,
    /// Colours and what they stand for.
    key: Vec<(&'static str, &'static str)>,
    summary: Vec<String>,
    /// The positions of the ops that matter most.
    ranking: Vec<usize>,
    pub ops: Vec<Paint>,
    pub wires: Vec<Stroke>,
}

/// In the order of [`Theme`].
pub(super) fn all(sheet: &Sheet<'_>, facts: &Facts<'_>) -> Result<Vec<Overlay>> {
    Ok(vec![
        kinds(sheet),
        stalls(sheet, facts).unwrap_or_else(|| {
            Overlay::missing(
                Theme::Stalls,
                "give `view` data to run with, or --annotations with a profile from `sim --profile`",
            )
        }),
        slack(sheet, facts)?,
        area(sheet).unwrap_or_else(|| {
            Overlay::missing(Theme::Area, "give `view` --annotations with the file that `synth` writes")
        }),
        deadlock(sheet, facts).unwrap_or_else(|| {
            Overlay::missing(Theme::Deadlock, "give `view` data with which the circuit hangs")
        }),
    ])
}

impl Overlay {
    fn missing(theme: Theme, hint: &'static str) -> Self {
        let (legend, key, summary, ranking, ops, wires) = Default::default();
        Self { theme, missing: Some(hint), legend, key, summary, ranking, ops, wires }
    }

    fn new(
        theme: Theme,
        sheet: &Sheet<'_>,
        paint: impl Fn(&Symbol) -> Paint,
        stroke: impl Fn(ChannelId) -> Stroke,
    ) -> Self {
        let (ops, wires) = (
            sheet.ops.iter().map(paint).collect(),
            sheet.wires.iter().map(|wire| stroke(wire.channel)).collect(),
        );
        Self { missing: None, ops, wires, ..Self::missing(theme, "") }
    }

    fn scaled(self, legend: &str, least: &'static str, most: &'static str) -> Self {
        let key = HEAT.into_iter().zip([least, "", "", "", "", most]).collect();
        Self { legend: Some(legend.into()), key, ..self }
    }
}

impl Stroke {
    fn plain(colour: &'static str) -> Self {
        Self { colour, width: 1.1, ..Self::default() }
    }

    fn marked(is_marked: bool) -> Self {
        if is_marked { Self { width: 2.6, is_marked, ..Self::plain(MARK) } } else { Self::plain(FAINT) }
    }
}

/// The step of a scale that a share from 0 to 1 falls in.
fn step(share: f64) -> usize {
    (share.clamp(0.0, 1.0) * (HEAT.len() - 1) as f64).round() as usize
}

fn top(sheet: &Sheet<'_>, weight: impl Fn(NodeId) -> u64) -> Vec<usize> {
    let mut ranking: Vec<_> =
        (0..sheet.ops.len()).filter(|&position| weight(sheet.ops[position].node) > 0).collect();
    ranking.sort_by_cached_key(|&position| Reverse(weight(sheet.ops[position].node)));
    ranking.into_iter().take(MOST_RANKED).collect()
}

fn kinds(sheet: &Sheet<'_>) -> Overlay {
    const KEY: [(&str, &str); 6] = [
        ("#cfe3fb", "computes"),
        ("#fde9b8", "steers"),
        ("#d3efd6", "buffers"),
        ("#e6daf7", "memory"),
        ("#eef0f3", "copies"),
        ("#ffffff", "ends"),
    ];
    let netlist = sheet.netlist;
    let paint = |symbol: &Symbol| {
        let class = netlist.op(symbol.node).map_or(5, |op| match &(op.kind().lanes)(op)[..] {
            _ if op.operands().is_empty() || op.results().len() == 0 || value_of(op).is_some() => 5,
            _ if sheet.groups[symbol.group].class == "memories" || symbol.memory.is_some() => 3,
            _ if op.is::<RegisterOp>() => 2,
            _ if op.is::<FanoutOp>() || op.is::<SliceOp>() => 4,
            _ if op.is::<StepOp>() || op.is::<EnterOp>() || op.is::<RunOp>() => 1,
            [lane] if matches!(lane.firing, Firing::Branch | Firing::Mux | Firing::Merge) => 1,
            [lane] if op.shape().capacity > 0 && (lane.firing == Firing::Copy || lane.is_primed) => 2,
            [lane] if lane.firing != Firing::Join => 4,
            _ => 0,
        });
        Paint { fill: KEY[class].0, figure: caption(netlist, symbol), is_marked: false }
    };
    Overlay { key: KEY.into(), ..Overlay::new(Theme::Kinds, sheet, paint, |_| Stroke::plain("")) }
}

fn value_of(op: Op<'_>) -> Option<String> {
    let result = op.results().next().filter(|_| op.operand_types().all(|ty| ty.width() == 0))?;
    Some(show(&constant_of(op.module(), result)?, op.result_type(0)))
}

/// An op's kind, and the one thing about it that a reader wants first.
fn caption(netlist: &Netlist<'_>, &Symbol { node, memory, .. }: &Symbol) -> String {
    let Some(op) = netlist.op(node) else {
        return if matches!(netlist.graph()[node].kind, crate::netlist::NodeKind::Argument(_)) {
            "argument"
        } else {
            "result"
        }
        .into();
    };
    let (kind, shape) = (op.kind().mnemonic(), op.shape());
    let is_buffer =
        matches!(&(op.kind().lanes)(op)[..], [lane] if lane.firing == Firing::Copy && shape.capacity > 0);
    let text = match (value_of(op), memory) {
        (Some(value), _) => format!("= {value}"),
        (_, Some(memory)) => format!("{kind} {}", printable(netlist.name(memory))),
        _ if is_buffer => match (shape.capacity, shape.latency) {
            (1, 0) => "1 slot".into(),
            (1, _) => "register".into(),
            (slots, _) => format!("{slots} slots"),
        },
        _ if op.count(Op::LATENCY) > Some(1) => format!("{kind}, {} cycles", shape.latency),
        _ => kind.into(),
    };
    shorten(&text, 24)
}

/// A channel's profile and the cycles that it covers, from either end.
fn traffic(netlist: &Netlist<'_>, channel: ChannelId, ports: &[SmolStr; 2]) -> Option<(Traffic, u64)> {
    <[_; 2]>::from(netlist.ends(channel)).into_iter().zip(ports).find_map(|(node, port)| {
        let op = netlist.op(node)?;
        let [transfers, stalled, starved] =
            [Count::Transfers, Count::Stalled, Count::Starved].map(|key| key(port).on(op));
        Some((
            Traffic { transfers: transfers?, stalled: stalled?, starved: starved? },
            Count::Cycles.on(op)?.max(1),
        ))
    })
}

fn stalls(sheet: &Sheet<'_>, facts: &Facts<'_>) -> Option<Overlay> {
    let (netlist, free) = (sheet.netlist, sheet.netlist.free_running());
    let known: Vec<_> = netlist
        .graph()
        .edge_indices()
        .zip(netlist.port_names())
        .map(|(channel, ports)| traffic(netlist, channel, &ports))
        .collect();
    let working =
        |channel: ChannelId| known.get(channel.index()).copied().flatten().filter(|_| !free[channel.index()]);
    let busiest = netlist
        .graph()
        .edge_indices()
        .filter_map(working)
        .map(|(traffic, _)| traffic.transfers.max(1))
        .max()?;
    let share = |(traffic, cycles): (Traffic, u64)| traffic.stalled as f64 / cycles as f64;
    // A token of an outer loop waits for every inner iteration, and holds nothing up.
    let is_busy = |(traffic, _): &(Traffic, u64)| traffic.transfers.saturating_mul(8) >= busiest;
    let worst = |node, side| {
        netlist
            .pins(node, side)
            .iter()
            .filter_map(|&channel| working(channel).filter(is_busy))
            .map(share)
            .fold(0.0, f64::max)
    };
    let own = |node| (worst(node, Side::Operand) - worst(node, Side::Result)).max(0.0);
    let paint = |symbol: &Symbol| {
        let share = own(symbol.node);
        let figure =
            if share >= 0.005 { format!("stalls {:.0}%", 100.0 * share) } else { caption(netlist, symbol) };
        Paint { fill: HEAT[step(share)], figure, is_marked: false }
    };
    let stroke = |channel: ChannelId| {
        let figure = known[channel.index()].map(|(Traffic { transfers, stalled, starved }, _)| {
            format!("{transfers} tokens, {stalled} stalled, {starved} starved")
        });
        let stroke = working(channel).map_or(Stroke::plain(FAINT), |measured| Stroke {
            width: 0.8 + (16.0 * (measured.0.transfers as f64 / busiest as f64).sqrt()).round() / 10.0,
            ..Stroke::plain(if is_busy(&measured) { WIRE_HEAT[step(share(measured))] } else { FAINT })
        });
        Stroke { figure: figure.unwrap_or_default(), ..stroke }
    };
    let summary = facts.run.map(|(_, bottleneck)| format!("Bottleneck: {bottleneck}")).into_iter().collect();
    let ranking = top(sheet, |node| (200.0 * own(node)) as u64);
    let overlay = Overlay { summary, ranking, ..Overlay::new(Theme::Stalls, sheet, paint, stroke) };
    Some(overlay.scaled(
        "Red channels stall, red ops begin the stalls; thick channels carry most tokens.",
        "never",
        "always",
    ))
}

fn slack(sheet: &Sheet<'_>, facts: &Facts<'_>) -> Result<Overlay> {
    let timing = Timing::new(sheet.netlist, facts.device)?;
    let (longest, period) = (timing.longest_by_node(), facts.period.unwrap_or(timing.period()));
    let path: Vec<_> =
        timing.worst_paths(1).iter().flat_map(|path| &path.steps).map(|step| step.node).collect();
    let hops: HashSet<_> =
        path.array_windows().flat_map(|&[one, other]| [(one, other), (other, one)]).collect();
    let on_path: indexmap::IndexSet<_> = path.into_iter().collect();
    let paint = |symbol: &Symbol| {
        let delay = longest[symbol.node.index()];
        // Adding zero turns -0.00 into 0.00.
        let figure = format!("{:.2} ns", ((period - delay) * 100.0).round() / 100.0 + 0.0);
        Paint {
            fill: HEAT[step((delay / period).powi(4))],
            figure,
            is_marked: on_path.contains(&symbol.node),
        }
    };
    let stroke = |channel| Stroke::marked(hops.contains(&sheet.netlist.ends(channel)));
    let summary = vec![format!(
        "The critical path takes {:.2} ns. Slack is measured from a period of {period:.2} ns.",
        timing.period()
    )];
    let ranking = on_path.iter().filter_map(|node| sheet.positions[node.index()]).collect();
    let overlay = Overlay { summary, ranking, ..Overlay::new(Theme::Slack, sheet, paint, stroke) };
    Ok(overlay.scaled("Each op's slack; the critical path is in red.", "much", "none"))
}

/// An op's cells by kind.
pub(super) fn cells<'a>(netlist: &Netlist<'a>, node: NodeId) -> impl Iterator<Item = (&'a str, u64)> {
    let counts = netlist.op(node).and_then(|op| op.attr(Annotations::AREA)?.as_dict());
    counts
        .into_iter()
        .flat_map(|counts| counts.iter())
        .filter_map(|(kind, count)| Some((kind, count.as_count().filter(|&count| count > 0)?.into())))
}

fn area(sheet: &Sheet<'_>) -> Option<Overlay> {
    let netlist = sheet.netlist;
    let size = |node| cells(netlist, node).map(|(_, count)| count).sum::<u64>();
    let largest = sheet.ops.iter().map(|symbol| size(symbol.node)).max().filter(|&largest| largest > 0)?;
    let paint = |symbol: &Symbol| {
        let size = size(symbol.node);
        Paint {
            fill: HEAT[step((size as f64 / largest as f64).sqrt())],
            figure: format!("{size} cells"),
            is_marked: false,
        }
    };
    let mut totals = BTreeMap::<_, u64>::new();
    netlist
        .graph()
        .node_indices()
        .flat_map(|node| cells(netlist, node))
        .for_each(|(kind, count)| *totals.entry(kind).or_default() += count);
    let totals: Vec<_> =
        totals.into_iter().map(|(kind, count)| format!("{count} {}", printable(kind))).collect();
    let (summary, ranking) = (vec![format!("In all: {}.", totals.join(", "))], top(sheet, size));
    let overlay =
        Overlay { summary, ranking, ..Overlay::new(Theme::Area, sheet, paint, |_| Stroke::plain(FAINT)) };
    Some(overlay.scaled("Each op's cells, of all kinds together.", "none", "most"))
}

fn deadlock(sheet: &Sheet<'_>, facts: &Facts<'_>) -> Option<Overlay> {
    let (netlist, verdict) =
        (sheet.netlist, facts.run.map(|run| run.0).filter(|verdict| verdict.hang.cause.is_some())?);
    let (hang, ring) = (&verdict.hang, HashSet::from_iter(verdict.hang.ring.iter().copied()));
    let on_ring: indexmap::IndexSet<_> = hang
        .culprits
        .iter()
        .copied()
        .chain(hang.ring.iter().flat_map(|&channel| <[_; 2]>::from(netlist.ends(channel))))
        .collect();
    let (key, legend) = match verdict.status {
        Status::Deadlock => (
            [(HEAT[5], "cause"), (HEAT[2], "waits")],
            "The chain or ring of waits is in red, and the cause in dark red.",
        ),
        _ => (
            [(HEAT[5], "way out"), (HEAT[2], "running")],
            "The channels that still move are in red, and the unused way out in dark red.",
        ),
    };
    let paint = |symbol: &Symbol| {
        let is_marked = on_ring.contains(&symbol.node);
        let fill = if hang.culprits.contains(&symbol.node) {
            key[0].0
        } else if is_marked {
            key[1].0
        } else {
            HEAT[0]
        };
        Paint { fill, figure: caption(netlist, symbol), is_marked }
    };
    let summary =
        verdict.to_string().lines().map(|line| line.strip_prefix("  ").unwrap_or(line).into()).collect();
    let ranking = on_ring.iter().filter_map(|node| sheet.positions[node.index()]).take(MOST_RANKED).collect();
    let overlay =
        Overlay::new(Theme::Deadlock, sheet, paint, |channel| Stroke::marked(ring.contains(&channel)));
    Some(Overlay { legend: Some(legend.into()), key: key.into(), summary, ranking, ..overlay })
}
