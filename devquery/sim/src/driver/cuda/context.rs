//! Contexts, each thread's stack of them, and the memory that one sees.

use std::{
    ffi::c_void,
    sync::{Mutex, MutexGuard, PoisonError},
    thread::{self, ThreadId},
};

use super::{device::attribute, prelude::*};

/// Parameters that are not read.
type Ignored = *const c_void;

/// A `CUcontext`: the client's number in the high half, and a position in its list in the low.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
struct Handle(usize);

plain_arguments!(Ignored, Handle);

const NO_CONTEXT: Handle = Handle(0);
const INVALID_CONTEXT: Refusal = Refusal::Code(CUresult::CUDA_ERROR_INVALID_CONTEXT.0);

/// The contexts of one process.
#[derive(Default)]
pub(super) struct Contexts(Mutex<Table>);

#[derive(Default)]
struct Table {
    contexts: Vec<Context>,
    /// Every thread's stack, with the current context last.
    pushed: Vec<(ThreadId, Handle)>,
}

struct Context {
    handle: Handle,
    device: Ordinal,
    is_primary: bool,
    flags: c_uint,
    /// It exists while this is not 0.
    references: u32,
}

/// Refuses before `cuInit`.
fn table(sim: &Machine) -> Status<MutexGuard<'static, Table>> {
    sim.cuda.order()?;
    Ok(sim.cuda.contexts.0.lock().unwrap_or_else(PoisonError::into_inner))
}

impl Table {
    fn add(&mut self, sim: &Machine, device: Ordinal, is_primary: bool) -> usize {
        let position = self.contexts.len();
        let handle = Handle(sim.client.number << 32 | position);
        self.contexts.push(Context { handle, device, is_primary, flags: 0, references: 0 });
        position
    }

    fn primary(&mut self, sim: &Machine, device: Ordinal) -> Status<&mut Context> {
        device.device(sim)?;
        let known = self.contexts.iter().position(|it| it.is_primary && it.device == device);
        let position = known.unwrap_or_else(|| self.add(sim, device, true));
        Ok(&mut self.contexts[position])
    }

    fn live(&self, handle: Handle) -> Status<&Context> {
        let is_it = |context: &&Context| context.handle == handle && context.references > 0;
        self.contexts.iter().find(is_it).ok_or(INVALID_CONTEXT)
    }

    fn push(&mut self, handle: Handle) -> Status {
        self.live(handle)?;
        self.pushed.push((thread::current().id(), handle));
        Ok(())
    }

    /// The position in `pushed` of this thread's current context.
    fn top(&self) -> Option<usize> {
        self.pushed.iter().rposition(|&(thread, _)| thread == thread::current().id())
    }

    fn current(&self) -> Handle {
        self.top().map_or(NO_CONTEXT, |top| self.pushed[top].1)
    }
}

impl Context {
    /// The prohibited compute mode refuses a new context.
    fn retain(&mut self, sim: &Machine) -> Status<Handle> {
        let mode =
            attribute(sim, self.device, CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_MODE)?;
        if self.references == 0
            && mode.cast_unsigned() == CUcomputemode::CU_COMPUTEMODE_PROHIBITED.0
        {
            return Err(CUresult::CUDA_ERROR_UNKNOWN.into());
        }
        self.references += 1;
        Ok(self.handle)
    }
}

exports! {
    fn cuDevicePrimaryCtxRetain(sim, context: Out<Handle>, device: Ordinal) -> Status {
        let mut table = table(sim)?;
        context.check()?;
        context.write(table.primary(sim, device)?.retain(sim)?)
    }

    #[since(11000)]
    fn cuDevicePrimaryCtxRelease_v2(sim, device: Ordinal) -> Status {
        let mut table = table(sim)?;
        let primary = table.primary(sim, device)?;
        primary.references = primary.references.checked_sub(1).ok_or(INVALID_CONTEXT)?;
        Ok(())
    }

    #[since(11000)]
    fn cuDevicePrimaryCtxSetFlags_v2(sim, device: Ordinal, flags: c_uint) -> Status {
        let mut table = table(sim)?;
        let primary = table.primary(sim, device)?;
        if flags & !CUctx_flags::CU_CTX_FLAGS_MASK.0 != 0 {
            return Err(Refusal::Invalid);
        }
        primary.flags = flags;
        Ok(())
    }

    fn cuDevicePrimaryCtxGetState(
        sim, device: Ordinal, flags: Out<c_uint>, active: Out<c_int>,
    ) -> Status {
        let mut table = table(sim)?;
        let primary = table.primary(sim, device)?;
        active.check()?;
        flags.write(primary.flags)?;
        active.write((primary.references > 0).into())
    }

    /// The new context becomes the thread's current one.
    fn cuCtxCreate(sim, context: Out<Handle>, _flags: c_uint, device: Ordinal) -> Status {
        let mut table = table(sim)?;
        context.check()?;
        let position = table.add(sim, device, false);
        let handle = table.contexts[position].retain(sim)?;
        table.push(handle)?;
        context.write(handle)
    }

    fn cuCtxCreate_v2(sim, context: Out<Handle>, flags: c_uint, device: Ordinal) -> Status {
        cuCtxCreate(sim, context, flags, device)
    }

    #[since(11040)]
    fn cuCtxCreate_v3(
        sim, context: Out<Handle>, _affinity: Ignored, _count: c_int,
        flags: c_uint, device: Ordinal,
    ) -> Status {
        cuCtxCreate(sim, context, flags, device)
    }

    #[since(12050)]
    fn cuCtxCreate_v4(
        sim, context: Out<Handle>, _parameters: Ignored, flags: c_uint, device: Ordinal,
    ) -> Status {
        cuCtxCreate(sim, context, flags, device)
    }

    fn cuCtxPushCurrent_v2(sim, context: Handle) -> Status {
        table(sim)?.push(context)
    }

    fn cuCtxPopCurrent_v2(sim, context: Out<Handle>) -> Status {
        let mut table = table(sim)?;
        let top = table.top().ok_or(INVALID_CONTEXT)?;
        let (_, popped) = table.pushed.remove(top);
        // Callers that do not want the handle pass null.
        context.write(popped).or(Ok(()))
    }

    fn cuCtxGetCurrent(sim, context: Out<Handle>) -> Status {
        context.write(table(sim)?.current())
    }

    /// A context takes no memory here, so as much is free as NVML says.
    fn cuMemGetInfo_v2(sim, free: Out<usize>, total: Out<usize>) -> Status {
        let table = table(sim)?;
        let device = table.live(table.current())?.device.device(sim)?;
        let size = device.cuda_memory_bytes;
        total.check()?;
        free.write(device.memory.map_or(size, |memory| memory.free_bytes().min(size)) as usize)?;
        total.write(size as usize)
    }
}
