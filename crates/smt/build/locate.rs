//! Where the system keeps Z3. `xtask` includes this file too, so that the two always agree.

use std::env::{self, consts};
use std::path::PathBuf;
use std::process::Command;

/// The variable in which the `z3` crate takes a directory to link from.
pub const DIRECTORY_VARIABLE: &str = "Z3_LIBRARY_PATH_OVERRIDE";

/// Z3's shared library: in the directory that the user names, else where pkg-config or the C
/// compiler finds it.
pub fn z3_library() -> Option<PathBuf> {
    let name = format!("{}z3{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
    let mut directories = Vec::from_iter(env::var_os(DIRECTORY_VARIABLE).map(PathBuf::from));
    let mut pkg_config = pkg_config::Config::new();
    if let Ok(package) = pkg_config.cargo_metadata(false).env_metadata(false).probe("z3") {
        directories.extend(package.link_paths);
    }
    let mut files = directories.iter().map(|directory| directory.join(&name));
    files.find(|file| file.is_file()).or_else(|| known_to_compiler(&name))
}

fn known_to_compiler(name: &str) -> Option<PathBuf> {
    let mut compiler = Command::new("cc");
    let answer = compiler.arg(format!("-print-file-name={name}")).output().ok()?;
    // It repeats the bare name of a file that it does not know.
    let path = PathBuf::from(String::from_utf8(answer.stdout).ok()?.trim_end());
    path.is_absolute().then_some(path)
}
