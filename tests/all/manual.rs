//! The manual's own commands, scenes and links.
#![cfg(all(unix, feature = "gui"))]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use hilltown::Progress;
use hilltown::project::Project;

use crate::support::*;

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    docs.chain([root.join("README.md"), root.join("CHANGELOG.md")])
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// The files that the manual takes its reader to have.
fn readers_folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    write_dem(folder.path(), 2.0);
    fs::write(folder.path().join("streets.osm.pbf"), include_bytes!("../fixtures/corner.osm.pbf")).unwrap();
    fs::write(folder.path().join("terrain.raw"), (0..65 * 65u16).flat_map(u16::to_le_bytes).collect::<Vec<u8>>())
        .unwrap();
    fs::write(folder.path().join("town.ron"), "Scene(version: 2, terrain: Dem(files: [\"dem.tif\"]))").unwrap();
    folder
}

#[test]
fn every_command_that_it_shows_works() {
    let mut count = 0;
    for (path, page) in pages() {
        let folder = readers_folder();
        for line in blocks(&page, "sh").flat_map(str::lines).filter_map(|line| line.strip_prefix("hilltown ")) {
            let arguments = line.split('#').next().unwrap().split_whitespace();
            let output = Command::new(env!("CARGO_BIN_EXE_hilltown"))
                .args(arguments)
                .current_dir(folder.path())
                .output()
                .unwrap();
            assert!(output.status.success(), "{path:?}: {line}: {}", String::from_utf8_lossy(&output.stderr));
            count += 1;
        }
    }
    assert!(count >= 8, "only {count} commands were found");
}

#[test]
fn every_option_that_it_names_exists_and_every_option_is_named() {
    let options = |text: &str| {
        let words = text
            .split(|c: char| !c.is_ascii_lowercase() && c != '-')
            .filter(|word| word.starts_with("--") && word.ends_with(char::is_alphabetic));
        words.filter(|&word| word != "--help").map(str::to_owned).collect::<std::collections::BTreeSet<_>>()
    };
    let help = ["new", "replace-terrain", "export", "render", "info"]
        .map(|command| Command::new(env!("CARGO_BIN_EXE_hilltown")).args([command, "--help"]).output().unwrap().stdout);
    assert_eq!(
        options(include_str!("../../docs/command-line.md")),
        options(&String::from_utf8(help.concat()).unwrap())
    );
}

#[test]
fn every_scene_that_it_shows_builds_without_a_problem() {
    let (folder, pages) = (readers_folder(), pages());
    let scenes: Vec<&str> = pages.iter().flat_map(|(_, page)| blocks(page, "ron")).collect();
    assert!(!scenes.is_empty());
    for scene in scenes {
        fs::write(folder.path().join("shown.ron"), scene).unwrap();
        assert_eq!(
            problem_codes(&Project::open(&folder.path().join("shown.ron"), &Progress::default()).unwrap().build()),
            [""; 0]
        );
    }
}

#[test]
fn every_link_leads_somewhere() {
    for (path, page) in pages() {
        for link in
            page.split("](").skip(1).filter_map(|rest| rest.split(')').next()).filter(|link| !link.starts_with("http"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let bytes = fs::read(if file.is_empty() { path.clone() } else { path.with_file_name(file) })
                .unwrap_or_else(|_| panic!("{path:?}: {link}"));
            let is_heading = |line: &str| {
                line.starts_with('#') && line.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-") == heading
            };
            assert!(heading.is_empty() || String::from_utf8_lossy(&bytes).lines().any(is_heading), "{path:?}: {link}");
        }
    }
}
