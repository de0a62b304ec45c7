//! A crop as the kernel sees it, and what it makes of a whole cluster.

use glam::Vec3;

use super::{Cloud, Crop, SplatError, Volume};
use crate::Bounds;
use crate::clip::{Sieve, Sifted};
use crate::geometry::LocalPlane;
use crate::gpu::{Commands, GpuError, Kernel, View, kernel};

pub(crate) static CLASSIFY: Kernel = kernel!("splat/classify", "band", "count", "side");

/// Mirrors `Rules` in `shaders/splat/classify.wgsl`.
#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Rules {
    test_count: u32,
    has_any: u32,
    shunned: u32,
    min_opacity: f32,
    max_size: f32,
    extent: f32,
    padding: [u32; 2],
}

/// Mirrors `Test` in `shaders/splat/classify.wgsl`.
#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Test {
    surface: [f32; 4],
    flags: u32,
    padding: [u32; 3],
}

const ALL: u32 = 1;
const ANY: u32 = 2;
const KILL: u32 = 4;
const SPHERE: u32 = 8;
const LAST: u32 = 16;

/// What the kernel reads of a splat: its centre, opacity, scale and unit rotation.
pub(super) type Shape = [f32; 11];

pub(super) fn shape(cloud: &Cloud, index: usize) -> Shape {
    let splat = cloud.layout.shape(cloud.record(index));
    let (center, scale, rotation) = (splat.center, splat.scale(), splat.unit_rotation());
    let [x, y, z, w] = rotation.to_array();
    [center.x, center.y, center.z, splat.opacity(), scale.x, scale.y, scale.z, x, y, z, w]
}

pub(super) struct Plan {
    rules: Rules,
    tests: Vec<Test>,
}

impl Plan {
    pub fn new(crop: &Crop) -> Result<Self, SplatError> {
        crop.validate()?;
        let mut tests = Vec::new();
        for (role, volumes) in [(ALL, &crop.all), (ANY, &crop.any), (KILL, &crop.kill)] {
            let test = |surface, flags| Test { surface, flags: role | flags, padding: [0; 3] };
            for volume in volumes {
                match volume {
                    Volume::Sphere { center, radius } => {
                        tests.push(test(center.extend(*radius).as_vec4().into(), SPHERE))
                    }
                    // All of space, as a plane that every point is above.
                    Volume::Region(region) if region.planes().is_empty() => tests.push(test([0.0, 0.0, 0.0, 1.0], 0)),
                    Volume::Region(region) => {
                        tests.extend(
                            region.planes().iter().map(|&plane| test(bytemuck::cast(LocalPlane::new(plane)), 0)),
                        );
                    }
                }
                tests.last_mut().expect("every volume has a test").flags |= LAST;
            }
        }
        let rules = Rules {
            test_count: tests.len() as u32,
            has_any: u32::from(!crop.any.is_empty()),
            shunned: if crop.is_inverted { ALL | ANY | KILL } else { KILL },
            min_opacity: crop.min_opacity,
            // A compiler may assume that no float is infinite.
            max_size: crop.max_size.min(f32::MAX),
            extent: crop.extent,
            padding: [0; 2],
        };
        Ok(Self { rules, tests })
    }

    /// Whether a splat's centre is all that decides.
    pub fn is_by_center(&self) -> bool {
        self.rules.min_opacity == 0.0 && self.rules.max_size == f32::MAX && self.rules.extent == 0.0
    }

    /// +1 if every splat with its centre in `bounds` is kept, -1 if none is, else 0.
    pub fn side_of_bounds(&self, bounds: &Bounds) -> i32 {
        // With sides as truth values, the least is "and", and the greatest "or".
        let (mut all, mut any, mut kill) = (1, 1 - 2 * self.rules.has_any as i32, -1);
        for volume in self.tests.split_inclusive(|test| test.flags & LAST != 0) {
            let side = volume.iter().map(|test| test.side_of_bounds(bounds)).fold(1, i32::min);
            match volume[0].flags & (ALL | ANY | KILL) {
                ALL => all = all.min(side),
                ANY => any = any.max(side),
                _ => kill = kill.max(side),
            }
        }
        let within = if self.rules.shunned == KILL { all.min(any) } else { -all.min(any) };
        within.min(-kill).min(self.is_by_center().into())
    }

    /// Records classify and compact. `shapes` is each window of the sieve, and the words in a shape.
    pub fn record(
        &self,
        commands: &mut Commands,
        sieve: &Sieve,
        shapes: (&[View], usize),
        wants_outside: bool,
    ) -> Result<Sifted, GpuError> {
        // A binding cannot be empty.
        let unread = [bytemuck::Zeroable::zeroed()];
        let tests = commands.table(if self.tests.is_empty() { &unread } else { &self.tests[..] })?;
        let rules = commands.table(&[self.rules])?;
        sieve.record(commands, &CLASSIFY, &[rules.view(), tests.view()], shapes, wants_outside)
    }
}

impl Test {
    /// +1 or -1 if every adapter must find all of `bounds` on that side, else 0.
    fn side_of_bounds(&self, bounds: &Bounds) -> i32 {
        if self.flags & SPHERE == 0 {
            return bytemuck::cast::<_, LocalPlane>(self.surface).side_of_bounds(bounds, 0.0);
        }
        let (center, radius) = (Vec3::from_slice(&self.surface), self.surface[3]);
        let (below, above) = (bounds.min - center, center - bounds.max);
        let (nearest, farthest) = (below.max(above).max(Vec3::ZERO).length(), below.min(above).length());
        // Far more than any adapter's rounding; the constant covers squares that are flushed to zero.
        let margin = 1e-5 * radius + 1e-18;
        i32::from(farthest < radius - margin) - i32::from(nearest > radius + margin)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::testing::{assert_layout, assert_portable, fields};

    #[test]
    fn the_kernel_is_portable_and_its_structs_and_flags_match() {
        assert_portable(CLASSIFY.source);
        assert_layout(CLASSIFY.source, "Test", fields!(Test: surface, flags));
        assert_layout(
            CLASSIFY.source,
            "Rules",
            fields!(Rules: test_count, has_any, shunned, min_opacity, max_size, extent),
        );
        for (name, value) in [("ALL", ALL), ("ANY", ANY), ("KILL", KILL), ("SPHERE", SPHERE), ("LAST", LAST)] {
            assert!(CLASSIFY.source.contains(&format!("const {name} = {value}u;")), "{name}");
        }
    }
}
