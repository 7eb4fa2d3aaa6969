//! Draws the editor's marks, and short notes, over the picture.

use eframe::egui::{self, Color32, Painter, Pos2, Stroke};
use glam::DVec3;

use crate::editor::{Emphasis, Mark, Units};
use crate::lod::View;
use crate::render::Legend;

pub const ACCENT: Color32 = Color32::from_rgb(255, 176, 32);

const HANDLE: Color32 = Color32::from_rgb(120, 200, 255);

pub fn draw_marks(painter: &Painter, rect: egui::Rect, view: &View, marks: Vec<Mark>) {
    let scale = rect.width() / view.size_px.x as f32;
    let on_screen =
        |point: DVec3| view.pixel(point).map(|pixel| rect.min + egui::vec2(pixel.x as f32, pixel.y as f32) * scale);
    let rim = Stroke::new(1.0, Color32::BLACK);
    for mark in marks {
        match mark {
            Mark::Label(point, text) => on_screen(point)
                .into_iter()
                .for_each(|at| draw_note(painter, at + egui::vec2(20.0, 16.0), text.clone())),
            Mark::Box(pixels) => {
                let [a, b] =
                    [pixels.min, pixels.max].map(|pixel| rect.min + egui::vec2(pixel.x as f32, pixel.y as f32));
                painter.rect(
                    egui::Rect::from_two_pos(a, b),
                    0.0,
                    Color32::from_white_alpha(24),
                    Stroke::new(1.0, Color32::WHITE),
                    egui::StrokeKind::Middle,
                );
            }
            Mark::Move(point) => on_screen(point).into_iter().for_each(|at| {
                painter.circle(at, 8.0, HANDLE, rim);
                [egui::vec2(5.0, 0.0), egui::vec2(0.0, 5.0)]
                    .into_iter()
                    .for_each(|arm| _ = painter.line_segment([at - arm, at + arm], rim));
            }),
            Mark::Line(points, emphasis) => {
                let stroke = if emphasis == Emphasis::Active {
                    Stroke::new(2.0, ACCENT)
                } else {
                    Stroke::new(1.5, Color32::WHITE)
                };
                // Each segment is cut where it passes behind the camera.
                let clip = |a: DVec3, b: DVec3| {
                    let (near, far) = (view.depth(a) - 2.0 * View::NEAR_M, view.depth(b) - 2.0 * View::NEAR_M);
                    on_screen(if near < 0.0 && far > 0.0 { a.lerp(b, near / (near - far)) } else { a })
                };
                let segments =
                    points.windows(2).filter_map(|pair| Some([clip(pair[0], pair[1])?, clip(pair[1], pair[0])?]));
                let visible = segments.filter(|&[a, b]| egui::Rect::from_two_pos(a, b).intersects(rect));
                visible.for_each(|ends| _ = painter.line_segment(ends, stroke));
            }
            Mark::Point(point, emphasis) => {
                let (fill, side) = if emphasis == Emphasis::Active { (ACCENT, 12.0) } else { (Color32::WHITE, 8.0) };
                let square = |at: Pos2| egui::Rect::from_center_size(at, egui::Vec2::splat(side));
                on_screen(point).map(|at| painter.rect(square(at), 1.0, fill, rim, egui::StrokeKind::Middle));
            }
            Mark::Turn(point) => on_screen(point).into_iter().for_each(|at| {
                painter.circle(at, 8.0, HANDLE, rim);
                painter.line((0..10).map(|i| at + egui::Vec2::angled(i as f32 * 0.55) * 4.0).collect(), rim);
            }),
        }
    }
}

/// Lines of text on a dark plate.
pub fn draw_note(painter: &Painter, corner: Pos2, text: String) {
    let galley = painter.layout_no_wrap(text, egui::FontId::monospace(12.0), Color32::WHITE);
    let place = egui::Rect::from_min_size(corner, galley.size());
    painter.rect_filled(place.expand(6.0), 4.0, Color32::from_black_alpha(170));
    painter.galley(place.min, galley, Color32::WHITE);
}

