//! What the readers of features share: placing shapes on the terrain, and the report of what became of them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use glam::DVec2;
use rayon::prelude::*;

use super::tags::{Geometry, Tags};
use crate::Result;
use crate::error::ensure;
use crate::geom::{Outline, Rect, plane};
use crate::scene::{Feature, Fit, HeightUnit};
use crate::terrain::{Crs, Terrain, Transform};

#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// For buildings that do not name their own.
    pub fit: Fit,
    /// Take footways, cycleways and steps from OpenStreetMap too.
    pub paths: bool,
    /// The CRS of a file that names none.
    pub source_crs: Option<Crs>,
    /// Take every shape as a reference outline to snap to.
    pub as_guides: bool,
    /// The attributes to read instead of `width` and `height`.
    pub width_attribute: Option<String>,
    pub height_attribute: Option<String>,
    /// The unit of widths and heights that are bare numbers, if it is not the metre.
    pub attribute_unit: Option<HeightUnit>,
}

/// One file's features on their way into a scene.
pub struct Import {
    pub options: ImportOptions,
    pub crs: Option<Crs>,
    pub extent: Rect,
    pub features: Vec<Feature>,
    pub report: Report,
    /// Where the features that missed the terrain lie.
    pub missed: Rect,
    /// The same in the file's own coordinates.
    pub missed_in_file: Rect,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub buildings: usize,
    pub roads: usize,
    pub areas: usize,
    pub guides: usize,
    /// By cause, the names that the file has for the shapes.
    pub repaired: BTreeMap<String, Vec<String>>,
    pub left_out: BTreeMap<String, Vec<String>>,
    /// OpenStreetMap ways of any kind that were passed over unread, as they lie far from the terrain.
    pub far_ways: usize,
    /// What had to be assumed.
    pub notes: Vec<String>,
}

/// What became of one shape.
pub(super) enum Outcome {
    Taken(Box<Feature>, Vec<String>),
    /// With its bounds in the scene, and in the file.
    Missed(&'static str, Rect, Rect),
    LeftOut(String),
}

/// A feature's attributes and its parts, or why it has none.
pub(super) type Row = std::result::Result<(Tags, Vec<Geometry>), &'static str>;

/// One of the points, if most of them cannot be longitudes and latitudes.
pub(super) fn point_beyond_degrees(rows: &[Row]) -> Option<DVec2> {
    let firsts = rows.iter().flatten().flat_map(|(_, parts)| parts).filter_map(|part| match part {
        Geometry::Line(line) => line.first(),
        Geometry::Rings(rings) => rings.first()?.first(),
    });
    let (in_degrees, other): (Vec<DVec2>, Vec<DVec2>) =
        firsts.partition(|point| point.x.abs() <= 360.0 && point.y.abs() <= 90.0);
    (other.len() > in_degrees.len()).then(|| other[0])
}

impl Import {
    /// Takes the rows of a file whose coordinates are in `crs`.
    pub(super) fn take_rows(&mut self, rows: Vec<Row>, crs: Option<Crs>) -> Result<()> {
        self.check_attributes(&rows, crs)?;
        let transform = Transform::new(crs, self.crs)?;
        let outcomes = rows.into_par_iter().map(|row| match row {
            Ok((tags, parts)) => parts.into_iter().map(|part| self.judge(&tags, part, &transform)).collect(),
            Err(cause) => vec![Outcome::LeftOut(cause.into())],
        });
        for (index, outcomes) in outcomes.collect::<Vec<Vec<Outcome>>>().into_iter().enumerate() {
            outcomes.into_iter().for_each(|outcome| self.record(outcome, || format!("feature {}", index + 1)));
        }
        Ok(())
    }

    /// Refuses a chosen attribute that no row has, and points out those that could have been chosen.
    fn check_attributes(&mut self, rows: &[Row], crs: Option<Crs>) -> Result<()> {
        let (options, rows) = (&self.options, || rows.iter().flatten());
        let numeric = || {
            let tags =
                rows().take(1000).flat_map(|(tags, _)| &tags.0).filter(|(_, value)| value.parse::<f64>().is_ok());
            Vec::from_iter(tags.map(|(key, _)| key.as_str()).collect::<BTreeSet<_>>().into_iter().take(20)).join(", ")
        };
        let is_given = |key: &str| rows().any(|(tags, _)| tags.text(key).is_some());
        for (what, chosen, others, is_of_lines) in [
            ("width", &options.width_attribute, ["lanes", "highway", "class"].as_slice(), true),
            ("height", &options.height_attribute, ["building:levels", "building", "kind"].as_slice(), false),
        ] {
            if let Some(key) = chosen {
                ensure!(
                    is_given(key),
                    "has no attribute \"{key}\" to take the {what} from; those with numbers are: {}",
                    numeric()
                );
            }
            let is_wanted =
                rows().flat_map(|(_, parts)| parts).any(|part| matches!(part, Geometry::Line(_)) == is_of_lines);
            if !is_wanted || options.as_guides {
                continue;
            }
            if is_given(chosen.as_deref().unwrap_or(what)) {
                let is_in_feet =
                    crs.and_then(Crs::unit).is_some_and(|unit| unit.contains("ft")) && options.attribute_unit.is_none();
                self.report.notes.extend(
                    is_in_feet.then(|| {
                        format!("it is mapped in feet, but each {what} is taken as metres (--attribute-unit)")
                    }),
                );
            } else if !others.iter().any(|key| is_given(key)) && !numeric().is_empty() {
                self.report.notes.push(format!(
                    "each {what} is the default; --{what}-attribute can take it from one of: {}",
                    numeric()
                ));
            }
        }
        Ok(())
    }

