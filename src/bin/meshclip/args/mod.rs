//! Groups of options that several commands share.

mod camera;
mod device;
mod placement;
mod region;
pub mod values;

pub use camera::CameraArgs;
pub use device::DeviceArgs;
pub use placement::{PlacementArgs, rotation};
pub use region::{PlaneArg, RegionArgs, oriented_box};
