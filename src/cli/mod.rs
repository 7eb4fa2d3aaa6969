//! The command line. Results go to standard output; progress and warnings to standard error.

mod arguments;
#[cfg(feature = "gui")]
mod render;

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use clap::Parser;

use crate::formats::{self, ImportOptions};

use crate::project::{self, ExportFormat, Exported, Imported, Info, Project};
use crate::scene::{Dem, Scene};
use crate::{Error, Progress, Result};
use arguments::{Arguments, Command, Export, New, ReplaceTerrain};

pub fn main() -> ExitCode {
    let Arguments { file, command } = Arguments::parse();
    let outcome = match command {
        Some(command) => with_progress(|progress| run(command, progress)).and_then(|text| {
            match writeln!(std::io::stdout(), "{text}") {
                Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => Err(cause.into()),
                _ => Ok(()),
            }
        }),
        None => edit(file),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("hilltown: {error}");
            ExitCode::from(if matches!(error, Error::Cancelled) { 130 } else { 1 })
        }
    }
}

#[cfg(feature = "gui")]
use crate::ui::run as edit;

#[cfg(not(feature = "gui"))]
fn edit(_: Option<std::path::PathBuf>) -> Result<()> {
    Err(Error::invalid("this build has no editor; see --help for its commands"))
}

/// Runs work that Ctrl+C cancels cleanly, showing its progress if standard error is a terminal.
fn with_progress<T>(work: impl FnOnce(&Progress) -> Result<T>) -> Result<T> {
    let progress = Progress::default();
    let handle = progress.clone();
    // A second Ctrl+C does not wait for the work to notice.
    let on_signal = move || if handle.advance(0).is_ok() { handle.cancel() } else { std::process::exit(130) };
    ctrlc::set_handler(on_signal).map_err(Error::invalid)?;
    let (working, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let progress = &progress;
        scope.spawn(move || {
            while std::io::stderr().is_terminal()
                && finished.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout)
            {
                let share = progress.fraction().map_or(String::new(), |share| format!(" {:.0}%", share * 100.0));
                // The cursor goes back to the line's start, so whatever is printed next replaces it.
                eprint!("{:<50}\r", progress.label() + &share);
            }
            if std::io::stderr().is_terminal() {
                eprint!("{:<50}\r", "");
            }
        });
        let result = work(progress);
        drop(working);
        result
    })
}

fn run(command: Command, progress: &Progress) -> Result<String> {
    match command {
        Command::New(arguments) => new(*arguments, progress),
        Command::ReplaceTerrain(arguments) => replace_terrain(*arguments, progress),
        Command::Export(arguments) => export(&arguments, progress),
        #[cfg(feature = "gui")]
        Command::Render(arguments) => arguments.run(progress),
        Command::Info { file, json, size } => {
            let info = Info::of_file(&file, size, progress)?;
            if json { serde_json::to_string_pretty(&info).map_err(Error::invalid) } else { Ok(info.to_string()) }
        }
    }
}

fn warned(project: Project) -> Project {
    project.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    project
}

fn check_scene_name(scene: &Path) -> Result<()> {
    match formats::extension(scene) == "ron" {
        true => Ok(()),
        false => Err(Error::file(scene, "is not a scene (.ron); `hilltown new` makes one from a DEM")),
    }
}

fn open(scene: &Path, progress: &Progress) -> Result<Project> {
    check_scene_name(scene)?;
    Project::open(scene, progress).map(warned)
}

fn export(arguments: &Export, progress: &Progress) -> Result<String> {
    let path = &arguments.scene;
    arguments.outputs.iter().try_for_each(|path| ExportFormat::of(path).map(drop))?;
    let mut project = open(path, progress)?;
    let (files, options) = arguments.settings(project.scene.export.clone().unwrap_or_default());
    if files.is_empty() {
        return Err(Error::file(path, "has no saved export to repeat; name the files to write"));
    }
    let built = project.build();
    let Exported { lines, warnings, settings } = built.export(&files, options, progress)?;
    warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    if let count @ 1.. = built.ground.surfaces.troubled_count() {
        eprintln!("warning: {count} features have problems; `hilltown info {}` lists them", path.display());
    }
    if arguments.save_settings && project.scene.export.as_ref() != Some(&settings) {
        project.scene.export = Some(settings);
        save_with_backup(&project.scene, path)?;
    }
    // The process is about to end, and freeing a city piece by piece takes a while.
    std::mem::forget((built, project));
    Ok(lines.join("\n"))
}

fn new(arguments: New, progress: &Progress) -> Result<String> {
    let New { scene: path, terrain, add, fit, paths, width_attribute, height_attribute, attribute_unit } = arguments;
    if formats::extension(&path) != "ron" {
        return Err(Error::file(&path, "a scene's name must end in .ron"));
    }
    let dem = Dem::from(terrain);
    let (source_crs, dem_name) = (dem.source_crs, dem.files[0].display().to_string());
    let options =
        ImportOptions { fit, paths, source_crs, as_guides: false, width_attribute, height_attribute, attribute_unit };
    let (project, needs) = Project::on_dem(dem, false, progress)?;
    let mut project = warned(project);
    let mut lines: Vec<String> = needs.notes.iter().map(|note| format!("{dem_name}: {note}")).collect();
    for file in add {
        let report = Imported::read(&file, &project.terrain, options.clone(), progress)?.add_to(&mut project.scene);
        lines.push(format!("{}: {report}", file.display()));
    }
    save_with_backup(&project.scene, &path)?;
    lines.push(summary(&project, &path));
    Ok(lines.join("\n"))
}

fn replace_terrain(ReplaceTerrain { scene: path, terrain }: ReplaceTerrain, progress: &Progress) -> Result<String> {
    let dem = Dem::from(terrain);
    let dem_name = dem.files[0].display().to_string();
    let (project, needs) = open(&path, progress)?.with_terrain(dem, progress).map_err(|error| error.in_file(&path))?;
    let project = warned(project);
    save_with_backup(&project.scene, &path)?;
    let notes = needs.notes.iter().map(|note| format!("{dem_name}: {note}"));
    Ok(notes.chain([summary(&project, &path)]).collect::<Vec<_>>().join("\n"))
}

fn summary(project: &Project, path: &Path) -> String {
    let (count, nodes, cell_m) = (project.scene.len(), project.terrain.grid.nodes, project.terrain.grid.cell_m);
    format!(
        "{}: {count} features on {} x {} samples, {} x {} m apart",
        path.display(),
        nodes.x,
        nodes.y,
        cell_m.x,
        cell_m.y
    )
}

fn save_with_backup(scene: &Scene, path: &Path) -> Result<()> {
    let backup = project::save_with_backup(scene, path)?;
    backup
        .iter()
        .for_each(|backup| eprintln!("warning: {} existed, and is kept as {}", path.display(), backup.display()));
    Ok(())
}
