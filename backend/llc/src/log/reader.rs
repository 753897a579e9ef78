//! Takes one function's log line by line, and hands each finished section to a [`Recording`].
//!
//! A line that is not understood is skipped, so any other debug output can be mixed in.

use dagdbg_trace::{Listing, Name};

use super::crash::Crash;
use super::recording::Recording;
use crate::dag::{DagStage, Report, Role};
use crate::machine::Pass;
use crate::syntax::heading::{DagTitle, Heading, Moment};
use crate::syntax::node::split_label;
use crate::syntax::text::{clean, leading_number};

pub(crate) struct Reader {
    pub(crate) recording: Recording,
    section: Section,
    /// The pass whose title has come, and whose dump comes next.
    announced: Option<(Moment, Pass)>,
    /// A dump without a title counts only if it is all there is, or if the verifier printed it.
    untitled: Option<(Pass, String)>,
    /// What the log calls the function, if it has lines about others too. An indexed log has none.
    focus: Option<Name>,
    is_elsewhere: bool,
    previous: String,
    /// Whether the last line stood within a DAG and was no node.
    has_skipped_line: bool,
}

#[derive(Default)]
enum Section {
    #[default]
    None,
    Ir(String),
    /// A DAG, which ends a stage if it has one.
    Dag(Option<DagStage>, Vec<String>),
    Schedule,
    Machine {
        /// From the line above the dump, for lack of a title.
        banner: Pass,
        is_diff: bool,
        text: String,
    },
    Assembly,
    Crash,
}

impl Reader {
    pub(crate) fn new(function: Name) -> Self {
        Self {
            recording: Recording::new(function),
            section: Section::None,
            announced: None,
            untitled: None,
            focus: None,
            is_elsewhere: false,
            previous: String::new(),
            has_skipped_line: false,
        }
    }

    /// Makes it skip what is about any function but the one that the log calls `name`.
    pub(crate) fn focus_on(&mut self, name: Name) {
        self.focus = Some(name);
        self.is_elsewhere = true;
    }

    /// Takes the lines that follow as being about our function, until a heading says otherwise.
    pub(crate) fn arrive(&mut self) {
        self.is_elsewhere = false;
    }

    pub(crate) fn is_elsewhere(&self) -> bool {
        self.is_elsewhere
    }

    pub(super) fn has_skipped_line(&self) -> bool {
        self.has_skipped_line
    }

    pub(crate) fn line(&mut self, line: &str) {
        self.has_skipped_line = false;
        match Heading::parse(line) {
            None | Some(Heading::Fatal | Heading::Blamed(_)) => self.body_line(line),
            Some(heading) => self.begin(&heading),
        }
        self.previous.clear();
        self.previous.push_str(line);
    }

    /// Takes the nodes that follow as the DAG after `stage`, or as the middle of one.
    fn expect_dag(&mut self, stage: Option<DagStage>) {
        self.end_section();
        self.section = Section::Dag(stage, Vec::new());
    }

    /// Takes the lines that follow as the final schedule.
    pub(crate) fn expect_schedule(&mut self) {
        self.end_section();
        self.section = Section::Schedule;
    }

    pub(crate) fn into_recording(mut self) -> Recording {
        self.end_section();
        if let Some((pass, text)) = self.untitled.take().filter(|_| self.recording.is_empty()) {
            self.recording.add_pass(Moment::After, pass, text);
        }
        self.recording
    }

    fn begin(&mut self, heading: &Heading<'_>) {
        self.end_section();
        if let Some((function, focus)) = heading.function().zip(self.focus.as_ref()) {
            self.is_elsewhere = focus != function;
        }
        match heading {
            Heading::Pass(title) if title.function.is_none() || !self.is_elsewhere => {
                let pass = Pass::new(title.title, title.name);
                match title.moment {
                    Moment::Unchanged => self.recording.add_pass(title.moment, pass, String::new()),
                    moment => self.announced = Some((moment, pass)),
                }
            }
            _ if self.is_elsewhere => self.announced = None,
            Heading::Dag(title) => self.begin_dag(title),
            Heading::MachineCode { is_diff, .. } => {
                let banner = self.previous.strip_prefix("# After ");
                self.section = Section::Machine {
                    banner: Pass::new(banner.unwrap_or("Machine code"), None),
                    is_diff: *is_diff,
                    text: String::new(),
                };
            }
            Heading::Ir(_) => {
                self.announced = None;
                self.section = Section::Ir(String::new());
            }
            Heading::Assembly(_) => self.section = Section::Assembly,
            _ => {}
        }
    }

