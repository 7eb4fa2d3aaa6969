//! One table of commands, which feeds the menus, the toolbar, the shortcuts, the palette and the help sheet.

use eframe::egui::{self, Key, KeyboardShortcut, Modifiers};

use super::dialogs::Dialog;
use super::look::Slot;
use super::opening::{Action, Opening};
use super::path_dialog::Purpose;
use super::{App, guide_dialogs, icons};
use crate::editor::{Input, Mount, ToolKind, Units};
use crate::render::Mode;

const TURN_DEGREES: f64 = 15.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    New,
    Open,
    OpenSample(usize),
    Save,
    SaveAs,
    Import,
    Export,
    ExportAgain,
    ReplaceTerrain,
    Quit,
    Undo,
    Redo,
    Delete,
    SelectAll,
    TurnLeft,
    TurnRight,
    Tool(ToolKind),
    View(Mode),
    Top,
    Frame,
    Freeze,
    Statistics,
    StartScreen,
    Pack,
    Relocate,
    Copy,
    Paste,
    Duplicate,
    Split,
    Join,
    Extend,
    Walk,
    LightTheme,
    Feet,
    Palette,
    Help,
    Picture(Slot),
    AddModel,
    Screenshot,
    Balance,
    ExportTable,
}

use Command::*;

pub const FILE_COMMANDS: &[&[Command]] = &[
    &[New, Open, StartScreen],
    &[OpenSample(0), OpenSample(1), OpenSample(2)],
    &[Save, SaveAs, Pack, Relocate, ReplaceTerrain],
    &[Import, AddModel, Picture(Slot::Photo)],
    &[Export, ExportAgain, ExportTable, Screenshot],
    &[Quit],
];

pub const MENUS: [(&str, &[&[Command]]); 4] = [
    ("File", FILE_COMMANDS),
    (
        "Edit",
        &[
            &[Undo, Redo],
            &[Copy, Paste, Duplicate, Delete, SelectAll],
            &[TurnLeft, TurnRight],
            &[Split, Join, Extend],
            &[Balance],
        ],
    ),
    (
        "View",
        &[
            &[Top, Frame, Walk],
            &[View(Mode::Shaded), View(Mode::Wireframe), View(Mode::Lod)],
            &[View(Mode::CutFill), View(Mode::Slope), View(Mode::Height), View(Mode::Natural)],
            &[Freeze, Statistics],
            &[LightTheme, Feet],
        ],
    ),
    ("Help", &[&[Palette, Help]]),
];

/// The tools, each with its tooltip.
pub const TOOLBAR: [(ToolKind, &str); 11] = [
    (ToolKind::Select, "Select, move and reshape"),
    (ToolKind::House, "Place a house with one click"),
    (ToolKind::Footprint, "Draw a house of any shape"),
    (ToolKind::Area, "Level the ground for a neighbourhood"),
    (ToolKind::Road, "Draw a road"),
    (ToolKind::Route, "Find a road that keeps to its grade limit"),
    (ToolKind::Streets, "Line roads with houses"),
    (ToolKind::Fill, "Fill an area with houses"),
    (ToolKind::Wood, "Scatter trees over an area"),
    (ToolKind::Sculpt, "Raise, lower, smooth or level the terrain"),
    (ToolKind::Measure, "Measure a line, and plot the ground along it"),
];

impl Command {
    pub fn all() -> impl Iterator<Item = Self> {
        TOOLBAR.into_iter().map(|(kind, _)| Tool(kind)).chain(MENUS.into_iter().flat_map(|(_, groups)| groups.concat()))
    }

    pub fn shortcut_text(self, context: &egui::Context) -> String {
        self.shortcut().map_or(String::new(), |shortcut| context.format_shortcut(&shortcut))
    }

