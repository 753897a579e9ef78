//! What a reduction must keep, and whether a smaller case still has it.

use std::fmt;
use std::sync::Arc;

use dagdbg_reduce::Case;
use dagdbg_trace::{FunctionTrace, IrLine, Name, Spot, Step, Timeline};

use super::lit_test::{Heading, compiler_name};
use super::{Tally, compiler_of, difference, failure, wrong_code};
use crate::problem::Problem;
use crate::producer::{Assembled, Compiler, FunctionIndex, Interest, Program};
use crate::text::counted;
use crate::workspace::checks::Checked;

/// Something that one function of a program shows.
pub(crate) struct Symptom {
    pub(super) program: Arc<dyn Program>,
    pub(super) function: Name,
    kind: Kind,
    first: Sighting,
}

/// Each has a signature, which is what must stay the same so that one bug does not become another.
enum Kind {
    Failure(failure::Signature),
    WrongCode(wrong_code::Signature),
    /// With the run that it differs from.
    Difference(difference::Signature, Arc<dyn Program>),
    /// A rule of the built-in backend, or a C++ function of an llc, is at work.
    Rule(Name),
}

/// A symptom as one run shows it.
pub(super) struct Sighting {
    /// The lines of a test's comment.
    pub(super) comment: Vec<String>,
    /// The line of the module to start from.
    pub(super) line: Option<u32>,
}

impl Symptom {
    pub(crate) fn failure(program: &Arc<dyn Program>, timeline: &Timeline) -> Option<Self> {
        let (signature, first) = failure::observe(program.overview(), timeline)?;
        Some(Self::new(
            program,
            timeline,
            Kind::Failure(signature),
            first,
        ))
    }

    pub(crate) fn wrong_code(
        program: &Arc<dyn Program>,
        timeline: &Timeline,
        checked: &Checked,
        interest: &Interest,
    ) -> Option<Self> {
        let (signature, first) = wrong_code::observe(&**program, timeline, checked, interest)?;
        let kind = Kind::WrongCode(signature);
        Some(Self::new(program, timeline, kind, first))
    }

    pub(crate) fn difference(
        other: &Arc<dyn Program>,
        program: &Arc<dyn Program>,
        timeline: &Timeline,
        interest: &Interest,
    ) -> Result<Option<Self>, Problem> {
        if compiler_of(&**other)?.module() != compiler_of(&**program)?.module() {
            return Err(Problem::new("the two runs do not compile the same IR")
                .with_help("only a difference between two ways to compile one module is reduced"));
        }
        let function = other.overview().find(&timeline.trace().name)?;
        let old = Timeline::new(other.trace(function, interest)?);
        let runs = [(other.overview(), &old), (program.overview(), timeline)];
        Ok(difference::observe(runs).next().map(|(signature, first)| {
            let kind = Kind::Difference(signature, other.clone());
            Self::new(program, timeline, kind, first)
        }))
    }

    pub(crate) fn rule(
        program: &Arc<dyn Program>,
        timeline: &Timeline,
        rule: &str,
    ) -> Option<Self> {
        let first = observe_rule(&**program, timeline, rule)?;
        Some(Self::new(program, timeline, Kind::Rule(rule.into()), first))
    }

    fn new(program: &Arc<dyn Program>, timeline: &Timeline, kind: Kind, first: Sighting) -> Self {
        Self {
            program: program.clone(),
            function: timeline.trace().name.clone(),
            kind,
            first,
        }
    }

    pub(crate) fn function(&self) -> &Name {
        &self.function
    }

    /// What to tell the user at the end.
    pub(crate) fn outcome(&self, tally: Tally, was_stopped: bool) -> String {
        let size = counted(tally.instructions, "instruction");
        match was_stopped {
            true => format!("stopped reducing {self} at {size}"),
            false => format!("reduced {self} to {size}"),
        }
    }

    pub(super) fn line(&self) -> Option<u32> {
        self.first.line
    }

    /// What a function's code does depends on its callees, even where the code itself does not.
    pub(super) fn module(&self, compiler: &dyn Compiler) -> String {
        match self.kind {
            Kind::WrongCode(_) | Kind::Difference(..) => compiler.module().to_owned(),
            Kind::Failure(_) | Kind::Rule(_) => compiler.module_for(&self.function),
        }
    }

    fn programs(&self) -> Vec<&dyn Program> {
        match &self.kind {
            Kind::Difference(_, other) => vec![&**other, &*self.program],
            _ => vec![&*self.program],
        }
    }

    pub(super) fn compilers(&self) -> impl Iterator<Item = &dyn Compiler> {
        self.programs().into_iter().filter_map(Program::compiler)
    }

