//! Takes the arguments of one call apart, into single values and lists.

use nvml_sys::{NVML_GSP_FIRMWARE_VERSION_BUF_SIZE, nvmlReturn_t};

use super::{
    memory::Address,
    rules,
    table::{Function, Record, Type},
};
use crate::driver::export::Refusal;

/// The room that is assumed where a function has no way to know it.
const TRUSTED_ROOM: usize = 64;

/// A parameter, a field or an entry.
#[derive(Clone)]
pub(super) struct Place {
    pub name: &'static str,
    /// From the parameter down, such as `samples[1].timeStamp`.
    pub path: String,
    pub ty: &'static Type,
    pub address: Address,
    pub is_input: bool,
}

/// Text or an array.
pub(super) struct List {
    /// The first entry, under the name of the whole.
    pub start: Place,
    /// The entries that there was room for when the call began.
    pub room: usize,
    /// Whether a count or size of the caller's gave that room.
    pub is_sized_by_caller: bool,
    pub count: Option<Place>,
    /// What one entry adds to the count.
    pub unit: usize,
}

pub(super) enum Member {
    /// A number or a handle.
    Single(Place),
    /// The field that selects the layout of a struct.
    Version(Place, &'static Record),
    List(List),
}

/// The parts of a call or of one entry, in the order of their declaration.
#[derive(Default)]
pub(super) struct Members {
    pub all: Vec<Member>,
    /// The first null pointer or unknown version among them.
    pub refusal: Option<Refusal>,
}

impl Place {
    pub(super) fn read(&self) -> u64 {
        self.address.read(self.ty.size())
    }

    pub(super) fn write(&self, value: u64) {
        self.address.write(self.ty.size(), value);
    }

    /// Its value as a count. One below zero is none.
    pub(super) fn length(&self) -> usize {
        match self.ty {
            Type::Signed(_) => (self.read() as i32).try_into().unwrap_or(0),
            _ => self.read() as usize,
        }
    }

    /// What it points to, or else itself.
    fn target(&self) -> Self {
        match self.ty.target() {
            Some(ty) => Self { ty, address: self.address.follow(), ..self.clone() },
            None => self.clone(),
        }
    }
}

impl List {
    pub(super) fn entry(&self, index: usize) -> Place {
        let Place { path, ty, address, .. } = &self.start;
        // A count of bytes measures one struct, which has no index.
        let is_single = self.unit > 1 && matches!(ty, Type::Struct(_));
        let path = if is_single { path.clone() } else { format!("{path}[{index}]") };
        Place { path, address: address.add(index * ty.size()), ..self.start.clone() }
    }

    /// The entries that the count now claims, as far as there is room for them.
    pub(super) fn length(&self) -> usize {
        let claimed = self.count.as_ref().map_or(self.room, |count| count.length() / self.unit);
        if self.start.address.is_null() { 0 } else { claimed.min(self.room) }
    }
}

impl Members {
    /// `words` hold one argument each, and must outlive the result.
    pub(super) fn of_call(function: &'static Function, words: &[u64]) -> Self {
        let parameters = function.parameters.iter().zip(words);
        let places = parameters.map(|((name, ty), word)| Place {
            name,
            path: (*name).to_owned(),
            ty,
            address: Address::of_argument(word, ty.size()),
            is_input: !matches!(ty, Type::Pointer(_))
                || rules::is_input(function.name, name, function.is_command()),
        });
        let mut members = Self::default();
        let count_of = |position| function.count_of(position);
        members.add_group(function, function.name, &places.collect::<Vec<_>>(), count_of);
        members
    }

    /// The parts of an entry that the driver writes.
    pub(super) fn of_entry(function: &Function, entry: Place) -> Self {
        let mut members = Self::default();
        members.add(function, entry, false);
        members
    }

