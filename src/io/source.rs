//! A model being read, and the only way from it to other files.
//!
//! A model comes from a stranger, and what it names ends up in the output. So no URL or absolute path is
//! followed, and nothing but an image is read from outside the model's folder, by `..` or by a symbolic link.

use std::fs::{self, File};
use std::io::{Cursor, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use image::{ImageFormat, ImageReader};

use super::{Cause, Error, Loaded, Notice, disguise};
use crate::parallel;
use crate::scene::Image;

pub(super) const NOT_A_FILE: &str = "it is a folder, pipe or device; name a file";

/// What a format's reader reads from.
pub(super) struct Source {
    path: PathBuf,
    notices: Vec<Notice>,
    said: foldhash::HashSet<String>,
    files: Vec<PathBuf>,
}

impl Source {
    /// Runs a reader on the file at `path`.
    pub fn load<T>(path: &Path, read: impl FnOnce(&mut Self) -> Result<T, Cause>) -> Result<Loaded<T>, Error> {
        let mut source =
            Self { path: path.into(), notices: Vec::new(), said: Default::default(), files: vec![path.into()] };
        // Only a file that fails is suspected, as some formats may start with anything.
        let scene = read(&mut source).map_err(|cause| source.check_signature().err().unwrap_or(cause).at(path))?;
        Ok(Loaded { scene, notices: source.notices, files: source.files })
    }

    /// Fails if the model's file starts as another kind of file does.
    pub fn check_signature(&self) -> Result<(), Cause> {
        disguise::check(&self.path, &self.bytes_in(0..self.length()?.min(disguise::LENGTH))?)
    }

    /// The model's file name without its extension.
    pub fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    /// The number of bytes in the model's file.
    pub fn length(&self) -> Result<u64, Cause> {
        regular_length(&self.path)
    }

    /// The model's file and its length, to read in pieces.
    pub fn open(&self) -> Result<(File, u64), Cause> {
        let length = self.length()?;
        Ok((File::open(&self.path)?, length))
    }

    /// All of the model's file.
    pub fn bytes(&self) -> Result<Vec<u8>, Cause> {
        self.bytes_in(0..self.length()?)
    }

    /// Part of the model's file. Most of the time goes to touching new pages, which the cores share.
    pub fn bytes_in(&self, range: Range<u64>) -> Result<Vec<u8>, Cause> {
        const PIECE: usize = 1 << 22;
        let bytes = usize::try_from(range.end - range.start).ok().and_then(|size| bytemuck::try_zeroed_vec(size).ok());
        let mut bytes = bytes.ok_or(std::io::Error::from(ErrorKind::OutOfMemory))?;
        let pieces = parallel::map(bytes.chunks_mut(PIECE).zip(range.step_by(PIECE)), |(piece, start)| {
            let mut file = File::open(&self.path)?;
            file.seek(SeekFrom::Start(start))?;
            file.read_exact(piece)
        });
        pieces.into_iter().collect::<Result<(), _>>()?;
        Ok(bytes)
    }

    /// Tells the user something, once.
    pub fn notice(&mut self, text: impl Into<String>) {
        let notice = Notice { path: self.path.clone(), text: text.into() };
        if self.said.insert(notice.text.clone()) {
            self.notices.push(notice);
        }
    }

    /// A buffer or a material library, by the path that the model gives (percent-decoded, if it was a URI).
    pub fn side_file(&mut self, reference: &str) -> Result<Vec<u8>, Cause> {
        self.fetch(reference, |_| Ok(false)).map_err(|cause| cause.in_side_file(reference))
    }

    /// A texture, by the path that the model gives. One that cannot be had is a notice, and has no bytes.
    pub fn image(&mut self, reference: &str) -> Image {
        let bytes = self.fetch(reference, is_image).unwrap_or_else(|cause| {
            self.notice(format!("texture {reference} was not loaded: {cause}"));
            Vec::new()
        });
        Image { name: reference.into(), bytes: bytes.into() }
    }

    fn fetch(&mut self, reference: &str, may_leave: impl Fn(&Path) -> Result<bool, Cause>) -> Result<Vec<u8>, Cause> {
        let path = self.find(reference)?.canonicalize()?;
        self.files.push(path.clone());
        regular_length(&path)?;
        // Stores of large files link a model and its side files into one other folder.
        let homes = [folder(&self.path).canonicalize()?, folder(&self.path.canonicalize()?).into()];
        if homes.iter().any(|home| path.starts_with(home)) || may_leave(&path)? {
            Ok(fs::read(path)?)
        } else {
            Err(Cause::Refused("it lies outside the model's folder, where only images are read; move it inside"))
        }
    }

    /// Where a relative reference leads; failing that, the file of the same name beside the model.
    fn find(&self, reference: &str) -> Result<PathBuf, Cause> {
        let home = folder(&self.path);
        let name = file_name(reference);
        let as_given = is_relative(reference).then(|| home.join(reference.replace('\\', "/")));
        // Models made on Windows seldom spell a name in the case that it has on disk.
        let in_any_case = || {
            let paths = fs::read_dir(home).ok()?.flatten().map(|entry| entry.path());
            paths.filter(|path| path.file_name().is_some_and(|found| found.eq_ignore_ascii_case(name))).min()
        };
        let beside = is_relative(name).then(|| home.join(name));
        as_given.into_iter().chain(beside).find(|path| path.is_file()).or_else(in_any_case).ok_or_else(|| {
            if is_relative(reference) {
                std::io::Error::new(ErrorKind::NotFound, "there is no such file; put it beside the model").into()
            } else {
                Cause::Refused("URLs and absolute paths are not followed; put the file beside the model")
            }
        })
    }
}

/// The folder that holds `path`.
pub(super) fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// What follows the last separator of any system.
pub(super) fn file_name(reference: &str) -> &str {
    reference.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// False for a URL, a drive, a share or a root, whichever system wrote it and whichever reads it.
pub(super) fn is_relative(reference: &str) -> bool {
    !reference.starts_with(['/', '\\']) && !reference.split(['/', '\\']).next().unwrap_or_default().contains(':')
}

/// A pipe or a device could be read for ever, and has no length to hold a header against.
fn regular_length(path: &Path) -> Result<u64, Cause> {
    let metadata = fs::metadata(path)?;
    metadata.is_file().then_some(metadata.len()).ok_or(Cause::Refused(NOT_A_FILE))
}

/// Whether the file starts as an image does, whatever its name.
fn is_image(path: &Path) -> Result<bool, Cause> {
    use ImageFormat::*;
    let mut start = Vec::new();
    File::open(path)?.take(1 << 22).read_to_end(&mut start)?;
    Ok(match (image::guess_format(&start), &start[..]) {
        (Ok(format @ (Png | Jpeg | WebP)), _) => {
            ImageReader::with_format(Cursor::new(&start), format).into_dimensions().is_ok()
        }
        (Ok(Gif | Tiff | Avif | Hdr | OpenExr), _) => true,
        // These signatures are short enough to begin a text, so the size of the header must follow.
        (Ok(Bmp), _) => matches!(start.get(14..18), Some([12..=124, 0, 0, 0])),
        (Ok(Dds), _) => matches!(start.get(4..8), Some([124, 0, 0, 0])),
        (_, [0xab, b'K', b'T', b'X', b' ', ..]) => true,
        // TGA has no signature: these are its colour map, its type and its depth.
        (_, [_, 0 | 1, 1..=3 | 9..=11, ..]) => matches!(start.get(16), Some(8 | 15 | 16 | 24 | 32)),
        _ => false,
    })
}
