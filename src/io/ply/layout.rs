//! The properties of an element that is being written, and how to encode them.

use std::fmt::Write;

use super::header::Kind;
use crate::io::convention::{channel_to_byte, channel_to_file};
use crate::io::residual::{self, is_residual};
use crate::io::text::{UniqueNames, within_line};
use crate::{Attribute, Scalar, Semantic, Submesh};

/// Appends values of one vertex or triangle, which is part of this submesh.
type Encoder<'a> = Box<dyn Fn(usize, &Submesh, &mut Vec<u8>) + Sync + 'a>;

#[derive(Default)]
pub(super) struct Layout<'a> {
    /// Its lines of the header.
    pub declarations: String,
    encoders: Vec<Encoder<'a>>,
    names: UniqueNames,
}

impl<'a> Layout<'a> {
    pub fn encode(&self, row: usize, submesh: &Submesh, bytes: &mut Vec<u8>) {
        self.encoders.iter().for_each(|encode| encode(row, submesh, bytes));
    }

    /// Adds properties of one type, such as `float` or `list uchar int`.
    pub fn add(
        &mut self,
        kind: &str,
        names: impl IntoIterator<Item = impl AsRef<str>>,
        encode: impl Fn(usize, &Submesh, &mut Vec<u8>) + Sync + 'a,
    ) {
        for name in names {
            let word = within_line(name.as_ref()).replace(char::is_whitespace, "_");
            _ = writeln!(
                self.declarations,
                "property {kind} {}",
                self.names.take(if word.is_empty() { "_" } else { &word })
            );
        }
        self.encoders.push(Box::new(encode));
    }

    pub fn add_floats<const N: usize>(&mut self, names: [&str; N], rows: &'a [[f32; N]]) {
        self.add("float", names, |row, _, bytes| {
            bytes.extend_from_slice(rows[row].map(f32::to_le_bytes).as_flattened())
        });
    }

    /// Adds the colours among `columns`, or else white, times the `tints` of the materials.
    pub fn add_colors(&mut self, columns: &'a [Attribute], tints: &'a [[f32; 4]]) {
        let floats = |semantic| find(columns, &semantic).filter(|column| column.field.scalar == Scalar::F32);
        let (colors, lost) = (floats(Semantic::Color), floats(residual::semantic(Semantic::Color)));
        let has_alpha = tints.iter().any(|tint| tint[3] < 1.0) || colors.is_some_and(|colors| colors.field.width > 3);
        let names = &["red", "green", "blue", "alpha"][..3 + usize::from(has_alpha)];
        let cell =
            |column: Option<&Attribute>, row, channel| column?.row(row).get(channel).copied().map(f32::from_bits);
        self.add(if lost.is_some() { "float" } else { "uchar" }, names, move |row, submesh, bytes| {
            let tint = submesh.material.and_then(|material| tints.get(material as usize)).unwrap_or(&[1.0; 4]);
            for (channel, tint) in tint[..names.len()].iter().enumerate() {
                let value = cell(colors, row, channel).unwrap_or(1.0) * tint;
                if lost.is_some() {
                    let exact = channel_to_file(channel, value) + cell(lost, row, channel).unwrap_or(0.0);
                    bytes.extend(exact.to_le_bytes());
                } else {
                    bytes.push(channel_to_byte(channel, value));
                }
            }
        });
    }

    /// Adds the caller's own data among `columns`.
    pub fn add_named(&mut self, columns: &'a [Attribute]) {
        for data in columns.iter().filter(|data| !is_residual(&data.field.semantic)) {
            let (Semantic::Named(name), width) = (&data.field.semantic, data.field.width) else { continue };
            let steps = find(columns, &residual::semantic(name)).and_then(Attribute::rows::<i32, 1>);
            if let Some((near, steps)) = data.rows::<f32, 1>().zip(steps) {
                let double = |row: usize| residual::join(near[row][0], steps[row][0]);
                self.add("double", [name], move |row, _, bytes| bytes.extend(double(row).to_le_bytes()));
                continue;
            }
            let kind = match data.field.scalar {
                Scalar::F32 => Kind::F32,
                Scalar::U32 => Kind::U32,
                Scalar::I32 => Kind::I32,
            };
            let names = (0..width).map(|at| if width == 1 { name.clone() } else { format!("{name}_{at}") });
            self.add(kind.name(), names, |row, _, bytes| {
                data.row(row).iter().for_each(|word| bytes.extend(word.to_le_bytes()))
            });
        }
    }
}

fn find<'a>(columns: &'a [Attribute], semantic: &Semantic) -> Option<&'a Attribute> {
    columns.iter().find(|column| column.field.semantic == *semantic)
}
