//! Roads and footprints from GeoJSON. Each feature is read alone, so a broken one costs only itself.

use glam::DVec2;
use rayon::prelude::*;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::Import;
use super::import::{Row, point_beyond_degrees};
use super::tags::{Geometry, Tags};
use crate::error::ensure;
use crate::terrain::Crs;
use crate::{Error, Result};

// The standard fixes the letter case of keys, and wants bare numbers, but scripts and spreadsheets write both freely.
#[derive(Deserialize)]
struct Document<'a> {
    #[serde(alias = "Type", alias = "TYPE")]
    r#type: String,
    #[serde(alias = "Crs", alias = "CRS")]
    crs: Option<Value>,
    #[serde(borrow, alias = "Features", alias = "FEATURES")]
    features: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
struct Member<'a> {
    #[serde(alias = "Properties", alias = "PROPERTIES")]
    properties: Option<Map<String, Value>>,
    #[serde(borrow, alias = "Geometry", alias = "GEOMETRY")]
    geometry: Option<Shape<'a>>,
}

#[derive(Deserialize)]
struct Shape<'a> {
    #[serde(alias = "Type", alias = "TYPE")]
    r#type: String,
    #[serde(borrow, alias = "Coordinates", alias = "COORDINATES")]
    coordinates: Option<&'a RawValue>,
    #[serde(default, alias = "Geometries", alias = "GEOMETRIES")]
    geometries: Vec<Shape<'a>>,
}

/// Its height is passed over: features are fitted to the ground.
struct Position(DVec2);

impl<'de> Deserialize<'de> for Position {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let number = |raw: &RawValue| {
            raw.get()
                .parse()
                .or_else(|_| raw.get().trim_matches(['"', ' ']).replace(',', ".").parse())
                .unwrap_or(f64::NAN)
        };
        let numbers = Vec::<&RawValue>::deserialize(deserializer)?;
        Ok(Self(numbers.first_chunk().map_or(DVec2::NAN, |xy: &[_; 2]| xy.map(number).into())))
    }
}

pub fn read(text: &str, import: &mut Import) -> Result<()> {
    let document: Document =
        serde_json::from_str(text).map_err(|cause| Error::invalid(format!("is not GeoJSON: {cause}")))?;
    let rows: Vec<Row> = match (document.features, document.r#type.to_lowercase().as_str()) {
        (Some(rows), _) => rows.par_iter().map(|row| shapes(serde_json::from_str(row.get()))).collect(),
        (None, "feature") => vec![shapes(serde_json::from_str(text))],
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
        let member: Value = serde_json::from_str(&member.to_string().to_lowercase()).map_err(Error::invalid)?;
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
    const INVALID: &str = "feature: its geometry or properties are not valid GeoJSON";
    let row = row.map_err(|_| INVALID)?;
    let (mut tags, mut parts) = (Tags::default(), Vec::new());
    collect_tags(row.properties.unwrap_or_default(), &mut tags);
    collect_parts(&row.geometry.ok_or("feature: it has no geometry")?, &mut parts).ok_or(INVALID)?;
    if parts.is_empty() { Err("feature: neither a line nor a polygon") } else { Ok((tags, parts)) }
}

/// Some exporters nest OpenStreetMap's tags in a `tags` object. Those on the top level come first, and win.
fn collect_tags(mut properties: Map<String, Value>, tags: &mut Tags) {
    let key = properties.keys().find(|key| key.eq_ignore_ascii_case("tags")).cloned();
    let nested = key.and_then(|key| properties.remove(&key));
    tags.0.extend(properties.into_iter().filter_map(|(key, value)| match value {
        Value::String(text) => Some((key, text)),
        Value::Number(_) | Value::Bool(_) => Some((key, value.to_string())),
        _ => None,
    }));
    if let Some(Value::Object(nested)) = nested {
        collect_tags(nested, tags);
    }
}

fn collect_parts(shape: &Shape, parts: &mut Vec<Geometry>) -> Option<()> {
    let text = shape.coordinates.map_or("", RawValue::get);
    let path = |positions: Vec<Position>| positions.into_iter().map(|position| position.0).collect::<Vec<_>>();
    let paths = || serde_json::from_str::<Vec<_>>(text).ok().map(|paths| paths.into_iter().map(path));
    match shape.r#type.to_lowercase().as_str() {
        "point" | "multipoint" => {}
        "linestring" => parts.push(Geometry::Line(path(serde_json::from_str(text).ok()?))),
        "multilinestring" => parts.extend(paths()?.map(Geometry::Line)),
        "polygon" => parts.push(Geometry::Rings(paths()?.collect())),
        "multipolygon" => {
            let polygons: Vec<Vec<_>> = serde_json::from_str(text).ok()?;
            parts.push(Geometry::Rings(polygons.into_iter().flatten().map(path).collect()));
        }
        "geometrycollection" => shape.geometries.iter().try_for_each(|member| collect_parts(member, parts))?,
        _ => return None,
    }
    Some(())
}
