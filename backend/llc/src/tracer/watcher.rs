//! Decides where llc stops, and follows it from function to function and from stage to stage.

mod code;
mod work;

use std::io;
use std::sync::Arc;

use dagdbg_trace::{Hit, Maker, Stack};
use rustc_hash::FxHashMap;

use super::hooks::{self, Course, Hook, Site, Tool};
use super::printer::Printer;
use super::{Backtrace, Event, Mapping, Observer, Request, Stopped};
use crate::dag::DagStage;
use code::Code;
use work::Underway;

/// After so many stops, a function's single rewrites are no longer recorded.
const MAX_STOPS: u64 = 300_000;

pub(super) struct Watcher<'w> {
    request: Request,
    printer: Printer<'w>,
    /// By their addresses, each with how often it has been reached in this function.
    sites: FxHashMap<u64, (Site, u32)>,
    is_watching: bool,
    /// The hit at which the function's turn began, if the module has others.
    anchor: Option<Hit>,
    stops: u64,
    stacks: FxHashMap<Vec<u64>, Arc<Stack>>,
    /// The `SelectionDAG`.
    dag: u64,
    /// `None` while a DAG is built, and outside selection.
    stage: Option<DagStage>,
    work: Underway,
    code: Code,
    /// How often each debug counter has been asked.
    counts: FxHashMap<u64, u32>,
    /// The number of the combiner's latest visit in this stage, if llc counts them.
    visit: Option<u32>,
}

impl<'w> Watcher<'w> {
    pub(super) fn new(request: Request, printer: Printer<'w>) -> Self {
        Self {
            request,
            printer,
            sites: FxHashMap::default(),
            is_watching: false,
            anchor: None,
            stops: 0,
            stacks: FxHashMap::default(),
            dag: 0,
            stage: None,
            work: Underway::default(),
            code: Code::default(),
            counts: FxHashMap::default(),
            visit: None,
        }
    }

    pub(super) fn finish(self, obstacle: Option<String>) {
        let lacks_symbols = || {
            "it does not have the symbol of SelectionDAG::dump; use a build that is not stripped, or has a shared libLLVM".to_owned()
        };
        if let Some(obstacle) = obstacle.or_else(|| self.sites.is_empty().then(lacks_symbols)) {
            self.printer.send(Event::Obstacle(obstacle));
        }
    }

    /// Sets or clears the breakpoints of the hooks for which `is_meant` holds.
    fn switch(
        &self,
        thread: &mut dyn Stopped,
        is_on: bool,
        is_meant: impl Fn(Hook) -> bool,
    ) -> io::Result<()> {
        let mut sites = self.sites.values().filter(|(site, _)| is_meant(site.hook));
        sites.try_for_each(|(site, _)| match is_on {
            true => thread.insert(site.address),
            false => thread.remove(site.address),
        })
    }

    fn watch(&mut self, thread: &mut dyn Stopped, is_watching: bool) -> io::Result<()> {
        if std::mem::replace(&mut self.is_watching, is_watching) == is_watching {
            return Ok(());
        }
        self.switch(thread, is_watching, |hook| match hook {
            // Only addresses are used again, and a build with assertions prints numbers.
            Hook::Course(Course::FreeNode) => !self.request.logs_stages,
            Hook::Course(_) => true,
            Hook::Work(_) => self.stops < MAX_STOPS,
            _ => false,
        })
    }

    fn turn_to_function(&mut self, thread: &mut dyn Stopped, hit: Hit) -> io::Result<()> {
        let function = thread.argument(1);
        let name = self.printer.name(thread, function)?;
        let is_wanted = self
            .request
            .focus
            .as_ref()
            .is_some_and(|it| it.as_bytes() == name);
        if is_wanted {
            self.anchor = Some(hit);
            self.printer.send(Event::Focus);
        }
        self.watch(thread, is_wanted)
    }

    /// The call that llc is in, as the latest hit of the site at `address`.
    fn maker(&mut self, thread: &mut dyn Stopped, address: Option<u64>) -> Maker {
        let stack = self
            .stacks
            .entry(thread.backtrace())
            .or_insert_with_key(|addresses| {
                let place = |address: &u64| {
                    thread
                        .mapping(*address)
                        .map(|it| (it.binary, address.wrapping_sub(it.bias)))
                };
                let backtrace = Backtrace::new(addresses.iter().map(place).collect());
                self.printer.send(Event::Backtrace(backtrace.clone()));
                backtrace.brief
            });
        let stack = stack.clone();
        let hit = address.map(|it| self.hit(it));
        Maker {
            item: None,
            stack,
            visit: self.visit,
            route: hit.map_or_else(Vec::new, |hit| {
                self.anchor.iter().cloned().chain([hit]).collect()
            }),
        }
    }

    fn hit(&self, address: u64) -> Hit {
        let (site, count) = &self.sites[&address];
        Hit {
            symbol: site.symbol.clone(),
            count: *count,
        }
    }

