//! A synthetic town on hills: about 15 km of street and 1,200 houses to the square kilometre.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fastrand::Rng;
use glam::{DVec2, UVec2, dvec2};
use hilltown::Progress;
use hilltown::formats::ImportOptions;
use hilltown::project::{self, ExportOptions, Imported, Project};
use hilltown::scene::{Dem, Fit, Scene, TerrainSource};
use hilltown::terrain::{Crs, Grid, Terrain};
use rayon::prelude::*;
use serde_json::{Value, json};

const ORIGIN: DVec2 = dvec2(600_000.0, 5_100_000.0);
const BLOCK_M: f64 = 115.0;
const POINTS_PER_BLOCK: usize = 8;

pub struct Town {
    pub dem: PathBuf,
    pub features: PathBuf,
}

impl Town {
    pub fn write(folder: &Path, nodes: u32, side_m: f64, seed: u64) -> Self {
        fs::create_dir_all(folder).expect("the folder can be made");
        let (town, mut random) =
            (Self { dem: folder.join("dem.tif"), features: folder.join("town.geojson") }, Rng::with_seed(seed));
        let scene = Scene::new(TerrainSource::Dem(Dem::default()));
        let built = Project { scene, terrain: Arc::new(hills(nodes, &mut random)), warnings: Vec::new() }.build();
        built
            .export(std::slice::from_ref(&town.dem), ExportOptions::default(), &Progress::default())
            .expect("the DEM is written");
        let features = features(ORIGIN + (f64::from(nodes - 1) - side_m) / 2.0, side_m, &mut random);
        let collection = json!({"type": "FeatureCollection", "crs": {"type": "name", "properties": {"name": "EPSG:32632"}}, "features": features});
        fs::write(&town.features, collection.to_string()).expect("the features are written");
        town
    }

    /// Saves it as a scene with flattened houses.
    pub fn scene(&self) -> PathBuf {
        let (path, progress) = (self.dem.with_file_name("town.ron"), Progress::default());
        let source = TerrainSource::Dem(Dem { files: vec![self.dem.clone()], ..Dem::default() });
        let Project { mut scene, terrain, .. } = Project::new(source, &progress).expect("the DEM opens");
        let options = ImportOptions { fit: Fit::Flatten, ..ImportOptions::default() };
        Imported::read(&self.features, &terrain, options, &progress).expect("the features import").add_to(&mut scene);
        project::save(&scene, &path).expect("the scene is saved");
        path
    }
}

/// Products of a wave along each axis, from 4 km down to 8 m long, which are quick to sum on a large grid.
fn hills(nodes: u32, random: &mut Rng) -> Terrain {
    let mut wave = |length: f64, height: f64| {
        let (pace, phase) = (std::f64::consts::TAU / length * (0.6 + 0.8 * random.f64()), random.f64() * 7.0);
        (0..nodes).map(|i| (height * (f64::from(i) * pace + phase).sin()) as f32).collect::<Vec<f32>>()
    };
    let lengths = (0..24).map(|octave| 4000.0 * 0.763f64.powi(octave));
    let waves: Vec<_> =
        lengths.map(|length| (wave(length, 0.005 * length * (length / 300.0).powf(0.2)), wave(length, 1.0))).collect();
    let grid = Grid { origin: ORIGIN, cell_m: DVec2::ONE, nodes: UVec2::splat(nodes) };
    let mut heights = vec![500.0; grid.count()];
    heights.par_chunks_mut(nodes as usize).enumerate().for_each(|(y, row)| {
        waves.iter().for_each(|(east, north)| row.iter_mut().zip(east).for_each(|(z, east)| *z += east * north[y]));
    });
    Terrain::new(grid, heights, Crs::from_epsg(32632).ok()).expect("the terrain has no voids")
}

/// A square grid of streets, each running right across the town, warped so that no two blocks are alike.
fn features(corner: DVec2, side_m: f64, random: &mut Rng) -> Vec<Value> {
    let (blocks, phase) = ((side_m / BLOCK_M) as usize, random.f64() * 7.0);
    let place = |at: DVec2| {
        let warp = dvec2((at.y / 71.0 + at.x / 310.0 + phase).sin(), (at.x / 83.0 - at.y / 290.0 - phase).sin()) * 14.0;
        ((corner + at + BLOCK_M / 2.0 + warp) * 1000.0).round() / 1000.0
    };
    let feature = |kind: &str, coordinates: Value, properties: Value| json!({"type": "Feature", "properties": properties, "geometry": {"type": kind, "coordinates": coordinates}});
    let (mut features, step_m) = (Vec::new(), BLOCK_M / POINTS_PER_BLOCK as f64);
    for (street, along) in (0..blocks).flat_map(|street| [(street, DVec2::X), (street, DVec2::Y)]) {
        let (across, start) = (DVec2::ONE - along, (DVec2::ONE - along) * street as f64 * BLOCK_M);
        let line: Vec<DVec2> =
            (0..=(blocks - 1) * POINTS_PER_BLOCK).map(|i| place(start + along * i as f64 * step_m)).collect();
        features.push(feature("LineString", json!(line), json!({"width": if street % 4 == 0 { 10 } else { 7 }})));
        // The corner lots belong to the streets that run east.
        let lots: &[f64] = if along == DVec2::X { &[18.0, 38.0, 57.5, 77.0, 97.0] } else { &[37.0, 57.5, 78.0] };
        for (block, lot, side) in
            (0..blocks - 1).flat_map(|block| lots.iter().flat_map(move |lot| [(block, lot, -1.0), (block, lot, 1.0)]))
        {
            let middle = start + along * (block as f64 * BLOCK_M + lot) + across * side * (13.0 + 5.0 * random.f64());
            let (length, depth) = (along * (4.5 + 3.0 * random.f64()), across * (3.5 + 2.0 * random.f64()));
            let ring = [-length - depth, length - depth, length + depth, depth - length, -length - depth]
                .map(|offset| place(middle + offset));
            features.push(feature("Polygon", json!([ring]), json!({"height": random.u8(5..16)})));
        }
    }
    features
}
