//! A circuit that runs a random program on one queue, and the same program made one access at a time.
//!
//! In each step a random set of groups asks at once. Every port has its own stream of addresses or words, so each
//! is early or late by itself. Loaded words go to a log, whose streams of addresses hold them up in turn.

use handloom::ir::Bits;
use handloom::sim::{Call, Values};

use crate::stream::Sequence;

/// Steps in one call.
const STEPS: u32 = 60;
/// Load port `n` logs at `n`, `n + LOG_STRIDE`, ...
const LOG_STRIDE: u32 = 32;
const LOG_WIDTH: u32 = 11;

/// The queue under test.
#[derive(Clone, Debug)]
pub struct Queue {
    /// The accesses of each group, as in `LLS|S`.
    pub groups: String,
    /// A slave shares its controller with a load and a store that go first. They use word 0, and it the odd words.
    pub is_slave: bool,
    pub depths: Option<[u32; 2]>,
    /// The memory has two to this power words.
    pub memory_width: u32,
    pub address_width: u32,
    pub word_width: u32,
}

enum Access {
    Load {
        addresses: Sequence,
        log: Sequence,
    },
    /// Writes its next word, exclusive-or the latest word that its group has loaded.
    Store {
        addresses: Sequence,
        words: Sequence,
    },
}

pub struct Program {
    queue: Queue,
    /// Bit `n` says whether group `n` runs.
    choices: Sequence,
    groups: Vec<Vec<Access>>,
}

/// The text of a function's body. Values are numbered as they are made.
#[derive(Default)]
struct Body(Vec<String>);

impl Body {
    fn add(&mut self, results: usize, op: String) -> String {
        let name = format!("%v{}", self.0.len());
        self.0.push(format!("{name}:{results} = {op}"));
        name
    }

    fn constant(&mut self, trigger: &str, value: usize, width: u32) -> String {
        self.add(1, format!("constant {trigger} {{value = {value} : i{width}}} : <>, <i{width}>"))
    }

    fn with_constant(&mut self, op: &str, value: &str, constant: usize, width: u32) -> String {
        let source = self.add(1, "source : <>".into());
        let constant = self.constant(&source, constant, width);
        self.add(1, format!("{op} {value}, {constant} : <i{width}>"))
    }

    /// A control token on result 0 for each true condition, and on result 1 for each false one.
    fn tokens(&mut self, condition: &str) -> String {
        let source = self.add(1, "source : <>".into());
        self.add(2, format!("cond_br {condition}, {source} : <i1>, <>"))
    }

    fn access(&mut self, op: &str, address: &str, word: &str, [a, w]: [u32; 2]) -> String {
        self.add(2, format!("{op}[{address}] {word} : <i{a}>, <i{w}>, <i{a}>, <i{w}>"))
    }
}

/// The operands of a memory interface, with their widths.
#[derive(Default)]
struct Operands {
    list: Vec<(String, u32)>,
    counts: usize,
}

impl Operands {
    fn access(&mut self, op: &str, widths: &[u32]) {
        self.list.extend(widths.iter().enumerate().map(|(result, &width)| (format!("{op}#{result}"), width)));
    }

    fn count(&mut self, count: String) {
        self.list.push((count, 32));
        self.counts += 1;
    }

    fn names(&self) -> String {
        self.list.iter().map(|operand| operand.0.as_str()).collect::<Vec<_>>().join(", ")
    }

    fn signature(&self, results: impl IntoIterator<Item = u32>) -> String {
        format!("({}) -> ({})", types(self.list.iter().map(|operand| operand.1)), types(results))
    }

    fn controller(&self, memory: &str, end: &str, results: Vec<u32>) -> String {
        let blocks = format!("{{connectedBlocks = {:?}}}", Vec::from_iter(0..self.counts));
        format!(
            "mem_controller[{memory}] %start ({}) {end} {blocks} : {}",
            self.names(),
            self.signature(results)
        )
    }
}

fn types(widths: impl IntoIterator<Item = u32>) -> String {
    let spell = |width| match width {
        0 => "!handshake.control<>".to_owned(),
        _ => format!("!handshake.channel<i{width}>"),
    };
    widths.into_iter().map(spell).collect::<Vec<_>>().join(", ")
}

