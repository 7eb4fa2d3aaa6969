//! Heights along a stretch: smooth, through its anchors, and within its grade limit where little earth allows.

use super::Network;
use super::alignment::Station;
use super::field::Field;
use super::stretch::Stretch;
use crate::terrain::Terrain;

/// The most cut or fill that is spent on a grade limit.
const MAX_REGRADE_M: f64 = 3.0;

/// A station and the height that it must have.
pub type Anchor = (usize, f64);

/// Rounds to half a millimetre, so that the fading tail of an edit does not rebuild distant ground.
pub fn quantise(height: f64) -> f64 {
    (height * 2048.0).round() / 2048.0
}

/// Pass 0 runs between the nodes. Later ones take each junction's height from the pass before.
pub fn on_ground(network: &Network, stretch: &Stretch, pass: usize, terrain: &Terrain) -> Vec<f64> {
    if stretch.is_existing() {
        return stretch.ground.clone();
    }
    let ends = stretch.plan.ends().into_iter().zip([0, stretch.last()]);
    let mut anchors: Vec<Anchor> =
        ends.filter_map(|(node, station)| Some((station, network.nodes[&node].height?))).collect();
    anchors.extend(stretch.pins.iter().filter(|(station, _)| station % stretch.last() != 0));
    if pass > 0 {
        let cores: Vec<usize> = (0..=stretch.last()).filter(|&station| stretch.meeting.blend[station] == 1.0).collect();
        if cores.is_empty() {
            return stretch.passes[0].clone();
        }
        for core in cores.chunk_by(|a, b| a + 1 == *b).flat_map(|run| run.chunks(16)) {
            let field = Field::gather(
                network,
                stretch.cluster_at(core[0]),
                stretch.bounds_of(core[0], core[core.len() - 1]),
                pass - 1,
            );
            let height = |at| field.height(at, terrain.height(at));
            anchors.extend(core.iter().map(|&station| (station, height(stretch.stations[station].at))));
        }
    }
    fit(&stretch.stations, &stretch.ground, anchors, stretch.design_grade(), stretch.plan.standard.smoothing_m)
}

/// Bends `target` through the anchors, which include both ends; of two at one station the later holds.
pub fn fit(stations: &[Station], target: &[f64], mut anchors: Vec<Anchor>, grade: f64, smoothing_m: f64) -> Vec<f64> {
    anchors.reverse();
    anchors.sort_by_key(|(station, _)| *station);
    anchors.dedup_by_key(|(station, _)| *station);
    let mut heights = target.to_vec();
    for pair in anchors.windows(2).filter(|pair| pair[1].0 > pair[0].0 + 1) {
        let part = pair[0].0..=pair[1].0;
        ease_into(&mut heights[part.clone()], &stations[part.clone()], &target[part.clone()], [pair[0].1, pair[1].1]);
        limit_grade(&mut heights[part.clone()], &stations[part], grade);
    }
    smooth(stations, &heights, &anchors, smoothing_m * 0.7).into_iter().map(quantise).collect()
}

/// Shifts the target to the given end heights. A larger shift fades over a longer way.
fn ease_into(heights: &mut [f64], stations: &[Station], target: &[f64], ends: [f64; 2]) {
    let last = stations.len() - 1;
    let length = stations[last].along - stations[0].along;
    let fade = |shift: f64, distance: f64| shift * (1.0 - distance / (30.0 + 20.0 * shift.abs()).min(length)).max(0.0);
    for ((height, station), natural) in heights.iter_mut().zip(stations).zip(target) {
        let distance = station.along - stations[0].along;
        *height = natural + fade(ends[0] - target[0], distance) + fade(ends[1] - target[last], length - distance);
    }
}

/// Lowers each value until none is above another by more than the slope allows.
pub fn lower_to_cones(values: &mut [f64], stations: &[Station], slope: f64) {
    crate::geom::lower_to_cones(values, |segment| (stations[segment + 1].along - stations[segment].along) * slope);
}

/// The highest profile under the values, and the lowest over them, that keep to a grade.
pub fn envelopes(under: &[f64], over: &[f64], stations: &[Station], grade: f64) -> [Vec<f64>; 2] {
    let (mut under, mut over) = (under.to_vec(), over.iter().map(|z| -z).collect::<Vec<_>>());
    lower_to_cones(&mut under, stations, grade);
    lower_to_cones(&mut over, stations, grade);
    [under, over.into_iter().map(|z| -z).collect()]
}

