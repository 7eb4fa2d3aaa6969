//! The textures that a frame is drawn into.

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

use super::{BACKDROP, Gpu, Quality};
use crate::{Error, Result};

pub const COLOR: TextureFormat = TextureFormat::Rgba8Unorm;
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;

pub struct Target {
    pub size: UVec2,
    pub samples: u32,
    pub picture: wgpu::TextureView,
    /// The picture before it is resolved or smoothed.
    pub rough: wgpu::TextureView,
    depth: wgpu::TextureView,
}

/// The shadow maps, and the samplers, which follow the same quality.
pub struct ShadowTarget {
    pub quality: Quality,
    pub layers: wgpu::TextureView,
    /// Repeating, clamped and comparing.
    pub samplers: [wgpu::Sampler; 3],
}

fn depth_attachment(
    view: &wgpu::TextureView,
    store: wgpu::StoreOp,
) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
    Some(wgpu::RenderPassDepthStencilAttachment {
        view,
        depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store }),
        stencil_ops: None,
    })
}

impl ShadowTarget {
    pub fn new(gpu: &Gpu, quality: Quality) -> Self {
        let (effort, linear) = (quality.effort(), wgpu::FilterMode::Linear);
        let size = UVec2::splat(effort.shadow_px).extend(effort.cascades as u32 + 1);
        let plain = wgpu::SamplerDescriptor { mag_filter: linear, min_filter: linear, ..Default::default() };
        let clamped = wgpu::SamplerDescriptor {
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            anisotropy_clamp: if gpu.is_software() { 1 } else { effort.anisotropy },
            ..plain
        };
        let repeating = wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            ..clamped
        };
        let comparing = wgpu::SamplerDescriptor { compare: Some(wgpu::CompareFunction::GreaterEqual), ..plain };
        Self {
            quality,
            layers: super::gpu::layers(&gpu.texture(size, 1, 1, DEPTH, TextureUsages::RENDER_ATTACHMENT)),
            samplers: [repeating, clamped, comparing].map(|sampler| gpu.device.create_sampler(&sampler)),
        }
    }

    pub fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder, layer: usize) -> wgpu::RenderPass<'a> {
        let view = self.layers.texture().create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_array_layer: layer as u32,
            array_layer_count: Some(1),
            ..Default::default()
        });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: depth_attachment(&view, wgpu::StoreOp::Store),
            ..Default::default()
        })
    }
}

fn colour_attachment<'a>(
    view: &'a wgpu::TextureView,
    resolve_target: Option<&'a wgpu::TextureView>,
) -> Option<wgpu::RenderPassColorAttachment<'a>> {
    let [r, g, b] = BACKDROP.map(|channel| f64::from(channel) / 255.0);
    let ops =
        wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }), store: wgpu::StoreOp::Store };
    Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops })
}

impl Target {
    pub fn new(gpu: &Gpu, size: UVec2, samples: u32) -> Self {
        let view = |samples, format, usage| {
            gpu.texture(size.extend(1), 1, samples, format, usage | TextureUsages::RENDER_ATTACHMENT)
                .create_view(&Default::default())
        };
        Self {
            size,
            samples,
            picture: view(1, COLOR, TextureUsages::COPY_SRC),
            rough: view(samples, COLOR, TextureUsages::empty()),
            depth: view(samples, DEPTH, TextureUsages::empty()),
        }
    }

    /// If `smooths` is set, [`Self::begin_smoothing`] must follow.
    pub fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder, smooths: bool) -> wgpu::RenderPass<'a> {
        let view = if smooths || self.samples > 1 { &self.rough } else { &self.picture };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[colour_attachment(view, Some(&self.picture).filter(|_| self.samples > 1))],
            depth_stencil_attachment: depth_attachment(&self.depth, wgpu::StoreOp::Discard),
            ..Default::default()
        })
    }

    pub fn begin_smoothing<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[colour_attachment(&self.picture, None)],
            ..Default::default()
        })
    }

    pub fn read(&self, gpu: &Gpu) -> Result<Vec<u8>> {
        let (texture, row_bytes) = (self.picture.texture(), 4 * self.size.x);
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.blank_buffer(stride as usize * self.size.y as usize, wgpu::BufferUsages::MAP_READ);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        gpu.queue.submit([encoder.finish()]);
        // A failure to map shows below, when the range is asked for.
        buffer.map_async(wgpu::MapMode::Read, .., |_| {});
        gpu.wait()?;
        let bytes = buffer.get_mapped_range(..).map_err(Error::invalid)?;
        Ok(bytes.chunks(stride as usize).flat_map(|row| &row[..row_bytes as usize]).copied().collect())
    }
}
