//! What the readers of features share: placing shapes on the terrain, and the report of what became of them.

use std::collections::BTreeMap;
use std::fmt;

use glam::DVec2;

use super::tags::{Geometry, Tags};
use crate::geom::{Outline, Rect, plane};
use crate::scene::{Feature, Fit};
use crate::terrain::{Crs, Terrain, Transform};

#[derive(Clone, Copy, Debug, Default)]
pub struct ImportOptions {
    /// For buildings that do not name their own.
    pub fit: Fit,
    /// Take footways, cycleways and steps from OpenStreetMap too.
    pub paths: bool,
    /// The CRS of a GeoJSON file that names none and is not in degrees.
    pub source_crs: Option<Crs>,
    /// Take every shape as a reference outline to snap to.
    pub as_guides: bool,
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
}

/// What became of one shape.
pub(super) enum Outcome {
    Taken(Box<Feature>, Vec<String>),
    Missed(&'static str, Rect),
    LeftOut(String),
}

impl Import {
    pub fn onto(terrain: &Terrain, options: ImportOptions) -> Self {
        Self {
            options,
            crs: terrain.crs,
            extent: terrain.extent(),
            features: Vec::new(),
            report: Report::default(),
            missed: Rect::EMPTY,
        }
    }

    pub(super) fn judge(&self, tags: &Tags, geometry: Geometry, transform: &Transform) -> Outcome {
        let mut repairs = Vec::new();
        let mut feature = match tags.feature(geometry, self.options, &mut repairs) {
            Ok(feature) => feature,
            Err(cause) => return Outcome::LeftOut(cause),
        };
        feature.move_points(|point| plane::to_millimetres(transform.apply(point)));
        let noun = if matches!(feature, Feature::House(_)) { "building" } else { feature.noun() };
        if !feature.points().all(DVec2::is_finite) {
            return Outcome::LeftOut(format!("{noun}: its coordinates do not fit the file's coordinate system"));
        }
        if !feature.bounds().overlaps(self.extent) {
            return Outcome::Missed(noun, feature.bounds());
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
        if on_terrain { Outcome::Taken(Box::new(feature), repairs) } else { Outcome::Missed(noun, feature.bounds()) }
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
            Outcome::Missed(noun, bounds) => {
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
        if self.far_ways > 0 {
            write!(f, "\n  passed over {} ways far from the terrain", self.far_ways)?;
        }
        Ok(())
    }
}