    fn begin_dag(&mut self, title: &DagTitle<'_>) {
        let block = self.recording.block_for(title.stage, Some(title.number));
        block.identity = Some((title.number, title.block.into()));
        self.section = Section::Dag(Some(title.stage), Vec::new());
    }

    fn body_line(&mut self, line: &str) {
        if !self.continue_section(line) {
            self.end_section();
            self.loose_line(line);
        }
    }

    /// Returns whether the line belongs to the current section.
    fn continue_section(&mut self, line: &str) -> bool {
        let text = line.trim_start();
        // A dump's own lines are indented or numbered. Any other may be a crash that cuts it short.
        let may_interrupt = !line.starts_with([' ', '\t']) && leading_number(line).is_none();
        let is_interrupted = || may_interrupt && Crash::begin(line, "").is_some();
        match &mut self.section {
            Section::None => return false,
            Section::Crash => {
                let may_be_broken_off = split_label(&self.previous).is_some()
                    || self.previous.contains("Cannot select: ");
                let is_taken = self.recording.add_crash_line(line);
                self.has_skipped_line = !is_taken && is_part_of_node(line, may_be_broken_off);
            }
            _ if is_interrupted() => return false,
            Section::Ir(_) if text == "}" => self.end_ir(),
            Section::Ir(ir) if ir.is_empty() => *ir = format!("{}\n{line}\n", self.previous),
            Section::Ir(ir) => ir.extend([line, "\n"]),
            Section::Dag(_, nodes) if split_label(line).is_some() => nodes.push(line.to_owned()),
            Section::Dag(_, nodes) => {
                let goes_on = continue_dag(nodes, line, &self.previous);
                let is_stray = goes_on && !is_broken_off(&self.previous);
                self.has_skipped_line = is_stray && is_part_of_node(line, !nodes.is_empty());
                return goes_on;
            }
            Section::Schedule if text.starts_with("SU(") || split_label(line).is_some() => {
                self.recording.add_schedule_line(text);
            }
            Section::Schedule => return text.is_empty() || text.contains("NOOP"),
            Section::Machine { .. } if line.contains("# End machine code") => self.end_section(),
            Section::Machine { is_diff, text, .. } => push_machine_line(text, line, *is_diff),
            Section::Assembly => {
                self.recording.add_assembly(&self.previous, line);
                return !line.contains("-- End function");
            }
        }
        true
    }

    fn loose_line(&mut self, line: &str) {
        let text = line.trim_start();
        if let Some(report) = Report::parse(text) {
            if !self.is_elsewhere {
                self.recording.report(report, text);
            }
        } else if let Some(crash) = Crash::begin(line, &self.previous) {
            self.begin_crash(crash);
        } else if !self.is_elsewhere {
            self.untitled_line(line);
        }
    }

    /// Takes a line that may start or end something without a [`Heading`].
    fn untitled_line(&mut self, line: &str) {
        let text = line.trim_start();
        if text == "Enabling fast-isel" {
            self.recording.notice_fast_isel();
        } else if text == "*** Final schedule ***" {
            self.expect_schedule();
        } else if text.starts_with("SelectionDAG has ") {
            self.begin_untitled_dag();
        } else if self.recording.is_empty() && split_label(text).is_some() {
            self.begin_untitled_dag();
            self.continue_section(line);
        } else if text.starts_with("Total amount of phi nodes") {
            self.recording.end_block();
        } else {
            self.recording.add_remark(line);
        }
    }

    fn begin_untitled_dag(&mut self) {
        let is_within_stage = self
            .recording
            .block()
            .is_some_and(|block| block.last_dumped() > Some(DagStage::Unknown));
        if !is_within_stage {
            self.recording.block_for(DagStage::Unknown, None);
        }
        self.expect_dag((!is_within_stage).then_some(DagStage::Unknown));
    }

