//! The edits of instructions, their operands and the function's signature.

use dagdbg_ir::Type;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Draft, Local, Operand, Statement, StatementId};

/// Their undefined operands are idioms, and their null ones are what they compare with.
const KEEP_CONSTANTS: [&str; 4] = ["icmp", "insertelement", "insertvalue", "shufflevector"];

impl Draft {
    pub(crate) fn removable_statements(&self) -> Vec<StatementId> {
        let statements = self.blocks.iter().flat_map(|it| &it.statements);
        statements.filter_map(Statement::id).collect()
    }

    pub(crate) fn remove_statements(&mut self, ids: &[StatementId]) {
        let ids = FxHashSet::from_iter(ids.iter().copied());
        self.retain(|it| it.id().is_none_or(|id| !ids.contains(&id)));
    }

    /// Only a stack object can have a lifetime, so its markers go with it.
    pub(super) fn retain(&mut self, is_kept: impl Fn(&Statement) -> bool) {
        let kept = self.statements().filter(|it| is_kept(it));
        let defined = FxHashSet::from_iter(kept.filter_map(|it| it.result));
        let is_stray = |it: &Statement| {
            it.mentions("@llvm.lifetime.") && !it.locals().all(|it| defined.contains(&it))
        };
        for block in &mut self.blocks {
            block.statements.retain(|it| is_kept(it) && !is_stray(it));
        }
    }

    /// Each result, with each operand of the same type that could stand for it.
    pub(crate) fn shortcuts(&self) -> Vec<(Local, Local)> {
        let mut shortcuts = Vec::new();
        for statement in self.statements().filter(|it| !it.is_phi()) {
            if let Some(result) = statement.result {
                let has_same_type = |it: &Local| self.types[it.0] == self.types[result.0];
                let operands = statement.locals().filter(has_same_type);
                shortcuts.extend(operands.map(|operand| (result, operand)));
            }
        }
        shortcuts.reverse();
        shortcuts
    }

    pub(crate) fn take_shortcut(&mut self, &(result, operand): &(Local, Local)) {
        let is_it = |it: &Statement| it.result == Some(result);
        if (self.blocks.iter()).any(|block| block.statements.iter().any(is_it)) {
            self.retain(|it| !is_it(it));
            self.replace(&FxHashMap::from_iter([(result, Operand::Local(operand))]));
        }
    }

    /// What takes a value's place may be replaced in turn.
    pub(super) fn replace(&mut self, replacements: &FxHashMap<Local, Operand>) {
        for operand in self.statements_mut().flat_map(Statement::operands_mut) {
            while let Operand::Local(local) = operand
                && let Some(replacement) = replacements.get(local)
            {
                *operand = replacement.clone();
            }
        }
    }

    /// The addresses of globals, and the constants that are no proper values.
    pub(crate) fn symbolic_constants(&self) -> Vec<Operand> {
        let is_symbolic = |operand: &&Operand| match operand {
            Operand::Constant(text, ty) => {
                let is_improper = matches!(&**text, "null" | "undef" | "poison");
                *ty != Type::Token && (is_improper || text.contains('@'))
            }
            Operand::Local(_) => false,
        };
        let statements = self.statements();
        let statements = statements.filter(|it| !KEEP_CONSTANTS.contains(&it.opcode));
        let mut constants = Vec::new();
        for constant in statements.flat_map(Statement::operands).filter(is_symbolic) {
            if !constants.contains(constant) {
                constants.push(constant.clone());
            }
        }
        constants
    }

    pub(crate) fn make_arguments(&mut self, constants: &[Operand]) {
        for constant in constants {
            let Operand::Constant(text, ty) = constant else {
                continue;
            };
            let (is_address, argument) = (text.contains('@'), self.new_argument(ty.clone()));
            let statements = self.statements_mut();
            let users = statements.filter(|it| is_address || !KEEP_CONSTANTS.contains(&it.opcode));
            for operand in users.flat_map(Statement::operands_mut) {
                if operand == constant {
                    *operand = Operand::Local(argument);
                }
            }
        }
    }

    /// The results that have lost their users, in order.
    pub(crate) fn outputs(&self) -> Vec<Local> {
        let used = self.used();
        let statements = self.blocks.iter().flat_map(|it| &it.statements);
        let computing = statements.filter(|it| it.opcode != "alloca");
        let results = computing.filter_map(|it| it.result);
        let is_output = |it: &Local| self.observed.contains(it) && !used.contains(it);
        results.filter(is_output).collect()
    }

    pub(crate) fn ignore_outputs(&mut self, outputs: &[Local]) {
        self.observed.retain(|it| !outputs.contains(it));
    }

    pub(crate) fn return_nothing(&mut self) {
        if self.header.result != Type::Void {
            self.set_result(None);
        }
    }

    /// An output of the only block that returns becomes the function's result, if it has none.
    pub(crate) fn return_output(&mut self, output: &Local) {
        let returning = self
            .blocks
            .iter()
            .filter(|it| it.terminator.opcode == "ret");
        if let [only] = Vec::from_iter(returning)[..]
            && only.statements.iter().any(|it| it.result == Some(*output))
            && self.header.result == Type::Void
        {
            self.set_result(Some(*output));
        }
    }

    /// The old result's attributes go, and the linkage with them.
    fn set_result(&mut self, value: Option<Local>) {
        let ty = value.map_or(Type::Void, |it| self.types[it.0].clone());
        for statement in self.statements_mut().filter(|it| it.opcode == "ret") {
            *statement = Statement::ret(&ty, value);
        }
        let header = &mut self.header;
        for (_, parameter) in &mut header.parameters {
            *parameter = parameter.replace(" returned", "").into();
        }
        header.start = format!("define {}{ty} ", header.convention).into();
        header.result = ty;
    }

    /// `None` stands for the variable ones.
    pub(crate) fn unused_parameters(&self) -> Vec<Option<Local>> {
        let used = self.used();
        let parameters = self.header.parameters.iter().map(|(local, _)| *local);
        let unused = parameters.filter(|it| !used.contains(it)).map(Some);
        unused
            .chain(self.header.has_varargs.then_some(None))
            .collect()
    }

    pub(crate) fn remove_parameters(&mut self, unused: &[Option<Local>]) {
        let header = &mut self.header;
        (header.parameters).retain(|(local, _)| !unused.contains(&Some(*local)));
        header.has_varargs &= !unused.contains(&None);
    }
}
