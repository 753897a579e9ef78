//! What checking has found in one reading of the files.

mod checked;
mod summary;

use std::collections::BTreeMap;
use std::sync::Arc;

use dagdbg_trace::{FunctionTrace, Timeline};

pub(crate) use checked::{Checked, Fault};

use crate::producer::{Consent, FunctionIndex, Interest, Program};

#[derive(Clone, Default)]
pub(crate) struct Checks {
    functions: BTreeMap<FunctionIndex, Arc<Checked>>,
    /// Whether the work on the functions that are not open has started, and has not ended.
    pub(crate) is_under_way: bool,
}

pub(crate) struct Work {
    pub(crate) program: Arc<dyn Program>,
    pub(crate) consent: Consent,
    pub(crate) known: Checks,
    /// The function on the screen.
    pub(crate) open: FunctionIndex,
    pub(crate) scope: Scope,
}

/// Which functions to check. The others take one thread, since nobody may be waiting for them.
pub(crate) enum Scope {
    /// The open one, whose trace this is.
    Open(Arc<Timeline>),
    Others,
    /// The others that a save may have changed. What is known is about this earlier program.
    ChangedSince(Arc<dyn Program>),
}

pub(crate) enum Found {
    /// A function may be reported twice: with its blocks checked, and then with its code run.
    Function(FunctionIndex, Arc<Checked>),
    End,
}

type Report<'a> = &'a mut dyn FnMut(Found);

impl Work {
    pub(crate) fn run(&self, interest: &Interest, report: Report<'_>) {
        let known = |function| self.known.functions.get(&function).cloned();
        let all = self.program.overview().indices();
        let others = all
            .filter(|it| *it != self.open)
            .take_while(|_| !interest.is_gone());
        match &self.scope {
            Scope::Open(timeline) => {
                return self.check(
                    self.open,
                    timeline.trace(),
                    known(self.open),
                    interest,
                    report,
                );
            }
            Scope::Others => {
                for function in others.filter(|it| !self.known.has(*it, self.consent)) {
                    self.compile_and_check(function, known(function), interest, report);
                }
            }
            Scope::ChangedSince(earlier) => {
                let unchanged = self.program.unchanged_since(&**earlier);
                for function in others {
                    match known(function) {
                        // Its blocks are the same, but what it calls may not be. So its code
                        // counts as not run, and is run again at once only if it was wrong.
                        Some(old) if unchanged.contains(&function) => {
                            let blocks = Arc::new(old.only_blocks());
                            report(Found::Function(function, blocks.clone()));
                            if !old.faults().is_empty() {
                                self.compile_and_check(function, Some(blocks), interest, report);
                            }
                        }
                        None if unchanged.contains(&function) && !self.known.is_under_way => {}
                        _ => self.compile_and_check(function, None, interest, report),
                    }
                }
            }
        }
        report(Found::End);
    }

    fn compile_and_check(
        &self,
        function: FunctionIndex,
        known: Option<Arc<Checked>>,
        interest: &Interest,
        report: Report<'_>,
    ) {
        match self.program.trace(function, interest) {
            Ok(trace) => self.check(function, &trace, known, interest, report),
            Err(_) => report(Found::Function(function, Arc::new(Checked::of_bad_input()))),
        }
    }

    fn check(
        &self,
        function: FunctionIndex,
        trace: &FunctionTrace,
        known: Option<Arc<Checked>>,
        interest: &Interest,
        report: Report<'_>,
    ) {
        let blocks = known.unwrap_or_else(|| Arc::new(Checked::of_blocks(trace, interest)));
        report(Found::Function(function, blocks.clone()));
        let judge = || self.program.judge(function, trace, self.consent, interest);
        let checked = blocks.judged(trace, self.consent, judge);
        report(Found::Function(function, Arc::new(checked)));
    }
}

impl Checks {
    pub(crate) fn take(&mut self, found: Found) {
        match found {
            // Two jobs can work on one function, and the one that got further counts.
            Found::Function(function, new) => {
                let old = self.functions.get(&function);
                if old.is_none_or(|old| old.consent() <= new.consent()) {
                    self.functions.insert(function, new);
                }
            }
            Found::End => self.is_under_way = false,
        }
    }

    /// Whether all has been done about a function that `consent` allows.
    pub(crate) fn has(&self, function: FunctionIndex, consent: Consent) -> bool {
        let checked = self.functions.get(&function);
        checked.is_some_and(|it| it.consent() >= Some(consent))
    }

    /// The functions that are as far checked as a check of the whole file takes them.
    fn complete(&self) -> impl Iterator<Item = &Checked> {
        let all = self.functions.values().map(|it| &**it);
        all.filter(|it| it.consent() >= Some(Consent::Sample))
    }

    pub(crate) fn count(&self) -> usize {
        self.complete().count()
    }

    pub(crate) fn of(&self, function: FunctionIndex) -> Option<Arc<Checked>> {
        self.functions.get(&function).cloned()
    }

    pub(crate) fn faults(&self, function: FunctionIndex) -> &[Fault] {
        self.functions.get(&function).map_or(&[], |it| it.faults())
    }

    pub(crate) fn is_wrong(&self, function: FunctionIndex) -> bool {
        !self.faults(function).is_empty()
    }

    /// The functions whose code is wrong, in order.
    pub(crate) fn wrong(&self) -> impl Iterator<Item = FunctionIndex> {
        let functions = self.functions.keys().copied();
        functions.filter(|it| self.is_wrong(*it))
    }

    /// What there is to say if nothing is wrong.
    pub(crate) fn summary(&self) -> String {
        summary::of(&Vec::from_iter(self.complete()))
    }
}
