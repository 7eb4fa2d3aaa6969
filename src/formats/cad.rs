//! For CAD, in the scene's own coordinates: lines as DXF, and the ground as a LandXML surface.
//!
//! Both are streamed, as a town's contours alone are millions of points.

use std::fs::File;
use std::io::{BufWriter, Write};

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;

use crate::ground::{Ground, Mesh};
use crate::scene::{Scene, Structure};
use crate::surfaces::Kind;
use crate::terrain::Crs;
use crate::{Progress, Result};

/// Each with AutoCAD's number for its colour.
const LAYERS: [(&str, u8); 8] = [
    ("CONTOURS", 42),
    ("CONTOURS-MAJOR", 32),
    ("ROAD-EDGES", 7),
    ("CENTRELINES", 1),
    ("CENTRELINES-BRIDGE", 6),
    ("CENTRELINES-TUNNEL", 8),
    ("BUILDINGS", 5),
    ("PADS", 3),
];

/// A line that ends where it began is closed. A level one is written flat at its elevation, as CAD expects a contour.
fn polyline(out: &mut impl Write, layer: &str, line: &[DVec3]) -> Result<()> {
    let (is_closed, is_level) =
        (line.len() > 2 && line.first() == line.last(), line.iter().all(|point| point.z == line[0].z));
    let (elevation, flags, vertex_flags) = if is_level { (line[0].z, 0, 0) } else { (0.0, 8, 32) };
    write!(
        out,
        "0\nPOLYLINE\n8\n{layer}\n66\n1\n10\n0\n20\n0\n30\n{elevation:.3}\n70\n{}\n",
        flags + u8::from(is_closed)
    )?;
    for DVec3 { x, y, z } in &line[usize::from(is_closed)..] {
        write!(out, "0\nVERTEX\n8\n{layer}\n10\n{x:.3}\n20\n{y:.3}\n30\n{z:.3}\n70\n{vertex_flags}\n")?;
    }
    Ok(write!(out, "0\nSEQEND\n8\n{layer}\n")?)
}

/// As release 12, which every CAD program opens.
pub fn write_dxf(
    file: &File,
    scene: &Scene,
    ground: &Ground,
    mesh: &Mesh,
    interval_m: f64,
    progress: &Progress,
) -> Result<()> {
    let out = &mut BufWriter::with_capacity(1 << 20, file);
    write!(
        out,
        "0\nSECTION\n2\nHEADER\n9\n$ACADVER\n1\nAC1009\n9\n$INSUNITS\n70\n6\n0\nENDSEC\n0\nSECTION\n2\nTABLES\n"
    )?;
    write!(
        out,
        "0\nTABLE\n2\nLTYPE\n70\n1\n0\nLTYPE\n2\nCONTINUOUS\n70\n0\n3\nSolid line\n72\n65\n73\n0\n40\n0.0\n0\nENDTAB\n"
    )?;
    write!(out, "0\nTABLE\n2\nLAYER\n70\n{}\n", LAYERS.len())?;
    LAYERS
        .iter()
        .try_for_each(|(name, colour)| write!(out, "0\nLAYER\n2\n{name}\n70\n0\n62\n{colour}\n6\nCONTINUOUS\n"))?;
    write!(out, "0\nENDTAB\n0\nENDSEC\n0\nSECTION\n2\nENTITIES\n")?;
    let [minor, major, edges, on_ground, on_bridge, in_tunnel, buildings, pads] = LAYERS.map(|(name, _)| name);
    progress.begin("Writing the drawing", 0);
    for line in mesh.contours(interval_m)? {
        polyline(out, if (line[0].z / interval_m).round() % 5.0 == 0.0 { major } else { minor }, &line)?;
        progress.advance(0)?;
    }
    mesh.pavement_edges().iter().try_for_each(|line| polyline(out, edges, line))?;
    for (id, _) in scene.features() {
        for line in ground.surfaces.centrelines(id) {
            let layer = match line.structure {
                Structure::Ground => on_ground,
                Structure::Bridge => on_bridge,
                Structure::Tunnel => in_tunnel,
            };
            polyline(out, layer, &line.stations)?;
        }
        let house = ground.surfaces.building(id).map(|house| (buildings, &house.outline, ground.stance(house).base));
        if let Some((layer, outline, level)) =
            house.or(ground.surfaces.terrace(id).map(|(outline, level)| (pads, outline, *level)))
        {
            for ring in outline.rings() {
                polyline(out, layer, &ring.iter().chain(&ring[..1]).map(|at| at.extend(level)).collect::<Vec<_>>())?;
            }
        }
        progress.advance(0)?;
    }
    write!(out, "0\nENDSEC\n0\nEOF\n")?;
    Ok(out.flush()?)
}

