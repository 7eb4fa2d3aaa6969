//! Turns a list of nodes into few draw calls: one for each page of patches, each pool of meshes, and each part of a model.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2, Vec3};
use wgpu::util::DrawIndexedIndirectArgs;
use wgpu::{BufferUsages, IndexFormat, RenderPass};

use super::pipelines::{Geometry, Purpose};
use super::{Renderer, Statistics};
use crate::geom::Node;
use crate::lod::Drawn;
use crate::models::Placement;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Instance {
    origin: Vec3,
    morph: f32,
    layer: u32,
    /// Twice the level, plus one on the dark squares of a chequerboard.
    shade: u32,
    step_m: Vec2,
    limit: Vec2,
    stitch: [u32; 4],
    skirts_m: [f32; 4],
}

/// Once the nearest copies of users' models have this many triangles, the rest are boxes.
const MODEL_TRIANGLES: usize = 4_000_000;

/// The axes and the origin of one copy of a model.
pub type Copy = [f32; 12];

impl Instance {
    /// Subtracting the eye in double precision is what keeps UTM coordinates from jittering.
    fn new(node: &Drawn, layer: u32, eye: DVec3) -> Self {
        let (step_m, limit) = node
            .content
            .patch
            .as_ref()
            .map_or_else(Default::default, |patch| (patch.step_m.as_vec2(), patch.limit.as_vec2()));
        let (origin, Node { level, x, y }) = ((node.content.mesh.origin - eye).as_vec3(), node.content.node);
        let shade = 2 * level + (x + y) % 2;
        Self { origin, morph: node.morph, layer, shade, step_m, limit, stitch: node.stitch, skirts_m: node.skirts_m }
    }
}

impl Renderer {
    /// The nodes must be resident.
    pub(super) fn record(
        &mut self,
        pass: &mut RenderPass,
        nodes: &[&Drawn],
        eye: DVec3,
        purpose: Purpose,
    ) -> Statistics {
        let mut statistics = Statistics { nodes: nodes.len(), ..Statistics::default() };
        let mut count = |draw_calls: usize, indices: usize| {
            statistics.draw_calls += draw_calls;
            statistics.triangles += indices / 3;
        };
        if matches!(purpose, Purpose::Faces(_) | Purpose::Shadows { ground_only: false }) {
            self.record_props(pass, nodes, eye, purpose, &mut count);
        }
        self.record_meshes(pass, nodes, eye, purpose, &mut count);
        if !matches!(purpose, Purpose::Shadows { .. }) {
            self.record_patches(pass, nodes, eye, purpose, &mut count);
        }
        statistics
    }

    fn record_meshes(
        &mut self,
        pass: &mut RenderPass,
        nodes: &[&Drawn],
        eye: DVec3,
        purpose: Purpose,
        count: &mut impl FnMut(usize, usize),
    ) {
        let Self { gpu, pipelines, residents, .. } = self;
        let mut draws: Vec<_> = (0..)
            .zip(nodes)
            .map(|(first_instance, node)| {
                let (resident, [casters, stand_in]) = (residents.of(&node.content), node.content.runs);
                let run = match purpose {
                    Purpose::Shadows { ground_only } => {
                        (if ground_only { stand_in } else { casters })..resident.indices.len() as u32
                    }
                    _ => 0..stand_in,
                };
                let (first_index, base_vertex) = (resident.indices.start + run.start, resident.vertices.start as i32);
                (
                    resident,
                    DrawIndexedIndirectArgs {
                        index_count: run.len() as u32,
                        instance_count: 1,
                        first_index,
                        base_vertex,
                        first_instance,
                    },
                )
            })
            .filter(|(_, draw)| draw.index_count > 0)
            .collect();
        if draws.is_empty() {
            return;
        }
        draws.sort_by_key(|(resident, _)| resident.pool);
        let instances: Vec<Instance> = nodes.iter().map(|node| Instance::new(node, 0, eye)).collect();
        let arguments = gpu
            .can_batch()
            .then(|| gpu.buffer(&Vec::from_iter(draws.iter().map(|(_, draw)| *draw)), BufferUsages::INDIRECT));
        pass.set_pipeline(pipelines.get(gpu, Geometry::Mesh, purpose));
        pass.set_vertex_buffer(0, gpu.buffer(&instances, BufferUsages::VERTEX).slice(..));
        let mut first = 0;
        for batch in draws.chunk_by(|a, b| a.0.pool == b.0.pool) {
            let pool = residents.pool(batch[0].0);
            pass.set_vertex_buffer(1, pool.vertices.slice(..));
            pass.set_index_buffer(pool.indices.slice(..), IndexFormat::Uint32);
            let arguments = arguments.as_ref().filter(|_| !matches!(purpose, Purpose::Lines(_)));
            if let Some(arguments) = arguments {
                pass.multi_draw_indexed_indirect(
                    arguments,
                    (first * size_of::<DrawIndexedIndirectArgs>()) as u64,
                    batch.len() as u32,
                );
            }
            for (resident, draw) in batch.iter().filter(|_| arguments.is_none()) {
                let mut indices = draw.first_index..draw.first_index + draw.index_count;
                if let (Purpose::Lines(_), Some(lines)) = (purpose, &resident.lines) {
                    pass.set_index_buffer(lines.slice(..), IndexFormat::Uint32);
                    indices = 0..lines.size() as u32 / 4;
                }
                pass.draw_indexed(indices, draw.base_vertex, draw.first_instance..draw.first_instance + 1);
            }
            count(
                if arguments.is_some() { 1 } else { batch.len() },
                batch.iter().map(|(_, draw)| draw.index_count as usize).sum(),
            );
            first += batch.len();
        }
    }

