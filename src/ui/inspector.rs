//! The side panel: the active tool's settings, the selection's values, or the scene's.

use eframe::egui::Ui;

use super::commands::Command;
use super::feature_forms::{self, road_standards, wood_values};
use super::palette::Palette;
use super::preferences::Preferences;
use super::widgets::{self, FITS, choice, fact, flag, form, number, section};
use super::{App, design_forms, earthworks, look};
use crate::editor::{BrushKind, Editor, Mark, Snaps, ToolKind, ToolSettings};
use crate::render::{Quality, Shot};
use crate::scene::{Earthworks, Fit, House};
use crate::terrain::Stroke;

impl App {
    pub(super) fn inspector(&mut self, ui: &mut Ui) {
        let (Some(editor), mut preferences) = (&mut self.editor, self.preferences.clone()) else { return };
        ui.add_space(4.0);
        self.earthworks.is_measuring = false;
        let command = match (editor.tool(), editor.selected.features.first()) {
            (ToolKind::Select, None) => scene(ui, editor, &mut preferences, &mut self.earthworks),
            (ToolKind::Select, Some(&id)) => {
                ui.push_id(id, |ui| feature_forms::show(ui, editor, id));
                section(ui, "Earth moved");
                self.earthworks.show_selection(ui, editor)
            }
            (ToolKind::Route, _) => {
                design_forms::route(ui, editor);
                None
            }
            (ToolKind::Streets | ToolKind::Fill, _) => {
                design_forms::lots(ui, editor, &mut self.palette);
                None
            }
            (ToolKind::House, _) => house_types(ui, editor, &mut self.palette),
            (kind, _) => {
                tool(ui, kind, &mut editor.settings);
                // The label in the viewport can lie behind the plot.
                if let Some(Mark::Label(_, reading)) =
                    editor.marks().into_iter().find(|mark| matches!(mark, Mark::Label(..)))
                {
                    section(ui, "Reading");
                    ui.monospace(reading);
                }
                None
            }
        };
        if preferences != self.preferences {
            self.change_preferences(|own| *own = preferences);
        }
        command.into_iter().for_each(|command| self.run(command));
    }
}

fn house_types(ui: &mut Ui, editor: &mut Editor, palette: &mut Palette) -> Option<Command> {
    house(ui, ToolKind::House, &mut editor.settings);
    if let Some(kind) = palette.show(ui, editor, |kind| kind.style == editor.settings.house.style) {
        editor.settings.house = kind;
    }
    let command = ui
        .button(Command::AddModel.label())
        .on_hover_text("Your own building, as glTF, GLB or OBJ")
        .clicked()
        .then_some(Command::AddModel);
    snaps(ui, &mut editor.settings.snaps);
    command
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
        ToolKind::Wood => {
            ui.heading("New wood");
            form(ui, "wood tool", |ui| wood_values(ui, &mut settings.wood));
            ui.weak("Trees keep off roads, houses, water and cliffs.");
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
        number(ui, "Height", &mut settings.house.height, House::HEIGHTS_M, " m");
        if kind == ToolKind::House {
            let mut size_m = settings.house.size_m();
            number(ui, "Length", &mut size_m.x, 1.0..=500.0, " m");
            number(ui, "Depth", &mut size_m.y, 1.0..=500.0, " m");
            settings.house.resize(size_m);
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

fn scene(
    ui: &mut Ui,
    editor: &mut Editor,
    preferences: &mut Preferences,
    measures: &mut earthworks::Earthworks,
) -> Option<Command> {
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
    let command = measures.show_scene(ui, editor);
    section(ui, "Look");
    let command = look::show(ui, editor).or(command);
    section(ui, "Display");
    form(ui, "display", |ui| {
        let qualities = [
            (None, "Auto"),
            (Some(Quality::Low), "Low"),
            (Some(Quality::Medium), "Mid"),
            (Some(Quality::High), "High"),
        ];
        choice(ui, "Quality", &mut preferences.quality, &qualities);
        number(ui, "Detail error", &mut editor.max_error_px, 0.5..=32.0, " px");
        for (label, side) in ["Screenshot width", "Screenshot height"].into_iter().zip(&mut preferences.screenshot_px) {
            number(ui, label, side, 16.0..=Shot::MAX_SIDE_PX.into(), " px");
            *side = side.round();
        }
    });
    snaps(ui, &mut editor.settings.snaps);
    command
}
