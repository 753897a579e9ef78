//! The examples are embedded, and cargo would not notice a new one by itself.

fn main() {
    println!("cargo::rerun-if-changed=examples");
}
