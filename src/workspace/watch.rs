//! Noticing that a file was saved.
//!
//! Editors write in place, rename a new file over the old, or delete and create. Only the folder
//! outlives all three, so folders are watched, and their events are matched against paths. Some file
//! systems, such as NFS and a container's shared folders, send no events, so the files are also
//! looked at twice a second.

use std::collections::{HashMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use notify::event::ModifyKind;
use notify::{Config, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::problem::Problem;

/// One save is several events. It is taken to be over after this long without one.
const QUIET: Duration = Duration::from_millis(12);
/// A file that is never quiet is still read this often.
const PATIENCE: Duration = Duration::from_millis(500);
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

pub(crate) struct Watcher {
    /// What relative paths start from. It may be gone for a while, so the system is not asked.
    folder: PathBuf,
    /// The system refuses one when too many are in use.
    native: Option<Mutex<RecommendedWatcher>>,
    handler: Handler,
    stamps: Arc<Mutex<Stamps>>,
}

#[derive(Clone)]
struct Handler {
    /// The paths whose change matters: each file, and each link on the way to it.
    entries: Arc<Mutex<HashSet<PathBuf>>>,
    changes: Sender<()>,
}

/// How each file looked when it was last seen, if it was there.
#[derive(Default)]
struct Stamps(HashMap<PathBuf, Option<Stamp>>);

#[derive(PartialEq)]
struct Stamp {
    inode: u64,
    size: u64,
    modified: Option<SystemTime>,
}

impl Watcher {
    pub(crate) fn start(
        folder: PathBuf,
        on_change: impl Fn() + Send + 'static,
    ) -> Result<Self, Problem> {
        let (changes, raw_changes) = mpsc::channel();
        let handler = Handler {
            entries: Arc::default(),
            changes,
        };
        let stamps = Arc::<Mutex<Stamps>>::default();
        let polled = stamps.clone();
        thread::Builder::new()
            .spawn(move || report_changes(&raw_changes, &polled, &on_change))
            .map_err(|error| Problem::io("cannot watch files", &error))?;
        let native = RecommendedWatcher::new(handler.clone(), Config::default());
        Ok(Self {
            folder,
            native: native.ok().map(Mutex::new),
            handler,
            stamps,
        })
    }

    /// Watches a file, which need not exist. Adding it again mends what a rename or a deleted
    /// folder has broken.
    pub(crate) fn add(&self, path: &Path) {
        let path = self.folder.join(path);
        lock(&self.stamps).0.insert(path.clone(), Stamp::of(&path));
        let entries = entries_leading_to(&path);
        lock(&self.handler.entries).extend(entries.iter().cloned());
        let Some(native) = &self.native else {
            return;
        };
        for folder in entries.iter().filter_map(|entry| entry.parent()) {
            // Where this fails, the file's stamp still tells.
            let _ = lock(native).watch(folder, RecursiveMode::NonRecursive);
        }
        // The way there may have changed just before the watch began.
        if entries_leading_to(&path) != entries {
            let _ = self.handler.changes.send(());
        }
    }
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        Some(Self {
            inode: file.ino(),
            size: file.len(),
            modified: file.modified().ok(),
        })
    }
}

impl Stamps {
    /// Looks at every file again, and says whether any has changed.
    fn refresh(&mut self) -> bool {
        let mut has_changed = false;
        for (path, stamp) in &mut self.0 {
            let old = std::mem::replace(stamp, Stamp::of(path));
            has_changed |= old != *stamp;
        }
        has_changed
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

fn report_changes(
    changes: &Receiver<()>,
    stamps: &Mutex<Stamps>,
    on_change: &dyn Fn(),
) -> Option<()> {
    loop {
        match changes.recv_timeout(POLL_INTERVAL) {
            Err(RecvTimeoutError::Disconnected) => return None,
            Err(RecvTimeoutError::Timeout) if !lock(stamps).refresh() => continue,
            _ => {}
        }
        let began = Instant::now();
        while changes.recv_timeout(QUIET).is_ok() && began.elapsed() < PATIENCE {}
        lock(stamps).refresh();
        on_change();
    }
}

/// Resolves a path as the system does, and notes each link on the way and the entry at the end.
/// If the way breaks off, the end is the first entry that is missing.
fn entries_leading_to(path: &Path) -> Vec<PathBuf> {
    let mut entries = Vec::new();
    let mut rest = path.to_owned();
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_save_is_noticed_without_any_event() {
        let folder = tempfile::tempdir().unwrap();
        let (sender, events) = mpsc::channel();
        let on_change = move || sender.send(()).unwrap_or_default();
        let mut watcher = Watcher::start(folder.path().to_owned(), on_change).unwrap();
        watcher.native = None;
        watcher.add(Path::new("a.ll"));
        std::fs::write(folder.path().join("a.ll"), "new").unwrap();
        // The limit only ends a test that would otherwise hang.
        let event = events.recv_timeout(Duration::from_secs(60));
        assert_eq!(event, Ok(()));
    }
}