    fn entry(self) -> (&'static str, Option<(Modifiers, Key)>) {
        let (plain, shift, control) = (Modifiers::NONE, Modifiers::SHIFT, Modifiers::COMMAND);
        match self {
            New => ("New Scene…", Some((control, Key::N))),
            Open => ("Open…", Some((control, Key::O))),
            OpenSample(index) => (crate::project::SAMPLES[index].0, None),
            ExportAgain => ("Export Again", Some((control | shift, Key::E))),
            ReplaceTerrain => ("Replace Terrain…", None),
            Save => ("Save", Some((control, Key::S))),
            SaveAs => ("Save As…", Some((control | shift, Key::S))),
            Import => ("Import…", Some((control, Key::I))),
            Export => ("Export…", Some((control, Key::E))),
            Quit => ("Quit", Some((control, Key::Q))),
            Undo => ("Undo", Some((control, Key::Z))),
            Redo => ("Redo", Some((control | shift, Key::Z))),
            Delete => ("Delete", Some((plain, Key::Delete))),
            SelectAll => ("Select All", Some((control, Key::A))),
            TurnLeft => ("Turn Left", Some((plain, Key::R))),
            TurnRight => ("Turn Right", Some((shift, Key::R))),
            Tool(ToolKind::Select) => ("Select", Some((plain, Key::V))),
            Tool(ToolKind::House) => ("House", Some((plain, Key::H))),
            Tool(ToolKind::Footprint) => ("Footprint", Some((plain, Key::P))),
            Tool(ToolKind::Area) => ("Area", Some((plain, Key::G))),
            Tool(ToolKind::Road) => ("Road", Some((plain, Key::L))),
            View(Mode::Shaded) => ("Shaded", Some((plain, Key::F5))),
            View(Mode::Wireframe) => ("Wireframe", Some((plain, Key::F6))),
            View(Mode::Lod) => ("Level of Detail", Some((plain, Key::F7))),
            View(Mode::CutFill) => ("Cut and Fill", Some((plain, Key::F8))),
            View(Mode::Slope) => ("Slope", Some((plain, Key::F9))),
            Tool(ToolKind::Sculpt) => ("Sculpt", Some((plain, Key::B))),
            Tool(ToolKind::Measure) => ("Measure", Some((plain, Key::M))),
            View(Mode::Height) => ("Height and Contours", Some((plain, Key::F10))),
            View(Mode::Natural) => ("Natural Ground", Some((plain, Key::F11))),
            Tool(ToolKind::Wood) => ("Trees", Some((plain, Key::Y))),
            Picture(Slot::Photo) => ("Drape a Photo…", None),
            Picture(_) => ("Choose a Texture…", None),
            AddModel => ("Add a Model…", None),
            Screenshot => ("Save a Screenshot…", Some((plain, Key::F12))),
            Tool(ToolKind::Route) => ("Route", Some((plain, Key::U))),
            Tool(ToolKind::Streets) => ("Lots", Some((plain, Key::O))),
            Tool(ToolKind::Fill) => ("Fill Area", Some((plain, Key::I))),
            Balance => ("Balance", None),
            ExportTable => ("Export Earthworks…", None),
            StartScreen => ("Start Screen", None),
            Pack => ("Pack into a Folder…", None),
            Relocate => ("Locate Terrain…", None),
            Copy => ("Copy", Some((control, Key::C))),
            Paste => ("Paste", Some((control, Key::V))),
            Duplicate => ("Duplicate", Some((control, Key::D))),
            Split => ("Split Road at Point", Some((plain, Key::K))),
            Join => ("Join Two Roads", Some((plain, Key::J))),
            Extend => ("Extend Road", Some((plain, Key::X))),
            Walk => ("Walk", Some((shift, Key::F))),
            LightTheme => ("Light Theme", None),
            Feet => ("Lengths in Feet", None),
            Palette => ("Find a Command…", Some((control, Key::K))),
            Help => ("Mouse and Keys", Some((plain, Key::F1))),
            Top => ("Top View", Some((plain, Key::T))),
            Frame => ("Frame Selection", Some((plain, Key::F))),
            Freeze => ("Freeze Detail", Some((plain, Key::F4))),
            Statistics => ("Statistics", Some((plain, Key::F3))),
        }
    }