    /// That of the test which is the module as it came.
    pub(super) fn heading(&self) -> Result<Heading, Problem> {
        self.heading_of(
            &self.programs(),
            &self.function,
            &self.first,
            &Interest::default(),
        )
    }

    fn heading_of(
        &self,
        programs: &[&dyn Program],
        function: &str,
        sighting: &Sighting,
        interest: &Interest,
    ) -> Result<Heading, Problem> {
        let heading = Heading::new(programs, function, sighting.comment.clone(), interest)?;
        Ok(match self.kind {
            Kind::WrongCode(_) => heading.checking(),
            _ => heading,
        })
    }

    /// The heading of the test that a case makes, if it shows the symptom.
    pub(super) fn in_case(&self, case: &Case, interest: &Interest) -> Option<Heading> {
        let compiler = self.program.compiler()?;
        let program = compiler.with(&case.text, &case.options).ok()?;
        let function = program.overview().find(&case.function).ok()?;
        let timeline = |it: &dyn Program| it.trace(function, interest).ok().map(Timeline::new);
        let mut other_program = None;
        let sighting = match &self.kind {
            Kind::Failure(signature) => {
                (signature.is_slow() || may_fail(&*program, function, interest)).then_some(())?;
                let (own, sighting) = failure::observe(program.overview(), &timeline(&*program)?)?;
                (own == *signature).then_some(sighting)?
            }
            Kind::WrongCode(signature) => signature.find(&*program, function, interest)?,
            Kind::Difference(signature, other) => {
                let other =
                    &**other_program.insert(without_same_options(&**other, compiler, case)?);
                let (old, new) = (timeline(other)?, timeline(&*program)?);
                let runs = [(other.overview(), &old), (program.overview(), &new)];
                difference::observe(runs).find(|it| it.0 == *signature)?.1
            }
            Kind::Rule(rule) => observe_rule(&*program, &timeline(&*program)?, rule)?,
        };
        let programs = Vec::from_iter(other_program.iter().chain([&program]).map(|it| &**it));
        self.heading_of(&programs, &case.function, &sighting, interest)
            .ok()
    }
}

/// A noun for it: `the failure in isel`.
impl fmt::Display for Symptom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::Failure(signature) => write!(f, "the failure in {}", signature.stage),
            Kind::WrongCode(_) => write!(f, "the wrong code"),
            Kind::Difference(signature, _) => write!(f, "the difference in {}", signature.stage),
            Kind::Rule(rule) => write!(f, "the use of {rule}"),
        }
    }
}

/// A compile that is not recorded is much quicker, and is also the one that a test makes.
fn may_fail(program: &dyn Program, function: FunctionIndex, interest: &Interest) -> bool {
    match program.assemble(interest) {
        Ok(Some(assembled)) => matches!(assembled, Assembled::Failed { .. }),
        Ok(None) => program.fails(function, interest) == Ok(true),
        Err(_) => program.overview().functions.len() > 1,
    }
}

/// The other run of a comparison on a case, less the options that the case has lost.
fn without_same_options(
    other: &dyn Program,
    own: &dyn Compiler,
    case: &Case,
) -> Option<Arc<dyn Program>> {
    let (other, all) = (other.compiler()?, own.options());
    let mut options = other.options();
    options.retain(|it| case.options.contains(it) || !all.contains(it));
    other.with(&case.text, &options).ok()
}

fn observe_rule(program: &dyn Program, timeline: &Timeline, rule: &str) -> Option<Sighting> {
    let is_its_work = |step: &&Step| {
        step.rule.as_deref() == Some(rule) || step.makers.iter().any(|it| it.stack.has(rule))
    };
    let trace = timeline.trace();
    let mut stages = trace.stages.iter().enumerate();
    let (stage, step) =
        stages.find_map(|(at, it)| Some((at, it.steps.iter().find(is_its_work)?)))?;
    // What a step looks at may be gone after it, and what it makes was not there before.
    let items = step.subject.into_iter().chain(step.items());
    let mut spots =
        items.flat_map(|item| [stage.saturating_sub(1), stage].map(|stage| Spot { stage, item }));
    let line = spots.find_map(|spot| timeline.snapshot(spot.stage).ir_line(spot.item));
    let (compiler, stage) = (compiler_name(program.overview()), &trace.stages[stage].name);
    Some(Sighting {
        comment: vec![format!("{compiler} uses {rule} in {stage}.")],
        line: line.and_then(|it| line_in_module(trace, it)),
    })
}

/// A line that llc's own passes have made counts as the last before it that they have not.
pub(super) fn line_in_module(trace: &FunctionTrace, line: IrLine) -> Option<u32> {
    let mut earlier = (0..=line.0).rev();
    Some(earlier.find_map(|it| trace.source_line(IrLine(it)))?.0)
}
