//! What one device can do with another's memory.

use super::{Device, PeerAttribute};
use crate::base::Result;

impl Device {
    /// Whether this device can reach `peer`'s memory directly.
    #[doc(alias = "cuDeviceCanAccessPeer")]
    pub fn can_access_peer(&self, peer: &Self) -> Result<bool> {
        // SAFETY: the call writes one integer, and checks both handles.
        unsafe {
            read!(self.driver().raw(), 0, out => cuDeviceCanAccessPeer(out, self.raw(), peer.raw()))
        }
        .map(|can| can != 0)
    }

    /// One attribute of the link from this device to `peer`: a relative rank, or 1 or 0 for what
    /// is or is not supported. The driver refuses a device as its own peer, with
    /// [`NotFound`](crate::ErrorKind::NotFound).
    #[doc(alias = "cuDeviceGetP2PAttribute")]
    pub fn peer_attribute(&self, peer: &Self, attribute: PeerAttribute) -> Result<i32> {
        // SAFETY: the call writes one integer, and checks the attribute and both handles.
        unsafe {
            read!(self.driver().raw(), out => cuDeviceGetP2PAttribute(
                out, attribute, self.raw(), peer.raw()
            ))
        }
    }
}
