//! The transformations, one file each. Every one keeps results bit for bit, and needs no other to run first.

pub mod balance;
pub mod carry;
pub mod divide;
pub mod exit_flag;
pub mod forward;
pub mod if_convert;
mod multiples;
pub mod narrow;
pub mod order;
pub mod unroll;

use super::analysis::{Flow, Test};
use super::program::Program;

/// Notes the length of each loop whose test shows it.
pub fn count_trips(program: &mut Program) {
    let flow = Flow::new(program);
    for &head in flow.blocks() {
        let trips = Test::all(program, &flow, head).iter().filter_map(|test| test.trips(program)).min();
        program[head].trips = trips;
    }
}
