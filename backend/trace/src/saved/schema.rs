//! The stored form, in serde's JSON: a record is an object, and a choice is its
//! variant's name, or an object with that one key. A pair or a range is a list of two.
//!
//! Files with these names and types are out there for ever. When the model changes, give a new
//! field a default for the files that lack it, or convert by hand; never rename or retype one.
//! An `Option` that a file lacks is `None`, and a reader skips the fields that it does not know.

use std::sync::Arc;

use super::machine::{Declaration, MachineOperand};
use super::mirror::{Mirror, Text, choice, record};
use super::node::Detail;
use super::tables::{GraphAt, HeaderAt, InstructionAt, NodeAt, Reader, StackAt, Writer};
use super::{Result, damaged};

// The file.
record! {
    Contents {
        file: Text,
        target: Text,
        note: Option<Text>,
        functions: Vec<SavedFunction>,
        assembly: ModuleAssembly,
    }
    SavedFunction { name: Text, fails: bool }
}
choice! {
    ModuleAssembly {
        Data(text: Text),
        Whole(text: Text),
        Failed { function: Option<Text>, message: Text },
        Refused(reason: Text),
    }
}

// A function's run.
record! {
    FunctionTrace {
        name: Text,
        target: Option<TargetInfo>,
 globals: Option<Vec<Global>>,
        sources: Option<Sources>,
        dags: Vec<DagBlock>,
        stages: Vec<Stage>,
        failure: Option<Failure>,
        notes: Vec<Text>,
    }
    Global { name: Text, size: u64, align: u64, is_constant: bool, line: u32 }
    Sources { files: Vec<SourceFile>, places: Vec<Vec<SourcePlace>> }
    SourceFile { name: Text, folder: Text, checksum: Text }
    SourcePlace { file: Text, line: u32, column: u32, function: Text }
    TargetInfo {
        name: Text,
        features: Vec<Text>,
        type_actions: Vec<(Text, TypeAction)>,
        instructions: Vec<InstructionInfo>,
        zero_registers: Option<Vec<Text>>,
        kept_by_calls: Option<Vec<Text>>,
        architecture: Option<Architecture>,
        allows_fast_math: Option<bool>,
    }
    InstructionInfo {
        name: Text,
        assembly: Text,
        meaning: Option<Text>,
        semantics: Option<Semantics>,
        is_pseudo: bool,
        location: Option<Location>,
    }
    DagBlock { number: u32, name: Text, lines: Option<(u32, u32)> }
    Stage {
        name: Text,
        state: State,
        steps: Vec<Step>,
        has_whole_steps: Option<bool>,
        links: Vec<Link>,
        title: Option<Text>,
        folded: Vec<Text>,
    }
    Failure {
        kind: FailureKind,
        stage: Text,
        message: Text,
        item: Option<Item>,
        line: Option<u32>,
        cycle: Option<(u32, u32)>,
        details: Vec<Text>,
        stack: Option<StackAt>,
    }
    Listing { first_line: u32, lines: Vec<Text>, counterparts: Vec<Option<u32>> }
    AssemblyLine { text: Text, block: Option<u32>, origin: Option<Origin> }
}
choice! {
    TypeAction {
        Legal,
        Promote(wider: Text),
        Expand(half: Text),
        Soften(integer: Text),
        Split(half: Text),
        Widen(longer: Text),
        Scalarize(element: Text),
    }
    State {
        Ir(listing: Listing),
        Dags(dags: Vec<DagState>),
        Machine(code: MachineFunction),
        Assembly(lines: Vec<AssemblyLine>),
    }
    FailureKind { Unsupported, Target, Loop, Bug, Crash, Timeout }
}

// Meanings.
record! {
    Semantics { inputs: Vec<InstructionInput>, results: Vec<Term>, effects: Vec<Term> }
    InstructionInput { name: Text, kind: InputKind }
    Architecture {
        byte_order: Option<ByteOrder>,
        stack_pointer: Option<Text>,
        absolute_base: Option<Text>,
        masks_shift_counts: bool,
        saturates_shift_counts: Option<bool>,
        threads: Option<Threads>,
        has_plain_lowering: bool,
        nodes: Vec<NodeMeaning>,
        relocations: Vec<Relocation>,
        registers: Option<RegisterFile>,
    }
    RegisterFile { banks: Vec<Bank>, parts: Vec<RegisterPart>, constants: Vec<Text>, pieces: Vec<Text> }
    Bank { name: Text, registers: Vec<Text>, classes: Vec<Text> }
    RegisterPart { name: Text, whole: Text, lanes: u64 }
    NodeMeaning { opcode: Text, operands: Option<u32>, meaning: Term }
    Relocation { target_flags: u8, part: AddressPart }
}
choice! {
    ByteOrder { Little, Big }
    Threads { Single, ByPointer }
    AddressPart { Low(bits: u8), High(bits: u8), Bits(first: u8, count: u8) }
    InputKind {
        Register,
        Immediate(ty: Text),
        Field { ty: Text, width: u32, is_signed: bool },
    }
    Term {
        Input(position: u32),
        Number(value: i64),
        Register(name: Text),
        Type(name: Text),
        Typed(ty: Text, term: Box<Term>),
        Node { opcode: Text, operands: Vec<Term>, conversion: Option<(Conversion, Text)> },
    }
}

