//! Runs the built-in backend's assembly on the real machine that its description names.

use std::collections::BTreeSet;
use std::sync::{Arc, PoisonError};

use dagdbg_check::{Inputs, Judgement, Miscompile};
use dagdbg_trace::{FunctionTrace, Moment};
use rustc_hash::FxHashSet;

use super::Builtin;
use crate::producer::emulation::assembly::Assembly;
use crate::producer::{Consent, FunctionIndex, Interest, Program};

/// So many functions of a large module are run, besides one for each mnemonic.
const SAMPLE_SIZE: usize = 24;
const NOT_IN_SAMPLE: &str = "only a sample of a large module is, unless -f picks the function";

pub(super) struct Assembled {
    assembly: Assembly,
    sample: BTreeSet<FunctionIndex>,
}

impl Builtin {
    /// Adds to the simulator's judgement, which found nothing wrong.
    pub(super) fn judge_text(
        &self,
        (function, trace): (FunctionIndex, &FunctionTrace),
        mut simulated: Judgement,
        consent: Consent,
        interest: &Interest,
    ) -> Judgement {
        let (Some(triple), true) = (self.target.triple(), consent > Consent::Simulate) else {
            return simulated;
        };
        let last = Moment::after(trace.stages.len() - 1);
        let simulate = |inputs: &Inputs| self.execute(function, trace, last, inputs, interest).ok();
        let emulated = match &*self.assembled(triple, interest) {
            Err(reason) => Judgement::NotRun(reason.clone()),
            Ok(it) if consent == Consent::Sample && !it.sample.contains(&function) => {
                Judgement::NotRun(NOT_IN_SAMPLE.to_owned())
            }
            Ok(it) => it
                .assembly
                .judge(self.definitions[function.0], trace, simulate, interest),
        };
        match (&mut simulated, emulated) {
            (_, Judgement::Wrong(mut miscompile)) => {
                explain(&mut miscompile, trace, triple);
                return Judgement::Wrong(miscompile);
            }
            (Judgement::Agrees { runners, .. }, Judgement::Agrees { runners: more, .. }) => {
                runners.extend(more)
            }
            (Judgement::Agrees { left_out, .. }, Judgement::NotRun(reason)) => {
                *left_out = Some(reason)
            }
            (_, agrees @ Judgement::Agrees { .. }) => return agrees,
            _ => {}
        }
        simulated
    }

    fn assembled(&self, triple: &str, interest: &Interest) -> Arc<Result<Assembled, String>> {
        let mut known = self
            .assembled
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let assembled = known
            .take()
            .unwrap_or_else(|| Arc::new(self.assemble_for(triple, interest)));
        // A job that was cancelled may have got only half of it.
        *known = Some(assembled.clone()).filter(|_| !interest.is_gone());
        assembled
    }

    fn assemble_for(&self, triple: &str, interest: &Interest) -> Result<Assembled, String> {
        let (layout, features) = (self.target.layout().clone(), self.backend().real_features());
        let mut sample = BTreeSet::new();
        let text = || {
            let texts = Vec::from_iter(self.overview.indices().map(|it| {
                self.compile(it, interest)
                    .ok()
                    .flatten()
                    .unwrap_or_default()
            }));
            sample = sample_of(&texts);
            let data = self
                .data()
                .map_err(|_| "the module's variables do not compile")?;
            Ok(self.preamble() + &texts.concat() + &data)
        };
        let assembly = Assembly::new(
            self.module.clone(),
            layout,
            text,
            triple,
            &features,
            interest,
        )?;
        Ok(Assembled { assembly, sample })
    }
}

/// Adds the step that printed the line at fault, whose rule is an `AsmString` or an alias.
fn explain(miscompile: &mut Miscompile, trace: &FunctionTrace, triple: &str) {
    let culprit = miscompile.culprit.as_ref().map(|(item, _)| *item);
    if let Some(moment) = &mut miscompile.moment {
        let stage = &trace.stages[moment.stage];
        let link = stage.links.iter().find(|link| Some(link.to) == culprit);
        moment.step = link.and_then(|link| Some(link.step? as usize));
    }
    miscompile.remarks.push(format!(
        "If this machine is no {triple}, take `Triple` out of its description."
    ));
}

/// Text goes wrong by the mnemonic, so the shortest function that has each one is picked.
fn sample_of(texts: &[String]) -> BTreeSet<FunctionIndex> {
    let mut functions = Vec::from_iter((0..texts.len()).map(FunctionIndex));
    functions.sort_by_key(|it| texts[it.0].len());
    let mut seen = FxHashSet::default();
    let mut has_new = |function: &FunctionIndex| {
        let lines = texts[function.0].lines().filter(|it| it.starts_with('\t'));
        let known = seen.len();
        seen.extend(lines.filter_map(|it| it.split_whitespace().next()));
        seen.len() > known
    };
    let (first, others): (Vec<_>, Vec<_>) = functions.into_iter().partition(&mut has_new);
    let stride = others.len().div_ceil(SAMPLE_SIZE).max(1);
    first
        .into_iter()
        .chain(others.into_iter().step_by(stride))
        .collect()
}
