//! Writing a file so that it is always either the old one or the whole new one.

use std::fs::{self, File};
use std::hash::BuildHasher;
use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::ensure;
use crate::{Error, Result};

/// A file being written beside its destination. Dropping it removes it.
pub struct StagedFile {
    file: NamedTempFile,
    destination: PathBuf,
}

impl StagedFile {
    pub fn create(path: &Path) -> Result<Self> {
        let create = || {
            // Replace what a link points to, not the link.
            let destination = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
            let old = fs::metadata(&destination).ok();
            ensure!(old.as_ref().is_none_or(|old| old.is_file()), "is not a plain file");
            ensure!(old.as_ref().is_none_or(|old| !old.permissions().readonly()), "is read-only");
            // Unlike a temporary file's, these permissions are those of any new file.
            let open = |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
            let folder = destination.parent().unwrap_or(&destination);
            // Its extension lets it be read back before it is in place.
            let ending = format!(".{}", super::extension(path));
            let start =
                format!(".hilltown-{:08x}-", rustc_hash::FxBuildHasher.hash_one(destination.file_name()) as u32);
            sweep(folder, &start);
            let file = tempfile::Builder::new().prefix(&start).suffix(&ending).make_in(folder, open)?;
            old.map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions()))?;
            Ok(Self { file, destination })
        };
        create().map_err(|error: Error| error.in_file(path))
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Where it is until it is committed.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn destination(&self) -> &Path {
        &self.destination
    }

    pub fn folder(&self) -> &Path {
        self.destination.parent().unwrap_or(&self.destination)
    }

    pub fn commit(self) -> Result<()> {
        self.file.persist(&self.destination).map(drop).map_err(|cause| Error::file(&self.destination, cause.error))
    }

    /// Writes a whole file, and waits until it would survive a power cut.
    pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
        let staged = Self::create(path)?;
        staged
            .file()
            .write_all(bytes)
            .and_then(|()| staged.file().sync_all())
            .map_err(|cause| Error::file(path, cause))?;
        staged.commit()
    }
}

/// Removes what a killed program had half written for the same destination. A newer file may still be in use.
fn sweep(folder: &Path, start: &str) {
    const ABANDONED_SECONDS: u64 = 3600;
    let age = |entry: &fs::DirEntry| Some(entry.metadata().ok()?.modified().ok()?.elapsed().ok()?.as_secs());
    let staged = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(start));
    staged.filter(|entry| age(entry) > Some(ABANDONED_SECONDS)).for_each(|entry| _ = fs::remove_file(entry.path()));
}
