//! How a Rust function becomes one of the driver's.

use std::{
    ffi::{CStr, c_char, c_int, c_uint},
    ptr,
};

use cuda_sys::{driver::CUresult, runtime_13::cudaError};
use nvml_sys::nvmlReturn_t;

use super::{Library, machine::Machine, nvml::generic::Invocation};

/// The first value if there is one, and otherwise the second.
macro_rules! given_or {
    ($given:literal, $default:expr) => {
        $given
    };
    (, $default:expr) => {
        $default
    };
}

/// Defines driver functions, and lists them in the module's `SYMBOLS`.
///
/// The first parameter names the [`Machine`]; the rest follow the C declaration, and must be
/// integers or pointers. `#[since(V)]` and `#[until(V)]` bound the [versions](Library::version)
/// that export the symbol. Calls are counted, and faults injected, before the body runs.
macro_rules! exports {
    ($(
        $(#[doc = $doc:literal])*
        $(#[since($since:literal)])?
        $(#[until($until:literal)])?
        fn $name:ident($machine:ident $(, $argument:ident: $type:ty)* $(,)?) -> $reply:ty $body:block
    )*) => {
        pub(super) const SYMBOLS: &[$crate::driver::symbol::Symbol] = &[$(
            $crate::driver::symbol::Symbol {
                name: stringify!($name),
                versions: given_or!($($since)?, 0)..given_or!($($until)?, u32::MAX),
                argument_bytes: &[$(size_of::<$type>()),*],
                result_bytes: size_of::<<$reply as $crate::driver::export::Reply>::C>(),
                is_generic: false,
            }
        ),*];

        $(
            $(#[doc = $doc])*
            fn $name($machine: &'static Machine $(, $argument: $type)*) -> $reply $body

            const _: () = {
                use $crate::driver::export::Reply;

                #[allow(unsafe_code)]
                // SAFETY: the prefix is this crate's own, and the shims take their declarations
                // from `SYMBOLS`.
                #[unsafe(export_name = concat!("devquery_sim_", stringify!($name)))]
                extern "C" fn entry(
                    client: &'static $crate::driver::client::Client,
                    slot: usize,
                    $($argument: $type),*
                ) -> <$reply as Reply>::C {
                    let machine = client.machine();
                    let gpu = None$(.or_else(|| Argument::gpu(&$argument, machine)))*;
                    let _visit = machine.enter(slot);
                    let injected = machine.record(slot, gpu);
                    if machine.is_traced {
                        let words = [$($crate::driver::nvml::generic::word(&$argument)),*];
                        let body = || $name(machine $(, $argument)*);
                        return <$reply>::traced(machine, slot, gpu, &words, injected, body);
                    }
                    <$reply>::reply(slot, injected, || $name(machine $(, $argument)*))
                }
            };
        )*
    };
}

/// Makes arguments of C types that never name a GPU.
macro_rules! plain_arguments {
    ($($type:ty),*) => { $(impl Argument for $type {})* };
}

/// A parameter of an exported function.
pub(super) trait Argument {
    /// The position in the current host of the GPU that it names, for call counts and faults.
    fn gpu(&self, _: &Machine) -> Option<usize> {
        None
    }
}

plain_arguments!(c_int, c_uint, u64);

/// The outcome of a function that returns a result code.
pub(super) type Status<T = ()> = Result<T, Refusal>;

/// Why a call fails.
#[derive(Clone, Copy, Debug)]
pub(super) enum Refusal {
    /// A null pointer or another bad value, which each library has its own code for.
    Invalid,
    Code(u32),
}

macro_rules! refusals {
    ($($code:ty),*) => {$(
        impl From<$code> for Refusal {
            fn from(code: $code) -> Self {
                Self::Code(code.0)
            }
        }
    )*};
}

refusals!(CUresult, cudaError, nvmlReturn_t);

/// What an exported function returns.
pub(super) trait Reply: Sized {
    type C;

    fn reply(slot: usize, injected: Option<u32>, body: impl FnOnce() -> Self) -> Self::C;

    /// As `reply`, on a host that records calls or overrides their answers.
    fn traced(
        _: &Machine,
        slot: usize,
        _gpu: Option<usize>,
        _words: &[u64],
        injected: Option<u32>,
        body: impl FnOnce() -> Self,
    ) -> Self::C {
        Self::reply(slot, injected, body)
    }
}

impl Reply for Status {
    type C = u32;

    fn reply(slot: usize, injected: Option<u32>, body: impl FnOnce() -> Self) -> u32 {
        injected.unwrap_or_else(|| match body() {
            Ok(()) => 0,
            Err(Refusal::Code(code)) => code,
            Err(Refusal::Invalid) => match super::SYMBOLS[slot].library() {
                Library::Cuda => CUresult::CUDA_ERROR_INVALID_VALUE.0,
                Library::Nvml => nvmlReturn_t::NVML_ERROR_INVALID_ARGUMENT.0,
                Library::Runtime => cudaError::cudaErrorInvalidValue.0,
            },
        })
    }

    fn traced(
        sim: &Machine,
        slot: usize,
        gpu: Option<usize>,
        words: &[u64],
        injected: Option<u32>,
        body: impl FnOnce() -> Self,
    ) -> u32 {
        match Invocation::new(sim, slot, gpu, words) {
            Some(invocation) => invocation.run(injected, |_| body()),
            None => Self::reply(slot, injected, body),
        }
    }
}

/// Text has no room for an injected code, and becomes a null pointer.
impl Reply for &'static CStr {
    type C = *const c_char;

    fn reply(_: usize, injected: Option<u32>, body: impl FnOnce() -> Self) -> Self::C {
        injected.map_or_else(|| body().as_ptr(), |_| ptr::null())
    }
}
