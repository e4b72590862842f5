//! A device's links to its peers and to the host.

use devquery::cuda::{AtomicCapabilities, AtomicOperation, PeerAttribute};
use devquery::{CudaOrdinal, ErrorKind};
use devquery_sim::Host;

use crate::start_cuda;

const ADD: AtomicOperation = AtomicOperation::CU_ATOMIC_OPERATION_INTEGER_ADD;

fn with_cuda_13(name: &str) -> Host {
    Host::named(name).driver("580.105.08", 13000)
}

#[test]
fn peer_attributes_tell_nvlink_from_pcie_and_from_no_access() {
    for (host, expected) in [("h100x8", [1, 1]), ("g4dn-metal", [1, 0]), ("mixed", [0, 0])] {
        let sim = with_cuda_13(host).stage();
        let devices = start_cuda(&sim).devices().unwrap();
        let attributes = [
            PeerAttribute::CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED,
            PeerAttribute::CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED,
        ];
        let read = attributes.map(|it| devices[0].peer_attribute(&devices[1], it).unwrap());
        assert_eq!(read, expected, "{host}");
        let atomics = devices[0].peer_atomic_capabilities(&devices[1], ADD).unwrap();
        assert_eq!(atomics.scalar_64, expected[1] == 1, "{host}");
    }
}

#[test]
fn a_device_is_not_its_own_peer() {
    let sim = Host::named("mixed").stage();
    let device = start_cuda(&sim).device(CudaOrdinal(0)).unwrap();
    let rank = PeerAttribute::CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK;
    assert_eq!(device.peer_attribute(&device, rank).unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(device.peer_atomic_capabilities(&device, ADD).unwrap_err().code(), Some(101));
}

#[test]
fn host_atomics_are_those_of_the_device() {
    let mut host = with_cuda_13("h100x4");
    host.gpus[1].attributes.insert("HOST_NATIVE_ATOMIC_SUPPORTED".to_owned(), 1);
    let sim = host.stage();
    let devices = start_cuda(&sim).devices().unwrap();
    assert_eq!(devices[0].host_atomic_capabilities(ADD), Ok(AtomicCapabilities::default()));
    let native = devices[1].host_atomic_capabilities(ADD).unwrap();
    assert!(native.signed && native.scalar_32 && native.vector_32x4, "{native:?}");
    let error = devices[1].host_atomic_capabilities(AtomicOperation(13)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidArgument);
}

#[test]
fn atomics_need_cuda_13() {
    let sim = Host::named("h100x8").stage();
    let device = start_cuda(&sim).device(CudaOrdinal(0)).unwrap();
    assert_eq!(device.host_atomic_capabilities(ADD).unwrap_err().kind(), ErrorKind::MissingSymbol);
}
