//! The side panel: the active tool's settings, the selection's values, or the scene's.

use eframe::egui::Ui;

use super::feature_forms::{self, road_standards};
use super::widgets::{self, FITS, choice, fact, flag, form, number, section};
use crate::editor::{BrushKind, Editor, Mark, Snaps, ToolKind, ToolSettings};
use crate::scene::{Earthworks, Fit, House};
use crate::terrain::Stroke;

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    ui.add_space(4.0);
    match (editor.tool(), editor.selected.features.first()) {
        (ToolKind::Select, None) => scene(ui, editor),
        (ToolKind::Select, Some(&id)) => _ = ui.push_id(id, |ui| feature_forms::show(ui, editor, id)),
        (kind, _) => {
            tool(ui, kind, &mut editor.settings);
            // The label in the viewport can lie behind the plot.
            if let Some(Mark::Label(_, reading)) =
                editor.marks().into_iter().find(|mark| matches!(mark, Mark::Label(..)))
            {
                section(ui, "Reading");
                ui.monospace(reading);
            }
        }
    }
}

fn tool(ui: &mut Ui, kind: ToolKind, settings: &mut ToolSettings) {
    match kind {
        ToolKind::Road => {
            ui.heading("New road");
            form(ui, "road tool", |ui| road_standards(ui, &mut settings.road));
        }
        ToolKind::Area => {
            ui.heading("New area");
            ui.label("Levels the ground for a neighbourhood. Houses on it share its base.");
        }
        ToolKind::Measure => {
            ui.heading("Measure and section");
            ui.label("Click along a line for its length, grade and area, and a plot of the ground before and after.");
        }
        ToolKind::Sculpt => return brush(ui, settings),
        _ => house(ui, kind, settings),
    }
    snaps(ui, &mut settings.snaps);
}

fn house(ui: &mut Ui, kind: ToolKind, settings: &mut ToolSettings) {
    ui.heading("New house");
    form(ui, "house tool", |ui| {
        choice(ui, "Fit", &mut settings.fit, &FITS);
        number(ui, "Height", &mut settings.house_height_m, House::HEIGHTS_M, " m");
        if kind == ToolKind::House {
            number(ui, "Length", &mut settings.house_size_m.x, 1.0..=500.0, " m");
            number(ui, "Depth", &mut settings.house_size_m.y, 1.0..=500.0, " m");
            number(ui, "Rotation", &mut settings.house_turn_degrees, -360.0..=360.0, "°");
            flag(ui, "Face roads", &mut settings.house_faces_road, "Near a road, turn to face it");
        }
    });
    ui.weak(match settings.fit {
        Fit::Raise => "The floor sits at the highest ground, on a foundation. The terrain is untouched.",
        Fit::Flatten => "The ground is levelled, and slopes lead back to the terrain.",
    });
}

fn brush(ui: &mut Ui, settings: &mut ToolSettings) {
    ui.heading("Brush");
    ui.horizontal(|ui| {
        [BrushKind::Raise, BrushKind::Lower, BrushKind::Smooth, BrushKind::Level]
            .map(|kind| ui.selectable_value(&mut settings.brush, kind, format!("{kind:?}")))
    });
    form(ui, "brush", |ui| {
        number(ui, "Radius", &mut settings.brush_radius_m, Stroke::RADII_M, " m");
        if matches!(settings.brush, BrushKind::Raise | BrushKind::Lower) {
            number(ui, "Amount", &mut settings.brush_depth_m, 0.01..=500.0, " m");
        }
    });
    ui.weak("Strokes lie under roads and houses, which refit. Level takes the height where the stroke starts.");
}

fn snaps(ui: &mut Ui, snaps: &mut Snaps) {
    section(ui, "Snap to");
    ui.horizontal_wrapped(|ui| {
        let Snaps { points, roads, guides, angles, grid, .. } = snaps;
        [
            (points, "Corners"),
            (roads, "Centrelines"),
            (guides, "Reference outlines"),
            (angles, "15° steps"),
            (grid, "Grid"),
        ]
        .map(|(on, name)| ui.checkbox(on, name))
    });
    form(ui, "snaps", |ui| number(ui, "Grid step", &mut snaps.grid_m, 0.01..=1000.0, " m"));
}

fn scene(ui: &mut Ui, editor: &mut Editor) {
    ui.heading("Scene");
    let (terrain, units) = (editor.terrain().clone(), editor.settings.units);
    let size = terrain.extent().size() / units.metres();
    form(ui, "scene", |ui| {
        fact(ui, "Terrain", format!("{:.0} x {:.0} {}", size.x, size.y, units.symbol()));
        fact(ui, "Cell size", units.length(terrain.grid.cell_m.max_element()));
        fact(ui, "Coordinates", terrain.crs.map_or("local".into(), String::from));
        fact(ui, "Contents", widgets::count(editor.scene().len(), "object"));
    });
    section(ui, "Earthworks");
    let mut earthworks = editor.scene().earthworks;
    form(ui, "earthworks", |ui| {
        number(ui, "Cut slope", &mut earthworks.cut_slope, Earthworks::SLOPES, " : 1");
        number(ui, "Fill slope", &mut earthworks.fill_slope, Earthworks::SLOPES, " : 1");
        number(ui, "Reach", &mut earthworks.reach, Earthworks::REACHES_M, " m");
        flag(ui, "Walls", &mut earthworks.walls, "Retaining walls instead of slopes");
    });
    ui.weak("A slope is so much across for 1 up.");
    if earthworks != editor.scene().earthworks {
        editor.stage("Change earthworks", |scene| scene.earthworks = earthworks);
    }
    snaps(ui, &mut editor.settings.snaps);
    section(ui, "Display");
    form(ui, "display", |ui| number(ui, "Detail error", &mut editor.max_error_px, 0.5..=32.0, " px"));
}
