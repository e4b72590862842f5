//! Enums for NVML's codes.

/// Defines an enum for a set of NVML's codes: the values of a C enum, or constants of type `u32`. A
/// code that is newer than this crate is kept as `Other`.
macro_rules! coded_enum {
    (
        $(#[$meta:meta])*
        pub enum $type:ident: $raw:ty { $($(#[$variant_meta:meta])* $variant:ident = $code:expr,)+ }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$variant_meta])* $variant,)+
            /// A code that this crate has no name for.
            Other(u32),
        }

        /// What the code zero means.
        impl Default for $type {
            fn default() -> Self {
                Self::from_raw($crate::nvml::shapes::Code::from_number(0))
            }
        }

        #[allow(dead_code, reason = "some codes are only read, and others only sent")]
        impl $type {
            pub(crate) fn from_raw(raw: $raw) -> Self {
                $(if raw == $code {
                    return Self::$variant;
                })+
                Self::Other($crate::nvml::shapes::Code::number(raw))
            }

            pub(crate) fn raw(self) -> $raw {
                match self {
                    $(Self::$variant => $code,)+
                    Self::Other(number) => $crate::nvml::shapes::Code::from_number(number),
                }
            }
        }
    };
}
