//! Places nested boxes and routes the links between them, from top to bottom.
//!
//! Each group is laid out alone, with the groups inside it as plain boxes, so the cost follows the largest group and
//! not the whole. A link that crosses a group's border is one segment on each side of it.

mod level;

use std::fmt::Write;

use foldhash::HashMap;
use rayon::prelude::*;

use level::{End, Level, Segment};

/// The layout library recurses along chains of boxes.
const STACK_BYTES: usize = 64 << 20;

pub(super) type Point = (f64, f64);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// A box or a group, in the group `parent`. For a group, the size is that of its title.
#[derive(Clone, Copy)]
pub(super) struct Item {
    pub parent: usize,
    pub width: f64,
    pub height: f64,
}

/// From one box to another.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub from: usize,
    pub to: usize,
    /// Whether it should be drawn against the flow.
    pub is_back: bool,
}

pub(super) struct Layout {
    pub groups: Vec<Rect>,
    pub boxes: Vec<Rect>,
    pub routes: Vec<Vec<Point>>,
}

/// Group 0 is the whole, and every other comes after its parent. Fails with a group that is too tangled to lay out.
pub(super) fn arrange(groups: &[Item], boxes: &[Item], links: &[Link]) -> Result<Layout, usize> {
    let mut levels: Vec<_> = groups.iter().map(|&title| Level::new(title)).collect();
    let mut depths = vec![0; groups.len()];
    (1..groups.len()).for_each(|group| depths[group] = depths[groups[group].parent] + 1);
    let mut join = |item: &Item| levels[item.parent].add_member(item);
    let box_members: Vec<_> = boxes.iter().map(&mut join).collect();
    let group_members: Vec<_> = [0].into_iter().chain(groups[1..].iter().map(join)).collect();

    // Each link's segments, as their groups and their positions there.
    let mut parts = Vec::new();
    for (link, &Link { from, to, is_back }) in links.iter().enumerate() {
        let mut add =
            |group: usize, ends, is_back| (group, levels[group].add_segment(Segment { link, ends, is_back }));
        let mut ends = [from, to].map(|end| (boxes[end].parent, End::Member(box_members[end])));
        let mut sides = [Vec::new(), Vec::new()];
        while ends[0].0 != ends[1].0 {
            let side = usize::from(depths[ends[1].0] > depths[ends[0].0]);
            let (group, end) = ends[side];
            sides[side].push(add(group, [[end, End::Outside], [End::Outside, end]][side], false));
            ends[side] = (groups[group].parent, End::Member(group_members[group]));
        }
        let [mut route, entering] = sides;
        route.push(add(ends[0].0, ends.map(|end| end.1), is_back));
        route.extend(entering.into_iter().rev());
        parts.push(route);
    }
    if let Some(group) = levels.iter_mut().position(|level| !level.prepare()) {
        return Err(group);
    }

    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().map_err(|_| 0usize)?;
    for depth in (0..=depths.iter().copied().max().unwrap_or(0)).rev() {
        let due = levels.par_iter_mut().enumerate().filter(|&(group, _)| depths[group] == depth);
        let done: Vec<(usize, Point, HashMap<usize, f64>)> = pool.install(|| {
            let arrange = |(group, level): (usize, &mut Level)| {
                level.arrange();
                (group, level.size, level.gates())
            };
            due.map(arrange).collect()
        });
        for (group, size, gates) in done.into_iter().filter(|_| depth > 0) {
            levels[groups[group].parent].fit_member(group_members[group], size, gates);
        }
    }

    let (width, height) = levels[0].size;
    let mut layout = Layout {
        groups: vec![Rect { width, height, ..Rect::default() }],
        boxes: Vec::new(),
        routes: Vec::new(),
    };
    let place = |layout: &Layout, parent: usize, member: usize| {
        let (outer, inner) = (layout.groups[parent], levels[parent].rect(member));
        Rect { x: outer.x + inner.x, y: outer.y + inner.y, ..inner }
    };
    for (group, &member) in groups.iter().zip(&group_members).skip(1) {
        layout.groups.push(place(&layout, group.parent, member));
    }
    layout.boxes =
        boxes.iter().zip(box_members).map(|(item, member)| place(&layout, item.parent, member)).collect();
    let points = |(group, segment): (usize, usize)| {
        let outer = layout.groups[group];
        levels[group].routes[segment].iter().map(move |(x, y)| ((outer.x + x).round(), (outer.y + y).round()))
    };
    layout.routes = parts.into_iter().map(|route| route.into_iter().flat_map(points).collect()).collect();
    Ok(layout)
}

/// An SVG path that is upright at each point. Between two points of one height it turns round.
pub(super) fn path(route: &[Point]) -> String {
    let (mut text, mut direction) = (format!("M{} {}", route[0].0, route[0].1), 1.0);
    for (position, &[(x0, y0), (x, y)]) in route.array_windows().enumerate() {
        let goes_on = route.get(position + 2).is_some_and(|next| next.0 == x && next.1 != y);
        match (x0 == x, y0 == y) {
            (true, _) if goes_on => Ok(()),
            (true, _) => write!(text, "V{y}"),
            (false, true) => {
                let turn = y + direction * (6.0 + (x - x0).abs().sqrt()).min(22.0).round();
                direction = -direction;
                write!(text, "C{x0} {turn} {x} {turn} {x} {y}")
            }
            (false, false) => write!(text, "C{x0} {middle} {x} {middle} {x} {y}", middle = y0.midpoint(y)),
        }
        .ok();
    }
    text
}

/// An SVG path straight across the drawing, for a link that has no route.
pub(super) fn shortcut(from: Rect, to: Rect) -> String {
    let [x0, x] = [from, to].map(|rect| (rect.x + rect.width - 8.0).round());
    let (y0, y) = ((from.y + from.height).round(), to.y.round());
    format!("M{x0} {y0}C{x0} {} {x} {} {x} {y}", y0 + 70.0, y - 70.0)
}
