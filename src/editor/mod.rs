//! The editor without its window: a scene with its history, a camera, a selection and the active tool.

mod actions;
mod camera;
mod fixes;

mod layers;
mod marks;
mod picking;
mod planning;
mod profile;
mod snapping;
mod tools;
mod units;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use glam::{DVec2, DVec3};

pub use camera::{Camera, Mount};
pub use layers::Layers;
pub use marks::{Emphasis, Mark};
pub use profile::{Profile, ProfileSample};
pub use snapping::Snaps;
pub use tools::{BrushKind, Input, ToolKind, ToolSettings};
pub use units::Units;

use crate::design::junctions;
use crate::geom::Rect;
use crate::ground::Ground;
use crate::lod::{DEFAULT_MAX_ERROR_PX, View};
use crate::project::{Assets, Built, Frame, Live, Project, Request, Stamp, Waker};
use crate::scene::{Feature, FeatureId, History, Scene, TerrainSource};
use crate::terrain::Terrain;
use tools::{Bench, Effect, Tool};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selected {
    pub features: Vec<FeatureId>,
    /// One of the only selected feature's points.
    pub point: Option<usize>,
}

pub struct Editor {
    pub camera: Camera,
    pub selected: Selected,
    pub settings: ToolSettings,
    pub layers: Layers,
    /// The files of the scene's look, once whoever shows it has loaded them.
    pub assets: Arc<Assets>,
    pub max_error_px: f64,
    pub shows_natural_ground: bool,
    /// While set, detail is chosen for this view wherever the camera goes.
    pub frozen_view: Option<View>,
    path: Option<PathBuf>,
    saved: Scene,
    /// The file as it was when it was last opened or saved here.
    pub stamp: Option<Stamp>,
    history: History,
    tool: Tool,
    /// The tool's preview.
    draft: Option<Scene>,
    /// A named change of values that is still being dragged or typed.
    staged: Option<(String, Scene)>,
    /// Where the pointer is in the viewport.
    pointer_px: Option<DVec2>,
    filter: layers::Filter,
    /// What was last asked for, to sketch while it is being built.
    wanted: Scene,
    live: Live,
    /// While a design tool has something to ask.
    planner: Option<planning::Planner>,
    waker: Waker,
    frame: Frame,
}

impl Editor {
    /// `path` is where the scene was opened from. `on_frame` is called from another thread when there is more to show.
    pub fn new(
        project: Project,
        path: Option<PathBuf>,
        viewport_px: DVec2,
        on_frame: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        let Project { scene, terrain, .. } = project;
        let camera = Camera::over_town(&scene, &terrain, viewport_px);
        let waker: Waker = Arc::new(on_frame);
        let on_frame = waker.clone();
        let live =
            Live::start(Built { scene: Scene::new(scene.terrain.clone()), ground: Ground::bare(terrain) }, move || {
                on_frame()
            });
        Self {
            camera,
            selected: Selected::default(),
            settings: ToolSettings::default(),
            max_error_px: DEFAULT_MAX_ERROR_PX,
            frozen_view: None,
            planner: None,
            assets: Arc::default(),
            waker,
            shows_natural_ground: false,
            stamp: path.as_deref().and_then(Stamp::of),
            path,
            saved: scene.clone(),
            wanted: scene.clone(),
            layers: Layers::default(),
            filter: layers::Filter::default(),
            history: History::new(scene),
            tool: Tool::new(ToolKind::Select),
            draft: None,
            staged: None,
            pointer_px: None,
            frame: live.frame(Duration::ZERO),
            live,
        }
    }

