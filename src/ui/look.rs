//! The scene's light, water and textures, the user's own models, and screenshots.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::{self, Ui};
use glam::DVec2;

use super::App;
use super::commands::Command;
use super::dialogs::Dialog;
use super::path_dialog::{FileRequest, Purpose};
use super::widgets::{self, form, number};
use crate::Progress;
use crate::editor::{Editor, ToolKind};
use crate::formats;
use crate::lod::View;
use crate::models::{HouseType, Prop};
use crate::project::{Assets, Built};
use crate::render::{Renderer, Shot};
use crate::scene::{Feature, Look};

/// The pictures that a user can supply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Slot {
    Grass,
    Soil,
    Rock,
    Photo,
}

impl Slot {
    fn of(self, look: &mut Look) -> &mut Option<PathBuf> {
        match self {
            Self::Grass => &mut look.grass,
            Self::Soil => &mut look.soil,
            Self::Rock => &mut look.rock,
            Self::Photo => &mut look.photo,
        }
    }
}

pub fn show(ui: &mut Ui, editor: &mut Editor) -> Option<Command> {
    let (mut look, mut command) = (editor.scene().look.clone(), None);
    let heights = editor.terrain().relief(editor.terrain().layout.root()).heights;
    form(ui, "look", |ui| {
        widgets::row(ui, "Time of day", |ui, label| {
            let clock = |hour: f64, _| {
                format!("{:02}:{:02}", (hour * 60.0).round() as u32 / 60, (hour * 60.0).round() as u32 % 60)
            };
            let read = |text: &str| {
                let (hours, minutes) = text.split_once(':').unwrap_or((text, "0"));
                Some(hours.trim().parse::<f64>().ok()? + minutes.trim().parse::<f64>().ok()? / 60.0)
                    .filter(|hour| hour.is_finite())
            };
            ui.spacing_mut().slider_width = 84.0;
            let slider = egui::Slider::new(&mut look.hour, Look::HOURS).clamping(egui::SliderClamping::Edits);
            ui.add(slider.custom_formatter(clock).custom_parser(read)).labelled_by(label);
        });
        let mut has_water = look.water_level.is_some();
        widgets::flag(ui, "Water", &mut has_water, "Flood everything below one level, for a coast or a lake");
        look.water_level = has_water.then(|| {
            look.water_level.unwrap_or(if heights.low.abs() < 20.0 {
                0.5
            } else {
                (heights.low + heights.length() / 10.0).round()
            })
        });
        look.water_level.iter_mut().for_each(|level| number(ui, "Water level", level, Feature::LEVELS_M, " m"));
        number(ui, "Rock above", &mut look.rock_line, Feature::LEVELS_M, " m");
        for slot in [Slot::Photo, Slot::Grass, Slot::Soil, Slot::Rock] {
            widgets::row(ui, &format!("{slot:?}"), |ui, _| match slot.of(&mut look) {
                None => {
                    command =
                        command.or(ui.button(format!("Choose {slot:?}…")).clicked().then_some(Command::Picture(slot)))
                }
                own => {
                    let name = own
                        .iter()
                        .flat_map(|path| path.file_name())
                        .map(|name| name.to_string_lossy())
                        .collect::<String>();
                    own.take_if(|_| ui.small_button("Reset").clicked());
                    ui.add(egui::Label::new(name).truncate());
                }
            });
        }
        number(ui, "Texture size", &mut look.texture_size, Look::TEXTURE_SIZES_M, " m");
    });
    if look != editor.scene().look {
        editor.stage("Change look", |scene| scene.look = look);
    }
    command
}

/// Puts it in the palette under its file's name, and in the user's hand.
fn add_model(editor: &mut Editor, prop: &Prop, path: &Path) {
    let (stem, models) = (path.file_stem().unwrap_or_default().to_string_lossy(), &editor.scene().look.models);
    let mut names = (1..).map(|copy| if copy == 1 { stem.to_string() } else { format!("{stem} {copy}") });
    let name = names.find(|name| models.get(name).is_none_or(|known| known == path)).unwrap_or_default();
    editor.settings.house = HouseType::of_model(&name, prop);
    editor.edit("Add model", |scene| _ = scene.look.models.insert(name, path.into()));
    editor.choose_tool(ToolKind::House);
}

