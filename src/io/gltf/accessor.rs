//! Accessors: typed arrays within buffer views.

use std::borrow::Cow;
use std::cell::Cell;

use super::buffers::{Budget, View};
use super::json::Item;
use crate::io::Cause;
use crate::scene::document::Stored;
use crate::{Attribute, Semantic};

/// The type of an accessor's numbers, with glTF's code for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Component {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    U32 = 5125,
    F32 = 5126,
}

impl Component {
    fn of(item: &Item) -> Result<Self, Cause> {
        let code = item.required_size("componentType")?;
        let all = [Self::I8, Self::U8, Self::I16, Self::U16, Self::U32, Self::F32];
        all.into_iter().find(|known| *known as usize == code).ok_or_else(|| item.missing("known componentType"))
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }
}

/// `count` rows of `width` numbers, `stride` bytes apart, all within `bytes`.
pub(super) struct Accessor<'a> {
    pub item: Item<'a>,
    pub component: Component,
    pub width: usize,
    pub count: usize,
    pub stride: usize,
    pub bytes: Cow<'a, [u8]>,
}

/// The rows to read: these, or all.
pub(super) type Rows<'a> = Option<&'a [u32]>;

impl Accessor<'_> {
    fn row_size(&self) -> usize {
        self.width * self.component.size()
    }

    fn gather<T, const N: usize>(&self, rows: Rows, decode: impl Fn([u8; N]) -> T) -> Vec<T> {
        if rows.is_none() && self.stride == self.row_size() {
            return self.bytes[..self.count * self.stride].as_chunks().0.iter().copied().map(decode).collect();
        }
        let count = rows.map_or(self.count, <[u32]>::len);
        let mut values = Vec::with_capacity(count * self.width);
        for row in (0..count).map(|at| rows.map_or(at, |rows| rows[at] as usize)) {
            let numbers = self.bytes[row * self.stride..][..self.row_size()].as_chunks().0;
            values.extend(numbers.iter().copied().map(&decode));
        }
        values
    }

    fn is_normalized(&self) -> bool {
        self.item.json.get("normalized").is_some_and(|flag| flag == true)
    }

    pub fn floats(&self, rows: Rows) -> Vec<f32> {
        self.scaled(rows, self.is_normalized())
    }

    /// Like [`Self::floats`] for values from -1 to 1, where integers are fractions even if not marked so.
    pub fn fractions(&self, rows: Rows) -> Vec<f32> {
        self.scaled(rows, true)
    }

    fn scaled(&self, rows: Rows, normalized: bool) -> Vec<f32> {
        let scale = |value: f32, max: f32| if normalized { (value / max).max(-1.0) } else { value };
        match self.component {
            Component::I8 => self.gather(rows, |bytes| scale(i8::from_le_bytes(bytes).into(), 127.0)),
            Component::U8 => self.gather(rows, |bytes| scale(u8::from_le_bytes(bytes).into(), 255.0)),
            Component::I16 => self.gather(rows, |bytes| scale(i16::from_le_bytes(bytes).into(), 32767.0)),
            Component::U16 => self.gather(rows, |bytes| scale(u16::from_le_bytes(bytes).into(), 65535.0)),
            Component::U32 => self.gather(rows, |bytes| u32::from_le_bytes(bytes) as f32),
            Component::F32 => self.gather(rows, f32::from_le_bytes),
        }
    }

    pub fn unsigned(&self, rows: Rows) -> Result<Vec<u32>, Cause> {
        match self.component {
            Component::U8 => Ok(self.gather(rows, |bytes| u8::from_le_bytes(bytes).into())),
            Component::U16 => Ok(self.gather(rows, |bytes| u16::from_le_bytes(bytes).into())),
            Component::U32 => Ok(self.gather(rows, u32::from_le_bytes)),
            _ => Err(self.item.error("is used for indices or joints, but does not hold unsigned integers")),
        }
    }

    /// A column in the type that `semantic` needs. Data of unknown meaning keeps its integers.
    pub fn column(&self, semantic: Semantic, rows: Rows) -> Result<Attribute, Cause> {
        use {Component::*, Semantic::*};
        Ok(match (&semantic, self.component, self.is_normalized()) {
            (Joints(_), ..) | (Named(_), U8 | U16 | U32, false) => {
                Attribute::new(semantic, self.width, self.unsigned(rows)?)
            }
            (Named(_), I8 | I16, false) => Attribute::new(
                semantic,
                self.width,
                self.floats(rows).into_iter().map(|n| n as i32).collect::<Vec<_>>(),
            ),
            (Normal | Tangent | Color | Weights(_), ..) => Attribute::new(semantic, self.width, self.fractions(rows)),
            _ => Attribute::new(semantic, self.width, self.floats(rows)),
        })
    }

    /// Fails unless each row has `width` numbers.
    pub fn with_width(self, width: usize) -> Result<Self, Cause> {
        if self.width != width {
            return Err(self.item.error(format_args!("has {} numbers a row where {width} are needed", self.width)));
        }
        Ok(self)
    }

    /// The rows with no gaps between them.
    fn packed(&self) -> Vec<u8> {
        self.gather(None, |[byte]| byte)
    }

    pub fn stored(&self) -> Stored {
        Stored { json: self.item.without(&["bufferView", "byteOffset", "sparse"]), bytes: self.packed().into() }
    }
}

