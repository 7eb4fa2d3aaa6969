//! Copies of unsaved work, kept apart from the user's files so that it survives a crash.
//!
//! Each editor holds a lock on its own copy. A copy that can be locked was left behind by one that is gone.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::formats::{self, StagedFile};
use crate::scene::Scene;
use crate::{Error, Result};

const ORIGIN_MARK: &str = "// Unsaved work on: ";

pub struct Recovery {
    /// The copy is beside it, with the extension `ron`.
    lock_path: PathBuf,
    _lock: File,
}

impl Recovery {
    pub fn create(folder: &Path) -> Result<Self> {
        let create = || {
            fs::create_dir_all(folder)?;
            let (lock, lock_path) = tempfile::Builder::new()
                .prefix("work-")
                .suffix(".lock")
                .tempfile_in(folder)?
                .keep()
                .map_err(Error::invalid)?;
            lock.lock()?;
            Ok(Self { lock_path, _lock: lock })
        };
        create().map_err(|error: Error| error.in_file(folder))
    }

    /// Takes over one copy that its editor left behind.
    pub fn abandoned(folder: &Path) -> Option<Self> {
        let locks = fs::read_dir(folder)
            .ok()?
            .flatten()
            .map(|entry| entry.path())
            .filter(|path| formats::extension(path) == "lock");
        locks.filter(|path| path.with_extension("ron").exists()).find_map(|lock_path| {
            let lock = File::open(&lock_path).ok().filter(|lock| lock.try_lock().is_ok())?;
            Some(Self { lock_path, _lock: lock })
        })
    }

    pub fn path(&self) -> PathBuf {
        self.lock_path.with_extension("ron")
    }

    /// `origin` is the file that the scene belongs in, if it has one.
    pub fn write(&self, scene: &Scene, origin: Option<&Path>) -> Result<()> {
        let (path, origin) =
            (self.path(), origin.and_then(Path::to_str).filter(|name| !name.contains('\n')).unwrap_or_default());
        StagedFile::write(
            &path,
            format!("{ORIGIN_MARK}{origin}\n{}", scene.to_ron(&super::scene_folder(&path)?)?).as_bytes(),
        )
    }

    /// The file that the work belongs in.
    pub fn origin(&self) -> Option<PathBuf> {
        let first = BufReader::new(File::open(self.path()).ok()?).lines().next()?.ok()?;
        first.strip_prefix(ORIGIN_MARK).filter(|name| !name.is_empty()).map(PathBuf::from)
    }

    pub fn age(&self) -> Option<Duration> {
        fs::metadata(self.path()).ok()?.modified().ok()?.elapsed().ok()
    }

    pub fn discard(&self) {
        // If this fails, the worst that follows is an offer to recover work that is safe already.
        [self.path(), self.lock_path.clone()].iter().for_each(|path| _ = fs::remove_file(path));
    }
}
