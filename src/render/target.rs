//! The textures that a frame is drawn into.

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

use super::{BACKDROP, Gpu};
use crate::{Error, Result};

pub const COLOR: TextureFormat = TextureFormat::Rgba8Unorm;
pub const DEPTH: TextureFormat = TextureFormat::Depth32Float;

pub struct Target {
    pub size: UVec2,
    pub picture: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
}

impl Target {
    pub fn new(gpu: &Gpu, size: UVec2) -> Self {
        let view = |samples, format, usage| {
            gpu.texture(size.extend(1), samples, format, usage | TextureUsages::RENDER_ATTACHMENT)
                .create_view(&Default::default())
        };
        Self {
            size,
            picture: view(1, COLOR, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC),
            multisampled: (gpu.samples() > 1).then(|| view(gpu.samples(), COLOR, TextureUsages::empty())),
            depth: view(gpu.samples(), DEPTH, TextureUsages::empty()),
        }
    }

    pub fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        let [r, g, b] = BACKDROP.map(|channel| f64::from(channel) / 255.0);
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: self.multisampled.as_ref().unwrap_or(&self.picture),
                depth_slice: None,
                resolve_target: self.multisampled.as_ref().map(|_| &self.picture),
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a: 1.0 }),
                    store: wgpu::StoreOp::Store,
                },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Discard }),
                stencil_ops: None,
            }),
            ..Default::default()
        })
    }

    pub fn read(&self, gpu: &Gpu) -> Result<Vec<u8>> {
        let (texture, row_bytes) = (self.picture.texture(), 4 * self.size.x);
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(stride) * u64::from(self.size.y),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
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
