//! Draws the editor's marks, and short notes, over the picture.

use eframe::egui::{self, Color32, Painter, Pos2, Stroke};
use glam::DVec3;

use crate::editor::{Emphasis, Mark};
use crate::lod::View;

pub const ACCENT: Color32 = Color32::from_rgb(255, 176, 32);

pub fn draw_marks(painter: &Painter, rect: egui::Rect, view: &View, marks: Vec<Mark>) {
    let scale = rect.width() / view.size_px.x as f32;
    let on_screen =
        |point: DVec3| view.pixel(point).map(|pixel| rect.min + egui::vec2(pixel.x as f32, pixel.y as f32) * scale);
    let rim = Stroke::new(1.0, Color32::BLACK);
    for mark in marks {
        match mark {
            Mark::Line(points) => {
                // Each segment is cut where it passes behind the camera.
                let clip = |a: DVec3, b: DVec3| {
                    let (near, far) = (view.depth(a) - 2.0 * View::NEAR_M, view.depth(b) - 2.0 * View::NEAR_M);
                    on_screen(if near < 0.0 && far > 0.0 { a.lerp(b, near / (near - far)) } else { a })
                };
                let segments =
                    points.windows(2).filter_map(|pair| Some([clip(pair[0], pair[1])?, clip(pair[1], pair[0])?]));
                let visible = segments.filter(|&[a, b]| egui::Rect::from_two_pos(a, b).intersects(rect));
                visible.for_each(|ends| _ = painter.line_segment(ends, Stroke::new(2.0, ACCENT)));
            }
            Mark::Point(point, emphasis) => {
                let (fill, side) = if emphasis == Emphasis::Active { (ACCENT, 12.0) } else { (Color32::WHITE, 8.0) };
                let square = |at: Pos2| egui::Rect::from_center_size(at, egui::Vec2::splat(side));
                on_screen(point).map(|at| painter.rect(square(at), 1.0, fill, rim, egui::StrokeKind::Middle));
            }
            Mark::Turn(point) => {
                _ = on_screen(point).map(|at| painter.circle(at, 7.0, Color32::from_rgb(90, 190, 255), rim))
            }
        }
    }
}

/// Lines of text in the top left corner.
pub fn draw_note(painter: &Painter, rect: egui::Rect, text: String) {
    let galley = painter.layout_no_wrap(text, egui::FontId::monospace(12.0), Color32::WHITE);
    let place = egui::Rect::from_min_size(rect.min + egui::vec2(14.0, 14.0), galley.size());
    painter.rect_filled(place.expand(6.0), 4.0, Color32::from_black_alpha(170));
    painter.galley(place.min, galley, Color32::WHITE);
}
