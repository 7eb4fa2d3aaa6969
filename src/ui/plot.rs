//! The plot under the viewport: the selected road's profile, which can be edited, or the section along a measuring line.

use eframe::egui::{self, Align2, Color32, FontId, Pos2, Stroke, Ui};
use glam::DVec2;

use super::overlay::ACCENT;
use super::widgets;
use crate::editor::{Editor, Profile, ProfileSample, Units};
use crate::geom::Range;
use crate::scene::Structure;

const CUT: Color32 = Color32::from_rgb(214, 110, 70);
const FILL: Color32 = Color32::from_rgb(80, 140, 220);
const STEEP: Color32 = Color32::from_rgb(235, 45, 60);
const NATURAL: Color32 = Color32::from_rgb(110, 165, 80);

#[derive(Default)]
pub struct Plot {
    /// While a height is dragged, its place, and the axis, which must hold still under the pointer.
    drag: Option<(DVec2, Range)>,
    /// Where each of the road's points was last drawn.
    pub handles: Vec<Pos2>,
}

struct Axes {
    rect: egui::Rect,
    length_m: f64,
    heights: Range,
}

impl Axes {
    fn place(&self, along: f64, height: f64) -> Pos2 {
        self.rect.lerp_inside(egui::vec2(
            (along / self.length_m) as f32,
            ((self.heights.high - height) / self.heights.length()) as f32,
        ))
    }

    fn height_at(&self, y: f32) -> f64 {
        self.heights.high - f64::from((y - self.rect.top()) / self.rect.height()) * self.heights.length()
    }

    fn draw(&self, ui: &Ui, units: Units) {
        let (painter, font, colour) = (ui.painter(), FontId::proportional(11.0), ui.visuals().weak_text_color());
        painter.rect_filled(self.rect, 2.0, ui.visuals().extreme_bg_color);
        let ticks = |range: Range, count: f64| {
            let step = crate::geom::round_length(range.length() / units.metres() / count);
            let [first, last] = [range.low, range.high].map(|end| end / units.metres() / step);
            (first.ceil() as i64..=last as i64).map(move |i| {
                (i as f64 * step * units.metres(), format!("{}", (i as f64 * step * 100.0).round() / 100.0))
            })
        };
        for (height, text) in ticks(self.heights, 3.0) {
            painter.hline(
                self.rect.x_range(),
                self.place(0.0, height).y,
                Stroke::new(1.0, colour.gamma_multiply(0.25)),
            );
            painter.text(
                self.place(0.0, height) - egui::vec2(6.0, 0.0),
                Align2::RIGHT_CENTER,
                text,
                font.clone(),
                colour,
            );
        }
        for (along, text) in ticks(Range { low: 0.0, high: self.length_m }, 5.0) {
            painter.text(
                self.place(along, self.heights.low),
                Align2::CENTER_TOP,
                format!("{text} {}", units.symbol()),
                font.clone(),
                colour,
            );
        }
    }
}

fn draw_lines(ui: &Ui, axes: &Axes, profile: &Profile) {
    let painter = ui.painter_at(axes.rect);
    let stride = profile.samples.len().div_ceil(1500);
    let samples: Vec<&ProfileSample> = profile.samples.iter().step_by(stride).chain(profile.samples.last()).collect();
    let mut earthworks = egui::Mesh::default();
    for pair in samples.windows(2).filter(|pair| pair[1].structure == Structure::Ground) {
        let (first, colour) =
            (earthworks.vertices.len() as u32, if pair[0].built < pair[0].natural { CUT } else { FILL });
        let corners = pair
            .iter()
            .flat_map(|sample| [sample.built, sample.natural].map(|height| axes.place(sample.along, height)));
        corners.for_each(|corner| earthworks.colored_vertex(corner, colour.gamma_multiply(0.6)));
        earthworks.indices.extend([0, 1, 2, 1, 3, 2].map(|index| first + index));
    }
    painter.add(earthworks);
    painter.line(
        samples.iter().map(|sample| axes.place(sample.along, sample.natural)).collect(),
        Stroke::new(1.5, NATURAL),
    );
    for pair in samples.windows(2).filter(|pair| pair[1].along > pair[0].along) {
        let is_steep = profile.max_grade.is_some_and(|limit| {
            (pair[1].built - pair[0].built).abs() - 0.001 > limit * (pair[1].along - pair[0].along)
        });
        let colour = if is_steep { STEEP } else { ui.visuals().strong_text_color() };
        let stroke = match pair[1].structure {
            Structure::Ground => Stroke::new(2.0, colour),
            Structure::Bridge => Stroke::new(5.0, colour),
            Structure::Tunnel => Stroke::new(5.0, colour.gamma_multiply(0.4)),
        };
        painter.line_segment([0, 1].map(|end| axes.place(pair[end].along, pair[end].built)), stroke);
    }
}

