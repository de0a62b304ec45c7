//! A backslash at the end of a line continues it, unless the line has a comment.

use crate::io::text::{self, Words};

/// The end of a line in `text` that is surely not continued, or else the end of `text`.
pub(super) fn boundary(text: &[u8]) -> usize {
    let line = text::lines(text).find(|Words(line)| !line.trim_ascii_end().ends_with(b"\\"));
    line.map_or(text.len(), |Words(line)| text::offset(text, line) + line.len())
}

/// Blanks out each backslash that continues a line, and the break after it.
pub(super) fn join_continued(text: &mut [u8]) -> &[u8] {
    let mut start = if text.contains(&b'\\') { 0 } else { text.len() };
    while start < text.len() {
        let end = start + text::line_end(&text[start..]);
        let next = text.len().min(end + if text[end..].starts_with(b"\r\n") { 2 } else { 1 });
        let line = text[start..end].trim_ascii_end();
        if line.ends_with(b"\\") && !line.contains(&b'#') {
            let backslash = start + line.len() - 1;
            text[backslash..next].fill(b' ');
        }
        start = next;
    }
    text
}
