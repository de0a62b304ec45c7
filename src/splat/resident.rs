//! A cloud that is sorted and uploaded once, and cropped each frame with no readback.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec3;

use super::cloud::{is_placed, percentile_bounds};
use super::plan::{Plan, Shape, shape};
use super::{Cloud, Crop, SplatError};
use crate::clip::Sieve;
use crate::gpu::{Buffer, Commands, Gpu, GpuError, View};
use crate::mesh::{ClusterTree, morton_order, runs};
use crate::{Bounds, Camera, Clipper};

const SHAPE_WORDS: usize = size_of::<Shape>() / 4;

/// What a crop needs of a cloud, on the GPU, in Morton order and under a tree of bounds. Cheap to clone.
///
/// Its leaves and crops number the splats in that order, so a renderer uploads its own data as
/// `cloud.select(gpu_cloud.order())`.
#[derive(Debug, Clone)]
pub struct GpuCloud(Arc<Resident>);

#[derive(Debug)]
struct Resident {
    gpu: Arc<Gpu>,
    order: Vec<u32>,
    tree: ClusterTree,
    /// Each fits one binding, and all but the last hold `window` splats.
    shapes: Vec<Buffer>,
    window: usize,
}

/// Consecutive splats of a [`GpuCloud`] that lie close together.
#[derive(Debug, Clone, PartialEq)]
pub struct Leaf {
    /// At most [`GpuCloud::LEAF_SIZE`].
    pub splats: Range<u32>,
    /// The box around their centres.
    pub bounds: Bounds,
}

/// The splats that a crop keeps, on the GPU. Hold it until the commands that use its buffers are submitted.
#[derive(Debug, Clone)]
pub struct GpuCrop {
    indices: Buffer,
    /// At least the number of indices.
    capacity: usize,
    arguments: Buffer,
}

impl GpuCloud {
    /// The splats in every leaf but the last.
    pub const LEAF_SIZE: usize = 256;

    /// For each of its splats, the index in the cloud that was uploaded. Those with no finite centre are left out.
    pub fn order(&self) -> &[u32] {
        &self.0.order
    }

    /// Its leaves, in order.
    pub fn leaves(&self) -> Vec<Leaf> {
        let mut leaves = Vec::new();
        self.0.tree.walk((), &mut |cluster, ()| {
            let splats = cluster.items.start as u32..cluster.items.end as u32;
            leaves.extend(cluster.is_leaf.then_some(Leaf { splats, bounds: *cluster.bounds }));
            Some(())
        });
        leaves
    }

    /// Its leaves, by the depth of their middles for `camera`, the farthest first.
    pub fn leaves_back_to_front(&self, camera: &Camera) -> Vec<Leaf> {
        let depth = |leaf: &Leaf| (camera.target - camera.eye).dot(leaf.bounds.center().as_dvec3());
        let mut leaves = self.leaves();
        leaves.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
        leaves
    }

    /// Whole clusters are kept or dropped by their bounds, and the kernel classifies the rest.
    fn record(&self, commands: &mut Commands, plan: &Plan) -> Result<GpuCrop, GpuError> {
        let Resident { order, tree, shapes, window, .. } = &*self.0;
        let mut kept: Vec<(Range<usize>, bool)> = Vec::new();
        tree.walk((), &mut |cluster, ()| {
            let side = plan.side_of_bounds(cluster.bounds);
            match kept.last_mut() {
                _ if side < 0 => {}
                _ if side == 0 && !cluster.is_leaf => return Some(()),
                Some((last, is_inside)) if (last.end, *is_inside) == (cluster.items.start, side > 0) => {
                    last.end = cluster.items.end;
                }
                _ => kept.push((cluster.items, side > 0)),
            }
            None
        });
        let capacity = kept.iter().map(|(splats, _)| splats.len()).sum::<usize>().max(1);
        let mut sieve = Sieve::new(*window);
        kept.into_iter().for_each(|(splats, is_inside)| sieve.add(splats, is_inside));

        let windows = shapes.iter().zip(runs(0..order.len(), *window));
        let windows: Vec<View> = windows.map(|(buffer, splats)| buffer.view(0..SHAPE_WORDS * splats.len())).collect();
        let sifted = plan.record(commands, &sieve, (&windows, SHAPE_WORDS), false)?;
        let arguments = commands.gpu.reused_buffer("splat draw", Gpu::STORAGE | wgpu::BufferUsages::INDIRECT, 4)?;
        commands.write(&arguments, 0, &[&[GpuCrop::VERTICES, 0, 0, 0]])?;
        commands.copy(View { len: 1, ..sifted.totals() }, &arguments, 1);
        Ok(GpuCrop { indices: sifted.ids, capacity, arguments })
    }
}

