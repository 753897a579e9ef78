//! Compiling a function without one of llc's rewrites or passes.
//!
//! A pass has an option. A rewrite has none, but `-debug-counter=dagcombine` can have the combiner
//! skip a visit to a node. Each skip changes the visits after it, so they are found one at a time.

use dagdbg_trace::{FunctionTrace, Name, Stage, StageName, State, Step};

use super::recorder::Recorder;
use super::{Cancel, Job, Options};
use crate::Error;
use crate::input::Extent;

/// Each costs a run of llc.
const MAX_SKIPS: usize = 64;

const NO_COUNTER: &str = "this llc does not obey -debug-counter=dagcombine; builds with assertions \
    do from LLVM 19 on, and all from 22 on";

/// The options of some passes. From LLVM 22 on, `-opt-disable` serves for any optional one.
const OPTIONS: [(&str, &str); 17] = [
    ("block-placement", "-disable-block-placement"),
    ("branch-folder", "-disable-branch-fold"),
    ("dead-mi-elimination", "-disable-machine-dce"),
    ("early-ifcvt", "-disable-early-ifcvt"),
    ("early-machinelicm", "-disable-machine-licm"),
    ("early-tailduplication", "-disable-early-taildup"),
    ("machine-cp", "-disable-copyprop"),
    ("machine-cse", "-disable-machine-cse"),
    ("machine-scheduler", "-enable-misched=false"),
    ("machine-sink", "-disable-machine-sink"),
    ("machinelicm", "-disable-postra-machine-licm"),
    ("peephole-opt", "-disable-peephole"),
    ("post-RA-sched", "-disable-post-ra"),
    ("postra-machine-sink", "-disable-postra-machine-sink"),
    ("shrink-wrap", "-enable-shrink-wrap=false"),
    ("stack-slot-coloring", "-disable-ssc"),
    ("tailduplication", "-disable-tail-duplicate"),
];

/// No code comes out without these, nor without the stages that every backend has.
const NEEDED: [&str; 7] = [
    "irtranslator",
    "legalizer",
    "regbankselect",
    "instruction-select",
    "greedy",
    "virtregrewriter",
    "mir",
];

/// The name under which [`Job::without`] may be able to leave a step out.
pub fn switch_for(stage: &Stage, step: &Step) -> Option<Name> {
    match stage.state {
        State::Dags(_) if is_combiner(stage) => step.rule.clone(),
        State::Machine(_) if !is_needed(stage) => Some(pass_name(stage).into()),
        _ => None,
    }
}

fn is_needed(stage: &Stage) -> bool {
    StageName::STANDARD.contains(&stage.name) || NEEDED.contains(&pass_name(stage))
}

fn is_combiner(stage: &Stage) -> bool {
    stage.name.as_str().starts_with("combine")
}

/// The stage of a pass that runs again has a number after its name.
fn pass_name(stage: &Stage) -> &str {
    let name = stage.name.as_str();
    let numbered = name
        .rsplit_once('-')
        .filter(|(_, end)| end.parse::<u32>().is_ok());
    numbered.map_or(name, |(pass, _)| pass)
}

/// What is left out so far.
#[derive(Default)]
struct Omissions {
    passes: Vec<Name>,
    visits: Vec<u32>,
    is_counting: bool,
}

impl Job {
    /// A job that compiles `function` without `rules`, and those of them that it has no use for.
    /// A rule is the name of a machine pass, or of any C++ function that the combiner calls.
    pub fn without(
        &self,
        function: &str,
        rules: &[Name],
        cancel: &Cancel,
    ) -> Result<(Self, Vec<Name>), Error> {
        let mut trace = self.record(function, None, cancel, |_| {})?;
        // The counter runs on from function to function, so the module must stay the same from here.
        let text = self.module_for(function);
        let mut job = self.varied(text.clone(), self.compilation.options.clone());
        let (mut omissions, mut idle) = (Omissions::default(), rules.to_vec());
        while let Some((rule, stage, step)) = first_use(&trace, rules) {
            idle.retain(|it| it != rule);
            let refusal = |reason| Error::NoSwitch {
                rule: rule.clone(),
                reason,
            };
            omissions.add(rule, stage, step).map_err(refusal)?;
            job = self.varied(text.clone(), omissions.options(self, cancel));
            let recorder = Recorder::new(&job, function, None, cancel);
            trace = recorder
                .record(&Extent::Without(Vec::new()), &mut |_| {})?
                .trace();
        }
        Ok((job, idle))
    }
}