    /// Within a stage of the DAG, no counter is asked but the combiner's.
    fn count(&mut self, counter: u64) {
        let count = self.counts.entry(counter).or_default();
        self.visit = self.stage.map(|_| *count);
        *count += 1;
    }

    fn follow_course(&mut self, thread: &mut dyn Stopped, course: Course) {
        let logs_stages = self.request.logs_stages;
        let event = match course {
            Course::BeginIrBlock => Event::BeginIrBlock,
            Course::FinishIrBlock => Event::FinishIrBlock,
            Course::FastIsel => Event::FastIsel,
            Course::FreeNode => Event::Freed(thread.argument(1)),
            Course::Emit => {
                self.stage = None;
                let scheduler = thread.argument(0);
                Event::Emit(
                    (!logs_stages)
                        .then(|| self.printer.print(thread, Tool::DumpSchedule, &[scheduler])),
                )
            }
            _ => return self.enter_stage(thread, course),
        };
        self.printer.send(event);
    }

    fn enter_stage(&mut self, thread: &mut dyn Stopped, course: Course) {
        let entered = match (course, thread.argument(1) as u32, self.stage) {
            (Course::Combine, 0, _) => DagStage::Combine1,
            (Course::Combine, 1, _) => DagStage::CombineTypes,
            (Course::Combine, 2, _) => DagStage::CombineVectors,
            (Course::Combine, ..) => DagStage::Combine2,
            (Course::LegalizeTypes, _, Some(DagStage::LegalizeVectors)) => {
                DagStage::LegalizeVectorTypes
            }
            (Course::LegalizeTypes, ..) => DagStage::LegalizeTypes,
            (Course::LegalizeVectors, ..) => DagStage::LegalizeVectors,
            (Course::Legalize, ..) => DagStage::Legalize,
            (Course::Select, ..) => DagStage::Select,
            _ => DagStage::Schedule,
        };
        self.visit = None;
        if course == Course::Combine {
            self.dag = thread.argument(0);
        }
        let finished = match (self.stage.replace(entered), entered) {
            _ if self.request.logs_stages => None,
            (_, DagStage::Combine1) | (None, _) => Some(DagStage::Build),
            // LLVM goes straight on when no vector needed work, and its own log has no such stage.
            (Some(DagStage::LegalizeVectors), DagStage::Legalize) => None,
            (running, _) => running,
        };
        let finished = finished.map(|stage| (stage, self.printer.dag(thread, self.dag)));
        self.printer.send(Event::Stage { entered, finished });
        if entered == DagStage::Schedule && !self.request.logs_stages {
            let block = thread.argument(2);
            let dump = self.printer.print(thread, Tool::DumpBlock, &[block]);
            self.printer.send(Event::Block(dump));
        }
    }
}

impl Observer for Watcher<'_> {
    fn loaded(&mut self, thread: &mut dyn Stopped, files: &[Mapping]) -> io::Result<bool> {
        let (mut sites, mut tools) = (FxHashMap::default(), FxHashMap::default());
        for site in hooks::sites(files) {
            match site.hook {
                Hook::Tool(tool) => drop(tools.insert(tool, site.address)),
                _ => drop(sites.insert(site.address, (site, 0))),
            }
        }
        if !tools.contains_key(&Tool::DumpDag) {
            return Ok(false);
        }
        // A wrapper may start llc more than once, as for its version.
        (self.sites, self.printer.tools, self.is_watching) = (sites, tools, false);
        self.stacks.clear();
        self.switch(thread, true, |hook| hook == Hook::Count)?;
        match self.request.focus {
            Some(_) => self.switch(thread, true, |hook| hook == Hook::Function)?,
            None => self.watch(thread, true)?,
        }
        Ok(true)
    }

    fn reached(&mut self, thread: &mut dyn Stopped, address: u64) -> io::Result<()> {
        let hook = self.sites.get_mut(&address).map(|(site, count)| {
            *count += 1;
            site.hook
        });
        let freed = (hook == Some(Hook::Course(Course::FreeNode))).then(|| thread.argument(1));
        self.show_new_node(thread, freed);
        match hook {
            Some(Hook::Function) => self.turn_to_function(thread, self.hit(address))?,
            Some(Hook::Course(course)) => self.follow_course(thread, course),
            Some(Hook::Work(work)) => self.begin(thread, work, address)?,
            Some(Hook::Count) => self.count(thread.argument(0)),
            Some(Hook::PrintInstruction) => self.print_instruction(thread),
            Some(Hook::Tool(_)) | None => self.come_back(thread, address)?,
        }
        self.stops += u64::from(self.is_watching);
        if self.stops == MAX_STOPS && self.is_watching {
            self.printer.send(Event::Overwhelmed);
            self.switch(thread, false, |hook| matches!(hook, Hook::Work(_)))?;
        }
        Ok(())
    }

    fn crashed(&mut self, thread: &mut dyn Stopped) {
        let maker = self.maker(thread, None);
        self.printer.send(Event::Crashed(maker));
    }
}
