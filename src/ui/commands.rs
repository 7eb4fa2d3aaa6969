//! One table of commands, which feeds the menus, the toolbar and the shortcuts.

use eframe::egui::{self, Key, KeyboardShortcut, Modifiers};

use super::App;
use super::dialogs::Dialog;
use super::files::Action;
use super::path_dialog::Purpose;
use crate::editor::{Input, Selected, ToolKind};
use crate::render::Mode;

const TURN_DEGREES: f64 = 15.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    New,
    Open,
    OpenSample,
    Save,
    SaveAs,
    Import,
    Export,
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
}

use Command::*;

pub const MENUS: [(&str, &[&[Command]]); 3] = [
    ("File", &[&[New, Open, OpenSample], &[Save, SaveAs], &[Import, Export], &[Quit]]),
    ("Edit", &[&[Undo, Redo], &[SelectAll, Delete], &[TurnLeft, TurnRight]]),
    (
        "View",
        &[
            &[Top, Frame],
            &[View(Mode::Shaded), View(Mode::Wireframe), View(Mode::Lod), View(Mode::CutFill), View(Mode::Slope)],
            &[Freeze, Statistics],
        ],
    ),
];

pub const TOOLBAR: [Command; 5] = [
    Tool(ToolKind::Select),
    Tool(ToolKind::House),
    Tool(ToolKind::Footprint),
    Tool(ToolKind::Area),
    Tool(ToolKind::Road),
];

