//! Draws a selection of nodes with wgpu, into a texture of its own. It knows nothing of the UI.

mod batches;
mod daylight;
mod gpu;
mod picture;
mod pipelines;
mod residents;
mod scenery;
mod shadows;
mod style;
mod target;
mod uniform;

use std::sync::Arc;

use glam::{DVec2, UVec2};
use wgpu::{BindingResource, BufferUsages};

pub use gpu::Gpu;
pub use picture::Shot;
pub use style::{Legend, Mode, Quality, Setting, Style};

use crate::Result;
use crate::geom::Rect;
use crate::lod::{Drawn, Selection, View};
use crate::project::Assets;
use daylight::Daylight;
use pipelines::{Geometry, Pipelines, Purpose};
use residents::Residents;
use scenery::Scenery;
use shadows::ShadowMap;
use target::{ShadowTarget, Target};
use uniform::FrameUniform;

/// Behind every view but the shaded one, which has a sky.
pub const BACKDROP: [u8; 3] = [24, 20, 44];

/// In a shadow map with larger texels, only hills show.
const HOUSE_SHADOW_M: f64 = 4.0;

/// Of the pass that draws the picture, and of those that draw its shadows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub triangles: usize,
    pub shadow_triangles: usize,
    /// Of all passes.
    pub draw_calls: usize,
    pub nodes: usize,
}

pub struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    residents: Residents,
    scenery: Scenery,
    target: Target,
    shadows: ShadowTarget,
    /// The frame's uniform, and then one for each shadow map.
    uniforms: [(wgpu::Buffer, wgpu::BindGroup); 6],
}

