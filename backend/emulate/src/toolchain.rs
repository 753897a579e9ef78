//! The programs that turn IR and assembly into an executable, for one llc and its options.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use dagdbg_ir::{DataLayout, Module};
use dagdbg_llc::{Cancel, Compilation, Job, Launch, Llc, Options, Scratch, tool};
use object::Architecture;
use rustc_hash::FxHashMap;

use crate::helpers::Helpers;
use crate::linker::Linker;
use crate::machine::Machine;
use crate::runner::Runner;
use crate::signature::settings;

/// The options that say which machine and which ABI. An assembler takes the first three.
const TARGET_OPTIONS: [&str; 7] = [
    "mcpu",
    "mattr",
    "target-abi",
    "mtriple",
    "march",
    "float-abi",
    "meabi",
];

/// How the names start of the options that cannot change a calling convention. Any other may be
/// the user's own, and do just that.
const NOT_FOR_HARNESS: [&str; 9] = [
    "fast-isel",
    "global-isel",
    "regalloc",
    "verify",
    "debug",
    "print",
    "pass-remarks",
    "opt-",
    "stats",
];

const PARTIAL_COMPILES: [&str; 4] = ["stop-after", "stop-before", "run-pass", "passes"];

pub(crate) const TIME_LIMIT: Duration = Duration::from_secs(60);

/// Compiles, links and runs for the machine of one job.
pub struct Toolchain {
    pub(crate) job: Arc<Job>,
    pub(crate) machine: Machine,
    pub(crate) layout: DataLayout,
    pub(crate) runner: Runner,
    pub(crate) helpers: Helpers,
    /// The attributes of the driver and the helpers.
    pub(crate) settings: String,
    pub(crate) scratch: Scratch,
    compiler: Compiler,
    pub(crate) linker: Linker,
    /// The objects of our own IR, by its text and options. Every variant of a module needs them.
    objects: Mutex<FxHashMap<(String, Vec<String>), PathBuf>>,
}

struct Compiler {
    /// What each of our modules starts with, to be for the same machine as the user's.
    header: String,
    triple: String,
    /// If the user's llc writes only assembly, another one for the driver, which has inline assembly.
    stand_in: Option<Job>,
}

impl Toolchain {
    /// Finds out what `job` compiles for. `module` has its triple and its ABI. `Err` is the reason
    /// why its code cannot be run.
    pub fn new(job: Arc<Job>, module: &Module, cancel: &Cancel) -> Result<Self, String> {
        let options = &job.compilation.options;
        if let Some(option) = PARTIAL_COMPILES.iter().find(|it| options.has(it)) {
            return Err(format!("with -{option}, llc makes no final code"));
        }
        let mut compiler = Compiler {
            header: header(module),
            triple: job.target(),
            stand_in: None,
        };
        let settings = module
            .definitions()
            .next()
            .map(|(_, it)| settings(it))
            .unwrap_or_default();
        let (machine, layout) = compiler.probe(&job, &settings, cancel)?;
        let scratch = Scratch::new().map_err(|error| error.to_string())?;
        Ok(Self {
            runner: Runner::new(&machine, &job, module, &scratch)?,
            linker: Linker::new(&machine, &compiler.triple, &scratch)?,
            helpers: Helpers::new(&machine),
            objects: Mutex::default(),
            job,
            machine,
            layout,
            settings,
            scratch,
            compiler,
        })
    }

    /// The one for assembly that no llc has made. The harness is compiled by the latest that is
    /// installed, and `layout` is that of whatever made the assembly.
    pub fn installed(
        triple: &str,
        features: &str,
        module: &Module,
        layout: DataLayout,
        cancel: &Cancel,
    ) -> Result<Self, String> {
        let options = [format!("-mtriple={triple}"), format!("-mattr={features}")];
        let tools = Self::new(Arc::new(installed_llc(&options, cancel)?), module, cancel)?;
        Ok(Self { layout, ..tools })
    }

