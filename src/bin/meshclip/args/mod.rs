//! Groups of options that several commands share.

mod camera;
mod caps;
mod device;
mod plane;
mod region;
mod transform;
pub mod values;

pub use camera::CameraArgs;
pub use caps::CapArgs;
pub use device::DeviceArgs;
pub use plane::PlaneArg;
pub use region::{RegionArgs, oriented_box};
pub use transform::TransformArgs;
