//! Whatever goes wrong, nothing is lost: kills, full disks, hostile files and bugs.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use hilltown::Progress;
use hilltown::project::{self, ExportOptions, Job, Project, Recovery};
use hilltown::scene::{Fit, Scene};

use crate::support::*;

const PROGRAM: &str = env!("CARGO_BIN_EXE_hilltown");
const VICTIM_FOLDER: &str = "HILLTOWN_VICTIM_FOLDER";
const EXPORTS: [&str; 3] = ["out.tif", "out.ply", "out.geojson"];

/// The work after some rounds of editing. Its ground is one of two, in turn.
fn work(round: usize) -> Project {
    let mut project = project(4.0, rolling);
    project.scene.add(house(50.0 + 60.0 * (round % 2) as f64, 50.0, 20.0, 20.0, Fit::Flatten));
    project.scene.look.rock_line = round as f64;
    project
}

fn export_all(project: &Project, folder: &Path) -> Vec<Vec<u8>> {
    let paths = EXPORTS.map(|name| folder.join(name));
    project.build().export(&paths, ExportOptions::default(), &Progress::default()).unwrap();
    paths.iter().map(|path| fs::read(path).unwrap()).collect()
}

fn work_until_killed(folder: &Path) -> ! {
    let copy = Recovery::create(&folder.join("recovery")).unwrap();
    for round in 1.. {
        let project = work(round);
        copy.write(&project.scene, Some(&folder.join("town.ron")), None).unwrap();
        println!("\ncopied {round}");
        project::save(&project.scene, &folder.join("town.ron")).unwrap();
        export_all(&project, folder);
    }
    unreachable!()
}

#[test]
fn two_hundred_kills_leave_every_file_old_or_new_and_the_edits_recoverable() {
    if let Ok(folder) = std::env::var(VICTIM_FOLDER) {
        work_until_killed(Path::new(&folder));
    }
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    let (folder, whole) = (folder.path(), [0, 1].map(|round| export_all(&work(round), folder.path())));
    let round_of = |scene: Scene| {
        assert_eq!(scene, work(scene.look.rock_line as usize).scene);
        scene.look.rock_line as usize
    };
    project::save(&work(0).scene, &folder.join("town.ron")).unwrap();
    for _ in 0..200 {
        let mut victim = Command::new(std::env::current_exe().unwrap());
        victim.args(["two_hundred_kills", "--nocapture"]).env(VICTIM_FOLDER, folder).stdout(Stdio::piped());
        let mut victim = victim.spawn().unwrap();
        let mut rounds = BufReader::new(victim.stdout.take().unwrap())
            .lines()
            .filter_map(|line| line.unwrap().strip_prefix("copied ")?.parse::<usize>().ok());
        let first = rounds.next().unwrap();
        std::thread::sleep(Duration::from_micros(random.u64(..25_000)));
        victim.kill().and_then(|()| victim.wait()).unwrap();

        round_of(project::read_scene(&folder.join("town.ron")).unwrap());
        for (index, name) in EXPORTS.into_iter().enumerate() {
            assert!(whole.iter().any(|files| files[index] == fs::read(folder.join(name)).unwrap()), "{name} is torn");
        }
        let copy = Recovery::abandoned(&folder.join("recovery")).pop().unwrap();
        assert!(round_of(project::read_scene(&copy.path()).unwrap()) >= rounds.last().unwrap_or(first));
        copy.discard();
    }
    let yesterday = std::time::SystemTime::now() - Duration::from_secs(86_400);
    names(folder).iter().for_each(|name| fs::File::open(folder.join(name)).unwrap().set_modified(yesterday).unwrap());
    project::save(&work(0).scene, &folder.join("town.ron")).unwrap();
    export_all(&work(0), folder);
    assert_eq!(
        names(folder),
        ["out.geojson", "out.ply", "out.tif", "recovery", "town.ron"],
        "half-written files are swept away"
    );
}

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<String> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn contents(folder: &Path) -> Vec<(Vec<u8>, String)> {
    names(folder).into_iter().map(|name| (fs::read(folder.join(&name)).unwrap_or_default(), name)).collect()
}

/// Runs the program under one of the shell's limits.
fn limited(folder: &Path, limit: &str, arguments: &str) -> Output {
    let script = format!("trap '' XFSZ; ulimit {limit}; exec \"$0\" {arguments}");
    Command::new("sh")
        .args(["-c", &script, PROGRAM])
        .current_dir(folder)
        .env("RAYON_NUM_THREADS", "2")
        .output()
        .unwrap()
}