impl Plot {
    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor, profile: &Profile) {
        ui.add_space(3.0);
        ui.horizontal(|ui| header(ui, editor, profile.max_grade.is_some()));
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), egui::Sense::click_and_drag());
        let heights = Range::of(profile.samples.iter().flat_map(|sample| [sample.natural, sample.built]));
        let axes = Axes {
            rect: egui::Rect::from_min_max(rect.min + egui::vec2(44.0, 2.0), rect.max - egui::vec2(14.0, 16.0)),
            length_m: profile.samples[profile.samples.len() - 1].along,
            heights: self.drag.map_or(heights.grown(3.0 + heights.length() * 0.1), |(_, heights)| heights),
        };
        axes.draw(ui, editor.settings.units);
        draw_lines(ui, &axes, profile);
        let on_line = |sample: &ProfileSample| axes.place(sample.along, sample.built);
        self.handles = profile.points.iter().map(|&index| on_line(&profile.samples[index])).collect();
        let road = editor.selected_road().map(|(_, road, _)| road.points.clone()).unwrap_or_default();
        for (index, (handle, point)) in self.handles.iter().zip(&road).enumerate() {
            let (radius, fill) = (
                if editor.selected.point == Some(index) { 6.0 } else { 4.0 },
                if point.pin.is_some() { ACCENT } else { Color32::WHITE },
            );
            ui.painter().circle(*handle, radius, fill, Stroke::new(1.0, Color32::BLACK));
        }

        let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else { return self.drag = None };
        let start = ui.input(|input| input.pointer.press_origin()).unwrap_or(pointer);
        let nearest = profile
            .samples
            .iter()
            .min_by(|a, b| (on_line(a).x - start.x).abs().total_cmp(&(on_line(b).x - start.x).abs()));
        let handle = self.handles.iter().take(road.len()).position(|handle| handle.distance(start) < 10.0);
        if response.clicked() && !road.is_empty() {
            editor.selected.point =
                handle.or(self.handles.iter().take(road.len()).rposition(|handle| handle.x <= start.x));
        } else if response.drag_started() && !road.is_empty() {
            self.drag =
                handle.map(|index| road[index].at()).or(nearest.map(|sample| sample.at)).map(|at| (at, axes.heights));
        }
        match (self.drag.filter(|_| response.dragged()), nearest) {
            (Some((at, _)), _) => {
                editor.pin_height(at, axes.height_at(pointer.y));
                // A new point lies on the drawn line, not quite where the station was.
                self.drag =
                    editor.selected_road().and_then(|(_, road, point)| Some((road.points[point?].at(), axes.heights)));
            }
            (None, Some(sample)) => {
                let [built, natural] =
                    [sample.built, sample.natural].map(|height| editor.settings.units.length(height));
                self.drag = None;
                response.on_hover_text_at_pointer(format!("{built}, on natural ground at {natural}"));
            }
            _ => {}
        }
    }
}

fn header(ui: &mut Ui, editor: &mut Editor, is_road: bool) {
    ui.strong(if is_road { "Profile" } else { "Section" });
    let legend = [(NATURAL, "natural"), (CUT, "cut"), (FILL, "fill"), (STEEP, "too steep")];
    legend[..3 + usize::from(is_road)].iter().for_each(|(colour, name)| _ = ui.colored_label(*colour, *name));
    ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| match editor.selected_road() {
        Some((id, road, Some(point))) if point + 1 < road.points.len() => {
            let (before, mut structure) = (road.points[point].onward, road.points[point].onward);
            widgets::STRUCTURES
                .into_iter()
                .rev()
                .for_each(|(option, name)| _ = ui.selectable_value(&mut structure, option, name));
            ui.label("To next point:");
            if structure != before {
                editor.edit("Change structure", |scene| {
                    scene.change_road(id, |road| road.points[point].onward = structure)
                });
            }
        }
        Some(_) => _ = ui.weak("Drag to pin a height. Click a stretch to bridge or tunnel it."),
        None => {}
    });
}
