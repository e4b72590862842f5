//! What takes another process: loading by SONAME, the environment, and `fork`.

use std::{
    io::Read,
    os::unix::process::ExitStatusExt,
    path::PathBuf,
    process::{Command, Stdio},
    sync::LazyLock,
};

use devquery_sim::{Fault, Host, Sim};

pub(super) static CLIENT: LazyLock<PathBuf> = LazyLock::new(|| {
    let client = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("devquery-sim-client");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sim/client.c");
    let built = client.with_extension(std::process::id().to_string());
    let mut compiler = Command::new(env!("SHIM_CC"));
    assert!(compiler.args([source, "-ldl", "-o"]).arg(&built).status().unwrap().success());
    std::fs::rename(built, &client).unwrap();
    client
});

pub(super) fn run(sim: &Sim, prepare: impl FnOnce(&mut Command) -> &mut Command) -> String {
    let output = prepare(&mut sim.command(&*CLIENT)).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn numbers_in_the_mask_index_cudas_own_order() {
    let sim = Host::named("mixed").stage();
    let (by_bus, first) = (("CUDA_DEVICE_ORDER", "PCI_BUS_ID"), ("CUDA_VISIBLE_DEVICES", "0"));
    for (variables, expected) in [
        (vec![], "0: a1 08"),
        (vec![by_bus], "0: 08 a1"),
        (vec![first], "0: a1"),
        (vec![by_bus, first], "0: 08"),
    ] {
        assert_eq!(run(&sim, |client| client.envs(variables)), expected);
    }
}

#[test]
fn a_forked_child_can_restart_nvml_but_not_cuda() {
    assert_eq!(run(&Host::named("mixed").stage(), |client| client.arg("fork")), "3 1 0 0");
}

#[test]
fn counts_and_faults_span_processes() {
    let sim = Host::named("old-driver").fault(Fault::on("cuInit").code(802).times(1)).stage();
    assert_eq!([(); 2].map(|()| run(&sim, |client| client)), ["802:", "0: 08"]);
    assert_eq!(sim.calls("cuInit"), 2);
}

#[test]
fn an_absent_library_is_pinned_to_its_absent_path() {
    let sim = Host::named("h100x8").without_nvml().stage();
    let output = sim.command("env").output().unwrap();
    let variables = String::from_utf8(output.stdout).unwrap();
    assert!(variables.contains(&format!("DEVQUERY_NVML_LIBRARY={}\n", sim.nvml_path().display())));
    assert!(!variables.contains("DEVQUERY_CUDA_LIBRARY"));
    assert!(!sim.nvml_path().exists() && sim.cuda_path().exists());
}

#[test]
fn a_call_can_print_and_go_on_or_crash() {
    let (host, noise) = (Host::named("old-driver"), Fault::on("cuInit").print("hello\n"));
    assert_eq!(run(&host.clone().fault(noise.clone()).stage(), |client| client), "hello\n0: 08");
    let sim = host.fault(noise.crash()).stage();
    let output = sim.command(&*CLIENT).output().unwrap();
    assert_eq!((output.status.signal(), &*output.stdout), (Some(libc::SIGSEGV), &b"hello\n"[..]));
}

#[test]
fn a_hung_call_outlasts_healing() {
    let sim = Host::named("old-driver").fault(Fault::on("cuInit").print("!").hang()).stage();
    let mut hung = sim.command(&*CLIENT).stdout(Stdio::piped()).spawn().unwrap();
    hung.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    sim.heal();
    let healed = run(&sim, |client| client);
    hung.kill().unwrap();
    assert_eq!((hung.wait().unwrap().signal(), &*healed), (Some(libc::SIGKILL), "0: 08"));
}
