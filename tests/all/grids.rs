//! Text grids, headerless files and pictures, with the files that place them.

use std::fs;
use std::path::Path;

use glam::{DVec2, dvec2};
use hilltown::formats::{self, DemFile};
use hilltown::project::Project;
use hilltown::scene::{Dem, HeightUnit, TerrainSource};
use hilltown::{Progress, Result};

use crate::support::*;

pub const ASCII: &str = "ncols 3\nnrows 2\nxllcorner 499995.5\nyllcorner 5399995\ncellsize 10\nNODATA_value -1\n1200.25 -1 3.5\n4.125 -5.5 6\n";
pub const XYZ: &str = "500000.5 5400010 1200.25\n500020.5 5400010 3.5\n500000.5 5400000 4.125\n500010.5 5400000 -5.5\n500020.5 5400000 6\n";
const HEIGHTS: [f32; 6] = [4.125, -5.5, 6.0, 1200.25, f32::NAN, 3.5];

fn read(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) -> Result<DemFile> {
    fs::write(folder.join(name), bytes).unwrap();
    formats::read_dem(&folder.join(name), &Progress::default())
}

fn refusal(result: Result<DemFile>) -> String {
    result.err().unwrap().to_string()
}

#[test]
fn a_grid_is_the_same_however_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    for (name, clean) in [("a.asc", ASCII), ("a.xyz", XYZ), ("a.txt", ASCII), ("a.csv", XYZ)] {
        let quoted =
            clean.lines().map(|line| format!("\"{}\"\n", line.replace('.', ",").replace(' ', "\",\""))).collect();
        let texts = [
            clean.to_owned(),
            format!("\u{feff}{}", clean.replace('\n', "\r\n").to_uppercase()),
            clean.replace('\n', "\r"),
            clean.replace(' ', ","),
            clean.replace(' ', ", "),
            clean.replace('.', ","),
            clean.replace(' ', ";").replace('.', ",").replace('\n', ";;\n"),
            clean.replace(' ', "\t").replace("1200.25", "1,200.25"),
            clean.replace(' ', ";").replace('.', ",").replace("1200,25", "1.200,25"),
            format!("Survey of 2024, sheet 7\n\n{}# the end\n", clean.replace('\n', "\n\n")),
            quoted,
        ];
        let wide: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in texts.map(String::into_bytes).into_iter().chain([wide, [b"H\xf6hen\n", clean.as_bytes()].concat()])
        {
            let case = format!("{name}: {}", String::from_utf8_lossy(&bytes));
            let raster = read(folder.path(), name, bytes).unwrap_or_else(|error| panic!("{case}{error}")).raster;
            assert_eq!(bits(&raster.heights), bits(&HEIGHTS), "{case}");
            assert_eq!(
                (raster.world_from_sample.translation, raster.cell_size()),
                (dvec2(500_000.5, 5_400_000.0), DVec2::splat(10.0)),
                "{case}"
            );
        }
    }
}

#[test]
fn a_heading_names_the_columns_and_the_unit() {
    let folder = tempfile::tempdir().unwrap();
    let file =
        read(folder.path(), "a.csv", "Id,Northing,Easting,Elevation (ft)\n1,0,0,7\n2,0,5,8\n3,9,0,9\n4,9,5,NaN\n")
            .unwrap();
    assert_eq!(
        (file.raster.cell_size(), &file.raster.heights[..3], file.height_unit),
        (dvec2(5.0, 9.0), &[7.0, 8.0, 9.0][..], Some(HeightUnit::Foot))
    );
}

#[test]
fn an_unclear_or_broken_grid_is_refused_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text, cause) in [
        ("a.xyz", "0;0;1,200\n0;1;1,300\n1;0;990\n1;1;980\n".to_owned(), "line 1: \"1,200\" may have a decimal comma"),
        ("a.xyz", XYZ.replace("500010.5", "#DIV/0!"), "line 4"),
        ("a.xyz", XYZ.replace("500010.5", "500013"), "regular grid"),
        ("a.xyz", format!("{XYZ}500020.5 5400000 7"), "two heights"),
        ("a.asc", ASCII.replace("3.5", "3.5m"), "line 7: \"3.5m\""),
        ("a.asc", ASCII.replace(" 6\n", ""), "holds 5 heights"),
        ("a.asc", ASCII.replace("ncols 3\nnrows 2", "ncols 30000\nnrows 30000"), "holds 6 heights"),
        ("a.r16", "0123456789".into(), "--size"),
    ] {
        let message = refusal(read(folder.path(), name, text));
        assert!(message.contains(cause) && message.contains(name), "{message}");
    }
}

#[test]
fn an_untagged_marker_is_a_void_but_a_depth_is_not() {
    let folder = tempfile::tempdir().unwrap();
    let voids = |row: &str| {
        let text = format!("ncols 2\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 1\n{row}");
        read(folder.path(), "a.asc", text).unwrap().raster.heights.iter().filter(|z| z.is_nan()).count()
    };
    for marker in ["-999", "-99.9", "9999", "-32767", "-3.4e38", "inf", "null", "-1.#QNAN"] {
        assert_eq!(voids(&format!("10 {marker} 12 -3")), 1, "{marker}");
    }
    assert_eq!(voids("-990 -999 -1000 -420"), 0);
}