impl App {
    /// Loads the look's files whenever it names others.
    pub(super) fn update_assets(&mut self) {
        let Some(editor) = &mut self.editor else { return };
        if editor.assets.is_for(&editor.scene().look) {
            // The tools must not go on placing a model that the scene no longer has.
            let (settings, models) = (&mut editor.settings, &editor.assets.models);
            let is_known = |kind: &HouseType| kind.style.model.as_ref().is_none_or(|name| models.contains_key(name));
            settings.lots.types.retain(is_known);
            if !is_known(&settings.house) {
                settings.house = HouseType::built_in()[0].clone();
            }
            return self.asset_loader = Default::default();
        }
        let (terrain, waker) = (editor.terrain().clone(), editor.waker());
        self.asset_loader
            .ask(editor.scene().look.files_only(), &waker, move |look, _| Ok(Arc::new(Assets::load(&look, &terrain))));
        let warnings = match self.asset_loader.answer().filter(|_| !self.asset_loader.is_working()) {
            Some(Ok(assets)) => {
                editor.assets = assets.clone();
                assets.warnings.join("\n")
            }
            Some(Err(error)) => return self.notice = error.to_string(),
            None => return,
        };
        self.asset_loader = Default::default();
        if !warnings.is_empty() && self.queued.is_none() {
            self.queued = Some(Dialog::Message("Some files cannot be shown", warnings));
        }
    }

    pub(super) fn choose_picture(&mut self, slot: Slot) {
        let then: fn(&mut App, PathBuf) = match slot {
            Slot::Grass => |app, path| app.use_picture(Slot::Grass, path),
            Slot::Soil => |app, path| app.use_picture(Slot::Soil, path),
            Slot::Rock => |app, path| app.use_picture(Slot::Rock, path),
            Slot::Photo => |app, path| app.use_picture(Slot::Photo, path),
        };
        let title = if slot == Slot::Photo { "Drape a photo over the ground" } else { "Choose a texture that repeats" };
        self.choose_path(Purpose::Other(FileRequest {
            title,
            extensions: &formats::PICTURE_EXTENSIONS,
            writes: false,
            then,
        }));
    }

    fn use_picture(&mut self, slot: Slot, path: PathBuf) {
        let path = dunce::canonicalize(&path).unwrap_or(path);
        self.editor
            .iter_mut()
            .for_each(|editor| editor.edit("Change look", |scene| *slot.of(&mut scene.look) = Some(path.clone())));
    }

    pub(super) fn choose_model(&mut self) {
        let then = |app: &mut App, path: PathBuf| {
            let read = move |progress: &Progress| {
                progress.begin("Reading the model", 0);
                Ok((formats::read_model(&path)?.0, dunce::canonicalize(&path)?))
            };
            app.start(read, |app, (prop, path)| {
                app.editor.iter_mut().for_each(|editor| add_model(editor, &prop, &path))
            });
        };
        self.choose_path(Purpose::Other(FileRequest {
            title: "Add a model of a building",
            extensions: &formats::MODEL_EXTENSIONS,
            writes: false,
            then,
        }));
    }

    pub(super) fn choose_screenshot(&mut self) {
        let then = |app: &mut App, path: PathBuf| {
            let Some(editor) = &app.editor else { return };
            let (size_px, view) =
                (DVec2::from(app.preferences.screenshot_px).round().max(DVec2::ONE), editor.camera.view());
            let view = View { size_px, ..view.magnified(size_px.y / view.size_px.y) };
            let shot = Shot { view, style: app.viewport.style(editor), max_error_px: editor.max_error_px };
            let (built, assets, gpu): (Built, _, _) =
                (editor.frame().shown.clone(), editor.assets.clone(), app.viewport.gpu().clone());
            let draw = move |progress: &Progress| {
                let mut renderer = Renderer::new(gpu);
                renderer.use_assets(&assets);
                shot.save(&path, &built, &mut renderer, progress)?;
                Ok(format!("{}: {} x {} pixels", path.display(), size_px.x, size_px.y))
            };
            app.start(draw, |app, text| app.tell("Saved", text));
        };
        self.choose_path(Purpose::Other(FileRequest {
            title: "Save a screenshot",
            extensions: &["png"],
            writes: true,
            then,
        }));
    }
}
