//! The 3D view: it turns the pointer into camera moves and tool input, and shows the renderer's picture.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use eframe::egui::{self, Key, PointerButton};
use eframe::egui_wgpu::RenderState;
use glam::{DVec2, DVec3};

use super::overlay;
use super::palette::Palette;
use crate::editor::{Editor, Input, Mount, ToolKind};
use crate::lod::{Selection, View};
use crate::render::{Gpu, Mode, Quality, Renderer, Setting, Statistics, Style};

/// How long a frame waits for an edit to be built, so that a small one shows in that same frame.
const PATIENCE: Duration = Duration::from_millis(12);
const ZOOM_PER_POINT: f64 = 0.004;

#[derive(Clone, Copy, PartialEq)]
enum Gesture {
    Tool,
    Orbit(DVec3),
    Pan(DVec3),
    /// Turning on the spot, while flying or walking.
    Look,
}

pub struct Viewport {
    pub rect: egui::Rect,
    pub mode: Mode,
    /// Instead of the one that suits the adapter.
    pub quality: Option<Quality>,
    pub shows_statistics: bool,
    /// The ground under the pointer.
    pub cursor: Option<DVec3>,
    state: RenderState,
    renderer: Renderer,
    texture: egui::TextureId,
    /// What the texture shows, so that nothing is drawn twice.
    drawn: Option<(Weak<Selection>, View, Style)>,
    statistics: (Statistics, Duration),
    gesture: Option<(PointerButton, Gesture)>,
    pointer: DVec2,
}