impl Program {
    pub fn new(queue: Queue, rng: &mut fastrand::Rng) -> Self {
        let (choices, mut loads) = (Sequence::random(16, rng), 0..LOG_STRIDE);
        let mut access = |letter| {
            let addresses = Sequence::random(queue.address_width, rng);
            match letter {
                'L' => Access::Load {
                    addresses,
                    log: Sequence::counting(LOG_WIDTH, loads.next().unwrap(), LOG_STRIDE),
                },
                _ => Access::Store { addresses, words: Sequence::random(queue.word_width, rng) },
            }
        };
        let groups = queue.groups.split('|').map(|group| group.chars().map(&mut access).collect()).collect();
        Self { queue, choices, groups }
    }

    /// The circuit, in Handshake MLIR.
    pub fn text(&self) -> String {
        let Queue { is_slave, memory_width, address_width, word_width, .. } = self.queue;
        let widths = [address_width, word_width];
        let (mut body, mut queue, mut log, mut shared) =
            (Body::default(), Operands::default(), Operands::default(), Operands::default());
        let (choice, end) = self.steps(&mut body);
        let nothing = body.constant("%start", 0, 32);
        log.count(nothing);
        if is_slave {
            self.rivals(&mut body, &choice, &mut shared);
        }
        let mut loads = 0;
        for (index, group) in self.groups.iter().enumerate() {
            let shifted = body.with_constant("shrui", &choice, index, 16);
            let runs = body.add(1, format!("trunci {shifted} : <i16> to <i1>"));
            let token = body.tokens(&runs) + "#0";
            queue.list.push((token.clone(), 0));
            let mut loaded = None;
            for access in group {
                let (Access::Load { addresses, .. } | Access::Store { addresses, .. }) = access;
                let address = body.add(1, addresses.op());
                let address = body.with_constant("ori", &address, is_slave.into(), address_width);
                match access {
                    Access::Load { log: places, .. } => {
                        let load = body.access("load", &address, &format!("%queue#{loads}"), widths);
                        queue.access(&load, &[address_width]);
                        let (place, word) = (body.add(1, places.op()), loaded.insert(format!("{load}#1")));
                        log.count(body.constant(&token, 1, 32));
                        log.access(
                            &body.access("store", &place, word, [LOG_WIDTH, word_width]),
                            &[LOG_WIDTH, word_width],
                        );
                        loads += 1;
                    }
                    Access::Store { words, .. } => {
                        let mut word = body.add(1, words.op());
                        if let Some(loaded) = &loaded {
                            word = body.add(1, format!("xori {word}, {loaded} : <i{word_width}>"));
                        }
                        queue.access(&body.access("store", &address, &word, widths), &widths);
                        shared.count(body.constant(&token, 1, 32));
                    }
                }
            }
        }

        let memory = format!("%memory : memref<{}xi{word_width}>", 1 << memory_width);
        let log_memory = format!("%log : memref<{}xi{word_width}>", 1 << LOG_WIDTH);
        let log_end = body.add(1, log.controller(&log_memory, &end, vec![]));
        let (attrs, words) = (self.attrs(), vec![word_width; loads].into_iter());
        let memory_end = if is_slave {
            queue.list.push(("%shared#1".into(), word_width));
            let requests = [address_width, address_width, word_width];
            shared
                .list
                .extend((loads..).zip(requests).map(|(result, width)| (format!("%queue#{result}"), width)));
            let signature = queue.signature(words.chain(requests));
            body.0.push(format!("%queue:{} = lsq[MC] ({}) {attrs} : {signature}", loads + 3, queue.names()));
            body.0.push(format!("%shared:3 = {}", shared.controller(&memory, &end, vec![word_width; 2])));
            "%shared#2".to_owned()
        } else {
            queue.list.insert(0, ("%start".into(), 0));
            queue.list.push((end, 0));
            let signature = queue.signature(words.chain([0]));
            body.0.push(format!(
                "%queue:{} = lsq[{memory}] ({}) {attrs} : {signature}",
                loads + 1,
                queue.names()
            ));
            format!("%queue#{loads}")
        };
        let head = format!(
            "handshake.func @trial({memory}, {log_memory}, %start: {}) -> ({})",
            types([0]),
            types([0, 0])
        );
        format!("{head} {{\n{}\nend {memory_end}, {log_end} : <>, <>\n}}", body.0.join("\n"))
    }

