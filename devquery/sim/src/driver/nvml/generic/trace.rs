//! The values of a call, as its line in the transcript shows them.

use super::{
    Invocation, handles,
    members::{List, Member, Members, Place},
    table::Type,
};

type Values = Vec<(String, String)>;

impl Invocation<'_> {
    /// What the caller has set. Zeros within structs are left out.
    pub(super) fn sent(&self) -> Values {
        let mut values = Values::new();
        for member in &self.members.all {
            match member {
                Member::Single(place) if !place.is_input => {}
                Member::Single(place) if place.read() != 0 || !place.path.contains('.') => {
                    self.push(&mut values, &place.path, self.show(place));
                }
                Member::Version(place, record) if place.is_input => {
                    let version = place.read();
                    let is_known = record.versions.iter().any(|it| u64::from(it.0) == version);
                    let text =
                        if is_known { format!("v{}", version >> 24) } else { version.to_string() };
                    self.push(&mut values, &place.path, text);
                }
                Member::List(list) if list.start.is_input => {
                    self.push_list(&mut values, list);
                    values.pop_if(|(_, value)| value == "[]" || value == "\"\"");
                }
                Member::List(List { count: Some(count), is_sized_by_caller: true, .. }) => {
                    let room = (format!("#{}", self.label(&count.path)), self.show(count));
                    values.extend((!values.contains(&room)).then_some(room));
                }
                _ => {}
            }
        }
        values
    }

    /// The outputs of a call that has succeeded.
    pub(super) fn written(&self) -> Values {
        let mut values = Values::new();
        self.push_outputs(&mut values, &self.members);
        values
    }

    /// The outputs of a call that has asked for more room.
    pub(super) fn counts(&self) -> Values {
        let mut values = Values::new();
        for member in &self.members.all {
            if let Member::List(List { count: Some(count), is_sized_by_caller: true, .. }) = member
                && !count.is_input
            {
                self.push(&mut values, &count.path, self.show(count));
            }
        }
        values
    }

    fn push_outputs(&self, values: &mut Values, members: &Members) {
        for member in &members.all {
            match member {
                Member::Single(place) if !place.is_input => {
                    self.push(values, &place.path, self.show(place));
                }
                Member::List(list) if !list.start.is_input => self.push_list(values, list),
                _ => {}
            }
        }
    }

    fn push_list(&self, values: &mut Values, list: &List) {
        let start = &list.start;
        let own_count = list.count.as_ref().filter(|count| count.is_input == start.is_input);
        if let Some(count) = own_count {
            self.push(values, &count.path, self.show(count));
        }
        if start.address.is_null() {
            return;
        }
        if matches!(start.ty, Type::Char) {
            let bytes = (0..list.room).map(|index| start.address.add(index).read(1) as u8);
            let bytes: Vec<_> = bytes.take_while(|&byte| byte != 0).collect();
            let text = bytes.escape_ascii().to_string().replace("\\\"", "\\x22");
            return self.push(values, &start.path, format!("\"{text}\""));
        }
        let size = start.ty.size();
        let mut length = list.length();
        if own_count.is_none() {
            let last = (0..length * size).rfind(|&offset| start.address.add(offset).read(1) != 0);
            length = last.map_or(0, |offset| offset / size + 1);
        }
        let entries = (0..length).map(|index| list.entry(index));
        if matches!(start.ty, Type::Struct(_)) {
            entries.for_each(|it| self.push_outputs(values, &Members::of_entry(self.function, it)));
        } else {
            let entries: Vec<_> = entries.map(|entry| self.show(&entry)).collect();
            self.push(values, &start.path, format!("[{}]", entries.join(" ")));
        }
    }

    /// Adds a value, once: two lists may share their count.
    fn push(&self, values: &mut Values, path: &str, value: String) {
        let label = self.label(path);
        if values.iter().all(|(known, _)| known != label) {
            values.push((label.to_owned(), value));
        }
    }

    /// The fields of a function's only struct go without the name of its parameter, unless one of
    /// them could be taken for another parameter.
    fn label<'a>(&self, path: &'a str) -> &'a str {
        let parameters = self.function.parameters;
        let is_struct = |ty: &Type| matches!(ty.target(), Some(Type::Struct(_)));
        let is_alone = parameters.iter().filter(|(_, ty)| is_struct(ty)).count() == 1;
        match path.split_once('.') {
            Some((parameter, field))
                if is_alone
                    && !parameter.ends_with(']')
                    && parameters.iter().all(|&(name, _)| name != field || name == parameter) =>
            {
                field
            }
            _ => path,
        }
    }

    fn show(&self, place: &Place) -> String {
        let bits = place.read();
        match place.ty {
            Type::Handle(kind) => handles::name(self.sim, kind, bits),
            Type::Double => format!("{:?}", f64::from_bits(bits)),
            Type::Signed(4) | Type::Enum(_) => (bits as i32).to_string(),
            Type::Signed(_) => bits.cast_signed().to_string(),
            _ => bits.to_string(),
        }
    }
}
