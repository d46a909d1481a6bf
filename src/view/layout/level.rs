//! The layout of one group. `dagre` ranks, orders and places its members; the routes keep to the lanes that it leaves.

use std::collections::BTreeMap;

use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};
use foldhash::HashMap;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Item, Point, Rect};

const MARGIN: f64 = 14.0;
/// A route is straight for this far beyond a box, so that its arrow is too.
const STUB: f64 = 4.0;
/// The most members and lane crossings of one group. Beyond that, layout takes many seconds and shows nothing.
const MOST_CROSSINGS: usize = 30_000;
const MOST_MEMBERS: usize = 2_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Member(usize),
    /// The top of the group where a segment begins, and the bottom where it ends.
    Outside,
}

pub(super) struct Segment {
    pub link: usize,
    pub ends: [End; 2],
    pub is_back: bool,
}

#[derive(Default)]
struct Member {
    rect: Rect,
    rank: i32,
    /// For a group, where each link crosses its border.
    gates: Option<HashMap<usize, f64>>,
}

pub(super) struct Level {
    title: Item,
    members: Vec<Member>,
    segments: Vec<Segment>,
    pub size: Point,
    pub routes: Vec<Vec<Point>>,
}

impl Level {
    pub fn new(title: Item) -> Self {
        Self { title, members: Vec::new(), segments: Vec::new(), size: (0.0, 0.0), routes: Vec::new() }
    }

    pub fn add_member(&mut self, &Item { width, height, .. }: &Item) -> usize {
        self.members.push(Member { rect: Rect { width, height, ..Rect::default() }, ..Member::default() });
        self.members.len() - 1
    }

    pub fn add_segment(&mut self, segment: Segment) -> usize {
        self.segments.push(segment);
        self.segments.len() - 1
    }

    /// Gives a member that is a group its size and its gates.
    pub fn fit_member(&mut self, member: usize, (width, height): Point, gates: HashMap<usize, f64>) {
        self.members[member] =
            Member { rect: Rect { width, height, ..Rect::default() }, rank: 0, gates: Some(gates) };
    }

    pub fn rect(&self, member: usize) -> Rect {
        self.members[member].rect
    }

    /// Where each link crosses the border.
    pub fn gates(&self) -> HashMap<usize, f64> {
        let gate = |(segment, route): (&Segment, &Vec<Point>)| match segment.ends {
            [End::Outside, _] => Some((segment.link, route.first()?.0)),
            [_, End::Outside] => Some((segment.link, route.last()?.0)),
            _ => None,
        };
        self.segments.iter().zip(&self.routes).filter_map(gate).collect()
    }

