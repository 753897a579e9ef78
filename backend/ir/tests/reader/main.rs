//! The reader, through its public interface.

mod bodies;
mod constants;
mod errors;
mod layout;
mod odd_input;
mod promises;
mod top_level;

use dagdbg_ir::{Body, Error, Module};

fn module(text: &str) -> Module {
    Module::parse(text.into()).unwrap_or_else(|error| panic!("{error}"))
}

/// The top level and every body.
fn read(text: &str) -> Result<Vec<Body>, Error> {
    let module = Module::parse(text.into())?;
    module
        .definitions()
        .map(|(id, _)| module.body(id))
        .collect()
}

/// The body of the first function that has one.
fn body(text: &str) -> Body {
    read(text)
        .unwrap_or_else(|error| panic!("{error}"))
        .remove(0)
}