    /// The triple of a machine that has another backend, but pointers of the same width.
    pub fn other_target(&self) -> Option<&'static str> {
        match (self.machine.word, self.machine.architecture) {
            (8, Architecture::X86_64) => Some("aarch64"),
            (8, _) => Some("x86_64"),
            (4, Architecture::Riscv32) => Some("armv7"),
            (4, _) => Some("riscv32"),
            _ => None,
        }
    }

    /// The object file of the user's module, as their llc compiles it with `options`, and what
    /// llc printed.
    pub(crate) fn compile(
        &self,
        text: String,
        options: Options,
        cancel: &Cancel,
    ) -> Result<(PathBuf, String), String> {
        let writes_objects = self.compiler.stand_in.is_none();
        let options = if writes_objects {
            options.with("-filetype=obj")
        } else {
            options
        };
        let built = self
            .job
            .varied(text, options)
            .build(cancel)
            .map_err(|it| it.to_string())?;
        let object = match writes_objects {
            true => self.save(&built.output)?,
            false => self.assemble(&built.output, cancel)?,
        };
        Ok((object, built.messages))
    }

    /// The object file of IR that must agree with the user's on every calling convention.
    pub(crate) fn compile_harness(&self, text: &str, cancel: &Cancel) -> Result<PathBuf, String> {
        let is_wanted = |name: &str| !NOT_FOR_HARNESS.iter().any(|start| name.starts_with(start));
        let options = plain(self.job.compilation.options.filtered(is_wanted));
        self.remembered(text, options, |text, options| {
            Ok(self.compile(text, options, cancel)?.0)
        })
    }

    /// The object file of helpers. `level` is an option such as `-O0`.
    pub(crate) fn compile_helpers(
        &self,
        text: &str,
        level: &str,
        cancel: &Cancel,
    ) -> Result<PathBuf, String> {
        if text.contains("module asm") {
            return self.compile_driver(text, level, cancel);
        }
        let options = plain(target_options(&self.job)).with(level);
        self.remembered(text, options, |text, options| {
            Ok(self.compile(text, options, cancel)?.0)
        })
    }

    /// The object file of IR that may have inline assembly, and that every llc passes values to alike.
    pub(crate) fn compile_driver(
        &self,
        text: &str,
        level: &str,
        cancel: &Cancel,
    ) -> Result<PathBuf, String> {
        let options = plain(target_options(&self.job))
            .with(level)
            .with("-filetype=obj");
        let job = self.compiler.stand_in.as_ref().unwrap_or(&self.job);
        self.remembered(text, options, |text, options| {
            let built = job.varied(text, options).build(cancel);
            self.save(&built.map_err(|error| error.to_string())?.output)
        })
    }

    fn remembered(
        &self,
        text: &str,
        options: Options,
        compile: impl FnOnce(String, Options) -> Result<PathBuf, String>,
    ) -> Result<PathBuf, String> {
        let objects = || self.objects.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (text.to_owned(), options.clone().into_words());
        if let Some(object) = objects().get(&key) {
            return Ok(object.clone());
        }
        let object = compile(format!("{}{text}", self.compiler.header), options)
            .map_err(|complaint| format!("llc cannot compile dagdbg's harness: {complaint}"))?;
        objects().insert(key, object.clone());
        Ok(object)
    }

    pub(crate) fn assemble(&self, assembly: &[u8], cancel: &Cancel) -> Result<PathBuf, String> {
        let mut launch = Launch::new(find("llvm-mc", "llvm")?);
        let options = self
            .job
            .compilation
            .options
            .filtered(|it| TARGET_OPTIONS[..3].contains(&it));
        let object = self.save(&[])?;
        launch.arguments([format!("-triple={}", self.compiler.triple)]);
        launch.arguments(options.into_words());
        launch.arguments(["-filetype=obj".as_ref(), "-o".as_ref(), object.as_os_str()]);
        launch.input(assembly).map_err(|error| error.to_string())?;
        launch.confine_to(self.scratch.path());
        let output = tool::run_within(launch, TIME_LIMIT, cancel).map_err(|it| it.to_string())?;
        match output.status.success() {
            true => Ok(object),
            false => Err(format!(
                "llvm-mc cannot assemble it: {}",
                output.complaint()
            )),
        }
    }

    fn save(&self, bytes: &[u8]) -> Result<PathBuf, String> {
        self.scratch.add(bytes).map_err(|error| error.to_string())
    }
}

