//! ESRI's ASCII grid: a header of named numbers, and then the heights from the north-west.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::Write;

use glam::{DAffine2, DVec2};
use rayon::prelude::*;

use super::{Notation, fault, fields, is_void_word, lines, pieces};
use crate::error::ensure;
use crate::formats::DemFile;
use crate::terrain::Grid;
use crate::{Error, Result};

const KEYS: [&str; 10] =
    ["ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize", "dx", "dy", "nodatavalue"];
const NO_DATA: &str = "-9999";

/// The header's values by key, and the text after it.
fn split_header(text: &str) -> Result<(BTreeMap<&'static str, &str>, &str)> {
    let mut header = BTreeMap::new();
    for line in lines(text) {
        let start = line.trim_start_matches(|c: char| c.is_whitespace() || "\";|".contains(c));
        let (word, rest) = start.split_at(start.find(|c: char| !c.is_alphabetic() && c != '_').unwrap_or(start.len()));
        let word = word.to_lowercase().replace('_', "").replace("centre", "center");
        let is_padding = |c: char| c.is_whitespace() || "\";|=:".contains(c);
        if let Some(key) = KEYS.into_iter().find(|&key| {
            key == word || key == "nodatavalue" && word == "nodata" && rest.split_whitespace().count() == 1
        }) {
            // A comma right after the key separates; one after a space is the start of ",5".
            let value = rest
                .trim_start_matches(['"', ','])
                .trim_start_matches(is_padding)
                .trim_end_matches(|c| is_padding(c) || c == ',');
            if header.insert(key, value).is_some_and(|earlier| earlier != value) {
                return Err(fault(text, line, "differs from an earlier line with the same key"));
            }
        } else if !header.is_empty()
            && (is_void_word(&word) || word.is_empty() && rest.contains(|c: char| c.is_alphanumeric() || c == '*'))
        {
            return Ok((header, &text[line.as_ptr().addr() - text.as_ptr().addr()..]));
        }
    }
    Ok((header, ""))
}

pub fn read(text: &str) -> Result<DemFile> {
    let (header, body) = split_header(text)?;
    let lacks = |key: &str| Error::invalid(format!("is not an ESRI ASCII grid: its header has no {key}"));
    let count = |key: &str| {
        let value = header.get(key).ok_or_else(|| lacks(key))?;
        let count = Notation { groups_by_comma: true, ..Notation::default() }
            .number(value)
            .ok()
            .filter(|count| count.fract() == 0.0);
        count.ok_or_else(|| fault(text, value, "is not a whole number"))
    };
    let size = DVec2::new(count("ncols")?, count("nrows")?);
    Grid::check_size(size)?;

    let pieces = pieces(body);
    let values = |piece, commas_separate: bool| {
        let is_separator =
            move |c: char| c.is_ascii_whitespace() || c == ';' || c == '|' || commas_separate && c == ',';
        lines(piece).flat_map(move |line| fields(line, is_separator)).filter(|field| !field.is_empty())
    };
    let total = |commas_separate| pieces.par_iter().map(|piece| values(piece, commas_separate).count()).sum::<usize>();
    // The count tells whether commas stand between the numbers or inside them.
    let (wanted, has_commas) = (size.element_product() as usize, body.contains(','));
    let commas_separate = has_commas && total(false) != wanted && total(true) == wanted;
    let all = pieces.par_iter().filter(|_| has_commas).flat_map_iter(|piece| values(piece, commas_separate));
    let notation = Notation::of(all.chain(header.par_iter().map(|(_, value)| *value)), 99_999);
    let number = |field: &str| notation.number(field).map_err(|cause| fault(text, field, cause));
    let given = |key: &str| header.get(key).map(|value| number(value)).transpose();

    let nodata = given("nodatavalue")?.map(|value| value as f32);
    let height = |field: &str| number(field).map(|z| if Some(z as f32) == nodata { f32::NAN } else { z as f32 });
    let parts: Vec<Result<Vec<f32>>> =
        pieces.par_iter().map(|piece| values(piece, commas_separate).map(height).collect()).collect();
    let mut heights = parts.into_iter().collect::<Result<Vec<_>>>()?.concat();
    ensure!(
        heights.len() == wanted,
        "holds {} heights, but its header promises {} x {}",
        heights.len(),
        size.x,
        size.y
    );
    crate::formats::dem::flip_rows(&mut heights, size.x as usize);

    let cell = |key: &str| given(key)?.or(given("cellsize")?).ok_or_else(|| lacks("cellsize"));
    let cell_size = DVec2::new(cell("dx")?, cell("dy")?);
    ensure!(cell_size.is_finite() && cell_size.min_element() > 0.0, "its cell size must be more than zero");
    let first = |centre: &str, corner: &str, cell: f64| {
        given(centre)?.or(given(corner)?.map(|corner| corner + cell / 2.0)).ok_or_else(|| lacks(corner))
    };
    let origin =
        DVec2::new(first("xllcenter", "xllcorner", cell_size.x)?, first("yllcenter", "yllcorner", cell_size.y)?);
    Ok(DemFile::on_grid(size.as_uvec2(), heights, DAffine2::from_scale_angle_translation(cell_size, 0.0, origin)))
}

pub fn write_header(out: &mut impl Write, grid: Grid) -> Result<()> {
    let (corner, DVec2 { x: dx, y: dy }) = (grid.origin - grid.cell_m / 2.0, grid.cell_m);
    let cells = if dx == dy { format!("cellsize {dx}") } else { format!("dx {dx}\ndy {dy}") };
    writeln!(out, "ncols {}\nnrows {}\nxllcorner {}\nyllcorner {}", grid.nodes.x, grid.nodes.y, corner.x, corner.y)?;
    Ok(writeln!(out, "{cells}\nNODATA_value {NO_DATA}")?)
}

/// Each height has as many digits as it takes to read it back exactly.
pub fn write_rows(out: &mut impl Write, heights: &[f32], width: usize) -> Result<()> {
    let line = |row: &[f32]| {
        let mut line = String::with_capacity(10 * width);
        for z in row {
            if z.is_nan() { write!(line, "{NO_DATA} ") } else { write!(line, "{z:?} ") }
                .expect("a string takes anything");
        }
        line.pop();
        line
    };
    Ok(heights.par_chunks(width).map(line).collect::<Vec<_>>().iter().try_for_each(|line| writeln!(out, "{line}"))?)
}
