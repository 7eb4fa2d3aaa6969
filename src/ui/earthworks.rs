//! Cut, fill and walls in the inspector, measured in the background.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use eframe::egui::{self, Ui};

use super::App;
use super::commands::Command;
use super::path_dialog::{FileRequest, Purpose};
use super::widgets::{fact, form};
use crate::design::{self, FitCost};
use crate::editor::{Editor, Units};
use crate::ground::{Ledger, Volumes};
use crate::project::Latest;
use crate::scene::{FeatureId, Scene};

/// With both fits, if it is one house.
type SelectionFigures = (Volumes, Option<[FitCost; 2]>);

#[derive(Default)]
pub struct Earthworks {
    ledger: Arc<Mutex<Ledger>>,
    of_scene: Latest<Scene, Volumes>,
    of_selection: Latest<(Scene, Vec<FeatureId>), SelectionFigures>,
    /// Whether figures that are on show are out of date.
    pub is_measuring: bool,
}

fn figures(ui: &mut Ui, volumes: Option<Volumes>, is_stale: bool, units: Units) {
    let text = |format: &dyn Fn(Volumes) -> String| volumes.map_or("measuring…".into(), format);
    ui.add_enabled_ui(!is_stale, |ui| {
        form(ui, "volumes", |ui| {
            fact(ui, "Cut", text(&|volumes| units.volume(volumes.cut_m3)));
            fact(ui, "Fill", text(&|volumes| units.volume(volumes.fill_m3)));
            fact(ui, "Retaining walls", text(&|volumes| units.area(volumes.wall_m2)));
        })
    });
}

impl Earthworks {
    pub fn show_scene(&mut self, ui: &mut Ui, editor: &Editor) -> Option<Command> {
        let ((scene, built), ledger) = (editor.with_all_layers(&editor.frame().shown), self.ledger.clone());
        self.of_scene.ask(scene, &editor.waker(), move |scene, progress| {
            let mut ledger = ledger.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
            Ok(ledger.update(&built.or_rebuilt(&scene).ground, false, progress)?.into_values().sum())
        });
        self.is_measuring = self.of_scene.is_working();
        figures(
            ui,
            self.of_scene.answer().and_then(|answer| answer.as_ref().ok().copied()),
            self.is_measuring,
            editor.settings.units,
        );
        ui.button(Command::ExportTable.label()).clicked().then_some(Command::ExportTable)
    }

    pub fn show_selection(&mut self, ui: &mut Ui, editor: &Editor) -> Option<Command> {
        let ((scene, built), ids, units) =
            (editor.with_all_layers(&editor.frame().shown), &editor.selected.features, editor.settings.units);
        // A drag needs every core, so it is measured when it ends.
        if !editor.is_mid_gesture() {
            self.of_selection.ask((scene, ids.clone()), &editor.waker(), move |(scene, ids), progress| {
                let built = built.or_rebuilt(&scene);
                let fits =
                    if let [id] = ids[..] { design::both_fits(&scene, &built.ground, id, progress)? } else { None };
                Ok((design::earth_moved_by(&scene, &built.ground, &ids, progress)?, fits))
            });
            self.is_measuring = self.of_selection.is_working();
        }
        let (answer, is_stale) = (
            self.of_selection.answer().and_then(|answer| answer.as_ref().ok()),
            self.is_measuring || editor.is_mid_gesture(),
        );
        match answer {
            Some((_, Some(fits))) => _ = ui.add_enabled_ui(!is_stale, |ui| compare(ui, fits, units)),
            _ => figures(ui, answer.map(|(volumes, _)| *volumes), is_stale, units),
        }
        let button = || egui::Button::new(Command::Balance.label());
        let help = "Set the level so that cut equals fill, slopes included";
        (!editor.selected_pads().is_empty() && ui.add(button()).on_hover_text(help).clicked())
            .then_some(Command::Balance)
    }
}

fn compare(ui: &mut Ui, fits: &[FitCost; 2], units: Units) {
    egui::Grid::new("fits").min_col_width(76.0).striped(true).show(ui, |ui| {
        ["", "Raised", "Flattened"].into_iter().for_each(|title| _ = ui.strong(title));
        let mut row = |label: &str, text: &dyn Fn(&FitCost) -> String| {
            ui.end_row();
            [label.into(), text(&fits[0]), text(&fits[1])].into_iter().for_each(|cell| _ = ui.label(cell));
        };
        row("Floor", &|fit| units.length(fit.floor_m));
        row("Foundation", &|fit| units.length(fit.foundation_m));
        row("Cut", &|fit| units.volume(fit.volumes.cut_m3));
        row("Fill", &|fit| units.volume(fit.volumes.fill_m3));
        row("Walls", &|fit| units.area(fit.volumes.wall_m2));
    });
}

impl App {
    pub(super) fn balance(&mut self) {
        let Some(editor) = &mut self.editor else { return };
        editor.commit_staged();
        let (scene, settled, pads) = (editor.scene().clone(), editor.frame().settled.clone(), editor.selected_pads());
        self.start(
            move |progress| design::balance(&scene, &settled.or_rebuilt(&scene).ground, &pads, progress),
            |app, scene| app.commit("Balance", scene),
        );
    }

    pub(super) fn choose_table(&mut self) {
        let then = |app: &mut App, path: PathBuf| {
            let Some(editor) = &app.editor else { return };
            let (scene, settled) = (editor.scene().clone(), editor.frame().settled.clone());
            app.start(
                move |progress| settled.or_rebuilt(&scene).export(&[path], Default::default(), progress),
                |app, exported| app.tell("Exported", exported.lines.join("\n")),
            );
        };
        self.choose_path(Purpose::Other(FileRequest {
            title: "Export the earthworks table",
            extensions: &["csv"],
            writes: true,
            then,
        }));
    }
}
