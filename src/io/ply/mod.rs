//! PLY: tables of typed properties, as text or in either byte order.

mod assemble;
mod binary;
mod columns;
pub(super) mod header;
mod layout;
mod look;
pub(super) mod table;
mod text;
mod write;

use std::io::{BufReader, Read};

use header::{Encoding, Header};
use table::Table;
pub(super) use write::write;

use super::{Cause, Source};
use crate::scene::Scene;

/// The bytes that may follow binary records without counting as data.
pub(super) const LINE_BREAK: u64 = 2;

pub(super) fn read(source: &mut Source) -> Result<Scene, Cause> {
    let (reader, header) = open(source)?;
    let tables = tables(reader, &header, source)?;
    assemble::assemble(&header, tables, source)
}

/// The header, and a reader at the first record.
pub(super) fn open(source: &Source) -> Result<(impl Read + use<>, Header), Cause> {
    let (file, length) = source.open()?;
    let mut reader = BufReader::new(file);
    Header::read(&mut reader, length).map(|header| (reader, header))
}

/// Reads all the records that follow `header`.
pub(super) fn tables(reader: impl Read, header: &Header, source: &mut Source) -> Result<Vec<Table>, Cause> {
    let (tables, has_more) = match header.encoding {
        Encoding::Text => text::read(source, header)?,
        _ => binary::read(reader, header)?,
    };
    report_rest(has_more, source);
    Ok(tables)
}

pub(super) fn report_rest(has_more: bool, source: &mut Source) {
    if has_more {
        source.notice("it holds more than its header declares; the rest was ignored");
    }
}
