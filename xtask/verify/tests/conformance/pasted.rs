//! Captures as people hand them in.

use crate::program::{expect, run, sections};
use crate::{DEVICE_QUERY, TEXT, XML, edit};

#[test]
fn prompts_and_encodings_are_read() {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        Vec::from_iter(format!("\u{feff}{TEXT}").encode_utf16().flat_map(bytes))
    };
    let files = [
        ("a.txt", format!("\u{feff}{}me@lab:~$ ", sections()).into_bytes()),
        ("b.txt", format!("# nvidia-smi -q\n{TEXT}# ").into_bytes()),
        ("c.txt", format!("{TEXT}\x1b[32mme@lab\x1b[0m:~$ exit\n").into_bytes()),
        ("d.xml", format!("$ nvidia-smi -q -x\n{XML}$ ").into_bytes()),
        ("e.log", utf16(u16::to_le_bytes)),
        ("f.log", utf16(u16::to_be_bytes)),
        ("g.txt", format!("$ ./deviceQuery\n{DEVICE_QUERY}$ ").into_bytes()),
    ];
    let (code, printed) = run(&files);
    assert!(code == 0 && printed.contains("7 captures, 7 GPUs"), "{printed}");
}

#[test]
fn the_records_of_one_machine_are_paired() {
    let files = [
        ("a_smi.txt", TEXT),
        ("a_deviceQuery.txt", DEVICE_QUERY),
        ("b-nvidia-smi-q.log", TEXT),
        ("b-devicequery.log", DEVICE_QUERY),
        ("c_deviceQuery.txt", DEVICE_QUERY),
    ];
    expect(&files, 0, &["a_smi.txt: 1 GPU, 45 round trip, 11 independent", "3 captures"]);
}

#[test]
fn errors_and_shared_memory_are_simulated() {
    let shared = ["4096 MiB", "100 MiB", "301 MiB", "3696 MiB"]
        .iter()
        .fold(sections(), |text, size| text.replace(size, "N/A"));
    let files = [
        ("fan.xml", &*edit(XML, "<fan_speed>N/A", "<fan_speed>Unknown Error")),
        ("vbios.xml", &edit(XML, "11.22.33.44.55", "Unknown Error")),
        ("lost.xml", &edit(XML, "44 C", "GPU is lost")),
        ("shared.txt", &edit(&shared, "1, N/A", "1, [N/A]")),
    ];
    let lines = [
        "ok        fan.xml: 1 GPU, 37 round trip",
        "ok        vbios.xml: 1 GPU, 37 round trip",
        "ok        lost.xml: 1 GPU, 36 round trip",
        "not compared: metrics/temperature_celsius, 1 times",
    ];
    expect(&files, 0, &lines);
}
