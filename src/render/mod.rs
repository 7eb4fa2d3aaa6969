//! Draws a selection of nodes with wgpu, into a texture of its own. It knows nothing of the UI.

mod gpu;
mod pipelines;
mod residents;
mod target;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec3};

pub use gpu::Gpu;

use crate::Result;
use crate::geom::Node;
use crate::lod::{Drawn, Selection, View};
use pipelines::Pipelines;
use residents::{Residents, Slot};
use target::Target;

/// The shader has the same numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Mode {
    #[default]
    Shaded = 0,
    Wireframe = 1,
    Lod = 2,
    CutFill = 3,
    Slope = 4,
}

/// Behind every view but the shaded one, which has a sky.
pub const BACKDROP: [u8; 3] = [24, 20, 44];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Style {
    pub mode: Mode,
    /// Draw the nodes that the selection's own view saw, wherever the camera is now.
    pub frozen: bool,
    /// Draw a contour line at every metre, by which sculpting can be judged.
    pub contours: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub triangles: usize,
    pub draw_calls: usize,
    pub nodes: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct FrameUniform {
    clip_from_relative: Mat4,
    forward: Vec3,
    mode: u32,
    right: Vec3,
    haze_per_metre: f32,
    up: Vec3,
    /// The eye's height above the contour under it; negative for no contours.
    eye_in_contours: f32,
    eye_in_noise: Vec2,
    padding: Vec2,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Instance {
    origin: Vec3,
    layer: u32,
    /// Twice the level, plus one on the dark squares of a chequerboard.
    shade: u32,
    step_m: Vec2,
    limit: Vec2,
    stitch: [u32; 4],
    skirts_m: [f32; 4],
}

pub struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    residents: Residents,
    target: Target,
}

impl Renderer {
    pub fn new(gpu: Gpu) -> Self {
        let pipelines = Pipelines::new(&gpu);
        Self { target: Target::new(&gpu, UVec2::ONE), gpu, pipelines, residents: Residents::default() }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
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
        let Self { gpu, pipelines, residents, target } = self;
        let size = view.size_px.as_uvec2().clamp(UVec2::ONE, UVec2::splat(gpu.max_side_px()));
        if target.size != size {
            *target = Target::new(gpu, size);
        }
        let is_wired = style.mode == Mode::Wireframe;
        let is_shown = |node: &&Drawn| (node.in_view || !style.frozen) && view.sees(node.content.bounds);
        let nodes: Vec<&Drawn> = selection.nodes.iter().filter(is_shown).collect();
        residents.sweep();
        nodes.iter().for_each(|node| residents.admit(gpu, pipelines, &node.content, is_wired));

        // Instances of one page must be in a row, to be one draw call.
        let mut patches: Vec<(Slot, &Drawn)> =
            nodes.iter().filter_map(|&node| Some((residents.of(&node.content).slot?, node))).collect();
        patches.sort_by_key(|(slot, _)| slot.page);
        let meshes: Vec<_> =
            nodes.iter().filter_map(|&node| Some((residents.of(&node.content).mesh.as_ref()?, node))).collect();
        let placed =
            patches.iter().map(|(slot, node)| (slot.layer, *node)).chain(meshes.iter().map(|(_, node)| (0, *node)));
        // One spare, as a buffer cannot be empty.
        let instances: Vec<Instance> =
            placed.map(|(layer, node)| instance(node, layer, view)).chain([Instance::zeroed()]).collect();
        let instances = gpu.buffer(&instances, wgpu::BufferUsages::VERTEX);
        gpu.queue.write_buffer(&pipelines.frame, 0, bytemuck::bytes_of(&frame_uniform(selection, view, style)));

        let mut statistics = Statistics { nodes: nodes.len(), ..Statistics::default() };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = target.begin(&mut encoder);
        pass.set_bind_group(0, &pipelines.frame_group, &[]);
        pass.set_vertex_buffer(0, instances.slice(..));
        for as_lines in [false, true].into_iter().filter(|&as_lines| is_wired || !as_lines) {
            let mut draw = |pass: &mut wgpu::RenderPass, indices: &wgpu::Buffer, instances: std::ops::Range<usize>| {
                let count = indices.size() as usize / size_of::<u32>();
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(0..count as u32, 0, instances.start as u32..instances.end as u32);
                statistics.draw_calls += 1;
                statistics.triangles += if as_lines { 0 } else { count / 3 * instances.len() };
            };
            pass.set_pipeline(&pipelines.mesh[usize::from(as_lines)]);
            for (index, (mesh, _)) in (patches.len()..).zip(&meshes) {
                pass.set_vertex_buffer(1, mesh.vertices.slice(..));
                draw(&mut pass, mesh.lines.as_ref().filter(|_| as_lines).unwrap_or(&mesh.triangles), index..index + 1);
            }
            pass.set_pipeline(&pipelines.patch[usize::from(as_lines)]);
            let mut first = 0;
            for page in patches.chunk_by(|a, b| a.0.page == b.0.page) {
                pass.set_bind_group(1, residents.page_group(page[0].0), &[]);
                draw(&mut pass, &pipelines.patch_indices[usize::from(as_lines)], first..first + page.len());
                first += page.len();
            }
        }
        if style.mode == Mode::Shaded {
            pass.set_pipeline(&pipelines.sky);
            pass.draw(0..3, 0..1);
            statistics.draw_calls += 1;
        }
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
        statistics
    }
}

/// Subtracting the eye in double precision is what keeps UTM coordinates from jittering.
fn instance(node: &Drawn, layer: u32, view: &View) -> Instance {
    let (step_m, limit) = node
        .content
        .patch
        .as_ref()
        .map_or_else(Default::default, |patch| (patch.step_m.as_vec2(), patch.limit.as_vec2()));
    let origin = (node.content.mesh.origin - view.eye).as_vec3();
    let Node { level, x, y } = node.content.node;
    let shade = 2 * level + (x + y) % 2;
    Instance { origin, layer, shade, step_m, limit, stitch: node.stitch, skirts_m: node.skirts_m }
}

fn frame_uniform(selection: &Selection, view: &View, Style { mode, contours, .. }: Style) -> FrameUniform {
    const NOISE_PERIOD_M: f64 = 4096.0;
    let half = view.size_px / 2.0 / view.focal_px();
    // Haze thins as the eye draws back, so that a whole terrain can be seen from above.
    let nearest_m = selection.nodes.first().map_or(0.0, |node| node.content.bounds.distance(view.eye));
    FrameUniform {
        clip_from_relative: view.clip_from_relative().as_mat4(),
        forward: view.forward.as_vec3(),
        mode: mode as u32,
        right: (view.right * half.x).as_vec3(),
        haze_per_metre: if mode == Mode::Shaded { (1.0 / (30_000.0 + 30.0 * nearest_m)) as f32 } else { 0.0 },
        up: (view.up() * half.y).as_vec3(),
        eye_in_contours: if contours { view.eye.z.rem_euclid(1.0) as f32 } else { -1.0 },
        eye_in_noise: (view.eye.truncate() % NOISE_PERIOD_M).as_vec2(),
        ..FrameUniform::zeroed()
    }
}
