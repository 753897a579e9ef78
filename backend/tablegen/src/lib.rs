//! A reader and evaluator of TableGen, the language of LLVM's target descriptions.
//!
//! [`read`] works in three steps: `preprocess` turns the files into one list of tokens, `parse`
//! builds a syntax tree and decides what each name refers to, and `evaluate` runs the tree to
//! make the [`Records`]. The crate does no I/O, and `limits` bounds the work that any input causes.
//!
//! ```
//! use dagdbg_tablegen::{SourceFile, Value, read};
//!
//! let text = "class Register<int n> { int Number = n; }
//!             foreach i = 0...3 in def R#i : Register<i>;";
//! let root = SourceFile { name: "toy.td".into(), text: text.into() };
//! let records = read(root, &mut |_, _| Err("there are no other files".into()))?;
//!
//! assert_eq!(records.derived_from("Register").count(), 4);
//! let r2 = &records[records.get("R2").unwrap()];
//! assert_eq!(r2.field("Number"), Some(&Value::Int(2)));
//! # Ok::<(), dagdbg_tablegen::Error>(())
//! ```

mod evaluate;
mod limits;
mod names;
mod operator;
mod packed;
mod parse;
mod preprocess;
mod records;
mod source;
mod suggest;
mod syntax;
mod token;
mod value;

pub use records::{Record, RecordId, Records};
pub use source::{Error, Location, SourceFile};
pub use value::{Dag, DagArgument, Value};

/// Reads `root` and the files that it includes, and stops at the first error.
///
/// `include(path_as_written, including_file_name)` finds a file or says why not. Files are told
/// apart by [`SourceFile::name`], and one that was already included is not read again.
///
/// A file with the line `#library` and one without may both define a name. Each then sees its own.
/// After `#implicit PREFIX MODEL`, an unknown name with that prefix is a copy of the record MODEL.
pub fn read(
    root: SourceFile,
    include: &mut dyn FnMut(&str, &str) -> Result<SourceFile, String>,
) -> Result<Records, Error> {
    let (sources, tokens) = preprocess::tokenize(root, include)?;
    let program = parse::parse(&sources, &tokens)?;
    evaluate::evaluate(&sources, &program)
}
