//! A small trace, built by hand.
//!
//! `combine1` turns `t2 mul` into `t4`, turns that into `t5 shl`, and drops `t1 freeze` without a
//! link. `legalize` skips the DAG. `expand` replaces the pseudo `RET` by `JALR`.

use std::sync::Arc;

use dagdbg_trace::*;

pub(crate) const DAG: DagId = DagId(0);

pub(crate) fn node_item(id: u32) -> Item {
    Item::Node(DAG, NodeId(id))
}

pub(crate) fn instruction_item(id: u32) -> Item {
    Item::Instruction(InstructionId(id))
}

pub(crate) fn line_item(line: u32) -> Item {
    Item::IrLine(IrLine(line))
}

pub(crate) fn trace(name: &str) -> FunctionTrace {
    let entry = node(0, "EntryToken", "ch", &[], None);
    let argument = node(6, "CopyFromReg", "i32", &[0], None);
    let freeze = node(1, "freeze", "i32", &[6], Some(1));
    let product = node(2, "mul", "i32", &[1], Some(2));
    let sum = node(4, "add", "i32", &[1], Some(2));
    let shift = node(5, "shl", "i32", &[6], Some(2));
    let ret = |value| node(3, "Ret", "ch", &[0, value], Some(3));

    let text =
        "define i32 @f(i32 %n) {\n  %a = freeze i32 %n\n  %b = mul i32 %a, 2\n  ret i32 %b\n}";
    let ir = Stage::new(StageName::IR, State::Ir(Listing::new(10, text)));

    let nodes = [&entry, &freeze, &product, &ret(2), &argument];
    let mut build = Stage::new(StageName::BUILD, dags(&nodes));
    build.links = (1..=3)
        .map(|id| became(line_item(id), node_item(id)))
        .collect();

    let mut combine = Stage::new(
        StageName::COMBINE1,
        dags(&[&entry, &ret(5), &shift, &argument]),
    );
    combine.steps = vec![
        dag_step(
            "double",
            &[
                (None, Some(&sum)),
                (Some(&ret(2)), Some(&ret(4))),
                (Some(&product), None),
            ],
        ),
        dag_step(
            "shift",
            &[
                (None, Some(&shift)),
                (Some(&ret(4)), Some(&ret(5))),
                (Some(&sum), None),
                (Some(&freeze), None),
            ],
        ),
    ];
    combine.links = vec![
        became(node_item(2), node_item(4)),
        became(node_item(4), node_item(5)),
    ];

    let legalize = Stage::new(StageName::LEGALIZE, State::Dags(Vec::new()));

    let [shift, pseudo, jump] = [(0, "SLLI"), (1, "RET"), (2, "JALR")]
        .map(|(id, opcode)| Arc::new(Instruction::new(InstructionId(id), opcode.into())));
    let mut emit = Stage::new(StageName::EMIT, code(&[&shift, &pseudo]));
    emit.links = vec![
        became(node_item(5), instruction_item(0)),
        became(node_item(3), instruction_item(1)),
    ];

    let mut expand = Stage::new(StageName::new("expand"), code(&[&shift, &jump]));
    expand.steps = vec![
        machine_step(None, Some(jump)),
        machine_step(Some(pseudo), None),
    ];
    expand.links = vec![became(instruction_item(1), instruction_item(2))];

    let mut trace = FunctionTrace::new(name.into(), TargetInfo::default());
    trace.dags = vec![DagBlock::new(BlockNumber(0), "entry".into())];
    trace.stages = vec![ir, build, combine, legalize, emit, expand];
    trace
}

fn node(id: u32, opcode: &str, ty: &str, operands: &[u32], line: Option<u32>) -> Arc<Node> {
    let mut node = Node::new(NodeId(id), opcode.into());
    node.types
        .push(ResultType::Known(ValueType::parse(ty).unwrap()));
    node.operands = operands.iter().map(|&id| value(id)).collect();
    node.origin = line.map(|line| Origin {
        line: IrLine(line),
        certainty: Certainty::Recorded,
    });
    Arc::new(node)
}

fn value(id: u32) -> Value {
    Value {
        node: NodeId(id),
        result: 0,
    }
}

fn dags(nodes: &[&Arc<Node>]) -> State {
    let graph = Graph::new(nodes.iter().copied().cloned().collect(), Some(value(3)));
    State::Dags(vec![DagState::new(DAG, Arc::new(graph))])
}

fn code(instructions: &[&Arc<Instruction>]) -> State {
    let mut function = MachineFunction::default();
    function.blocks.push(MachineBlock {
        header: Arc::new(BlockHeader::new(BlockNumber(0), "entry".into())),
        instructions: instructions.iter().copied().cloned().collect(),
    });
    State::Machine(function)
}

fn became(from: Item, to: Item) -> Link {
    Link::new(from, to, Relation::Became, Certainty::Recorded)
}

type Side<'a> = Option<&'a Arc<Node>>;

fn dag_step(rule: &str, changes: &[(Side<'_>, Side<'_>)]) -> Step {
    let mut step = Step::new(Some(rule.into()), "it is cheaper".into());
    step.dag = Some(DAG);
    step.changes
        .extend(changes.iter().map(|(before, after)| Change::Node {
            before: before.cloned(),
            after: after.cloned(),
        }));
    step
}

fn machine_step(before: Option<Arc<Instruction>>, after: Option<Arc<Instruction>>) -> Step {
    let mut step = Step::new(None, "it is a pseudo".into());
    step.changes.push(Change::Instruction {
        block: BlockNumber(0),
        next: None,
        before,
        after,
    });
    step
}
