use devquery::jobs::{Request, ReserveError};
use devquery_sim::Host;

use crate::query;

#[test]
fn a_guard_holds_against_its_own_process_and_frees_on_drop() {
    let sim = Host::named("h100x4").stage();
    let query = query(&sim).lock_dir(sim.sysroot().join("locks"));
    let holders = || {
        let gpus = query.clone().reservations().run().gpus;
        gpus.into_iter().filter_map(|gpu| gpu.reserved_by?.pid).collect::<Vec<_>>()
    };

    let three = Request::new().count(3).reserve(&query).unwrap();
    let Err(ReserveError::TooFew(shortage)) = Request::new().count(2).reserve(&query) else {
        panic!("a GPU was shared")
    };
    assert_eq!(shortage.free, 1);
    // Neither the failed request nor looking has taken or freed anything.
    assert_eq!((holders(), holders()), (vec![std::process::id(); 3], vec![std::process::id(); 3]));

    let one = Request::new().reserve(&query).unwrap();
    assert!(!three.mask().contains(&one.mask()));
    drop(three);
    assert_eq!(holders().len(), 1);
}
