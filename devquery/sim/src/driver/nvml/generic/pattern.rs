//! The values that a function gives for lack of a hand-written body.

use std::collections::BTreeMap;

use super::{
    Invocation,
    answers::write_text,
    handles,
    members::{List, Member, Members, Place},
    rules::{self, ENTRIES},
    table::Type,
};
use crate::{Answer, driver::nvml::prelude::*};

/// Fills the outputs of one call.
pub(super) struct Pattern<'a> {
    call: &'a Invocation<'a>,
    /// The last number that was given out.
    number: u64,
    /// How many values of each sort were given out, for the sorts that have only a few.
    turns: BTreeMap<String, usize>,
}

impl<'a> Pattern<'a> {
    /// Numbers start between 10 and 49, depending on the function, and rise from field to field.
    pub(super) fn new(call: &'a Invocation<'a>) -> Self {
        let hash =
            call.function.name.bytes().fold(0, |hash, byte| (hash * 31 + u64::from(byte)) % 9973);
        Self { call, number: 9 + hash % 40, turns: BTreeMap::new() }
    }

    pub(super) fn fill(&mut self, members: &Members) -> Status {
        for member in &members.all {
            match member {
                Member::Single(place) if !place.is_input => place.write(self.value(place)?),
                Member::Version(place, record) if !place.is_input => {
                    place.write(record.versions[0].0.into());
                }
                Member::List(list) if !list.start.is_input => match list.start.ty {
                    Type::Char => self.fill_text(list)?,
                    _ => self.fill_list(list)?,
                },
                _ => {}
            }
        }
        Ok(())
    }

    fn value(&mut self, place: &Place) -> Status<u64> {
        let function = self.call.function;
        Ok(match (place.ty, place.name) {
            (Type::Code, _) | (Type::Unsigned(4), "status") => 0,
            (Type::Enum(_), "sampleValType" | "valueType" | "outputType") => {
                nvmlValueType_t::NVML_VALUE_TYPE_UNSIGNED_INT.0.into()
            }
            (Type::Enum(values), _) => {
                let mut values = values.to_vec();
                values.sort_by_key(|&value| value == 0);
                let turn = self.turn(format!("{values:?}"));
                values.iter().cycle().nth(turn).map_or(0, |value| value.cast_unsigned())
            }
            (Type::Handle(kind), _) => {
                let number = self.call.index()?.unwrap_or_else(|| self.turn((*kind).to_owned()));
                handles::make(self.call.sim, kind, number)
            }
            (Type::Double, _) => (self.next() as f64 + 0.5).to_bits(),
            (_, "numEvent") => ENTRIES as u64,
            _ if function.name.ends_with("Count") || function.name.ends_with("Count_v1") => {
                ENTRIES as u64
            }
            // The flags of one struct are set and clear in turn.
            (_, name) if rules::is_flag(name) => {
                let owner = place.path.strip_suffix(name).unwrap_or_default();
                self.turn(owner.to_owned()).is_multiple_of(2).into()
            }
            (Type::Unsigned(1), _) => (self.next() - 1) % 255 + 1,
            _ => self.next(),
        })
    }

    fn next(&mut self) -> u64 {
        self.number += 1;
        self.number
    }

    fn turn(&mut self, sort: String) -> usize {
        let turns = self.turns.entry(sort).or_default();
        *turns += 1;
        *turns - 1
    }

    fn fill_text(&mut self, list: &List) -> Status {
        let number = self.next();
        let text = match (self.call.answer(&list.start), list.start.name) {
            (Some(Answer::Text(text)), _) => text.clone(),
            (_, "uuid") if list.count.is_none() => {
                format!("GPU-{number:08}-1111-2222-3333-444444444444")
            }
            (_, "busId") => format!("00000000:{number:02}:00.0"),
            (_, name) => format!("{name}-{number}"),
        };
        if self.make_room(list, text.len() + 1)? {
            write_text(list, &text);
        }
        Ok(())
    }

    fn fill_list(&mut self, list: &List) -> Status {
        let length = self.length(list);
        if !self.make_room(list, length)? {
            return Ok(());
        }
        for index in 0..length.min(list.room) {
            self.fill(&Members::of_entry(self.call.function, list.entry(index)))?;
        }
        // This list has no count, and ends where the states do.
        if list.start.name == "pstates" {
            let unknown = nvmlPstates_t::NVML_PSTATE_UNKNOWN.0.into();
            (length..list.room).for_each(|index| list.entry(index).write(unknown));
        }
        Ok(())
    }

    fn length(&self, list: &List) -> usize {
        let answer = list.count.as_ref().and_then(|count| self.call.answer(count));
        match (answer, self.call.answer(&list.start), list.start.ty) {
            (Some(&Answer::Unsigned(count)), ..) => count as usize / list.unit,
            (_, Some(Answer::Text(bytes)), _) => bytes.len(),
            (.., Type::Struct(_)) if list.unit > 1 => 1,
            _ if list.start.name == "opaqueData" => list.room,
            // Identifiers are whole.
            (.., Type::Unsigned(1)) if list.count.is_none() => list.room,
            _ => ENTRIES,
        }
    }

    /// Reports `length` to the caller, and says whether the entries are wanted too.
    fn make_room(&self, list: &List, length: usize) -> Status<bool> {
        if let Some(count) = list.count.as_ref().filter(|count| !count.is_input) {
            count.write(garble::count(length * list.unit).into());
        }
        let is_short = list.is_sized_by_caller && list.room < length;
        let is_null = list.start.address.is_null();
        let asks_for_count = is_null || is_short && list.room == 0;
        match (is_short, is_null) {
            _ if asks_for_count && self.call.function.is_sized_with_success() => Ok(false),
            (true, _) => Err(nvmlReturn_t::NVML_ERROR_INSUFFICIENT_SIZE.into()),
            (false, true) if length > 0 => Err(Refusal::Invalid),
            _ => Ok(true),
        }
    }
}