    fn begin_crash(&mut self, crash: Crash) {
        if let Some((pass, text)) = self.untitled.take().filter(|_| crash.is_from_verifier()) {
            self.recording.add_pass_if_changed(pass, text);
        }
        if let Some(node) = crash.unselected().filter(|_| !self.is_elsewhere) {
            let block = self.recording.block_for(DagStage::Select, None);
            block.announce(DagStage::Select);
            block.report(Report::Node(Role::Blamed, node));
        }
        self.recording.set_crash(crash);
        self.section = Section::Crash;
    }

    fn end_ir(&mut self) {
        if let Section::Ir(text) = std::mem::take(&mut self.section) {
            self.recording.set_ir(Listing::new(1, &(text + "}")));
        }
    }

    /// Hands over what has been collected, complete or not.
    pub(crate) fn end_section(&mut self) {
        match std::mem::take(&mut self.section) {
            Section::Dag(stage, nodes) if !nodes.is_empty() => {
                self.recording.add_dag(stage, &nodes)
            }
            // A diff can have two first lines, the old and the new.
            Section::Machine {
                text,
                is_diff: true,
                ..
            } if text.is_empty() => {}
            Section::Machine { banner, text, .. } => match self.announced.take() {
                Some((moment, pass)) => self.recording.add_pass(moment, pass, text),
                None => self.untitled = Some((banner, text)),
            },
            _ => {}
        }
    }
}

/// What stands between the first and the last line of a dump of machine code.
pub(crate) fn machine_lines(dump: &str) -> String {
    let mut text = String::new();
    for line in dump
        .lines()
        .skip(1)
        .take_while(|it| !it.contains("# End machine code"))
    {
        push_machine_line(&mut text, &clean(line.as_bytes()), false);
    }
    text
}

/// The nodes of a dump, each on one line.
pub(crate) fn node_lines(dump: &str) -> Vec<String> {
    let (mut nodes, mut previous) = (Vec::new(), "");
    for line in dump.lines() {
        match split_label(line) {
            Some(_) => nodes.push(clean(line.as_bytes()).into_owned()),
            None => drop(continue_dag(&mut nodes, line, previous)),
        }
        previous = line;
    }
    nodes
}

/// Takes a line within a DAG that is not a node. Returns whether the DAG goes on.
fn continue_dag(nodes: &mut [String], line: &str, previous: &str) -> bool {
    // LLVM breaks a node's line after the expression of each of its debug values.
    if let Some(node) = nodes.last_mut().filter(|_| is_broken_off(previous)) {
        node.push_str(line);
        return true;
    }
    let is_stray = !previous.is_empty()
        && Report::parse(line).is_none()
        && !line.contains("SelectionDAG has ");
    line.is_empty() || nodes.is_empty() || is_stray
}

/// Whether a line that is no node looks like one, or like the rest of one that a mail program broke.
fn is_part_of_node(line: &str, follows_node: bool) -> bool {
    let is_operand = |word: &str| {
        let number = word.strip_prefix('t').or_else(|| word.strip_prefix("0x"));
        number.and_then(leading_number).is_some() || word.contains(":i") || word.contains(":f")
    };
    let has_operand = line.split([' ', ',']).any(is_operand);
    let is_frame = line.trim_start().starts_with('#');
    !is_frame
        && ((has_operand && (follows_node || line.contains(" = ")))
            || line.contains(" In function: "))
}

fn is_broken_off(line: &str) -> bool {
    line.contains("DbgVal(") && line.contains("!DIExpression(") && line.ends_with(')')
}

/// Leaves out slot indexes and blank lines, so that two dumps of the same code are the same text.
fn push_machine_line(text: &mut String, line: &str, is_diff: bool) {
    let line = match line.strip_prefix([' ', '+']) {
        Some(rest) if is_diff => rest,
        None if is_diff => return,
        _ => line,
    };
    let numbered = leading_number(line).and_then(|(_, rest)| rest.strip_prefix('B'));
    let line = numbered.unwrap_or(line);
    let line = line
        .strip_prefix('\t')
        .filter(|rest| !rest.starts_with(char::is_uppercase))
        .unwrap_or(line);
    if !line.is_empty() {
        text.extend([line, "\n"]);
    }
}
