//! A process's memory: the files that it maps, and the breakpoints in them.

use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use nix::unistd::Pid;
use rustc_hash::FxHashMap;

use super::x86_64::{self, Unwinder};
use crate::tracer::{Binaries, Mapping};

/// The loader calls this whenever it has mapped libraries, so that a debugger can stop there.
const LOADER_HOOK: &[u8] = b"_dl_debug_state";

pub(super) struct Memory {
    process: Pid,
    pub(super) file: File,
    pub(super) breakpoints: FxHashMap<u64, Breakpoint>,
    pub(super) loader_hook: Option<u64>,
    /// Whether it is the one that has LLVM.
    pub(super) is_watched: bool,
    regions: Vec<Region>,
    pub(super) unwinder: Unwinder,
}

#[derive(Clone, Copy)]
pub(super) struct Breakpoint {
    /// The start of the instruction that it covers.
    pub(super) covered: x86_64::Start,
    count: u32,
}

/// All of one file's mappings.
struct Region {
    addresses: Range<u64>,
    path: PathBuf,
    /// Set once the file has been read, which most never need to be.
    mapping: Option<Mapping>,
}

impl Memory {
    pub(super) fn of(process: Pid) -> io::Result<Self> {
        Ok(Self {
            process,
            file: File::options()
                .read(true)
                .write(true)
                .open(format!("/proc/{process}/mem"))?,
            breakpoints: FxHashMap::default(),
            loader_hook: None,
            is_watched: false,
            regions: Vec::new(),
            unwinder: Unwinder::default(),
        })
    }

    /// That of a child, which has inherited the breakpoints.
    pub(super) fn forked(&self, child: Pid) -> io::Result<Self> {
        Ok(Self {
            breakpoints: self.breakpoints.clone(),
            loader_hook: self.loader_hook,
            ..Self::of(child)?
        })
    }

    pub(super) fn read(&self, address: u64, bytes: &mut [u8]) -> io::Result<()> {
        self.file.read_exact_at(bytes, address)
    }

    pub(super) fn write(&self, address: u64, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all_at(bytes, address)
    }

    pub(super) fn insert(&mut self, address: u64) -> io::Result<()> {
        if let Some(breakpoint) = self.breakpoints.get_mut(&address) {
            breakpoint.count += 1;
            return Ok(());
        }
        let mut covered = x86_64::Start::default();
        self.read(address, &mut covered)?;
        self.breakpoints
            .insert(address, Breakpoint { covered, count: 1 });
        self.write(address, &x86_64::TRAP)
    }

    pub(super) fn remove(&mut self, address: u64) -> io::Result<()> {
        let breakpoint = self
            .breakpoints
            .get_mut(&address)
            .ok_or(io::ErrorKind::NotFound)?;
        breakpoint.count -= 1;
        if breakpoint.count == 0 {
            self.uncover(address)?;
            self.breakpoints.remove(&address);
        }
        Ok(())
    }

    /// Puts back the instruction under a breakpoint.
    pub(super) fn uncover(&self, address: u64) -> io::Result<()> {
        self.write(
            address,
            &self.breakpoints[&address].covered[..x86_64::TRAP.len()],
        )
    }

    /// The program, and the libraries that are named after LLVM. Also makes sure of a stop whenever
    /// more are loaded.
    pub(super) fn llvm_files(&mut self, binaries: &Binaries) -> io::Result<Vec<Mapping>> {
        self.read_regions()?;
        let program = fs::read_link(format!("/proc/{}/exe", self.process))?;
        let mut files = Vec::new();
        for position in 0..self.regions.len() {
            let path = &self.regions[position].path;
            let name = path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .to_lowercase();
            if *path == program || name.contains("llvm") {
                files.extend(self.load(position, binaries));
            } else if name.starts_with("ld-") && self.loader_hook.is_none() {
                let loader = self.load(position, binaries);
                self.loader_hook = loader.and_then(|it| {
                    let (_, address) =
                        it.binary.symbols().find(|(name, _)| *name == LOADER_HOOK)?;
                    Some(address.wrapping_add(it.bias))
                });
                self.loader_hook.map(|it| self.insert(it)).transpose()?;
            }
        }
        Ok(files)
    }

    fn read_regions(&mut self) -> io::Result<()> {
        let maps = fs::read(format!("/proc/{}/maps", self.process))?;
        let mut regions: Vec<Region> = Vec::new();
        for region in String::from_utf8_lossy(&maps)
            .lines()
            .filter_map(parse_region)
        {
            match regions.last_mut().filter(|last| last.path == region.path) {
                Some(last) => last.addresses.end = region.addresses.end,
                None => regions.push(region),
            }
        }
        for region in &mut regions {
            let mut known = self.regions.iter().filter(|it| it.path == region.path);
            region.mapping = known
                .find(|it| it.addresses == region.addresses)
                .and_then(|it| it.mapping.clone());
        }
        self.regions = regions;
        Ok(())
    }

    /// The file that has an address. The unwinder knows it from then on.
    pub(super) fn mapping(&mut self, address: u64, binaries: &Binaries) -> Option<Mapping> {
        let position = self
            .regions
            .iter()
            .position(|it| it.addresses.contains(&address))?;
        self.load(position, binaries)
    }

    fn load(&mut self, position: usize, binaries: &Binaries) -> Option<Mapping> {
        let region = &mut self.regions[position];
        if region.mapping.is_none() {
            let binary = binaries.get(&region.path)?;
            self.unwinder.add(&binary, region.addresses.clone());
            let bias = region.addresses.start.wrapping_sub(binary.base);
            region.mapping = Some(Mapping { binary, bias });
        }
        region.mapping.clone()
    }
}

/// `7f00-7f10 r-xp 00001000 fd:00 1234   /lib/libc.so.6`
fn parse_region(line: &str) -> Option<Region> {
    let (start, end) = line.split(' ').next()?.split_once('-')?;
    let [start, end] = [start, end].map(|it| u64::from_str_radix(it, 16).ok());
    Some(Region {
        addresses: start?..end?,
        path: line[line.find('/')?..].into(),
        mapping: None,
    })
}
