//! A reading outside its inventory: converted, printed and serialised.

use std::fmt::Debug;

use devquery::cuda::{Properties, PropertyValue};
use devquery::{
    ComputeCapability, CpuSet, Gpu, Inventory, Link, Metric, Metrics, NoValue, PciAddress, Reading,
    Reason, Uuid, Value,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use serde_test::{Configure, Token, assert_de_tokens, assert_tokens};

fn metrics() -> Metrics {
    Metrics::from_iter([
        (Metric::MemoryTotal, Reading::Value(4096_u64.into())),
        (Metric::TemperatureMargin, Reading::Value((-3).into())),
        (Metric::FanSpeed, Reading::Unavailable(Reason::NotSupported)),
        (Metric::Power, Reading::Value(71.25.into())),
        (Metric::RemappedRowsFailed, Reading::Value(true.into())),
        (Metric::ComputeMode, Reading::Value("default".into())),
    ])
}

fn assert_stored_as<T>(value: &T, stored: &serde_json::Value)
where
    T: Serialize + DeserializeOwned + PartialEq + Debug,
{
    assert_eq!(&json!(value), stored);
    assert_eq!(&serde_json::from_str::<T>(&stored.to_string()).unwrap(), value);
}

#[test]
fn a_value_of_another_type_is_not_called_unsupported() {
    let metrics = metrics();
    assert_eq!(metrics.integer(Metric::MemoryTotal), Reading::Value(4096));
    assert_eq!(metrics.number(Metric::TemperatureMargin), Reading::Value(-3.0));
    assert_eq!(metrics.flag(Metric::RemappedRowsFailed), Reading::Value(true));
    assert_eq!(metrics.text(Metric::ComputeMode), Reading::Value("default"));
    let reasons = [
        metrics.integer(Metric::Power).reason(),
        metrics.integer(Metric::TemperatureMargin).reason(),
        metrics.number(Metric::RemappedRowsFailed).reason(),
        metrics.number(Metric::ComputeMode).reason(),
        metrics.flag(Metric::MemoryTotal).reason(),
        metrics.text(Metric::Power).reason(),
    ];
    assert_eq!(reasons, [Some(Reason::WrongType); 6]);
    assert!(!Reason::WrongType.is_failure());
    assert_eq!(metrics.flag(Metric::FanSpeed).reason(), Some(Reason::NotSupported));
    assert_eq!(metrics.integer(Metric::Energy), Reading::NotAsked);
}

#[test]
fn a_value_is_given_only_as_its_own_type() {
    for (value, expected) in [
        (Value::from(-3), (Some(-3), None, None)),
        (Value::from(2.0), (None, None, None)),
        (Value::from(true), (None, Some(true), None)),
        (Value::from("P0"), (None, None, Some("P0"))),
    ] {
        assert_eq!((value.as_i64(), value.as_bool(), value.as_str()), expected);
    }
}

#[test]
fn a_result_keeps_the_reason() {
    let lost = Reading::Unavailable(Reason::GpuLost);
    assert_eq!(
        [Reading::Value(4), lost, Reading::NotAsked].map(Reading::into_result),
        [Ok(4), Err(NoValue::Unavailable(Reason::GpuLost)), Err(NoValue::NotAsked)]
    );
    assert_eq!([Reading::Value(4), lost, Reading::NotAsked].map(|it| it.unwrap_or(9)), [4, 9, 9]);
    let error: Box<dyn std::error::Error> = lost.into_result().unwrap_err().into();
    assert_eq!(error.to_string(), "the value is unavailable: gpu lost");
}

#[test]
fn a_precision_rounds_numbers_and_cuts_nothing() {
    let metrics = metrics();
    let cpus: CpuSet = "0-15".parse().unwrap();
    let name = Inventory::demo().default_device().framework_name;
    let cases: [(&dyn std::fmt::Display, &str); 13] = [
        (&metrics.get(Metric::Power), "71.2"),
        (&metrics.get(Metric::FanSpeed), "[not supported]"),
        (&metrics.get(Metric::Energy), "[not asked]"),
        (&metrics.get(Metric::RemappedRowsFailed), "true"),
        (&metrics.get(Metric::ComputeMode), "default"),
        (&Reason::GpuLost, "gpu_lost"),
        (&Metric::Power, "power_watts"),
        (&Link::Nvlink(18), "NV18"),
        (&cpus, "0-15"),
        (&name, "cuda:0"),
        (&PropertyValue::Flag(false), "false"),
        (&PropertyValue::PciId(0x10de), "0x000010DE"),
        (&PropertyValue::List(vec![64, 32]), "64, 32"),
    ];
    for (value, text) in cases {
        assert_eq!(format!("{value:.1}"), text);
        assert_eq!(format!("{value:>18.1}"), format!("{text:>18}"));
    }
}

#[test]
fn a_width_aligns_a_reason_and_a_value_alike() {
    let address: PciAddress = "4a:00.0".parse().unwrap();
    let cases: [&dyn std::fmt::Display; 4] = [
        &Reading::<u32>::Unavailable(Reason::TimedOut),
        &Reading::Value(address),
        &Reading::Value(ComputeCapability::new(9, 0)),
        &Reading::Value(Uuid::gpu([7; 16])),
    ];
    for value in cases {
        let text = value.to_string();
        assert_eq!(
            format!("{value:45}|{value:*^46}|{value:2}"),
            format!("{text:45}|{text:*^46}|{text}")
        );
    }
}

#[test]
fn a_reading_alone_carries_its_reason() {
    use Reason::*;
    assert_stored_as(&Reading::Value(40), &json!(40));
    assert_stored_as(&Reading::<u32>::NotAsked, &json!({"unavailable": "not_asked"}));
    for reason in [NotSupported, NoPermission, GpuLost, TimedOut, Asleep, WrongType, Error] {
        let stored = json!({"unavailable": reason.name()});
        assert_stored_as(&Reading::<Value>::Unavailable(reason), &stored);
    }
    assert_stored_as(&Reading::Value("unavailable".to_owned()), &json!("unavailable"));
    assert_stored_as(&Reading::Value(vec!["asleep".to_owned()]), &json!(["asleep"]));
    let gpu = Inventory::demo().gpus.remove(0);
    assert_stored_as(&Reading::Value(gpu.clone()), &json!(gpu));

    for stored in [json!(null), json!({"unavailable": "from_a_later_release"})] {
        let read: Reading<u32> = serde_json::from_value(stored).unwrap();
        assert_eq!(read, Reading::Unavailable(Error));
    }
    assert!(serde_json::from_value::<Reading<u32>>(json!("forty")).is_err());
}

#[test]
fn a_binary_format_is_told_whether_a_value_follows() {
    let tag = |variant| Token::NewtypeVariant { name: "Reading", variant };
    assert_tokens(&Reading::Value(40_u32).compact(), &[tag("Value"), Token::U32(40)]);
    let asleep = Reading::<u32>::Unavailable(Reason::Asleep);
    assert_tokens(&asleep.compact(), &[tag("Unavailable"), Token::Str("asleep")]);
}

/// 0.1.0 wrote an `Option`, which postcard numbers as it does an enum: 0 for none, and 1 for some.
#[test]
fn a_binary_format_reads_the_tags_of_an_option() {
    let tagged = |tag, body| [Token::Enum { name: "Reading" }, Token::U32(tag), body];
    let none = Reading::<u32>::Unavailable(Reason::Error);
    assert_de_tokens(&none.compact(), &tagged(0, Token::Unit));
    assert_de_tokens(&Reading::Value(40_u32).compact(), &tagged(1, Token::U32(40)));
}

#[test]
fn a_reason_keeps_its_released_number() {
    use Reason::*;
    for (number, reason) in
        (0..).zip([NotSupported, NoPermission, GpuLost, TimedOut, Asleep, Error])
    {
        assert_eq!(reason as u32, number);
        assert_de_tokens(
            &reason,
            &[Token::Enum { name: "Reason" }, Token::U32(number), Token::Unit],
        );
    }
}

#[test]
fn metrics_and_properties_list_their_reasons_only_outside_a_gpu() {
    let mut gpu = Gpu::default();
    gpu.name = Reading::Unavailable(Reason::GpuLost);
    gpu.metrics.set(Metric::Power, Reading::Value(70.0.into()));
    assert_stored_as(&gpu.metrics, &json!({"power_watts": 70.0}));
    assert_stored_as(&Properties::default(), &json!({}));

    gpu.metrics.set(Metric::FanSpeed, Reading::Unavailable(Reason::NotSupported));
    gpu.cuda.warp_size = Reading::Unavailable(Reason::Asleep);
    let alone = json!({
        "power_watts": 70.0,
        "fan_speed_percent": null,
        "unavailable": {"fan_speed_percent": "not_supported"},
    });
    assert_stored_as(&gpu.metrics, &alone);
    assert_stored_as(
        &gpu.cuda,
        &json!({"warp_size": null, "unavailable": {"warp_size": "asleep"}}),
    );
    let whole = json!({
        "name": null,
        "visibility": "unknown",
        "metrics": {"power_watts": 70.0, "fan_speed_percent": null},
        "cuda": {"warp_size": null},
        "mig": [],
        "unavailable": {"name": "gpu_lost", "fan_speed_percent": "not_supported", "warp_size": "asleep"},
    });
    assert_stored_as(&gpu, &whole);
}
