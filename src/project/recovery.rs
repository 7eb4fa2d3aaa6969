//! Copies of unsaved work, kept apart from the user's files so that it survives a crash.
//!
//! Each editor holds a lock on its own copy. A copy that can be locked was left behind by one that is gone.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Stamp;
use crate::formats::{self, StagedFile};
use crate::scene::Scene;
use crate::{Error, Result};

const ORIGIN_MARK: &str = "// Unsaved work on: ";
const STAMP_MARK: &str = "// Which was then: ";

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

    /// Takes over the copies that their editors left behind, with the newest last.
    pub fn abandoned(folder: &Path) -> Vec<Self> {
        let locks = fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .filter(|path| formats::extension(path) == "lock");
        let take = |lock_path: PathBuf| {
            // NFS locks only a file that is open for writing.
            let lock = File::options().write(true).open(&lock_path).ok().filter(|lock| lock.try_lock().is_ok())?;
            Some(Self { lock_path, _lock: lock })
        };
        let mut copies: Vec<Self> = locks.filter(|path| path.with_extension("ron").exists()).filter_map(take).collect();
        copies.sort_by_cached_key(|copy| std::cmp::Reverse(copy.age()));
        copies
    }

    pub fn path(&self) -> PathBuf {
        self.lock_path.with_extension("ron")
    }

    /// `origin` is the file that the scene belongs in, if it has one, and `stamp` the state of it that the work began from.
    pub fn write(&self, scene: &Scene, origin: Option<&Path>, stamp: Option<Stamp>) -> Result<()> {
        let (path, origin) =
            (self.path(), origin.and_then(Path::to_str).filter(|name| !name.contains('\n')).unwrap_or_default());
        let (stamp, text) =
            (ron::to_string(&stamp).map_err(Error::invalid)?, scene.to_ron(&super::scene_folder(&path)?)?);
        StagedFile::write(&path, format!("{ORIGIN_MARK}{origin}\n{STAMP_MARK}{stamp}\n{text}").as_bytes())
    }

    fn noted(&self, mark: &str) -> Option<String> {
        let mut lines = BufReader::new(File::open(self.path()).ok()?).lines().take(2).map_while(std::io::Result::ok);
        lines.find_map(|line| line.strip_prefix(mark).filter(|note| !note.is_empty()).map(str::to_owned))
    }

    /// The file that the work belongs in.
    pub fn origin(&self) -> Option<PathBuf> {
        self.noted(ORIGIN_MARK).map(PathBuf::from)
    }

    pub fn stamp(&self) -> Option<Stamp> {
        ron::from_str(&self.noted(STAMP_MARK)?).ok()?
    }

    pub fn age(&self) -> Option<Duration> {
        fs::metadata(self.path()).ok()?.modified().ok()?.elapsed().ok()
    }

    pub fn discard(&self) {
        // If this fails, the worst that follows is an offer to recover work that is safe already.
        [self.path(), self.lock_path.clone()].iter().for_each(|path| _ = fs::remove_file(path));
    }
}