impl GpuCrop {
    /// The vertices that each instance draws: a quad, as a triangle strip.
    pub const VERTICES: u32 = 4;

    /// The kept splats' numbers as `u32`, rising, to bind as storage or as an instance buffer. Only as many are
    /// meaningful as [`Self::arguments`] has instances.
    pub fn indices(&self) -> wgpu::BufferSlice<'_> {
        self.indices.view(0..self.capacity).slice()
    }

    /// For `draw_indirect` at offset 0: [`Self::VERTICES`] vertices, and an instance for each kept splat.
    pub fn arguments(&self) -> &wgpu::Buffer {
        self.arguments.raw()
    }
}

impl Clipper {
    /// Sorts and uploads a cloud, to crop it many times.
    ///
    /// Only a crop's index list must fit one binding, which allows 33 million splats at WebGPU's default limits.
    pub fn upload_cloud(&self, cloud: &Cloud) -> Result<GpuCloud, SplatError> {
        let gpu = self.gpu.clone();
        let capacity = Sieve::capacity(&gpu.limits);
        if cloud.len() > capacity {
            let (bytes, limit) = (4 * cloud.len() as u64, 4 * capacity as u64);
            return Err(GpuError::TooLarge { what: "the cloud's index list", bytes, limit }.into());
        }
        // Records are wide, so they are read once and in their own order.
        let unsorted = Cloud::map(0..cloud.len(), |index| shape(cloud, index));
        let centers = Cloud::map(0..cloud.len(), |index| Vec3::from_slice(&unsorted[index]));
        let mut order = morton_order(0..centers.len(), percentile_bounds(&centers), |index| centers[index]);
        order.retain(|&index| is_placed(centers[index as usize]));
        let bounds_of =
            |splats: Range<usize>| Bounds::around(order[splats].iter().map(|&index| centers[index as usize]));
        let tree = ClusterTree::new(0..order.len(), GpuCloud::LEAF_SIZE, bounds_of);

        // Whole leaves, so that no window splits a group.
        let window = (gpu.limits.binding / SHAPE_WORDS / GpuCloud::LEAF_SIZE).clamp(1, 4096) * GpuCloud::LEAF_SIZE;
        let upload = |splats: Range<usize>| {
            let shapes = Cloud::map(splats, |number| unsorted[order[number] as usize]);
            let buffer = gpu.exact_buffer("splat shapes", Gpu::STORAGE, SHAPE_WORDS * shapes.len())?;
            gpu.submit(|commands| commands.write(&buffer, 0, &[bytemuck::cast_slice(&shapes)])).map(|()| buffer)
        };
        let shapes = runs(0..order.len(), window).map(upload).collect::<Result<_, _>>()?;
        Ok(GpuCloud(Arc::new(Resident { gpu, order, tree, shapes, window })))
    }

    /// Submits a crop and returns at once. Whatever is submitted to the same queue afterwards can draw it.
    pub fn start_crop(&self, cloud: &GpuCloud, crop: &Crop) -> Result<GpuCrop, SplatError> {
        let plan = self.plan(cloud, crop)?;
        Ok(self.gpu.submit(|commands| cloud.record(commands, &plan))?)
    }

    /// Records a crop into the host's encoder, whose later passes can draw it.
    pub fn record_crop(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        cloud: &GpuCloud,
        crop: &Crop,
    ) -> Result<GpuCrop, SplatError> {
        let plan = self.plan(cloud, crop)?;
        Ok(self.gpu.record(encoder, |commands| cloud.record(commands, &plan))?)
    }

    /// Waits for a crop that has been submitted, and brings its indices to host memory.
    pub fn read_crop(&self, crop: &GpuCrop) -> Result<Vec<u32>, GpuError> {
        let (arguments, indices) = self.gpu.submit(|commands| {
            let arguments = commands.read("crop totals readback", crop.arguments.view(0..4))?;
            Ok::<_, GpuError>((arguments, commands.read("crop readback", crop.indices.view(0..crop.capacity))?))
        })?;
        let count = self.gpu.block_on(arguments.arrived())?.words()[1] as usize;
        Ok(self.gpu.block_on(indices.arrived())?.words().iter().copied().take(count).collect())
    }

    fn plan(&self, cloud: &GpuCloud, crop: &Crop) -> Result<Plan, SplatError> {
        if Arc::ptr_eq(&self.gpu, &cloud.0.gpu) { Plan::new(crop) } else { Err(SplatError::ForeignCloud) }
    }
}
