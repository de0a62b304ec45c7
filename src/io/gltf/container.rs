//! The GLB container: a header, a chunk of JSON and a chunk of bytes.

use std::io::Write;

use crate::io::Cause;

const MAGIC: &[u8; 4] = b"glTF";
const JSON: &[u8; 4] = b"JSON";
const BINARY: &[u8; 4] = b"BIN\0";

/// The JSON of a `.gltf` or `.glb` file, and the binary chunk if there is one.
pub(super) fn split(file: &[u8]) -> Result<(&[u8], Option<&[u8]>), Cause> {
    if !file.starts_with(MAGIC) {
        return Ok((file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file), None));
    }
    let cut_short = |what: &str| Cause::Malformed(format!("it ends at byte {}, within {what}", file.len()));
    let word = |at: usize| Some(u32::from_le_bytes(*file.get(at..)?.first_chunk()?) as usize);
    let (version, length) = word(4).zip(word(8)).ok_or_else(|| cut_short("its header"))?;
    if version != 2 {
        return Err(unsupported_version(&version.to_string()));
    } else if length > file.len() {
        return Err(cut_short(&format!("the {length} bytes that its header claims")));
    }
    let (mut json, mut binary, mut at) = (None, None, 12);
    while at + 8 <= length {
        let chunk = word(at).and_then(|size| file[at + 8..].get(..size));
        let chunk = chunk.ok_or_else(|| cut_short(&format!("the chunk at byte {at}")))?;
        match &file[at + 4..at + 8] {
            kind if kind == JSON => json = json.or(Some(chunk)),
            kind if kind == BINARY => binary = binary.or(Some(chunk)),
            _ => {}
        }
        at += 8 + chunk.len();
    }
    let mut json = json.ok_or_else(|| Cause::Malformed("it has no JSON chunk".into()))?;
    // The padding should be spaces, but some exporters use zeros.
    while let [text @ .., 0] = json {
        json = text;
    }
    Ok((json, binary))
}

pub(super) fn unsupported_version(version: &str) -> Cause {
    Cause::Unsupported(format!("it is glTF version {version}, and only 2.0 is read; convert it to glTF 2.0"))
}

/// Writes all of a GLB up to its `binary` bytes, a multiple of four, which the caller writes next.
pub(super) fn write_start(file: &mut impl Write, mut json: Vec<u8>, binary: usize) -> Result<(), Cause> {
    json.resize(json.len().next_multiple_of(4), b' ');
    let length = 20 + json.len() + if binary > 0 { 8 + binary } else { 0 };
    let length = u32::try_from(length)
        .map_err(|_| Cause::Unsupported(format!("it would be {length} bytes, but GLB ends at 4 GiB; write .gltf")))?;
    let start = [*MAGIC, 2_u32.to_le_bytes(), length.to_le_bytes(), (json.len() as u32).to_le_bytes(), *JSON];
    file.write_all(start.as_flattened())?;
    file.write_all(&json)?;
    if binary > 0 {
        file.write_all([(binary as u32).to_le_bytes(), *BINARY].as_flattened())?;
    }
    Ok(())
}
