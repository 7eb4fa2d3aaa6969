//! The files of one export, which all appear or none does.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::formats::{self, StagedFile};
use crate::scene::Scene;
use crate::{Error, Result};

pub struct Outputs {
    /// The real paths of all that the scene is made from.
    sources: Vec<PathBuf>,
    staged: Vec<StagedFile>,
    new_folders: Vec<PathBuf>,
}

impl Outputs {
    /// `others` are the files that the scene's models refer to.
    pub fn new(scene: &Scene, others: &[PathBuf]) -> Self {
        let sources =
            scene.sources().flat_map(|source| formats::companions(source).into_iter().chain([source.clone()]));
        let sources = sources.chain(others.iter().cloned()).filter_map(|path| dunce::canonicalize(path).ok()).collect();
        Self { sources, staged: Vec::new(), new_folders: Vec::new() }
    }

    pub fn make_folder(&mut self, path: &Path) -> Result<()> {
        if !path.is_dir() {
            std::fs::create_dir(path).map_err(|cause| Error::file(path, cause))?;
            self.new_folders.push(path.to_owned());
        }
        Ok(())
    }

    pub fn refuse_source(&self, path: &Path) -> Result<()> {
        match dunce::canonicalize(path).is_ok_and(|real| self.sources.contains(&real)) {
            true => Err(Error::file(path, "is one of the scene's own sources, which are never overwritten")),
            false => Ok(()),
        }
    }

    /// The caller fills it, and hands it to [`Self::keep`].
    pub fn create(&self, path: &Path) -> Result<StagedFile> {
        self.refuse_source(path).and_then(|()| StagedFile::create(path))
    }

    pub fn keep(&mut self, file: StagedFile) -> Result<()> {
        if self.staged.iter().any(|other| other.destination() == file.destination()) {
            return Err(Error::file(file.destination(), "would be written twice; give the outputs different names"));
        }
        self.staged.push(file);
        Ok(())
    }

    pub fn write(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        let staged = self.create(path)?;
        staged.file().write_all(bytes).map_err(|cause| Error::file(path, cause))?;
        self.keep(staged)
    }

    pub fn commit(mut self) -> Result<()> {
        // Windows does not replace a file that a spreadsheet has open, and that must show before any other is replaced.
        for path in self.staged.iter().map(StagedFile::destination).filter(|path| path.exists()) {
            std::fs::File::options().write(true).open(path).map_err(|cause| Error::file(path, cause))?;
        }
        self.staged.drain(..).try_for_each(StagedFile::commit)
    }
}

impl Drop for Outputs {
    fn drop(&mut self) {
        self.staged.clear();
        // This fails, as it should, for a folder that was filled.
        self.new_folders.iter().rev().for_each(|folder| _ = std::fs::remove_dir(folder));
    }
}
