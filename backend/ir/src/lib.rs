//! A reader for LLVM's textual IR.