#[track_caller]
fn assert_refused(output: &Output, cause: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1) && message.contains(cause),
        "{:?} without \"{cause}\": {message}",
        output.status
    );
}

fn town() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    write_dem(folder.path(), 2.0);
    for arguments in
        ["new town.ron --terrain dem.tif", "export town.ron out.tif out.ply out.png out.glb out.stl out.asc"]
    {
        assert!(limited(folder.path(), "-c 0", arguments).status.success());
    }
    folder
}

#[test]
fn a_full_disk_or_a_read_only_folder_changes_no_file() {
    let folder = town();
    let (folder, before) = (folder.path(), contents(folder.path()));
    // A limit on the size of files fails a write midway, as a full disk does.
    for name in ["out.tif", "out.ply", "out.png", "out.glb", "out.stl", "out.asc"] {
        assert_refused(&limited(folder, "-f 4", &format!("export town.ron {name}")), name);
    }
    assert_refused(&limited(folder, "-f 0", "new town.ron --terrain dem.tif --cell-size 4"), "town.ron");
    assert!(contents(folder) == before);

    let open = tempfile::tempdir().unwrap();
    fs::copy(PROGRAM, open.path().join("hilltown")).unwrap();
    [(folder, 0o555), (open.path(), 0o755)]
        .into_iter()
        .for_each(|(path, mode)| fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap());
    let mut command = Command::new("sh");
    // The superuser may write anywhere. A copy that another thread's child still holds open cannot be run yet.
    if fs::metadata(folder).unwrap().uid() == 0 {
        command.uid(65_534);
    }
    command.args(["-c", "until \"$0\" --version >/dev/null; do sleep 0.1; done; \"$0\" export town.ron out.tif"]);
    assert_refused(
        &command.arg(open.path().join("hilltown")).current_dir(folder).output().unwrap(),
        "Permission denied",
    );
    fs::set_permissions(folder, fs::Permissions::from_mode(0o755)).unwrap();
    assert!(contents(folder) == before);
}

#[test]
fn no_source_is_overwritten_and_a_missing_one_is_named() {
    let folder = town();
    let (folder, models) = (folder.path(), write_models(folder.path()));
    let mut scene = project::read_scene(&folder.join("town.ron")).unwrap();
    scene.look.models = [("hut".into(), models[0].clone()), ("gone".into(), folder.join("gone.glb"))].into();
    project::save(&scene, &folder.join("town.ron")).unwrap();
    std::os::unix::fs::symlink("dem.tif", folder.join("link.tif")).unwrap();
    let before = [folder, &folder.join("models"), &folder.join("models/maps")].map(contents);
    for name in ["dem.tif", "link.tif", "models/../dem.tif", "models/hut.obj", "'models/maps/red wall.png'"] {
        assert_refused(&limited(folder, "-c 0", &format!("export town.ron {name}")), "never overwritten");
    }
    assert!([folder, &folder.join("models"), &folder.join("models/maps")].map(contents) == before);
    let warnings = project::Assets::load(&scene.look, &work(0).terrain).warnings;
    assert!(matches!(&warnings[..], [only] if only.contains("gone.glb")), "{warnings:?}");
    fs::remove_file(folder.join("dem.tif")).unwrap();
    assert_refused(&limited(folder, "-c 0", "export town.ron other.tif"), "dem.tif");
}