    pub fn label(self) -> &'static str {
        self.entry().0
    }

    pub fn shortcut(self) -> Option<KeyboardShortcut> {
        self.entry().1.map(|(modifiers, key)| KeyboardShortcut::new(modifiers, key))
    }
}

impl App {
    pub(super) fn is_enabled(&self, command: Command) -> bool {
        let Some(editor) = &self.editor else {
            return matches!(command, New | Open | OpenSample(_) | StartScreen | Quit | LightTheme | Palette | Help);
        };
        match command {
            Undo => editor.history().undo_name().is_some() || editor.is_mid_gesture(),
            Redo => editor.history().redo_name().is_some() && !editor.is_mid_gesture(),
            Delete | Copy | Duplicate => !editor.selected.features.is_empty(),
            ExportAgain => editor.scene().export.is_some(),
            Balance => !editor.selected_pads().is_empty(),
            Split => editor.halves().is_some(),
            Join => editor.joined().is_some(),
            Extend => editor.selected_road().is_some(),
            Relocate => !editor.scene().terrain.files().is_empty(),
            TurnLeft | TurnRight => !editor.selected.features.is_empty() || editor.tool() == ToolKind::House,
            _ => true,
        }
    }

    pub(super) fn is_on(&self, command: Command) -> bool {
        match command {
            Tool(kind) => self.editor.as_ref().is_some_and(|editor| editor.tool() == kind),
            View(mode) => self.viewport.mode == mode,
            Freeze => self.editor.as_ref().is_some_and(|editor| editor.frozen_view.is_some()),
            Statistics => self.viewport.shows_statistics,
            Top => self.editor.as_ref().is_some_and(|editor| editor.camera.is_plan()),
            Walk => self.editor.as_ref().is_some_and(|editor| editor.camera.mount == Mount::Walking),
            LightTheme => self.preferences.is_light,
            Feet => self.preferences.units == Units::Feet,
            _ => false,
        }
    }

