//! Lays out the one buffer of a file being written, with its views and accessors.

use std::hash::BuildHasher;
use std::io::Write;

use serde_json::{Value, json};

use super::accessor::Component;
use super::json::{object, set, set_array};
use crate::scene::{Document, Properties, push};
use crate::{Attribute, Scalar};

/// What the data of an accessor is for, which decides its view's target and its alignment.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Usage {
    Indices = 34963,
    Vertices = 34962,
    Other = 0,
}

/// Bytes, padded with zeros to whole words.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Chunk {
    words: Vec<u32>,
    length: usize,
}

impl Chunk {
    pub fn copied<T: bytemuck::Pod>(values: &[T]) -> Self {
        let length = size_of_val(values);
        let mut words = vec![0; length.div_ceil(4)];
        bytemuck::cast_slice_mut(&mut words)[..length].copy_from_slice(bytemuck::cast_slice::<_, u8>(values));
        Self { words, length }
    }
}

impl From<Vec<u32>> for Chunk {
    fn from(words: Vec<u32>) -> Self {
        Self { length: 4 * words.len(), words }
    }
}

/// The description of `count` rows of `width` numbers.
pub(super) fn describe(component: Component, width: usize, count: usize) -> Properties {
    let kind = match width {
        1 => "SCALAR".into(),
        9 => "MAT3".into(),
        16 => "MAT4".into(),
        _ => format!("VEC{width}"),
    };
    object([("componentType", (component as u32).into()), ("count", count.into()), ("type", kind.into())])
}

/// The buffer so far.
pub(super) struct Pack<'a> {
    document: &'a Document,
    /// Whether the input's accessors and views must keep their indices.
    pinned: bool,
    chunks: Vec<Chunk>,
    length: usize,
    views: Vec<Option<Properties>>,
    /// Views of the input whose places are free, the lowest last.
    free_views: Vec<usize>,
    accessors: Vec<Option<Properties>>,
    /// By a hash of all that it holds, each accessor and its chunk, so that what the input shared stays shared.
    known: foldhash::HashMap<u64, (usize, usize)>,
}

impl<'a> Pack<'a> {
    pub fn new(document: &'a Document, pinned: bool) -> Self {
        let (chunks, views, free_views, accessors, known) = Default::default();
        let mut pack = Self { document, pinned, chunks, length: 0, views, free_views, accessors, known };
        if pinned {
            for view in &document.views {
                let placed = view.as_ref().map(|view| pack.place(view.json.clone(), Chunk::copied(&view.bytes)));
                pack.views.push(placed);
            }
            pack.free_views.extend((0..pack.views.len()).rev().filter(|&view| document.views[view].is_none()));
            pack.accessors.resize(document.accessors.len(), None);
            (0..document.accessors.len()).for_each(|index| _ = pack.carried(index));
        }
        pack
    }

    pub fn is_pinned(&self) -> bool {
        self.pinned
    }

    fn place(&mut self, mut view: Properties, chunk: Chunk) -> Properties {
        view.extend(object([
            ("buffer", 0.into()),
            ("byteOffset", self.length.into()),
            ("byteLength", chunk.length.into()),
        ]));
        self.length += 4 * chunk.words.len();
        self.chunks.push(chunk);
        view
    }

    /// Adds a buffer view.
    pub fn view(&mut self, view: Properties, chunk: Chunk) -> usize {
        let index = self.free_views.pop().unwrap_or_else(|| push(&mut self.views, None));
        self.views[index] = Some(self.place(view, chunk));
        index
    }

    /// The new index of an accessor that the document holds.
    pub fn carried(&mut self, index: usize) -> Option<usize> {
        let stored = self.document.accessors.get(index)?.as_ref()?;
        Some(self.accessor(stored.json.clone(), Chunk::copied(&stored.bytes), Usage::Other, Some(index)))
    }