// Steps and links.
record! {
    Step {
        rule: Option<Text>,
        reason: Text,
        location: Option<Location>,
        dag: Option<u32>,
        subject: Option<Item>,
        changes: Vec<Change>,
        notes: Vec<Text>,
        candidates: Vec<Candidate>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        makers: Vec<Maker>,
        #[serde(skip_serializing_if = "Option::is_none")]
        decision: Option<Box<Decision>>,
    }
    Decision { register: u32, weight: u32, fate: Fate, offspring: Vec<u32>, rivals: Vec<Rival> }
    Rival { register: u32, home: Text, weight: u32 }
    Maker { item: Option<Item>, stack: StackAt, route: Vec<Hit>, visit: Option<u32> }
    Stack { frames: Vec<StackFrame> }
    StackFrame { function: Option<Text>, location: Option<Location> }
    Hit { symbol: Text, count: u32 }
    Location { file: Text, line: u32 }
    Candidate {
        name: Text,
        pattern: Text,
        complexity: i64,
        location: Option<Location>,
        verdict: Verdict,
    }
    Link { from: Item, to: Item, relation: Relation, certainty: Certainty, step: Option<u32> }
    Origin { line: u32, certainty: Certainty }
}
choice! {
    Change {
        Node { before: Option<NodeAt>, after: Option<NodeAt> },
        Root { before: Option<Value>, after: Option<Value> },
        Instruction {
            block: u32,
            next: Option<u32>,
            before: Option<InstructionAt>,
            after: Option<InstructionAt>
        },
        Block { next: Option<u32>, before: Option<HeaderAt>, after: Option<HeaderAt> },
        Declaration {
            position: usize,
            before: Option<Box<Declaration>>,
            after: Option<Box<Declaration>>
        },
    }
    Fate {
        Assigned(home: Text),
        Evicted { home: Text, by: u32 },
        Split,
        Spilled(index: i32),
        Rematerialized,
    }
    Verdict { Chosen, Outranked, Failed(check: Text) }
    Item {
        IrLine(line: u32),
        Node(dag: u32, id: u32),
        Instruction(id: u32),
        AssemblyLine(line: u32),
    }
    Relation { Became, Needed }
    Certainty { Recorded, Inferred }
}

// DAGs.
record! {
    DagState {
        dag: u32,
        graph: GraphAt,
        schedule: Option<Schedule>,
        known_bits: Vec<(Value, KnownBits)>,
    }
    Node {
        id: u32,
        opcode: Text,
        kind: OpcodeKind,
        types: Vec<ResultType>,
        operands: Vec<Value>,
        flags: Text,
        detail: Detail,
        is_divergent: bool,
        suffix: Text,
        origin: Option<Origin>,
    }
    Value { node: u32, result: u32 }
    KnownBits { zeros: u128, ones: u128, sign_bits: u32 }
    Schedule { units: Vec<Unit> }
    Unit { id: u32, nodes: Vec<u32>, predecessors: Vec<Dependence>, depth: u32, height: u32 }
    Dependence { unit: u32, kind: EdgeKind }
}
choice! {
    OpcodeKind { Generic, Target, Machine }
    ResultType { Known(name: Text), Unknown(name: Text) }
    EdgeKind { Data, Chain, Glue }
    FloatType { F16, Bf16, F32, F64, F80, F128, PpcF128 }
    Conversion { AnyExtend, SignExtend, ZeroExtend, Truncate }
}

// Machine code.
record! {
    MachineFunction { preamble: Vec<Declaration>, blocks: Vec<MachineBlock> }
    StackObject {
        index: i32,
        stack: Option<u8>,
        size: u64,
        align: u64,
        offset: Option<StackOffset>,
    }
    MachineBlock { header: HeaderAt, instructions: Vec<InstructionAt> }
    BlockHeader { number: u32, name: Text, successors: Vec<u32>, live_ins: Vec<Register> }
    Instruction {
        id: u32,
        opcode: Text,
        flags: Text,
        operands: Vec<MachineOperand>,
        results: usize,
        suffix: Text,
        is_pseudo: bool,
        origin: Option<Origin>,
    }
    RegisterOperand { register: Register, is_definition: bool, prefix: Text, suffix: Text }
}
choice! {
    StackOffset { Arguments(bytes: i64), Frame(bytes: i64), Call(bytes: i64) }
    Register { Virtual(number: u32), Physical(name: Text) }
}

impl FunctionTrace {
    /// A file keeps it apart, because most functions have the same.
    pub(super) fn target(&mut self) -> &mut Option<TargetInfo> {
        &mut self.target
    }

    /// The lines of its last IR stage.
    pub(super) fn ir_lines(&self) -> impl Iterator<Item = &str> {
        let listing = self
            .stages
            .iter()
            .rev()
            .find_map(|stage| match &stage.state {
                State::Ir(listing) => Some(listing),
                _ => None,
            });
        listing
            .into_iter()
            .flat_map(|it| &it.lines)
            .map(Text::as_str)
    }
}

impl Mirror<crate::TargetInfo> for Option<TargetInfo> {
    fn store(model: &crate::TargetInfo, writer: &mut Writer) -> Self {
        Some(Mirror::store(model, writer))
    }

    fn restore(self, reader: &Reader) -> Result<crate::TargetInfo> {
        self.ok_or_else(|| damaged("a function has no target"))?
            .restore(reader)
    }
}

impl Mirror<Arc<crate::Architecture>> for Architecture {
    fn store(model: &Arc<crate::Architecture>, writer: &mut Writer) -> Self {
        Mirror::<crate::Architecture>::store(model, writer)
    }

    fn restore(self, reader: &Reader) -> Result<Arc<crate::Architecture>> {
        Mirror::<crate::Architecture>::restore(self, reader).map(Into::into)
    }
}
