//! Roads and footprints from GeoJSON. Each feature is read alone, so a broken one costs only itself.

use geojson::{GeometryValue, Position};
use glam::DVec2;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::Import;
use super::import::{Row, point_beyond_degrees};
use super::tags::{Geometry, Tags};
use crate::error::ensure;
use crate::terrain::Crs;
use crate::{Error, Result};

#[derive(Deserialize)]
struct Document<'a> {
    r#type: String,
    crs: Option<Value>,
    #[serde(borrow)]
    features: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
struct Member {
    properties: Option<Map<String, Value>>,
    geometry: Option<geojson::Geometry>,
}

pub fn read(text: &str, import: &mut Import) -> Result<()> {
    let document: Document =
        serde_json::from_str(text).map_err(|cause| Error::invalid(format!("is not GeoJSON: {cause}")))?;
    let rows: Vec<Row> = match (document.features, document.r#type.as_str()) {
        (Some(rows), _) => rows.par_iter().map(|row| shapes(serde_json::from_str(row.get()))).collect(),
        (None, "Feature") => vec![shapes(serde_json::from_str(text))],
        (None, _) => {
            let geometry =
                serde_json::from_str(text).map_err(|cause| Error::invalid(format!("is not GeoJSON: {cause}")))?;
            vec![shapes(Ok(Member { properties: None, geometry }))]
        }
    };
    let crs = file_crs(document.crs, &rows, import)?;
    import.take_rows(rows, crs)
}

fn file_crs(member: Option<Value>, rows: &[Row], import: &Import) -> Result<Option<Crs>> {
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
    let Some(DVec2 { x, y }) = point_beyond_degrees(rows).filter(|_| import.crs.is_some()) else {
        return Ok(Some(Crs::WGS84));
    };
    ensure!(
        import.options.source_crs.is_some(),
        "has no crs member, so it should be in degrees, but holds the point {x}, {y}; add the member, or give the source CRS"
    );
    Ok(import.options.source_crs)
}

fn shapes(row: serde_json::Result<Member>) -> Row {
    let row = row.map_err(|_| "feature: its geometry or properties are not valid GeoJSON")?;
    let (mut tags, mut parts) = (Tags::default(), Vec::new());
    collect_tags(row.properties.unwrap_or_default(), &mut tags);
    collect_parts(&row.geometry.ok_or("feature: it has no geometry")?.value, &mut parts);
    if parts.is_empty() { Err("feature: neither a line nor a polygon") } else { Ok((tags, parts)) }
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
