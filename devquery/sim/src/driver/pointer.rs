//! The caller's pointers. Only C can make these values, and it vouches for them as it would to
//! the real driver: each is null or valid for the call.

#![allow(unsafe_code)]

use std::{
    ffi::{CStr, c_char},
    fmt::Display,
    io::{Cursor, Write},
};

use nvml_sys::nvmlReturn_t;

use super::{
    export::{Argument, Refusal, Status},
    garble,
};

/// A `T *` that receives a result.
#[repr(transparent)]
pub(super) struct Out<T>(*mut T);

impl<T> Argument for Out<T> {}

impl<T> Out<T> {
    /// Refuses null, for calls that check their arguments before anything else.
    pub(super) fn check(&self) -> Status {
        if self.0.is_null() { Err(Refusal::Invalid) } else { Ok(()) }
    }

    pub(super) fn write(&self, value: T) -> Status {
        self.check()?;
        // SAFETY: the pointer is not null, so it has room for a `T`.
        unsafe { self.0.write(value) };
        Ok(())
    }

    /// Views the pointer as one to the type that the caller's library version declares.
    ///
    /// # Safety
    ///
    /// The caller of the driver function must have promised room for a `U`.
    pub(super) unsafe fn cast<U>(self) -> Out<U> {
        Out(self.0.cast())
    }
}

/// A `const T *` argument, of a type that holds only numbers.
#[repr(transparent)]
pub(super) struct In<T>(Out<T>);

impl<T> Argument for In<T> {}

impl<T: Copy> In<T> {
    pub(super) fn read(&self) -> Status<T> {
        self.0.check()?;
        // SAFETY: the pointer is not null, so it leads to a `T`.
        Ok(unsafe { self.0.0.read() })
    }
}

/// An `unsigned int *` that gives the room in an array, and receives the length of a list.
#[repr(transparent)]
pub(super) struct Count(Out<u32>);

impl Argument for Count {}

/// A `T *` to several values; another argument gives their number.
#[repr(transparent)]
pub(super) struct Array<T>(Out<T>);

impl<T> Argument for Array<T> {}

impl<T> Array<T> {
    /// Writes the number of `items` to `count`, and the items if they all fit.
    pub(super) fn list(&self, count: &Count, items: impl Iterator<Item = T> + Clone) -> Status {
        count.0.check()?;
        // SAFETY: the pointer is not null, and the caller has set the number.
        let room = unsafe { count.0.0.read() };
        let length = items.clone().count();
        if length > room as usize {
            count.0.write(garble::count(length))?;
            return Err(nvmlReturn_t::NVML_ERROR_INSUFFICIENT_SIZE.into());
        }
        for (index, item) in items.enumerate() {
            self.0.check()?;
            // SAFETY: the index is below the room that came with the pointer.
            unsafe { self.0.0.add(index).write(item) };
        }
        count.0.write(garble::count(length))
    }

    /// Writes `items` and their number, for the functions whose caller promises room for them all.
    pub(super) fn list_trusting(&self, count: &Out<u32>, items: Vec<T>) -> Status {
        self.0.check().and(count.check())?;
        count.write(garble::count(items.len()))?;
        for (index, item) in items.into_iter().enumerate() {
            // SAFETY: the caller has promised the room.
            unsafe { self.0.0.add(index).write(item) };
        }
        Ok(())
    }

    /// As [`list_trusting`](Self::list_trusting), but null asks for the number alone.
    pub(super) fn count_or_list(&self, count: &Out<u32>, items: Vec<T>) -> Status {
        match self.0.check() {
            Ok(()) => self.list_trusting(count, items),
            Err(_) => count.write(garble::count(items.len())),
        }
    }

    /// As [`Out::cast`].
    ///
    /// # Safety
    ///
    /// The caller of the driver function must have promised an array of `U`.
    pub(super) unsafe fn cast<U>(self) -> Array<U> {
        Array(Out(self.0.0.cast()))
    }

    /// Lets `fill` change each of the caller's `count` values. Refuses null and an empty array.
    pub(super) fn update(&self, count: usize, mut fill: impl FnMut(usize, &mut T)) -> Status {
        self.0.check()?;
        if count == 0 {
            return Err(Refusal::Invalid);
        }
        for index in 0..count {
            // SAFETY: `count` came with the pointer, and NVML's types hold only numbers.
            fill(index, unsafe { &mut *self.0.0.add(index) });
        }
        Ok(())
    }
}

