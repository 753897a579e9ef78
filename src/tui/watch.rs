//! Noticing that a file was saved.
//!
//! Editors write in place, rename a new file over the old, or delete and create. Only the folder
//! outlives all three, so folders are watched, and their events are matched against paths.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Config, EventKind, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::Event;
use crate::problem::Problem;

/// One save is several events. It is taken to be over after this long without one.
const QUIET: Duration = Duration::from_millis(12);
/// A file that is never quiet is still read this often.
const PATIENCE: Duration = Duration::from_millis(500);
const POLL_INTERVAL: Duration = Duration::from_millis(300);
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

#[derive(Clone)]
pub(super) struct Watcher {
    sources: Arc<Mutex<Sources>>,
    /// The paths whose change matters: each file, and each link on the way to it.
    entries: Arc<Mutex<HashSet<PathBuf>>>,
}

struct Sources {
    /// The system refuses these when too many are in use.
    native: Option<RecommendedWatcher>,
    polling: Option<PollWatcher>,
    handler: Handler,
}

#[derive(Clone)]
struct Handler {
    entries: Arc<Mutex<HashSet<PathBuf>>>,
    changes: Sender<()>,
}

impl Watcher {
    pub(super) fn start(events: Sender<Event>) -> Result<Self, Problem> {
        let (changes, raw_changes) = mpsc::channel();
        let entries = Arc::<Mutex<_>>::default();
        let handler = Handler {
            entries: entries.clone(),
            changes,
        };
        let sources = Sources {
            native: RecommendedWatcher::new(handler.clone(), Config::default()).ok(),
            polling: None,
            handler,
        };
        thread::Builder::new()
            .spawn(move || debounce(&raw_changes, &events))
            .map_err(|error| Problem::io("cannot watch files", &error))?;
        Ok(Self {
            sources: Arc::new(Mutex::new(sources)),
            entries,
        })
    }

    /// Watches a file, which need not exist. Adding it again mends what a rename or a deleted
    /// folder has broken.
    pub(super) fn add(&self, path: &Path) {
        let entries = entries_leading_to(path);
        lock(&self.entries).extend(entries.iter().cloned());
        let mut sources = lock(&self.sources);
        for folder in entries.iter().filter_map(|entry| entry.parent()) {
            sources.watch(folder);
        }
        // The way there may have changed just before the watch began.
        if entries_leading_to(path) != entries {
            let _ = sources.handler.changes.send(());
        }
    }
}

impl Sources {
    fn watch(&mut self, folder: &Path) {
        let native = self.native.as_mut();
        if native.is_some_and(|native| native.watch(folder, RecursiveMode::NonRecursive).is_ok()) {
            return;
        }
        if self.polling.is_none() {
            let config = Config::default().with_poll_interval(POLL_INTERVAL);
            self.polling = PollWatcher::new(self.handler.clone(), config).ok();
        }
        if let Some(polling) = &mut self.polling {
            // A folder that can't even be listed can't be watched; `r` still reloads.
            let _ = polling.watch(folder, RecursiveMode::NonRecursive);
        }
    }
}

impl notify::EventHandler for Handler {
    fn handle_event(&mut self, event: notify::Result<notify::Event>) {
        // Our own reading of a file is an event too.
        let Some(event) = event.ok().filter(|event| !event.kind.is_access()) else {
            return;
        };
        let entries = lock(&self.entries);
        let is_gone = matches!(
            event.kind,
            EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
        );
        let matters = |path: &PathBuf| {
            entries.contains(path) || is_gone && entries.iter().any(|entry| entry.starts_with(path))
        };
        if event.need_rescan() || event.paths.iter().any(matters) {
            let _ = self.changes.send(());
        }
    }
}

fn debounce(changes: &Receiver<()>, events: &Sender<Event>) -> Option<()> {
    loop {
        changes.recv().ok()?;
        let began = Instant::now();
        while changes.recv_timeout(QUIET).is_ok() && began.elapsed() < PATIENCE {}
        events.send(Event::FilesChanged).ok()?;
    }
}

/// Resolves a path as the system does, and notes each link on the way and the entry at the end.
/// If the way breaks off, the end is the first entry that is missing.
fn entries_leading_to(path: &Path) -> Vec<PathBuf> {
    let mut entries = Vec::new();
    let mut rest = std::path::absolute(path).unwrap_or_default();
    let mut resolved = PathBuf::new();
    while let Some(component) = rest.components().next() {
        match component {
            Component::ParentDir => drop(resolved.pop()),
            Component::CurDir => {}
            _ => resolved.push(component),
        }
        rest = rest.components().skip(1).collect();
        match resolved.read_link() {
            Ok(target) if entries.len() < MAX_LINKS => {
                entries.push(resolved.clone());
                resolved.pop();
                rest = target.join(rest);
            }
            _ if !resolved.is_dir() => break,
            _ => {}
        }
    }
    entries.push(resolved);
    entries
}

/// No panic can leave these half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
