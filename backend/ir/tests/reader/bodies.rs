//! What a well-formed body is read as.

use dagdbg_ir::{
    Body, Call, Callee, CallingConvention, Instruction, InstructionKind, Name, Ordering, TailKind,
    Type,
};

use crate::{body, module, read};

pub(crate) const EVERY_INSTRUCTION: &str = include_str!("every-instruction.ll");

fn instructions(body: &Body) -> impl Iterator<Item = &Instruction> {
    body.blocks().flat_map(|(_, block)| &block.instructions)
}

fn named<'a>(body: &'a Body, name: &str) -> &'a Instruction {
    let (id, _) = body
        .values()
        .find(|(_, value)| value.name.text() == Some(name))
        .unwrap();
    body.definition(id).unwrap()
}

fn first_call(body: &Body) -> &Call {
    match &instructions(body).next().unwrap().kind {
        InstructionKind::Call(call) => call,
        other => panic!("{other:?}"),
    }
}

#[test]
fn each_instruction_has_the_opcode_and_type_on_its_line() {
    let lines: Vec<&str> = EVERY_INSTRUCTION.lines().collect();
    let mut count = 0;
    for body in read(EVERY_INSTRUCTION).unwrap() {
        for instruction in instructions(&body) {
            let line = lines[instruction.line as usize - 1];
            assert!(
                line.split(' ')
                    .any(|word| word == instruction.kind.opcode()),
                "{line}"
            );
            let ty = instruction.result.map(|id| body.value(id).ty.to_string());
            assert_eq!(
                ty.as_deref(),
                line.split_once(" ; ").map(|(_, ty)| ty),
                "{line}"
            );
            count += 1;
        }
    }
    assert_eq!(count, 40);
}

#[test]
fn edges_are_in_operand_order_and_blocks_in_text_order() {
    let body = body(EVERY_INSTRUCTION);
    let edges: Vec<String> = body
        .blocks()
        .map(|(_, block)| {
            let targets = block
                .successors()
                .into_iter()
                .map(|id| format!(" {}", body.block(id).name));
            format!("{}:{}", block.name, targets.collect::<String>())
        })
        .collect();
    let expected = [
        "entry: loop",
        "loop: choose jump",
        "jump: loop",
        "choose: never try goto",
        "goto: try never",
        "try: exit pad",
        "pad:",
        "never:",
        "exit:",
    ];
    assert_eq!(edges, expected);
    let taken = body.blocks().filter(|(_, block)| block.address_taken);
    assert_eq!(taken.map(|(id, _)| id.index()).collect::<Vec<_>>(), [1]);
}

#[test]
fn a_phi_pairs_values_with_blocks() {
    let body = body(EVERY_INSTRUCTION);
    let InstructionKind::Phi { incoming } = &named(&body, "i").kind else {
        panic!()
    };
    let sources: Vec<_> = incoming.iter().map(|(_, from)| *from).collect();
    assert_eq!(
        sources,
        body.block(body.find_block(&Name::Text("loop".into())).unwrap())
            .predecessors
    );
    assert_eq!(incoming[0].0.as_constant().unwrap().as_signed(), Some(0));
    assert_eq!(incoming[1].0.as_local(), named(&body, "sum").result);
}

#[test]
fn flags_accesses_and_masks_are_kept() {
    let body = body(EVERY_INSTRUCTION);
    let flags = named(&body, "sum").flags;
    assert!(flags.nsw && flags.nuw && !flags.exact);
    let flags = named(&body, "negated").flags;
    assert!(flags.nnan && flags.reassoc && !flags.nsw);
    assert!(!named(&body, "less").flags.nnan);

    let InstructionKind::AtomicRmw { access, .. } = named(&body, "old").kind else {
        panic!()
    };
    assert!(access.volatile && access.single_thread);
    assert_eq!(
        (access.align, access.ordering),
        (Some(4), Some(Ordering::AcqRel))
    );
    let InstructionKind::ShuffleVector { mask, .. } = &named(&body, "mixed").kind else {
        panic!()
    };
    assert_eq!(mask, &[Some(3), None, Some(0)]);
    let InstructionKind::ExtractValue { indices, .. } = &named(&body, "part").kind else {
        panic!()
    };
    assert_eq!(indices, &[1, 0]);
}

#[test]
fn unnamed_values_and_blocks_are_numbered() {
    let body = body(
        "define i32 @f(i32, i32 %x, i32) {
        add i32 %0, %1
        br label %4
        %9 = add i32 %3, %x
        call i32 @f(i32 0, i32 0, i32 0)
        ret i32 %10
    }",
    );
    let values: Vec<_> = body
        .values()
        .map(|(_, value)| value.name.to_string())
        .collect();
    assert_eq!(values, ["0", "x", "1", "3", "9", "10"]);
    let blocks: Vec<_> = body
        .blocks()
        .map(|(_, block)| (block.name.clone(), block.line))
        .collect();
    assert_eq!(blocks, [(Name::Number(2), 2), (Name::Number(4), 4)]);
}

