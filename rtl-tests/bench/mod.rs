//! What the files in `units/` are written in, and the checks that each of their cases gets.

mod case;
mod group;
mod judge;
mod numbers;
mod paths;
mod proof;
mod record;
mod simulator;
mod tools;
mod traffic;

pub use case::{Case, Source};
pub use group::Group;
pub use handloom::ir::Type;
pub use numbers::{Stream, WIDTHS, corners, float, int, mask, memory, signed, stream, token_types};
pub use paths::trace_paths;
pub use proof::{Proof, prove};
pub use record::Record;
pub use simulator::simulate;
pub use tools::{elaborate_in_icarus, lint};

/// Nothing, or what is wrong.
pub type Checked<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// The cases of one file, which share a Verilator model.
pub struct Family {
    pub module: &'static str,
    pub cases: fn() -> Vec<Case>,
}

inventory::collect!(Family);

impl Family {
    pub fn name(&self) -> &'static str {
        self.module.rsplit("::").next().unwrap_or_default()
    }
}

/// Makes a file's cases known: `cases!(|cases| cases.push(...));`.
macro_rules! cases {
    (|$cases:ident| $body:expr) => {
        fn cases() -> Vec<$crate::bench::Case> {
            let mut $cases = Vec::new();
            $body;
            $cases
        }
        inventory::submit!($crate::bench::Family { module: module_path!(), cases });
    };
}
pub(crate) use cases;

/// Fails with the formatted cause unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($cause:tt)+) => {
        if !$condition {
            return Err(format!($($cause)+).into());
        }
    };
}
pub(crate) use ensure;

/// Fails with these faults, if there are any.
pub fn none_of(faults: impl IntoIterator<Item = String>) -> Checked {
    let faults: Vec<_> = faults.into_iter().collect();
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}
