//! Pictures of a circuit: one HTML page, SVG and DOT.
//!
//! A [`sheet`] says what is drawn and how it is grouped, and [`layout`] where. Each [`overlay`] colours it by one kind
//! of figure. The page's script only pans, searches and switches: every colour and word is decided here.

mod details;
mod layout;
mod overlay;
mod sheet;

use std::path::Path;

use askama::Template;

use crate::diagnostic::{Error, Result};
use crate::netlist::Netlist;
use crate::sim::Verdict;
use crate::timing::Device;
use layout::{Item, Layout, Link, Rect};
use overlay::Overlay;
pub use overlay::Theme;
use sheet::{Group, Sheet, columns};

/// The most ops in one drawing. A browser pans more only in jerks.
const MOST_OPS: usize = 5000;
const OP_HEIGHT: f64 = 32.0;
const TITLE_HEIGHT: f64 = 28.0;
/// The widths of a character in an op's name and in smaller text; `drawing.css` has the fonts.
const NAME_PITCH: f64 = 6.7;
const SMALL_PITCH: f64 = 5.5;

/// What to show besides the netlist. Profiles and area are in the ops' attributes.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    /// The model for slack.
    pub device: &'a Device,
    /// The period that slack is measured from; by default the shortest possible.
    pub period: Option<f64>,
    /// How a run went, and its bottleneck.
    pub run: Option<(&'a Verdict, &'a str)>,
    /// The input file. Source lines are read only from C files in its folder.
    pub input: Option<&'a Path>,
    /// Draw only the ops nearest to the one of this name.
    pub around: Option<&'a str>,
    /// Whether it is for SVG or HTML, and not for Graphviz to lay out.
    pub is_laid_out: bool,
    /// The overlay to begin with; by default a deadlock, if there is one.
    pub theme: Option<Theme>,
}

/// A circuit, ready to be written in any of the formats.
pub struct Picture<'a> {
    sheet: Sheet<'a>,
    facts: Facts<'a>,
    overlays: Vec<Overlay>,
    shown: usize,
}

#[derive(Template)]
#[template(path = "view/drawing.svg")]
struct Drawing<'a> {
    sheet: &'a Sheet<'a>,
    overlay: &'a Overlay,
    groups: &'a [Rect],
    boxes: &'a [Rect],
    paths: &'a [String],
    /// The page has a caption of its own.
    caption: Vec<String>,
}

#[derive(Template)]
#[template(path = "view/page.html")]
struct Page<'a> {
    sheet: &'a Sheet<'a>,
    drawing: String,
    data: String,
}

#[derive(Template)]
#[template(path = "view/graph.dot")]
struct Dot<'a> {
    sheet: &'a Sheet<'a>,
    overlay: &'a Overlay,
}

impl<'a> Picture<'a> {
    /// Fails if the overlay that is asked for has no figures.
    pub fn new(netlist: &'a Netlist<'a>, facts: Facts<'a>) -> Result<Self> {
        let ops = netlist.graph().node_count();
        if facts.is_laid_out && facts.around.is_none() && ops > MOST_OPS {
            return Err(too_large(format!("{ops} ops are too many to draw; the limit is {MOST_OPS}")));
        }
        let sheet = Sheet::new(netlist, facts.around)?;
        let overlays = overlay::all(&sheet, &facts)?;
        let has_hung = overlays[Theme::Deadlock as usize].missing.is_none();
        let shown = facts.theme.unwrap_or(if has_hung { Theme::Deadlock } else { Theme::Kinds }) as usize;
        match overlays[shown].missing {
            Some(hint) => Err(Error::new("there are no figures for this overlay").note(hint)),
            None => Ok(Self { sheet, facts, overlays, shown }),
        }
    }

    /// How many ops and ports it shows.
    pub fn size(&self) -> usize {
        self.sheet.ops.len()
    }

    /// For Graphviz, at any size.
    pub fn dot(&self) -> Result<String> {
        Ok(Dot { sheet: &self.sheet, overlay: &self.overlays[self.shown] }.render()? + "\n")
    }

    /// A drawing with one overlay.
    pub fn svg(&self) -> Result<String> {
        let overlay = &self.overlays[self.shown];
        Ok(self.draw(overlay, overlay.legend.as_deref())? + "\n")
    }

