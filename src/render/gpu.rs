//! A graphics device: the window's, or one of our own.

use glam::UVec3;
use image::RgbaImage;
use wgpu::util::DeviceExt;

use super::Quality;
use crate::{Error, Result};

#[derive(Clone)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub adapter: wgpu::AdapterInfo,
}

impl Gpu {
    pub const ADVICE: &str = "install a Vulkan, Metal or DirectX 12 driver (on Debian or Ubuntu: mesa-vulkan-drivers)";

    /// Needs no window.
    pub fn headless() -> Result<Self> {
        let missing = |cause: &dyn std::fmt::Display| {
            Error::invalid(format!("no graphics adapter can be used; {}: {cause}", Self::ADVICE))
        };
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|cause| missing(&cause))?;
        let descriptor = Self::requirements(&adapter);
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(|cause| missing(&cause))?;
        Ok(Self { device, queue, adapter: adapter.get_info() })
    }

    /// What to ask of an adapter.
    pub fn requirements(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        let required_features = adapter.features() & wgpu::Features::INDIRECT_FIRST_INSTANCE;
        wgpu::DeviceDescriptor { required_limits: adapter.limits(), required_features, ..Default::default() }
    }

    /// Whether many meshes can be drawn in one call.
    pub(super) fn can_batch(&self) -> bool {
        self.device.features().contains(wgpu::Features::INDIRECT_FIRST_INSTANCE)
    }

    pub fn max_side_px(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    /// Blocks until all submitted work is done.
    pub fn wait(&self) -> Result<()> {
        self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop).map_err(Error::invalid)
    }

    pub(super) fn is_software(&self) -> bool {
        self.adapter.device_type == wgpu::DeviceType::Cpu
    }

    /// The best that it can be expected to draw at frame rate.
    pub fn usual_quality(&self) -> Quality {
        match self.adapter.device_type {
            wgpu::DeviceType::Cpu => Quality::Low,
            wgpu::DeviceType::DiscreteGpu => Quality::High,
            _ => Quality::Medium,
        }
    }

    pub(super) fn blank_buffer(&self, bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes as u64,
            usage: usage | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    /// Pictures of one size as the layers of a texture.
    pub(super) fn mipmapped(&self, pictures: &[RgbaImage], format: wgpu::TextureFormat) -> wgpu::TextureView {
        let size = UVec3::new(pictures[0].width(), pictures[0].height(), pictures.len() as u32);
        let texture = self.texture(size, size.x.max(size.y).ilog2() + 1, 1, format, wgpu::TextureUsages::COPY_DST);
        (0..).zip(pictures).for_each(|(layer, picture)| self.write_layer(&texture, layer, picture));
        layers(&texture)
    }

    /// Fills a layer, and its smaller copies if it has any. Those take four bytes a texel.
    pub(super) fn write_layer(&self, texture: &wgpu::Texture, layer: u32, bytes: &[u8]) {
        let mut bytes = std::borrow::Cow::Borrowed(bytes);
        for mip_level in 0..texture.mip_level_count() {
            let size = wgpu::Extent3d {
                depth_or_array_layers: 1,
                ..texture.size().mip_level_size(mip_level, wgpu::TextureDimension::D2)
            };
            let place = wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: 0, y: 0, z: layer },
                mip_level,
                ..texture.as_image_copy()
            };
            let layout = wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(bytes.len() as u32 / size.height),
                ..Default::default()
            };
            self.queue.write_texture(place, &bytes, layout, size);
            if mip_level + 1 < texture.mip_level_count() {
                bytes = halved(bytes.as_chunks().0, size.width as usize).into();
            }
        }
    }

    pub(super) fn buffer<T: bytemuck::Pod>(&self, items: &[T], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(items),
            usage,
        })
    }

    pub(super) fn texture(
        &self,
        size: UVec3,
        mip_level_count: u32,
        samples: u32,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: size.z },
            mip_level_count,
            sample_count: samples,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        })
    }
}

/// The shaders take every texture as an array.
pub(super) fn layers(texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2Array),
        ..Default::default()
    })
}

fn halved(texels: &[[u8; 4]], width: usize) -> Vec<u8> {
    let rows: Vec<&[[u8; 4]]> = texels.chunks(width).collect();
    let mut bytes = Vec::with_capacity(texels.len());
    for pair in rows.chunks(2).take((rows.len() / 2).max(1)) {
        for (upper, lower) in pair[0].chunks(2).zip(pair[pair.len() - 1].chunks(2)).take((width / 2).max(1)) {
            let four = [upper[0], upper[upper.len() - 1], lower[0], lower[lower.len() - 1]];
            bytes.extend(
                [0, 1, 2, 3]
                    .map(|channel| ((four.iter().map(|texel| u16::from(texel[channel])).sum::<u16>() + 2) / 4) as u8),
            );
        }
    }
    bytes
}
