//! The shapes themselves.

/// Calls a plain function of `nvml` with these arguments.
macro_rules! call_plain {
    ($nvml:expr, $function:ident($($argument:expr),*)) => {{
        use $crate::nvml::shapes;
        let _ = shapes::generated::Plain::$function;
        // SAFETY: the function takes one value through each pointer, and each argument is sound.
        unsafe { call!($nvml.raw(), $function($(shapes::Argument::into_c($argument)),*)) }
    }};
}

/// Calls `function(handle, arguments…)`.
macro_rules! command {
    ($handle:expr, $function:ident($($argument:expr),*)) => {
        call_plain!($crate::nvml::shapes::Handle::library($handle), $function($handle $(, $argument)*))
    };
}

/// Calls `function(handle, arguments…, &mut value)` and returns the value, which starts as `request`
/// or zeroed.
macro_rules! get {
    ($handle:expr, $function:ident($($argument:expr),*)) => {{
        let mut value = Default::default();
        command!($handle, $function($($argument,)* $crate::nvml::shapes::Out(&mut value))).map(|()| value)
    }};
    ($handle:expr, $function:ident($($argument:expr),*), $request:expr) => {{
        let mut value = $request;
        command!($handle, $function($($argument,)* &mut value)).map(|()| value)
    }};
}

/// Calls `function(handle, arguments…, &mut first, &mut second)` and returns both.
macro_rules! get_pair {
    ($handle:expr, $function:ident($($argument:expr),*)) => {{
        let mut first = Default::default();
        get!($handle, $function($($argument,)* $crate::nvml::shapes::Out(&mut first)))
            .map(|second| (first, second))
    }};
}

/// As `get!`, for a function of `nvml` that takes no handle.
macro_rules! get_system {
    ($nvml:expr, $function:ident($($argument:expr),*)) => {{
        let mut value = Default::default();
        call_plain!($nvml, $function($($argument,)* $crate::nvml::shapes::Out(&mut value))).map(|()| value)
    }};
}

/// Calls `function(handle, arguments…, buffer, length)` with room for `size` bytes, and returns the
/// text.
macro_rules! get_text {
    ($handle:expr, $function:ident($($argument:expr),*), $size:ident) => {{
        use $crate::nvml::shapes::{self, Handle};
        let _ = shapes::generated::Text::$function;
        // SAFETY: the function writes at most `length` bytes, and the other arguments are sound.
        unsafe {
            read_text!(Handle::library($handle).raw(), nvml_sys::$size, (buffer, length) =>
                $function(Handle::handle($handle), $(shapes::Argument::into_c($argument),)* buffer, length))
        }
    }};
}

/// Calls `function(handle, arguments…, &mut count, entries)` until the entries fit, and returns them.
/// The first call has `room` for that many.
macro_rules! get_list {
    ($handle:expr, $function:ident($($argument:expr),*), $room:expr) => {{
        use $crate::nvml::shapes::{self, Handle};
        let _ = shapes::generated::List::$function;
        // SAFETY: the function writes at most `count` entries, for which `list::read` has made room.
        $crate::nvml::list::read($room, &mut |count, entries| unsafe {
            call!(
                Handle::library($handle).raw(),
                $function(Handle::handle($handle), $(shapes::Argument::into_c($argument),)* count, entries)
            )
        })
    }};
}