/// A pointer to an NVML struct that starts with its version.
#[repr(transparent)]
pub(super) struct Versioned<T>(Out<T>);

impl<T> Argument for Versioned<T> {}

impl<T: Copy> Versioned<T> {
    /// Replaces the caller's struct with `fill(struct)`, if it has this version.
    pub(super) fn update(&self, version: u32, fill: impl FnOnce(T) -> Status<T>) -> Status {
        self.0.write(fill(self.read(version)?)?)
    }

    /// The caller's struct, if it has this version.
    pub(super) fn read(&self, version: u32) -> Status<T> {
        if self.version()? != version {
            return Err(nvmlReturn_t::NVML_ERROR_ARGUMENT_VERSION_MISMATCH.into());
        }
        // SAFETY: the version says that this is a `T`, which holds only integers.
        Ok(unsafe { self.0.0.read() })
    }

    pub(super) fn version(&self) -> Status<u32> {
        self.0.check()?;
        // SAFETY: every version of the struct starts with this number.
        Ok(unsafe { self.0.0.cast::<u32>().read() })
    }

    /// The same pointer, for another version of the struct.
    pub(super) fn cast<U>(self) -> Versioned<U> {
        Versioned(Out(self.0.0.cast()))
    }

    /// The array that ends the struct.
    ///
    /// # Safety
    ///
    /// The caller's struct must be a `T` directly followed by an array of `U`.
    pub(super) unsafe fn tail<U>(&self) -> Array<U> {
        Array(Out(self.0.0.wrapping_add(1).cast()))
    }
}

/// A `char *` that receives text; another argument gives its size.
#[repr(transparent)]
pub(super) struct Buffer(*mut c_char);

impl Argument for Buffer {}

impl Buffer {
    /// NVML's way: writes nothing unless all of `text` and a NUL fit.
    pub(super) fn write_whole(&self, text: impl Display, size: u32) -> Status {
        let mut scratch = [0; 1024];
        let text = terminated(&mut scratch, text);
        if !self.0.is_null() && text.len() > size as usize {
            return Err(nvmlReturn_t::NVML_ERROR_INSUFFICIENT_SIZE.into());
        }
        self.copy(text, size as usize)
    }

    /// CUDA's way: cuts `text` to fit with its NUL.
    pub(super) fn write_cut(&self, text: impl Display, size: i32) -> Status {
        let mut scratch = [0; 1024];
        match usize::try_from(size) {
            Ok(size @ 1..) => {
                let room = size.min(scratch.len());
                self.copy(terminated(&mut scratch[..room], text), size)
            }
            _ => Err(Refusal::Invalid),
        }
    }

    /// `bytes` end in a NUL.
    fn copy(&self, mut bytes: &[u8], size: usize) -> Status {
        Out(self.0).check()?;
        if let Some(filler) = garble::filler() {
            // SAFETY: the size came with the pointer.
            unsafe { self.0.write_bytes(filler, size) };
            bytes = &bytes[..bytes.len() - 1];
        }
        // SAFETY: both callers keep `bytes` within the size that came with the pointer.
        unsafe { self.0.cast::<u8>().copy_from(bytes.as_ptr(), bytes.len()) };
        Ok(())
    }
}

/// A `const char *` argument.
#[repr(transparent)]
pub(super) struct Text(*const c_char);

impl Text {
    pub(super) fn bytes(&self) -> Status<&[u8]> {
        Out(self.0.cast_mut()).check()?;
        // SAFETY: the pointer is not null, so it leads to a C string.
        Ok(unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    pub(super) fn read(&self) -> Status<&str> {
        str::from_utf8(self.bytes()?).map_err(|_| Refusal::Invalid)
    }
}

/// `text` as a `char[N]` member, cut to fit.
pub(super) fn chars<const N: usize>(text: impl Display) -> [c_char; N] {
    let mut bytes = [0; N];
    let length = terminated(&mut bytes, text).len() - 1;
    bytes[length..].fill(garble::filler().unwrap_or(0));
    bytes.map(|byte| byte as c_char)
}

/// Formats into zeroed `space` without allocating, and returns what fitted with its NUL.
fn terminated(space: &mut [u8], text: impl Display) -> &[u8] {
    let room = space.len() - 1;
    let mut cursor = Cursor::new(&mut space[..room]);
    // The only possible error is a full buffer, and then the text is meant to be cut.
    let _ = write!(cursor, "{text}");
    let length = cursor.position() as usize;
    &space[..=length]
}