#[test]
fn a_prj_is_recognised_by_its_numbers() {
    let folder = tempfile::tempdir().unwrap();
    let esri = |datum: &str, spheroid: &str, projection: &str, parameters: &str, unit: &str| {
        let parameters: String =
            parameters.split(' ').map(|pair| format!("PARAMETER[\"{}],", pair.replace('=', "\","))).collect();
        format!(
            r#"PROJCS["x",GEOGCS["GCS_{datum}",DATUM["D_{datum}",SPHEROID["s",{spheroid}]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["{projection}"],{parameters}UNIT["u",{unit}]]"#
        )
    };
    let utm = "False_Easting=500000 False_Northing=0 Central_Meridian=9 Scale_Factor=0.9996 Latitude_Of_Origin=0";
    let swiss = "False_Easting=2600000 False_Northing=1200000 Scale_Factor=1 Azimuth=90 Longitude_Of_Center=7.439583333333333 Latitude_Of_Center=46.95240555555556";
    let oregon = "False_Easting=8202099.737532808 Central_Meridian=-120.5 Standard_Parallel_1=44.33333333333334 Standard_Parallel_2=46 Latitude_Of_Origin=43.66666666666666";
    for (text, code) in [
        (esri("WGS_1984", "6378137,298.257223563", "Transverse_Mercator", utm, "1"), 32632),
        (esri("ETRS_1989", "6378137,298.257222101", "Transverse_Mercator", utm, "1"), 25832),
        (esri("European_1950", "6378388,297", "Transverse_Mercator", utm, "1"), 23032),
        (esri("North_American_1983", "6378137,298.257222101", "Lambert_Conformal_Conic", oregon, "0.3048"), 2269),
        (r#"GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]]"#.into(), 4326),
        (esri("CH1903+", "6377397.155,299.1528128", "Hotine_Oblique_Mercator_Azimuth_Center", swiss, "1"), 2056),
("Projection GEOGRAPHIC\nDatum NAD83\nUnits DD\n".into(), 4269),
("Projection UTM\nZone 10\nDatum NAD27\nUnits METERS\n".into(), 26710),
    ] {
        fs::write(folder.path().join("a.prj"), &text).unwrap();
        assert_eq!(read(folder.path(), "a.asc", ASCII).unwrap().raster.crs.unwrap().epsg(), code, "{text}");
    }
    fs::write(folder.path().join("a.prj"), "A[".repeat(100_000)).unwrap();
    assert!(refusal(read(folder.path(), "a.asc", ASCII)).contains("a.prj"));
}

#[test]
fn a_world_file_places_a_picture_and_is_packed_with_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    image::GrayImage::from_fn(4, 3, |x, y| [(x + 10 * y) as u8].into()).save(path("a.png")).unwrap();
    fs::write(path("a.pgw"), "2,0\r\n0\r\n0\r\n-2\r\n500001\r\n5400005\r\n").unwrap();
    fs::write(path("a.prj"), "EPSG:32632").unwrap();
    let dem = Dem { files: vec![path("a.png")], height_range: Some([0.0, 255.0]), ..Dem::default() };
    fs::create_dir(path("packed")).unwrap();
    hilltown::project::pack(&Project::on_dem(dem, false, &Progress::default()).unwrap().0.scene, &path("packed/a.ron"))
        .unwrap();
    let terrain = Project::open(&path("packed/a.ron"), &Progress::default()).unwrap().terrain;
    assert_eq!((terrain.crs.unwrap().epsg(), terrain.height(UTM_ORIGIN + dvec2(7.0, 1.0))), (32632, 23.0));
    let corner = formats::read_picture(&path("a.png")).unwrap().world_from_pixel.unwrap().translation;
    assert_eq!(corner, UTM_ORIGIN + dvec2(0.0, 6.0));
}

#[test]
fn a_raw_file_reads_alike_in_either_byte_order() {
    let folder = tempfile::tempdir().unwrap();
    let samples = || (0..33 * 33).map(|index: u16| 20_000 + index % 33 * 301 + index / 33 * 77);
    let little = read(folder.path(), "a.raw", samples().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    let big = read(folder.path(), "b.raw", samples().flat_map(u16::to_be_bytes).collect::<Vec<_>>()).unwrap();
    assert_eq!((little.raster.heights[0], &little.raster.heights), (22_464.0, &big.raster.heights));
    assert!(big.notes.iter().any(|note| note.contains("big-endian")));
}

#[test]
fn a_world_file_that_leaves_the_earth_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    image::GrayImage::from_fn(4, 4, |x, _| [x as u8].into()).save(folder.path().join("a.png")).unwrap();
    fs::write(folder.path().join("a.pgw"), "40\n0\n6\n-10\n50000\n54E240\n").unwrap();
    let dem = Dem { files: vec![folder.path().join("a.png")], height_range: Some([0.0, 9.0]), ..Dem::default() };
    let refusal = Project::new(TerrainSource::Dem(dem), &Progress::default()).err().unwrap();
    assert!(refusal.to_string().contains("over 100,000 km"), "{refusal}");
}
