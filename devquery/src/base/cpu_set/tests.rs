use std::collections::BTreeSet;

use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::CpuSet;

#[test]
fn ordinary_variants_parse() {
    for (text, expected) in [
        ("0-23,48-71\n", "0-23,48-71"),
        ("0,2,4,5", "0,2,4-5"),
        (" 7, 1-3 2-4,\0", "1-4,7"),
        ("0-9:2/4", "0-1,4-5,8-9"),
        ("1-9:4", "1,5,9"),
        ("0-65535", "0-65535"),
        ("\n", ""),
        ("(null)", ""),
    ] {
        assert_eq!(text.parse::<CpuSet>().unwrap().to_string(), expected);
    }
}

#[test]
fn absurd_lists_are_refused() {
    let endless = "0-65535:2,".repeat(100_000);
    for text in [
        "0-4294967295",
        "65536",
        "3-1",
        "-1",
        "1-",
        "+1",
        "1-2-3",
        "a",
        "0-9:0",
        "0-9:3/2",
        &endless,
    ] {
        assert!(text.parse::<CpuSet>().is_err(), "{text:.20}");
    }
    #[cfg(feature = "serde")]
    for json in ["[4294967295]", "[-1]", "\"0-3\"", &format!("[{}0]", "0,".repeat(70_000))] {
        assert!(serde_json::from_str::<CpuSet>(json).is_err(), "{json:.20}");
    }
}

/// The first is the `local_cpus` of a V100 on POWER9.
#[test]
fn masks_have_their_highest_word_first() {
    let mask = |text| CpuSet::from_mask(text).map(|cpus| cpus.to_string());
    assert_eq!(mask("0000,00000000,000000ff,ff000000,00000000,00000000").unwrap(), "88-103");
    assert_eq!(mask("0x1"), None);
    assert_eq!(mask(&["f"; 3000].join(",")), None);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_list_holds_what_its_ranges_hold(ranges in vec((0..2000_u32, 0..40_u32), 0..12)) {
        let items: Vec<_> = ranges.iter().map(|(at, more)| format!("{at}-{}", at + more)).collect();
        let model: BTreeSet<_> = ranges.iter().flat_map(|&(at, more)| at..=at + more).collect();
        let set: CpuSet = items.join(",").parse().unwrap();
        prop_assert!(set.iter().eq(model.iter().copied()));
        prop_assert_eq!(set.len(), model.len());
        prop_assert_eq!(&set.to_string().parse::<CpuSet>().unwrap(), &set);
        #[cfg(feature = "serde")]
        {
            let json = serde_json::to_value(&set).unwrap();
            prop_assert_eq!(&json, &serde_json::to_value(&model).unwrap());
            prop_assert_eq!(serde_json::from_value::<CpuSet>(json).unwrap(), set);
        }
    }

    #[test]
    fn intersection_is_that_of_sets(a in btree_set(0..64_u32, 0..40), b in btree_set(0..64_u32, 0..40)) {
        let set = |model: &BTreeSet<u32>| model.iter().copied().collect::<CpuSet>();
        prop_assert_eq!(set(&a).intersection(&set(&b)), set(&(&a & &b)));
    }

    #[test]
    fn any_text_is_refused_or_bounded(text in "([0-9]{1,11}[-,:/ ]){0,4}[0-9]{0,5}|\\PC{0,12}") {
        if let Ok(set) = text.parse::<CpuSet>() {
            prop_assert!(set.iter().all(|cpu| cpu < CpuSet::LIMIT));
        }
    }
}
