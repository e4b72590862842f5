//! The CPU's vendor and model, which each architecture words differently in `/proc/cpuinfo`.

use crate::base::text::digits;
use crate::locate::value_of;
use crate::model::CpuVendor;

/// Implementer, part and name of the Arm cores that are found beside GPUs.
const ARM_CORES: &[(u32, u32, &str)] = &[
    (0x41, 0xd07, "Cortex-A57"),
    (0x41, 0xd08, "Cortex-A72"),
    (0x41, 0xd0c, "Neoverse-N1"),
    (0x41, 0xd40, "Neoverse-V1"),
    (0x41, 0xd42, "Cortex-A78AE"),
    (0x41, 0xd49, "Neoverse-N2"),
    (0x41, 0xd4f, "Neoverse-V2"),
    (0x41, 0xd83, "Neoverse-V3AE"),
    (0x41, 0xd84, "Neoverse-V3"),
    (0x41, 0xd85, "Cortex-X925"),
    (0x41, 0xd87, "Cortex-A725"),
    (0x4e, 0x004, "Carmel"),
    (0xc0, 0xac3, "AmpereOne"),
];

pub(super) fn identify(info: &str) -> (CpuVendor, Option<String>) {
    let text = |key| value_of(info, key).filter(|value| !value.is_empty());
    let id = |key| digits(text(key)?.trim_start_matches("0x"), 16);
    let name = text("model name").map(str::to_owned);
    match (text("vendor_id"), id("CPU implementer"), text("cpu")) {
        (Some("GenuineIntel"), ..) => (CpuVendor::Intel, name),
        (Some("AuthenticAMD"), ..) => (CpuVendor::Amd, name),
        (Some("IBM/S390"), ..) => (CpuVendor::Ibm, z_model(info)),
        (None, Some(maker), _) => (CpuVendor::Arm, arm_model(maker, id("CPU part"), name)),
        (None, None, Some(cpu)) if cpu.starts_with("POWER") => {
            (CpuVendor::Ibm, cpu.split([',', ' ']).next().map(str::to_owned))
        }
        (.., cpu) => (CpuVendor::Other, name.or(cpu.map(str::to_owned))),
    }
}

/// Where Arm has a `model name`, it is mostly that of the architecture.
fn arm_model(implementer: u32, part: Option<u32>, name: Option<String>) -> Option<String> {
    let known = ARM_CORES.iter().find(|core| (core.0, Some(core.1)) == (implementer, part));
    let numbers = || Some(format!("Arm implementer {implementer:#04x} part {:#05x}", part?));
    known.map(|core| core.2.to_owned()).or(name).or_else(numbers)
}

fn z_model(info: &str) -> Option<String> {
    let machine = info.split_once("machine = ")?.1.split_whitespace().next()?;
    Some(format!("IBM Z type {machine}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_architecture_is_named() {
        use CpuVendor::*;
        for (info, vendor, model) in [
            ("vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel name\t: Xeon", Intel, "Xeon"),
            ("vendor_id\t: AuthenticAMD\nmodel name\t: AMD EPYC 9354", Amd, "AMD EPYC 9354"),
            ("vendor_id\t: HygonGenuine\nmodel name\t: Hygon C86", Other, "Hygon C86"),
            ("CPU implementer\t: 0x41\nCPU part\t: 0xd4f", Arm, "Neoverse-V2"),
            ("model name: ARMv8\nCPU implementer: 0x41\nCPU part: 0xd42", Arm, "Cortex-A78AE"),
            ("CPU implementer: 0x46\nCPU part: 0x001", Arm, "Arm implementer 0x46 part 0x001"),
            ("processor\t: 0\ncpu\t\t: POWER9, altivec supported", Ibm, "POWER9"),
            (
                "vendor_id       : IBM/S390\nprocessor 0: version = FF,  machine = 3931\n",
                Ibm,
                "IBM Z type 3931",
            ),
        ] {
            assert_eq!(identify(info), (vendor, Some(model.to_owned())));
        }
        assert_eq!(identify(""), (Other, None));
    }
}
