//! Finds an accessor's bytes, and keeps track of what has been read.

use std::cell::Cell;

use super::accessor::{Accessor, Component};
use super::buffers::{Budget, View};
use super::json::Item;
use crate::io::Cause;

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
        _ = self.view(item);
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
