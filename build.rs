//! Has the linker keep each module's code together.
//!
//! Linux maps a program's code in chunks of 64 kB. With functions scattered, even a small run holds nearly all of them.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-link-arg-bins=-Wl,--sort-section=name");
    }
}
