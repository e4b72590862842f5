// A user's tests on `devquery-sim`. The file is also built as an example and as a doc test.

use std::ffi::c_uint;

use devquery_sim::{Host, Sim};

fn count_gpus(sim: &Sim) -> Result<c_uint, libloading::Error> {
    let mut count = 0;
    // SAFETY: the library has NVIDIA's interface, and the pointer is to a live integer.
    unsafe {
        let nvml = libloading::Library::new(sim.nvml_path())?;
        let init = nvml.get::<unsafe extern "C" fn() -> c_uint>(b"nvmlInit_v2")?;
        let get_count =
            nvml.get::<unsafe extern "C" fn(*mut c_uint) -> c_uint>(b"nvmlDeviceGetCount_v2")?;
        assert_eq!((init(), get_count(&mut count)), (0, 0));
    }
    Ok(count)
}

fn main() {
    for (host, gpus) in [("h100x8", 8), ("wsl2", 1)] {
        let sim = Host::named(host).stage();
        assert_eq!(count_gpus(&sim).unwrap(), gpus);
        assert_eq!(sim.calls("nvmlDeviceGetCount_v2"), 1);
    }
}

#[test]
fn hosts_are_served() {
    main();
}

#[test]
#[ignore = "needs root, and the path of the devquery command in PROGRAM"]
fn a_child_under_another_user_id_is_served() {
    use std::os::unix::process::CommandExt;

    let sim = Host::named("h100x4").stage();
    let run = |arguments: &[&str]| {
        let mut command = sim.command(std::env::var_os("PROGRAM").unwrap());
        let output = command.args(arguments).uid(65534).gid(65534).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    assert_eq!(run(&["count", "--verify"]), "4\n");
    assert_eq!(sim.calls("cuInit"), 1);
    // These two need the device nodes and the folder of locks.
    run(&["doctor"]);
    assert_eq!(run(&["run", "--", "echo", "reserved"]), "reserved\n");

    sim.change(&Host::named("h100x8"));
    assert_eq!(run(&["count", "--verify"]), "8\n");
}