    /// Adds the parameters of a function, or the fields of a struct. `owner` is the name of either.
    fn add_group(
        &mut self,
        function: &Function,
        owner: &str,
        places: &[Place],
        count_of: impl Fn(usize) -> Option<usize>,
    ) {
        let counts: Vec<_> = (0..places.len()).map(count_of).collect();
        for (position, place) in places.iter().enumerate() {
            if counts.contains(&Some(position)) || rules::is_ignored(place.name, place.ty) {
                continue;
            }
            let count = counts[position].map(|count| places[count].target());
            let is_list = count.is_some()
                || matches!(place.ty, Type::Array(..))
                || matches!(place.ty.target(), Some(Type::Char));
            if is_list {
                self.add_list(function, owner, place, count);
            } else {
                self.add(function, place.target(), owner == function.name);
            }
        }
    }

    fn add_list(&mut self, function: &Function, owner: &str, place: &Place, count: Option<Place>) {
        let mut start = place.target();
        let unit = if owner == function.name { function.size_of_entry(start.ty) } else { 1 };
        let mut is_sized_by_caller = false;
        let room = match (place.ty, &count) {
            (Type::Array(..), _) if place.name == "opaqueData" => {
                start.ty = &Type::Unsigned(1);
                rules::OPAQUE_BYTES
            }
            (Type::Array(entry, length), _) => {
                start.ty = entry;
                *length
            }
            (Type::ConstPointer(_), None) => {
                start.is_input = true;
                usize::MAX
            }
            (_, None) => NVML_GSP_FIRMWARE_VERSION_BUF_SIZE as usize,
            (_, Some(_)) if rules::trusts_room(owner) => TRUSTED_ROOM,
            (_, Some(count)) => {
                is_sized_by_caller = true;
                count.length() / unit
            }
        };
        let list = List { start, room, is_sized_by_caller, count, unit };
        let is_given = list.count.as_ref().is_none_or(|count| count.is_input);
        if list.count.as_ref().is_some_and(|count| count.address.is_null())
            || is_given && list.start.address.is_null()
        {
            self.refusal.get_or_insert(Refusal::Invalid);
        }
        match &list.count {
            // A batch, in which each entry is a request of its own.
            Some(count) if count.is_input && matches!(list.start.ty, Type::Struct(_)) => {
                self.all.push(Member::Single(count.clone()));
                (0..list.length()).for_each(|index| self.add(function, list.entry(index), false));
            }
            _ => self.all.push(Member::List(list)),
        }
    }

    fn add(&mut self, function: &Function, place: Place, is_parameter: bool) {
        let mut record = match place.ty {
            _ if place.address.is_null() => {
                self.refusal.get_or_insert(Refusal::Invalid);
                return;
            }
            Type::Struct(record) => *record,
            _ => return self.all.push(Member::Single(place)),
        };
        let field = |name, offset, ty, is_input| {
            let path = format!("{}.{name}", place.path);
            Place { name, path, ty, address: place.address.add(offset), is_input }
        };
        let mut fields = record.fields;
        if !record.versions.is_empty() {
            let version = field("version", 0, &Type::Unsigned(4), is_parameter || place.is_input);
            let chosen = record.versions.iter().find(|it| u64::from(it.0) == version.read());
            self.all.push(Member::Version(version, record));
            match chosen {
                _ if !is_parameter => {}
                Some((_, chosen)) => record = chosen,
                None => {
                    let mismatch = nvmlReturn_t::NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
                    self.refusal.get_or_insert(mismatch.into());
                    return;
                }
            }
            fields = &record.fields[1..];
        }
        // The members of a large union would show as each other's noise.
        if record.is_union && record.size > 64 {
            fields = &fields[..1];
        }
        let places = fields.iter().map(|it| {
            field(it.name, it.offset, &it.ty, rules::is_input(record.name, it.name, place.is_input))
        });
        let skipped = usize::from(!record.versions.is_empty());
        let count_of = |position| Some(record.count_of(position + skipped)? - skipped);
        self.add_group(function, record.name, &places.collect::<Vec<_>>(), count_of);
    }
}