    fn record_patches(
        &mut self,
        pass: &mut RenderPass,
        nodes: &[&Drawn],
        eye: DVec3,
        purpose: Purpose,
        count: &mut impl FnMut(usize, usize),
    ) {
        let Self { gpu, pipelines, residents, .. } = self;
        let mut patches: Vec<_> =
            nodes.iter().filter_map(|&node| Some((residents.of(&node.content).slot?, node))).collect();
        if patches.is_empty() {
            return;
        }
        patches.sort_by_key(|(slot, _)| slot.page);
        let instances: Vec<Instance> =
            patches.iter().map(|(slot, node)| Instance::new(node, slot.layer, eye)).collect();
        pass.set_pipeline(pipelines.get(gpu, Geometry::Patch, purpose));
        pass.set_vertex_buffer(0, gpu.buffer(&instances, BufferUsages::VERTEX).slice(..));
        let indices = &pipelines.patch_indices[usize::from(matches!(purpose, Purpose::Lines(_)))];
        pass.set_index_buffer(indices.slice(..), IndexFormat::Uint32);
        let (mut first, index_count) = (0, indices.size() as u32 / 4);
        for page in patches.chunk_by(|a, b| a.0.page == b.0.page) {
            pass.set_bind_group(2, residents.page_group(page[0].0), &[]);
            pass.draw_indexed(0..index_count, 0, first..first + page.len() as u32);
            count(1, index_count as usize * page.len());
            first += page.len() as u32;
        }
    }

    fn record_props(
        &mut self,
        pass: &mut RenderPass,
        nodes: &[&Drawn],
        eye: DVec3,
        purpose: Purpose,
        count: &mut impl FnMut(usize, usize),
    ) {
        let Self { gpu, pipelines, scenery, .. } = self;
        let mut by_model: BTreeMap<&str, Vec<&Placement>> = BTreeMap::new();
        let mut triangles = 0;
        for placement in nodes.iter().flat_map(|node| &node.content.placements) {
            let has_room = triangles < MODEL_TRIANGLES;
            triangles += scenery
                .assets
                .models
                .get(&placement.model)
                .map_or(0, |prop| prop.parts.iter().map(|part| part.indices.len() / 3).sum());
            // No model has the empty name, so that is the plain box.
            by_model.entry(if has_room { &placement.model } else { "" }).or_default().push(placement);
        }
        for (name, placements) in by_model {
            pass.set_pipeline(pipelines.get(gpu, Geometry::Prop, purpose));
            let (prop, parts) = scenery.model(gpu, pipelines, name);
            let copy = |placement: &&Placement| {
                (glam::DAffine3::from_translation(-eye) * prop.world_from_model(placement))
                    .to_cols_array()
                    .map(|value| value as f32)
            };
            let copies: Vec<Copy> = placements.iter().map(copy).collect();
            pass.set_vertex_buffer(0, gpu.buffer(&copies, BufferUsages::VERTEX).slice(..));
            for part in parts {
                pass.set_bind_group(2, &part.group, &[]);
                pass.set_vertex_buffer(1, part.vertices.slice(..));
                pass.set_index_buffer(part.indices.slice(..), IndexFormat::Uint32);
                pass.draw_indexed(0..part.indices.size() as u32 / 4, 0, 0..copies.len() as u32);
                count(1, part.indices.size() as usize / 4 * copies.len());
            }
        }
    }
}
