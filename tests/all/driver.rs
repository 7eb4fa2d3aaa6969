//! Drives the real UI through its widgets' labels and the pointer.

use std::path::Path;
use std::time::Duration;

use eframe::egui::{self, Key, Modifiers, PointerButton, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use glam::DVec2;
use hilltown::editor::Editor;
use hilltown::ui::{App, Launch};

use crate::support::read_heights;

pub struct Window(pub Harness<'static, App>);

impl Window {
    pub fn open(file: Option<&Path>, memory: &Path) -> Self {
        let launch =
            Launch { file: file.map(Path::to_owned), memory: Some(memory.join("memory")), ..Launch::default() };
        let mut window = Self(
            Harness::builder()
                .with_size([1280.0, 720.0])
                .wgpu()
                .build_eframe(|creation| App::new(creation, launch).unwrap()),
        );
        window.settle();
        if window.0.query_by_label("Continue").is_some() {
            window.click("Continue");
        }
        window
    }

    pub fn settle(&mut self) {
        self.0.run_steps(3);
        while self.0.state().is_busy() {
            std::thread::sleep(Duration::from_millis(2));
            self.0.step();
        }
        self.0.run_steps(3);
    }

    pub fn editor(&self) -> &Editor {
        self.0.state().editor().unwrap()
    }

    pub fn click(&mut self, label: &str) {
        self.0.get_all_by_label(label).last().unwrap().click();
        self.settle();
    }

    pub fn menu(&mut self, menu: &str, item: &str) {
        self.click(menu);
        self.0.get_all_by_label_contains(item).last().unwrap().click();
        self.settle();
    }

    pub fn keys(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// Replaces the text of the field that has the focus.
    pub fn enter(&mut self, text: &str) {
        self.keys(Modifiers::COMMAND, Key::A);
        self.0.event(egui::Event::Text(text.into()));
        self.keys(Modifiers::NONE, Key::Enter);
    }

    pub fn set_number(&mut self, label: &str, text: &str) {
        self.0.get_by_role_and_label(Role::SpinButton, label).click();
        self.settle();
        self.enter(text);
    }

    /// Clicks the ground at a place measured from the terrain's corner.
    pub fn click_ground(&mut self, at: DVec2) {
        let (editor, at) = (self.editor(), self.editor().terrain().extent().min + at);
        let pixel = editor.camera.view().pixel(at.extend(editor.frame().settled.ground.height(at))).unwrap();
        let pos = self.0.state().viewport_rect().min + egui::vec2(pixel.x as f32, pixel.y as f32);
        self.drag(pos, pos);
    }

    pub fn button(&mut self, pos: egui::Pos2, button: PointerButton, pressed: bool) {
        self.0.hover_at(pos);
        self.0.event(egui::Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
    }

    pub fn drag(&mut self, from: egui::Pos2, to: egui::Pos2) {
        self.button(from, PointerButton::Primary, true);
        if from != to {
            [from.lerp(to, 0.5), to].into_iter().for_each(|at| self.0.hover_at(at));
        }
        self.button(to, PointerButton::Primary, false);
        self.settle();
    }

    pub fn export_heightmap(&mut self, path: &Path) -> Vec<f32> {
        self.menu("File", "Export…");
        self.click("Choose File…");
        self.enter(path.to_str().unwrap());
        self.click("OK");
        read_heights(path)
    }
}
