//! XYZ grids: a point to a line, in any order. Points that are left out are voids.

use glam::{DAffine2, DVec2};
use rayon::prelude::*;

use super::{Notation, fault, fields, lines, pieces};
use crate::error::ensure;
use crate::formats::DemFile;
use crate::formats::engine::tidy;
use crate::memory;
use crate::scene::HeightUnit;
use crate::terrain::Grid;
use crate::{Error, Result};

const NAMES: [&[&str]; 3] = [
    &["x", "e", "east", "easting", "lon", "long", "lng", "longitude", "rechtswert"],
    &["y", "n", "north", "northing", "lat", "latitude", "hochwert"],
    &["z", "h", "elev", "elevation", "height", "alt", "altitude", "value", "level", "höhe"],
];

/// A space stands for any run of white space.
fn split(line: &str, separator: char) -> impl Iterator<Item = &str> {
    let is_separator = move |c: char| if separator == ' ' { c.is_ascii_whitespace() } else { c == separator };
    fields(line, is_separator).filter(move |field| separator != ' ' || !field.is_empty())
}

fn pick(line: &str, separator: char, columns: [usize; 3]) -> [&str; 3] {
    let mut cells = [&line[..0]; 3];
    for (index, field) in split(line, separator).enumerate() {
        columns.iter().zip(&mut cells).filter(|(column, _)| **column == index).for_each(|(_, cell)| *cell = field);
    }
    cells
}

fn holds_point(line: &str, separator: char) -> bool {
    split(line, separator).filter(|field| Notation::is_number(field)).count() >= 3
}

fn words(name: &str) -> Vec<String> {
    name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// The columns of x, y and z, and the unit of z, if a line names them all.
fn named_columns(line: &str, separator: char) -> Option<([usize; 3], Option<HeightUnit>)> {
    let names = split(line.trim_start_matches(['#', '/']), separator)
        .filter(|name| separator != ' ' || !name.starts_with(['(', '[']));
    let names: Vec<Vec<String>> = names.map(words).collect();
    let [x, y, z] =
        NAMES.map(|known| names.iter().position(|name| name.iter().any(|word| known.contains(&word.as_str()))));
    let (x, y) = (x?, y.filter(|y| Some(*y) != x)?);
    // Whatever it is called, the column after the two coordinates is the height.
    let z = z.filter(|z| ![x, y].contains(z)).or((x.max(y) + 1 < names.len()).then_some(x.max(y) + 1))?;
    Some(([x, y, z], names[z].iter().find_map(|word| HeightUnit::named(word))))
}

/// The first value, the step and the count of a grid's lines along one axis.
fn axis(mut values: Vec<f64>) -> (f64, f64, f64) {
    values.dedup();
    values.par_sort_unstable_by(f64::total_cmp);
    let (first, length) = (values[0], values[values.len() - 1] - values[0]);
    values.dedup_by(|next, kept| *next - *kept <= (length * 1e-7).min(1e-3));
    let gaps = || values.array_windows().map(|[a, b]| b - a);
    // Counting gap by gap keeps the rounding of the coordinates from adding up.
    let least = gaps().fold(f64::INFINITY, f64::min);
    let steps: f64 = gaps().map(|gap| (gap / least).round()).sum();
    (first, tidy(length / steps), steps + 1.0)
}

pub fn read(text: &str) -> Result<DemFile> {
    // Titles and notes lie at the ends, so the middle shows best how points are written.
    let middle = text.floor_char_boundary(text.len() / 2);
    let mut samples = lines(&text[middle..]).skip(1).take(200).chain(lines(text).take(200));
    let separator =
        samples.find_map(|line| [';', '\t', '|', ' ', ','].into_iter().find(|&separator| holds_point(line, separator)));
    let separator =
        separator.ok_or_else(|| Error::invalid("is not an XYZ grid: its lines do not hold three numbers"))?;
    let mut head = text.split(['\n', '\r']).take(200).filter(|line| !holds_point(line, separator));
    let named = head.find_map(|line| named_columns(line, separator));
    let first_used = || {
        lines(text)
            .find(|line| holds_point(line, separator))
            .and_then(|line| split(line, separator).position(|field| !field.is_empty()))
    };
    let (columns, height_unit) =
        named.unwrap_or_else(|| ([0, 1, 2].map(|column| column + first_used().unwrap_or(0)), None));

    let cells = |line| pick(line, separator, columns);
    let (pieces, has_commas) = (pieces(text), text.contains(if separator == ',' { '"' } else { ',' }));
    let notation = Notation::of(
        pieces.par_iter().filter(|_| has_commas).flat_map_iter(|piece| lines(piece).flat_map(cells)),
        u32::MAX,
    );
    let point = |line| {
        let [x, y, z] = cells(line);
        let number = |field: &str| notation.number(field).map_err(|cause| fault(text, field, cause));
        let at = [x, y].map(|field| notation.number(field).ok().filter(|number| number.abs() <= 1e9));
        match at {
            [Some(x), Some(y)] => {
                Some(if z.is_empty() { Ok(f64::NAN) } else { number(z) }.map(|z| (DVec2::new(x, y), z as f32)))
            }
            // A title, a heading or a note.
            _ if !Notation::is_number(z) && !Notation::is_number(x) || ![x, y].into_iter().any(Notation::is_number) => {
                None
            }
            _ if y.is_empty() && z.is_empty() && !holds_point(line, ' ') && !holds_point(line, ',') => None,
            _ => Some(number(x).and(number(y)).and(Err(fault(text, line, "has no place")))),
        }
    };
    let parts: Vec<Result<Vec<_>>> = pieces.par_iter().map(|piece| lines(piece).filter_map(point).collect()).collect();
    let parts: Vec<Vec<(DVec2, f32)>> = parts.into_iter().collect::<Result<_>>()?;
    let (points, count) = (|| parts.iter().flatten(), parts.iter().map(Vec::len).sum::<usize>());
    ensure!(count >= 4, "holds {count} points; a ground needs at least 2 x 2");

    let [x, y] = [0, 1].map(|index| axis(points().map(|(at, _)| at[index]).collect()));
    let (origin, cell_size, size) = (DVec2::new(x.0, y.0), DVec2::new(x.1, y.1), DVec2::new(x.2, y.2));
    let scattered = "its points do not lie on a regular grid; make a DEM of them first, with gdal_grid for one";
    ensure!(size.element_product() <= 50.0 * count as f64, "{scattered}");
    Grid::check_size(size)?;
    let mut heights = memory::filled(size.element_product() as usize, f32::NAN)?;
    for &(at, z) in points() {
        let node = (at - origin) / cell_size;
        ensure!(node.abs_diff_eq(node.round(), 0.1), "{scattered}");
        let sample = &mut heights[node.y.round() as usize * size.x as usize + node.x.round() as usize];
        ensure!(sample.is_nan() || z.is_nan() || *sample == z, "has two heights at {}, {}", at.x, at.y);
        *sample = sample.max(z);
    }
    let world_from_sample = DAffine2::from_scale_angle_translation(cell_size, 0.0, origin);
    Ok(DemFile { height_unit, ..DemFile::on_grid(size.as_uvec2(), heights, world_from_sample) })
}