/// All the binary data of a file.
pub(super) struct Data<'a> {
    pub views: Vec<View<'a>>,
    /// Each with whether anything that we understand reads it.
    pub accessors: Vec<(Item<'a>, Cell<bool>)>,
    pub budget: Budget,
}

impl Data<'_> {
    /// The buffer view that `item` names.
    pub fn view(&self, item: &Item) -> Result<&View<'_>, Cause> {
        let view = &self.views[item.required_index("bufferView", self.views.len())?];
        view.claimed.set(true);
        Ok(view)
    }

    /// The accessor that `owner` names under `key`, if it has such a property.
    pub fn optional(&self, owner: &Item, key: &str) -> Result<Option<Accessor<'_>>, Cause> {
        owner.index(key, self.accessors.len())?.map(|index| self.accessor(index)).transpose()
    }

    pub fn required(&self, owner: &Item, key: &str) -> Result<Accessor<'_>, Cause> {
        self.accessor(owner.required_index(key, self.accessors.len())?)
    }

    /// Marks an accessor as understood, with its view, and gives its description.
    pub fn claim(&self, index: usize) -> &Item<'_> {
        let (item, claimed) = &self.accessors[index];
        claimed.set(true);
        let _ = self.view(item);
        item
    }

    pub fn accessor(&self, index: usize) -> Result<Accessor<'_>, Cause> {
        let item = self.claim(index);
        let (component, count) = (Component::of(item)?, item.required_size("count")?);
        // Each column of a matrix is padded to four bytes.
        let matrix = |side: usize| side * (side * component.size()).next_multiple_of(4) / component.size();
        let width = match item.text("type")? {
            Some("SCALAR") => 1,
            Some("VEC2") => 2,
            Some("VEC3") => 3,
            Some("VEC4") => 4,
            Some("MAT2") => matrix(2),
            Some("MAT3") => matrix(3),
            Some("MAT4") => matrix(4),
            _ => return Err(item.missing("known type")),
        };
        let size = width * component.size();
        let mut accessor = if item.size("bufferView")?.is_some() {
            self.within_view(item, component, width, count)?
        } else {
            self.budget.spend(item, count, size)?;
            Accessor { item: item.clone(), component, width, count, stride: size, bytes: vec![0; count * size].into() }
        };
        if let Some(sparse) = item.child("sparse")? {
            self.substitute(&mut accessor, &sparse)?;
        }
        Ok(accessor)
    }

    fn within_view<'a>(
        &'a self,
        item: &Item<'a>,
        component: Component,
        width: usize,
        count: usize,
    ) -> Result<Accessor<'a>, Cause> {
        let (view, size) = (self.view(item)?, width * component.size());
        let stride = view.item.size("byteStride")?.filter(|&stride| stride > 0).unwrap_or(size);
        if stride < size {
            return Err(item.error(format_args!("has rows of {size} bytes, but they are only {stride} bytes apart")));
        }
        let length = count.checked_sub(1).map_or(0, |gaps| gaps.saturating_mul(stride).saturating_add(size));
        let bytes = view.bytes.get(item.size("byteOffset")?.unwrap_or(0)..).and_then(|rest| rest.get(..length));
        let fault =
            || item.error(format_args!("claims {count} rows, more than its view's {} bytes hold", view.bytes.len()));
        Ok(Accessor { item: item.clone(), component, width, count, stride, bytes: bytes.ok_or_else(fault)?.into() })
    }

    fn substitute(&self, accessor: &mut Accessor, sparse: &Item) -> Result<(), Cause> {
        let (count, size) = (sparse.required_size("count")?, accessor.row_size());
        let (indices, values) = (sparse.required_child("indices")?, sparse.required_child("values")?);
        self.budget.spend(sparse, accessor.count.saturating_add(count), size)?;
        let rows = self.within_view(&indices, Component::of(&indices)?, 1, count)?.unsigned(None)?;
        let values = self.within_view(&values, accessor.component, accessor.width, count)?.packed();
        let mut bytes = accessor.packed();
        for (row, value) in rows.into_iter().zip(values.chunks_exact(size)) {
            let place = bytes.chunks_exact_mut(size).nth(row as usize);
            place
                .ok_or_else(|| sparse.error(format_args!("replaces row {row} of {}", accessor.count)))?
                .copy_from_slice(value);
        }
        (accessor.bytes, accessor.stride) = (bytes.into(), size);
        Ok(())
    }
}
