//! Runs the jobs on a fixed number of threads.
//!
//! Each kind of job has a lane, in which one runs at a time. A job that replaces another has
//! cancelled it, and starts only when that has given its memory back. So however fast the saves
//! come, there is one of each.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::worker::{Job, Lane};

pub(crate) struct Queue {
    run: Arc<dyn Fn(Job) + Send + Sync>,
    /// A lane's thread starts with its first job.
    lanes: HashMap<Lane, (Sender<Job>, JoinHandle<()>)>,
}

impl Queue {
    pub(crate) fn new(run: impl Fn(Job) + Send + Sync + 'static) -> Self {
        Self {
            run: Arc::new(run),
            lanes: HashMap::new(),
        }
    }

    pub(crate) fn push(&mut self, job: Job) -> io::Result<()> {
        let lane = job.task.lane();
        if !self.lanes.contains_key(&lane) {
            let (run, (sender, jobs)) = (self.run.clone(), mpsc::channel::<Job>());
            let wanted = jobs.into_iter().filter(|job| !job.interest.is_gone());
            let thread = thread::Builder::new().spawn(move || wanted.for_each(&*run))?;
            self.lanes.insert(lane, (sender, thread));
        }
        // A thread ends early only by a panic, which ends the program.
        let _ = self.lanes[&lane].0.send(job);
        Ok(())
    }

    /// Waits for the jobs that are running, but no longer than `patience`.
    pub(crate) fn finish(&mut self, patience: Duration) {
        let threads: Vec<_> = self.lanes.drain().map(|(_, (_, thread))| thread).collect();
        let began = Instant::now();
        while !threads.iter().all(JoinHandle::is_finished) && began.elapsed() < patience {
            thread::sleep(patience / 50);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Mutex, Weak};

    use super::*;
    use crate::producer::Interest;
    use crate::workspace::worker::{Generation, Task};

    #[test]
    fn a_lane_has_one_thread_and_skips_what_was_replaced_while_it_waited() {
        let (release, released) = mpsc::channel::<()>();
        let (ran, runs) = mpsc::channel();
        let released = Mutex::new(released);
        let mut queue = Queue::new(move |job| {
            ran.send((job.generation, thread::current().id())).unwrap();
            let _ = released.lock().unwrap().recv();
        });
        let mut generation = Generation::default();
        let mut push = || {
            let (interest, task) = (Interest::default(), Task::LayOut(Weak::new()));
            generation = generation.next();
            let job = Job {
                generation,
                interest: interest.clone(),
                task,
            };
            queue.push(job).unwrap();
            (generation, interest)
        };
        push();
        let (_, thread) = runs.recv().unwrap();
        (0..100).for_each(|_| push().1.withdraw());
        let (last, _) = push();
        drop(release);
        assert_eq!(runs.recv().unwrap(), (last, thread));
    }
}
