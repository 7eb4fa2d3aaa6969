//! The ground along a road or a measuring line, before and after, for plotting.

use glam::DVec2;

use super::{Editor, marks};
use crate::scene::Structure;

/// A long line is sampled more sparsely, as no plot is wider than this.
const MAX_SAMPLES: f64 = 1200.0;

#[derive(Clone, Copy, Debug)]
pub struct ProfileSample {
    pub along: f64,
    pub at: DVec2,
    pub natural: f64,
    pub built: f64,
    pub structure: Structure,
}

#[derive(Debug, Default)]
pub struct Profile {
    pub samples: Vec<ProfileSample>,
    /// For a road, its grade limit as rise over run.
    pub max_grade: Option<f64>,
    /// For a road, the sample at each of its points.
    pub points: Vec<usize>,
}

impl Profile {
    fn push(&mut self, at: DVec2, natural: f64, built: f64, structure: Structure) {
        let along = self.samples.last().map_or(0.0, |last| last.along + last.at.distance(at));
        self.samples.push(ProfileSample { along, at, natural, built, structure });
    }
}

impl Editor {
    /// Of the measuring line, or else of the only selected road.
    pub fn profile(&self) -> Option<Profile> {
        let (shown, mut profile) = (&self.frame.shown, Profile::default());
        let (ground, line) = (&shown.ground, self.tool.measured_line());
        let step_m = (line.array_windows().map(|[a, b]| a.distance(*b)).sum::<f64>() / MAX_SAMPLES).max(0.1);
        for &[a, b] in line.array_windows() {
            let count = (a.distance(b) / step_m).ceil().max(1.0);
            // Ground that a step would jump right over is not worth fusing.
            let built = |at: DVec2| if step_m < 8.0 { ground.height(at) } else { ground.terrain.height(at) };
            (0..=count as u32)
                .map(|i| a.lerp(b, f64::from(i) / count))
                .for_each(|at| profile.push(at, ground.terrain.height(at), built(at), Structure::Ground));
        }
        if let Some((id, road, _)) = self.selected_road() {
            for (structure, station) in ground
                .surfaces
                .centrelines(id)
                .flat_map(|line| line.stations.iter().map(|station| (line.structure, station)))
            {
                profile.push(station.truncate(), ground.terrain.height(station.truncate()), station.z, structure);
            }
            profile.max_grade = Some(road.max_grade_percent() / 100.0);
            profile.points =
                marks::nearest_stations(shown.scene.get(id)?.points(), profile.samples.iter().map(|sample| sample.at))
                    .collect();
        }
        profile.samples.last().is_some_and(|last| last.along > 0.0).then_some(profile)
    }
}
