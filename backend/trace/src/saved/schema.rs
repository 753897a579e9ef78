//! Version 1 of the stored form, in serde's JSON: a record is an object, and a choice is its
//! variant's name, or an object with that one key. A pair or a range is a list of two.
//!
//! Files with these names and types are out there for ever. When the model changes, give a new
//! field a default for the files that lack it, or convert by hand; never rename or retype one.
//! An `Option` that a file lacks is `None`, and a reader skips the fields that it does not know.

use super::Result;
use super::mirror::{Mirror, choice, record};
use super::tables::{GraphAt, HeaderAt, InstructionAt, NodeAt, Reader, Writer};

// The file.
record! {
    Contents {
        file: String,
        target: String,
        note: Option<String>,
        functions: Vec<SavedFunction>,
        assembly: ModuleAssembly,
    }
    SavedFunction { name: String, fails: bool }
}
choice! {
    ModuleAssembly {
        Data(text: String),
        Whole(text: String),
        Failed { function: Option<String>, message: String },
        Refused(reason: String),
    }
}

// A function's run.
record! {
    FunctionTrace {
        name: String,
        target: TargetInfo,
        dags: Vec<DagBlock>,
        stages: Vec<Stage>,
        failure: Option<Failure>,
        notes: Vec<String>,
    }
    TargetInfo {
        name: String,
        features: Vec<String>,
        type_actions: Vec<(String, TypeAction)>,
        instructions: Vec<InstructionInfo>,
        zero_registers: Option<Vec<String>>,
    }
    InstructionInfo {
        name: String,
        assembly: String,
        meaning: Option<String>,
        semantics: Option<Semantics>,
        is_pseudo: bool,
        location: Option<Location>,
    }
    DagBlock { number: u32, name: String, lines: Option<(u32, u32)> }
    Stage {
        name: String,
        state: State,
        steps: Vec<Step>,
        links: Vec<Link>,
        title: Option<String>,
        folded: Vec<String>,
    }
    Failure {
        kind: FailureKind,
        stage: String,
        message: String,
        item: Option<Item>,
        line: Option<u32>,
        cycle: Option<(u32, u32)>,
        details: Vec<String>,
    }
    Listing { first_line: u32, lines: Vec<String>, counterparts: Vec<Option<u32>> }
    AssemblyLine { text: String, block: Option<u32>, origin: Option<Origin> }
}
choice! {
    TypeAction {
        Legal,
        Promote(wider: String),
        Expand(half: String),
        Soften(integer: String),
        Split(half: String),
        Widen(longer: String),
        Scalarize(element: String),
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
    InstructionInput { name: String, kind: InputKind }
}
choice! {
    InputKind {
        Register,
        Immediate(ty: String),
        Field { ty: String, width: u32, is_signed: bool },
    }
    Term {
        Input(position: u32),
        Number(value: i64),
        Type(name: String),
        Typed(ty: String, term: Box<Term>),
        Node { opcode: String, operands: Vec<Term>, conversion: Option<(Conversion, String)> },
    }
}

// Steps and links.
record! {
    Step {
        rule: Option<String>,
        reason: String,
        location: Option<Location>,
        dag: Option<u32>,
        subject: Option<Item>,
        changes: Vec<Change>,
        notes: Vec<String>,
        candidates: Vec<Candidate>,
    }
    Location { file: String, line: u32 }
    Candidate {
        name: String,
        pattern: String,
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
    }
    Verdict { Chosen, Outranked, Failed(check: String) }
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
        opcode: String,
        kind: OpcodeKind,
        types: Vec<ResultType>,
        operands: Vec<Value>,
        flags: String,
        detail: Detail,
        is_divergent: bool,
        suffix: String,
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
    ResultType { Known(name: String), Unknown(name: String) }
    EdgeKind { Data, Chain, Glue }
    Detail {
        None,
        Constant(value: i128),
        Register(register: Register),
        FrameIndex(index: i32),
        Type(name: String),
        Block { number: u32, name: String },
        Global { global: String, offset: i64, target_flags: u8 },
        External { symbol: String, target_flags: u8 },
        Memory { access: String, conversion: Option<(Conversion, String)> },
        Verbatim(text: String),
    }
    Conversion { AnyExtend, SignExtend, ZeroExtend, Truncate }
}

// Machine code.
record! {
    MachineFunction { preamble: Vec<String>, blocks: Vec<MachineBlock> }
    MachineBlock { header: HeaderAt, instructions: Vec<InstructionAt> }
    BlockHeader { number: u32, name: String, successors: Vec<u32>, live_ins: Vec<Register> }
    Instruction {
        id: u32,
        opcode: String,
        flags: String,
        operands: Vec<MachineOperand>,
        results: usize,
        suffix: String,
        is_pseudo: bool,
        origin: Option<Origin>,
    }
    RegisterOperand { register: Register, is_definition: bool, prefix: String, suffix: String }
}
choice! {
    MachineOperand {
        Register(register: RegisterOperand),
        Immediate(value: i64),
        Block(number: u32),
        Verbatim(text: String),
    }
    Register { Virtual(number: u32), Physical(name: String) }
}
