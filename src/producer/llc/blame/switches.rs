//! llc's own ways to leave a part of its work out.

use dagdbg_trace::{FunctionTrace, Stage, StageName, State};

use super::lab::{Lab, bisect};

/// The optional pass with which the code first goes wrong.
pub(super) struct Pass {
    number: usize,
    /// Its title, or in later versions its name on the command line.
    name: String,
    /// How many passes of that name ran on the function before it.
    earlier: usize,
}

impl Pass {
    pub(super) fn evidence(&self) -> String {
        let (name, limit) = (&self.name, self.number - 1);
        format!(
            "With -opt-bisect-limit={limit} the code is right, and with the next pass, {name}, it is not."
        )
    }

    /// Its stage, if it works on machine code. Leaving out instruction selection only selects in
    /// another way, which tells nothing.
    pub(super) fn stage(&self, trace: &FunctionTrace) -> Option<usize> {
        let is_named = |name: &StageName| base_name(name) == self.name;
        let is_it = |stage: &Stage| is_named(&stage.name) || stage.title() == self.name;
        let is_late = |stage: &Stage| {
            let selects =
                stage.name == StageName::EMIT || stage.name.as_str() == "instruction-select";
            matches!(stage.state, State::Machine(_)) && !selects
        };
        let stages = trace.stages.iter().enumerate();
        let namesakes = Vec::from_iter(stages.filter(|(_, it)| is_it(it) && is_late(it)));
        // A run of the pass that changed nothing has no stage.
        namesakes
            .get(self.earlier)
            .or(namesakes.last())
            .map(|(position, _)| *position)
    }
}

/// A pass that runs again has a number after its name.
fn base_name(name: &StageName) -> &str {
    name.as_str().split('.').next().unwrap_or_default()
}

pub(super) fn optional_pass(lab: &Lab<'_>) -> Option<Pass> {
    let run = |limit: usize| lab.run(&[&format!("-opt-bisect-limit={limit}")]);
    run(0).filter(|it| !it.is_wrong)?;
    let all = run(i32::MAX as usize - 1).filter(|it| it.is_wrong)?;
    let passes = all.messages.lines().filter_map(|line| {
        line.strip_prefix("BISECT: running pass (")?
            .split_once(") ")?
            .1
            .rsplit_once(" on ")
    });
    let passes = Vec::from_iter(passes);
    let number = bisect(0, passes.len(), |limit| Some(run(limit)?.is_wrong))?;
    let (pass @ (name, _), before) = passes[..number].split_last()?;
    let earlier = before.iter().filter(|it| *it == pass).count();
    Some(Pass {
        number,
        name: (*name).to_owned(),
        earlier,
    })
}

pub(super) fn is_fast_isel_at_fault(lab: &Lab<'_>) -> bool {
    let options = &lab.job.compilation.options;
    let may_run = options.has("fast-isel")
        || options.value("O") == Some("0")
        || lab.module.text().contains("optnone");
    may_run && lab.is_right_with(&["-fast-isel=false"])
}

/// One other allocator could hide any fault that depends on what a register holds by chance.
pub(super) fn is_allocator_at_fault(lab: &Lab<'_>) -> bool {
    lab.is_right_with(&["-regalloc=basic"])
        && lab.is_right_with(&["-regalloc=fast", "-optimize-regalloc=false"])
}

/// The last of GlobalISel's combiners without whose rules the code is right, and the option for that.
pub(super) fn combiner(lab: &Lab<'_>, trace: &FunctionTrace) -> Option<(usize, String)> {
    let helper = if lab.job.llc.major_version() < 17 {
        "helper"
    } else {
        ""
    };
    let stages = trace.stages.iter().enumerate().rev();
    let mut combiners = stages.filter(|(_, it)| it.name.as_str().contains("legalizer-"));
    combiners.find_map(|(position, stage)| {
        let pass = stage.name.as_str().replace('-', "").to_lowercase();
        let option = format!("-{pass}{helper}-disable-rule=*");
        lab.is_right_with(&[&option]).then_some((position, option))
    })
}

/// The stage of the DAG combiner's first visit that makes the code wrong, and the option that
/// stops just before it.
pub(super) fn combine(lab: &Lab<'_>, trace: &FunctionTrace) -> Option<(usize, String)> {
    const MAX_VISITS: usize = 1 << 16;
    let option = |visits: usize| match visits {
        0 => format!("-debug-counter=dagcombine={}", i32::MAX),
        1 => "-debug-counter=dagcombine=0".to_owned(),
        _ => format!("-debug-counter=dagcombine=0-{}", visits - 1),
    };
    let is_wrong = |visits| Some(lab.run(&[&option(visits)])?.is_wrong);
    if is_wrong(0)? {
        return None;
    }
    let mut bounds = (6..=MAX_VISITS.ilog2()).step_by(2).map(|power| 1 << power);
    let visits = bisect(0, bounds.find(|it| is_wrong(*it) == Some(true))?, is_wrong)?;
    let (right, wrong) = (
        lab.record(&[&option(visits - 1)])?,
        lab.record(&[&option(visits)])?,
    );
    let differs = |stage: &&Stage| right.stage(&stage.name).map(dags) != Some(dags(stage));
    let name = &wrong.stages.iter().find(differs)?.name;
    let position = trace.stages.iter().position(|stage| stage.name == *name)?;
    Some((position, option(visits - 1)))
}

/// What tells two runs' DAGs apart, without the ids, which differ between any two runs.
fn dags(stage: &Stage) -> Vec<String> {
    let State::Dags(dags) = &stage.state else {
        return Vec::new();
    };
    let nodes = dags.iter().flat_map(|dag| dag.graph.nodes());
    let mut nodes = Vec::from_iter(
        nodes.map(|node| format!("{} {}{}", node.type_list(), node.opcode, node.details())),
    );
    nodes.sort();
    nodes
}