/// A TIN has one height at a place, so the two edges of a wall each move a millimetre into their own side.
fn with_leaning_walls(mesh: &Mesh) -> Vec<DVec3> {
    const LEAN_M: f64 = 0.001;
    let walls = mesh.faces.iter().filter(|face| face.kind == Kind::Wall).flat_map(|face| face.edges());
    let plan = |vertex: u32| mesh.vertices[vertex as usize].truncate();
    let mut inward: FxHashMap<u32, DVec2> =
        walls.filter(|&[a, b]| plan(a) == plan(b)).flatten().map(|vertex| (vertex, DVec2::ZERO)).collect();
    for face in mesh.faces.iter().filter(|face| face.kind != Kind::Wall) {
        for (corner, [from, to]) in face.corners.into_iter().zip([[1, 2], [2, 0], [0, 1]]) {
            // Over a fan of faces, these add up to the bisector of its two outer edges.
            let along = |end: usize| (plan(face.corners[end]) - plan(corner)).normalize_or_zero();
            inward.entry(corner).and_modify(|sum| *sum += (along(from) - along(to)).perp());
        }
    }
    let mut vertices = mesh.vertices.clone();
    inward
        .into_iter()
        .for_each(|(vertex, way)| vertices[vertex as usize] += (way.normalize_or_zero() * LEAN_M).extend(0.0));
    vertices
}

pub fn write_landxml(file: &File, mesh: &Mesh, crs: Option<Crs>) -> Result<()> {
    let (out, now) = (&mut BufWriter::with_capacity(1 << 20, file), time::OffsetDateTime::now_utc());
    let (date, (hour, minute, second)) = (now.date(), now.to_hms());
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(
        out,
        r#"<LandXML xmlns="http://www.landxml.org/schema/LandXML-1.2" version="1.2" date="{date}" time="{hour:02}:{minute:02}:{second:02}">"#
    )?;
    writeln!(
        out,
        r#"<Units><Metric areaUnit="squareMeter" linearUnit="meter" volumeUnit="cubicMeter" temperatureUnit="celsius" pressureUnit="milliBars"/></Units>"#
    )?;
    crs.iter().try_for_each(|crs| writeln!(out, r#"<CoordinateSystem epsgCode="{}"/>"#, crs.epsg()))?;
    writeln!(out, r#"<Application name="Hilltown" version="{}"/>"#, env!("CARGO_PKG_VERSION"))?;
    writeln!(out, r#"<Surfaces><Surface name="Finished ground"><Definition surfType="TIN"><Pnts>"#)?;
    let vertices = with_leaning_walls(mesh);
    // LandXML gives the northing first.
    (1..)
        .zip(&vertices)
        .try_for_each(|(id, DVec3 { x, y, z })| writeln!(out, r#"<P id="{id}">{y:.5} {x:.5} {z:.4}</P>"#))?;
    writeln!(out, "</Pnts><Faces>")?;
    mesh.faces
        .iter()
        .map(|face| face.corners.map(|corner| corner + 1))
        .try_for_each(|[a, b, c]| writeln!(out, "<F>{a} {b} {c}</F>"))?;
    writeln!(out, "</Faces></Definition></Surface></Surfaces>\n</LandXML>")?;
    Ok(out.flush()?)
}
