//! A model being written, with its side files and images.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use super::source::{file_name, is_relative};
use super::{Cause, Error, Notice, Output};
use crate::scene::Image;

/// What a format's writer writes to.
pub(super) struct Sink<'a> {
    output: &'a mut Output,
    path: &'a Path,
}

impl Sink<'_> {
    /// Runs a writer for the file at `path`.
    pub fn save(
        output: &mut Output,
        path: &Path,
        write: impl FnOnce(&mut Sink) -> Result<(), Cause>,
    ) -> Result<(), Error> {
        output.check(path)?;
        output.all_or_none(|output| write(&mut Sink { output, path })).map_err(|cause| cause.at(path))
    }

    /// Writes the model's own file. Call it last, so that it never appears before the files that it names.
    pub fn file(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> Result<(), Cause>) -> Result<(), Cause> {
        self.output.stage(self.path, write)
    }

    /// Writes a file beside the model, named after it, and returns that name.
    pub fn side_file(
        &mut self,
        extension: &str,
        write: impl FnOnce(&mut BufWriter<File>) -> Result<(), Cause>,
    ) -> Result<String, Cause> {
        let name = format!("{}.{extension}", plain_name(&self.path.file_stem().unwrap_or_default().to_string_lossy()));
        self.output.stage(&self.path.with_file_name(&name), write).map_err(|cause| cause.in_side_file(&name))?;
        Ok(name)
    }

    /// Returns a relative path, not yet escaped, that leads from the model to `image`.
    ///
    /// The image is copied beside the model unless it is already in reach, and never replaces another file.
    /// One that was missing keeps the reference that it had.
    pub fn image(&mut self, image: &Image) -> Result<String, Cause> {
        let as_given = image.name.replace('\\', "/");
        let is_plain = |part: &str| matches!(part, "." | "..") || part == plain_name(part);
        if image.bytes.is_empty() {
            return Ok(image.name.replace(char::is_control, "_"));
        } else if is_relative(&as_given) && as_given.split('/').all(is_plain) && self.holds(&as_given, image) {
            return Ok(as_given);
        }
        let name = plain_name(file_name(&as_given));
        let (stem, extension) = stem_and_extension(&name, &image.bytes);
        let names =
            (1..).map(|n| if n == 1 { format!("{stem}.{extension}") } else { format!("{stem}-{n}.{extension}") });
        for name in names {
            let path = self.path.with_file_name(&name);
            if self.output.occupant(&path).is_none() {
                let copy = |file: &mut BufWriter<File>| Ok(file.write_all(&image.bytes)?);
                self.output.stage(&path, copy).map_err(|cause| cause.in_side_file(&name))?;
                return Ok(name);
            } else if self.holds(&name, image) {
                return Ok(name);
            }
        }
        unreachable!("a folder holds finitely many files")
    }

    /// Tells the user something, such as what the format cannot hold.
    pub fn notice(&mut self, text: impl Into<String>) {
        self.output.notices.push(Notice { path: self.path.into(), text: text.into() });
    }

    fn holds(&self, reference: &str, image: &Image) -> bool {
        self.output.occupant(&self.path.with_file_name(reference)).is_some_and(|file| {
            fs::metadata(file).is_ok_and(|found| found.len() == image.bytes.len() as u64)
                && fs::read(file).is_ok_and(|bytes| *bytes == *image.bytes)
        })
    }
}

/// A file name that every system accepts, that is not hidden, and that no format takes for syntax.
fn plain_name(name: &str) -> String {
    let is_safe = |c: char| c.is_alphanumeric() || " ._-+(),@=".contains(c);
    let name: String = name.chars().map(|c| if is_safe(c) { c } else { '_' }).collect();
    let name = name.trim_matches([' ', '.']).trim_start_matches('-');
    if name.is_empty() { "unnamed".into() } else { name[..name.floor_char_boundary(200)].into() }
}

/// The extension is always an image's, so that a model cannot have us write a file that some program will run.
fn stem_and_extension<'a>(name: &'a str, bytes: &[u8]) -> (&'a str, &'a str) {
    let is_known = |extension: &str| {
        image::ImageFormat::from_extension(extension).is_some()
            || ["ktx", "ktx2", "psd"].iter().any(|known| known.eq_ignore_ascii_case(extension))
    };
    let by_content = || image::guess_format(bytes).map_or("image", |format| format.extensions_str()[0]);
    name.rsplit_once('.').filter(|(_, extension)| is_known(extension)).unwrap_or_else(|| (name, by_content()))
}
