//! What the backend says about its choices, and about a description.

use std::path::Path;

use dagdbg_codegen::{BuiltinTarget, Compiler, Options, SourceFile, Target};
use dagdbg_ir::Module;
use dagdbg_trace::{FailureKind, FunctionTrace, StageName, State, Verdict};

use crate::{builtin, example, trace, traces_with};

fn edited(name: &str, edit: impl FnOnce(String) -> String) -> Target {
    let text = edit(BuiltinTarget::named(name).unwrap().copy_as("mine"));
    let file = SourceFile {
        name: "mine.td".into(),
        text: text.into(),
    };
    Target::load(file, &mut |_, _| Err(String::new())).unwrap()
}

fn warnings(target: &Target) -> Vec<String> {
    target.warnings().into_iter().map(|it| it.message).collect()
}

fn examples() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let names = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name());
    names.map(|name| example(name.to_str().unwrap())).collect()
}

fn objections(trace: &FunctionTrace) -> Vec<String> {
    let steps = &trace.stage(&StageName::ISEL).unwrap().steps;
    let candidates = steps.iter().flat_map(|step| &step.candidates);
    let objections = candidates.filter_map(|candidate| match &candidate.verdict {
        Verdict::Failed(reason) => Some(format!("{}: {reason}", candidate.name)),
        _ => None,
    });
    objections.collect()
}

#[test]
fn each_loser_is_told_its_first_failed_check() {
    let ir = "define i16 @f(ptr %p, i16 %x) {
        %v = load i16, ptr %p
        %a = add i16 %v, %x
        %b = xor i16 %a, %v
        %c = and i16 %b, 15
        ret i16 %c
    }";
    let cases = [
        (
            "msp430",
            "ADD16rm: operand 0 is a load whose value is also needed elsewhere",
        ),
        ("msp430", "ADD8rr: the node has the type i16, not i8"),
        (
            "msp430",
            "ZEXT16r: operand 1 is 15, where the pattern has 255",
        ),
        (
            "riscv32",
            "LB: the node is an any-extending access, not a sign-extending one",
        ),
        ("riscv32", "LBU: the node accesses i16 in memory, not i8"),
    ];
    for (target, wanted) in cases {
        let found = objections(&trace(&builtin(target), ir));
        assert!(found.iter().any(|it| it == wanted), "{wanted}: {found:#?}");
    }
}

#[test]
fn a_missing_feature_is_named() {
    let target = edited("riscv32", |text| {
        text + "def : OperationAction<[mul], [i32], Legal>;"
    });
    let options = Options {
        features: "-m".to_owned(),
        ..Options::default()
    };
    let ir = "define i32 @f(i32 %x) {\n %y = mul i32 %x, %x\n ret i32 %y\n}";
    let details = traces_with(&target, &options, ir)
        .remove(0)
        .failure
        .unwrap()
        .details;
    assert!(
        details.contains(&"    it matches, but needs -mattr=+m".to_owned()),
        "{details:#?}"
    );
    assert_eq!(
        warnings(&target),
        ["mul on i32 is legal with -mattr=-m, but no pattern matches it for all operands"]
    );
}

#[test]
fn an_expansion_is_offered_only_where_there_is_one_and_then_works() {
    let ir = |operation| {
        format!("define i32 @f(i32 %x, i32 %y) {{\n %z = {operation} i32 %x, %y\n ret i32 %z\n}}")
    };
    let offer = |target: &Target, operation| {
        let details = trace(target, &ir(operation)).failure.unwrap().details;
        details.into_iter().find(|line| line.contains("Expand"))
    };
    let without_both = |text: String| {
        let text = text.replace("def : PatGprGpr<urem, REMU>;", "");
        text.replace("def : PatGprGpr<xor, XOR>;", "")
    };
    let target = edited("riscv32", without_both);
    assert_eq!(offer(&target, "xor"), None);
    let fix = offer(&target, "urem").unwrap();
    let mended = edited("riscv32", |text| without_both(text) + &fix);
    assert_eq!(trace(&mended, &ir("urem")).failure, None);
}

#[test]
fn the_chosen_candidate_is_the_rule_of_its_step() {
    let mut count = 0;
    for target in ["riscv32", "msp430"].map(builtin) {
        let traces = examples()
            .into_iter()
            .flat_map(|ir| traces_with(&target, &Options::default(), &ir));
        for step in traces
            .flat_map(|trace| trace.stages)
            .flat_map(|stage| stage.steps)
        {
            let mut chosen = step
                .candidates
                .iter()
                .filter(|it| it.verdict == Verdict::Chosen);
            if !step.candidates.is_empty() {
                assert_eq!(chosen.next().unwrap().location, step.location);
                assert!(chosen.next().is_none());
                count += 1;
            }
        }
    }
    assert!(count > 100);
}