impl Command {
    fn entry(self) -> (&'static str, Option<(Modifiers, Key)>) {
        let (plain, shift, control) = (Modifiers::NONE, Modifiers::SHIFT, Modifiers::COMMAND);
        match self {
            New => ("New Scene…", Some((control, Key::N))),
            Open => ("Open…", Some((control, Key::O))),
            OpenSample => ("Open Sample", None),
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
            Tool(ToolKind::Select) => ("Select", Some((plain, Key::Num1))),
            Tool(ToolKind::House) => ("House", Some((plain, Key::Num2))),
            Tool(ToolKind::Footprint) => ("Footprint", Some((plain, Key::Num3))),
            Tool(ToolKind::Area) => ("Area", Some((plain, Key::Num4))),
            Tool(ToolKind::Road) => ("Road", Some((plain, Key::Num5))),
            View(Mode::Shaded) => ("Shaded", Some((plain, Key::F5))),
            View(Mode::Wireframe) => ("Wireframe", Some((plain, Key::F6))),
            View(Mode::Lod) => ("Level of Detail", Some((plain, Key::F7))),
            View(Mode::CutFill) => ("Cut and Fill", Some((plain, Key::F8))),
            View(Mode::Slope) => ("Slope", Some((plain, Key::F9))),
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
        let Some(editor) = &self.editor else { return matches!(command, New | Open | OpenSample | Quit) };
        match command {
            Undo => editor.history().undo_name().is_some() || editor.is_mid_gesture(),
            Redo => editor.history().redo_name().is_some() && !editor.is_mid_gesture(),
            Delete => !editor.selected.features.is_empty(),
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
            _ => false,
        }
    }

    pub(super) fn run_shortcuts(&mut self) {
        let context = self.context.clone();
        let pressed = |shortcut: KeyboardShortcut| context.input_mut(|input| input.consume_shortcut(&shortcut));
        let is_typing = context.text_edit_focused();
        // While a value is typed, only the File menu's shortcuts are not the text field's.
        let menus = MENUS.iter().take(if is_typing { 1 } else { MENUS.len() }).flat_map(|(_, groups)| groups.concat());
        let mut bindings: Vec<_> = menus
            .chain(TOOLBAR.into_iter().filter(|_| !is_typing))
            .filter_map(|command| Some((command.shortcut()?, command)))
            .collect();
        bindings.extend((!is_typing).then_some((KeyboardShortcut::new(Modifiers::COMMAND, Key::Y), Redo)));
        // egui lets a shortcut match with Shift held, so those that need Shift must be tried first.
        bindings.sort_by_key(|(shortcut, _)| !shortcut.modifiers.shift);
        for (shortcut, command) in bindings {
            if self.is_enabled(command) && pressed(shortcut) {
                self.run(command);
            }
        }
        let Some(editor) = self.editor.as_mut().filter(|_| !is_typing && !context.any_popup_open()) else { return };
        for (key, input) in [(Key::Escape, Input::Cancel), (Key::Enter, Input::Confirm), (Key::Backspace, Input::Back)]
        {
            match input {
                Input::Confirm if !editor.is_mid_gesture() => {}
                _ if !pressed(KeyboardShortcut::new(Modifiers::NONE, key)) => {}
                Input::Back if editor.tool() == ToolKind::Select => editor.delete_selected(),
                _ => editor.input(input),
            }
        }
    }

    pub(super) fn run(&mut self, command: Command) {
        self.notice.clear();
        match (command, &mut self.editor) {
            (New, _) => self.ask_then(Action::New),
            (Open, _) => self.ask_then(Action::Open),
            (OpenSample, _) => self.ask_then(Action::OpenSample),
            (Quit, _) => self.ask_then(Action::Quit),
            (_, None) => {}
            (Save, Some(_)) => self.save(),
            (SaveAs, Some(_)) => self.choose_path(Purpose::Save),
            (Import, Some(editor)) => self.dialog = Some(Dialog::import(editor.settings.fit)),
            (Export, Some(editor)) => self.dialog = Some(Dialog::export(editor.terrain())),
            (Undo, Some(editor)) if editor.is_mid_gesture() => {
                editor.input(if editor.tool() == ToolKind::Select { Input::Cancel } else { Input::Back })
            }
            (Undo, Some(editor)) => editor.undo(),
            (Redo, Some(editor)) => editor.redo(),
            (Delete, Some(editor)) => editor.delete_selected(),
            (SelectAll, Some(editor)) => {
                editor.choose_tool(ToolKind::Select);
                editor.selected =
                    Selected { features: editor.scene().features().iter().map(|(id, _)| *id).collect(), point: None };
            }
            (TurnLeft, Some(editor)) => editor.input(Input::Turn(TURN_DEGREES)),
            (TurnRight, Some(editor)) => editor.input(Input::Turn(-TURN_DEGREES)),
            (Tool(kind), Some(editor)) => editor.choose_tool(kind),
            (View(mode), Some(_)) => self.viewport.mode = mode,
            (Top, Some(editor)) => editor
                .camera
                .look_from_top(editor.camera.pivot(&editor.frame().shown.ground, editor.camera.size_px / 2.0)),
            (Frame, Some(editor)) => editor.frame_selection(),
            (Freeze, Some(editor)) => editor.frozen_view = editor.frozen_view.xor(Some(editor.camera.view())),
            (Statistics, Some(_)) => self.viewport.shows_statistics ^= true,
        }
    }

    pub(super) fn command_button(&mut self, ui: &mut egui::Ui, command: Command, in_menu: bool) {
        let history = self.editor.as_ref().map(|editor| editor.history());
        let step = history.and_then(|history| match command {
            Undo => history.undo_name(),
            Redo => history.redo_name(),
            _ => None,
        });
        let label = step.map_or(command.label().into(), |step| format!("{} {}", command.label(), step.to_lowercase()));
        let shortcut = command.shortcut().map_or(String::new(), |shortcut| ui.ctx().format_shortcut(&shortcut));
        let button = egui::Button::selectable(self.is_on(command), label);
        let response = match in_menu {
            true => ui.add_enabled(self.is_enabled(command), button.shortcut_text(shortcut)),
            false => ui.add_enabled(self.is_enabled(command), button).on_hover_text(format!("Shortcut: {shortcut}")),
        };
        if response.clicked() {
            self.run(command);
        }
    }
}
