//! Accessors: typed arrays within buffer views.

use std::borrow::Cow;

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
    pub fn of(item: &Item) -> Result<Self, Cause> {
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
    pub fn row_size(&self) -> usize {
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
    pub fn packed(&self) -> Vec<u8> {
        self.gather(None, |[byte]| byte)
    }

    pub fn stored(&self) -> Stored {
        Stored { json: self.item.without(&["bufferView", "byteOffset", "sparse"]), bytes: self.packed().into() }
    }
}
