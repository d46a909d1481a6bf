//! Seeded programs of loops, branches and arithmetic, lowered as a compiler would, with no buffers or forks.

use fastrand::Rng;

/// Values that statements change. Before them comes the trip count, and after them the loops' counters.
const VARIABLES: usize = 4;

/// The live values, and the control token.
#[derive(Clone)]
struct State {
    values: Vec<String>,
    control: String,
}

struct Writer {
    rng: Rng,
    text: String,
    names: usize,
}

/// A function of a trip count and a value. Its loop's body nests `depth` levels of loops and branches.
pub fn program(seed: u64, depth: u32) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), text: String::new(), names: 0 };
    let mut state = State { values: vec!["%n".into()], control: "%go".into() };
    for offset in 0..VARIABLES {
        let offset = writer.constant(None, offset);
        state.values.push(writer.op(format!("addi %x, {offset} : <i16>")));
    }
    let State { values, control } = writer.repeat(state, depth);
    let sum =
        values.into_iter().reduce(|sum, value| writer.op(format!("xori {sum}, {value} : <i16>"))).unwrap();
    format!(
        "handshake.func @f(%n: !handshake.channel<i16>, %x: !handshake.channel<i16>, %go: !handshake.control<>)
            -> (!handshake.channel<i16>, !handshake.control<>) {{\n{}end {sum}, {control} : <i16>, <>\n}}",
        writer.text
    )
}

impl Writer {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn op(&mut self, op: String) -> String {
        let name = self.name();
        self.text += &format!("{name} = {op}\n");
        name
    }

    fn constant(&mut self, control: Option<&str>, value: usize) -> String {
        let control = control.map_or_else(|| self.op("source : <>".into()), String::from);
        self.op(format!("constant {control} {{value = {value} : i16}} : <>, <i16>"))
    }

    fn fresh(&mut self, count: usize) -> State {
        State { values: (0..count).map(|_| self.name()).collect(), control: self.name() }
    }

    /// Sends `state` to `taken` if the condition holds, and returns where it goes otherwise.
    fn branch(&mut self, condition: &str, state: &State, taken: &State) -> State {
        let other = self.fresh(state.values.len());
        for ((value, yes), no) in state.values.iter().zip(&taken.values).zip(&other.values) {
            self.text += &format!("{yes}, {no} = cond_br {condition}, {value} : <i1>, <i16>\n");
        }
        self.text += &format!(
            "{}, {} = cond_br {condition}, {} : <i1>, <>\n",
            taken.control, other.control, state.control
        );
        other
    }

    fn merge(&mut self, first: &State, second: &State) -> State {
        let (control, index) = (self.name(), self.name());
        self.text += &format!(
            "{control}, {index} = control_merge [{}, {}] : [<>, <>] to <>, <i1>\n",
            first.control, second.control
        );
        let pairs = first.values.iter().zip(&second.values);
        let values =
            pairs.map(|(a, b)| self.op(format!("mux {index} [{a}, {b}] : <i1>, [<i16>, <i16>] to <i16>")));
        State { values: values.collect(), control }
    }

    fn repeat(&mut self, mut entry: State, depth: u32) -> State {
        entry.values.push(self.constant(Some(&entry.control), 0));
        let again = self.fresh(entry.values.len());
        let header = self.merge(&entry, &again);
        let mut latch = self.statements(header, depth);
        let (one, counter) = (self.constant(None, 1), latch.values.pop().unwrap());
        let next = self.op(format!("addi {counter}, {one} : <i16>"));
        let more = self.op(format!("cmpi ult, {next}, {} : <i16>", latch.values[0]));
        latch.values.push(next);
        let mut exit = self.branch(&more, &latch, &again);
        exit.values.pop();
        exit
    }

    fn statements(&mut self, mut state: State, depth: u32) -> State {
        for _ in 0..self.rng.usize(2..6) {
            let [target, other] = [(); 2].map(|()| self.rng.usize(1..=VARIABLES));
            let [a, b] = [(); 2].map(|()| self.rng.choice(&state.values).unwrap().clone());
            match self.rng.usize(..if depth > 0 { 9 } else { 6 }) {
                0 => state.values.swap(target, other),
                1 => state.values[target] = a,
                kind @ 2..6 => {
                    let op = ["addi", "subi", "xori", "muli"][kind - 2];
                    state.values[target] = self.op(format!("{op} {a}, {b} : <i16>"));
                }
                6 => state = self.repeat(state, depth - 1),
                _ => {
                    let condition = self.op(format!("cmpi slt, {a}, {b} : <i16>"));
                    let taken = self.fresh(state.values.len());
                    let skipped = self.branch(&condition, &state, &taken);
                    let done = self.statements(taken, depth - 1);
                    state = self.merge(&done, &skipped);
                }
            }
        }
        state
    }
}