impl Compiler {
    /// Compiles an empty function. Its object tells the machine, and its IR the data layout.
    fn probe(
        &mut self,
        job: &Job,
        settings: &str,
        cancel: &Cancel,
    ) -> Result<(Machine, DataLayout), String> {
        let text = format!(
            "{}define void @f() {settings} {{\n  ret void\n}}\n",
            self.header
        );
        let options = target_options(job)
            .with("-print-isel-input")
            .with("-print-module-scope");
        let build = |job: &Job, options: Options| job.varied(text.clone(), options).build(cancel);
        let as_object = options.clone().with("-filetype=obj");
        let built = build(job, as_object.clone()).or_else(|refusal| {
            // Otherwise its complaint would be lost among the IR that it was asked to print.
            let refused = || {
                let plain = build(job, target_options(job).with("-filetype=obj"));
                format!(
                    "llc writes no object file for it: {}",
                    plain.err().as_ref().unwrap_or(&refusal)
                )
            };
            let messages = build(job, options).map_err(|_| refused())?.messages;
            let stand_in = installed_llc(&[], cancel)?;
            let output = build(self.stand_in.insert(stand_in), as_object)
                .map_err(|_| refused())?
                .output;
            Ok::<_, String>(dagdbg_llc::Built { output, messages })
        })?;
        let field = |name: &str| built.messages.split_once(name)?.1.split('"').nth(1);
        if let Some(triple) = field("\ntarget triple = ") {
            triple.clone_into(&mut self.triple);
        }
        let machine = Machine::of_object(&built.output, &job.target())?;
        let layout = field("\ntarget datalayout = ").and_then(|it| DataLayout::parse(it).ok());
        let layout = layout.filter(|it| it.pointer_bits() as usize == 8 * machine.word);
        Ok((
            machine,
            layout.ok_or("llc does not tell a data layout that suits its object files")?,
        ))
    }
}

/// The latest version of a program. `package` is the one that Debian has it in.
pub(crate) fn find(name: &str, package: &str) -> Result<PathBuf, String> {
    let mut programs = tool::find(name, None).into_iter();
    // The plain name comes first, but it is often older than one with a version.
    let is_plain = |path: &PathBuf| path.ends_with(name);
    let first = programs
        .next()
        .ok_or_else(|| format!("{name} is not installed (apt install {package})"))?;
    Ok(programs
        .find(|it| is_plain(&first) && !is_plain(it))
        .unwrap_or(first))
}

fn installed_llc(options: &[String], cancel: &Cancel) -> Result<Job, String> {
    let llc = Llc::probe(&find("llc", "llvm")?, cancel).map_err(|error| error.to_string())?;
    Ok(Job::new(
        Arc::new(llc),
        Compilation::new(String::new(), options),
    ))
}

fn target_options(job: &Job) -> Options {
    job.compilation
        .options
        .filtered(|name| TARGET_OPTIONS.contains(&name))
}

/// The least that llc can do, with the selector that has had the most use.
fn plain(options: Options) -> Options {
    options
        .with("-O0")
        .with("-fast-isel=false")
        .with("-global-isel=false")
}

fn header(module: &Module) -> String {
    let quoted = |text: &str| format!("\"{}\"", dagdbg_ir::quote_name(text).trim_matches('"'));
    let triple = module
        .triple()
        .map(|it| format!("target triple = {}\n", quoted(it)));
    let abi = module.flag("target-abi").map(|abi| {
        format!(
            "!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"target-abi\", !{}}}\n",
            quoted(abi)
        )
    });
    triple.into_iter().chain(abi).collect()
}