    /// A page that needs no other file.
    pub fn html(&self) -> Result<String> {
        let data = serde_json::json!({
            "overlays": self.overlays,
            "shown": self.shown,
            "ops": details::all(&self.sheet, &self.facts, &self.overlays),
            "wires": self.sheet.wires,
            "groups": self.sheet.groups,
        });
        // Inside a script, only `<` can end the text or begin a comment.
        let data = data.to_string().replace('<', "\\u003c");
        let drawing = self.draw(&self.overlays[Theme::Kinds as usize], None)?;
        Ok(Page { sheet: &self.sheet, drawing, data }.render()? + "\n")
    }

    fn draw(&self, overlay: &Overlay, legend: Option<&str>) -> Result<String> {
        let sheet = &self.sheet;
        let Layout { mut groups, boxes, routes } = self.arrange()?;
        let mut routes = routes.iter();
        let path = |wire: &sheet::Wire| match (!wire.is_far).then(|| routes.next()).flatten() {
            Some(route) => layout::path(route),
            None => layout::shortcut(boxes[wire.from], boxes[wire.to]),
        };
        let paths: Vec<_> = sheet.wires.iter().map(path).collect();
        let caption: Vec<_> = legend.into_iter().map(String::from).collect();
        groups[0].width =
            caption.iter().map(|line| SMALL_PITCH * columns(line) + 28.0).fold(groups[0].width, f64::max);
        Ok(Drawing { sheet, overlay, groups: &groups, boxes: &boxes, paths: &paths, caption }.render()?)
    }

    fn arrange(&self) -> Result<Layout> {
        let sheet = &self.sheet;
        let title = |group: &Group| {
            let width = NAME_PITCH * columns(&group.title) + SMALL_PITCH * columns(&group.note) + 8.0;
            Item { parent: group.parent, width, height: TITLE_HEIGHT }
        };
        let size = |(position, op): (usize, &sheet::Symbol)| {
            let figures = self.overlays.iter().filter_map(|overlay| overlay.ops.get(position));
            let below = figures.map(|paint| columns(&paint.figure)).fold(0.0, f64::max);
            let width = (NAME_PITCH * columns(&op.label)).max(SMALL_PITCH * below) + 14.0;
            Item { parent: op.group, width: 2.0 * (width / 2.0).ceil(), height: OP_HEIGHT }
        };
        let near = sheet.wires.iter().filter(|wire| !wire.is_far);
        let links: Vec<_> =
            near.map(|wire| Link { from: wire.from, to: wire.to, is_back: wire.is_back }).collect();
        let (groups, boxes): (Vec<_>, Vec<_>) =
            (sheet.groups.iter().map(title).collect(), sheet.ops.iter().enumerate().map(size).collect());
        layout::arrange(&groups, &boxes, &links).map_err(|group| {
            let Group { title, ops, .. } = &sheet.groups[group];
            too_large(format!(
                "`{title}` is too large to draw in one piece, with {ops} ops and their channels"
            ))
        })
    }
}

fn too_large(cause: String) -> Error {
    Error::new(cause).note("`--around OP` draws the ops nearest to one, and a .dot file can hold any number")
}

impl Dot<'_> {
    /// The ops, in a cluster for each group.
    fn lines(&self) -> Vec<String> {
        let (members, mut lines) = (self.sheet.members(), Vec::new());
        // Groups to open, and the ends of those that are open.
        let mut due = vec![Some(0)];
        while let Some(next) = due.pop() {
            let Some(position) = next else {
                lines.push("  }".into());
                continue;
            };
            let (Group { title, note, .. }, [groups, ops]) =
                (&self.sheet.groups[position], &members[position]);
            if position > 0 {
                let label = Self::quote(format!("{title} {note}").trim_end());
                lines.push(format!("  subgraph cluster_{position} {{ label=\"{label}\"; color=\"#7fa8dd\";"));
                due.push(None);
            }
            lines.extend(ops.iter().map(|&op| {
                let (name, paint) = (Self::quote(&self.sheet.ops[op].name), &self.overlay.ops[op]);
                format!(
                    "    n{op} [label=\"{name}\\n{}\", fillcolor=\"{}\"];",
                    Self::quote(&paint.figure),
                    paint.fill
                )
            }));
            due.extend(groups.iter().rev().copied().map(Some));
        }
        lines
    }

    /// In a label, Graphviz reads backslashes and HTML entities.
    fn quote(text: &str) -> String {
        let text = sheet::shorten(text, 2000);
        text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
    }
}
