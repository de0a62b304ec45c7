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

pub(super) fn read(source: &mut Source) -> Result<Scene, Cause> {
    let (file, length) = source.open()?;
    let mut reader = BufReader::new(file);
    let header = Header::read(&mut reader, length)?;
    let tables = tables(reader, &header, source)?;
    assemble::assemble(&header, tables, source)
}

/// Reads all the records that follow `header`.
pub(super) fn tables(mut reader: impl Read, header: &Header, source: &mut Source) -> Result<Vec<Table>, Cause> {
    let (tables, has_more) = if header.encoding == Encoding::Text {
        let mut body = Vec::new();
        reader.read_to_end(&mut body)?;
        text::read(&body, header)?
    } else {
        binary::read(reader, header)?
    };
    if has_more {
        source.notice("it holds more than its header declares; the rest was ignored");
    }
    Ok(tables)
}
