use devquery_verify::{Comparison, GPU_FIELDS, Log, Moment, compare, compare_live};
use serde_json::{Value, json};

use crate::{TEXT, XML, edit};

pub(crate) fn snapshot() -> Value {
    let absent = [
        "fan_speed_percent",
        "memory_clock_mhz",
        "temperature_margin_celsius",
        "remapped_rows_correctable",
        "remapped_rows_uncorrectable",
        "remapped_rows_pending",
        "remapped_rows_failed",
    ];
    json!({
        "driver": { "version": "580.1.2", "cuda_version": "13.0" },
        "gpus": [{
            "name": "Example X1", "uuid": "GPU-12345678-aaaa-bbbb-cccc-0123456789ab",
            "minor": 3, "pci_address": "0000:2b:00.0",
            "metrics": {
                "vbios_version": "11.22.33.44.55",
                "product_id": "0x123410DE", "subsystem_id": "0x567810DE",
                "memory_total_bytes": 4_294_967_296_u64, "memory_reserved_bytes": 104_857_600,
                "memory_used_bytes": 315_000_000, "memory_free_bytes": 3_875_109_696_u64,
                "gpu_utilization_percent": 12, "memory_utilization_percent": 5,
                "temperature_celsius": 44, "power_watts": 51.253, "power_limit_watts": 123.0,
                "sm_clock_mhz": 900, "max_sm_clock_mhz": 1500,
                "ecc_mode": true, "ecc_mode_pending": true, "ecc_corrected_errors": 7,
                "compute_mode": "default", "persistence_mode": true,
            },
            "unavailable": Value::from_iter(absent.map(|key| (key, "not_supported"))),
        }],
    })
}

pub(crate) fn differing(comparison: &Comparison) -> Vec<&str> {
    comparison.mismatches.iter().map(|mismatch| mismatch.field.as_str()).collect()
}

#[test]
fn text_and_xml_give_the_same_fields() {
    let [text, xml] = [TEXT, XML].map(|output| Log::parse(output).unwrap());
    for field in GPU_FIELDS {
        let [a, b] = [&text, &xml].map(|log| field.read(log.gpus()[0]).unwrap());
        assert_eq!(a, b, "{}", field.name);
    }
    assert_eq!(text.gpus()[0].processes().unwrap(), xml.gpus()[0].processes().unwrap());

    let result = compare(&xml, &snapshot(), Moment::Same).unwrap();
    assert_eq!((differing(&result), result.count(), result.unavailable), (vec![], 33, 6));
}

#[test]
fn a_live_reading_may_move_and_a_constant_may_not() {
    let cases = [
        ("temperature_celsius", json!(54), true),
        ("temperature_celsius", json!(55), false),
        ("temperature_celsius", json!("44"), false),
        ("temperature_celsius", json!(null), false),
        ("power_watts", json!(120.0), true),
        ("power_watts", json!(51250), false),
        ("max_sm_clock_mhz", json!(1501), false),
        ("memory_total_bytes", json!(4095_u64 << 20), false),
        ("fan_speed_percent", json!(0), false),
        ("persistence_mode", json!(false), false),
    ];
    for (key, value, agrees) in cases {
        let mut ours = snapshot();
        ours["gpus"][0]["metrics"][key] = value.clone();
        let live = compare_live(XML, &ours.to_string()).unwrap();
        let name = format!("metrics/{key}");
        assert_eq!(differing(&live), if agrees { vec![] } else { vec![&name] }, "{value}");
        let still = compare(&Log::parse(XML).unwrap(), &ours, Moment::Same).unwrap();
        assert_eq!(differing(&still), [&name], "{value}");
    }
}

#[test]
fn the_margin_is_excused_only_where_nvml_has_no_call_for_it() {
    let margin = "metrics/temperature_margin_celsius";
    let new = edit(TEXT, "44 C\n", "44 C\n        GPU T.Limit Temp : 40 C\n");
    assert_eq!(differing(&compare_live(&new, &snapshot().to_string()).unwrap()), [margin]);

    let old = |text: &str| edit(text, "580.1.2", "550.1.2");
    let result = compare_live(&old(&new), &old(&snapshot().to_string())).unwrap();
    assert_eq!((differing(&result), result.beyond_nvml[margin]), (vec![], 1));
}

#[test]
fn damaged_output_is_refused_with_the_cause() {
    let cases = [
        (TEXT[..TEXT.find("    Clocks").unwrap()].to_owned(), "GPU 0 has no clocks"),
        (XML[..XML.len() / 2].to_owned(), "its XML is broken"),
        (edit(TEXT, "GPUs : 1", "GPUs : 2"), "it says 2 GPUs, and holds 1"),
        (edit(TEXT, "Speed : N/A", "Sp"), "line 17 has neither a value"),
        (edit(TEXT, "4096 MiB", "4O96 MiB"), "\"4O96 MiB\" is no metrics/memory_total_bytes"),
        ("No devices were found\n".to_owned(), "no NVSMI LOG banner"),
    ];
    for (output, cause) in cases {
        let error = format!("{:#}", compare_live(&output, &snapshot().to_string()).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}
