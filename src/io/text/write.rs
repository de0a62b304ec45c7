//! Names and numbers as a text format can hold them.

/// `name`, made unable to end its line or to continue it.
pub(in crate::io) fn within_line(name: &str) -> String {
    let name = name.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), "_");
    name.trim().strip_suffix('\\').map_or_else(|| name.trim().into(), |start| format!("{start}_"))
}

/// Hands out names that differ from each other, changing only those that were taken.
#[derive(Default)]
pub(in crate::io) struct UniqueNames(foldhash::HashMap<String, usize>);

impl UniqueNames {
    pub fn take(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.0.contains_key(&name) {
            let uses = self.0.entry(wanted.into()).and_modify(|uses| *uses += 1).or_default();
            name = format!("{wanted}_{uses}");
        }
        self.0.insert(name.clone(), 1);
        name
    }
}

/// Appends a blank and the shortest decimal that reads back as `number`.
pub(in crate::io) fn push_number(text: &mut Vec<u8>, number: impl zmij::Float) {
    let mut buffer = zmij::Buffer::new();
    let digits = buffer.format(number);
    text.push(b' ');
    text.extend_from_slice(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
}
