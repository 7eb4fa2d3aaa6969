//! DEMs in, and heightmaps out.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use geotiff_writer::GeoTiffBuilder;
use glam::{DVec2, UVec2, dvec2};

use hilltown::project::{ExportOptions, Project};
use hilltown::scene::{Dem, Fit, TerrainSource};
use hilltown::terrain::{Crs, Transform};
use hilltown::{Progress, Result};

use crate::support::*;

fn open(files: &[&Path], dem: Dem) -> Result<Project> {
    Project::new(
        TerrainSource::Dem(Dem { files: files.iter().map(PathBuf::from).collect(), ..dem }),
        &Progress::default(),
    )
}

fn scaled(cell_size: f64, low: f64, high: f64) -> Dem {
    Dem { cell_size: Some(cell_size), height_range: Some([low, high]), ..Dem::default() }
}

#[test]
fn pictures_of_any_size_open_with_north_at_the_top() {
    let folder = tempfile::tempdir().unwrap();
    let shallow = image::GrayImage::from_fn(37, 5, |x, y| [if (x, y) == (0, 0) { 255 } else { 0 }].into());
    let deep = image::DynamicImage::from(shallow.clone()).into_luma16();
    let paths = ["a.png", "b.BMP", "c.png"].map(|name| folder.path().join(name));
    paths[..2].iter().for_each(|path| shallow.save(path).unwrap());
    deep.save(&paths[2]).unwrap();
    for path in &paths {
        let terrain = open(&[path], scaled(2.5, -10.0, 30.0)).unwrap().terrain;
        assert_eq!(terrain.extent().max, dvec2(90.0, 10.0));
        assert_eq!(
            [dvec2(0.0, 10.0), dvec2(0.0, 0.0), dvec2(90.0, 10.0)].map(|at| terrain.height(at)),
            [30.0, -10.0, -10.0]
        );
        assert!(open(&[path], Dem::default()).err().unwrap().to_string().contains("--cell-size"));
    }
}

#[test]
fn a_png_export_reopens_to_within_one_step() {
    let folder = tempfile::tempdir().unwrap();
    let mut project = project(2.0, rolling);
    project.scene.add(road(&[(20.0, 50.0), (220.0, 170.0)]));
    let paths = ["out.png", "out.tif"].map(|name| folder.path().join(name));
    let lines = project.build().export(&paths, ExportOptions::default(), &Progress::default()).unwrap().lines;
    let level = |after: &str| lines[1].split(after).nth(1).unwrap().split(' ').next().unwrap().parse::<f64>().unwrap();
    let (low, high) = (level("black is "), level("white is "));
    let reopened = open(&[&paths[0]], scaled(2.0, low, high)).unwrap().terrain;
    for (index, exact) in (0..).zip(read_heights(&paths[1])) {
        assert_near(
            reopened.node_height(UVec2::new(index % 121, index / 121)).into(),
            exact.into(),
            (high - low) / 65_535.0,
        );
    }
}

#[test]
fn a_coarse_dem_exports_a_crisp_pad_at_a_finer_cell_size() {
    let folder = tempfile::tempdir().unwrap();
    let mut project = project(30.0, rolling);
    project.scene.add(house(100.0, 100.0, 12.0, 8.0, Fit::Flatten));
    let (built, path) = (project.build(), folder.path().join("fine.tif"));
    let options =
        ExportOptions { cell_size: Some(0.5), bounds: Some([90.25, 90.25, 130.25, 120.25]), ..Default::default() };
    built.export(std::slice::from_ref(&path), options, &Progress::default()).unwrap();
    let fine = open(&[&path], Dem::default()).unwrap().terrain;
    assert_eq!((fine.grid.origin, fine.grid.nodes), (DVec2::splat(90.25), UVec2::new(81, 61)));
    for node in (0..81 * 61).map(|index| UVec2::new(index % 81, index / 81)) {
        assert_near(fine.node_height(node).into(), built.ground.height(fine.grid.position(node)), 1e-3);
    }
}

#[test]
fn voids_are_filled_in_the_mesh_and_kept_in_the_heightmap_unless_built_on() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("voids.tif");
    let void = |row, column| [(5, 5), (5, 6), (90, 90)].iter().position(|&at| at == (row, column));
    let samples = ndarray::Array2::from_shape_fn((100, 100), |(row, column)| {
        void(row, column).map_or(-40i16, |which| [-1, -32768, -1][which])
    });
    GeoTiffBuilder::new(100, 100)
        .epsg(32632)
        .origin(-0.5, 99.5)
        .pixel_scale(1.0, 1.0)
        .nodata("-1")
        .write_2d(&path, samples.view())
        .unwrap();
    let mut project = open(&[&path], Dem::default()).unwrap();
    assert!(whole_mesh(&project.build().ground).vertices.iter().all(|vertex| vertex.z == -40.0));
    project.scene.add(house(85.0, 5.0, 10.0, 8.0, Fit::Flatten));
    let heights = read_heights(&export(&project.build(), &folder.path().join("out.tif")));
    assert_eq!((0..heights.len()).filter(|&index| heights[index].is_nan()).collect::<Vec<_>>(), [9405, 9406]);
}