#[test]
fn an_export_keeps_a_painted_heightmap_and_leaves_the_side_files_of_others_alone() {
    let folder = town();
    let (run, path) =
        (|arguments: &str| limited(folder.path(), "-c 0", arguments), |name: &str| folder.path().join(name));
    image::GrayImage::new(121, 121).save(path("out.png")).unwrap();
    let painted = fs::read(path("out.png")).unwrap();
    assert!(String::from_utf8(run("export town.ron out.png").stderr).unwrap().contains("kept as out.png.1.bak"));
    assert!(run("export town.ron out.png").stderr.is_empty() && fs::read(path("out.png.1.bak")).unwrap() == painted);

    fs::write(path("flat.ron"), "Scene(version: 2, terrain: Flat(size: (9.0, 9.0), cell_size: 1.0, height: 0.0))")
        .unwrap();
    fs::write(path("grid.csv"), "4467999,5400000,1\n4468009,5400000,2\n4467999,5400010,3\n4468009,5400010,4").unwrap();
    assert!(
        run("new grid.ron --terrain grid.csv --source-crs EPSG:31468 --crs EPSG:25832 --cell-size 2").status.success()
    );
    ["air.jpg", "air.jgw", "air.prj", "LOTS.SHP", "my_town.obj"]
        .iter()
        .for_each(|name| fs::write(path(name), "theirs").unwrap());
    let before = contents(folder.path());
    for arguments in
        ["town.ron air.asc", "town.ron LOTS.asc", "grid.ron grid.asc", "flat.ron out.asc", "town.ron 'my town.obj'"]
    {
        assert_refused(&run(&format!("export {arguments}")), "choose another name");
    }
    assert!(contents(folder.path()) == before);
}

#[test]
fn other_exports_do_not_shift_a_level_and_a_rescaled_dem_is_noticed() {
    let folder = town();
    let (run, path) =
        (|arguments: &str| limited(folder.path(), "-c 0", arguments), |name: &str| folder.path().join(name));
    let level = "export town.ron level --preset godot --bounds 500100,5400100,500200,5400160 --save-settings";
    let first = run(&format!("{level} --origin 500007,5400009")).stdout;
    assert!(run("export town.ron out.geojson --save-settings").status.success());
    assert!(!first.is_empty() && run(level).stdout == first);
    assert!(run("export town.ron out.geojson --save-settings").status.success());
    fs::copy(path("level/heightmap.exr"), path("back.exr")).unwrap();
    assert!(run("replace-terrain town.ron --terrain back.exr --cell-size 2").status.success());
    let scene = project::read_scene(&path("town.ron")).unwrap();
    assert_eq!(scene.terrain.dem().unwrap().origin, Some([500_100.0, 5_400_100.0]));

    assert!(run("new png.ron --terrain out.png").status.success());
    let sidecar = fs::read_to_string(path("out.png.json")).unwrap();
    fs::write(path("out.png.json"), sidecar.replace("500000.0", "500050.0")).unwrap();
    assert!(String::from_utf8(run("export png.ron other.tif").stderr).unwrap().contains("the DEM has changed"));
}

#[test]
fn pictures_of_one_name_are_both_packed() {
    let (folder, mut scene) = (tempfile::tempdir().unwrap(), work(0).scene);
    [scene.look.grass, scene.look.rock] = ["grass", "rock"].map(|name| {
        let path = folder.path().join(name).join("diffuse.png");
        fs::create_dir(path.parent().unwrap()).and_then(|()| fs::write(&path, name)).unwrap();
        Some(path)
    });
    project::pack(&scene, &folder.path().join("packed.ron")).unwrap();
    ["grass", "rock"].iter().for_each(|name| fs::remove_dir_all(folder.path().join(name)).unwrap());
    let look = project::read_scene(&folder.path().join("packed.ron")).unwrap().look;
    assert_eq!([look.grass, look.rock].map(|path| fs::read_to_string(path.unwrap()).unwrap()), ["grass", "rock"]);
}

