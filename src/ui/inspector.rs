//! The side panel: the active tool's settings, the selection's values, or the scene's.

use eframe::egui::{self, Ui};

use super::widgets::{self, FITS, choice, fact, flag, form, number, optional_number};
use crate::editor::{Editor, ToolKind, ToolSettings};
use crate::geom::Outline;
use crate::ground::Ground;
use crate::scene::{Earthworks, Feature, FeatureId, Fit, House, Overrides, Road, RoadClass, Structure};

const STRUCTURES: [(Option<Structure>, &str); 3] =
    [(Some(Structure::Ground), "Ground"), (Some(Structure::Bridge), "Bridge"), (Some(Structure::Tunnel), "Tunnel")];

pub fn show(ui: &mut Ui, editor: &mut Editor) {
    ui.add_space(4.0);
    match (editor.tool(), editor.selected.features.as_slice()) {
        (ToolKind::Select, []) => scene(ui, editor),
        (ToolKind::Select, &[id]) => _ = ui.push_id(id, |ui| feature(ui, editor, id)),
        (ToolKind::Select, _) => several(ui, editor),
        (kind, _) => tool(ui, kind, &mut editor.settings),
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
        _ => {
            ui.heading("New house");
            form(ui, "house tool", |ui| {
                choice(ui, "Fit", &mut settings.fit, &FITS);
                number(ui, "Height", &mut settings.house_height_m, House::HEIGHTS_M, " m");
                if kind == ToolKind::House {
                    number(ui, "Length", &mut settings.house_size_m.x, 1.0..=500.0, " m");
                    number(ui, "Depth", &mut settings.house_size_m.y, 1.0..=500.0, " m");
                    number(ui, "Rotation", &mut settings.house_turn_degrees, -360.0..=360.0, "°");
                }
            });
            ui.weak(match settings.fit {
                Fit::Raise => "The floor sits at the highest ground, on a foundation. The terrain is untouched.",
                Fit::Flatten => "The ground is levelled, and slopes lead back to the terrain.",
            });
        }
    }
}

fn scene(ui: &mut Ui, editor: &mut Editor) {
    ui.heading("Scene");
    let terrain = editor.terrain().clone();
    form(ui, "scene", |ui| {
        fact(ui, "Terrain", format!("{:.0} x {:.0} m", terrain.extent().size().x, terrain.extent().size().y));
        fact(ui, "Cell size", format!("{:.2} m", terrain.grid.cell_m.max_element()));
        fact(ui, "Coordinates", terrain.crs.map_or("local".into(), String::from));
        fact(ui, "Objects", editor.scene().len().to_string());
    });
    section(ui, "Earthworks");
    let mut earthworks = editor.scene().earthworks;
    form(ui, "earthworks", |ui| {
        number(ui, "Cut slope", &mut earthworks.cut_slope, Earthworks::SLOPES, " : 1");
        number(ui, "Fill slope", &mut earthworks.fill_slope, Earthworks::SLOPES, " : 1");
        number(ui, "Reach", &mut earthworks.reach, Earthworks::REACHES_M, " m");
        flag(ui, "Walls", &mut earthworks.walls, "Retaining walls instead of slopes");
    });
    ui.weak("A slope is metres across for each metre up.");
    if earthworks != editor.scene().earthworks {
        editor.stage("Change earthworks", |scene| scene.earthworks = earthworks);
    }
    section(ui, "Display");
    form(ui, "display", |ui| number(ui, "Detail error", &mut editor.max_error_px, 0.5..=32.0, " px"));
}

fn section(ui: &mut Ui, title: &str) {
    ui.separator();
    ui.strong(title);
}

fn several(ui: &mut Ui, editor: &mut Editor) {
    let ids = editor.selected.features.clone();
    ui.heading(format!("{} objects", ids.len()));
    let mut fits = ids.iter().filter_map(|&id| {
        if let Some(Feature::House(house)) = editor.scene().get(id) { Some(house.fit) } else { None }
    });
    let Some(first) = fits.next() else { return };
    let common = fits.all(|fit| fit == first).then_some(first);
    let mut chosen = common;
    form(ui, "several", |ui| choice(ui, "Fit of houses", &mut chosen, &FITS.map(|(fit, name)| (Some(fit), name))));
    if let Some(fit) = chosen.filter(|_| chosen != common) {
        let refit = |feature: &mut Feature| {
            if let Feature::House(house) = feature {
                house.fit = fit;
            }
        };
        editor.stage("Change fit", |scene| ids.iter().for_each(|&id| scene.change(id, refit)));
    }
}

