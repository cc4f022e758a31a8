//! Says plainly when there is no Z3, and otherwise tells the crate where to load it from.

mod locate;

use std::env;

const MISSING: &str = "\
Tockwise needs the Z3 library, and none was found.
Install it with `apt install libz3-dev pkg-config`, `dnf install z3-devel` or `brew install z3 pkgconf`,
or set Z3_LIBRARY_PATH_OVERRIDE to the directory that holds it.
In a checkout, `cargo xtask verify-all` and `cargo xtask test` fetch a copy of their own.";

fn main() {
    println!("cargo::rustc-check-cfg=cfg(load_on_demand)");
    for variable in [locate::DIRECTORY_VARIABLE, "Z3_NO_PKG_CONFIG", "PKG_CONFIG_PATH"] {
        println!("cargo::rerun-if-env-changed={variable}");
    }
    // The search knows the habits of a Unix that builds for itself. Elsewhere the linker speaks.
    let native = env::var_os("HOST") == env::var_os("TARGET");
    if !cfg!(unix) || !native || env::var_os("DOCS_RS").is_some() {
        return;
    }
    // Without links, it is the file that a machine without the development package has too.
    let Some(library) = locate::z3_library().and_then(|path| path.canonicalize().ok()) else {
        return MISSING.lines().for_each(|line| println!("cargo::error={line}"));
    };
    println!("cargo::rerun-if-changed={}", library.display());
    if cfg!(target_os = "linux") {
        println!("cargo::rustc-cfg=load_on_demand");
        println!("cargo::rustc-env=Z3_LIBRARY={}", library.display());
    }
}