    pub fn onto(terrain: &Terrain, options: ImportOptions) -> Self {
        Self {
            options,
            crs: terrain.crs,
            extent: terrain.extent(),
            features: Vec::new(),
            report: Report::default(),
            missed: Rect::EMPTY,
            missed_in_file: Rect::EMPTY,
        }
    }

    pub(super) fn judge(&self, tags: &Tags, geometry: Geometry, transform: &Transform) -> Outcome {
        let mut repairs = Vec::new();
        let mut feature = match tags.feature(geometry, &self.options, &mut repairs) {
            Ok(feature) => feature,
            Err(cause) => return Outcome::LeftOut(cause),
        };
        let in_file = feature.bounds();
        feature.move_points(|point| plane::to_millimetres(transform.apply(point)));
        let noun = if matches!(feature, Feature::House(_)) { "building" } else { feature.noun() };
        if !feature.points().all(DVec2::is_finite) {
            return Outcome::LeftOut(format!("{noun}: its coordinates do not fit the file's coordinate system"));
        }
        if !feature.bounds().overlaps(self.extent) {
            return Outcome::Missed(noun, feature.bounds(), in_file);
        }
        if let Err(cause) = feature.check() {
            return Outcome::LeftOut(format!("{noun}: {cause}"));
        }
        let on_terrain = if matches!(feature, Feature::Road(_) | Feature::Guide(_)) {
            feature
                .paths()
                .iter()
                .flat_map(|path| path.array_windows())
                .any(|&span| plane::segment_touches(span, self.extent))
        } else {
            let (outline, crossed) = Outline::from_rings(feature.rings());
            if outline.area() < 0.01 {
                return Outcome::LeftOut(format!("{noun}: its outline has no area"));
            }
            repairs.extend(crossed.then(|| format!("{noun}: its outline crosses itself")));
            outline.touches(self.extent.grown(-1e-3))
        };
        if on_terrain {
            Outcome::Taken(Box::new(feature), repairs)
        } else {
            Outcome::Missed(noun, feature.bounds(), in_file)
        }
    }

    pub(super) fn record(&mut self, outcome: Outcome, name: impl Fn() -> String) {
        let report = &mut self.report;
        match outcome {
            Outcome::Taken(feature, repairs) => {
                *match *feature {
                    Feature::House(_) => &mut report.buildings,
                    Feature::Road(_) => &mut report.roads,
                    Feature::Area(_) | Feature::Wood(_) => &mut report.areas,
                    Feature::Guide(_) => &mut report.guides,
                } += 1;
                repairs.into_iter().for_each(|cause| report.repaired.entry(cause).or_default().push(name()));
                self.features.push(*feature);
            }
            Outcome::Missed(noun, bounds, in_file) => {
                self.missed_in_file = self.missed_in_file.union(in_file);
                self.missed = self.missed.union(bounds);
                report.left_out.entry(format!("{noun}: outside the terrain")).or_default().push(name());
            }
            Outcome::LeftOut(cause) => report.left_out.entry(cause).or_default().push(name()),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const EXAMPLES: usize = 3;
        write!(f, "took {} buildings, {} roads and {} areas", self.buildings, self.roads, self.areas)?;
        if self.guides > 0 {
            write!(f, ", and {} reference outlines", self.guides)?;
        }
        for (verb, causes) in [("repaired", &self.repaired), ("left out", &self.left_out)] {
            for (cause, names) in causes {
                let more = if names.len() > EXAMPLES { ", ..." } else { "" };
                write!(
                    f,
                    "\n  {verb} {} x {cause} ({}{more})",
                    names.len(),
                    names[..names.len().min(EXAMPLES)].join(", ")
                )?;
            }
        }
        self.notes.iter().try_for_each(|note| write!(f, "\n  {note}"))?;
        if self.far_ways > 0 {
            write!(f, "\n  passed over {} ways far from the terrain", self.far_ways)?;
        }
        Ok(())
    }
}