/// Moves the inner heights as little as possible, shared evenly between cut and fill, to keep to a grade.
fn limit_grade(heights: &mut [f64], stations: &[Station], limit: f64) {
    let steep = |i: usize| (heights[i] - heights[i - 1]).abs() > limit * (stations[i].along - stations[i - 1].along);
    if !(1..heights.len()).any(steep) {
        return;
    }
    let grade = feasible_grade(heights, stations, limit);
    let [under, over] = envelopes(heights, heights, stations, grade);
    let mut graded: Vec<f64> = under.iter().zip(over).map(|(under, over)| under.midpoint(over)).collect();
    keep_ends_in_reach(&mut graded, stations, [heights[0], heights[heights.len() - 1]], grade);
    for (height, graded) in heights.iter_mut().zip(graded) {
        *height = graded.clamp(*height - MAX_REGRADE_M, *height + MAX_REGRADE_M);
    }
}

/// The limit or, if the two ends are too far apart for it, a little more than the grade between them.
pub fn feasible_grade(heights: &[f64], stations: &[Station], limit: f64) -> f64 {
    let last = heights.len() - 1;
    let needed = (heights[last] - heights[0]).abs() / (stations[last].along - stations[0].along);
    // Whole steps keep a small edit at one end from reshaping all of a long hill.
    if needed <= limit { limit } else { (needed * 200.0).ceil() / 200.0 }
}

pub fn keep_ends_in_reach(heights: &mut [f64], stations: &[Station], ends: [f64; 2], grade: f64) {
    let (start, end) = (stations[0].along, stations[stations.len() - 1].along);
    for (height, station) in heights.iter_mut().zip(stations) {
        for (level, rise) in [(ends[0], (station.along - start) * grade), (ends[1], (end - station.along) * grade)] {
            *height = height.clamp(level - rise, level + rise);
        }
    }
}

/// A smoothing spline through the anchors: it trades distance from the target against bending, and
/// halves a wave about twice `smoothing_m` long. A steady grade comes through unchanged.
pub fn smooth(stations: &[Station], target: &[f64], anchors: &[Anchor], smoothing_m: f64) -> Vec<f64> {
    let count = stations.len();
    let stiffness = (smoothing_m / 3.5).powi(4);
    let step = |i: usize| stations[i + 1].along - stations[i].along;
    // Row i of the symmetric system holds its diagonal, the two entries right of it, and its right-hand side.
    let mut rows: Vec<[f64; 4]> = vec![[0.0; 4]; count + 2];
    for i in 0..count - 1 {
        for end in [i, i + 1] {
            rows[end][0] += step(i) / 2.0;
            rows[end][3] += step(i) / 2.0 * (target[end] - target[0]);
        }
    }
    for i in 0..count - 2 {
        let (a, c) = (step(i).recip(), step(i + 1).recip());
        let (b, weight) = (-a - c, stiffness * 2.0 / (step(i) + step(i + 1)));
        for (row, column, product) in
            [(0, 0, a * a), (0, 1, a * b), (0, 2, a * c), (1, 0, b * b), (1, 1, b * c), (2, 0, c * c)]
        {
            rows[i + row][column] += weight * product;
        }
    }
    for &(i, height) in anchors {
        let (known, [_, next, after, _]) = (height - target[0], rows[i]);
        for back in (1..=2).filter(|&back| back <= i) {
            rows[i - back][3] -= std::mem::take(&mut rows[i - back][back]) * known;
        }
        rows[i + 1][3] -= next * known;
        rows[i + 2][3] -= after * known;
        rows[i] = [1.0, 0.0, 0.0, known];
    }
    for i in 0..count {
        let [diagonal, next, after, sum] = rows[i];
        let (first, second) = (next / diagonal, after / diagonal);
        rows[i] = [1.0, first, second, sum / diagonal];
        rows[i + 1] = [
            rows[i + 1][0] - first * next,
            rows[i + 1][1] - first * after,
            rows[i + 1][2],
            rows[i + 1][3] - first * sum,
        ];
        rows[i + 2][0] -= second * after;
        rows[i + 2][3] -= second * sum;
    }
    (0..count).rev().for_each(|i| rows[i][3] -= rows[i][1] * rows[i + 1][3] + rows[i][2] * rows[i + 2][3]);
    rows[..count].iter().map(|row| row[3] + target[0]).collect()
}
