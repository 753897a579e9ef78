//! The targets that come with the backend.

use dagdbg_tablegen::{Error, Records, SourceFile};

use super::{Target, loading};
use crate::description::{Description, builtin_file};

/// A target that comes with the backend.
#[derive(Debug, PartialEq, Eq)]
pub struct BuiltinTarget {
    /// What `--target` calls it.
    pub name: &'static str,
    /// A few words on what it is.
    pub summary: &'static str,
    /// The first part of its triples.
    architecture: &'static str,
    /// Its description, as the build script has evaluated it.
    records: &'static [u8],
}

macro_rules! records {
    ($name:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $name))
    };
}

static TARGETS: [BuiltinTarget; 5] = [
    BuiltinTarget {
        name: "riscv32",
        summary: "RISC-V RV32IMFD, as LLVM names it",
        architecture: "riscv32",
        records: records!("riscv32"),
    },
    BuiltinTarget {
        name: "riscv64",
        summary: "RISC-V RV64IMFD, as LLVM names it",
        architecture: "riscv64",
        records: records!("riscv64"),
    },
    BuiltinTarget {
        name: "myriscvx",
        summary: "RV32IM for teaching; the one to copy",
        architecture: "myriscvx32",
        records: records!("myriscvx"),
    },
    BuiltinTarget {
        name: "msp430",
        summary: "16 bits, two-address, shifts by one",
        architecture: "msp430",
        records: records!("msp430"),
    },
    BuiltinTarget {
        name: "mips32",
        summary: "big-endian, delay slots, HI and LO",
        architecture: "mips",
        records: records!("mips32"),
    },
];

/// The classes that all descriptions share. A user's copy of a target keeps including it.
const CLASSES: &str = "Target.td";

/// A description with nothing in it yet but comments on what to write.
pub fn skeleton(name: &str) -> String {
    let file = builtin_file("empty.td").expect("the skeleton is built in");
    file.text
        .replace("let Name = \"empty\";", &format!("let Name = {name:?};"))
}

impl BuiltinTarget {
    /// Every one, the default first.
    pub fn all() -> &'static [Self] {
        &TARGETS
    }

    /// The one with this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        TARGETS.iter().find(|target| target.name == name)
    }

    /// The one for a triple, or for an architecture alone.
    pub fn for_triple(triple: &str) -> Option<&'static Self> {
        let architecture = triple.split('-').next()?;
        TARGETS
            .iter()
            .find(|target| [target.architecture, target.name].contains(&architecture))
    }

    fn file(&self) -> SourceFile {
        builtin_file(&format!("{}.td", self.name)).expect("each built-in target has a file")
    }

    /// Reads its description.
    pub fn load(&self) -> Result<Target, Error> {
        let records = Records::from_bytes(self.records);
        let start = loading::start_of(&self.file());
        Description::of(&records, start).map(|description| Target { description })
    }

    /// Its description in one file, for a user to edit, under another name.
    pub fn copy_as(&self, name: &str) -> String {
        let old_name = format!("let Name = {:?};", self.name);
        let new_name = format!("let Name = {name:?};");
        let own = self.file().text.replace(&old_name, &new_name);
        let heading = format!(
            "// A copy of the target {}. {CLASSES} is built in.",
            self.name
        );
        format!("{heading}\n//\n{}", with_includes(&own))
    }
}

/// A description with the text of each file that it includes, but for the shared classes.
fn with_includes(text: &str) -> String {
    let expand = |line: &str| {
        let included = line
            .strip_prefix("include \"")
            .and_then(|rest| rest.strip_suffix('"'));
        match included
            .filter(|file| *file != CLASSES)
            .and_then(builtin_file)
        {
            Some(file) => with_includes(&file.text),
            None if line == "#library" => String::new(),
            None => format!("{line}\n"),
        }
    };
    text.lines().map(expand).collect()
}
