//! A graphics device: the window's, or one of our own.

use wgpu::util::DeviceExt;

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
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(|cause| missing(&cause))?;
        Ok(Self { device, queue, adapter: adapter.get_info() })
    }

    pub fn max_side_px(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    /// Blocks until all submitted work is done.
    pub fn wait(&self) -> Result<()> {
        self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop).map_err(Error::invalid)
    }

    /// Multisampling more than doubles a software adapter's frame time.
    pub(super) fn samples(&self) -> u32 {
        if self.adapter.device_type == wgpu::DeviceType::Cpu { 1 } else { 4 }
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
        size: glam::UVec3,
        samples: u32,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: size.z },
            mip_level_count: 1,
            sample_count: samples,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }
}
