//! Readings that move, fail or are estimated.

use devquery_verify::{Comparison, Log, Moment, compare, compare_live};
use serde_json::{Value, json};

use crate::library::{differing, snapshot};
use crate::{XML, edit};

fn with(key: &str, value: Value) -> Value {
    let mut ours = snapshot();
    ours["gpus"][0]["metrics"][key] = value;
    ours
}

fn live(xml: &str, ours: &Value) -> Comparison {
    compare_live(xml, &ours.to_string()).unwrap()
}

#[test]
fn memory_at_rest_must_agree_closely() {
    let bar1 = "<bar1_memory_usage><used>2 MiB</used></bar1_memory_usage><compute_mode>";
    let xml = edit(XML, "<compute_mode>", bar1);
    for (key, mebibytes, agrees) in [
        ("memory_used_bytes", 320, true),
        ("memory_used_bytes", 401, false),
        ("memory_free_bytes", 3796, false),
        ("memory_reserved_bytes", 102, false),
        ("bar1_used_bytes", 3, true),
        ("bar1_used_bytes", 254, false),
    ] {
        let result = live(&xml, &with(key, json!(mebibytes * (1_u64 << 20))));
        assert_eq!(!differing(&result).contains(&&*format!("metrics/{key}")), agrees, "{key}");
    }
}

#[test]
fn memory_that_moves_raises_no_alarm() {
    for (readings, unsettled) in [([10_u64, 3000], 0), ([3000, 10], 0), ([2000, 3000], 1)] {
        let [before, after] = readings.map(|used| with("memory_used_bytes", json!(used << 20)));
        let result = compare(&Log::parse(XML).unwrap(), &after, Moment::After(&before)).unwrap();
        assert_eq!((differing(&result), result.unsettled.len()), (vec![], unsettled));
    }
}

#[test]
fn an_estimate_goes_with_no_figure_and_nothing_else() {
    let shared = ["4096", "301", "3696"]
        .iter()
        .fold(XML.to_owned(), |xml, size| edit(&xml, &format!("{size} MiB"), "N/A"));
    let mut estimated = snapshot();
    estimated["gpus"][0]["memory_source"] = json!("shared_estimate");
    let differences = |xml, ours| live(xml, ours).mismatches.len();
    assert_eq!(differences(&shared, &estimated), 0);
    assert_eq!(differences(XML, &estimated), 3);
    let plain = snapshot();
    assert_eq!(differences(&shared, &plain), 3);
}

#[test]
fn an_error_in_a_cell_expects_its_reason() {
    let errors = [
        ("Unknown Error", "error"),
        ("GPU is lost", "gpu_lost"),
        ("GPU requires reset", "gpu_lost"),
    ];
    for (words, reason) in errors {
        for (key, cell) in [("temperature_celsius", "44 C"), ("vbios_version", "11.22.33.44.55")] {
            let (xml, mut ours) = (edit(XML, cell, words), with(key, Value::Null));
            for (given, differences) in [(reason, 0), ("not_supported", 1)] {
                ours["gpus"][0]["unavailable"][key] = json!(given);
                assert_eq!(live(&xml, &ours).mismatches.len(), differences, "{words} as {given}");
            }
        }
    }
}

#[test]
fn power_is_the_average_or_else_the_instant() {
    for (average, instant) in [("51.25 W", "70.00 W"), ("N/A", "51.25 W")] {
        let both = format!(
            "<average_power_draw>{average}</average_power_draw>\
             <instant_power_draw>{instant}</instant_power_draw>"
        );
        let log = Log::parse(&edit(XML, "<power_draw>51.25 W</power_draw>", &both)).unwrap();
        for (watts, differs) in [(51.25, false), (70.0, true)] {
            let result = compare(&log, &with("power_watts", json!(watts)), Moment::Same).unwrap();
            assert_eq!(differing(&result).contains(&"metrics/power_watts"), differs);
        }
    }
}
