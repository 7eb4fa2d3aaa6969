//! Measures Hilltown on towns that it generates, and prints one table. docs/performance.md explains the rows.
//!
//!     cargo bench                      every row
//!     cargo bench -- edit frame        only the groups named
//!     cargo bench -- edit town.ron     on scenes of your own instead
//!
//! HILLTOWN_SEED chooses other towns.

mod batch;
mod designing;
mod editing;
mod frames;
mod town;

use std::path::{Path, PathBuf};
use std::time::Instant;

use hilltown::Progress;
use hilltown::project::Project;
use town::Town;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// What is measured, and the result.
type Row = (String, String);

/// The result, and the milliseconds that it took.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let result = work();
    (result, start.elapsed().as_secs_f64() * 1000.0)
}

fn percentile(values: &mut [f64], share: f64) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}

fn open(path: &Path) -> Project {
    Project::open(path, &Progress::default()).expect("the scene opens")
}

fn print(subject: &str, rows: Vec<Row>) {
    rows.into_iter().for_each(|(what, result)| println!("| {subject:<12} | {what:<34} | {result} |"));
}

fn main() {
    let arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with("--"));
    let (scenes, groups): (Vec<String>, Vec<String>) = arguments.partition(|argument| argument.ends_with(".ron"));
    let wants = |group: &str| groups.is_empty() || groups.iter().any(|named| named == group);
    let seed = std::env::var("HILLTOWN_SEED").map_or(1, |seed| seed.parse().expect("the seed is a number"));
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let town = |nodes: u32, side_m: f64| Town::write(&folder.path().join(nodes.to_string()), nodes, side_m, seed);

    println!("| {:<12} | {:<34} | result |\n|---|---|---|", "input", "what");
    if scenes.is_empty() && wants("batch") {
        print("2049 x 2049", batch::new_and_export(&town(2049, 2048.0)));
        print("x 10", batch::scaling(&town(1297, 1296.0), &town(4101, 4100.0)));
    }
    if scenes.is_empty() && wants("design") {
        print("2561 x 2561", designing::measure(seed));
    }
    if scenes.is_empty() && wants("lod") {
        print("4097 x 4097", frames::against_full_detail(open(&town(4097, 4096.0).scene())));
    }
    if !["open", "edit", "frame"].into_iter().any(wants) {
        return;
    }
    let own = scenes
        .iter()
        .map(|path| (Path::new(path).file_stem().unwrap_or_default().display().to_string(), PathBuf::from(path)));
    let generated = [("Small", 1025, 1024.0), ("Large", 16_385, 9000.0)].into_iter().filter(|_| scenes.is_empty());
    for (name, path) in own.chain(generated.map(|(name, nodes, side_m)| (name.into(), town(nodes, side_m).scene()))) {
        if wants("open") {
            print(&name, batch::open_and_save(&path));
        }
        let project = open(&path);
        if wants("edit") {
            print(&name, editing::measure(&project, seed));
        }
        if wants("frame") {
            print(&name, frames::measure(project));
        }
    }
}
