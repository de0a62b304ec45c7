//! Primitives compressed with Draco.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder, PointIndex};

use super::accessor::{Accessor, Component};
use super::data::Data;
use super::json::Item;
use crate::io::Cause;

/// One decoded primitive.
pub(super) struct Draco<'a> {
    mesh: draco_core::Mesh,
    /// Draco's id for each attribute that it holds.
    ids: Item<'a>,
}

impl<'a> Draco<'a> {
    pub fn decode(extension: &Item<'a>, data: &Data) -> Result<Self, Cause> {
        let left = data.budget.left() as u64;
        // The decoder's tables take about this many bytes for each face or point.
        let most = left / 64;
        let limits = DecodeLimits::default().with_max_points(most).with_max_faces(most).with_max_decoded_bytes(left);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(&data.view(extension)?.bytes).with_limits(limits), &mut mesh)
            .map_err(|error| extension.error(format_args!("cannot be decompressed ({error})")))?;
        Ok(Self { mesh, ids: extension.required_child("attributes")? })
    }

    /// Three for each triangle, or `None` for a cloud of points.
    pub fn indices(&self) -> Option<Vec<u32>> {
        (self.mesh.num_faces() > 0).then(|| self.mesh.faces().as_flattened().iter().map(|point| point.0).collect())
    }

    /// The attribute called `name`, which `item` describes, unless it is stored uncompressed.
    pub fn accessor<'b>(&self, name: &str, item: &Item<'b>) -> Result<Option<Accessor<'b>>, Cause> {
        let Some(id) = self.ids.size(name)? else { return Ok(None) };
        let fault = || self.ids.error(format_args!("lists {name}, which the compressed data does not hold in full"));
        let attribute = self.mesh.attribute_by_unique_id(id as u32).ok_or_else(fault)?;
        let component = match attribute.data_type() {
            DataType::Int8 => Component::I8,
            DataType::Uint8 => Component::U8,
            DataType::Int16 => Component::I16,
            DataType::Uint16 => Component::U16,
            DataType::Int32 | DataType::Uint32 => Component::U32,
            DataType::Float32 => Component::F32,
            _ => return Err(fault()),
        };
        let (width, count) = (usize::from(attribute.num_components()), self.mesh.num_points());
        let (size, mut bytes) = (width * component.size(), Vec::new());
        for point in 0..count as u32 {
            let start =
                (attribute.mapped_index(PointIndex(point)).0 as usize).saturating_mul(attribute.byte_stride() as usize);
            let row = attribute.buffer().data().get(start..).and_then(|rest| rest.get(..size));
            bytes.extend_from_slice(row.ok_or_else(fault)?);
        }
        Ok(Some(Accessor { item: item.clone(), component, width, count, stride: size, bytes: bytes.into() }))
    }
}