    /// With any staged change, but without a tool's preview.
    pub fn scene(&self) -> &Scene {
        self.staged.as_ref().map_or(self.history.scene(), |(_, scene)| scene)
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn terrain(&self) -> &Arc<Terrain> {
        &self.frame.shown.ground.terrain
    }

    /// What was last built, which may trail the scene by a moment.
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    pub fn waker(&self) -> Waker {
        self.waker.clone()
    }

    /// The newest scene whose ground can be had, with every layer, and what to give [`Built::or_rebuilt`] for that ground.
    pub fn with_all_layers(&self, built: &Built) -> (Scene, Built) {
        (
            if self.layers.iter().any(|layer| layer.is_hidden) { self.scene() } else { &built.scene }.clone(),
            built.clone(),
        )
    }

    pub fn live(&self) -> &Live {
        &self.live
    }

    pub fn path(&self) -> Option<&PathBuf> {
        self.path.as_ref()
    }

    pub fn has_unsaved_work(&self) -> bool {
        *self.scene() != self.saved
    }

    /// Notes that the scene differs from its file, as one that was recovered or given another terrain does.
    pub fn mark_unsaved(&mut self) {
        self.saved = Scene::new(TerrainSource::Dem(Default::default()));
    }

    /// Whether saving there would replace what someone else has written since.
    pub fn has_rival(&self, path: &Path) -> bool {
        self.path.as_deref() == Some(path) && Stamp::of(path).is_some_and(|now| Some(now) != self.stamp)
    }

    /// Notes that `scene`, which may be an earlier state, is now on disk at `path`.
    pub fn mark_saved(&mut self, scene: Scene, path: PathBuf) {
        (self.stamp, self.saved, self.path) = (Stamp::of(&path), scene, Some(path));
    }

    /// Asks for the current scene and view. If they are new, waits up to `patience`, so that a small edit shows at once.
    pub fn refresh(&mut self, patience: Duration) {
        self.plan();
        let scene = self.filter.visible(self.history.scene(), &self.layers);
        let draft = self
            .staged
            .as_ref()
            .map(|(_, scene)| scene)
            .or(self.draft.as_ref())
            .map(|draft| self.filter.visible(draft, &self.layers));
        self.wanted = draft.as_ref().unwrap_or(&scene).clone();
        let view = self.frozen_view.unwrap_or(self.camera.view());
        let is_new = self.live.request(Request {
            scene,
            draft,
            view,
            max_error_px: self.max_error_px,
            is_natural: self.shows_natural_ground,
        });
        self.frame = self.live.frame(if is_new { patience } else { Duration::ZERO });
    }

    /// Blocks until the frame shows everything in full detail.
    pub fn finish_building(&mut self) {
        self.refresh(Duration::ZERO);
        self.frame = self.live.finish();
        self.refresh(Duration::ZERO);
        while self.is_planning() {
            std::thread::sleep(Duration::from_millis(1));
            self.refresh(Duration::ZERO);
        }
        self.frame = self.live.finish();
    }

    /// Changes the scene as one named step.
    pub fn edit(&mut self, name: impl Into<String>, change: impl FnOnce(&mut Scene)) {
        self.commit_staged();
        self.stage(name, change);
        self.commit_staged();
    }

    /// Changes the scene without a step, so that undo and redo leave the change alone.
    pub fn amend(&mut self, change: impl Fn(&mut Scene)) {
        self.commit_staged();
        self.history.amend(change);
    }

    /// Shows a change without making it a step yet, so that one gesture on a slider is undone at once.
    pub fn stage(&mut self, name: impl Into<String>, change: impl FnOnce(&mut Scene)) {
        let mut scene = self.scene().clone();
        change(&mut scene);
        self.staged = Some((name.into(), scene));
    }

    pub fn commit_staged(&mut self) {
        if let Some((name, scene)) = self.staged.take() {
            self.travel(|history| history.commit(name, scene));
        }
    }

    pub fn undo(&mut self) {
        self.commit_staged();
        self.travel(History::undo);
    }

    pub fn redo(&mut self) {
        self.commit_staged();
        self.travel(History::redo);
    }

    /// Moves to another scene. A gesture in progress belonged to the old one, so it ends.
    fn travel(&mut self, step: impl FnOnce(&mut History)) {
        step(&mut self.history);
        let scene = self.history.scene();
        self.selected.features.retain(|&id| scene.get(id).is_some());
        let points =
            self.selected.features.first().and_then(|&id| scene.get(id)).map_or(0, |feature| feature.points().count());
        self.selected.point = self.selected.point.filter(|&point| point < points);
        (self.tool, self.draft, self.planner) = (Tool::new(self.tool.kind()), None, None);
    }

    /// Undoes or redoes until this many steps are done.
    pub fn go_to_step(&mut self, done: usize) {
        self.commit_staged();
        self.travel(|history| history.go_to(done));
    }

    pub fn tool(&self) -> ToolKind {
        self.tool.kind()
    }

    /// A drawing in progress is finished, not lost. A design is only a preview until it is confirmed, and is then waited for.
    pub fn choose_tool(&mut self, kind: ToolKind) {
        match self.tool.brief(&self.settings) {
            Some((_, true)) if self.is_planning() => return,
            None if self.is_mid_gesture() => self.input(Input::Confirm),
            _ => {}
        }
        (self.tool, self.draft) = (Tool::new(kind), None);
        if let Tool::Streets(streets) = &mut self.tool {
            streets.roads =
                self.selected.features.iter().copied().filter(|&id| self.history.scene().road(id).is_some()).collect();
        }
        if kind != ToolKind::Select {
            self.selected = Selected::default();
        }
        // A layer that is drawn in is neither hidden nor locked.
        let noun = match kind {
            ToolKind::Road | ToolKind::Route => "road",
            ToolKind::House | ToolKind::Footprint | ToolKind::Streets | ToolKind::Fill => "house",
            ToolKind::Area => "area",
            ToolKind::Wood => "wood",
            _ => return,
        };
        self.layers
            .iter_mut()
            .zip(Feature::NOUNS)
            .filter(|(_, own)| *own == noun)
            .for_each(|(layer, _)| *layer = Default::default());
    }

    /// What the mouse and keys do now.
    pub fn hint(&self) -> &'static str {
        self.tool.hint(&self.selected)
    }

