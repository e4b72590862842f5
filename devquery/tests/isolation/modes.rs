#![allow(unsafe_code)]

use std::thread;
use std::time::Duration;

use devquery::cuda::Driver;
use devquery::{Detail, ErrorKind, Metric, Mode, OrdinalSource, Query, Reading, Reason};
use devquery_sim::{Fault, Host, Sim};

pub(crate) fn query(sim: &Sim, mode: Mode) -> Query {
    let query = Query::new().cuda_library(sim.cuda_path()).nvml_library(sim.nvml_path());
    query.sysroot(sim.sysroot()).mode(mode).properties(Detail::All)
}

/// The code that `cuInit` gives in a forked child.
fn cu_init_in_a_child(sim: &Sim) -> i32 {
    // SAFETY: no other thread is running, so the child may do anything. It ends in `_exit`.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            let started = Driver::load_from(sim.cuda_path()).and_then(|driver| driver.init());
            libc::_exit(started.map_or_else(|error| error.code().unwrap_or(99) as i32, |_| 0));
        }
        let mut status = 0;
        assert_eq!(libc::waitpid(child, &mut status, 0), child);
        assert!(libc::WIFEXITED(status));
        libc::WEXITSTATUS(status)
    }
}

fn set_sigchld(handler: libc::sighandler_t) {
    // SAFETY: the handlers given are `SIG_IGN` and `SIG_DFL`, which run no code.
    unsafe { libc::signal(libc::SIGCHLD, handler) };
}

tests! {
    fn only_a_helper_can_ask_for_the_properties_of_a_masked_device() {
        let sim = Host::named("mixed").stage();
        // SAFETY: no other thread is running.
        unsafe { std::env::set_var("CUDA_VISIBLE_DEVICES", "0") };
        let inventories = [Mode::Isolated, Mode::InProcess].map(|mode| query(&sim, mode).run());
        // SAFETY: no other thread is running.
        unsafe { std::env::remove_var("CUDA_VISIBLE_DEVICES") };
        assert_eq!(
            inventories.map(|inventory| [0, 1].map(|gpu| inventory.gpus[gpu].cuda.warp_size)),
            [[Reading::Value(32); 2], [Reading::NotAsked, Reading::Value(32)]]
        );
    }

    fn only_the_in_process_mode_spoils_a_fork_and_none_makes_a_context() {
        for (mode, code) in [(Mode::Default, 0), (Mode::Isolated, 0), (Mode::InProcess, 3)] {
            let sim = Host::named("mixed").stage();
            assert_eq!(query(&sim, mode).run().count(), Ok(2));
            assert_eq!(cu_init_in_a_child(&sim), code, "{mode:?}");
            assert_eq!(sim.calls("cuCtxCreate*") + sim.calls("cuDevicePrimaryCtxRetain"), 0);
        }
    }

    fn a_helper_reads_what_this_process_would_and_shuts_nvml_down() {
        let sim = Host::named("h100-mig").stage();
        assert_eq!(query(&sim, Mode::Isolated).run(), query(&sim, Mode::InProcess).run());
        assert_eq!((sim.calls("nvmlInit*"), sim.calls("nvmlShutdown")), (2, 2));
    }

    fn threads_can_each_run_a_helper() {
        let sim = Host::named("mixed").stage();
        let isolated = query(&sim, Mode::Isolated);
        thread::scope(|scope| {
            for _ in 0..6 {
                scope.spawn(|| {
                    let inventory = isolated.run();
                    assert_eq!(inventory.problems, []);
                    assert_eq!(inventory.gpus[1].ordinal_source, Some(OrdinalSource::Driver));
                });
            }
        });
    }

    fn a_program_that_ignores_sigchld_gets_answers_and_crash_reports() {
        let crash = Fault::on("nvmlDeviceGetTemperature*").gpu(0).crash();
        let sim = Host::named("mixed").fault(crash).stage();
        set_sigchld(libc::SIG_IGN);
        let inventory = query(&sim, Mode::Isolated).run();
        set_sigchld(libc::SIG_DFL);
        assert_eq!(inventory.problems[0].kind, ErrorKind::Crashed);
        assert_eq!(inventory.gpus[1].metrics.integer(Metric::Temperature).value(), Some(30));
    }

    fn what_arrived_before_a_hang_is_kept_and_the_rest_goes_on_without_that_gpu() {
        let hang = Fault::on("nvmlDeviceGetUtilizationRates").gpu(1).hang();
        let sim = Host::named("h100x4").fault(hang).stage();
        let inventory = query(&sim, Mode::Isolated).timeout(Duration::from_secs(1)).run();

        let stuck = &inventory.gpus[1];
        assert!(stuck.metrics.get(Metric::MemoryUsed).get().is_some());
        assert_eq!(stuck.metrics.get(Metric::Temperature).reason(), Some(Reason::TimedOut));
        assert_eq!(stuck.cuda.warp_size.reason(), Some(Reason::TimedOut));
        assert_eq!(inventory.gpus[3].cuda.warp_size.value(), Some(32));

        let [problem] = inventory.problems.as_slice() else { panic!("{:?}", inventory.problems) };
        assert_eq!(problem.function.as_deref(), Some("nvmlDeviceGetUtilizationRates"));
        assert_eq!(problem.device, Some(stuck.uuid.to_string()));
    }

    fn without_a_helper_nothing_runs_in_this_process() {
        let sim = Host::named("mixed").stage();
        for program in ["/no/such/helper", "true"] {
            let inventory = query(&sim, Mode::Isolated).helper(program).run();
            assert_eq!(inventory.count().unwrap_err().kind, ErrorKind::HelperUnavailable);
            assert_eq!(inventory.problems.len(), 1);
        }
        assert_eq!(sim.calls("nvmlInit*") + sim.calls("cuInit"), 0);
    }
}
