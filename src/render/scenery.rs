//! The GPU's copies of the textures and models, built in and the user's own.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use image::RgbaImage;
use image::imageops::{FilterType, resize};
use rayon::prelude::*;
use wgpu::{BufferUsages, TextureFormat, TextureView};

use super::Gpu;
use super::pipelines::Pipelines;
use crate::models::{Material, Prop, noise_texture};
use crate::project::Assets;

/// The side that a user's ground textures are brought to, as all three are layers of one.
const OWN_GROUND_PX: u32 = 1024;
const LARGEST_MODEL_TEXTURE_PX: u32 = 4096;

static MATERIALS: LazyLock<Vec<RgbaImage>> =
    LazyLock::new(|| Material::ALL.par_iter().map(|material| material.texture()).collect());

pub struct PartBuffers {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub group: wgpu::BindGroup,
}

pub struct Scenery {
    pub assets: Arc<Assets>,
    /// Materials, grounds, noise and the photo.
    pub textures: [TextureView; 4],
    models: BTreeMap<String, (Arc<Prop>, Vec<PartBuffers>)>,
}

fn blank() -> RgbaImage {
    RgbaImage::from_pixel(1, 1, [255; 4].into())
}

impl Scenery {
    pub fn new(gpu: &Gpu, assets: Arc<Assets>) -> Self {
        let own_ground =
            |(own, built_in): (&Option<RgbaImage>, &RgbaImage)| match assets.ground.iter().any(Option::is_some) {
                true => resize(own.as_ref().unwrap_or(built_in), OWN_GROUND_PX, OWN_GROUND_PX, FilterType::Triangle),
                false => built_in.clone(),
            };
        let grounds: Vec<RgbaImage> = assets.ground.iter().zip(&*MATERIALS).map(own_ground).collect();
        let colours = |layers: &[RgbaImage]| gpu.mipmapped(layers, TextureFormat::Rgba8UnormSrgb);
        let photo = assets
            .photo
            .as_ref()
            .map_or_else(|| colours(&[blank()]), |photo| colours(std::slice::from_ref(&photo.image)));
        let noise = gpu.mipmapped(&[noise_texture()], TextureFormat::Rgba8Unorm);
        Self { textures: [colours(&MATERIALS), colours(&grounds), noise, photo], assets, models: BTreeMap::new() }
    }

    /// Uploads a model the first time that it is asked for.
    pub fn model(&mut self, gpu: &Gpu, pipelines: &Pipelines, name: &str) -> &(Arc<Prop>, Vec<PartBuffers>) {
        self.models.entry(name.into()).or_insert_with(|| {
            let prop = self.assets.model(name);
            let parts = prop.parts.iter().filter(|part| !part.indices.is_empty()).map(|part| {
                let texture = part.texture.as_deref().map_or_else(blank, |image| {
                    let [width, height] =
                        [image.width(), image.height()].map(|side| side.min(LARGEST_MODEL_TEXTURE_PX));
                    resize(image, width, height, FilterType::Triangle)
                });
                let texture = gpu.mipmapped(&[texture], TextureFormat::Rgba8UnormSrgb);
                PartBuffers {
                    vertices: gpu.buffer(&part.vertices, BufferUsages::VERTEX),
                    indices: gpu.buffer(&part.indices, BufferUsages::INDEX),
                    group: pipelines.layouts.prop.bind_views(gpu, &[&texture]),
                }
            });
            (prop.clone(), parts.collect())
        })
    }
}