    pub(super) fn run(&mut self, command: Command) {
        self.notice.clear();
        match (command, &mut self.editor) {
            (New, _) => self.ask_then(Action::New),
            (Open, _) => self.ask_then(Action::Open),
            (OpenSample(index), _) => self.ask_then(Action::OpenSample(index)),
            (Quit, _) => self.ask_then(Action::Quit),
            (StartScreen, _) => self.dialog = Some(Dialog::Start(self.preferences.recent.clone())),
            (Help, _) => self.dialog = Some(Dialog::Help),
            (Palette, _) => {
                let commands =
                    Command::all().filter(|&command| command != Palette && self.is_enabled(command)).collect();
                self.dialog =
                    Some(Dialog::Palette(guide_dialogs::Palette { commands, query: String::new(), chosen: 0 }));
            }
            (LightTheme, _) => self.change_preferences(|preferences| preferences.is_light ^= true),
            (Feet, _) => self.change_preferences(|preferences| {
                preferences.units = if preferences.units == Units::Feet { Units::Metres } else { Units::Feet }
            }),
            (_, None) => {}
            (ExportAgain, Some(_)) => self.export_again(),
            (ReplaceTerrain, Some(_)) => self.choose_path(Purpose::Replace),
            (Picture(slot), Some(_)) => self.choose_picture(slot),
            (AddModel, Some(_)) => self.choose_model(),
            (Screenshot, Some(_)) => self.choose_screenshot(),
            (Balance, Some(_)) => self.balance(),
            (ExportTable, Some(_)) => self.choose_table(),
            (Pack, Some(_)) => self.choose_path(Purpose::Pack),
            (Relocate, Some(editor)) => {
                let opening = Box::new(Opening::again(editor));
                self.choose_path(Purpose::Locate(opening));
            }
            (Copy, Some(editor)) => self.context.copy_text(editor.copy()),
            (Paste, Some(_)) => self.context.send_viewport_cmd(egui::ViewportCommand::RequestPaste),
            (Duplicate, Some(editor)) => editor.duplicate(),
            (Split, Some(editor)) => editor.split_road(),
            (Join, Some(editor)) => editor.join_roads(),
            (Extend, Some(editor)) => editor.extend_road(),
            (Walk, Some(editor)) if editor.camera.mount == Mount::Walking => editor.camera.mount = Mount::Free,
            (Walk, Some(editor)) => {
                self.viewport
                    .cursor
                    .or(editor.ground_under(editor.camera.size_px / 2.0))
                    .into_iter()
                    .for_each(|place| editor.camera.walk_from(place));
            }
            (Top, Some(editor)) if editor.camera.is_plan() => {
                editor.camera.orbit(editor.middle_of_view(), glam::DVec2::NEG_Y * 170.0)
            }
            (Save, Some(_)) => self.save(),
            (SaveAs, Some(_)) => self.choose_path(Purpose::Save),
            (Import, Some(editor)) => self.dialog = Some(Dialog::import(editor)),
            (Export, Some(editor)) => self.dialog = Some(Dialog::export(editor)),
            (Undo, Some(editor)) if editor.is_mid_gesture() => {
                editor.input(if matches!(editor.tool(), ToolKind::Select | ToolKind::Sculpt) {
                    Input::Cancel
                } else {
                    Input::Back
                })
            }
            (Undo, Some(editor)) => editor.undo(),
            (Redo, Some(editor)) => editor.redo(),
            (Delete, Some(editor)) => editor.delete_selected(),
            (SelectAll, Some(editor)) => editor.select(editor.scene().features().iter().map(|(id, _)| *id).collect()),
            (TurnLeft, Some(editor)) => editor.input(Input::Turn(TURN_DEGREES)),
            (TurnRight, Some(editor)) => editor.input(Input::Turn(-TURN_DEGREES)),
            (Tool(kind), Some(editor)) => editor.choose_tool(kind),
            (View(mode), Some(_)) => self.viewport.mode = mode,
            (Top, Some(editor)) => editor.camera.look_from_top(editor.middle_of_view()),
            (Frame, Some(editor)) => editor.frame_selection(),
            (Freeze, Some(editor)) => editor.frozen_view = editor.frozen_view.xor(Some(editor.camera.view())),
            (Statistics, Some(_)) => self.viewport.shows_statistics ^= true,
        }
    }

    pub(super) fn tool_button(&mut self, ui: &mut egui::Ui, kind: ToolKind, tooltip: &str) {
        let (command, icon) = (Tool(kind), icons::icon(ui.ctx(), kind));
        // A narrow window has room for the icons alone.
        let label = if ui.ctx().content_rect().width() < 1200.0 { "" } else { command.label() };
        let button = egui::Button::selectable(self.is_on(command), (icon, label)).image_tint_follows_text_color(true);
        if ui
            .add_enabled(self.is_enabled(command), button)
            .on_hover_text(format!("{tooltip} ({})", command.shortcut_text(ui.ctx())))
            .clicked()
        {
            self.run(command);
        }
    }

    pub(super) fn menu_item(&mut self, ui: &mut egui::Ui, command: Command) {
        let history = self.editor.as_ref().map(|editor| editor.history());
        let step = history.and_then(|history| match command {
            Undo => history.undo_name(),
            Redo => history.redo_name(),
            _ => None,
        });
        let label = step.map_or(command.label().into(), |step| format!("{} {}", command.label(), step.to_lowercase()));
        let button =
            egui::Button::selectable(self.is_on(command), label).shortcut_text(command.shortcut_text(ui.ctx()));
        if ui.add_enabled(self.is_enabled(command), button).clicked() {
            self.run(command);
        }
    }
}
