//! A scene's own file: reading it, saving it, and packing it with all that it needs.

use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use super::export::Outputs;
use crate::formats::{self, StagedFile};
use crate::scene::Scene;
use crate::{Error, Result};

/// Tells one state of a file from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Stamp(SystemTime, u64);

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let facts = std::fs::metadata(path).ok()?;
        Some(Self(facts.modified().ok()?, facts.len()))
    }
}

/// Reads a scene without loading its terrain.
pub fn read_scene(path: &Path) -> Result<Scene> {
    Scene::from_ron(&formats::read_text(path)?, &scene_folder(path)?).map_err(|error| error.in_file(path))
}

/// Saves atomically, with other files named relative to `path`.
pub fn save(scene: &Scene, path: &Path) -> Result<()> {
    refuse_source(scene, path, &[])?;
    StagedFile::write(path, text_at(scene, path)?.as_bytes())
}

/// A scene may hold days of someone's work. This keeps a different one that is at `path`, and returns where.
pub fn save_with_backup(scene: &Scene, path: &Path) -> Result<Option<PathBuf>> {
    let text = text_at(scene, path)?;
    let Some(previous) = std::fs::read(path).ok().filter(|bytes| bytes != text.as_bytes()) else {
        return save(scene, path).map(|()| None);
    };
    let backup = backup_name(path);
    StagedFile::write(&backup, &previous)?;
    save(scene, path).inspect_err(|_| _ = std::fs::remove_file(&backup))?;
    Ok(Some(backup))
}

/// The first that is free.
pub(super) fn backup_name(path: &Path) -> PathBuf {
    (1u32..)
        .map(|number| path.with_added_extension(format!("{number}.bak")))
        .find(|name| !name.exists())
        .unwrap_or_default()
}

fn text_at(scene: &Scene, path: &Path) -> Result<String> {
    scene.to_ron(&scene_folder(path)?).map_err(|error| error.in_file(path))
}

/// Saves a copy of a scene at `path`, with copies of its terrain and pictures beside it, and of its models in folders.
pub fn pack(scene: &Scene, path: &Path) -> Result<()> {
    let (mut packed, folder) = (scene.clone(), scene_folder(path)?);
    // The copy must not export over the original's files.
    packed
        .export
        .iter_mut()
        .flat_map(|export| &mut export.files)
        .for_each(|file| *file = folder.join(file.file_name().unwrap_or_default()));
    let models = std::mem::take(&mut packed.look.models);
    let mut stems = std::collections::BTreeSet::new();
    for (number, file) in (1..).zip(packed.terrain.files_mut().iter_mut().chain(packed.look.files_mut())) {
        // Files of one stem would also share their world files.
        let is_first = stems.insert(file.file_stem().unwrap_or_default().to_ascii_lowercase());
        let place = if is_first { folder.clone() } else { folder.join(format!("file-{number}")) };
        *file = copy_together(file, &formats::companions(file), &place)?;
    }
    for (number, (name, file)) in (1..).zip(models) {
        let copy = copy_together(&file, &formats::read_model(&file)?.1, &folder.join(format!("model-{number}")))?;
        packed.look.models.insert(name, copy);
    }
    save_with_backup(&packed, path).map(drop)
}

/// Copies a file and those that it refers to, keeping their places relative to each other. Returns the first's copy.
fn copy_together(file: &Path, companions: &[PathBuf], folder: &Path) -> Result<PathBuf> {
    let located = |path: &Path| Ok(folder_of(path)?.join(path.file_name().unwrap_or_default()));
    let all: Vec<PathBuf> =
        [file].into_iter().chain(companions.iter().map(PathBuf::as_path)).map(located).collect::<Result<_>>()?;
    let root =
        all[0].ancestors().skip(1).find(|root| all.iter().all(|path| path.starts_with(root))).unwrap_or(Path::new(""));
    let copy_of = |path: &Path| {
        let parts =
            path.strip_prefix(root).unwrap_or(path).components().filter(|part| matches!(part, Component::Normal(_)));
        folder.join(parts.collect::<PathBuf>())
    };
    for (source, copy) in all.iter().map(|source| (source, copy_of(source))) {
        let read = |path: &Path| std::fs::read(path).map_err(|cause| Error::file(path, cause));
        if !copy.exists() {
            std::fs::create_dir_all(copy.parent().unwrap_or(folder)).map_err(|cause| Error::file(&copy, cause))?;
            StagedFile::write(&copy, &read(source)?)?;
        } else if copy != *source && read(&copy)? != read(source)? {
            return Err(Error::file(
                &copy,
                "is another file with the name of one of the scene's; pack into a different folder",
            ));
        }
    }
    Ok(copy_of(&all[0]))
}

/// Where a scene's relative paths start: beside the file itself, not beside a link to it.
pub(super) fn scene_folder(path: &Path) -> Result<PathBuf> {
    folder_of(&dunce::canonicalize(path).unwrap_or(path.to_owned()))
}

/// A file's folder with links resolved, so that relative paths between folders are true.
pub(super) fn folder_of(path: &Path) -> Result<PathBuf> {
    let folder = std::path::absolute(path).and_then(|path| dunce::canonicalize(path.parent().unwrap_or(&path)));
    folder.map_err(|cause| Error::file(path, cause))
}

/// `others` are the files that the scene's models refer to.
pub fn refuse_source(scene: &Scene, path: &Path, others: &[PathBuf]) -> Result<()> {
    Outputs::new(scene, others).refuse_source(path)
}
