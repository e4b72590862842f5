//! Records the target's C compiler, which links the export shims when a host is staged, and the
//! stamp by which the library knows its own core among those of other builds.

use std::{
    env, fs,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::Path,
};

fn main() -> io::Result<()> {
    let compiler = cc::Build::new().get_compiler();
    println!("cargo::rustc-env=SHIM_CC={}", compiler.path().display());

    let mut stamp = DefaultHasher::new();
    // Cargo has one such folder for each origin, version, target, profile and compiler.
    env::var_os("OUT_DIR").hash(&mut stamp);
    for source in ["src", "hosts", "models"] {
        println!("cargo::rerun-if-changed={source}");
        hash_files(Path::new(source), &mut stamp)?;
    }
    println!("cargo::rustc-env=CORE_STAMP={:016x}", stamp.finish());
    Ok(())
}

fn hash_files(folder: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    let entries = folder.read_dir()?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        // What is neither, such as an editor's dangling lock link, is no source.
        if path.is_dir() {
            hash_files(&path, hasher)?;
        } else if path.is_file() {
            (&path, fs::read(&path)?).hash(hasher);
        }
    }
    Ok(())
}
