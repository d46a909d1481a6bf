use handloom::diagnostic::{Diagnostic, Result};
use handloom::dialect::arith::NotIOp;
use handloom::dialect::steering::BrOp;
use handloom::ir::{self, Module, Naming, NewOp, OpHandle, Type, Use};
use handloom::passes::{self, Pass};

use crate::{assert_has, function, op_names, parse, refusal, try_parse};

fn module() -> Module {
    parse(&function(
        "%y = noti %x {handshake.name = \"flip\"} : <i8>\nend {handshake.name = \"done\"} %y : <i8>",
    ))
}

fn add(module: &mut Module, naming: Naming<'_>) -> Result<String, Diagnostic> {
    let func = module.func_named("f").unwrap();
    let x = module.func(func).arguments()[0].value;
    let op: BrOp = module.add(func, NewOp::new([x], [Type::int(8)]).named(naming))?;
    Ok(module.op(op.id()).label().to_owned())
}

fn run(module: &mut Module, pass: Pass) -> Result<()> {
    passes::run(module, &[pass], &Default::default())
}

#[test]
fn a_name_is_unique_among_ops_and_functions() {
    let mut module = module();
    assert_eq!(add(&mut module, Naming::Exact("fresh")).unwrap(), "fresh");
    assert_has(add(&mut module, Naming::Exact("flip")).unwrap_err().message(), &["`flip`", "earlier noti"]);
    assert_has(add(&mut module, Naming::Exact("f")).unwrap_err().message(), &["`f`", "function"]);
}

#[test]
fn a_duplicate_in_the_text_is_refused_at_the_second_op() {
    let body = "%y = noti %x {handshake.name = \"a\"} : <i8>\n%z = noti %y {handshake.name = \"a\"} : <i8>\nend %z : <i8>";
    assert_has(&refusal(try_parse(&function(body))), &["duplicate name `a`", "test.mlir:3:1"]);
}

#[test]
fn an_erased_name_is_never_handed_out_again() {
    let mut module = module();
    for name in ["br0", "spare"] {
        add(&mut module, Naming::Exact(name)).unwrap();
        module.erase(module.op_named(name).unwrap().id());
        assert!(module.op_named(name).is_none());
        assert_has(add(&mut module, Naming::Exact(name)).unwrap_err().message(), &["erased"]);
    }
    assert_eq!(add(&mut module, Naming::Stem("spare")).unwrap(), "spare_1");
    add(&mut module, Naming::Later).unwrap();
    module.name_all();
    assert_eq!(op_names(&module), ["flip", "done", "spare_1", "br1"]);
}

#[test]
fn a_replacement_takes_over_the_name() {
    let mut module = module();
    let old = module.op_named("flip").unwrap().id();
    assert_eq!(add(&mut module, Naming::TakeOver(old)).unwrap(), "flip");
    let new = module.op_named("flip").unwrap();
    assert!(new.is::<BrOp>() && module.op(old).is_erased());
    let (done, value) = (module.op_named("done").unwrap().id(), new.result(0));
    assert_has(&refusal(ir::verify(&module)), &["`done`", "erased"]);
    module.set_operand(Use { op: done, operand: 0 }, value);
    ir::verify(&module).unwrap();
}

#[test]
fn stems_templates_and_derived_names_are_made_unique() {
    let mut module = module();
    let flip = module.op_named("flip").unwrap().id();
    let namings = [Naming::Stem("flip"), Naming::Template("tap{}_in"), Naming::Derived(flip, "fork")];
    let names: Vec<_> =
        namings.iter().chain(&namings).map(|&naming| add(&mut module, naming).unwrap()).collect();
    assert_eq!(names, ["flip_1", "tap0_in", "flip_fork", "flip_2", "tap1_in", "flip_fork_1"]);
}

#[test]
fn name_all_counts_by_kind_and_skips_names_in_use() {
    let body = "%a = noti %x : <i8>\n%b = br %a {handshake.name = \"noti1\"} : <i8>\n%c = noti %b : <i8>\nend %c : <i8>";
    let mut module = parse(&function(body));
    assert_eq!(ir::verify_names(&module).unwrap_err().diagnostics().len(), 3);
    module.name_all();
    assert_eq!(op_names(&module), ["noti0", "noti1", "noti2", "end0"]);
    ir::verify_names(&module).unwrap();
}

#[test]
fn a_channel_is_named_by_its_two_ends() {
    let mut module =
        parse(&function("%c:2 = fork [2] %x : <i8>\n%y = addi %c#0, %c#1 : <i8>\nend %y : <i8>"));
    module.name_all();
    let channel = |op, operand| module.channel_name(module.op_named(op).unwrap().id(), operand);
    assert_eq!([channel("addi0", 1), channel("fork0", 0)], ["fork0_outs_1_rhs_addi0", "f_x_ins_fork0"]);
}

#[test]
fn the_manager_names_what_a_pass_adds() {
    let mut module = module();
    run(&mut module, Pass { run: |module, _| Ok(add(module, Naming::Later).map(drop)?), ..passes::NAME_ALL })
        .unwrap();
    assert_eq!(op_names(&module), ["flip", "done", "br0"]);
}

#[test]
fn the_manager_blames_a_pass_that_breaks_the_ir() {
    let widen = |module: &mut Module, _: &_| {
        let flip = module.op_named("flip").unwrap();
        Ok(module.add::<NotIOp>(flip.func(), NewOp::new([flip.result(0)], [Type::int(9)])).map(drop)?)
    };
    let error = refusal(run(&mut module(), Pass { name: "widen", run: widen, ..passes::NAME_ALL }));
    assert_has(&error, &["noti `noti0`", "data types differ", "`widen` left invalid IR"]);
}

#[test]
fn a_pass_can_require_names() {
    let mut module = parse(&function("end %x : <i8>"));
    assert_has(&refusal(run(&mut module, passes::MATERIALIZE)), &["no name", "`materialize` needs names"]);
}
