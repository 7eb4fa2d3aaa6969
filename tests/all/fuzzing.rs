//! Damaged files: each is refused by name, or gives something sound. Set HILLTOWN_SEEDS for a longer run.

use std::collections::HashSet;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use fastrand::Rng;
use hilltown::formats::{self, ImportOptions};
use hilltown::project::{self, Imported, Project};
use hilltown::scene::{Dem, TerrainSource};
use hilltown::{Progress, Result};

use crate::grids::{ASCII, XYZ};
use crate::importing::{GEOJSON, OSM, UTM_32_BY_ESRI, write_shapefile};
use crate::support::*;

/// As a bad disk, a cut download or a slip of the hand would damage it.
fn damage(bytes: &mut Vec<u8>, random: &mut Rng) {
    const SLIPS: &str = "9999999999~-~e308~e-300~NaN~inf~[~]~(~0~1~,~.~;~\"~ ~\t~\r~\n~é~−~#~<~/>~&~,000~null";
    let at = random.usize(..=bytes.len());
    let run = at..bytes.len().min(at + random.usize(1..40));
    match random.u8(..16) {
        0 => bytes.truncate(at),
        1..4 => bytes[run].iter_mut().take(1).for_each(|byte| *byte = random.u8(..)),
        4..7 => bytes[run]
            .iter_mut()
            .filter(|byte| byte.is_ascii_digit())
            .take(2)
            .for_each(|digit| *digit = random.u8(b'0'..=b'9')),
        7..9 => _ = bytes.drain(run.start..run.end.min(at + random.usize(1..12))),
        9 => {
            let (copy, to) = (bytes[run].to_vec(), random.usize(..=bytes.len()));
            bytes.splice(to..to, copy);
        }
        _ => _ = bytes.splice(at..at, random.choice(Vec::from_iter(SLIPS.split('~'))).unwrap().bytes()),
    }
}

/// Damages each file in turn, and calls `read`, which describes what it got. A file that gives a new kind of outcome
/// is kept and damaged further, which leads deeper into a reader than single slips do.
fn fuzz(usual: u64, files: &[&Path], read: impl Fn(&Path) -> Result<String>) {
    let mut kept: Vec<Vec<Vec<u8>>> = files.iter().map(|path| vec![fs::read(path).unwrap()]).collect();
    let mut outcomes: HashSet<String> = files.iter().map(|path| read(path).unwrap()).collect();
    for seed in seeds(usual) {
        let (mut random, index) = (Rng::with_seed(seed), seed as usize % files.len());
        let (path, versions) = (files[index], &mut kept[index]);
        let mut bytes = versions[if random.bool() { 0 } else { random.usize(..versions.len()) }].clone();
        (0..random.u8(1..4)).for_each(|_| damage(&mut bytes, &mut random));
        fs::write(path, &bytes).unwrap();
        let outcome = catch_unwind(AssertUnwindSafe(|| read(path)));
        let outcome = outcome.unwrap_or_else(|_| panic!("seed {seed}, {path:?}: {}", bytes.escape_ascii()));
        let outcome = outcome.unwrap_or_else(|error| {
            assert!(error.to_string().contains(path.parent().unwrap().to_str().unwrap()), "seed {seed}: {error}");
            // Without the numbers and the quoted text, which differ every time.
            error.to_string().split(['"', '`']).step_by(2).flat_map(str::chars).filter(|c| !c.is_numeric()).collect()
        });
        fs::write(path, &versions[0]).unwrap();
        versions.extend((versions.len() < 500 && outcomes.insert(outcome)).then_some(bytes));
    }

    assert!(outcomes.len() > 2, "the damage went unnoticed: {outcomes:?}");
}

fn written(folder: &tempfile::TempDir, name: &str, bytes: impl AsRef<[u8]>) -> std::path::PathBuf {
    fs::write(folder.path().join(name), bytes).unwrap();
    folder.path().join(name)
}

fn open_dem(path: &Path) -> Result<Project> {
    Project::new(TerrainSource::Dem(Dem { files: vec![path.into()], ..Dem::default() }), &Progress::default())
}

fn read_terrain(path: &Path) -> Result<String> {
    let terrain = open_dem(path)?.terrain;
    let (heights, voids) = terrain.statistics();
    assert!(heights.low >= -100_000.0 && heights.high <= 100_000.0 && terrain.extent().size().is_finite());
    Ok(format!("{} {} {:?}", terrain.grid.count().ilog2(), voids.min(3), terrain.crs))
}

/// A reader of features onto the terrain that the fixtures lie on.
fn importer(folder: &Path) -> impl Fn(&Path) -> Result<String> + use<> {
    let terrain = open_dem(&write_dem(folder, 10.0)).unwrap().terrain;
    move |path| {
        let Imported { features, report } =
            Imported::read(path, &terrain, ImportOptions::default(), &Progress::default())?;
        features.iter().for_each(|feature| feature.check().unwrap());
        Ok(format!("{} {} {}", features.len(), report.left_out.len(), report.repaired.len()))
    }
}

