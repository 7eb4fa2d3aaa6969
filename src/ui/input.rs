//! Turns the keyboard, the clipboard and dropped files into commands and tool input.

use eframe::egui::{self, Key, KeyboardShortcut, Modifiers};
use glam::DVec2;

use super::App;
use super::commands::{Command, FILE_COMMANDS};
use super::opening::Action;
use super::path_dialog::Purpose;
use crate::editor::{Input, ToolKind};
use crate::formats::{self, ImportOptions};

const ARROWS: [(Key, DVec2); 4] = [
    (Key::ArrowLeft, DVec2::NEG_X),
    (Key::ArrowRight, DVec2::X),
    (Key::ArrowUp, DVec2::Y),
    (Key::ArrowDown, DVec2::NEG_Y),
];

impl App {
    pub(super) fn handle_keys(&mut self) {
        let context = self.context.clone();
        let pressed = |modifiers: Modifiers, key: Key| context.input_mut(|input| input.consume_key(modifiers, key));
        let is_typing = context.text_edit_focused();
        // While a value is typed, only the File menu's shortcuts are not the text field's. The clipboard's arrive as events.
        let commands = Command::all().filter(|command| {
            (!is_typing || FILE_COMMANDS.concat().contains(command))
                && !matches!(command, Command::Copy | Command::Paste)
        });
        let mut bindings: Vec<_> = commands.filter_map(|command| Some((command.shortcut()?, command))).collect();
        bindings.extend((!is_typing).then_some((KeyboardShortcut::new(Modifiers::COMMAND, Key::Y), Command::Redo)));
        // egui lets a shortcut match with Shift held, so those that need Shift must be tried first.
        bindings.sort_by_key(|(shortcut, _)| !shortcut.modifiers.shift);
        for (shortcut, command) in bindings {
            if context.input(|input| input.key_pressed(shortcut.logical_key))
                && self.is_enabled(command)
                && pressed(shortcut.modifiers, shortcut.logical_key)
            {
                self.run(command);
            }
        }
        let Some(editor) = self.editor.as_mut().filter(|_| !is_typing && !context.any_popup_open()) else { return };
        let has_selection = !editor.selected.features.is_empty();
        for event in context.input(|input| input.events.clone()) {
            match event {
                egui::Event::Copy if has_selection => context.copy_text(editor.copy()),
                egui::Event::Cut if has_selection => {
                    context.copy_text(editor.copy());
                    editor.selected.point = None;
                    editor.delete_selected();
                }
                egui::Event::Paste(text) => editor.paste(&text),
                egui::Event::Text(text) => text
                    .chars()
                    .filter(|c| c.is_ascii_digit() || ".,".contains(*c))
                    .for_each(|c| editor.input(Input::Type(c))),
                _ => {}
            }
        }
        for (key, way) in ARROWS.into_iter().filter(|_| has_selection) {
            [(Modifiers::SHIFT, 10.0), (Modifiers::NONE, 1.0)]
                .into_iter()
                .filter(|(modifiers, _)| pressed(*modifiers, key))
                .for_each(|(_, steps)| editor.nudge(way * steps));
        }
        for (key, input) in [(Key::Escape, Input::Cancel), (Key::Enter, Input::Confirm), (Key::Backspace, Input::Back)]
        {
            match input {
                Input::Confirm if !editor.is_mid_gesture() => {}
                _ if !pressed(Modifiers::NONE, key) => {}
                Input::Back if editor.tool() == ToolKind::Select => editor.delete_selected(),
                _ => editor.input(input),
            }
        }
    }

    /// Features are imported into the open scene; a scene or a DEM replaces it.
    pub(super) fn handle_dropped_files(&mut self) {
        let mut paths: Vec<_> =
            self.context.input(|input| input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
        // A Shapefile or a grid is often dropped along with the files beside it, which are found anyway.
        let companions: Vec<_> = paths.iter().flat_map(|path| formats::companions(path)).collect();
        paths.retain(|path| {
            !companions.contains(path)
                && !["dbf", "shx", "cpg", "sbn", "sbx", "hdr"].contains(&formats::extension(path).as_str())
        });
        let Some(first) = paths.first().filter(|_| self.job.is_none()) else { return };
        self.dialog = None;
        match &self.editor {
            Some(editor) if formats::FEATURE_EXTENSIONS.contains(&formats::extension(first).as_str()) => {
                self.use_paths(
                    Purpose::Import(ImportOptions { fit: editor.settings.fit, ..ImportOptions::default() }),
                    paths,
                );
            }
            _ => self.ask_then(Action::OpenFiles(paths)),
        }
    }
}