/// `yaw` is the camera's. Returns whether it was clicked.
pub fn compass(ui: &mut egui::Ui, rect: egui::Rect, yaw: f64) -> bool {
    let (centre, north) = (compass_rect(rect).center(), egui::Vec2::angled(yaw as f32 - std::f32::consts::FRAC_PI_2));
    let painter = ui.painter();
    painter.circle_filled(centre, 22.0, Color32::from_black_alpha(150));
    for (tip, colour) in [(north, Color32::from_rgb(240, 80, 70)), (-north, Color32::WHITE)] {
        let middle = centre - north * 4.0;
        painter.add(egui::Shape::convex_polygon(
            vec![middle + tip * 12.0, middle + tip.rot90() * -4.0, middle + tip.rot90() * 4.0],
            colour,
            Stroke::NONE,
        ));
    }
    painter.text(
        centre + north * 14.0,
        egui::Align2::CENTER_CENTER,
        "N",
        egui::FontId::proportional(11.0),
        Color32::WHITE,
    );
    let response = ui.allocate_rect(compass_rect(rect), egui::Sense::click());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, "Face north"));
    response.on_hover_text("Face north").clicked()
}

pub fn compass_rect(viewport: egui::Rect) -> egui::Rect {
    egui::Rect::from_center_size(viewport.right_top() + egui::vec2(-34.0, 34.0), egui::Vec2::splat(44.0))
}

/// True for the middle of the view.
pub fn scale_bar(painter: &Painter, rect: egui::Rect, metres_per_point: f64, units: Units) {
    let length = crate::geom::round_length(140.0 * metres_per_point / units.metres());
    let (start, width) =
        (rect.left_bottom() + egui::vec2(16.0, -14.0), (length * units.metres() / metres_per_point) as f32);
    painter.rect_filled(
        egui::Rect::from_min_max(start + egui::vec2(-6.0, -21.0), start + egui::vec2(width + 6.0, 5.0)),
        4.0,
        Color32::from_black_alpha(130),
    );
    let ends = [(0.0, -5.0), (0.0, 0.0), (width, 0.0), (width, -5.0)].map(|offset| start + offset.into());
    painter.line(ends.to_vec(), Stroke::new(1.5, Color32::WHITE));
    let text = format!("{} {}", (length * 1000.0).round() / 1000.0, units.symbol());
    painter.text(
        start + egui::vec2(width / 2.0, -4.0),
        egui::Align2::CENTER_BOTTOM,
        text,
        egui::FontId::proportional(12.0),
        Color32::WHITE,
    );
}

/// In the corner under the compass, with its highest value at the top.
pub fn legend(painter: &Painter, rect: egui::Rect, legend: &Legend, units: Units) {
    const ROW: f32 = 24.0;
    let (corner, font) = (rect.right_top() + egui::vec2(-148.0, 76.0), egui::FontId::proportional(12.0));
    let text = |offset: egui::Vec2, text: &str| {
        painter.text(corner + offset, egui::Align2::LEFT_CENTER, text, font.clone(), Color32::WHITE)
    };
    let length = |metres: f64| format!("{} {}", (metres / units.metres() * 10.0).round() / 10.0, units.symbol());
    let size = egui::vec2(136.0, ROW * if legend.contour_step_m.is_some() { 7.0 } else { 6.2 });
    painter.rect_filled(egui::Rect::from_min_size(corner, size), 4.0, Color32::from_black_alpha(180));
    text(egui::vec2(10.0, 14.0), legend.title);
    let mut ramp = egui::Mesh::default();
    for (row, (value, [red, green, blue])) in (0u32..).zip(legend.stops.into_iter().rev()) {
        let y = 38.0 + ROW * row as f32;
        [10.0, 28.0]
            .into_iter()
            .for_each(|x| ramp.colored_vertex(corner + egui::vec2(x, y), Color32::from_rgb(red, green, blue)));
        ramp.indices.extend(
            row.checked_sub(1).into_iter().flat_map(|above| [0, 1, 2, 1, 3, 2].map(|corner| 2 * above + corner)),
        );
        text(egui::vec2(36.0, y), &if legend.is_length { length(value) } else { format!("{value}%") });
    }
    painter.add(ramp);
    legend
        .contour_step_m
        .into_iter()
        .for_each(|step| _ = text(egui::vec2(10.0, size.y - 13.0), &format!("Contours: {}", length(step))));
}
