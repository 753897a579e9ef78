//! A terminal debugger for LLVM's SelectionDAG backend.

fn main() {}