    fn attrs(&self) -> String {
        let sizes: Vec<_> = self.groups.iter().map(Vec::len).collect();
        let depths =
            self.queue.depths.map(|depths| format!(", handshake.lsqDepth = #handshake<lsqDepth{depths:?}>"));
        format!("{{groupSizes = {sizes:?}{}}}", depths.unwrap_or_default())
    }

    /// The loop over the steps. Returns each step's choice of groups, and a token that comes with the last.
    fn steps(&self, body: &mut Body) -> (String, String) {
        let (first, choices) = (body.constant("%start", 0, 16), body.add(1, self.choices.op()));
        let merged = body.add(1, format!("merge {first}, %again#0 : <i16>"));
        let buffer = |from: &str, kind, latency| {
            format!(
                "buffer {from}, bufferType = ONE_SLOT_BREAK_{kind}, numSlots = 1, dvLatency = {latency} : <i16>"
            )
        };
        let registered = body.add(1, buffer(&merged, "DV", 1));
        let count = body.add(1, buffer(&registered, "R", 0));
        let choice = body.add(1, format!("blocker {choices}, {count} : <i16>"));
        let step = body.add(1, format!("blocker {count}, {choices} : <i16>"));
        let next = body.with_constant("addi", &step, 1, 16);
        let more = body.with_constant("cmpi ult,", &next, STEPS as usize, 16);
        body.0.push(format!("%again:2 = cond_br {more}, {next} : <i1>, <i16>"));
        (choice, body.tokens(&more) + "#1")
    }

    /// A load that never stops asking, and in each step a store of zero to word 0.
    fn rivals(&self, body: &mut Body, choice: &str, shared: &mut Operands) {
        let widths @ [address_width, word_width] = [self.queue.address_width, self.queue.word_width];
        let always = body.with_constant("cmpi uge,", choice, 0, 16);
        let step = body.tokens(&always) + "#0";
        shared.count(body.constant(&step, 1, 32));
        let address = body.add(1, Sequence::counting(address_width, 0, 0).op());
        shared.access(&body.access("load", &address, "%shared#0", widths), &[address_width]);
        let (address, word) = (body.constant(&step, 0, address_width), body.constant(&step, 0, word_width));
        shared.access(&body.access("store", &address, &word, widths), &widths);
    }

    /// The next call, on a new random memory, with the outputs of in-order execution.
    pub fn call(&mut self, rng: &mut fastrand::Rng) -> Call {
        let Queue { is_slave, memory_width, word_width, .. } = self.queue;
        let mut memory: Vec<_> = (0..1 << memory_width).map(|_| rng.u32(..) >> (32 - word_width)).collect();
        let mut log = vec![0; 1 << LOG_WIDTH];
        let bits = |words: &[u32]| words.iter().map(|&word| Bits::from(u64::from(word))).collect::<Vec<_>>();
        let arguments = vec![bits(&memory), bits(&log), vec![]];
        let place = |addresses: &mut Sequence| {
            (addresses.take() as usize | usize::from(is_slave)) % (1 << memory_width)
        };
        for _ in 0..STEPS {
            let choice = self.choices.take();
            for (_, group) in self.groups.iter_mut().enumerate().filter(|(index, _)| choice >> index & 1 == 1)
            {
                let mut loaded = 0;
                for access in group {
                    match access {
                        Access::Load { addresses, log: places } => {
                            loaded = memory[place(addresses)];
                            log[places.take() as usize] = loaded;
                        }
                        Access::Store { addresses, words } => {
                            memory[place(addresses)] = words.take() ^ loaded
                        }
                    }
                }
            }
        }
        if is_slave {
            memory[0] = 0;
        }
        let outputs = vec![Some(bits(&memory)), Some(bits(&log)), None];
        Call { arguments, expected: Values { arguments: outputs, results: vec![None; 2] } }
    }
}
