//! The features as built, as GeoJSON in the scene's CRS.

use std::fs::File;
use std::io::{BufWriter, Write};

use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::tags::class_name;
use crate::geom::Outline;
use crate::ground::{Ground, Stance, Survey};
use crate::scene::{Feature, FeatureId, Fit, Scene};
use crate::{Progress, Result};

pub fn write(file: &File, scene: &Scene, ground: &Ground, survey: &Survey, progress: &Progress) -> Result<()> {
    let features = scene.features();
    let buildings: Vec<_> = features.iter().filter_map(|(id, _)| ground.surfaces.building(*id)).collect();
    let stances = survey.stances(&buildings, progress)?;
    let mut out = BufWriter::new(file);
    write!(out, r#"{{"type":"FeatureCollection","#)?;
    if let Some(crs) = ground.terrain.crs {
        write!(
            out,
            r#""crs":{},"#,
            json!({"type": "name", "properties": {"name": format!("urn:ogc:def:crs:EPSG::{}", crs.epsg())}})
        )?;
    }
    write!(out, r#""features":["#)?;
    progress.begin("Writing the features", features.len());
    let mut separator = "";
    for batch in features.chunks(4096) {
        let rows = batch.par_iter().flat_map_iter(|&(id, feature)| rows(id, feature, ground, &stances));
        for row in rows.collect::<Vec<_>>() {
            write!(out, "{}\n{row}", std::mem::replace(&mut separator, ","))?;
        }
        progress.advance(batch.len())?;
    }
    writeln!(out, "\n]}}")?;
    Ok(out.flush()?)
}

fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

fn polygons(outline: &Outline) -> Value {
    let closed = |rings: &Vec<Vec<_>>| rings.iter().map(|ring| [ring, &ring[..1]].concat()).collect::<Vec<_>>();
    match outline.polygons.as_slice() {
        [only] => json!({"type": "Polygon", "coordinates": closed(only)}),
        all => json!({"type": "MultiPolygon", "coordinates": all.iter().map(closed).collect::<Vec<_>>()}),
    }
}

fn rows(id: FeatureId, feature: &Feature, ground: &Ground, stances: &FxHashMap<FeatureId, Stance>) -> Vec<String> {
    let row = |name: &str, mut properties: Value, geometry: Value| {
        properties["id"] = id.into();
        if !name.is_empty() {
            properties["name"] = name.into();
        }
        format!(r#"{{"type":"Feature","properties":{properties},"geometry":{geometry}}}"#)
    };
    match feature {
        Feature::Road(road) => {
            let stretches: Vec<_> = ground.surfaces.centrelines(id).collect();
            let lines = stretches.chunk_by(|a, b| a.structure == b.structure).map(|stretches| {
                let onward = stretches.iter().flat_map(|stretch| &stretch.stations[1..]);
                let stations: Vec<DVec3> = stretches[0].stations[..1].iter().chain(onward).map(|station| station.map(rounded)).collect();
                let properties = json!({"kind": "road", "class": class_name(road.class), "layer": road.layer, "existing": road.existing, "width": road.width_m(), "structure": stretches[0].structure.name(), "max_grade": road.max_grade_percent()});
                row(&road.name, properties, json!({"type": "LineString", "coordinates": stations}))
            });
            lines.collect()
        }
        Feature::House(house) => Vec::from_iter(ground.surfaces.building(id).map(|building| {
            let (fit, Stance { base, foundation }) = (if house.fit == Fit::Raise { "raise" } else { "flatten" }, stances[&id]);
            let properties = json!({"kind": "building", "fit": fit, "base": rounded(base), "foundation": rounded(foundation), "height": house.height});
            row(&house.name, properties, polygons(&building.outline))
        })),
        Feature::Guide(_) | Feature::Wood(_) => Vec::new(),
Feature::Area(area) => {
            let terraces = ground.surfaces.terrace(id).into_iter();
            terraces.map(|(outline, base)| row(&area.name, json!({"kind": "pad", "base": base}), polygons(outline))).collect()
        }
    }
}
