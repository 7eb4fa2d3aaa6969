//! The settings of the route finder and of the tools that set out houses.

use eframe::egui::{self, Ui};

use super::feature_forms::road_limits;
use super::palette::Palette;
use super::widgets::{self, choice, fact, flag, form, number, section};
use crate::design::Sides;
use crate::editor::{Editor, Input, ToolKind};

pub fn route(ui: &mut Ui, editor: &mut Editor) {
    let (is_rerouting, settings) = (editor.is_rerouting(), &mut editor.settings);
    ui.heading(if is_rerouting { "Reroute" } else { "Find a route" });
    form(ui, "route tool", |ui| {
        if is_rerouting {
            return fact(ui, "Limits", "the road's own".into());
        }
        road_limits(ui, &mut settings.road);
        fact(ui, "Tightest bend", settings.units.length(settings.road.class.turning_radius_m()));
    });
    ui.horizontal(|ui| {
        ui.label("Short");
        let slider = ui.add(egui::Slider::new(&mut settings.thrift, 0.0..=1.0).show_value(false));
        slider.labelled_by(ui.label("Little earthwork").id);
    });
    outcome(ui, editor);
}

pub fn lots(ui: &mut Ui, editor: &mut Editor, palette: &mut Palette) {
    let is_area = editor.tool() == ToolKind::Fill;
    ui.heading(if is_area { "Fill an area" } else { "Houses along streets" });
    let rules = &mut editor.settings.lots;
    form(ui, "lots tool", |ui| {
        if is_area {
            flag(ui, "Terraces", &mut rules.terraces, "Stand the rows on stepped pads with retaining walls");
        } else {
            choice(
                ui,
                "Side",
                &mut rules.sides,
                &[(Sides::Both, "Both"), (Sides::Left, "Left"), (Sides::Right, "Right")],
            );
            flag(ui, "Driveways", &mut rules.driveways, "Give each house a driveway, where its grade allows");
        }
        number(ui, "Setback", &mut rules.setback_m, 0.5..=100.0, " m");
        number(ui, "Spacing", &mut rules.spacing_m, 0.1..=200.0, " m");
        number(ui, "Flatten below", &mut rules.flatten_below, 0.0..=200.0, " %");
        number(ui, "Steepest ground", &mut rules.steepest, 0.0..=200.0, " %");
        widgets::row(ui, "Mix", |ui, _| rules.seed += u32::from(ui.button("Shuffle").clicked()));
    });
    outcome(ui, editor);
    section(ui, "House types");
    if let Some(kind) = palette.show(ui, editor, |kind| editor.settings.lots.types.contains(kind)) {
        let types = &mut editor.settings.lots.types;
        match types.iter().position(|known| *known == kind) {
            Some(index) => _ = types.remove(index),
            None => types.push(kind),
        }
    }
}

fn outcome(ui: &mut Ui, editor: &mut Editor) {
    ui.separator();
    ui.horizontal(|ui| {
        if ui
            .add_enabled(matches!(editor.proposal(), Some(Ok(_))), egui::Button::new("Build"))
            .on_hover_text("Enter")
            .clicked()
        {
            editor.input(Input::Confirm);
        }
        if editor.is_planning() {
            ui.weak("Working…");
        }
    });
    match editor.proposal() {
        Some(Ok(proposal)) => _ = ui.label(&proposal.summary),
        Some(Err(error)) => _ = ui.colored_label(ui.visuals().warn_fg_color, widgets::sentence(error)),
        None => {}
    }
}
