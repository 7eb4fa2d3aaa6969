//! The GPU's copies of node contents. Each lives exactly as long as its content, so one budget covers both.

use std::sync::{Arc, Weak};

use glam::UVec3;
use rustc_hash::FxHashMap;
use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages};

use super::Gpu;
use super::pipelines::{Pipelines, edges};
use crate::lod::{Content, PAINT_SIDE, PATCH_SIDE, Patch};

/// The most layers that every adapter allows in one texture.
const LAYERS: u32 = 256;

#[derive(Clone, Copy)]
pub struct Slot {
    pub page: usize,
    pub layer: u32,
}

pub struct MeshBuffers {
    pub vertices: wgpu::Buffer,
    pub triangles: wgpu::Buffer,
    /// Made when a wireframe first needs it.
    pub lines: Option<wgpu::Buffer>,
}

pub struct Resident {
    /// Also keeps the address that is the key from being reused.
    content: Weak<Content>,
    pub slot: Option<Slot>,
    pub mesh: Option<MeshBuffers>,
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
}

impl Residents {
    pub fn of(&self, content: &Arc<Content>) -> &Resident {
        &self.by_address[&Arc::as_ptr(content).addr()]
    }

    pub fn page_group(&self, slot: Slot) -> &wgpu::BindGroup {
        &self.pages[slot.page].group
    }

    /// Frees the copies of contents that are gone.
    pub fn sweep(&mut self) {
        let gone = self.by_address.extract_if(|_, resident| resident.content.strong_count() == 0);
        gone.filter_map(|(_, resident)| resident.slot).for_each(|slot| self.pages[slot.page].free.push(slot.layer));
    }

    pub fn admit(&mut self, gpu: &Gpu, pipelines: &Pipelines, content: &Arc<Content>, with_lines: bool) {
        let mesh = &content.mesh;
        let resident = self.by_address.entry(Arc::as_ptr(content).addr()).or_insert_with(|| Resident {
            content: Arc::downgrade(content),
            slot: content.patch.as_ref().map(|patch| store(&mut self.pages, gpu, pipelines, patch)),
            mesh: (!mesh.indices.is_empty()).then(|| MeshBuffers {
                vertices: gpu.buffer(&mesh.vertices, BufferUsages::VERTEX),
                triangles: gpu.buffer(&mesh.indices, BufferUsages::INDEX),
                lines: None,
            }),
        });
        if let Some(buffers) = resident.mesh.as_mut().filter(|_| with_lines) {
            buffers.lines.get_or_insert_with(|| gpu.buffer(&edges(&mesh.indices), BufferUsages::INDEX));
        }
    }
}

fn store(pages: &mut Vec<Page>, gpu: &Gpu, pipelines: &Pipelines, patch: &Patch) -> Slot {
    let paint_side = if patch.paint.is_some() { PAINT_SIDE as u32 } else { 1 };
    let page =
        pages.iter().position(|page| page.paint.width() == paint_side && !page.free.is_empty()).unwrap_or_else(|| {
            pages.push(Page::new(gpu, pipelines, paint_side));
            pages.len() - 1
        });
    let layer = pages[page].free.pop().expect("the page was chosen for its room");
    let write = |texture: &wgpu::Texture, bytes: &[u8]| {
        let place =
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x: 0, y: 0, z: layer }, ..texture.as_image_copy() };
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(bytes.len() as u32 / texture.height()),
            ..Default::default()
        };
        gpu.queue.write_texture(place, bytes, layout, wgpu::Extent3d { depth_or_array_layers: 1, ..texture.size() });
    };
    write(&pages[page].samples, bytemuck::cast_slice(&patch.samples));
    patch.paint.iter().for_each(|paint| write(&pages[page].paint, paint.as_flattened()));
    Slot { page, layer }
}

impl Page {
    fn new(gpu: &Gpu, pipelines: &Pipelines, paint_side: u32) -> Self {
        let texture = |side, format| {
            gpu.texture(
                UVec3::new(side, side, LAYERS),
                1,
                format,
                TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
            )
        };
        let (samples, paint) =
            (texture(PATCH_SIDE as u32, TextureFormat::Rgba32Float), texture(paint_side, TextureFormat::Rg8Unorm));
        let views = [&samples, &paint].map(|texture| texture.create_view(&Default::default()));
        let resources = [
            BindingResource::TextureView(&views[0]),
            BindingResource::TextureView(&views[1]),
            BindingResource::Sampler(&pipelines.sampler),
        ];
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipelines.page_layout,
            entries: &entries,
        });
        Self { samples, paint, group, free: (0..LAYERS).rev().collect() }
    }
}
