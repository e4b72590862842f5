//! `devquery count`

use devquery::Inventory;
use serde_json::json;

use crate::args::Global;
use crate::exit::{Exit, Outcome};
use crate::{output, source};

pub(crate) fn run(global: &Global) -> Outcome {
    let inventory = source::inventory(global, source::light_query(global).skip_host().metrics([]));
    let count = inventory.count().ok();
    if global.json {
        output::answer(&inventory, json!({ "count": count }))?;
    } else if let Some(count) = count {
        output::text(&format!("{count}\n"))?;
    }
    Ok(report_problems(&inventory, count.is_some()))
}

fn report_problems(inventory: &Inventory, counted: bool) -> Exit {
    output::demo_note(inventory);
    inventory.problems.iter().for_each(output::note);
    match Exit::of(inventory) {
        Exit::ANSWERED if !counted => Exit::PARTIAL,
        exit => exit,
    }
}
