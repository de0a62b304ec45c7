//! An element's records, as columns.

use super::header::{Element, Kind, Property};

/// All the values of one property.
pub(in crate::io) struct Column {
    pub property: Property,
    pub values: Values,
    /// For a list: runs of records whose lists are equally long, each as that length and the number of records.
    pub runs: Vec<(usize, usize)>,
}

pub(in crate::io) enum Values {
    /// The bits of an `f32`, or of an integer widened to 32 bits.
    Words(Vec<u32>),
    Doubles(Vec<f64>),
}

impl Column {
    /// Notes that `records` more lists of this `length` were added.
    pub fn add_run(&mut self, length: usize, records: usize) {
        match self.runs.last_mut() {
            Some(last) if last.0 == length => last.1 += records,
            _ => self.runs.push((length, records)),
        }
    }

    /// The length of each record's list.
    pub fn lengths(&self) -> impl Iterator<Item = usize> + use<> {
        self.runs.clone().into_iter().flat_map(|(length, records)| std::iter::repeat_n(length, records))
    }

    #[inline]
    pub fn get(&self, at: usize) -> f64 {
        match (&self.values, self.property.kind) {
            (Values::Doubles(doubles), _) => doubles[at],
            (Values::Words(words), Kind::F32) => f32::from_bits(words[at]).into(),
            (Values::Words(words), Kind::U32) => words[at].into(),
            (Values::Words(words), _) => (words[at] as i32).into(),
        }
    }

    /// The values, if they are held as `f32`.
    pub fn floats(&self) -> Option<&[f32]> {
        match (&self.values, self.property.kind) {
            (Values::Words(words), Kind::F32) => Some(bytemuck::cast_slice(words)),
            _ => None,
        }
    }

    /// The values as indices, of which a negative or fractional one is out of any range.
    pub fn into_indices(self) -> Vec<u32> {
        let index = |value: f64| if f64::from(value as u32) == value { value as u32 } else { u32::MAX };
        match self.values {
            Values::Words(words) if self.property.kind.is_integer() => words,
            Values::Words(words) => words.into_iter().map(|bits| index(f32::from_bits(bits).into())).collect(),
            Values::Doubles(doubles) => doubles.into_iter().map(index).collect(),
        }
    }
}

pub(in crate::io) struct Table {
    pub name: String,
    pub count: usize,
    pub columns: Vec<Column>,
}

impl Table {
    /// An empty table, with room for `count` records if their lists are triangles.
    pub fn new(element: &Element, count: usize, is_double: impl Fn(&Property) -> bool) -> Self {
        let column = |property: &Property| {
            let room = count * if property.length.is_some() { 3 } else { 1 };
            let values = match is_double(property) {
                true => Values::Doubles(Vec::with_capacity(room)),
                false => Values::Words(Vec::with_capacity(room)),
            };
            Column { property: property.clone(), values, runs: Vec::new() }
        };
        Self { name: element.name.clone(), count, columns: element.properties.iter().map(column).collect() }
    }

    /// Adds the values of a later part of the same table.
    pub fn append(&mut self, part: Self) {
        for (column, more) in self.columns.iter_mut().zip(part.columns) {
            match (&mut column.values, more.values) {
                (Values::Words(words), Values::Words(more)) => words.extend(more),
                (Values::Doubles(doubles), Values::Doubles(more)) => doubles.extend(more),
                _ => unreachable!("the parts of a table have the same columns"),
            }
            more.runs.into_iter().for_each(|(length, records)| column.add_run(length, records));
        }
    }

    /// Takes out the columns of single values with these names, if it has them all.
    pub fn take<const N: usize>(&mut self, names: [&str; N]) -> Option<[Column; N]> {
        names.iter().all(|name| self.find(name, false).is_some()).then(|| {
            names.map(|name| self.columns.remove(self.find(name, false).expect("the names differ and were found")))
        })
    }

    /// Takes out the column of lists with one of these names.
    pub fn take_list(&mut self, names: &[&str]) -> Option<Column> {
        names.iter().find_map(|name| self.find(name, true)).map(|at| self.columns.remove(at))
    }

    fn find(&self, name: &str, is_list: bool) -> Option<usize> {
        let mut properties = self.columns.iter().map(|column| &column.property);
        properties.position(|property| property.name.eq_ignore_ascii_case(name) && property.length.is_some() == is_list)
    }
}