    /// Whether the tool is in the middle of drawing or dragging.
    pub fn is_mid_gesture(&self) -> bool {
        self.tool.is_mid_gesture()
    }

    /// Moves the pointer to a pixel of the viewport, or out of it.
    pub fn point_at(&mut self, pixel: Option<DVec2>) {
        self.pointer_px = pixel;
        self.input(Input::Move);
    }

    /// The ground under a pixel, as it is without any preview.
    pub fn ground_under(&self, pixel: DVec2) -> Option<DVec3> {
        self.frame.settled.ground.hit(&self.camera.view().ray(pixel))
    }

    /// What the camera turns about when no pixel is chosen.
    pub fn middle_of_view(&self) -> DVec3 {
        self.camera.pivot(&self.frame.settled.ground, self.camera.size_px / 2.0)
    }

    pub fn input(&mut self, input: Input) {
        if input == Input::Cancel && self.camera.mount == Mount::Walking && !self.is_mid_gesture() {
            return self.camera.mount = Mount::Free;
        }
        if input != Input::Move {
            self.commit_staged();
        }
        let mut bench = Bench {
            scene: self.history.scene(),
            ground: &self.frame.settled.ground,
            view: self.camera.view(),
            layers: &self.layers,
            pixel: self.pointer_px,
            settings: &mut self.settings,
            selected: &mut self.selected,
        };
        match self.tool.handle(input, &mut bench) {
            Effect::Show(draft) => self.draft = draft,
            Effect::Commit(name, scene) => self.travel(|history| history.commit(name, scene)),
            Effect::Leave => self.choose_tool(ToolKind::Select),
        }
    }

    /// Where the selected point was built.
    pub fn selected_point(&self) -> Option<DVec3> {
        let (shown, point) = (&self.frame.shown, self.selected.point?);
        marks::handles(&shown.scene, &shown.ground, *self.selected.features.first()?).get(point).copied()
    }

    /// Outlines and handles to draw over the picture.
    pub fn marks(&self) -> Vec<Mark> {
        let (view, shown) = (self.camera.view(), &self.frame.shown);
        let mut marks = marks::sketch(&self.wanted, &shown.scene, self.terrain());
        marks.extend(self.tool.marks(&shown.scene, &shown.ground, &self.settings));
        marks.extend(self.proposal_marks());
        marks.extend(marks::of_selection(&shown.scene, &shown.ground, &view, &self.selected));
        marks
    }

    /// Fits the selection, or else the whole town, in the view.
    pub fn frame_selection(&mut self) {
        let features = self.selected.features.iter().filter_map(|&id| self.scene().get(id));
        match features.fold(Rect::EMPTY, |all, feature| all.union(feature.bounds())) {
            Rect::EMPTY => self.frame_rect(camera::town_bounds(self.scene(), self.terrain())),
            rect => self.frame_rect(rect),
        }
    }

    pub fn frame_rect(&mut self, rect: Rect) {
        self.camera.frame(rect, &self.frame.shown.ground.terrain);
    }
}
