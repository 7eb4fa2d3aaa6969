//! The left panel: layers and objects, the history, and saved viewpoints.

use eframe::egui::{self, Ui};

use super::widgets;
use crate::editor::Editor;
use crate::scene::{Feature, FeatureId, Scene};

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Objects,
    History,
    Views,
}

#[derive(Default)]
pub struct Outliner {
    tab: Tab,
    query: String,
    /// The scene and the query that `rows` are for.
    listed: Option<(Scene, String)>,
    rows: Vec<FeatureId>,
}

/// A row of a list that is as wide as the panel.
fn list_row(ui: &mut Ui, is_selected: bool, text: impl Into<egui::WidgetText>) -> egui::Response {
    ui.with_layout(egui::Layout::top_down_justified(egui::Align::Min), |ui| {
        ui.add(egui::Button::selectable(is_selected, text.into()).truncate())
    })
    .inner
}

fn list(ui: &mut Ui, name: &str, count: usize, mut row: impl FnMut(&mut Ui, usize)) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let area = egui::ScrollArea::vertical().id_salt(name).auto_shrink(false);
    area.show_rows(ui, ui.spacing().interact_size.y, count, |ui, range| range.for_each(|index| row(ui, index)));
}

impl Outliner {
    pub fn show(&mut self, ui: &mut Ui, editor: &mut Editor) {
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            [(Tab::Objects, "Objects"), (Tab::History, "History"), (Tab::Views, "Views")]
                .map(|(tab, name)| ui.selectable_value(&mut self.tab, tab, name))
        });
        ui.separator();
        match self.tab {
            Tab::Objects => self.objects(ui, editor),
            Tab::History => history(ui, editor),
            Tab::Views => viewpoints(ui, editor),
        }
    }

    /// Only a new query reads every feature; an edit reads those that it changed.
    fn update_rows(&mut self, scene: &Scene) {
        let query = self.query.trim().to_lowercase();
        let matches = |id: FeatureId| {
            scene
                .get(id)
                .is_some_and(|feature| query.is_empty() || widgets::title(id, feature).to_lowercase().contains(&query))
        };
        match self
            .listed
            .take()
            .filter(|(_, old)| *old == query)
            .map(|(old, _)| scene.differences(&old))
            .filter(|changed| changed.len() < 1000)
        {
            None => self.rows = scene.features().into_iter().map(|(id, _)| id).filter(|&id| matches(id)).collect(),
            Some(changed) => changed.into_iter().for_each(|id| match (self.rows.binary_search(&id), matches(id)) {
                (Ok(index), false) => _ = self.rows.remove(index),
                (Err(index), true) => self.rows.insert(index, id),
                _ => {}
            }),
        }
        self.listed = Some((scene.clone(), query));
    }

    fn objects(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let before = editor.layers;
        egui::Grid::new("layers").min_col_width(20.0).spacing([6.0, 2.0]).show(ui, |ui| {
            for (layer, noun) in editor.layers.iter_mut().zip(Feature::NOUNS) {
                let mut is_shown = !layer.is_hidden;
                ui.checkbox(&mut is_shown, format!("{}s", widgets::sentence(&noun))).on_hover_text("Show this layer");
                layer.is_hidden = !is_shown;
                let lock =
                    ui.toggle_value(&mut layer.is_locked, "Lock").on_hover_text("A locked layer cannot be selected");
                lock.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Lock {noun}s")));
                ui.end_row();
            }
        });
        if editor.layers != before && !editor.selected.features.is_empty() {
            editor.select(editor.selected.features.clone());
        }
        ui.separator();
        let search =
            ui.add(egui::TextEdit::singleline(&mut self.query).hint_text("Search").desired_width(f32::INFINITY));
        search.widget_info(|| egui::WidgetInfo::labeled(egui::Role::TextInput, true, "Search objects"));
        self.update_rows(editor.history().scene());
        list(ui, "objects", self.rows.len(), |ui, index| {
            let id = self.rows[index];
            let (Some(feature), is_selected) = (editor.scene().get(id), editor.selected.features.contains(&id)) else {
                return;
            };
            let (bounds, is_free) = (feature.bounds(), editor.layers[feature.layer()] == Default::default());
            let row = ui
                .add_enabled_ui(is_free, |ui| list_row(ui, is_selected, widgets::title(id, feature)))
                .inner
                .on_disabled_hover_text("Its layer is hidden or locked");
            if row.clicked() {
                let others = editor
                    .selected
                    .features
                    .iter()
                    .copied()
                    .filter(|&other| other != id && ui.input(|input| input.modifiers.any()));
                let toggles_off = is_selected && ui.input(|input| input.modifiers.any());
                editor.select(others.chain((!toggles_off).then_some(id)).collect());
            }
            if row.on_hover_text("Double-click to fly there").double_clicked() {
                editor.frame_rect(bounds);
            }
        });
    }
}

fn history(ui: &mut Ui, editor: &mut Editor) {
    let ((names, done), mut chosen) = (editor.history().steps(), None);
    let names: Vec<&str> = ["Opened"].into_iter().chain(names).collect();
    list(ui, "history", names.len(), |ui, index| {
        let (step, text) = (names.len() - 1 - index, egui::RichText::new(names[names.len() - 1 - index]));
        if list_row(ui, step == done, if step > done { text.weak() } else { text }).clicked() {
            chosen = Some(step);
        }
    });
    chosen.into_iter().for_each(|step| editor.go_to_step(step));
}

fn viewpoints(ui: &mut Ui, editor: &mut Editor) {
    let mut viewpoints = editor.scene().viewpoints.clone();
    if ui.button("Save This View").clicked() {
        viewpoints.push(editor.camera.viewpoint(format!("View {}", viewpoints.len() + 1)));
    }
    egui::ScrollArea::vertical().id_salt("viewpoints").show(ui, |ui| {
        viewpoints.retain_mut(|viewpoint| {
            let row = ui.horizontal(|ui| {
                if ui.button("Go").clicked() {
                    editor.camera.go_to(viewpoint);
                }
                ui.add(egui::TextEdit::singleline(&mut viewpoint.name).desired_width(88.0));
                !ui.button("×").on_hover_text("Forget this view").clicked()
            });
            row.inner
        });
    });
    if viewpoints != editor.scene().viewpoints {
        editor.stage("Change viewpoints", |scene| scene.viewpoints = viewpoints);
    }
}
