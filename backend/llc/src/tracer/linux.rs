//! A debugger made of Linux's `ptrace`. It follows a child through any wrappers to the process that
//! has LLVM.

mod memory;
mod thread;
mod x86_64;

use std::cell::RefCell;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::rc::Rc;

use nix::errno::Errno;
use nix::sys::ptrace::{self, Event, Options};
use nix::sys::signal::{self, Signal};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Binaries, Observer};
use memory::Memory;
use thread::Thread;

const OPTIONS: Options = Options::PTRACE_O_EXITKILL
    .union(Options::PTRACE_O_TRACEEXEC)
    .union(Options::PTRACE_O_TRACECLONE);
const WITH_CHILDREN: Options = OPTIONS
    .union(Options::PTRACE_O_TRACEFORK)
    .union(Options::PTRACE_O_TRACEVFORK);
/// Other threads have children of their own, whose news must be left to them.
const WAITING: WaitPidFlag = WaitPidFlag::__WALL.union(WaitPidFlag::__WNOTHREAD);
const FATAL: [Signal; 5] = [
    Signal::SIGSEGV,
    Signal::SIGABRT,
    Signal::SIGILL,
    Signal::SIGBUS,
    Signal::SIGFPE,
];

struct Debugger<'d> {
    binaries: &'d Binaries,
    observer: &'d mut dyn Observer,
    /// Of each thread. Those of one process share it.
    memories: FxHashMap<Pid, Rc<RefCell<Memory>>>,
    /// New threads that stopped before their parents told of them.
    strangers: FxHashSet<Pid>,
    /// News of a thread that came while it was being stepped or called.
    pending: Option<WaitStatus>,
}

/// Returns how the child ended, and why it could not be watched, if it could not.
pub(super) fn follow(
    child: u32,
    binaries: &Binaries,
    observer: &mut dyn Observer,
) -> io::Result<(ExitStatus, Option<String>)> {
    let root = Pid::from_raw(child.cast_signed());
    if let Some(status) = ending(wait(Some(root), WaitPidFlag::WUNTRACED)?) {
        return Ok((status, None));
    }
    let refusal = ptrace::seize(root, WITH_CHILDREN).err();
    signal::kill(root, Signal::SIGCONT)?;
    if let Some(error) = refusal {
        let status = ending(wait(Some(root), WaitPidFlag::empty())?).unwrap_or_default();
        return Ok((
            status,
            Some(format!(
                "dagdbg may not trace it ({}); allow ptrace",
                error.desc()
            )),
        ));
    }
    let mut debugger = Debugger {
        binaries,
        observer,
        memories: FxHashMap::default(),
        strangers: FxHashSet::default(),
        pending: None,
    };
    debugger
        .memories
        .insert(root, Rc::new(Memory::of(root)?.into()));
    loop {
        let news = debugger
            .pending
            .take()
            .map_or_else(|| wait(None, WAITING), Ok)?;
        match ending(news) {
            Some(status) if news.pid() == Some(root) => return Ok((status, None)),
            Some(_) => drop(news.pid().map(|it| debugger.memories.remove(&it))),
            // A thread that was killed meanwhile fails every request, and its end comes next.
            None => drop(debugger.handle(news)),
        }
    }
}

fn wait(thread: Option<Pid>, flags: WaitPidFlag) -> io::Result<WaitStatus> {
    loop {
        match waitpid(thread, Some(flags)) {
            Err(Errno::EINTR) => {}
            other => return Ok(other?),
        }
    }
}

fn ending(news: WaitStatus) -> Option<ExitStatus> {
    match news {
        WaitStatus::Exited(_, code) => Some(ExitStatus::from_raw(code << 8)),
        WaitStatus::Signaled(_, signal, _) => Some(ExitStatus::from_raw(signal as i32)),
        _ => None,
    }
}

impl Debugger<'_> {
    fn handle(&mut self, news: WaitStatus) -> io::Result<()> {
        let Some(id) = news.pid() else {
            return Ok(());
        };
        let Some(memory) = self.memories.get(&id).cloned() else {
            self.strangers.insert(id);
            return Ok(());
        };
        let signal = match news {
            WaitStatus::PtraceEvent(_, _, event) => {
                // What cannot be looked into still runs.
                let _ = self.event(id, event, &memory);
                None
            }
            WaitStatus::Stopped(_, signal) => self.signal(id, signal, &mut memory.borrow_mut())?,
            _ => None,
        };
        match self.pending {
            Some(_) => Ok(()),
            None => Ok(ptrace::cont(id, signal)?),
        }
    }

    fn event(&mut self, id: Pid, event: i32, memory: &Rc<RefCell<Memory>>) -> io::Result<()> {
        let is = |kind: Event| event == kind as i32;
        if is(Event::PTRACE_EVENT_EXEC) {
            let memory = Rc::new(RefCell::new(Memory::of(id)?));
            self.memories.insert(id, memory.clone());
            let mut memory = memory.borrow_mut();
            return self.look_for_llvm(&mut Thread::stopped(id, &mut memory, self.binaries)?);
        }
        if is(Event::PTRACE_EVENT_CLONE)
            || is(Event::PTRACE_EVENT_FORK)
            || is(Event::PTRACE_EVENT_VFORK)
        {
            let child = Pid::from_raw(ptrace::getevent(id)? as i32);
            let copy = (!is(Event::PTRACE_EVENT_CLONE)).then(|| memory.borrow().forked(child).ok());
            let own = copy.flatten().map(|it| Rc::new(it.into()));
            self.memories
                .insert(child, own.unwrap_or_else(|| memory.clone()));
            if self.strangers.remove(&child) {
                ptrace::cont(child, None)?;
            }
        }
        Ok(())
    }

    fn look_for_llvm(&mut self, thread: &mut Thread<'_>) -> io::Result<()> {
        let files = thread.memory.llvm_files(self.binaries)?;
        if !thread.memory.is_watched && self.observer.loaded(thread, &files)? {
            thread.memory.is_watched = true;
            ptrace::setoptions(thread.id, OPTIONS)?;
        }
        Ok(())
    }

    /// Returns the signal that the thread is to get.
    fn signal(
        &mut self,
        id: Pid,
        signal: Signal,
        memory: &mut Memory,
    ) -> io::Result<Option<Signal>> {
        let mut thread = Thread::stopped(id, memory, self.binaries)?;
        let Some(address) = thread.breakpoint().filter(|_| signal == Signal::SIGTRAP) else {
            if FATAL.contains(&signal) && thread.memory.is_watched {
                self.observer.crashed(&mut thread);
            }
            return Ok(Some(signal));
        };
        // If watching fails at one stop, llc must go on all the same.
        let _ = match Some(address) == thread.memory.loader_hook {
            true => self.look_for_llvm(&mut thread),
            false => self.observer.reached(&mut thread, address),
        };
        let signal = thread.leave_breakpoint();
        self.pending = thread.news;
        signal.or_else(|error| self.pending.map(|_| None).ok_or(error))
    }
}