#[test]
fn a_call_keeps_its_markers_and_attributes() {
    let body = body(
        "define void @f(ptr %g, ptr %p) {
        notail call fastcc noundef signext i8 %g(i1 zeroext true,
            ptr from_the_future(1) byval([3 x i8]) align 2 %p) cold
        ret void
    }",
    );
    let call = first_call(&body);
    assert_eq!(
        (call.tail, &call.convention),
        (TailKind::NoTail, &CallingConvention::Fast)
    );
    assert_eq!(call.ty.to_string(), "i8 (i1, ptr)");
    assert!(call.return_attributes.signext && call.arguments[0].attributes.zeroext);
    let attributes = &call.arguments[1].attributes;
    assert_eq!(attributes.byval.as_ref().unwrap().to_string(), "[3 x i8]");
    assert_eq!(attributes.align, Some(2));
}

#[test]
fn typed_pointers_are_followed_through_a_call() {
    let body = body(
        "%s = type { i32, i8 }
    declare void @g(...)
    define void @f(%s* %p) {
        call void bitcast (void (...)* @g to void (%s*)*)(%s* byval %p)
        %q = getelementptr %s, %s* %p, i32 1, i32 1
        store i8 0, i8* %q
        ret void
    }",
    );
    let call = first_call(&body);
    assert_eq!(call.direct_callee(), None);
    assert_eq!(
        call.arguments[0]
            .attributes
            .byval
            .as_ref()
            .unwrap()
            .to_string(),
        "%s"
    );
    assert_eq!(body.type_of(&call.arguments[0].value).to_string(), "%s*");
}

#[test]
fn inline_assembly_is_unescaped() {
    let body = body(
        r#"define void @f() { call void asm sideeffect "nop\0A\09; }", "~{memory}"() ret void }"#,
    );
    let Callee::InlineAsm(assembly) = &first_call(&body).callee else {
        panic!()
    };
    assert_eq!(
        (&*assembly.text, &*assembly.constraints),
        ("nop\n\t; }", "~{memory}")
    );
    assert!(assembly.side_effects && !assembly.align_stack);
}

#[test]
fn debug_calls_are_dropped_and_other_metadata_arguments_stay() {
    let body = body(
        r#"declare void @llvm.dbg.value(metadata, metadata, metadata)
    declare i32 @llvm.read_register.i32(metadata)
    define i32 @f() {
        call void @llvm.dbg.value(metadata i32 %sp, metadata !1, metadata !DIExpression(DW_OP_deref))
        %sp = call i32 @llvm.read_register.i32(metadata !{!"sp"})
        ret i32 %sp
    }"#,
    );
    assert_eq!(instructions(&body).count(), 2);
    assert_eq!(first_call(&body).ty.parameters, [Type::Metadata]);
    assert_eq!(named(&body, "sp").line, 5);
}

#[test]
fn an_undeclared_intrinsic_takes_the_type_of_its_call() {
    let module = module(
        "; @llvm.in.a.comment
    define i32 @f(i32 %x) {
        %y = call i32 @llvm.smax.i32(i32 %x, i32 0)
        ret i32 %y
    }",
    );
    assert_eq!(module.global_count(), 2);
    let body = module.body(module.find_function("f").unwrap()).unwrap();
    let callee = module.global(first_call(&body).direct_callee().unwrap());
    assert_eq!(callee.to_string(), "ptr @llvm.smax.i32");
    assert_eq!(
        (callee.value_type.to_string().as_str(), callee.line),
        ("i32 (i32, i32)", 3)
    );
}

#[test]
fn unreachable_blocks_are_marked_and_exempt_from_dominance() {
    let body = body(
        "define void @f() {
        ret void
    dead:
        %x = add i32 %x, 1
        br label %dead
    }",
    );
    let reachable: Vec<_> = body.blocks().map(|(_, block)| block.reachable).collect();
    assert_eq!(reachable, [true, false]);
}

#[test]
fn an_invoke_result_reaches_a_phi_along_its_normal_edge() {
    let body = body(
        "define i32 @f(i1 %c) {
        br i1 %c, label %try, label %join
    try:
        %r = invoke i32 @f(i1 false) to label %join unwind label %pad
    pad:
        landingpad i32 cleanup
        br label %join
    join:
        %x = phi i32 [ 0, %0 ], [ %r, %try ], [ 1, %pad ]
        ret i32 %x
    }",
    );
    assert_eq!(body.blocks().last().unwrap().1.predecessors.len(), 3);
}

#[test]
fn a_broken_body_does_not_hide_the_others() {
    let module = module("define void @bad() { call void (\" \n}\ndefine void @good() { ret void }");
    let outcomes = module.definitions().map(|(id, _)| module.body(id).is_ok());
    assert_eq!(outcomes.collect::<Vec<_>>(), [false, true]);
}
