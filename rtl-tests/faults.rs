//! Planted faults, each of which must turn a check red. They are made at a unit's ports, so they outlast its template.

use handloom::dialect::buffer::BufferKind;
use libtest_mimic::Trial;

use crate::bench::{self, Case, Checked, Group, Proof, ensure, int};
use crate::units::{buffer::buffer, controller::controller};

fn register(tamper: fn(String) -> String) -> Case {
    let mut case = buffer(int(2), BufferKind::OneSlotBreakDv, 1, 1);
    case.tamper = tamper;
    case.proved(Some(Proof::by_induction(include_str!("proofs/buffer.sv"))))
}

fn dropped_token() -> Case {
    register(|text| text.replace("(in0_valid)", "(in0_valid && in0 != 2'd3)"))
}

fn repeated_token() -> Case {
    register(|text| text.replace("(out0_ready)", "(out0_ready && (out0 != 2'd3 || !in0_valid || in0[0]))"))
}

fn swapped_store_port() -> Case {
    let mut case = controller(1, 0, 2, 4, 7);
    case.tamper =
        |text| text.replace(".stData_0(in4)", ".stData_0(in6)").replace(".stData_1(in6)", ".stData_1(in4)");
    case
}

/// Every token that moves is right, but one that waits is not.
fn unsteady_data() -> Case {
    register(|text| {
        format!(
            "wire [1:0] held;\nassign out0 = out0_ready ? held : in0;{}",
            text.replace("(out0)", "(held)")
        )
    })
}

fn is_caught(case: Case, check: fn(&Group) -> Checked, sign: &str) -> Checked {
    let fault = check(&Group::new(vec![case])?).err().ok_or("the fault went unseen")?.to_string();
    ensure!(fault.contains(sign), "it failed for another reason: {fault}");
    Ok(())
}

pub fn trials() -> Vec<Trial> {
    let planted = |name: &str, case: fn() -> Case, check: fn(&Group) -> Checked, sign: &'static str| {
        Trial::test(format!("planted::{name}"), move || Ok(is_caught(case(), check, sign)?))
    };
    vec![
        planted("dropped_token", dropped_token, bench::simulate, "out0 gave"),
        planted("dropped_token_in_a_proof", dropped_token, bench::prove, "counterexample"),
        planted("repeated_token_in_a_proof", repeated_token, bench::prove, "counterexample"),
        planted("swapped_store_port", swapped_store_port, bench::simulate, "the writes are not the stores"),
        planted("unsteady_data", unsteady_data, bench::simulate, "out0 changed its token"),
        planted("hidden_path", unsteady_data, bench::trace_paths, "path from in0 to out0"),
    ]
}
