//! Poses a resident mesh for a cut.

use super::ClipError;
use super::gpu_mesh::{Resident, Store};
use crate::gpu::{Commands, Kernel, Limits, kernel};
use crate::mesh::runs;
use crate::{MeshError, Pose, Semantic};

pub(super) static POSE: Kernel = kernel!("pose");

/// Mirrors `Parameters` in `shaders/pose.wgsl`.
#[derive(Debug, Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Parameters {
    pub vertex_count: u32,
    pub stride: u32,
    pub source_start: u32,
    pub posed_start: u32,
    pub joint_count: u32,
    pub morph_count: u32,
    pub influence_count: u32,
}

/// A store with the mesh's triangles, whose vertices are the mesh's alone, each behind its posed position.
pub(super) fn posed_store(commands: &mut Commands, mesh: &Resident, pose: &Pose) -> Result<Store, ClipError> {
    let (layout, count) = (&mesh.root.layout, pose.joints.len());
    if let Some((vertex, joint)) = mesh.root.last_joint.filter(|&(_, joint)| (1..=joint as usize).contains(&count)) {
        return Err(MeshError::JointOutOfRange { vertex, joint, count }.into());
    }
    let morphs = pose.morphs(layout, Semantic::MorphPosition);
    let influences = if pose.joints.is_empty() { &[][..] } else { &layout.influences };
    let morph_fields = morphs.iter().map(|&(at, weight)| [at as u32, weight.to_bits()]);
    // Neither binding may be empty.
    let fields: Vec<[u32; 2]> =
        morph_fields.chain(influences.iter().map(|pair| pair.map(|at| at as u32))).chain([[0; 2]]).collect();
    let fields = commands.table(&fields)?;
    let joints = commands.table(if count == 0 { &[glam::Mat4::IDENTITY] } else { &pose.joints[..] })?;

    let (stride, limits) = (layout.words, commands.gpu.limits);
    let posed = commands.gpu.scratch("posed vertices", mesh.vertices.len() * (stride + 3))?.into_buffer();
    for block in runs(0..mesh.vertices.len(), ((limits.binding - Limits::ALIGNMENT) / (stride + 3)).min(limits.threads))
    {
        let (source, source_start) =
            mesh.store.vertices.window(stride * (mesh.vertices.start + block.start), stride * block.len());
        let (target, posed_start) = posed.window((stride + 3) * block.start, (stride + 3) * block.len());
        let parameters = Parameters {
            vertex_count: block.len() as u32,
            stride: stride as u32,
            source_start,
            posed_start,
            joint_count: count as u32,
            morph_count: morphs.len() as u32,
            influence_count: influences.len() as u32,
        };
        let parameters = commands.table(&[parameters])?;
        commands.dispatch(&POSE, &[parameters.view(), joints.view(), fields.view(), source, target], block.len())?;
    }
    Ok(Store { vertices: posed, stride: stride + 3, vertex_count: mesh.vertices.len(), ..mesh.store.clone() })
}
