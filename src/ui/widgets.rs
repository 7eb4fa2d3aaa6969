//! The rows and buttons that forms are made of.

use std::ops::RangeInclusive;

use eframe::egui::{self, Ui};

use crate::editor::Units;
use crate::scene::{Colour, Feature, FeatureId, Fit, Structure};

/// What a dialog says after a frame.
pub enum Answer<T> {
    Open,
    Yes(T),
    No,
}

impl<T> Answer<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Answer<U> {
        match self {
            Self::Open => Answer::Open,
            Self::Yes(value) => Answer::Yes(change(value)),
            Self::No => Answer::No,
        }
    }
}

/// A row of buttons at the right, added from right to left.
pub fn button_row<T>(ui: &mut Ui, add: impl FnOnce(&mut Ui) -> T) -> T {
    ui.add_space(6.0);
    ui.horizontal(|ui| ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), add).inner).inner
}

pub fn buttons(ui: &mut Ui, verb: &str, is_ready: bool) -> Answer<()> {
    button_row(ui, |ui| {
        match (ui.add_enabled(is_ready, egui::Button::new(verb)).clicked(), ui.button("Cancel").clicked()) {
            (true, _) => Answer::Yes(()),
            (_, true) => Answer::No,
            _ => Answer::Open,
        }
    })
}

/// Two columns: labels and their values.
pub fn form(ui: &mut Ui, name: &str, rows: impl FnOnce(&mut Ui)) {
    egui::Grid::new(name).num_columns(2).min_col_width(92.0).spacing([6.0, 6.0]).show(ui, rows);
}

pub fn row(ui: &mut Ui, label: &str, add: impl FnOnce(&mut Ui, egui::Id)) {
    let label = ui.label(label).id;
    ui.horizontal(|ui| add(ui, label));
    ui.end_row();
}

pub fn fact(ui: &mut Ui, label: &str, value: String) {
    row(ui, label, |ui, _| _ = ui.label(value));
}

pub fn text(ui: &mut Ui, label: &str, value: &mut String) {
    row(ui, label, |ui, label| _ = ui.add(egui::TextEdit::singleline(value).desired_width(140.0)).labelled_by(label));
}

pub fn flag(ui: &mut Ui, label: &str, value: &mut bool, help: &str) {
    row(ui, label, |ui, label| _ = ui.checkbox(value, "").labelled_by(label).on_hover_text(help));
}

fn drag(ui: &mut Ui, label: egui::Id, value: &mut f64, range: RangeInclusive<f64>, unit: &str) {
    // Lengths are shown and typed in the user's unit.
    let units = ui.data(|data| data.get_temp::<Units>(egui::Id::NULL)).unwrap_or_default();
    let (scale, unit) =
        if unit == " m" { (units.metres(), format!(" {}", units.symbol())) } else { (1.0, unit.to_owned()) };
    let mut edited = *value / scale;
    let speed = if *range.start() < 0.0 { 0.05 } else { (edited.abs() * 0.01).max(0.01) };
    let parse = |text: &str| {
        text.trim()
            .trim_end_matches(unit.trim())
            .trim()
            .replace(',', ".")
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
    };
    let field = egui::DragValue::new(&mut edited).speed(speed).max_decimals(2).suffix(&unit).custom_parser(parse);
    if ui.add(field.update_while_editing(false)).labelled_by(label).changed() {
        *value = (edited * scale).clamp(*range.start(), *range.end());
    }
}

pub fn number(ui: &mut Ui, label: &str, value: &mut f64, range: RangeInclusive<f64>, unit: &str) {
    row(ui, label, |ui, label| drag(ui, label, value, range, unit));
}

/// A number that follows `default` until it is changed, and can be reset to it.
pub fn optional_number(
    ui: &mut Ui,
    label: &str,
    value: &mut Option<f64>,
    default: f64,
    range: RangeInclusive<f64>,
    unit: &str,
) {
    row(ui, label, |ui, label| {
        let mut shown = value.unwrap_or(default);
        drag(ui, label, &mut shown, range, unit);
        if shown != value.unwrap_or(default) {
            *value = Some(shown);
        }
        reset_button(ui, value);
    });
}

/// Returns whether an option was clicked, even the one that was chosen already.
pub fn choice<T: PartialEq + Copy>(ui: &mut Ui, label: &str, value: &mut T, options: &[(T, &str)]) -> bool {
    let mut is_clicked = false;
    row(ui, label, |ui, _| {
        ui.spacing_mut().button_padding.x = 4.0;
        ui.spacing_mut().item_spacing.x = 2.0;
        options.iter().for_each(|&(option, name)| is_clicked |= ui.selectable_value(value, option, name).clicked());
    });
    is_clicked
}

/// A choice among too many to show in a row.
pub fn menu<T: PartialEq + Copy>(ui: &mut Ui, label: &str, value: &mut T, options: &[T], name: impl Fn(T) -> String) {
    row(ui, label, |ui, id| {
        let menu = egui::ComboBox::from_id_salt(label).selected_text(name(*value));
        menu.show_ui(ui, |ui| options.iter().for_each(|&option| _ = ui.selectable_value(value, option, name(option))))
            .response
            .labelled_by(id);
    });
}

/// One of some options, or else none, which leaves the choice to the program.
pub fn optional_menu<T: PartialEq + Copy + std::fmt::Debug>(
    ui: &mut Ui,
    label: &str,
    value: &mut Option<T>,
    options: &[T],
) {
    let options: Vec<Option<T>> = [None].into_iter().chain(options.iter().copied().map(Some)).collect();
    menu(ui, label, value, &options, |option| option.map_or("Auto".into(), |option| format!("{option:?}")));
}

pub fn optional_colour(ui: &mut Ui, label: &str, value: &mut Option<Colour>) {
    row(ui, label, |ui, label| {
        let mut shown = value.unwrap_or([200; 3]);
        if ui.color_edit_button_srgb(&mut shown).labelled_by(label).changed() {
            *value = Some(shown);
        }
        reset_button(ui, value);
    });
}

fn reset_button<T>(ui: &mut Ui, value: &mut Option<T>) {
    if value.is_none() {
        ui.weak("auto");
    } else if ui.small_button("Reset").clicked() {
        *value = None;
    }
}

pub const FITS: [(Fit, &str); 2] = [(Fit::Raise, "Raise"), (Fit::Flatten, "Flatten")];

/// Starts with a capital.
pub fn sentence(text: &impl std::fmt::Display) -> String {
    let text = text.to_string();
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

pub const STRUCTURES: [(Structure, &str); 3] =
    [(Structure::Ground, "Ground"), (Structure::Bridge, "Bridge"), (Structure::Tunnel, "Tunnel")];

/// Sets the unit in which every later field shows a length.
pub fn use_units(context: &egui::Context, units: Units) {
    context.data_mut(|data| data.insert_temp(egui::Id::NULL, units));
}

pub fn section(ui: &mut Ui, title: &str) {
    ui.separator();
    ui.strong(title);
}

pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// How lists name a feature.
pub fn title(id: FeatureId, feature: &Feature) -> String {
    format!("{} {id} {}", sentence(&feature.noun()), feature.name()).trim_end().to_owned()
}
