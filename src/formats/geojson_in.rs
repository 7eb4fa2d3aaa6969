//! Roads and footprints from GeoJSON. Each feature is read alone, so a broken one costs only itself.

use geojson::{GeometryValue, Position};
use glam::DVec2;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::Import;
use super::import::Outcome;
use super::tags::{Geometry, Tags};
use crate::error::ensure;
use crate::terrain::{Crs, Transform};
use crate::{Error, Result};

#[derive(Deserialize)]
struct Document<'a> {
    r#type: String,
    crs: Option<Value>,
    #[serde(borrow)]
    features: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
struct Row {
    properties: Option<Map<String, Value>>,
    geometry: Option<geojson::Geometry>,
}

/// A feature's properties and its parts, or why it has none.
type Shapes = std::result::Result<(Tags, Vec<Geometry>), String>;

pub fn read(text: &str, import: &mut Import) -> Result<()> {
    let document: Document =
        serde_json::from_str(text).map_err(|cause| Error::invalid(format!("is not GeoJSON: {cause}")))?;
    let rows: Vec<Shapes> = match (document.features, document.r#type.as_str()) {
        (Some(rows), _) => rows.par_iter().map(|row| shapes(serde_json::from_str(row.get()))).collect(),
        (None, "Feature") => vec![shapes(serde_json::from_str(text))],
        (None, _) => {
            let geometry =
                serde_json::from_str(text).map_err(|cause| Error::invalid(format!("is not GeoJSON: {cause}")))?;
            vec![shapes(Ok(Row { properties: None, geometry }))]
        }
    };
    let transform = Transform::new(file_crs(document.crs, &rows, import)?, import.crs)?;
    let outcomes = rows.into_par_iter().map(|row| match row {
        Ok((tags, parts)) => parts.into_iter().map(|part| import.judge(&tags, part, &transform)).collect(),
        Err(cause) => vec![Outcome::LeftOut(cause)],
    });
    for (index, outcomes) in outcomes.collect::<Vec<Vec<Outcome>>>().into_iter().enumerate() {
        outcomes.into_iter().for_each(|outcome| import.record(outcome, || format!("feature {}", index + 1)));
    }
    Ok(())
}

fn file_crs(member: Option<Value>, rows: &[Shapes], import: &Import) -> Result<Option<Crs>> {
    if let Some(member) = member {
        let properties = &member["properties"];
        let code = properties["code"].as_u64().map(|code| format!("EPSG:{code}"));
        let name = properties["name"].as_str().or(code.as_deref()).or(member.as_str());
        let crs: Crs = name.ok_or_else(|| Error::invalid("its crs member names no coordinate system"))?.parse()?;
        ensure!(
            import.crs.is_some() || !crs.is_geographic(),
            "is in degrees, but the terrain has no coordinate system to convert them to"
        );
        return Ok(Some(crs));
    }
    let firsts = rows.iter().flatten().flat_map(|(_, parts)| parts).filter_map(|part| match part {
        Geometry::Line(line) => line.first(),
        Geometry::Rings(rings) => rings.first()?.first(),
    });
    let (in_degrees, other): (Vec<&DVec2>, Vec<&DVec2>) =
        firsts.partition(|point| point.x.abs() <= 360.0 && point.y.abs() <= 90.0);
    if other.len() <= in_degrees.len() || import.crs.is_none() {
        return Ok(Some(Crs::WGS84));
    }
    ensure!(
        import.options.source_crs.is_some(),
        "has no crs member, so it should be in degrees, but holds the point {}, {}; add the member, or give the source CRS",
        other[0].x,
        other[0].y
    );
    Ok(import.options.source_crs)
}

fn shapes(row: serde_json::Result<Row>) -> Shapes {
    let row = row.map_err(|_| "feature: its geometry or properties are not valid GeoJSON")?;
    let (mut tags, mut parts) = (Tags::default(), Vec::new());
    collect_tags(row.properties.unwrap_or_default(), &mut tags);
    collect_parts(&row.geometry.ok_or("feature: it has no geometry")?.value, &mut parts);
    if parts.is_empty() { Err("feature: neither a line nor a polygon".into()) } else { Ok((tags, parts)) }
}

/// Some exporters nest OpenStreetMap's tags in a `tags` object. Those on the top level come first, and win.
fn collect_tags(mut properties: Map<String, Value>, tags: &mut Tags) {
    let nested = properties.remove("tags");
    tags.0.extend(properties.into_iter().filter_map(|(key, value)| match value {
        Value::String(text) => Some((key, text)),
        Value::Number(_) | Value::Bool(_) => Some((key, value.to_string())),
        _ => None,
    }));
    if let Some(Value::Object(nested)) = nested {
        collect_tags(nested, tags);
    }
}

fn collect_parts(geometry: &GeometryValue, parts: &mut Vec<Geometry>) {
    let point = |position: &Position| position.as_slice().first_chunk().map_or(DVec2::NAN, |&xy| DVec2::from_array(xy));
    let path = |positions: &Vec<Position>| positions.iter().map(point).collect::<Vec<_>>();
    match geometry {
        GeometryValue::Point { .. } | GeometryValue::MultiPoint { .. } => {}
        GeometryValue::LineString { coordinates } => parts.push(Geometry::Line(path(coordinates))),
        GeometryValue::MultiLineString { coordinates } => {
            parts.extend(coordinates.iter().map(path).map(Geometry::Line))
        }
        GeometryValue::Polygon { coordinates } => parts.push(Geometry::Rings(coordinates.iter().map(path).collect())),
        GeometryValue::MultiPolygon { coordinates } => {
            parts.push(Geometry::Rings(coordinates.iter().flatten().map(path).collect()))
        }
        GeometryValue::GeometryCollection { geometries } => {
            geometries.iter().for_each(|member| collect_parts(&member.value, parts))
        }
    }
}
