//! What checking has found in one reading of the files.

use std::collections::BTreeMap;
use std::sync::Arc;

use dagdbg_check::{Checker, Finding, Tally, Verdict};
use dagdbg_trace::{DagId, FunctionTrace};

use crate::producer::{FunctionIndex, Interest, Program};

#[derive(Clone, Default)]
pub(crate) struct Checks {
    functions: BTreeMap<FunctionIndex, Arc<Checked>>,
    /// Whether some [`Work`] has been started, and has not come to its end.
    pub(crate) is_under_way: bool,
}

/// Checking functions that are not open. It takes one thread, since nobody may be waiting for it.
pub(crate) struct Work {
    pub(crate) program: Arc<dyn Program>,
    pub(crate) known: Checks,
    /// The function that is being traced for the screen, and is checked with that.
    pub(crate) awaited: Option<FunctionIndex>,
    /// The program of which that is known, if it is the one before a save. Then only the
    /// functions that the save may have changed are checked.
    pub(crate) earlier: Option<Arc<dyn Program>>,
}

impl Work {
    pub(crate) fn run(&self, interest: &Interest, report: &mut dyn FnMut(Found)) {
        let earlier = self.earlier.as_deref();
        let unchanged = earlier.map(|earlier| self.program.unchanged_since(earlier));
        let wants_all = earlier.is_none() || self.known.is_under_way;
        let functions = self.program.overview().indices();
        for function in functions.take_while(|_| !interest.is_gone()) {
            let is_unchanged = unchanged.as_ref().is_none_or(|it| it.contains(&function));
            match self.known.functions.get(&function) {
                Some(known) if is_unchanged => report(Found::Function(function, known.clone())),
                None if is_unchanged && !wants_all => {}
                _ if Some(function) == self.awaited => {}
                _ => {
                    let trace = self.program.trace(function, interest);
                    let checked = trace.map(|trace| Checked::of(&trace, interest));
                    report(Found::Function(function, checked.unwrap_or_default()));
                }
            }
        }
        report(Found::End);
    }
}

pub(crate) enum Found {
    Function(FunctionIndex, Arc<Checked>),
    End,
}

/// What came of one function.
#[derive(Default)]
pub(crate) struct Checked {
    verdicts: Vec<Verdict>,
    lacks_selection: bool,
}

impl Checked {
    /// Once `interest` is gone, any result will do.
    pub(crate) fn of(trace: &FunctionTrace, interest: &Interest) -> Arc<Self> {
        let checker = Checker::new(trace);
        let dags = (0..trace.dags.len() as u32).take_while(|_| !interest.is_gone());
        Arc::new(Self {
            verdicts: dags.map(|dag| checker.block(DagId(dag))).collect(),
            lacks_selection: !checker.covers_selection(),
        })
    }
}

impl Checks {
    pub(crate) fn take(&mut self, found: Found) {
        match found {
            Found::Function(function, checked) => drop(self.functions.insert(function, checked)),
            Found::End => self.is_under_way = false,
        }
    }

    pub(crate) fn has(&self, function: FunctionIndex) -> bool {
        self.functions.contains_key(&function)
    }

    pub(crate) fn count(&self) -> usize {
        self.functions.len()
    }

    pub(crate) fn findings(&self, function: FunctionIndex) -> impl Iterator<Item = &Finding> {
        let verdicts = self.functions.get(&function).into_iter();
        let verdicts = verdicts.flat_map(|checked| &checked.verdicts);
        verdicts.filter_map(|verdict| match verdict {
            Verdict::Failed(finding) => Some(&**finding),
            _ => None,
        })
    }

    pub(crate) fn is_wrong(&self, function: FunctionIndex) -> bool {
        self.findings(function).next().is_some()
    }

    /// The functions whose code is wrong, in order.
    pub(crate) fn wrong(&self) -> impl Iterator<Item = FunctionIndex> {
        self.functions
            .keys()
            .copied()
            .filter(|it| self.is_wrong(*it))
    }

    /// What there is to say if nothing is wrong.
    pub(crate) fn summary(&self) -> String {
        let mut tally = Tally::default();
        let checked = || self.functions.values();
        checked()
            .flat_map(|it| &it.verdicts)
            .for_each(|verdict| tally.add(verdict));
        let commonest = tally.not_checked.iter().max_by_key(|(_, count)| **count);
        let mystery = commonest.map(|(name, _)| format!(" (not checked: {name})"));
        let end = match checked().any(|it| it.lacks_selection) {
            true => "isel and later stages are",
            false => "stages after isel are",
        };
        let mystery = mystery.unwrap_or_default();
        format!("{tally}{mystery}. This is testing, not proof; {end} left to the verifiers.")
    }
}