#[test]
fn hostile_files_are_refused_within_two_gibibytes_and_ten_seconds_of_work() {
    let folder = town();
    let (folder, dem) = (folder.path(), fs::read(folder.path().join("dem.tif")).unwrap());
    let line = |properties: &str, end: &str| {
        let crs = r#""crs": {"type": "name", "properties": {"name": "EPSG:32632"}}"#;
        format!(r#"{{"type": "Feature", {crs}, "properties": {{{properties}}}, "geometry": {{"type": "LineString", "coordinates": [[500010, 5400010], {end}]}}}}"#).into_bytes()
    };
    let gzip = |bytes: &[u8]| {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
        std::io::Write::write_all(&mut packer, bytes).unwrap();
        packer.finish().unwrap()
    };
    let endless =
        |filler: &str| [gzip(b"<osm>"), gzip(filler.repeat((1 << 24) / filler.len()).as_bytes()).repeat(256)].concat();
    let scene = |terrain: &str| format!("Scene(version: 2, terrain: {terrain})").into_bytes();
    let cases: Vec<(&str, Vec<u8>, &str)> = vec![
        ("cut.tif", dem[..dem.len() / 2].to_vec(), "TIFF"),
        (
            "billion.asc",
            b"ncols 1000000000\nnrows 1000000000\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2 3\n".to_vec(),
            "limit",
        ),
        ("short.asc", b"ncols 30000\nnrows 30000\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2 3\n".to_vec(), "short.asc"),
        ("far.xyz", b"0 0 1\n1 0 1\n0 1 1\n1e9 1e9 1\n".to_vec(), "far.xyz"),
        ("nan.geojson", line("", "[NaN, 1]"), "GeoJSON"),
        ("huge.geojson", line("", "[1e300, 1e300]"), "coordinate"),
        ("deep.geojson", line("", &("[".repeat(200_000) + &"]".repeat(200_000))), "coordinates"),
        ("blank.osm.gz", endless(" "), "blank.osm.gz"),
        ("nested.osm.gz", endless("<a>"), "nested.osm.gz"),
        ("nodes.osm.gz", endless(r#"<node id="1" lat="48.754" lon="9.001"/>"#), "nodes.osm.gz"),
        ("deep.ron", scene(&"(".repeat(200_000)), "line 1"),
        ("nan.ron", scene("Flat(size: (NaN, 9.0), cell_size: 1.0, height: 0.0)"), "samples"),
        (
            "view.ron",
            scene(
                r#"Flat(size: (9.0, 9.0), cell_size: 1.0, height: 0.0), viewpoints: [(name: "", eye: (0.0, 0.0, 0.0), yaw: NaN, pitch: 0.0)]"#,
            ),
            "NaN",
        ),
        ("large.ron", scene("Flat(size: (30000.0, 30000.0), cell_size: 1.0, height: 0.0)"), "more memory"),
        ("vast.ron", scene("Hills(size: (1e9, 1e9), cell_size: 1.0, relief: 9.0, seed: 1)"), "limit"),
    ];
    let capped = |arguments: &str| limited(folder, "-d 2097152; ulimit -t 10", arguments);
    for (name, bytes, cause) in cases {
        fs::write(folder.join(name), bytes).unwrap();
        let is_features = name.contains(".geojson") || name.contains(".osm");
        assert_refused(
            &capped(&if is_features {
                format!("new new.ron --terrain dem.tif --add {name}")
            } else {
                format!("info {name}")
            }),
            cause,
        );
    }
    // One bad width costs only itself: an import says that it took the default, and a scene lists the road as not built.
    for width in ["0", "10000"] {
        fs::write(folder.join("road.geojson"), line(&format!(r#""width": {width}"#), "[500200, 5400200]")).unwrap();
        let report = capped("new road.ron --terrain dem.tif --add road.geojson").stdout;
        assert!(String::from_utf8(report).unwrap().contains("width is not a number from 0.5 to 100"));
        let text = fs::read_to_string(folder.join("road.ron")).unwrap();
        fs::write(folder.join("road.ron"), text.replace("class: Street,", &format!("class: Street, width: {width},")))
            .unwrap();
        assert!(
            String::from_utf8(capped("info road.ron").stdout)
                .unwrap()
                .contains(&format!("not built: width {width} is outside"))
        );
    }
}

#[test]
fn a_panic_in_a_job_is_an_error_that_says_so() {
    let outcome = Job::<()>::start(|_| panic!("a test's own"), || {}).wait();
    assert_eq!(outcome.unwrap_err().to_string(), "Hilltown hit a bug; your scene is unharmed (a test's own)");
}

#[cfg(all(feature = "gui", target_os = "linux"))]
#[test]
fn without_a_display_or_an_adapter_it_says_what_to_install_and_the_rest_works() {
    let folder = town();
    let bare = |arguments: &str| {
        let mut command = Command::new(PROGRAM);
        command
            .env_clear()
            .env("VK_ICD_FILENAMES", "none")
            .env("WGPU_BACKEND", "vulkan")
            .env("XDG_CONFIG_HOME", folder.path());
        command.args(arguments.split(' ')).current_dir(folder.path()).output().unwrap()
    };
    ["town.ron", "render town.ron view.png"]
        .into_iter()
        .for_each(|arguments| assert_refused(&bare(arguments), "mesa-vulkan-drivers"));
    ["new other.ron --terrain dem.tif", "export town.ron out.glb", "info town.ron"]
        .into_iter()
        .for_each(|arguments| assert!(bare(arguments).status.success()));
}
