//! What is likely to be a mistake in a description that loads.

mod coverage;
mod lacks;
mod shadowing;

use std::fmt;

use dagdbg_trace::{Location, ValueType};
use rustc_hash::FxHashSet;

use super::{Description, Matcher, NodeTest, Pattern, Test};
use crate::opcode::Opcode;

/// A likely mistake in a description.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetWarning {
    /// The line to look at.
    pub location: Location,
    /// What is wrong, in a sentence.
    pub message: String,
}

impl fmt::Display for TargetWarning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: warning: {}", self.location, self.message)
    }
}

impl Description {
    /// Its C++, the rules that can never apply, and what it lacks, by line.
    pub(crate) fn warnings(&self) -> Vec<TargetWarning> {
        let mut warnings = self.cpp.clone();
        let lacking = |part| TargetWarning {
            location: self.location.clone(),
            message: format!("the description lacks {part}"),
        };
        if self.lacking_essentials().is_empty() {
            warnings.extend(shadowing::warnings(self));
            warnings.extend(coverage::warnings(self));
            warnings.extend(self.lacking_parts().into_iter().map(lacking));
        } else {
            let rest = "what LLVM has in C++, and dagdbg in the Target: `DataLayout` first";
            let is_for_llvm = !self.cpp.is_empty() && !self.has_layout;
            match is_for_llvm {
                true => warnings.push(lacking(rest.to_owned())),
                false => warnings.extend(self.lacking_parts().into_iter().map(lacking)),
            }
        }
        warnings.sort_by_cached_key(|it| {
            (
                it.location.file.clone(),
                it.location.line,
                it.message.clone(),
            )
        });
        warnings.dedup();
        warnings
    }

    fn takes_any_address(&self, function: usize) -> bool {
        let mut trees = self.dag_rules.address_modes[function]
            .iter()
            .map(|mode| &mode.tree);
        trees.any(|it| {
            it.condition.is_none() && matches!(it.source.test, Test::Any | Test::Class(_))
        })
    }

    fn legal_types(&self) -> Vec<ValueType> {
        let widths = self.registers.legal_widths().iter();
        let listed = self
            .registers
            .classes()
            .flat_map(|class| class.types.iter().copied());
        let integers = widths.map(|width| ValueType::Integer(*width));
        integers.chain(listed.filter(|ty| ty.is_float())).collect()
    }

    /// The legal types that one of a pattern's tests lets through.
    fn admitted(&self, pattern: &Pattern, matcher: &Matcher) -> Vec<ValueType> {
        let tested = match matcher.test {
            Test::Class(class) => Some(class),
            _ => None,
        };
        let needed = matcher.variable.and_then(|it| pattern.tree.variables[it]);
        let mut types = self.legal_types();
        types.retain(|ty| matcher.ty.is_none_or(|wanted| wanted == *ty));
        for class in tested.into_iter().chain(needed) {
            types.retain(|ty| self.registers[class].types.contains(ty));
        }
        types
    }

    /// The types under which the legalizer looks up the nodes that a pattern can match.
    fn action_types(&self, pattern: &Pattern) -> Vec<ValueType> {
        let Some(root) = pattern.tree.source.node() else {
            return self.admitted(pattern, &pattern.tree.source);
        };
        match (root.opcode, &root.operands[..]) {
            (Opcode::SetCC | Opcode::SelectCC, [compared, ..])
            | (Opcode::BrCC, [_, compared, ..]) => self.admitted(pattern, compared),
            (Opcode::SignExtendInReg, [_, narrow]) => match narrow.test {
                Test::Type(ty) => vec![ty],
                _ => Vec::new(),
            },
            _ if root.results == 0 => vec![ValueType::Chain],
            _ => self.admitted(pattern, &pattern.tree.source),
        }
    }
}

impl Matcher {
    pub(in crate::description) fn node(&self) -> Option<&NodeTest> {
        match &self.test {
            Test::Node(node) => Some(node),
            _ => None,
        }
    }

    /// This test, and then all under it.
    pub(in crate::description) fn descendants(&self) -> Vec<&Self> {
        let (mut all, mut waiting) = (Vec::new(), vec![self]);
        while let Some(matcher) = waiting.pop() {
            all.push(matcher);
            waiting.extend(matcher.node().into_iter().flat_map(|node| &node.operands));
        }
        all
    }

    /// Whether it binds a variable twice, and so asks for one value in two places.
    fn repeats_a_variable(&self) -> bool {
        let mut seen = FxHashSet::default();
        let mut variables = self.descendants().into_iter().filter_map(|it| it.variable);
        variables.any(|variable| !seen.insert(variable))
    }
}