    /// Adds an accessor. Where indices are pinned, it takes the place that it `had` in the input if that is free.
    pub fn accessor(&mut self, mut json: Properties, chunk: Chunk, usage: Usage, had: Option<usize>) -> usize {
        let had = had.filter(|_| self.pinned);
        let key = foldhash::quality::FixedState::default().hash_one((&json, &chunk, usage, had));
        if let Some(&(index, _)) = self.known.get(&key).filter(|(_, known)| self.chunks[*known] == chunk) {
            return index;
        }
        let mut view = Properties::new();
        set(&mut view, "target", (usage != Usage::Other).then_some(usage as u32));
        if usage == Usage::Vertices {
            let stride = json["count"].as_u64().and_then(|count| (chunk.length as u64).checked_div(count));
            set(&mut view, "byteStride", stride);
        }
        json.insert("bufferView".into(), self.view(view, chunk).into());
        let free = had.filter(|&had| matches!(self.accessors.get(had), Some(None)));
        let index = free.unwrap_or_else(|| push(&mut self.accessors, None));
        self.accessors[index] = Some(json);
        self.known.insert(key, (index, self.chunks.len() - 1));
        index
    }

    /// Adds rows of floats; `bounded` ones state their least and greatest values, as positions must.
    pub fn floats(&mut self, values: Vec<f32>, width: usize, usage: Usage, bounded: bool, had: Option<usize>) -> usize {
        let mut json = describe(Component::F32, width, values.len() / width);
        if bounded {
            let bounds = crate::Bounds::around(values.as_chunks::<3>().0.iter().copied());
            json.extend(object([("min", bounds.min.to_array().into()), ("max", bounds.max.to_array().into())]));
        }
        self.accessor(json, bytemuck::cast_vec(values).into(), usage, had)
    }

    /// Adds a column. glTF has no 32-bit integer attributes, so integers that 16 bits cannot hold become floats.
    pub fn column(&mut self, column: Attribute, usage: Usage, bounded: bool, had: Option<usize>) -> usize {
        let (Attribute { field, words }, width) = (&column, column.field.width);
        let short = match field.scalar {
            Scalar::F32 => return self.floats(bytemuck::cast_vec(column.words), width, usage, bounded, had),
            Scalar::U32 => words.iter().all(|&word| u16::try_from(word).is_ok()).then_some(Component::U16),
            Scalar::I32 => words.iter().all(|&word| i16::try_from(word as i32).is_ok()).then_some(Component::I16),
        };
        let Some(component) = short.filter(|_| width <= 4) else {
            let float = |&word: &u32| if field.scalar == Scalar::U32 { word as f32 } else { word as i32 as f32 };
            return self.floats(words.iter().map(float).collect(), width, usage, bounded, had);
        };
        // Each vertex starts at a multiple of four bytes.
        let padding = (usage == Usage::Vertices && width % 2 == 1).then_some(0);
        let shorts: Vec<u16> =
            words.chunks(width).flat_map(|row| row.iter().map(|&n| n as u16).chain(padding)).collect();
        self.accessor(describe(component, width, words.len() / width), Chunk::copied(&shorts), usage, had)
    }

    /// Lists the accessors and views in `json`. Places that must stay but are no longer used hold a zero.
    pub fn finish(mut self, json: &mut Properties) -> Buffer {
        let mut zero = None;
        if self.views.contains(&None) || self.accessors.contains(&None) {
            zero = Some(self.view(Properties::new(), vec![0].into()));
        }
        let zero_view = zero.and_then(|zero| self.views[zero].clone()).unwrap_or_default();
        let zero_accessor =
            json!({ "bufferView": zero, "componentType": Component::F32 as u32, "count": 1, "type": "SCALAR" });
        set_array(
            json,
            "accessors",
            self.accessors.into_iter().map(|it| it.map_or(zero_accessor.clone(), Value::from)).collect(),
        );
        set_array(
            json,
            "bufferViews",
            self.views.into_iter().map(|view| view.unwrap_or_else(|| zero_view.clone())).collect(),
        );
        Buffer { chunks: self.chunks, length: self.length }
    }
}

/// The finished buffer.
pub(super) struct Buffer {
    chunks: Vec<Chunk>,
    pub length: usize,
}

impl Buffer {
    pub fn write(&self, file: &mut impl Write) -> Result<(), crate::io::Cause> {
        Ok(self.chunks.iter().try_for_each(|chunk| file.write_all(bytemuck::cast_slice(&chunk.words)))?)
    }
}
