//! Houses and centrelines as CSV, in an engine's axes and units.

use std::fs::File;

use glam::{DAffine3, DMat3, DVec2, DVec3};

use super::tags::class_name;
use crate::ground::Ground;
use crate::scene::{FeatureId, Preset, Scene};
use crate::{Error, Result};

/// Where a house stands.
pub struct Site<'a> {
    pub id: FeatureId,
    pub name: &'a str,
    pub kind: &'a str,
    pub model: Option<&'a str>,
    /// From its model with Z up and the front to the south, or else from a cube of one metre that stands on zero.
    pub world_from_model: DAffine3,
    pub foundation_m: f64,
}

/// A spreadsheet would run a name that starts like a formula.
fn text(name: &str) -> String {
    if name.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{name}") } else { name.to_owned() }
}

fn number(value: f64) -> String {
    ((value * 1e4).round() / 1e4 + 0.0).to_string()
}

fn axes(preset: Option<Preset>) -> DMat3 {
    preset.map_or(DMat3::IDENTITY, Preset::engine_from_local)
}

fn write(file: &File, header: &str, mut rows: impl Iterator<Item = Vec<String>>) -> Result<()> {
    let mut out = csv::Writer::from_writer(file);
    out.write_record(header.split(','))
        .and_then(|()| rows.try_for_each(|row| out.write_record(row)))
        .map_err(Error::invalid)?;
    Ok(out.flush()?)
}

pub fn write_placements(file: &File, sites: &[Site], preset: Option<Preset>, origin: DVec2) -> Result<()> {
    let (axes, unit) = (axes(preset), axes(preset).x_axis.length());
    let row = |site: &Site| {
        let DAffine3 { matrix3: DMat3 { x_axis, y_axis, z_axis }, translation } = site.world_from_model;
        let anticlockwise = x_axis.truncate().to_angle().to_degrees();
        let yaw = match preset {
            Some(Preset::Unreal) => -anticlockwise,
            // Unity's importers mirror X, which leaves a model facing north.
            Some(Preset::Unity) => 180.0 - anticlockwise,
            _ => anticlockwise,
        };
        let position = axes * (translation - origin.extend(0.0));
        let scale = (axes * DVec3::new(x_axis.length(), y_axis.length(), z_axis.length())).abs() / unit;
        let numbers = [
            position.x,
            position.y,
            position.z,
            yaw.rem_euclid(360.0),
            scale.x,
            scale.y,
            scale.z,
            site.foundation_m * unit,
        ];
        let words = [site.name, site.kind, site.model.unwrap_or_default()].map(text);
        [site.id.to_string()].into_iter().chain(words).chain(numbers.map(number)).collect()
    };
    write(file, "id,name,type,model,x,y,z,yaw,scale_x,scale_y,scale_z,foundation_depth", sites.iter().map(row))
}

pub fn write_centrelines(
    file: &File,
    scene: &Scene,
    ground: &Ground,
    preset: Option<Preset>,
    origin: DVec2,
) -> Result<()> {
    let axes = axes(preset);
    let roads = scene.features().into_iter().filter_map(|(id, _)| Some((id, scene.road(id)?)));
    let stations = roads.flat_map(|(id, road)| {
        let lines = ground.surfaces.centrelines(id);
        let mut stations: Vec<_> =
            lines.flat_map(|line| line.stations.iter().map(|&at| (at, line.structure))).collect();
        // Where two stretches share a station, it takes the structure of the one that leads on.
        stations.reverse();
        stations.dedup_by_key(|(at, _)| *at);
        stations.into_iter().rev().map(move |(at, structure)| (id, road, at, structure))
    });
    let rows = stations.enumerate().map(|(row, (id, road, at, structure))| {
        let position = axes * (at - origin.extend(0.0));
        let numbers = [road.width_m() * axes.x_axis.length(), position.x, position.y, position.z].map(number);
        let words =
            [(row + 1).to_string(), id.to_string(), text(&road.name), class_name(road.class), structure.name().into()];
        words.into_iter().chain(numbers).collect()
    });
    write(file, "row,id,name,class,structure,width,x,y,z", rows)
}