    /// The members, and the segments that run down from one to another.
    fn flow(&self) -> DiGraph<(), usize> {
        let mut graph = DiGraph::new();
        self.members.iter().for_each(|_| _ = graph.add_node(()));
        for (number, segment) in self.segments.iter().enumerate().filter(|(_, segment)| !segment.is_back) {
            if let [End::Member(from), End::Member(to)] = segment.ends {
                graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), number);
            }
        }
        graph
    }

    /// Turns back a segment of every cycle that is left. Returns whether the group is small enough to lay out.
    pub fn prepare(&mut self) -> bool {
        for edge in petgraph::algo::greedy_feedback_arc_set(&self.flow()) {
            self.segments[*edge.weight()].is_back = true;
        }
        let (flow, mut depths) = (self.flow(), vec![0; self.members.len()]);
        for member in petgraph::algo::toposort(&flow, None).unwrap_or_default() {
            flow.neighbors(member)
                .for_each(|next| depths[next.index()] = depths[next.index()].max(depths[member.index()] + 1));
        }
        let bottom = depths.iter().copied().max().unwrap_or(0);
        let span = |segment: &Segment| {
            let depth = |side: usize| {
                if let End::Member(member) = segment.ends[side] { depths[member] } else { side * bottom }
            };
            usize::abs_diff(depth(0), depth(1))
        };
        self.members.len() <= MOST_MEMBERS && self.segments.iter().map(span).sum::<usize>() <= MOST_CROSSINGS
    }

    /// Runs `dagre` on a graph with no cycle: a back segment hangs between two points, below and above its ends.
    fn place(&self) -> Graph<NodeLabel, EdgeLabel> {
        let mut graph =
            Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: false });
        for (number, Member { rect, .. }) in self.members.iter().enumerate() {
            graph.set_node(
                number.to_string(),
                Some(NodeLabel { width: rect.width, height: rect.height, ..NodeLabel::default() }),
            );
        }
        let mut connect = |from: &str, to: &str, name: String, weight| {
            for end in [from, to] {
                if !graph.has_node(end) {
                    graph.set_node(end, Some(NodeLabel::default()));
                }
            }
            let label = EdgeLabel { weight, label_offset: 0.0, ..EdgeLabel::default() };
            graph.set_edge(from, to, Some(label), Some(&name));
        };
        // The borders must lie beyond every member, also those that no segment ties to them.
        let (mut is_tied, mut has_border) = (vec![[false; 2]; self.members.len()], [false; 2]);
        for (number, segment) in self.segments.iter().enumerate() {
            let [from, to] = segment.names();
            if segment.is_back {
                let [high, low] = ["high", "low"].map(|turn| format!("{turn}{number}"));
                for (from, to) in [(&from, &low), (&high, &low), (&high, &to)] {
                    connect(from, to, number.to_string(), 2);
                }
            } else {
                connect(
                    &from,
                    &to,
                    number.to_string(),
                    if segment.ends.contains(&End::Outside) { 2 } else { 6 },
                );
            }
            for (side, end) in segment.ends.into_iter().enumerate() {
                match end {
                    End::Member(member) => is_tied[member][1 - side] |= !segment.is_back,
                    End::Outside => has_border[side] = true,
                }
            }
        }
        for (member, is_tied) in
            is_tied.into_iter().enumerate().map(|(member, is_tied)| (member.to_string(), is_tied))
        {
            let ties = [("top", member.as_str()), (member.as_str(), "bottom")];
            (0..2)
                .filter(|&side| has_border[side] && !is_tied[side])
                .for_each(|side| connect(ties[side].0, ties[side].1, "tie".into(), 1));
        }
        let has_groups = self.members.iter().any(|member| member.gates.is_some());
        let (ranksep, edgesep) = if has_groups { (60.0, 7.0) } else { (30.0, 7.0) };
        dagre::layout(
            &mut graph,
            Some(LayoutOptions { ranksep, edgesep, nodesep: 12.0, ..LayoutOptions::default() }),
        );
        graph
    }

    pub fn arrange(&mut self) {
        if self.members.is_empty() {
            return;
        }
        let graph = self.place();
        // The middle and half the height of each rank that has a member. A route is upright as it passes one.
        let mut bands = BTreeMap::<i32, Point>::new();
        for (number, member) in self.members.iter_mut().enumerate() {
            let Some(&NodeLabel { x: Some(x), y: Some(y), rank: Some(rank), .. }) =
                graph.node(&number.to_string())
            else {
                continue;
            };
            (member.rect.x, member.rect.y, member.rank) =
                (x - member.rect.width / 2.0, y - member.rect.height / 2.0, rank);
            let band = bands.entry(rank).or_insert((y, 0.0));
            band.1 = band.1.max(member.rect.height / 2.0 + STUB);
        }
        let lane = |from: &str, to: &str, number: usize| -> Vec<Point> {
            let points = graph.edge(from, to, Some(&number.to_string())).map_or(&[][..], |edge| &edge.points);
            let [first, last] = [from, to].map(|end| graph.node(end).and_then(|node| node.rank).unwrap_or(0));
            let mut points = points.iter();
            let passed = bands.range(first + 1..last.max(first + 1)).filter_map(|(_, &(y, half))| {
                let x = points.find(|point| (point.y - y).abs() < 0.5)?.x;
                Some([(x, y - half), (x, y + half)])
            });
            passed.flatten().collect()
        };
        let lanes = |(number, segment): (usize, &Segment)| {
            let ([from, to], [high, low]) =
                (segment.names(), ["high", "low"].map(|turn| format!("{turn}{number}")));
            match segment.is_back {
                true => lane(&from, &low, number)
                    .into_iter()
                    .chain(lane(&high, &low, number).into_iter().rev())
                    .chain(lane(&high, &to, number))
                    .collect(),
                false => lane(&from, &to, number),
            }
        };
        self.routes = self.segments.iter().enumerate().map(lanes).collect();
        self.attach(&bands);
        self.frame();
    }

    /// Joins each route to its members: at a group's gate, or spread along a box in an order that does not cross.
    fn attach(&mut self, bands: &BTreeMap<i32, Point>) {
        for side in [0, 1] {
            let mut pins = vec![Vec::new(); self.members.len()];
            for (number, (segment, route)) in self.segments.iter().zip(&self.routes).enumerate() {
                let End::Member(member) = segment.ends[side] else { continue };
                let far = if let End::Member(other) = segment.ends[1 - side] { other } else { member };
                let Member { rect, gates, .. } = &self.members[far];
                let far = rect.x + gates.as_ref().map_or(rect.width / 2.0, |gates| gates[&segment.link]);
                pins[member].push(([route.first(), route.last()][side].map_or(far, |point| point.0), number));
            }
            for (Member { rect, rank, gates }, mut pins) in self.members.iter().zip(pins) {
                pins.sort_by(|a, b| a.0.total_cmp(&b.0));
                let pitch = (rect.width / (pins.len() + 1) as f64).min(18.0);
                for (place, &(_, number)) in pins.iter().enumerate() {
                    let spread = rect.width / 2.0 + pitch * (place as f64 - (pins.len() - 1) as f64 / 2.0);
                    let x =
                        rect.x + gates.as_ref().map_or(spread, |gates| gates[&self.segments[number].link]);
                    let ((middle, half), route) = (bands[rank], &mut self.routes[number]);
                    match side {
                        0 => drop(route.splice(..0, [(x, rect.y + rect.height), (x, middle + half)])),
                        _ => route.extend([(x, middle - half), (x, rect.y)]),
                    }
                }
            }
        }
    }

    /// Moves everything inside the margins and below the title, and leads routes out to the border.
    fn frame(&mut self) {
        let corners = self
            .members
            .iter()
            .flat_map(|Member { rect, .. }| [(rect.x, rect.y), (rect.x + rect.width, rect.y + rect.height)]);
        let extent = |(low, high): (Point, Point), (x, y): Point| {
            ((low.0.min(x), low.1.min(y)), (high.0.max(x), high.1.max(y)))
        };
        let (low, high) = corners
            .chain(self.routes.iter().flatten().copied())
            .fold(((f64::MAX, f64::MAX), (f64::MIN, f64::MIN)), extent);
        let turns = if self.segments.iter().any(|segment| segment.is_back) { MARGIN } else { 0.0 };
        let width = (high.0 - low.0).max(self.title.width) + 2.0 * MARGIN;
        let shift = ((width - low.0 - high.0) / 2.0, self.title.height + turns - low.1);
        self.size = (width, high.1 + shift.1 + turns + MARGIN);
        for Member { rect, .. } in &mut self.members {
            (rect.x, rect.y) = (rect.x + shift.0, rect.y + shift.1);
        }
        for (segment, route) in self.segments.iter().zip(&mut self.routes) {
            route.iter_mut().for_each(|point| *point = (point.0 + shift.0, point.1 + shift.1));
            match segment.ends {
                [End::Outside, _] => route.insert(0, (route[0].0, 0.0)),
                [_, End::Outside] => route.push((route[route.len() - 1].0, self.size.1)),
                _ => {}
            }
        }
    }
}

impl Segment {
    fn names(&self) -> [String; 2] {
        [0, 1].map(|side| match self.ends[side] {
            End::Member(member) => member.to_string(),
            End::Outside => ["top", "bottom"][side].into(),
        })
    }
}