#[test]
fn ascii_grids() {
    let folder = tempfile::tempdir().unwrap();
    let german = written(&folder, "b.asc", ASCII.replace('.', ",").replace(' ', ";"));
    fuzz(600, &[&written(&folder, "a.asc", ASCII), &german], read_terrain);
}

#[test]
fn xyz_grids() {
    let folder = tempfile::tempdir().unwrap();
    let table = written(&folder, "b.csv", format!("Survey\nEast,North,Height (ft)\n{}", XYZ.replace(' ', ",")));
    fuzz(600, &[&written(&folder, "a.xyz", XYZ), &table], read_terrain);
}

#[test]
fn geotiffs() {
    let folder = tempfile::tempdir().unwrap();
    fuzz(400, &[&write_dem(folder.path(), 40.0)], read_terrain);
}

#[test]
fn heightmaps_and_the_files_that_place_them() {
    let folder = tempfile::tempdir().unwrap();
    let built = open_dem(&write_dem(folder.path(), 40.0)).unwrap().build();
    let path = |name: &str| folder.path().join(name);
    ["a.png", "b.r16", "c.exr", "d.exr", "e.exr"].into_iter().for_each(|name| _ = export(&built, &path(name)));
    ["d.exr.json", "e.exr.json"].into_iter().for_each(|name| fs::remove_file(path(name)).unwrap());
    written(&folder, "e.wld", "40\n0\n0\n-40\n500000\n5400240\n");
    let files = ["a.png", "a.png.json", "b.r16", "b.r16.json", "c.exr", "d.exr.aux.xml", "e.wld"].map(path);
    fuzz(700, &files.each_ref().map(|file| &**file), |file| {
        let letter = file.file_name().unwrap().as_encoded_bytes()[0];
        read_terrain(&path(["a.png", "b.r16", "c.exr", "d.exr", "e.exr"][usize::from(letter - b'a')]))
    });
}

#[test]
fn coordinate_systems() {
    let folder = tempfile::tempdir().unwrap();
    let albers = "Projection ALBERS\nDatum NAD83\nZunits FEET\nUnits METERS\nParameters\n29 30 0\n45 30 0\n-96 0 0\n23 0 0\n0\n0\n";
    let files = [written(&folder, "a.prj", UTM_32_BY_ESRI), written(&folder, "b.prj", albers)];
    ["a.asc", "b.asc"].into_iter().for_each(|name| _ = written(&folder, name, ASCII));
    fuzz(40, &[&files[0], &files[1]], |prj| read_terrain(&prj.with_extension("asc")));
}

#[test]
fn geojson() {
    let folder = tempfile::tempdir().unwrap();
    fuzz(600, &[&written(&folder, "a.geojson", GEOJSON)], importer(folder.path()));
}

#[test]
fn openstreetmap() {
    let folder = tempfile::tempdir().unwrap();
    let (binary, import) =
        (written(&folder, "a.osm.pbf", include_bytes!("../fixtures/corner.osm.pbf")), importer(folder.path()));
    fuzz(600, &[&written(&folder, "a.osm", OSM), &binary], &import);
    assert!(import(&written(&folder, "cut.osm", &OSM[..OSM.len() - 8])).is_err(), "a cut file passed for a whole one");
}

#[test]
fn shapefiles() {
    let folder = tempfile::tempdir().unwrap();
    let (shapes, import) = (write_shapefile(folder.path(), 500_000.0), importer(folder.path()));
    written(&folder, "roads.prj", "EPSG:32632");
    fuzz(400, &[&shapes, &shapes.with_extension("dbf")], |_| import(&shapes));
}

#[test]
fn models() {
    let folder = tempfile::tempdir().unwrap();
    let [obj, gltf] = write_models(folder.path());
    fuzz(400, &[&obj, &gltf], |path| {
        let prop = formats::read_model(path)?.0;
        assert!(prop.parts.iter().all(|part| part.indices.iter().all(|&index| (index as usize) < part.vertices.len())));
        assert!(prop.footprint.iter().all(|corner| corner.is_finite()));
        Ok(prop.footprint.len().to_string())
    });
}

#[test]
fn scenes() {
    let (folder, blank) = (tempfile::tempdir().unwrap(), project(10.0, rolling));
    let first = written(&folder, "a.ron", include_str!("../fixtures/version-1.ron"));
    fuzz(400, &[&first, &written(&folder, "b.ron", include_str!("../fixtures/version-2.ron"))], |path| {
        let built = Project { scene: project::read_scene(path)?, ..blank.clone() }.build();
        assert_closed(&whole_mesh(&built.ground), built.ground.terrain.extent(), "a damaged scene");
        Ok(problem_codes(&built).concat())
    });
}