/// The first step that a rule is at work in.
fn first_use<'t>(
    trace: &'t FunctionTrace,
    rules: &'t [Name],
) -> Option<(&'t Name, &'t Stage, &'t Step)> {
    let steps = trace
        .stages
        .iter()
        .flat_map(|stage| stage.steps.iter().map(move |step| (stage, step)));
    let uses = steps.filter_map(|(stage, step)| {
        let is_at_work =
            |rule: &&Name| is_pass(stage, rule) || step.makers.iter().any(|it| it.stack.has(rule));
        Some((rules.iter().find(is_at_work)?, stage, step))
    });
    // llc takes each block through all stages, which is not the order of a trace.
    uses.min_by_key(|(rule, _, step)| visit(step, rule).unwrap_or(u32::MAX))
}

fn is_pass(stage: &Stage, rule: &str) -> bool {
    matches!(stage.state, State::Machine(_)) && pass_name(stage) == rule
}

fn visit(step: &Step, rule: &str) -> Option<u32> {
    step.makers.iter().find(|it| it.stack.has(rule))?.visit
}

impl Omissions {
    /// Leaves out one more use of a rule, or says why that cannot be done.
    fn add(&mut self, rule: &Name, stage: &Stage, step: &Step) -> Result<(), String> {
        if is_pass(stage, rule) {
            return self.add_pass(rule);
        }
        if !is_combiner(stage) {
            return Err(format!(
                "it works in {}, and llc can skip single rewrites only in the DAG combiner",
                stage.name
            ));
        }
        // Visits have their numbers only in a run that counts them, which the next one does.
        if !self.is_counting {
            self.is_counting = true;
            return Ok(());
        }
        self.add_visit(visit(step, rule).ok_or(NO_COUNTER)?)
    }

    fn add_pass(&mut self, pass: &Name) -> Result<(), String> {
        if self.passes.contains(pass) {
            return Err("this llc has no option that leaves that pass out".to_owned());
        }
        self.passes.push(pass.clone());
        Ok(())
    }

    fn add_visit(&mut self, visit: u32) -> Result<(), String> {
        if self.visits.contains(&visit) {
            return Err("it is not a part of the combiner's visit to a node".to_owned());
        }
        if self.visits.len() == MAX_SKIPS {
            return Err(format!(
                "it is used more than {MAX_SKIPS} times, each of which takes a run of llc"
            ));
        }
        self.visits.push(visit);
        Ok(())
    }

    fn options(&self, job: &Job, cancel: &Cancel) -> Options {
        let mut options = job.compilation.options.clone();
        let mut others = Vec::new();
        for pass in &self.passes {
            match OPTIONS.iter().find(|(name, _)| name == pass) {
                Some((_, option)) => options = options.with(option),
                None => others.push(pass.as_str()),
            }
        }
        if !others.is_empty() && job.llc.catalog(cancel).kind("opt-disable").is_some() {
            options = options.with(&format!("-opt-disable={}", others.join(",")));
        }
        if self.is_counting {
            options = options.with(&format!(
                "-debug-counter=dagcombine={}",
                all_but(&self.visits)
            ));
        }
        options
    }
}

/// The counter's ranges of the visits that take place.
fn all_but(skipped: &[u32]) -> String {
    let mut ends = Vec::from_iter(skipped.iter().copied().chain([i32::MAX as u32]));
    ends.sort_unstable();
    let starts = [0].into_iter().chain(ends.iter().map(|it| it + 1));
    let ranges = starts
        .zip(&ends)
        .filter_map(|(start, &end)| match end - start {
            0 => None,
            1 => Some(start.to_string()),
            _ => Some(format!("{start}-{}", end - 1)),
        });
    Vec::from_iter(ranges).join(":")
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_ranges_leave_out_just_the_skipped_visits() {
        assert_eq!(super::all_but(&[]), "0-2147483646");
        assert_eq!(super::all_but(&[7, 0, 2, 3]), "1:4-6:8-2147483646");
    }
}
