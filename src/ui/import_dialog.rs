//! Asks how to read a file of roads and buildings.

use eframe::egui::Ui;

use super::path_dialog::Purpose;
use super::widgets::{self, Answer};
use crate::Result;
use crate::formats::ImportOptions;
use crate::scene::{Fit, HeightUnit};
use crate::terrain::Crs;

pub const HEIGHT_UNITS: [(Option<HeightUnit>, &str); 3] =
    [(Some(HeightUnit::Metre), "m"), (Some(HeightUnit::Foot), "ft"), (Some(HeightUnit::SurveyFoot), "US ft")];

#[derive(Default)]
pub struct ImportDialog {
    options: ImportOptions,
    width: String,
    height: String,
    crs: String,
}

/// A field that may be left empty.
pub fn typed_crs(text: &str) -> Result<Option<Crs>> {
    Some(text).filter(|text| !text.trim().is_empty()).map(str::parse).transpose()
}

impl ImportDialog {
    pub fn new(fit: Fit) -> Self {
        Self { options: ImportOptions { fit, ..ImportOptions::default() }, ..Self::default() }
    }

    pub fn show(&mut self, ui: &mut Ui) -> Answer<Purpose> {
        let options = &mut self.options;
        ui.heading("Import GeoJSON, a Shapefile or OpenStreetMap");
        widgets::form(ui, "import", |ui| {
            widgets::choice(ui, "Buildings", &mut options.fit, &widgets::FITS);
            widgets::flag(ui, "Paths", &mut options.paths, "Take OpenStreetMap's footways, cycleways and steps too");
            widgets::flag(
                ui,
                "Reference only",
                &mut options.as_guides,
                "Take lines and parcels as outlines to snap to, and build nothing",
            );
            widgets::text(ui, "Width attribute", &mut self.width);
            widgets::text(ui, "Height attribute", &mut self.height);
            let mut unit = options.attribute_unit.or(Some(HeightUnit::Metre));
            if widgets::choice(ui, "Their unit", &mut unit, &HEIGHT_UNITS) {
                options.attribute_unit = unit;
            }
            widgets::text(ui, "EPSG code", &mut self.crs);
        });
        let crs = typed_crs(&self.crs);
        match &crs {
            Ok(_) => ui.weak("Left empty, the attributes are \"width\" and \"height\". The code is for a file that names no coordinate system."),
            Err(error) => ui.colored_label(ui.visuals().warn_fg_color, widgets::sentence(error)),
        };
        let [width_attribute, height_attribute] =
            [&self.width, &self.height].map(|name| Some(name.trim().to_owned()).filter(|name| !name.is_empty()));
        widgets::buttons(ui, "Choose File…", crs.is_ok()).map(|()| {
            Purpose::Import(ImportOptions {
                width_attribute,
                height_attribute,
                source_crs: crs.unwrap_or_default(),
                ..options.clone()
            })
        })
    }
}
