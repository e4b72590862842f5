//! devquery's predicted list against the driver's, under each mask.

use std::thread;
use std::time::{Duration, Instant};

use devquery::cuda::Driver;
use devquery::{DeviceOrder, Inventory, Query};
use serde::{Deserialize, Serialize};

use super::label_of;
use super::mask_table::{self, Case, LEGEND};
use crate::outcome::{Attempt, Outcome, Status, Stop, list, row};
use crate::probe::Probe;
use crate::runner::Turn;

/// How many children start CUDA together. One at a time, a large host would take minutes.
const AT_ONCE: usize = 4;

/// The codes of `cuInit` that devquery takes for an answer: success, no device and invalid device.
const ANSWERS: [u32; 3] = [0, 100, 101];

/// What the driver says in one process.
#[derive(Serialize, Deserialize)]
pub(crate) struct Listing {
    /// What `cuInit` returned.
    pub code: u32,
    pub start: Duration,
    /// The bytes of each UUID, by ordinal.
    pub devices: Vec<[u8; 16]>,
}

pub(crate) fn probe() -> Attempt<Listing> {
    let (driver, start) = (Driver::load()?, Instant::now());
    let cuda = driver.init();
    let mut listing = Listing { code: 0, start: start.elapsed(), devices: Vec::new() };
    match cuda {
        Ok(cuda) => {
            for device in cuda.devices()? {
                listing.devices.push(*device.uuid()?.as_bytes());
            }
        }
        Err(error) => listing.code = error.code().ok_or(error)?,
    }
    Ok(listing)
}

/// What a program in the default mode predicts from.
pub(crate) fn probe_without_cuda() -> Inventory {
    Query::new().metrics([]).run()
}

pub(crate) fn check(turn: Turn<'_>, host: &Inventory) -> Attempt<Outcome> {
    super::require("libcuda", host.driver.cuda.as_ref())?;
    let without_cuda: Inventory = turn.ask(Probe::WithoutCuda)?;
    let mut rows = Vec::new();
    for cases in mask_table::cases(host).chunks(AT_ONCE) {
        let listings = thread::scope(|scope| {
            let threads = cases.iter().map(|case| scope.spawn(move || ask(turn, case)));
            Vec::from_iter(Vec::from_iter(threads).into_iter().map(|thread| thread.join()))
        });
        for (case, listing) in cases.iter().zip(listings) {
            let listing = listing.unwrap_or_else(|_| Err(Stop::failed("the check has a bug")));
            rows.push(compare(case, listing, host, &without_cuda));
        }
    }
    let header = &["Mask", "Predicted", "Doubt", "Driver", "cuInit", "Result"];
    Ok(Outcome::of_rows("masks", header, rows).text(LEGEND).text(
        "With no doubt, the prediction is the one that devquery gives without starting CUDA. With \
         one, it is its best guess from CUDA's unmasked list, and a wrong guess is a difference too. \
         It is only observed for the two masks on which PyTorch and nvitop are evenly split.",
    ))
}

fn ask(turn: Turn<'_>, case: &Case) -> Attempt<Listing> {
    let mask = case.mask.as_ref().map_err(Stop::absent)?;
    let mask = mask.as_deref().map(|mask| ("CUDA_VISIBLE_DEVICES", mask));
    let order =
        (case.order == DeviceOrder::PciBusId).then_some(("CUDA_DEVICE_ORDER", "PCI_BUS_ID"));
    turn.ask_under(Probe::CudaList, &Vec::from_iter(mask.into_iter().chain(order)))
}

fn compare(
    case: &Case,
    listing: Attempt<Listing>,
    host: &Inventory,
    without_cuda: &Inventory,
) -> (Status, Vec<String>) {
    let listing = match listing {
        Ok(listing) => listing,
        Err(stop) => return (stop.status(), row![case.shown, "", "", "", "", stop]),
    };
    let mask = case.mask.as_ref().ok().and_then(Option::as_deref);
    let blind = without_cuda.predict(mask, case.order);
    let doubt = blind.doubt;
    let prediction = if doubt.is_none() { blind } else { host.predict(mask, case.order) };
    let uuids = prediction.devices.iter().map(|device| device.uuid.value());
    let predicted = Vec::from_iter(uuids.map(|uuid| uuid.map_or([0; 16], |uuid| *uuid.as_bytes())));

    let status = match predicted == listing.devices {
        _ if !ANSWERS.contains(&listing.code) => Status::Differs,
        true => Status::Passed,
        false if case.is_disputed && doubt.is_some() => Status::Observed,
        false => Status::Differs,
    };
    let labels = |devices: &[_]| list(devices.iter().map(|bytes| label_of(host, bytes)));
    let (predicted, listed) = (labels(&predicted), labels(&listing.devices));
    (status, row![case.shown, predicted, list(doubt), listed, listing.code, status])
}
