//! Paints roads and pads into a distant node's texture, where they can neither sink nor flicker.

use glam::DVec2;

use crate::geom::{Node, ring_edges};
use crate::ground::Ground;

pub const PAINT_SIDE: usize = 128;
const SIDE: f64 = PAINT_SIDE as f64;
/// A row has room for what spills past its last texel.
const ROW: usize = PAINT_SIDE + 2;

/// The share of each texel that is paved, and the share that is pad, row by row from the south.
pub fn paint(ground: &Ground, node: Node) -> Vec<[u8; 2]> {
    let (layout, rect) = (ground.layout(), ground.layout().rect(node));
    let scale = SIDE / (layout.cell_m * f64::from(node.side()));
    let mut steps = [vec![0.0; ROW * PAINT_SIDE], vec![0.0; ROW * PAINT_SIDE]];
    for shape in ground.surfaces.shapes_in(rect) {
        for edge in shape.rings.iter().flat_map(|ring| ring_edges(ring)) {
            add_edge(&mut steps[usize::from(!shape.is_paved())], edge.map(|end| (end - rect.min) * scale));
        }
    }
    let mut texels = Vec::with_capacity(PAINT_SIDE * PAINT_SIDE);
    for (paved, pad) in steps[0].chunks(ROW).zip(steps[1].chunks(ROW)) {
        let mut cover = [0.0; 2];
        texels.extend(paved.iter().zip(pad).take(PAINT_SIDE).map(|(paved, pad)| {
            cover = [cover[0] + paved, cover[1] + pad];
            cover.map(|share| (share * 255.0 + 0.5) as u8)
        }));
    }
    texels
}

/// Records by how much an edge changes the cover of each texel from the one west of it. Summing a
/// row then gives areas, so a road thinner than a texel fades instead of breaking up.
fn add_edge(steps: &mut [f32], [from, to]: [DVec2; 2]) {
    let (low, high, sign) = if from.y > to.y { (to, from, 1.0) } else { (from, to, -1.0) };
    let (mut y, top) = (low.y.max(0.0), high.y.min(SIDE));
    let run = (high.x - low.x) / (high.y - low.y);
    let rise_per_texel = run.abs().recip().max(1.0 / 256.0);
    while y < top {
        let row = y as usize;
        let next = top.min((row + 1) as f64).min(y + rise_per_texel);
        let x = (low.x + (y.midpoint(next) - low.y) * run).clamp(0.0, SIDE);
        let (column, cover) = (x as usize, (next - y) * sign);
        steps[row * ROW + column] += (cover * ((column + 1) as f64 - x)) as f32;
        steps[row * ROW + column + 1] += (cover * (x - column as f64)) as f32;
        y = next;
    }
}