fn feature(ui: &mut Ui, editor: &mut Editor, id: FeatureId) {
    let Some(before) = editor.scene().get(id) else { return };
    let (mut after, ground, defaults) = (before.clone(), &editor.frame().shown.ground, editor.scene().earthworks);
    let area = || format!("{:.0} m²", Outline::from_rings(before.rings()).0.area());
    ui.heading(format!("{} {id}", widgets::sentence(&before.noun())));
    match &mut after {
        Feature::House(house) => {
            form(ui, "house", |ui| {
                widgets::text(ui, "Name", &mut house.name);
                choice(ui, "Fit", &mut house.fit, &FITS);
                number(ui, "Height", &mut house.height, House::HEIGHTS_M, " m");
                if let Some(stance) = ground.surfaces.building(id).map(|building| ground.stance(building)) {
                    match house.fit {
                        Fit::Raise => fact(ui, "Floor level", format!("{:.2} m", stance.base)),
                        Fit::Flatten => {
                            optional_number(ui, "Floor level", &mut house.base, stance.base, Feature::LEVELS_M, " m")
                        }
                    }
                    fact(ui, "Foundation", format!("{:.2} m", stance.base - stance.foundation));
                }
                fact(ui, "Footprint", area());
            });
            if house.fit == Fit::Flatten {
                overrides(ui, &mut house.earthworks, defaults);
            }
        }
        Feature::Area(terrace) => {
            let level = ground.surfaces.terrace(id).map_or(0.0, |(_, level)| *level);
            form(ui, "area", |ui| {
                widgets::text(ui, "Name", &mut terrace.name);
                optional_number(ui, "Level", &mut terrace.base, level, Feature::LEVELS_M, " m");
                fact(ui, "Size", area());
            });
            overrides(ui, &mut terrace.earthworks, defaults);
        }
        Feature::Road(road) => {
            road_form(ui, road, ground, id);
            if let Some((point, at)) = editor.selected.point.zip(editor.selected_point()) {
                road_point(ui, road, point, at.z);
            }
            overrides(ui, &mut road.earthworks, defaults);
        }
    }
    ground
        .surfaces
        .problems_of(id)
        .take(5)
        .for_each(|problem| _ = ui.colored_label(ui.visuals().warn_fg_color, widgets::sentence(&problem.trouble)));
    if after != *before {
        editor.stage(format!("Change {}", after.noun()), |scene| scene.put(id, after));
    }
}

fn road_standards(ui: &mut Ui, road: &mut Road) {
    widgets::row(ui, "Class", |ui, label| {
        let menu = egui::ComboBox::from_id_salt("class").selected_text(format!("{:?}", road.class));
        let options = |ui: &mut Ui| {
            RoadClass::ALL
                .into_iter()
                .for_each(|class| _ = ui.selectable_value(&mut road.class, class, format!("{class:?}")))
        };
        menu.show_ui(ui, options).response.labelled_by(label);
    });
    let (width, grade, smoothing) = road.class.standards();
    choice(ui, "Line", &mut road.curved, &[(false, "Straight"), (true, "Curved")]);
    optional_number(ui, "Width", &mut road.width, width, Road::WIDTHS_M, " m");
    optional_number(ui, "Grade limit", &mut road.max_grade, grade, Road::GRADES_PERCENT, " %");
    optional_number(ui, "Smoothing", &mut road.smoothing, smoothing, Road::SMOOTHINGS_M, " m");
    flag(ui, "Existing", &mut road.existing, "The DEM already holds this road: it lies on the ground as it is");
}

fn road_form(ui: &mut Ui, road: &mut Road, ground: &Ground, id: FeatureId) {
    form(ui, "road", |ui| {
        widgets::text(ui, "Name", &mut road.name);
        road_standards(ui, road);
        let spans = road.points.split_last_mut().map_or(&mut [][..], |(_, spans)| spans);
        let mut common =
            spans.first().map(|point| point.onward).filter(|&first| spans.iter().all(|point| point.onward == first));
        choice(ui, "Whole road", &mut common, &STRUCTURES);
        spans.iter_mut().for_each(|point| point.onward = common.unwrap_or(point.onward));
        if common != Some(Structure::Ground) {
            widgets::row(ui, "Layer", |ui, label| {
                _ = ui.add(egui::DragValue::new(&mut road.layer).speed(0.05)).labelled_by(label)
            });
        }
        fact(
            ui,
            "Length",
            format!("{:.0} m", ground.surfaces.centrelines(id).fold(0.0, |sum, line| sum + line.length_m())),
        );
    });
}

fn road_point(ui: &mut Ui, road: &mut Road, index: usize, height: f64) {
    section(ui, &format!("Point {} of {}", index + 1, road.points.len()));
    let is_last = index + 1 == road.points.len();
    let Some(point) = road.points.get_mut(index) else { return };
    form(ui, "point", |ui| {
        optional_number(ui, "Pinned height", &mut point.pin, height, Feature::LEVELS_M, " m");
        if !is_last {
            choice(
                ui,
                "To next point",
                &mut point.onward,
                &STRUCTURES.map(|(structure, name)| (structure.unwrap_or_default(), name)),
            );
        }
    });
}

fn overrides(ui: &mut Ui, own: &mut Overrides, defaults: Earthworks) {
    section(ui, "Earthworks");
    form(ui, "overrides", |ui| {
        optional_number(ui, "Cut slope", &mut own.cut_slope, defaults.cut_slope, Earthworks::SLOPES, " : 1");
        optional_number(ui, "Fill slope", &mut own.fill_slope, defaults.fill_slope, Earthworks::SLOPES, " : 1");
        optional_number(ui, "Reach", &mut own.reach, defaults.reach, Earthworks::REACHES_M, " m");
        choice(ui, "Edges", &mut own.walls, &[(None, "Auto"), (Some(false), "Slopes"), (Some(true), "Walls")]);
    });
}
