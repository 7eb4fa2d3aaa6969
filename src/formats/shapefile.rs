//! Roads and footprints from an ESRI Shapefile, with the attributes in its `.dbf`.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use glam::DVec2;
use shapefile::dbase::encoding::DynEncoding;
use shapefile::dbase::{self, FieldIndex, FieldValue};
use shapefile::{Shape, ShapeReader};

use super::import::Row;
use super::tags::{Geometry, Tags};
use super::{Import, companions, read_loose_text};
use crate::error::ensure;
use crate::terrain::Crs;
use crate::{Error, Progress, Result};

pub fn read(path: &Path, import: &mut Import, progress: &Progress) -> Result<()> {
    let unreadable = |cause| Error::invalid(format!("cannot be read as a Shapefile: {cause}"));
    let mut reader = ShapeReader::new(BufReader::new(File::open(path)?)).map_err(unreadable)?;
    let shapes = reader.iter_shapes().map(|shape| progress.advance(0).and(shape.map(parts).map_err(unreadable)));
    let shapes: Vec<_> = shapes.collect::<Result<_>>()?;
    let table = match companions::beside(path, "dbf") {
        Some(table) => read_table(&table, shapes.len()).map_err(|error| error.in_file(&table))?,
        None => {
            import.report.notes.push("it has no .dbf file, so every width and height is the default".into());
            vec![Some(Tags::default()); shapes.len()]
        }
    };
    let row = |(parts, tags): (std::result::Result<_, &'static str>, Option<Tags>)| {
        Ok((tags.ok_or("feature: it is marked as deleted")?, parts?))
    };
    let rows: Vec<Row> = shapes.into_iter().zip(table).map(row).collect();
    let crs = match companions::crs(path) {
        Ok(Some((crs, _))) => Some(crs),
        _ if import.options.source_crs.is_some() => import.options.source_crs,
        Err(error) => return Err(error),
        Ok(None) if import.crs.is_none() => None,
        Ok(None) => {
            let taken =
                if super::import::point_beyond_degrees(&rows).is_some() { import.crs } else { Some(Crs::WGS84) };
            import
                .report
                .notes
                .extend(taken.map(|crs| format!("it has no .prj file, and is taken to be in {crs} (--source-crs)")));
            taken
        }
    };
    import.take_rows(rows, crs)
}

/// Heights of points are passed over: features are fitted to the ground.
fn parts(shape: Shape) -> std::result::Result<Vec<Geometry>, &'static str> {
    macro_rules! path {
        ($points:expr) => {
            $points.iter().map(|point| DVec2::new(point.x, point.y)).collect::<Vec<_>>()
        };
    }
    macro_rules! lines {
        ($shape:expr) => {
            $shape.parts().iter().map(|part| Geometry::Line(path!(part))).collect()
        };
    }
    macro_rules! rings {
        ($shape:expr) => {
            vec![Geometry::Rings($shape.rings().iter().map(|ring| path!(ring.points())).collect())]
        };
    }
    Ok(match shape {
        Shape::Polyline(line) => lines!(line),
        Shape::PolylineM(line) => lines!(line),
        Shape::PolylineZ(line) => lines!(line),
        Shape::Polygon(polygon) => rings!(polygon),
        Shape::PolygonM(polygon) => rings!(polygon),
        Shape::PolygonZ(polygon) => rings!(polygon),
        Shape::NullShape => return Err("feature: it has no geometry"),
        Shape::Multipatch(_) => return Err("feature: a multipatch, not a footprint"),
        _ => return Err("feature: neither a line nor a polygon"),
    })
}

/// Each shape's attributes, or `None` if it was deleted.
fn read_table(path: &Path, count: usize) -> Result<Vec<Option<Tags>>> {
    let unreadable = |cause: dbase::Error| Error::invalid(format!("cannot be read as a dBASE table: {cause}"));
    let code_page = companions::beside(path, "cpg").map(|path| read_loose_text(&path)).transpose()?;
    let source = BufReader::new(File::open(path)?);
    let mut table = match code_page.and_then(|name| DynEncoding::from_name(name.trim())) {
        Some(encoding) => dbase::File::open_with_encoding(source, encoding),
        None => dbase::File::open(source),
    }
    .map_err(unreadable)?;
    ensure!(table.num_records() == count, "has {} rows for {count} shapes", table.num_records());
    let names: Vec<String> = table.fields().iter().map(|field| field.name().to_owned()).collect();
    let row = |index: usize| {
        let mut record = table.record(index).expect("counted");
        if record.is_deleted().map_err(unreadable)? {
            return Ok(None);
        }
        let tags = names.iter().enumerate().filter_map(|(field, name)| {
            let text = match record.read_field(FieldIndex(field)) {
                Ok(FieldValue::Character(text)) => text?,
                Ok(FieldValue::Numeric(number)) => number?.to_string(),
                Ok(FieldValue::Float(number)) => number?.to_string(),
                Ok(FieldValue::Double(number) | FieldValue::Currency(number)) => number.to_string(),
                Ok(FieldValue::Integer(number)) => number.to_string(),
                Ok(FieldValue::Logical(flag)) => flag?.to_string(),
                Ok(_) => return None,
                // If this is the width or the height, the report says that it is no number.
                Err(_) => char::REPLACEMENT_CHARACTER.into(),
            };
            Some((name.clone(), text))
        });
        Ok(Some(Tags(tags.collect())))
    };
    (0..count).map(row).collect()
}
