//! The longest paths through a netlist of cells, between its registers.

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use super::{CellPath, MAX_PATHS};

#[derive(Default)]
pub(super) struct Pin {
    cell: usize,
    pub is_clock: bool,
    pub setup: Option<f64>,
}

#[derive(Default)]
pub(super) struct PinGraph {
    pub pins: Vec<Pin>,
    numbers: HashMap<(usize, String), usize>,
    arcs: Vec<(usize, usize, f64)>,
}

/// The longest way between a pin and a clock edge, and the next pin and delay along it.
#[derive(Clone, Copy)]
struct Way {
    length: f64,
    next: Option<(usize, f64)>,
}

impl PinGraph {
    pub fn pin(&mut self, cell: usize, name: &str) -> usize {
        *self.numbers.entry((cell, name.into())).or_insert_with(|| {
            self.pins.push(Pin { cell, is_clock: name == "CLK", setup: None });
            self.pins.len() - 1
        })
    }

    pub fn connect(&mut self, from: usize, to: usize, delay: f64) {
        self.arcs.push((from, to, delay));
    }

    /// The worst path through each instance, and the worst that ends in it. None if there is a loop.
    pub fn worst_paths(&self, cells: &IndexSet<String>) -> Option<Vec<CellPath>> {
        let [before, after] = self.ways()?;
        let mut worst = IndexMap::<(&str, bool), (f64, usize)>::new();
        for (number, pin) in self.pins.iter().enumerate() {
            let instance = cells[pin.cell].rsplit_once(['.', '/']).map_or("", |(instance, _)| instance);
            for (ends_here, rest) in [(true, pin.setup), (false, Some(after[number].length))] {
                let length = before[number].length + rest.unwrap_or(f64::NEG_INFINITY);
                if length > worst.get(&(instance, ends_here)).map_or(f64::NEG_INFINITY, |best| best.0) {
                    worst.insert((instance, ends_here), (length, number));
                }
            }
        }
        let mut paths = IndexMap::<Vec<usize>, CellPath>::new();
        let mut is_passed = vec![false; self.pins.len()];
        worst.sort_by(|_, a, _, b| b.0.total_cmp(&a.0));
        for ((_, ends_here), (_, through)) in worst {
            // The first path through a pin is its worst.
            if paths.len() == MAX_PATHS || !ends_here && is_passed[through] {
                continue;
            }
            let walk = |ways: &[Way]| -> Vec<usize> {
                std::iter::successors(Some(through), |&pin| Some(ways[pin].next?.0)).collect()
            };
            let delay_of = |way: Way| way.next.map_or(0.0, |next| next.1);
            let mut steps: Vec<_> =
                walk(&before).into_iter().rev().map(|pin| (pin, delay_of(before[pin]))).collect();
            if !ends_here {
                steps.extend(walk(&after).into_iter().filter_map(|pin| after[pin].next));
            }
            steps.iter().for_each(|step| is_passed[step.0] = true);
            paths.entry(steps.iter().map(|step| step.0).collect()).or_insert_with(|| self.path(&steps));
        }
        Some(paths.into_values().collect())
    }

    /// Each step is a pin and the delay into it. A net's delay goes to its driver.
    fn path(&self, steps: &[(usize, f64)]) -> CellPath {
        let mut path = CellPath::default();
        for &(pin, delay) in steps {
            path.extend(None, delay);
            path.extend(Some(self.pins[pin].cell), 0.0);
            path.setup = self.pins[pin].setup.unwrap_or(0.0);
        }
        path
    }

    /// For each pin, the way back to a clock and the way on to a setup check. The clock is taken to have no skew.
    fn ways(&self) -> Option<[Vec<Way>; 2]> {
        let mut graph = DiGraph::<(), f64>::new();
        self.pins.iter().for_each(|_| _ = graph.add_node(()));
        for &(from, to, delay) in self.arcs.iter().filter(|arc| !self.pins[arc.1].is_clock) {
            graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), delay);
        }
        let order = petgraph::algo::toposort(&graph, None).ok()?;
        let way = |length: Option<f64>| Way { length: length.unwrap_or(f64::NEG_INFINITY), next: None };
        let mut before: Vec<_> = self.pins.iter().map(|pin| way(pin.is_clock.then_some(0.0))).collect();
        let mut after: Vec<_> = self.pins.iter().map(|pin| way(pin.setup)).collect();
        let lengthen = |ways: &mut [Way], pin: NodeIndex, next: NodeIndex, delay: f64| {
            let length = ways[next.index()].length + delay;
            if length > ways[pin.index()].length {
                ways[pin.index()] = Way { length, next: Some((next.index(), delay)) };
            }
        };
        for arc in order.iter().flat_map(|&pin| graph.edges(pin)) {
            lengthen(&mut before, arc.target(), arc.source(), *arc.weight());
        }
        for arc in order.iter().rev().flat_map(|&pin| graph.edges(pin)) {
            lengthen(&mut after, arc.source(), arc.target(), *arc.weight());
        }
        Some([before, after])
    }
}
