//! Files that appear whole and together, or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use tempfile::TempPath;

use super::source::{NOT_A_FILE, folder};
use super::{Cause, Error, Notice};

/// A set of files to write. Each is staged beside its place, and nothing is replaced until [`commit`](Self::commit),
/// so an error, a full disk or a kill before then leaves existing files as they were.
///
/// A file that is replaced keeps its permissions, and a symbolic link is written through.
#[derive(Debug, Default)]
pub struct Output {
    inputs: Vec<PathBuf>,
    staged: Vec<Staged>,
    /// Where in `staged` the file for each [`place_key`] is.
    places: HashMap<PathBuf, usize>,
    pub(super) notices: Vec<Notice>,
}

#[derive(Debug)]
struct Staged {
    /// As the caller spelled it.
    path: PathBuf,
    /// With links resolved.
    place: PathBuf,
    contents: TempPath,
}

/// What an [`Output`] wrote.
#[derive(Debug)]
pub struct Written {
    /// Every file, side files included.
    pub files: Vec<PathBuf>,
    /// What the formats could not hold.
    pub notices: Vec<Notice>,
}

impl Output {
    /// An output that refuses to replace any of `inputs`, under any name or link.
    pub fn new(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        Self { inputs: inputs.into_iter().map(|path| path.as_ref().into()).collect(), ..Self::default() }
    }

    /// Fails if writing to `path` would be refused, so that long work need not be wasted.
    pub fn check(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.free_place(path.as_ref()).map(drop).map_err(|cause| cause.at(path.as_ref()))
    }

    /// Stages a file that is not a model, such as a picture.
    pub fn write_bytes(&mut self, bytes: &[u8], path: impl AsRef<Path>) -> Result<(), Error> {
        self.stage(path.as_ref(), |file| Ok(file.write_all(bytes)?)).map_err(|cause| cause.at(path.as_ref()))
    }

    /// Moves the staged files into place. If one cannot be moved, those before it are taken back.
    pub fn commit(self) -> Result<Written, Error> {
        let mut done: Vec<(PathBuf, Option<TempPath>)> = Vec::new();
        let mut files = Vec::new();
        for Staged { path, place, contents } in self.staged {
            let existed = place.exists();
            let backup = existed.then(|| hidden().make_in(folder(&place), |link| fs::hard_link(&place, link)).ok());
            if let Err(failure) = contents.persist(&place) {
                for (place, backup) in done {
                    // The first failure is the one to report.
                    _ = backup.map_or_else(|| fs::remove_file(&place), |old| Ok(old.persist(&place)?));
                }
                return Err(Cause::Io(failure.error).at(&path));
            }
            // Where the file system has no hard links there is no way back, and the new file is better than none.
            if !matches!(backup, Some(None)) {
                done.push((place, backup.flatten().map(|link| link.into_temp_path())));
            }
            files.push(path);
        }
        Ok(Written { files, notices: self.notices })
    }

    /// Forgets what `stage` staged if it fails, so that no side file appears without its model.
    pub(super) fn all_or_none(&mut self, stage: impl FnOnce(&mut Self) -> Result<(), Cause>) -> Result<(), Cause> {
        let (files, notices) = (self.staged.len(), self.notices.len());
        stage(self).inspect_err(|_| {
            self.staged.truncate(files);
            self.places.retain(|_, at| *at < files);
            self.notices.truncate(notices);
        })
    }

    pub(super) fn stage(
        &mut self,
        path: &Path,
        write: impl FnOnce(&mut BufWriter<File>) -> Result<(), Cause>,
    ) -> Result<(), Cause> {
        let place = self.free_place(path)?;
        let create = |path: &Path| File::create_new(path);
        let (file, contents) = hidden().make_in(folder(&place), create)?.into_parts();
        if let Ok(old) = fs::metadata(&place) {
            file.set_permissions(old.permissions())?;
        }
        let mut file = BufWriter::with_capacity(1 << 18, file);
        write(&mut file)?;
        file.flush()?;
        self.places.insert(place_key(&place), self.staged.len());
        self.staged.push(Staged { path: path.into(), place, contents });
        Ok(())
    }

    /// The file that holds what `path` will hold after the commit, if anything is or will be there.
    pub(super) fn occupant<'a>(&'a self, path: &'a Path) -> Option<&'a Path> {
        let staged = resolve(path).ok().and_then(|place| self.places.get(&place_key(&place)));
        staged.map(|&at| &*self.staged[at].contents).or(path.symlink_metadata().is_ok().then_some(path))
    }

    fn free_place(&self, path: &Path) -> Result<PathBuf, Cause> {
        let place = resolve(path)?;
        let refuse = |reason| Err(Cause::Refused(reason));
        if self.places.contains_key(&place_key(&place)) {
            return refuse("two outputs would both be written to it; give each its own name");
        }
        let Ok(old) = fs::metadata(&place) else { return Ok(place) };
        let is_it = |input: &PathBuf| input.is_file() && same_file::is_same_file(input, &place).unwrap_or(false);
        if !old.is_file() {
            refuse(NOT_A_FILE)
        } else if self.inputs.iter().any(is_it) {
            refuse("it is an input, or a side file of one, and would be lost; choose another name")
        } else if old.permissions().readonly() {
            refuse("it is read-only; make it writable, or choose another name")
        } else {
            Ok(place)
        }
    }
}

fn hidden() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".meshclip-").suffix(".tmp");
    builder
}

/// The absolute path, without links, of the file that writing to `path` would make or change.
fn resolve(path: &Path) -> Result<PathBuf, Cause> {
    match (path.canonicalize(), path.read_link(), path.file_name()) {
        (Ok(place), ..) => Ok(place),
        (Err(error), ..) if error.kind() != ErrorKind::NotFound => Err(error.into()),
        // A loop of links is another error, so this ends.
        (_, Ok(target), _) => resolve(&folder(path).join(target)),
        (_, _, Some(name)) if folder(path).is_dir() => Ok(folder(path).canonicalize()?.join(name)),
        _ => Err(Cause::Refused("its folder does not exist; create it first")),
    }
}

/// Equal for two places that are one file, even if it does not exist yet.
fn place_key(place: &Path) -> PathBuf {
    let ignores_case = cfg!(any(windows, target_os = "macos"));
    if ignores_case { place.to_string_lossy().to_lowercase().into() } else { place.into() }
}
