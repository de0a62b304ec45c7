//! Parses text records into columns.

use std::ops::Range;

use super::header::{Element, Header, Kind};
use super::table::{Table, Values};
use crate::io::text::{self, Chunks, Fault, Words, quoted};
use crate::io::{Cause, Source};

/// Returns the tables, and whether data follows them.
pub(super) fn read(source: &Source, header: &Header) -> Result<(Vec<Table>, bool), Cause> {
    let mut chunks = Chunks::new(source, header.body.start, text::line_end)?;
    let mut starts = vec![0];
    for lines in chunks.map(|text, _| Ok(text::lines(text).count()))? {
        starts.push(starts[starts.len() - 1] + lines);
    }
    // A record ends its line, so only if there are as many of each does a chunk know which records it holds.
    let total = header.elements.iter().map(Element::records).sum();
    if starts.last() != Some(&total) {
        chunks.join();
        starts = vec![0, total];
    }

    let mut tables: Vec<Table> = header.elements.iter().map(|element| new_table(element, element.records())).collect();
    let mut has_more = false;
    for (parts, is_left) in chunks.map(|text, at| read_chunk(Words(text), header, starts[at]..starts[at + 1]))? {
        tables.iter_mut().zip(parts).for_each(|(table, part)| table.append(part));
        has_more |= is_left;
    }
    Ok((tables, has_more))
}

/// A part of each table, and whether text follows them. `records` count through all the elements.
fn read_chunk<'a>(
    mut words: Words<'a>,
    header: &Header,
    records: Range<usize>,
) -> Result<(Vec<Table>, bool), Fault<'a>> {
    let (mut parts, mut before) = (Vec::new(), 0);
    for element in &header.elements {
        let own = |record: usize| record.saturating_sub(before).min(element.records());
        parts.push(read_records(&mut words, element, own(records.start)..own(records.end))?);
        before += element.records();
    }
    Ok((parts, !words.is_done()))
}

fn new_table(element: &Element, count: usize) -> Table {
    // Surveys often declare `float` and then print all their digits.
    let is_coordinate = |name: &str| matches!(name, "x" | "y" | "z" | "X" | "Y" | "Z");
    Table::new(element, count, |property| property.kind == Kind::F64 || is_coordinate(&property.name))
}

fn read_records<'a>(words: &mut Words<'a>, element: &Element, records: Range<usize>) -> Result<Table, Fault<'a>> {
    let mut table = new_table(element, records.len());
    for record in records {
        if words.is_done() {
            return Err(Fault::new(words.0, format!("it ends before {} {record} of {}", element.name, element.count)));
        }
        for column in &mut table.columns {
            let length = if column.property.length.is_some() { integer(words, Kind::U32)? as usize } else { 1 };
            column.add_run(length, 1);
            for _ in 0..length {
                match (&mut column.values, column.property.kind) {
                    (Values::Doubles(doubles), _) => doubles.push(words.number()?),
                    (Values::Words(bits), Kind::F32) => bits.push((words.number()? as f32).to_bits()),
                    (Values::Words(bits), kind) => bits.push(integer(words, kind)?),
                }
            }
        }
        // A record that is too short has taken from the next line, so this catches it too.
        let rest = words.line().trim_ascii();
        if !rest.is_empty() && rest[0] != b'#' {
            let what = format!("{} {record} does not match the header: {} is left over", element.name, quoted(rest));
            return Err(Fault::new(rest, what));
        }
    }
    Ok(table)
}

/// Any value that fits a word is taken, since programs overrun `uchar` freely in text.
#[inline(always)]
fn integer<'a>(words: &mut Words<'a>, kind: Kind) -> Result<u32, Fault<'a>> {
    let mut start = *words;
    let whole = |number: f64| Some(number as i64).filter(|&whole| whole as f64 == number);
    let value = words.integer().map_or_else(|| words.number().map(whole), |integer| Ok(Some(integer)))?;
    let fit = |value: i64| match kind {
        Kind::U32 => u32::try_from(value).ok(),
        _ => i32::try_from(value).ok().map(i32::cast_unsigned),
    };
    value.and_then(fit).ok_or_else(|| {
        let word = start.word();
        Fault::new(word, format!("{} is not a whole number that fits `{}`", quoted(word), kind.name()))
    })
}
