//! The terms in which the generated table describes NVML.

pub(super) struct Function {
    pub name: &'static str,
    /// No earlier driver branch has it.
    pub since: u32,
    pub parameters: &'static [(&'static str, Type)],
}

pub(super) enum Type {
    /// An integer of this many bytes.
    Unsigned(usize),
    Signed(usize),
    Double,
    Char,
    /// A C enum, with the values that mean something.
    Enum(&'static &'static [i64]),
    /// `nvmlReturn_t`.
    Code,
    /// `nvmlValue_t`, the union of all numbers.
    Value,
    /// A handle of this kind, such as `Device`.
    Handle(&'static str),
    Pointer(&'static Type),
    ConstPointer(&'static Type),
    Array(&'static Type, usize),
    /// A struct or a union.
    Struct(&'static Record),
}

pub(super) struct Record {
    pub name: &'static str,
    pub size: usize,
    pub is_union: bool,
    /// What each value of the field `version` makes of it. Empty if there is no such choice.
    pub versions: &'static [(u32, &'static Record)],
    pub fields: &'static [Field],
}

pub(super) struct Field {
    pub name: &'static str,
    pub offset: usize,
    pub ty: Type,
}

impl Function {
    pub(super) fn find(name: &str) -> Option<&'static Self> {
        let all = super::generated::FUNCTIONS;
        all.binary_search_by_key(&name, |function| function.name).ok().map(|index| &all[index])
    }
}

impl Type {
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Unsigned(bytes) | Self::Signed(bytes) => *bytes,
            Self::Char => 1,
            Self::Enum(_) | Self::Code => 4,
            Self::Double | Self::Value => 8,
            Self::Handle(_) | Self::Pointer(_) | Self::ConstPointer(_) => size_of::<usize>(),
            Self::Array(entry, length) => entry.size() * length,
            Self::Struct(record) => record.size,
        }
    }

    /// What it points to. A handle does not count as a pointer.
    pub(super) fn target(&self) -> Option<&'static Self> {
        match self {
            Self::Pointer(target) | Self::ConstPointer(target) => Some(target),
            _ => None,
        }
    }
}
