//! The dialogs that help to find things: the start screen, the command palette and the sheet of shortcuts.

use std::path::PathBuf;

use eframe::egui::{self, Key, Modifiers, Ui};

use super::commands::Command;
use super::widgets::{self, Answer};
use crate::project::SAMPLES;

const GESTURES: [(&str, &str); 8] = [
    ("Orbit", "Right-drag, or Alt+drag"),
    ("Pan", "Middle-drag, or Shift+scroll"),
    ("Zoom", "Scroll, or pinch"),
    ("Fly", "Right button + W A S D, Q E"),
    ("Add to the selection", "Shift+click"),
    ("Add a point", "Double-click"),
    ("Nudge", "Arrows; Shift for 10 steps"),
    ("Back out", "Esc"),
];

pub enum Start {
    Run(Command),
    Open(PathBuf),
}

pub fn start_screen(ui: &mut Ui, recent: &[PathBuf]) -> Answer<Start> {
    let mut answer = Answer::Open;
    ui.heading("Hilltown");
    ui.label("Open a DEM or drop one on this window. Then place houses and draw roads.");
    ui.separator();
    ui.columns_const(|[new, old]| {
        new.strong("Start");
        for command in
            [Command::New, Command::Open, Command::Help].into_iter().chain((0..SAMPLES.len()).map(Command::OpenSample))
        {
            if command == Command::OpenSample(0) {
                new.add_space(6.0);
                new.strong("Samples");
            }
            if new.link(command.label()).clicked() {
                answer = Answer::Yes(Start::Run(command));
            }
        }
        old.strong("Recent");
        if recent.is_empty() {
            old.weak("Scenes that you save appear here.");
        }
        for path in recent {
            if old
                .link(path.file_name().unwrap_or_default().to_string_lossy())
                .on_hover_text(path.display().to_string())
                .clicked()
            {
                answer = Answer::Yes(Start::Open(path.clone()));
            }
        }
    });
    if widgets::button_row(ui, |ui| ui.button("Continue").clicked()) { Answer::No } else { answer }
}

pub struct Palette {
    pub commands: Vec<Command>,
    pub query: String,
    pub chosen: usize,
}

impl Palette {
    pub fn show(&mut self, ui: &mut Ui) -> Answer<Command> {
        let [down, up, enter] = [Key::ArrowDown, Key::ArrowUp, Key::Enter]
            .map(|key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)));
        ui.add(egui::TextEdit::singleline(&mut self.query).hint_text("Type a command").desired_width(f32::INFINITY))
            .request_focus();
        let query = self.query.to_lowercase();
        let matches =
            |command: &&Command| query.split_whitespace().all(|word| command.label().to_lowercase().contains(word));
        let found: Vec<Command> = self.commands.iter().filter(matches).take(12).copied().collect();
        self.chosen = (self.chosen + usize::from(down)).saturating_sub(up.into()).min(found.len().saturating_sub(1));
        let mut answer = Answer::Open;
        ui.with_layout(egui::Layout::top_down_justified(egui::Align::Min), |ui| {
            ui.set_min_height(310.0);
            for (index, command) in found.into_iter().enumerate() {
                let button = egui::Button::selectable(index == self.chosen, command.label())
                    .shortcut_text(command.shortcut_text(ui.ctx()));
                if ui.add(button).clicked() || enter && index == self.chosen {
                    answer = Answer::Yes(command);
                }
            }
        });
        answer
    }
}

pub fn help_sheet(ui: &mut Ui) -> Answer<()> {
    ui.heading("Mouse and keys");
    let keys = Command::all()
        .map(|command| (command.label(), command.shortcut_text(ui.ctx())))
        .filter(|(_, keys)| !keys.is_empty());
    let rows: Vec<(&str, String)> = GESTURES.into_iter().map(|(what, how)| (what, how.into())).chain(keys).collect();
    ui.horizontal_top(|ui| {
        ui.spacing_mut().item_spacing.x = 30.0;
        for (index, rows) in rows.chunks(rows.len().div_ceil(3)).enumerate() {
            egui::Grid::new(index).striped(true).spacing([14.0, 4.0]).show(ui, |ui| {
                for (what, how) in rows {
                    ui.label(*what);
                    ui.strong(how);
                    ui.end_row();
                }
            });
        }
    });
    if widgets::button_row(ui, |ui| ui.button("Close").clicked()) { Answer::No } else { Answer::Open }
}
