//! The GPU's copies of node contents. Each lives exactly as long as its content, so one budget covers both.

use std::ops::Range;
use std::sync::{Arc, Weak};

use glam::UVec3;
use range_alloc::RangeAllocator;
use rustc_hash::FxHashMap;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use super::Gpu;
use super::pipelines::{Pipelines, edges};
use crate::lod::{Content, PAINT_SIDE, PATCH_SIDE, Patch};
use crate::models::{DrawMesh, Vertex};

/// The most layers that every adapter allows in one texture.
const LAYERS: u32 = 256;
const POOL_VERTICES: u32 = 1 << 18;
const POOL_INDICES: u32 = 3 << 18;
/// Paint is seen at grazing angles, where it would flicker without smaller copies.
const PAINT_LEVELS: u32 = 4;

#[derive(Clone, Copy)]
pub struct Slot {
    pub page: usize,
    pub layer: u32,
}

pub struct Resident {
    /// Also keeps the address that is the key from being reused.
    content: Weak<Content>,
    pub slot: Option<Slot>,
    pub pool: usize,
    pub vertices: Range<u32>,
    pub indices: Range<u32>,
    /// Made when a wireframe first needs it.
    pub lines: Option<wgpu::Buffer>,
}

/// Meshes that are drawn in one call.
pub struct Pool {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    free_vertices: RangeAllocator<u32>,
    free_indices: RangeAllocator<u32>,
}

/// Patches that are drawn in one call. A page for bare terrain has one blank texel of paint a layer.
struct Page {
    samples: wgpu::Texture,
    paint: wgpu::Texture,
    group: wgpu::BindGroup,
    free: Vec<u32>,
}

#[derive(Default)]
pub struct Residents {
    by_address: FxHashMap<usize, Resident>,
    pages: Vec<Page>,
    pools: Vec<Pool>,
}

impl Residents {
    pub fn of(&self, content: &Arc<Content>) -> &Resident {
        &self.by_address[&Arc::as_ptr(content).addr()]
    }

    pub fn page_group(&self, slot: Slot) -> &wgpu::BindGroup {
        &self.pages[slot.page].group
    }

    pub fn pool(&self, resident: &Resident) -> &Pool {
        &self.pools[resident.pool]
    }

    /// Frees the copies of contents that are gone.
    pub fn sweep(&mut self) {
        for (_, gone) in self.by_address.extract_if(|_, resident| resident.content.strong_count() == 0) {
            gone.slot.into_iter().for_each(|slot| self.pages[slot.page].free.push(slot.layer));
            self.pools[gone.pool].free_vertices.free_range(gone.vertices);
            self.pools[gone.pool].free_indices.free_range(gone.indices);
        }
    }

    pub fn admit(&mut self, gpu: &Gpu, pipelines: &Pipelines, content: &Arc<Content>, with_lines: bool) {
        let resident = self.by_address.entry(Arc::as_ptr(content).addr()).or_insert_with(|| {
            let (pool, vertices, indices) = store_mesh(&mut self.pools, gpu, &content.mesh);
            let slot = content.patch.as_ref().map(|patch| store_patch(&mut self.pages, gpu, pipelines, patch));
            Resident { content: Arc::downgrade(content), slot, pool, vertices, indices, lines: None }
        });
        if with_lines {
            let seen = &content.mesh.indices[..content.runs[1] as usize];
            resident.lines.get_or_insert_with(|| gpu.buffer(&edges(seen), BufferUsages::INDEX));
        }
    }
}

/// No mesh is empty, as each holds the ground's stand-in.
fn store_mesh(pools: &mut Vec<Pool>, gpu: &Gpu, mesh: &DrawMesh) -> (usize, Range<u32>, Range<u32>) {
    let counts = [mesh.vertices.len() as u32, mesh.indices.len() as u32];
    let (pool, (vertices, indices)) = (0..)
        .find_map(|index| {
            if index == pools.len() {
                pools.push(Pool::new(gpu, counts[0].max(POOL_VERTICES), counts[1].max(POOL_INDICES)));
            }
            Some((index, pools[index].allocate(counts)?))
        })
        .expect("a new pool has room");
    let offset = |first: u32, size: usize| u64::from(first) * size as u64;
    gpu.queue.write_buffer(
        &pools[pool].vertices,
        offset(vertices.start, size_of::<Vertex>()),
        bytemuck::cast_slice(&mesh.vertices),
    );
    gpu.queue.write_buffer(&pools[pool].indices, offset(indices.start, 4), bytemuck::cast_slice(&mesh.indices));
    (pool, vertices, indices)
}

impl Pool {
    fn new(gpu: &Gpu, vertices: u32, indices: u32) -> Self {
        Self {
            vertices: gpu.blank_buffer(vertices as usize * size_of::<Vertex>(), BufferUsages::VERTEX),
            indices: gpu.blank_buffer(indices as usize * 4, BufferUsages::INDEX),
            free_vertices: RangeAllocator::new(0..vertices),
            free_indices: RangeAllocator::new(0..indices),
        }
    }

    fn allocate(&mut self, [vertices, indices]: [u32; 2]) -> Option<(Range<u32>, Range<u32>)> {
        let vertices = self.free_vertices.allocate_range(vertices).ok()?;
        let indices =
            self.free_indices.allocate_range(indices).map_err(|_| self.free_vertices.free_range(vertices.clone()));
        Some((vertices, indices.ok()?))
    }
}

fn store_patch(pages: &mut Vec<Page>, gpu: &Gpu, pipelines: &Pipelines, patch: &Patch) -> Slot {
    let paint_side = if patch.paint.is_some() { PAINT_SIDE as u32 } else { 1 };
    let page =
        pages.iter().position(|page| page.paint.width() == paint_side && !page.free.is_empty()).unwrap_or_else(|| {
            pages.push(Page::new(gpu, pipelines, paint_side));
            pages.len() - 1
        });
    let layer = pages[page].free.pop().expect("the page was chosen for its room");
    gpu.write_layer(&pages[page].samples, layer, bytemuck::cast_slice(&patch.samples));
    patch.paint.iter().for_each(|paint| gpu.write_layer(&pages[page].paint, layer, paint.as_flattened()));
    Slot { page, layer }
}

impl Page {
    fn new(gpu: &Gpu, pipelines: &Pipelines, paint_side: u32) -> Self {
        let texture = |side, levels, format| {
            gpu.texture(UVec3::new(side, side, LAYERS), levels, 1, format, TextureUsages::COPY_DST)
        };
        let samples = texture(PATCH_SIDE as u32, 1, TextureFormat::Rgba32Float);
        let paint = texture(paint_side, PAINT_LEVELS.min(paint_side), TextureFormat::Rgba8Unorm);
        let group =
            pipelines.layouts.page.bind_views(gpu, &[&super::gpu::layers(&samples), &super::gpu::layers(&paint)]);
        Self { samples, paint, group, free: (0..LAYERS).rev().collect() }
    }
}