impl Viewport {
    pub fn new(state: RenderState) -> Self {
        let renderer = Renderer::new(Gpu {
            device: state.device.clone(),
            queue: state.queue.clone(),
            adapter: state.adapter.get_info(),
        });
        let texture = state.renderer.write().register_native_texture(
            &state.device,
            renderer.picture(),
            wgpu::FilterMode::Nearest,
        );
        Self {
            rect: egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(820.0, 660.0)),
            mode: Mode::Shaded,
            quality: None,
            shows_statistics: false,
            cursor: None,
            state,
            renderer,
            texture,
            drawn: None,
            statistics: Default::default(),
            gesture: None,
            pointer: DVec2::ZERO,
        }
    }

    /// In egui's points, which are the editor's pixels: reach and detail then feel the same on any screen.
    pub fn size(&self) -> DVec2 {
        DVec2::new(self.rect.width().into(), self.rect.height().into()).max(DVec2::ONE)
    }

    pub fn show(&mut self, ui: &mut egui::Ui, editor: Option<&mut Editor>, palette: &mut Palette, is_blocked: bool) {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), egui::Sense::click_and_drag());
        self.rect = rect;
        let painter = ui.painter_at(rect);
        let Some(editor) = editor else { return };
        editor.camera.size_px = self.size();
        self.follow_pointer(ui, &response, editor, is_blocked);
        editor.shows_natural_ground = self.mode == Mode::Natural;
        editor.refresh(PATIENCE);

        let (view, selection) = (editor.camera.view(), editor.frame().selection.clone());
        let style = self.style(editor);
        if self.renderer.use_assets(&editor.assets) | palette.draw_next(ui.ctx(), &mut self.renderer) {
            self.drawn = None;
        }
        self.render(&selection, view.magnified(ui.pixels_per_point().into()), style);
        painter.image(
            self.texture,
            rect,
            egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0)),
            egui::Color32::WHITE,
        );
        overlay::draw_marks(&painter, rect, &view, editor.marks());
        style.legend().iter().for_each(|legend| overlay::legend(&painter, rect, legend, editor.settings.units));
        let middle = editor.middle_of_view();
        overlay::scale_bar(&painter, rect, view.metres_per_pixel(middle), editor.settings.units);
        if overlay::compass(ui, rect, editor.camera.yaw) {
            editor.camera.face_north(middle);
        }
        let notes = [
            style.frozen.then(|| "Detail is frozen (F4)".into()),
            self.shows_statistics.then(|| self.describe(&selection)),
        ];
        if notes.iter().any(Option::is_some) {
            overlay::draw_note(
                &painter,
                rect.min + egui::vec2(14.0, 14.0),
                notes.into_iter().flatten().collect::<Vec<String>>().join("\n"),
            );
        }
    }

    pub fn gpu(&self) -> &Gpu {
        self.renderer.gpu()
    }

    pub fn style(&self, editor: &Editor) -> Style {
        Style {
            mode: self.mode,
            quality: self.quality.unwrap_or(self.gpu().usual_quality()),
            setting: Setting::of(&editor.scene().look, editor.terrain()),
            frozen: editor.frozen_view.is_some(),
            contours: editor.tool() == ToolKind::Sculpt,
        }
    }

    fn render(&mut self, selection: &Arc<Selection>, view: View, style: Style) {
        if self.drawn.as_ref().is_some_and(|(old, old_view, old_style)| {
            old.as_ptr() == Arc::as_ptr(selection) && (*old_view, *old_style) == (view, style)
        }) {
            return;
        }
        let start = Instant::now();
        self.statistics = (self.renderer.draw(selection, &view, style), start.elapsed());
        let (device, picture) = (&self.state.device, self.renderer.picture());
        self.state.renderer.write().update_egui_texture_from_wgpu_texture(
            device,
            picture,
            wgpu::FilterMode::Nearest,
            self.texture,
        );
        self.drawn = Some((Arc::downgrade(selection), view, style));
    }

    fn describe(&self, selection: &Selection) -> String {
        let (Statistics { triangles, shadow_triangles, draw_calls, nodes }, time) = self.statistics;
        format!(
            "{}\nframe      {:.1} ms of CPU\ntriangles  {triangles}, and {shadow_triangles} for shadows\ndraw calls {draw_calls}\ntiles      {nodes}\nmemory     {} MiB of meshes",
            self.renderer.gpu().adapter.name,
            time.as_secs_f64() * 1000.0,
            selection.cached_bytes >> 20
        )
    }

    /// Events are replayed one by one: on a slow adapter, a whole click or drag can fall within one frame.
    fn follow_pointer(&mut self, ui: &egui::Ui, response: &egui::Response, editor: &mut Editor, is_blocked: bool) {
        let (context, rect) = (ui.ctx(), self.rect);
        // egui turns Shift+scroll sideways, which would leave a trackpad only one direction to pan in.
        context.options_mut(|options| options.input_options.horizontal_scroll_modifier = egui::Modifiers::NONE);
        let is_ours = |at: egui::Pos2| {
            !is_blocked
                && rect.contains(at)
                && !overlay::compass_rect(rect).contains(at)
                && context.layer_id_at(at).is_none_or(|layer| layer == ui.layer_id())
        };
        let pixel = |at: egui::Pos2| DVec2::new((at.x - rect.left()).into(), (at.y - rect.top()).into());
        let camera = editor.camera;
        for event in ui.input(|input| input.events.clone()) {
            match event {
                egui::Event::PointerMoved(at) => self.drag_camera(editor, pixel(at)),
                egui::Event::PointerButton { pos, button, pressed: true, modifiers }
                    if self.gesture.is_none() && is_ours(pos) && !context.any_popup_open() =>
                {
                    self.pointer = pixel(pos);
                    let pivot = || editor.camera.pivot(&editor.frame().settled.ground, self.pointer);
                    let gesture = match (button, modifiers.alt, modifiers.shift) {
                        (PointerButton::Primary, false, _) => Gesture::Tool,
                        (PointerButton::Middle, ..) | (.., true) => Gesture::Pan(pivot()),
                        _ if editor.camera.mount == Mount::Walking => Gesture::Look,
                        _ => Gesture::Orbit(pivot()),
                    };
                    self.gesture = Some((button, gesture));
                    if gesture == Gesture::Tool {
                        editor.point_at(Some(self.pointer));
                        editor.input(Input::Press { extend: modifiers.shift });
                    }
                }
                egui::Event::PointerButton { pos, button, pressed: false, .. } => {
                    if let Some((_, Gesture::Tool)) = self.gesture.take_if(|(held, _)| *held == button) {
                        editor.point_at(Some(pixel(pos)));
                        editor.input(Input::Release);
                    }
                }
                _ => {}
            }
        }
        let at =
            ui.input(|input| input.pointer.latest_pos()).filter(|&at| self.gesture.is_some() || is_ours(at)).map(pixel);
        let (scroll, pinch, is_shifted) =
            ui.input(|input| (input.smooth_scroll_delta(), f64::from(input.zoom_delta()), input.modifiers.shift));
        if let Some(at) = at.filter(|_| scroll != egui::Vec2::ZERO || pinch != 1.0) {
            let pivot = editor.camera.pivot(&editor.frame().settled.ground, at);
            match is_shifted {
                true => editor.camera.pan(pivot, at + DVec2::new(scroll.x.into(), scroll.y.into())),
                false => editor.camera.zoom(pivot, (-f64::from(scroll.y) * ZOOM_PER_POINT).exp() / pinch),
            }
        }
        if !is_blocked {
            self.travel(context, editor);
        }
        if editor.camera != camera {
            editor.camera.stay_above(&editor.frame().settled.ground.clone());
        }
        if matches!(self.gesture, None | Some((_, Gesture::Tool))) {
            editor.point_at(at);
            self.cursor = at.and_then(|at| editor.ground_under(at));
        }
        if response.double_clicked() && at.is_some() {
            editor.input(Input::DoubleClick);
        }
        if at.is_some() && editor.tool() != ToolKind::Select {
            context.set_cursor_icon(egui::CursorIcon::Crosshair);
        }
    }

    pub fn is_travelling(&self, editor: Option<&Editor>) -> bool {
        matches!(self.gesture, Some((_, Gesture::Look)))
            || editor.is_some_and(|editor| editor.camera.mount == Mount::Walking)
    }

    /// Flies while the right button is held, and walks without it.
    fn travel(&mut self, context: &egui::Context, editor: &mut Editor) {
        let may_move =
            matches!(self.gesture, Some((PointerButton::Secondary, _))) || editor.camera.mount == Mount::Walking;
        let (way, seconds) = context.input(|input| {
            let axis = |plus: Key, minus: Key| {
                f64::from(input.key_down(plus) && !input.modifiers.command)
                    - f64::from(input.key_down(minus) && !input.modifiers.command)
            };
            let hurry = if input.modifiers.shift { 4.0 } else { 1.0 };
            (
                DVec3::new(axis(Key::D, Key::A), axis(Key::W, Key::S), axis(Key::E, Key::Q)) * hurry,
                input.stable_dt.min(0.25),
            )
        });
        if may_move && way != DVec3::ZERO && !context.text_edit_focused() {
            self.gesture = self.gesture.map(|(button, gesture)| {
                (button, if button == PointerButton::Secondary { Gesture::Look } else { gesture })
            });
            editor.camera.travel(way, seconds.into(), &editor.frame().settled.ground.clone());
            context.request_repaint();
        }
    }

    fn drag_camera(&mut self, editor: &mut Editor, to: DVec2) {
        let from = std::mem::replace(&mut self.pointer, to);
        match self.gesture {
            Some((_, Gesture::Orbit(pivot))) => editor.camera.orbit(pivot, to - from),
            Some((_, Gesture::Look)) if !editor.camera.is_plan() => {
                editor.camera.orbit(editor.camera.eye, (to - from) * 0.5)
            }
            Some((_, Gesture::Pan(grabbed))) => editor.camera.pan(grabbed, to),
            _ => {}
        }
    }
}
