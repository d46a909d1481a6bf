//! Counting cells.

use std::collections::BTreeMap;
use std::iter::Sum;

use serde::Serialize;

use super::cells::Cells;
use crate::verilog::Rtl;

/// What a circuit takes of a device. Carry cells and LUT RAM count as the LUTs that they occupy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Area {
    /// Look-up tables.
    pub luts: u64,
    /// Flip-flops.
    pub ffs: u64,
    /// Multiplier blocks.
    pub dsps: u64,
    /// Block RAMs.
    pub brams: u64,
}

impl Area {
    fn of_cell(kind: &str) -> Self {
        let none = Self::default();
        match kind {
            "TRELLIS_DPR16X4" => Self { luts: 6, ..none },
            "RAM32M" | "RAM64M" | "RAM128X1D" | "RAM256X1S" => Self { luts: 4, ..none },
            "CCU2C" | "RAM32X1D" | "RAM64X1D" | "RAM128X1S" => Self { luts: 2, ..none },
            "LUT1" | "LUT2" | "LUT3" | "LUT4" | "LUT5" | "LUT6" | "SB_LUT4" | "INV" | "SRL16E"
            | "SRLC32E" | "RAM32X1S" | "RAM64X1S" => Self { luts: 1, ..none },
            "TRELLIS_FF" | "FDRE" | "FDSE" | "FDCE" | "FDPE" => Self { ffs: 1, ..none },
            "MULT18X18D" | "DSP48E1" => Self { dsps: 1, ..none },
            "DP16KD" | "PDPW16KD" | "SB_RAM40_4K" | "RAMB18E1" | "RAMB36E1" => Self { brams: 1, ..none },
            _ => Self { ffs: kind.starts_with("SB_DFF").into(), ..none },
        }
    }

    pub(super) fn counts(self) -> BTreeMap<String, u64> {
        let counts = [("luts", self.luts), ("ffs", self.ffs), ("dsps", self.dsps), ("brams", self.brams)];
        counts.into_iter().filter(|count| count.1 > 0).map(|(name, count)| (name.into(), count)).collect()
    }
}

impl Sum for Area {
    fn sum<I: Iterator<Item = Self>>(areas: I) -> Self {
        areas.fold(Self::default(), |a, b| Self {
            luts: a.luts + b.luts,
            ffs: a.ffs + b.ffs,
            dsps: a.dsps + b.dsps,
            brams: a.brams + b.brams,
        })
    }
}

/// The whole area, and that of the cells which are in one op.
pub(super) fn of_flattened(flat: &Cells, rtl: &Rtl<'_>) -> (Area, BTreeMap<String, Area>) {
    let areas = || flat.iter().map(|(_, cell)| Area::of_cell(&cell.kind));
    let mut by_op = BTreeMap::<String, Area>::new();
    for (area, place) in areas().zip(flat.places(rtl)) {
        if let Some(op) = place.last() {
            let total = by_op.entry(op.label().into()).or_default();
            *total = [*total, area].into_iter().sum();
        }
    }
    (areas().sum(), by_op)
}

/// Brings the ops' LUTs up to `luts` in all. Each gets a part of the rest by how many more it has when alone.
pub(super) fn share_out(
    by_op: &mut BTreeMap<String, Area>,
    luts: u64,
    modules: &BTreeMap<String, Cells>,
    rtl: &Rtl<'_>,
) {
    let (netlist, mut weights) = (rtl.netlist(), BTreeMap::<&str, u64>::new());
    let instances: BTreeMap<_, _> = modules
        .iter()
        .flat_map(|(module, cells)| cells.iter().map(move |(name, cell)| ((module.as_str(), name), cell)))
        .collect();
    for (_, op) in netlist.units() {
        let cell =
            instances.get(&(rtl.names().interface(op.func()).module.as_str(), rtl.names().instance(op.id())));
        *weights.entry(op.label()).or_default() += cell.map_or(0, |cell| luts_in(&cell.kind, modules));
    }
    for (name, weight) in &mut weights {
        *weight = weight.saturating_sub(by_op.get(*name).map_or(0, |area| area.luts));
    }
    let merged = luts - by_op.values().map(|area| area.luts).sum::<u64>();
    let (whole, mut so_far) = (weights.values().sum::<u64>(), 0);
    for (name, weight) in weights.into_iter().filter(|&(_, weight)| weight > 0) {
        // Rounding the running total keeps the sum exact.
        by_op.entry(name.into()).or_default().luts +=
            merged * (so_far + weight) / whole - merged * so_far / whole;
        so_far += weight;
    }
}

/// The LUTs of a cell, or of a module and those inside it.
fn luts_in(kind: &str, modules: &BTreeMap<String, Cells>) -> u64 {
    let (mut luts, mut waiting) = (0, vec![kind]);
    while let Some(kind) = waiting.pop() {
        luts += Area::of_cell(kind).luts;
        waiting
            .extend(modules.get(kind).into_iter().flat_map(Cells::iter).map(|(_, cell)| cell.kind.as_str()));
    }
    luts
}
