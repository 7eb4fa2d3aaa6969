//! The integer lattice on which outlines are cut into the grid.
//!
//! A crossing depends only on the segment's own ends, never on the window that asks for it, so
//! neighbouring tiles always get the same point.

use glam::{I64Vec2, IVec2};

/// Lattice steps along a cell's side: between 0.25 and 0.5 mm for a 2 to 4 m cell, finer below.
pub const CELL_STEPS: i32 = 1 << 13;
const STEPS: i64 = CELL_STEPS as i64;

/// Twice the area of a triangle, positive if it turns anticlockwise.
#[inline]
pub fn turn(a: IVec2, b: IVec2, c: IVec2) -> i64 {
    (b - a).as_i64vec2().perp_dot((c - a).as_i64vec2())
}

/// Splits a segment at the grid lines of a window of `size` cells whose corner is the lattice point `corner`.
///
/// `emit` receives each piece's column and its ends relative to the corner, in the segment's direction.
/// Parts west, east or north of the window are left out. Parts south of it are flattened onto the line
/// one step outside, where they still count toward winding numbers.
pub fn split_segment(ends: [I64Vec2; 2], corner: I64Vec2, size: IVec2, mut emit: impl FnMut(usize, [IVec2; 2])) {
    let reversed = ends[0].to_array() > ends[1].to_array();
    let [a, b] = if reversed { [ends[1] - corner, ends[0] - corner] } else { ends.map(|end| end - corner) };
    let (delta, top) = (b - a, i64::from(size.y) * STEPS);
    if a == b || a.y.min(b.y) > top {
        return;
    }
    let along = |offset: i64, rise: i64, run: i64| (offset as f64 * rise as f64 / run as f64 + 0.5).floor() as i64;
    let at_x = |x: i64| I64Vec2::new(x, a.y + along(x - a.x, delta.y, delta.x));
    let last_column = if delta.x == 0 { b.x } else { b.x - 1 }.div_euclid(STEPS);
    for column in a.x.div_euclid(STEPS).max(0)..=last_column.min(i64::from(size.x) - 1) {
        let (west, east) = (column * STEPS, (column + 1) * STEPS);
        let (start, end) = (if a.x >= west { a } else { at_x(west) }, if b.x <= east { b } else { at_x(east) });
        let mut previous = start;
        let mut step_to = |next: I64Vec2| {
            let piece = if reversed { [next, previous] } else { [previous, next] };
            if next.y.min(previous.y) < top {
                emit(column as usize, piece.map(|point| IVec2::new(point.x as i32, point.y.max(-1) as i32)));
            }
            previous = next;
        };
        let first_row = (start.y.min(end.y).div_euclid(STEPS) + 1).max(0);
        let last_row = (start.y.max(end.y) - 1).div_euclid(STEPS).min(i64::from(size.y));
        for row in first_row..=last_row {
            let y = if end.y > start.y { row } else { first_row + last_row - row } * STEPS;
            step_to(I64Vec2::new((a.x + along(y - a.y, delta.x, delta.y)).clamp(start.x, end.x), y));
        }
        step_to(end);
    }
}
