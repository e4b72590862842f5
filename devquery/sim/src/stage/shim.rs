//! Export shims: small C libraries with NVIDIA's names that forward to the core.

use std::{
    fmt::{self, Write},
    fs,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
    os::unix::{ffi::OsStrExt, fs::symlink},
    path::Path,
    process::Command,
};

use anyhow::{Context, Result, ensure};

use super::{access, cache, cdylib};
use crate::{
    Host,
    driver::{Library, SYMBOLS},
};

/// The initial text of `folder` in `shim.c`.
const HOST_PLACEHOLDER: &str = "@devquery-sim folder@";
/// The start of a linked shim's run path, where the loader looks for the core.
const CORE_PLACEHOLDER: &str = "/devquery-sim-core";
/// The room that each placeholder has.
const PLACEHOLDER_CAPACITY: usize = 4096;

/// The bytes of `library` for the host staged in `folder`, over the core staged in `core_folder`.
pub(super) fn build(
    host: &Host,
    library: Library,
    folder: &Path,
    core_folder: &Path,
) -> Result<Vec<u8>> {
    let (source, soname) = (source(host, library)?, library.soname(host));
    let name = format!("{:016x}-{soname}", hash((&source, cdylib::NAME)));
    let mut bytes = cache::get_or_link(&name, || link(&source, &soname, core_folder))?;
    ensure!(
        !core_folder.as_os_str().as_bytes().contains(&b':'),
        "the loader cannot search {core_folder:?}, which has a colon; set TMPDIR to another folder"
    );
    fill(&mut bytes, HOST_PLACEHOLDER, folder)?;
    fill(&mut bytes, CORE_PLACEHOLDER, core_folder)?;
    Ok(bytes)
}

fn fill(shim: &mut [u8], placeholder: &str, folder: &Path) -> Result<()> {
    let text = [folder.as_os_str().as_bytes(), b"\0"].concat();
    ensure!(text.len() <= PLACEHOLDER_CAPACITY, "{folder:?} is too long");
    let start = shim.windows(placeholder.len()).position(|window| window == placeholder.as_bytes());
    let place = start.and_then(|start| shim.get_mut(start..start + text.len()));
    place.context("the linked shim has no place for its folder")?.copy_from_slice(&text);
    Ok(())
}

fn source(host: &Host, library: Library) -> Result<String, fmt::Error> {
    let mut source = include_str!("shim.c").to_owned();
    for (slot, symbol) in SYMBOLS.iter().enumerate() {
        if symbol.library() != library || !symbol.is_exported(host) {
            continue;
        }
        let (name, result) = (symbol.name, symbol.result_bytes * 8);
        let (mut parameters, mut arguments) = (String::new(), String::new());
        for (index, bytes) in symbol.argument_bytes.iter().enumerate() {
            write!(parameters, ", uint{}_t a{index}", bytes * 8)?;
            write!(arguments, ", a{index}")?;
        }
        let own = parameters.strip_prefix(", ").unwrap_or("void");
        if symbol.is_generic {
            let words = arguments.strip_prefix(", ").unwrap_or("0");
            writeln!(source, "uint32_t {name}({own}) {{ return GENERIC({slot}, {words}); }}")?;
            continue;
        }
        writeln!(
            source,
            "uint{result}_t devquery_sim_{name}(const void *, uintptr_t{parameters});\n\
             uint{result}_t {name}({own}) {{ return devquery_sim_{name}(client, {slot}{arguments}); }}"
        )?;
    }
    Ok(source)
}

/// Links `source` against the core. The result names no folder, so it serves every host.
fn link(source: &str, soname: &str, core_folder: &Path) -> Result<Vec<u8>> {
    let scratch = access::private_folder()?;
    fs::write(scratch.path().join("shim.c"), source)?;
    // Every user can read a command line, so the unlisted folder stays out of it.
    symlink(core_folder.join(cdylib::NAME), scratch.path().join(cdylib::NAME))?;
    let compiler = env!("SHIM_CC");
    let output = Command::new(compiler)
        .current_dir(&scratch)
        .args(["-shared", "-fPIC", "-O2", "-o", "shim.so", "shim.c", "-L."])
        .arg(format!("-l:{}", cdylib::NAME))
        .arg(format!("-Wl,-soname,{soname}"))
        .arg(format!("-Wl,-rpath,{CORE_PLACEHOLDER:_<PLACEHOLDER_CAPACITY$}"))
        .output()
        .with_context(|| format!("cannot run the C compiler {compiler:?}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "cannot link {soname}: {errors}");
    Ok(fs::read(scratch.path().join("shim.so"))?)
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