impl Renderer {
    pub fn new(gpu: Gpu) -> Self {
        let pipelines = Pipelines::new(&gpu);
        let uniform = |_| {
            let buffer = gpu.blank_buffer(size_of::<FrameUniform>(), BufferUsages::UNIFORM);
            (buffer.clone(), pipelines.layouts.frame.bind(&gpu, [buffer.as_entire_binding()]))
        };
        Self {
            uniforms: std::array::from_fn(uniform),
            target: Target::new(&gpu, UVec2::ONE, 1),
            shadows: ShadowTarget::new(&gpu, Quality::Low),
            scenery: Scenery::new(&gpu, Arc::default()),
            residents: Residents::default(),
            gpu,
            pipelines,
        }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Returns whether they are other ones than before.
    pub fn use_assets(&mut self, assets: &Arc<Assets>) -> bool {
        let is_new = !Arc::ptr_eq(&self.scenery.assets, assets);
        if is_new {
            self.scenery = Scenery::new(&self.gpu, assets.clone());
        }
        is_new
    }

    /// The last frame, as gamma-encoded RGBA. It is another texture whenever the size changes.
    pub fn picture(&self) -> &wgpu::TextureView {
        &self.target.picture
    }

    /// The last frame's pixels, from the top row down.
    pub fn read_pixels(&self) -> Result<Vec<u8>> {
        self.target.read(&self.gpu)
    }

    pub fn draw(&mut self, selection: &Selection, view: &View, style: Style) -> Statistics {
        self.draw_part(selection, view, Rect { min: DVec2::ZERO, max: view.size_px }, style)
    }

    /// Draws a rectangle of the view's pixels.
    fn draw_part(&mut self, selection: &Selection, view: &View, part: Rect, style: Style) -> Statistics {
        let (gpu, effort) = (self.gpu.clone(), style.quality.effort());
        let size = part.size().as_uvec2().clamp(UVec2::ONE, UVec2::splat(gpu.max_side_px()));
        if (self.target.size, self.target.samples) != (size, effort.samples) {
            self.target = Target::new(&gpu, size, effort.samples);
        }
        if self.shadows.quality != style.quality {
            self.shadows = ShadowTarget::new(&gpu, style.quality);
        }
        let is_shown = |node: &&Drawn| (node.in_view || !style.frozen) && view.sees(node.content.bounds);
        let nodes: Vec<&Drawn> = selection.nodes.iter().filter(is_shown).collect();
        let (nearest, sun) = (nodes.first().map(|node| node.content.bounds), Daylight::of(&style.setting).sun);
        let maps = nearest
            .filter(|_| style.mode == Mode::Shaded)
            .map_or(Vec::new(), |nearest| shadows::maps(view, nearest, sun, &effort));
        let (nearest_m, photo) =
            (nearest.map_or(0.0, |bounds| bounds.distance(view.eye)), self.scenery.assets.photo.as_ref());
        let uniform = FrameUniform::new(view, part, &style, &maps, nearest_m, photo.map(|photo| photo.rect));
        gpu.queue.write_buffer(&self.uniforms[0].0, 0, bytemuck::bytes_of(&uniform));
        self.residents.sweep();

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let shadows = self.cast_shadows(&mut encoder, selection, view, &maps);
        let seen = self.shade(&mut encoder, &nodes, view, style);
        gpu.queue.submit([encoder.finish()]);
        Statistics { shadow_triangles: shadows.triangles, draw_calls: seen.draw_calls + shadows.draw_calls, ..seen }
    }

    fn cast_shadows(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        selection: &Selection,
        view: &View,
        maps: &[ShadowMap],
    ) -> Statistics {
        let mut all = Statistics::default();
        for (layer, map) in maps.iter().enumerate() {
            let casters: Vec<&Drawn> =
                selection.nodes.iter().filter(|node| map.sees(node.content.bounds, view.eye)).collect();
            casters.iter().for_each(|node| self.residents.admit(&self.gpu, &self.pipelines, &node.content, false));
            let ((uniform, group), mut pass) = (&self.uniforms[layer + 1], self.shadows.begin(encoder, layer));
            self.gpu.queue.write_buffer(uniform, 0, bytemuck::bytes_of(&map.clip_from_relative.as_mat4()));
            pass.set_bind_group(0, group, &[]);
            let own = self.record(
                &mut pass,
                &casters,
                view.eye,
                Purpose::Shadows { ground_only: map.texel_m > HOUSE_SHADOW_M },
            );
            (all.triangles, all.draw_calls) = (all.triangles + own.triangles, all.draw_calls + own.draw_calls);
        }
        all
    }

    fn shade(&mut self, encoder: &mut wgpu::CommandEncoder, nodes: &[&Drawn], view: &View, style: Style) -> Statistics {
        let (gpu, samples, is_wired) = (self.gpu.clone(), self.target.samples, style.mode == Mode::Wireframe);
        nodes.iter().for_each(|node| self.residents.admit(&gpu, &self.pipelines, &node.content, is_wired));
        let textures = self.scenery.textures.iter().chain([&self.shadows.layers]).map(BindingResource::TextureView);
        let scenery = self
            .pipelines
            .layouts
            .scenery
            .bind(&gpu, textures.chain(self.shadows.samplers.iter().map(BindingResource::Sampler)));
        let frame = self.uniforms[0].1.clone();
        let bind = |pass: &mut wgpu::RenderPass| {
            (0..).zip([&frame, &scenery]).for_each(|(index, group)| pass.set_bind_group(index, group, &[]))
        };

        // The views that show the mesh itself must not blur a crack away.
        let smooths = samples == 1 && !matches!(style.mode, Mode::Wireframe | Mode::Lod);
        let mut pass = self.target.begin(encoder, smooths);
        bind(&mut pass);
        let mut statistics = self.record(&mut pass, nodes, view.eye, Purpose::Faces(samples));
        if is_wired {
            statistics.draw_calls += self.record(&mut pass, nodes, view.eye, Purpose::Lines(samples)).draw_calls;
        }
        let mut cover = |pass: &mut wgpu::RenderPass, pipelines: &mut Pipelines, purpose: Purpose| {
            pass.set_pipeline(pipelines.get(&gpu, Geometry::Screen, purpose));
            pass.draw(0..3, 0..1);
            statistics.draw_calls += 1;
        };
        if style.mode == Mode::Shaded {
            cover(&mut pass, &mut self.pipelines, Purpose::Faces(samples));
        }
        drop(pass);
        if smooths {
            let mut pass = self.target.begin_smoothing(encoder);
            bind(&mut pass);
            pass.set_bind_group(
                2,
                &self.pipelines.layouts.jagged.bind_views(&gpu, &[&gpu::layers(self.target.rough.texture())]),
                &[],
            );
            cover(&mut pass, &mut self.pipelines, Purpose::Smoothing);
        }
        statistics
    }
}
