//! Compiles the C floor, optimised in every profile.

fn main() {
    println!("cargo::rerun-if-changed=src/floor.c");
    // The benches need Linux. Elsewhere a plain `cargo build` must not need a C compiler for them.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        cc::Build::new().file("src/floor.c").opt_level(2).compile("floor");
    }
}