/// A tile whose height is a plane in longitude and latitude.
fn srtm_tile(latitude: i32) -> Vec<u8> {
    let height = |index: i32| (index % 1201 + (latitude - 49) * 1200 + 1200 - index / 1201) as i16;
    (0..1201 * 1201).flat_map(|index| height(index).to_be_bytes()).collect()
}

#[test]
fn srtm_tiles_are_joined_reprojected_and_cropped() {
    let folder = tempfile::tempdir().unwrap();
    let (south, north) = (folder.path().join("n49e011.HGT"), folder.path().join("download.hgt.zip"));
    fs::write(&south, srtm_tile(49)).unwrap();
    let mut archive = zip::ZipWriter::new(fs::File::create(&north).unwrap());
    archive.start_file("N50E011.hgt", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(&srtm_tile(50)).unwrap();
    archive.finish().unwrap();

    let terrain = open(&[&south, &north], Dem { bounds_lonlat: Some([11.5, 49.95, 11.6, 50.05]), ..Dem::default() })
        .unwrap()
        .terrain;
    assert_eq!((terrain.crs, terrain.has_voids()), (Some("EPSG:32632".parse().unwrap()), false));
    assert!(terrain.extent().size().abs_diff_eq(dvec2(7500.0, 11_350.0), 200.0), "{:?}", terrain.extent());
    // From PROJ: 11.55 E, 50 N in UTM zone 32.
    let seam = Transform::new(Some(Crs::WGS84), terrain.crs).unwrap().apply(dvec2(11.55, 50.0));
    assert!(seam.abs_diff_eq(dvec2(682_740.616, 5_541_746.779), 0.01), "{seam}");
    assert_near(terrain.height(seam), 660.0 + 1200.0, 0.01);
}

#[test]
fn heights_in_feet_become_metres() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("feet.tif");
    let height = |builder: GeoTiffBuilder, height_unit| {
        builder
            .origin(5e6, 4e6)
            .pixel_scale(30.0, 30.0)
            .write_2d(&path, ndarray::Array2::from_elem((9, 9), 1000f32).view())
            .unwrap();
        let project = open(&[&path], Dem { height_unit, ..Dem::default() }).unwrap();
        (project.terrain.statistics().0.high.round(), project.warnings.len())
    };
    let dem = |code| GeoTiffBuilder::new(9, 9).projected_epsg(code);
    assert_eq!(height(dem(26910).vertical_epsg(6360), None), (305.0, 0));
    assert_eq!(height(dem(3089), None), (305.0, 1), "a map in feet");
    assert_eq!(height(dem(3089), Some(hilltown::scene::HeightUnit::Metre)), (1000.0, 0));
}

#[test]
fn blocks_that_a_sparse_file_leaves_out_are_voids() {
    let folder = tempfile::tempdir().unwrap();
    let (path, samples) = (
        folder.path().join("sparse.tif"),
        ndarray::Array2::from_shape_fn((32, 32), |(row, _)| if row < 16 { 0f32 } else { 7.0 }),
    );
    let builder = GeoTiffBuilder::new(32, 32).epsg(32632).origin(0.0, 20.0).pixel_scale(1.0, 1.0).tile_size(16, 16);
    builder.nodata("-1").sparse(true).write_2d(&path, samples.view()).unwrap();
    let (range, voids) = open(&[&path], Dem::default()).unwrap().terrain.statistics();
    assert_eq!((range.low, voids), (7.0, 16 * 32));
}

#[test]
fn a_dem_of_the_whole_globe_can_be_cropped() {
    let folder = tempfile::tempdir().unwrap();
    let (path, samples) =
        (folder.path().join("globe.tif"), ndarray::Array2::from_shape_fn((360, 720), |(row, _)| row as f32));
    GeoTiffBuilder::new(720, 360)
        .epsg(4326)
        .origin(-180.0, 90.0)
        .pixel_scale(0.5, 0.5)
        .write_2d(&path, samples.view())
        .unwrap();
    let terrain =
        open(&[&path], Dem { bounds_lonlat: Some([8.0, 45.0, 10.0, 47.0]), ..Dem::default() }).unwrap().terrain;
    assert_near(
        terrain.height(Transform::new(Some(Crs::WGS84), terrain.crs).unwrap().apply(dvec2(9.0, 46.0))),
        87.5,
        0.01,
    );
}
