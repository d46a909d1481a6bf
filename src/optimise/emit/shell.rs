//! The ports: arguments, results and memories.

use indexmap::IndexMap;

use super::{Emitter, Part, Wire};
use crate::diagnostic::Result;
use crate::dialect::sync::{GiveOp, MemoryOp, RunOp, TakeOp};
use crate::frontend::cfg::{ArrayId, Cfg, Label};
use crate::ir::{Type, ValueId};
use crate::optimise::program::{ADDRESS, Id, Kind};

impl Emitter<'_> {
    /// Adds all that touches a port, and returns the function's outputs.
    pub(super) fn shell(&mut self) -> Result<Vec<ValueId>> {
        let (cfg, program) = (self.circuit.cfg, self.program);
        let (go, done) = (Wire::Block(Cfg::ENTRY, 0), Wire::Done);
        self.enter(Cfg::ENTRY);
        let mut wires = self.takes(go)?;
        self.enter(program.exit);
        let arguments = wires.len();
        let lent = self.circuit.lent_arrays().map(|array| (cfg[array].label.with("give"), None));
        let results = program.results.iter().map(|&id| (cfg.label.with("give_result"), Some(id)));
        let mut outputs = Vec::new();
        for (label, result) in results.chain(lent).chain([(cfg.label.with("give_end"), None)]) {
            let data = result.map(|id| self.read(id, program.exit, self.schedule.finish));
            let ty = result.map_or(Type::CONTROL, |id| Type::channel(program[id].ty));
            let give = self.add(
                Part::new::<GiveOp>(label, [done].into_iter().chain(data), ty).and_result(Some(Type::BIT)),
            )?;
            outputs.push(self.result(give, 0));
            wires.push(Wire::Built(self.result(give, 1)));
        }
        self.enter(Cfg::ENTRY);
        let run = Part::new::<RunOp>(cfg.label.with("run"), [done].into_iter().chain(wires), Type::BIT);
        let started =
            self.value(run.and_result(Some(Type::CONTROL)).count(RunOp::ARGUMENTS, arguments as i64))?;
        self.built.insert(go, started);
        let mut arrays = IndexMap::<ArrayId, Vec<Id>>::new();
        for &id in self.flow.blocks().iter().flat_map(|&block| &program[block].accesses) {
            program.kind(id).array().into_iter().for_each(|array| arrays.entry(array).or_default().push(id));
        }
        arrays.into_iter().try_for_each(|(array, accesses)| self.memory(array, &accesses))?;
        Ok(outputs)
    }

    /// Takes each argument that is a channel, and returns the wires that say whether they are offered.
    fn takes(&mut self, go: Wire) -> Result<Vec<Wire>> {
        let mut offered = Vec::new();
        let inputs = self.flow.nodes.iter().map(|&id| (self.program.kind(id), id));
        let inputs: IndexMap<_, _> = inputs.filter(|(kind, _)| matches!(kind, Kind::Input(_))).collect();
        for (position, argument) in
            self.circuit.module.func(self.circuit.func).arguments().to_vec().into_iter().enumerate()
        {
            let ty = self.circuit.module.ty(argument.value);
            if ty.is_handshake() {
                let label = Label { name: argument.name, location: argument.location }.with("take");
                let take = Part::new::<TakeOp>(label, [Wire::Built(argument.value), go], Type::BIT);
                let take = self.add(take.and_result(ty.scalar().map(Type::Raw)))?;
                offered.push(Wire::Built(self.result(take, 0)));
                if let Some(&id) = inputs.get(&Kind::Input(position)) {
                    self.built.insert(Wire::Fresh(id), self.result(take, 1));
                }
            }
        }
        Ok(offered)
    }

    fn memory(&mut self, id: ArrayId, accesses: &[Id]) -> Result<()> {
        let cfg = self.circuit.cfg;
        let (stores, loads): (Vec<Id>, Vec<Id>) =
            accesses.iter().partition(|&&id| self.program.kind(id).is_store());
        self.circuit.block = None;
        let mut operands = vec![Wire::Built(self.circuit.memory(id)?)];
        for side in [&loads, &stores] {
            operands.extend(side.iter().map(|&id| Wire::Enable(id)));
            operands.extend(side.iter().map(|&id| self.operand(id, ADDRESS)));
        }
        operands.extend(stores.iter().map(|&store| Wire::Fresh(store)));
        let ports = Part::new::<MemoryOp>(cfg[id].label.with("ports"), operands, Type::Raw(cfg[id].word));
        let word = self.value(ports.count(MemoryOp::READS, loads.len() as i64))?;
        self.built.insert(Wire::Word(id), word);
        Ok(())
    }
}
