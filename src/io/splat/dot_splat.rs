//! `.splat`: no header, and for each splat six floats (centre, scale) and eight bytes (RGBA, rotation as `wxyz`).

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::packing::{color_of_constant, constant_of_color, logit_of_byte, packed, to_byte, unpack};
use super::{check_count, origin};
use crate::io::blocks::write_each;
use crate::io::{Cause, Sink, Source};
use crate::splat::{Cloud, Splat};

const SIZE: usize = 32;

/// Marks a cloud whose records end in this format's.
struct Origin;

pub(super) fn read(source: &mut Source) -> Result<Cloud, Cause> {
    // Any bytes at all would pass for splats.
    source.check_signature()?;
    let bytes = source.bytes()?;
    let (records, rest) = bytes.as_chunks::<SIZE>();
    if !rest.is_empty() {
        let (whole, more) = (records.len(), rest.len());
        return Err(Cause::Malformed(format!("it ends {more} bytes into splat {whole}, which takes {SIZE}")));
    }
    let fetch = |index: usize, packed: &mut [u8]| packed.copy_from_slice(&records[index]);
    let mut cloud = unpack((check_count(records.len())?, SIZE), 0, fetch, decode);
    cloud.origin = Some(Arc::new(Origin));
    Ok(cloud)
}

pub(super) fn write(cloud: &Cloud, sink: &mut Sink) -> Result<(), Cause> {
    let is_packed = origin::<Origin>(cloud).is_some() && !cloud.is_transformed;
    let record = |index| match is_packed {
        true => bytemuck::pod_read_unaligned(packed(cloud, index, SIZE)),
        false => encode(&cloud.splat(index)),
    };
    sink.file(|file| Ok(write_each(file, 0..cloud.len(), |index, bytes| bytes.extend_from_slice(&record(index)))?))
}

/// What any cloud may have that this format cannot hold.
pub(super) fn losses(cloud: &Cloud) -> Vec<String> {
    let is_clamped = |splat: Splat| (color_of_constant(splat.harmonics[0]) - 0.5).abs().max_element() > 0.51;
    let losses = [
        (cloud.degree() > 0, "view-dependent colour"),
        (cloud.splats().any(is_clamped), "colour outside 0 to 1"),
        (cloud.is_antialiased(), "the anti-aliasing flag"),
    ];
    losses.into_iter().filter(|&(is_lost, _)| is_lost).map(|(_, what)| what.into()).collect()
}

fn decode(record: &[u8]) -> Splat {
    let words = record.as_chunks::<4>().0;
    let [center, scale] = [0, 3].map(|first| Vec3::from([0, 1, 2].map(|axis| f32::from_le_bytes(words[first + axis]))));
    let [red, green, blue, alpha] = words[6];
    let [w, x, y, z] = words[7].map(|byte| f32::from(byte) / 128.0 - 1.0);
    let mut splat = Splat {
        center,
        // Only a scale's square matters, and zero has no logarithm.
        log_scale: scale.map(|scale| scale.abs().clamp(f32::MIN_POSITIVE, f32::MAX).ln()),
        rotation: Quat::from_xyzw(x, y, z, w),
        logit_opacity: logit_of_byte(alpha),
        ..Splat::default()
    };
    splat.harmonics[0] = constant_of_color(Vec3::from([red, green, blue].map(f32::from)) / 255.0);
    splat
}

fn encode(splat: &Splat) -> [u8; SIZE] {
    let floats = [splat.center, splat.scale()].map(|vector| vector.to_array().map(f32::to_le_bytes));
    let color = color_of_constant(splat.harmonics[0]).extend(splat.opacity()).to_array().map(|c| to_byte(255.0 * c));
    let [x, y, z, w] = splat.unit_rotation().to_array().map(|part| to_byte(128.0 * part + 128.0));
    let [[a, b, c], [d, e, f]] = floats;
    bytemuck::cast([a, b, c, d, e, f, color, [w, x, y, z]])
}
