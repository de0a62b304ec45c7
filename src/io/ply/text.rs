//! Parses text records into columns.

use super::header::{Element, Header, Kind};
use super::table::{Table, Values};
use crate::io::Cause;
use crate::io::text::{Fault, Words, quoted};

/// Returns the tables, and whether data follows them.
pub(super) fn read(body: &[u8], header: &Header) -> Result<(Vec<Table>, bool), Cause> {
    let mut words = Words(body.strip_suffix(&[0x1a]).unwrap_or(body));
    let tables = header.elements.iter().map(|element| read_table(&mut words, element));
    let tables = tables.collect::<Result<_, _>>().map_err(|fault| fault.locate(body, header.lines))?;
    Ok((tables, !words.is_done()))
}

fn read_table<'a>(words: &mut Words<'a>, element: &Element) -> Result<Table, Fault<'a>> {
    // Surveys often declare `float` and then print all their digits.
    let is_coordinate = |name: &str| matches!(name, "x" | "y" | "z" | "X" | "Y" | "Z");
    let mut table = Table::new(element, |property| property.kind == Kind::F64 || is_coordinate(&property.name));
    for record in 0..table.count {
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
#[inline]
fn integer<'a>(words: &mut Words<'a>, kind: Kind) -> Result<u32, Fault<'a>> {
    let mut start = *words;
    let value = words.integer().map_or_else(|| words.number(), |integer| Ok(integer as f64))?;
    let (word, back) = if kind == Kind::U32 {
        (value as u32, f64::from(value as u32))
    } else {
        (value as i32 as u32, f64::from(value as i32))
    };
    if back == value {
        return Ok(word);
    }
    let word = start.word();
    Err(Fault::new(word, format!("{} is not a whole number that fits `{}`", quoted(word), kind.name())))
}
