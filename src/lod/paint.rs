//! Paints roads and pads into a distant node's texture, where they can neither sink nor flicker.

use glam::{DVec2, Vec4};

use crate::geom::{Node, ring_edges};
use crate::ground::Ground;
use crate::scene::Surface;

pub const PAINT_SIDE: usize = 128;
const SIDE: f64 = PAINT_SIDE as f64;
/// A row has room for what spills past its last texel.
const ROW: usize = PAINT_SIDE + 2;

/// The channels, from the lowest coat to the highest. The shader has the same order.
const PAD: usize = 0;
const GRAVEL: usize = 1;
const PAVING: usize = 2;
const ASPHALT: usize = 3;

/// The share of each texel that each coat covers, row by row from the south.
pub fn paint(ground: &Ground, node: Node) -> Vec<[u8; 4]> {
    let (layout, rect) = (ground.layout(), ground.layout().rect(node));
    let scale = SIDE / (layout.cell_m * f64::from(node.side()));
    let mut steps = vec![Vec4::ZERO; ROW * PAINT_SIDE];
    let mut fill = |channel: usize, ring: &[DVec2]| {
        ring_edges(ring)
            .for_each(|edge| add_edge(&mut steps, Vec4::AXES[channel], edge.map(|end| (end - rect.min) * scale)))
    };
    for shape in ground.surfaces.shapes_in(rect) {
        let mut channel = match shape.finish.map(|finish| finish.surface) {
            None => PAD,
            Some(Surface::Gravel) => GRAVEL,
            Some(Surface::Paving) => PAVING,
            Some(Surface::Asphalt) => ASPHALT,
        };
        if let Some(finish) = shape.finish.filter(|finish| finish.sidewalk_m > 0.0 && channel == ASPHALT) {
            let kerb = |side: f64| {
                shape.axis().map(move |(at, forward)| at + forward.perp() * side * finish.half_carriageway_m())
            };
            let mut carriageway: Vec<DVec2> = kerb(1.0).collect();
            carriageway.reverse();
            carriageway.extend(kerb(-1.0));
            fill(std::mem::replace(&mut channel, PAVING), &carriageway);
        }
        shape.rings.iter().for_each(|ring| fill(channel, ring));
    }
    let mut texels = Vec::with_capacity(PAINT_SIDE * PAINT_SIDE);
    for row in steps.chunks(ROW) {
        let mut cover = Vec4::ZERO;
        texels.extend(row[..PAINT_SIDE].iter().map(|step| {
            cover += step;
            (cover * 255.0 + 0.5).as_u8vec4().to_array()
        }));
    }
    texels
}

/// Records by how much an edge changes the cover of each texel from the one west of it. Summing a
/// row then gives areas, so a road thinner than a texel fades instead of breaking up.
fn add_edge(steps: &mut [Vec4], channel: Vec4, [from, to]: [DVec2; 2]) {
    let (low, high, sign) = if from.y > to.y { (to, from, 1.0) } else { (from, to, -1.0) };
    let (mut y, top) = (low.y.max(0.0), high.y.min(SIDE));
    let run = (high.x - low.x) / (high.y - low.y);
    let rise_per_texel = run.abs().recip().max(1.0 / 256.0);
    while y < top {
        let row = y as usize;
        let next = top.min((row + 1) as f64).min(y + rise_per_texel);
        let x = (low.x + (y.midpoint(next) - low.y) * run).clamp(0.0, SIDE);
        let (column, cover) = (x as usize, (next - y) * sign);
        steps[row * ROW + column] += channel * (cover * ((column + 1) as f64 - x)) as f32;
        steps[row * ROW + column + 1] += channel * (cover * (x - column as f64)) as f32;
        y = next;
    }
}
