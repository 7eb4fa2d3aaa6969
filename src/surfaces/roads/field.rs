//! The height of pavement at any point.
//!
//! An open road is level across. In a junction the height depends on position alone, so whichever
//! road owns a face there, it gets the same one. An apron blends the two.

use glam::{DMat2, DVec2};

use super::Network;
use super::alignment::Station;
use super::clusters::Cluster;
use crate::geom::{Rect, plane};

/// A station shapes the field this far beyond its road's edge.
pub const FIELD_MARGIN_M: f64 = 7.5;
/// The weight, in square metres, of being level across against fitting the samples.
const CROSS_SLOPE_PENALTY: f64 = 12.0;
const CROSSING_RELIEF: f64 = 0.85;
/// Enough for the field to pass within millimetres of a pin.
const PIN_WEIGHT: f64 = 2000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Sample {
    at: DVec2,
    across: DVec2,
    height: f64,
    radius: f64,
    weight: f64,
    existing: bool,
}

/// At each point, a plane fitted to the centrelines nearby.
#[derive(Debug, Default, PartialEq)]
pub struct Field(Vec<Sample>);

impl Field {
    /// A cluster's field after one pass, valid inside `rect`.
    pub(super) fn gather(network: &Network, cluster: Option<Cluster>, rect: Rect, pass: usize) -> Self {
        let mut samples = Vec::with_capacity(64);
        for (run, stretch) in network.near(rect).filter(|(_, stretch)| stretch.is_on_ground()) {
            let radius = stretch.half_width() + FIELD_MARGIN_M;
            let stations = run.first + usize::from(run.first > 0)..=run.last;
            let zones = stretch.meeting.zones.iter().zip(&stretch.clusters).filter(|(_, own)| Some(**own) == cluster);
            let spans = zones.map(|(zone, _)| {
                stretch.stations[*zone.start()].along - radius..stretch.stations[*zone.end()].along + radius
            });
            let is_sampled = |station: Station| {
                rect.distance(Rect::at(station.at)) < radius && spans.clone().any(|span| span.contains(&station.along))
            };
            for i in stations.filter(|&i| is_sampled(stretch.stations[i])) {
                let station = stretch.stations[i];
                let length =
                    stretch.stations[(i + 1).min(stretch.last())].at.distance(stretch.stations[i.saturating_sub(1)].at)
                        / 2.0;
                let pin = stretch.pins.iter().rfind(|(pinned, _)| *pinned == i).filter(|_| !stretch.is_existing());
                let (height, weight) =
                    pin.map_or((stretch.passes[pass][i], length.max(0.05)), |&(_, height)| (height, PIN_WEIGHT));
                samples.push(Sample {
                    at: station.at,
                    across: station.forward.perp(),
                    height,
                    radius,
                    weight,
                    existing: stretch.is_existing(),
                });
            }
        }
        // Sums must not depend on the order in which roads were drawn.
        samples.sort_unstable_by_key(|s| {
            [s.at.x, s.at.y, s.height, s.across.x, s.across.y, s.radius, s.weight].map(f64::to_bits)
        });
        Self(samples.to_vec())
    }

    pub(super) fn height(&self, at: DVec2, natural: f64) -> f64 {
        let (mut total, mut rise, mut existing_gap) = (0.0, 0.0, f64::INFINITY);
        let (mut centre, mut trend, mut spread) = (DVec2::ZERO, DVec2::ZERO, DMat2::ZERO);
        let mut across = DMat2::ZERO;
        let square = |v: DVec2| DMat2::from_cols(v * v.x, v * v.y);
        for sample in &self.0 {
            let offset = sample.at - at;
            let nearness = sample.radius * sample.radius - offset.length_squared();
            if nearness <= 0.0 {
                continue;
            }
            let weight = sample.weight * (nearness / (sample.radius * sample.radius)).powi(2);
            let height = sample.height - natural;
            (total, rise) = (total + weight, rise + weight * height);
            (centre, trend) = (centre + offset * weight, trend + offset * (weight * height));
            spread += square(offset) * weight;
            // A pin weighs on the height, not on the tilt.
            across += square(sample.across) * (weight * (2.5 / sample.weight).min(1.0));
            if sample.existing {
                existing_gap = existing_gap.min(offset.length() - sample.radius + FIELD_MARGIN_M);
            }
        }
        if total == 0.0 {
            return natural;
        }
        let (centre, rise) = (centre / total, rise / total);
        // Roads that cross cannot both be level across, and forcing it would turn a steep street into stairs.
        // So most of the penalty that applies in every direction alike is dropped.
        let half_trace = (across.x_axis.x + across.y_axis.y) / 2.0;
        let alike = half_trace - DVec2::new(across.x_axis.x - half_trace, across.x_axis.y).length();
        let penalty = (across - DMat2::IDENTITY * (CROSSING_RELIEF * alike)) * CROSS_SLOPE_PENALTY;
        let spread = (spread + penalty) / total - square(centre) + DMat2::IDENTITY * 1e-4;
        let lift = rise - (spread.inverse() * (trend / total - centre * rise)).dot(centre);
        // An existing road is the natural ground, so a new one comes down to that at its edge.
        natural + lift * plane::ease((existing_gap - 0.5) / (FIELD_MARGIN_M - 0.5))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Section {
    pub at: DVec2,
    pub forward: DVec2,
    pub height: f64,
    pub blend: f64,
    /// The field's height on the centreline.
    pub field_height: f64,
}

/// With no sections, it is the field alone.
#[derive(Debug, PartialEq)]
pub struct Pavement {
    pub(super) sections: Vec<Section>,
    pub(super) field: Field,
    /// The sections at which people cross.
    pub crossings: Vec<usize>,
}

impl Pavement {
    pub fn axis(&self) -> impl Iterator<Item = (DVec2, DVec2)> + '_ {
        self.sections.iter().map(|section| (section.at, section.forward))
    }

    pub fn height(&self, at: DVec2, natural: f64) -> f64 {
        let Some([from, to]) = self.sections_around(at) else { return self.field.height(at, natural) };
        let (past, short) = ((at - from.at).dot(from.forward).max(0.0), (to.at - at).dot(to.forward).max(0.0));
        let share = past / (past + short).max(1e-9);
        let between = |value: fn(&Section) -> f64| value(from) + (value(to) - value(from)) * share;
        let (level, blend) = (between(|section| section.height), between(|section| section.blend));
        if blend == 0.0 {
            level
        } else {
            level + blend * (self.field.height(at, natural) - between(|section| section.field_height))
        }
    }

    fn sections_around(&self, at: DVec2) -> Option<[&Section; 2]> {
        let (mut nearest, mut least) = (0, f64::INFINITY);
        for (index, section) in self.sections.iter().enumerate() {
            let distance = section.at.distance_squared(at);
            if distance < least {
                (nearest, least) = (index, distance);
            }
        }
        let section = self.sections.get(nearest)?;
        let first = nearest
            .saturating_sub(usize::from((at - section.at).dot(section.forward) < 0.0))
            .min(self.sections.len() - 2);
        Some([&self.sections[first], &self.sections[first + 1]])
    }
}