#[test]
fn without_any_one_rule_a_recorded_run_still_gives_the_same_code_as_a_plain_one() {
    let names = ["combine.ll", "chain-and-glue.ll", "loop.ll", "promote.ll"];
    let modules = names.map(|name| Module::parse(example(name).into()).unwrap());
    for target in ["riscv32", "msp430"].map(builtin) {
        for rule in target.rules() {
            let options = Options {
                disabled_rules: vec![rule.clone()],
                ..Options::default()
            };
            for module in &modules {
                let compiler = Compiler::new(module, &target, &options);
                for (id, _) in module.definitions() {
                    let body = module.body(id).unwrap();
                    let trace = compiler.trace(id, &body);
                    match compiler.assembly(id, &body) {
                        Ok(plain) => assert_eq!(crate::text(&trace, &StageName::ASM), plain),
                        Err(failure) => {
                            assert_eq!(failure.kind, FailureKind::Target, "{rule}: {failure:?}");
                            assert_eq!(trace.failure.unwrap().item, failure.item);
                        }
                    }
                }
            }
        }
    }
}

#[test]
fn known_bits_are_recorded() {
    let ir = "define i32 @f(i32 %x) {\n %a = and i32 %x, 255\n %b = or i32 %a, 1\n ret i32 %b\n}";
    let trace = trace(&builtin("riscv32"), ir);
    let State::Dags(dags) = &trace.stage(&StageName::BUILD).unwrap().state else {
        panic!("the builder makes DAGs");
    };
    let known = dags[0]
        .known_bits
        .iter()
        .map(|(_, it)| (it.zeros, it.ones, it.sign_bits));
    assert_eq!(
        Vec::from_iter(known),
        [(0xffff_ff00, 0, 24), (0xffff_ff00, 1, 24)]
    );
}

#[test]
fn the_built_in_targets_have_no_warnings() {
    for target in BuiltinTarget::all() {
        assert_eq!(target.load().unwrap().warnings(), []);
    }
}

#[test]
fn a_pattern_that_cannot_win_is_reported_on_its_line() {
    let cases = [
        (
            "def : Pat<(add GPR:$a, GPR:$b), (SUB $a, $b)>;",
            "ADD (add GPR:$rs1, GPR:$rs2) at mine.td:",
        ),
        (
            "def : Pat<(add uimm5:$b, GPR:$a), (ORI $a, $b)>;",
            "ADDI (add GPR:$rs1, simm12:$imm) at",
        ),
        (
            "let AddedComplexity = -2 in def : Pat<(i32 7), (LUI 7)>;",
            "ADDI (simm12:$imm) at",
        ),
        (
            "def : Pat<(ctpop GPR:$a), (ADDI $a, 0)>;",
            "ctpop on i32 is not Legal but Expand",
        ),
        (
            "def : Pat<(sub GPR:$a, 1), (MUL $a, $a)>, Requires<[NoStdExtM]>;",
            "contradict",
        ),
        (
            "def : Pat<(store (load GPR:$a), GPR:$b), (SW $a, $b, 0)>;",
            "chain or glue",
        ),
    ];
    for (pattern, cause) in cases {
        let found = edited("riscv32", |text| format!("{text}{pattern}")).warnings();
        let line = BuiltinTarget::all()[0].copy_as("mine").lines().count() as u32 + 1;
        assert_eq!(found.len(), 1, "{pattern}: {found:#?}");
        assert_eq!(found[0].location.line, line);
        assert!(found[0].message.contains(cause), "{found:#?}");
    }
}

#[test]
fn a_pattern_that_can_sometimes_win_is_not_reported() {
    let patterns = [
        "let AddedComplexity = 9 in def : Pat<(add GPR:$a, GPR:$a), (SLLI $a, 1)>;",
        "let AddedComplexity = 9 in def : Pat<(add GPR:$a, uimm5:$b), (ADDI $a, $b)>;",
        "let AddedComplexity = 9 in def : Pat<(add GPR:$a, GPR:$b), (MUL $a, $b)>;",
        "def : Pat<(ctpop GPR:$a), (ADDI $a, 0)>;
         def : OperationAction<[ctpop], [i32], Legal>, Requires<[HasStdExtM]>;",
    ];
    for pattern in patterns {
        assert_eq!(
            edited("riscv32", |text| text + pattern).warnings(),
            [],
            "{pattern}"
        );
    }
}

#[test]
fn a_legal_operation_without_a_general_pattern_is_reported() {
    let cases = [
        ("riscv32", "def : PatGprGpr<add, ADD>;", "add on i32"),
        (
            "riscv32",
            "def : PatLoad<sextloadi8, LB>;",
            "sextloadi8 on i32",
        ),
        ("riscv32", "def : PatStore<store, SW>;", "store on i32"),
        ("riscv32", "def : PatGprGpr<lt, slt>;", "setlt on i32"),
        (
            "msp430",
            "def : Pat<(zext GR8:$src), (MOVZX16rr8 $src)>;",
            "zext on i16",
        ),
    ];
    for (name, pattern, operation) in cases {
        let found = warnings(&edited(name, |text| text.replace(pattern, "")));
        assert!(
            found[0].starts_with(&format!("{operation} is legal, but no")),
            "{found:#?}"
        );
    }
}
