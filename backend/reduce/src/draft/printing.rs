//! Writes a draft as IR, with plain names that are given in order.

use std::fmt::{self, Display, Formatter};

use dagdbg_ir::Type;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Block, Draft, Label, Local, Operand, Piece, Statement};

struct Printer<'d> {
    draft: &'d Draft,
    /// Each with its type and its attributes.
    arguments: Vec<(Local, String)>,
    /// For each output, the argument that it is stored through.
    sinks: FxHashMap<Local, Local>,
    names: FxHashMap<Local, String>,
    positions: FxHashMap<Label, usize>,
    predecessors: FxHashMap<Label, Vec<Label>>,
}

impl Display for Draft {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let printer = Printer::new(self);
        printer.header(f)?;
        for block in &self.blocks {
            printer.block(block, f)?;
        }
        f.write_str("}")
    }
}

impl Draft {
    /// The parameters, and then the values that have lost their definitions.
    fn arguments(&self) -> Vec<(Local, String)> {
        let parameters = self.header.parameters.iter();
        let mut arguments = Vec::from_iter(parameters.map(|(id, text)| (*id, text.to_string())));
        let results = self.statements().filter_map(|it| it.result);
        let mut defined = FxHashSet::from_iter(results.chain(arguments.iter().map(|it| it.0)));
        for local in self.statements().flat_map(Statement::locals) {
            if defined.insert(local) {
                arguments.push((local, self.types[local.0].to_string()));
            }
        }
        arguments
    }

    fn pointer_to(&self, ty: &Type) -> String {
        match self.has_typed_pointers {
            true => format!("{ty}*"),
            false => "ptr".to_owned(),
        }
    }
}

impl<'d> Printer<'d> {
    fn new(draft: &'d Draft) -> Self {
        let mut arguments = draft.arguments();
        let mut sinks = FxHashMap::default();
        for output in draft.outputs() {
            let sink = Local(draft.types.len() + sinks.len());
            sinks.insert(output, sink);
            arguments.push((sink, draft.pointer_to(&draft.types[output.0])));
        }
        let is_pointer = |local: &Local| draft.types.get(local.0).is_none_or(Type::is_pointer);
        let (pointers, numbers): (Vec<_>, Vec<_>) =
            arguments.iter().map(|it| it.0).partition(is_pointer);
        let results = Vec::from_iter(draft.statements().filter_map(|it| it.result));
        let names = (named(numbers, "abcde"))
            .chain(named(pointers, "pqr"))
            .chain(named(results, "v"));
        let labels = draft.blocks.iter().map(|it| it.label);
        Self {
            draft,
            arguments,
            sinks,
            names: names.collect(),
            positions: labels.zip(0..).collect(),
            predecessors: draft.predecessors(),
        }
    }

    fn header(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let header = &self.draft.header;
        let argument = |(local, text): &(Local, String)| format!("{text} %{}", self.names[local]);
        let mut list = Vec::from_iter(self.arguments.iter().map(argument));
        list.extend(header.has_varargs.then(|| "...".to_owned()));
        let (start, name, list) = (&header.start, &header.name, list.join(", "));
        writeln!(f, "{start}{name}({list}){} {{", header.end)
    }

    fn block(&self, block: &Block, f: &mut Formatter<'_>) -> fmt::Result {
        if self.draft.blocks.len() > 1 {
            writeln!(f, "{}:", self.label(block.label))?;
        }
        for statement in &block.statements {
            self.statement(statement, block, f)?;
        }
        for output in block.statements.iter().filter_map(|it| it.result) {
            if let Some(sink) = self.sinks.get(&output) {
                let ty = &self.draft.types[output.0];
                let (value, pointer) = (&self.names[&output], self.draft.pointer_to(ty));
                writeln!(f, "  store {ty} %{value}, {pointer} %{}", self.names[sink])?;
            }
        }
        self.statement(&block.terminator, block, f)
    }

    fn statement(
        &self,
        statement: &Statement,
        block: &Block,
        f: &mut Formatter<'_>,
    ) -> fmt::Result {
        f.write_str("  ")?;
        if let Some(result) = statement.result {
            write!(f, "%{} = ", self.names[&result])?;
        }
        for piece in &statement.pieces {
            match piece {
                Piece::Text(text) => f.write_str(text)?,
                Piece::Operand(operand) => f.write_str(&self.operand(operand))?,
                Piece::Label(label) => write!(f, "%{}", self.label(*label))?,
            }
        }
        match (statement.opcode, statement.result) {
            ("phi", Some(result)) => {
                let ty = &self.draft.types[result.0];
                write!(f, "phi {ty} {}", self.incoming(statement, block))?;
            }
            ("switch", _) => self.cases(statement, f)?,
            _ => {}
        }
        f.write_str("\n")
    }

    /// A predecessor with two edges to the block is listed twice.
    fn incoming(&self, phi: &Statement, block: &Block) -> String {
        let values = FxHashMap::from_iter(phi.entries.iter().map(|(value, from)| (from, value)));
        let edges = self.predecessors.get(&block.label).into_iter().flatten();
        let entries = edges.filter_map(|from| {
            let value = self.operand(values.get(from)?);
            Some(format!("[ {value}, %{} ]", self.label(*from)))
        });
        Vec::from_iter(entries).join(", ")
    }

    fn cases(&self, switch: &Statement, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(" [\n")?;
        for (value, target) in &switch.entries {
            let (value, target) = (self.operand(value), self.label(*target));
            writeln!(f, "    {value}, label %{target}")?;
        }
        f.write_str("  ]")
    }

    fn operand(&self, operand: &Operand) -> String {
        match operand {
            Operand::Local(local) => format!("%{}", self.names[local]),
            Operand::Constant(text, _) => text.to_string(),
        }
    }

    fn label(&self, label: Label) -> String {
        match self.positions[&label] {
            0 => "entry".to_owned(),
            position => format!("bb{position}"),
        }
    }
}

/// Each gets one of the letters if those are enough, and else the first with a number.
fn named(locals: Vec<Local>, letters: &str) -> impl Iterator<Item = (Local, String)> {
    let are_few = locals.len() <= letters.len();
    let name = move |position: usize| match are_few {
        true => letters[position..=position].to_owned(),
        false => format!("{}{position}", &letters[..1]),
    };
    locals.into_iter().zip((0..).map(name))
}
