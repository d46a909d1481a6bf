//! The text of a random program, in pieces that can each give way to something simpler.

/// A statement, an expression, or a whole program.
#[derive(Clone, Debug)]
pub struct Piece {
    /// Text in which each [`HOLE`] stands for the next child, and `@` for the name of the kernel.
    text: String,
    children: Vec<Piece>,
    /// What may stand in its place, and keep the program's behaviour defined.
    simpler: Option<&'static str>,
}

/// Stands for a child in a piece's text.
const HOLE: char = '~';

impl Piece {
    pub fn fixed(text: impl Into<String>, children: impl IntoIterator<Item = Self>) -> Self {
        Self { text: text.into(), children: children.into_iter().collect(), simpler: None }
    }

    pub fn statement(text: impl Into<String>, children: impl IntoIterator<Item = Self>) -> Self {
        Self { simpler: Some(""), ..Self::fixed(text.into() + "\n", children) }
    }

    pub fn expression(text: impl Into<String>, children: impl IntoIterator<Item = Self>) -> Self {
        Self { simpler: Some("1"), ..Self::fixed(text, children) }
    }

    pub fn sequence(pieces: Vec<Self>) -> Self {
        Self::fixed(HOLE.to_string().repeat(pieces.len()), pieces)
    }

    /// The C, with a kernel of this name.
    pub fn render(&self, name: &str) -> String {
        let mut children = self.children.iter().map(|child| child.render(name));
        let text = self.text.replace('@', name);
        text.split(HOLE).map(|part| part.to_owned() + &children.next().unwrap_or_default()).collect()
    }

    /// Each program with one piece made simpler, larger pieces first.
    pub fn simplifications(&self) -> Vec<Self> {
        let own =
            self.simpler.filter(|simpler| *simpler != self.text).map(|simpler| Self::fixed(simpler, []));
        let within = self.children.iter().enumerate().flat_map(|(position, child)| {
            child.simplifications().into_iter().map(move |simpler| {
                let mut whole = self.clone();
                whole.children[position] = simpler;
                whole
            })
        });
        let mut all: Vec<_> = own.into_iter().chain(within).collect();
        all.sort_by_cached_key(Self::size);
        all
    }

    fn size(&self) -> usize {
        self.text.len() + self.children.iter().map(Self::size).sum::<usize>()
    }
}
