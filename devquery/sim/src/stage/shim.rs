//! Export shims: small C libraries with NVIDIA's names that forward to the core.

use std::{
    env,
    fmt::{self, Write},
    fs,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
    io::ErrorKind,
    os::unix::ffi::OsStrExt,
    path::{self, Path, PathBuf},
    process::Command,
    sync::OnceLock,
};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::{
    Host,
    driver::{Library, SYMBOLS},
};

const CORE: &str = "libdevquery_sim.so";
/// The initial text of `folder` in `shim.c`, and its size.
const PLACEHOLDER: &[u8] = b"@devquery-sim folder@";
const PLACEHOLDER_CAPACITY: usize = 4096;

/// The bytes of `library` for the host staged in `folder`.
pub(super) fn build(host: &Host, library: Library, folder: &Path) -> Result<Vec<u8>> {
    let mut bytes = fs::read(link(&source(host, library)?, &library.soname(host))?)?;
    let folder = path::absolute(folder)?;
    let text = [folder.as_os_str().as_bytes(), b"\0"].concat();
    ensure!(text.len() <= PLACEHOLDER_CAPACITY, "{folder:?} is too long");
    let start = bytes
        .windows(PLACEHOLDER.len())
        .position(|window| window == PLACEHOLDER)
        .context("the linked shim has no place for its folder")?;
    bytes[start..][..text.len()].copy_from_slice(&text);
    Ok(bytes)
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

/// Links `source` against the core, unless the cache has the result.
fn link(source: &str, soname: &str) -> Result<PathBuf> {
    let cache = cache()?;
    let linked = cache.join(format!("{:016x}-{soname}", hash((source, soname))));
    if linked.exists() {
        return Ok(linked);
    }
    let scratch = TempDir::new_in(cache)?;
    fs::write(scratch.path().join("shim.c"), source)?;
    let compiler = env!("SHIM_CC");
    let output = Command::new(compiler)
        .current_dir(&scratch)
        .args(["-shared", "-fPIC", "-O2", "-o", "shim.so", "shim.c"])
        .arg(format!("-Wl,-soname,{soname}"))
        .arg(cache.join(CORE))
        .output()
        .with_context(|| format!("cannot run the C compiler {compiler:?}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "cannot link {soname}: {errors}");
    // A rename is atomic, so racing processes each see a whole file.
    fs::rename(scratch.path().join("shim.so"), &linked)?;
    Ok(linked)
}

/// The folder of shims for this build of the core. It holds a hard link to the core, which a
/// rebuild therefore cannot replace under running tests.
fn cache() -> Result<&'static Path> {
    static CACHE: OnceLock<PathBuf> = OnceLock::new();
    if let Some(cache) = CACHE.get() {
        return Ok(cache);
    }
    let core = find_core()?;
    let metadata = fs::metadata(&core)?;
    let build = hash((&core, metadata.len(), metadata.modified()?));
    let cache = core.with_file_name(format!("devquery-sim-shims/{build:016x}"));
    fs::create_dir_all(&cache)
        .and_then(|()| fs::hard_link(&core, cache.join(CORE)))
        .or_else(|error| match error.kind() {
            ErrorKind::AlreadyExists => Ok(()),
            _ => Err(error),
        })
        .with_context(|| format!("cannot set up {cache:?}"))?;
    Ok(CACHE.get_or_init(|| cache))
}

/// Cargo builds the core with the Rust library, into the profile's `deps` folder.
fn find_core() -> Result<PathBuf> {
    let executable = env::current_exe()?;
    let near_executable = executable.ancestors().skip(1).take(2);
    // Documentation tests run from elsewhere.
    let profile = Path::new(env!("OUT_DIR")).ancestors().nth(3);
    near_executable
        .chain(profile)
        .map(|folder| folder.join("deps").join(CORE))
        .find(|core| core.exists())
        .with_context(|| format!("cannot find {CORE}; run `cargo build -p devquery-sim`"))
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
