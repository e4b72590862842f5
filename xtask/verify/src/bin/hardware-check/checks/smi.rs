use crate::{outcome::*, runner::Turn};
pub(crate) fn probe() {}
pub(crate) fn check(_: Turn<'_>, _: &devquery::Inventory) -> Attempt<Outcome> {
    Err(Stop::absent("todo"))
}
