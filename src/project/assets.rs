//! The pictures and models that a scene's look names, loaded. One that cannot be read is a warning, never an error.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DAffine2, DVec2};
use image::RgbaImage;
use rayon::prelude::*;

use crate::Result;
use crate::error::ensure;
use crate::formats::{self, Picture};
use crate::geom::Rect;
use crate::models::Prop;
use crate::scene::Look;
use crate::terrain::{Terrain, Transform};

/// Every adapter can hold a texture of this side.
const MAX_PHOTO_PX: f64 = 8192.0;

/// North is at the top. It is transparent where the file has nothing.
pub struct Photo {
    pub image: RgbaImage,
    pub rect: Rect,
}

#[derive(Default)]
pub struct Assets {
    /// Grass, soil and rock, where the user has their own.
    pub ground: [Option<RgbaImage>; 3],
    pub photo: Option<Photo>,
    pub models: BTreeMap<String, Arc<Prop>>,
    /// The buffers, materials and textures that the models' files refer to.
    pub companions: Vec<PathBuf>,
    pub warnings: Vec<String>,
    look: Look,
}

impl Assets {
    pub fn load(look: &Look, terrain: &Terrain) -> Self {
        let mut assets = Self { look: look.files_only(), ..Self::default() };
        assets.ground = [&look.grass, &look.soil, &look.rock]
            .map(|path| assets.unless_faulty(formats::read_picture(path.as_ref()?)).map(|picture| picture.image));
        assets.photo = look
            .photo
            .as_ref()
            .and_then(|path| assets.unless_faulty(drape(path, terrain).map_err(|error| error.in_file(path))));
        for (name, path) in &look.models {
            if let Some((prop, companions)) = assets.unless_faulty(formats::read_model(path)) {
                assets.models.insert(name.clone(), Arc::new(prop));
                assets.companions.extend(companions);
            }
        }
        assets
    }

    fn unless_faulty<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.warnings.push(error.to_string())).ok()
    }

    /// Whether it holds the files that a look names.
    pub fn is_for(&self, look: &Look) -> bool {
        self.look == look.files_only()
    }

    /// A grey box stands in for one that is missing.
    pub fn model(&self, name: &str) -> Arc<Prop> {
        self.models.get(name).cloned().unwrap_or_else(|| Arc::new(Prop::stand_in()))
    }
}

/// Resamples a picture to the scene's coordinates, at about its own resolution.
fn drape(path: &Path, terrain: &Terrain) -> Result<Photo> {
    let (Picture { image, world_from_pixel, crs }, extent) = (formats::read_picture(path)?, terrain.extent());
    let pixels = Rect { min: DVec2::ZERO, max: DVec2::new(image.width().into(), image.height().into()) };
    let crs = crs.filter(|_| world_from_pixel.is_some());
    let stretched = DAffine2::from_scale_angle_translation(
        extent.size() / pixels.size() * DVec2::new(1.0, -1.0),
        0.0,
        extent.min.with_y(extent.max.y),
    );
    let file_from_pixel = world_from_pixel.unwrap_or(stretched);
    let (scene_from_file, file_from_scene) = (Transform::new(crs, terrain.crs)?, Transform::new(terrain.crs, crs)?);
    let covered =
        Rect::of(pixels.rim().into_iter().map(|at| scene_from_file.apply(file_from_pixel.transform_point2(at))));
    let rect = covered.intersection(extent);
    ensure!(
        rect.size().min_element() > 0.0,
        "misses the terrain: it lies at {:.0?} and the terrain at {:.0?} (west, south, east, north)",
        covered.sides(),
        extent.sides()
    );
    let size = (rect.size() / covered.size() * pixels.size()).round().clamp(DVec2::ONE, DVec2::splat(MAX_PHOTO_PX));
    let (mut draped, pixel_from_file) = (RgbaImage::new(size.x as u32, size.y as u32), file_from_pixel.inverse());
    draped.par_chunks_mut(4 * size.x as usize).enumerate().for_each(|(y, row)| {
        // A projection is slow to evaluate, and straight over this many pixels.
        const RUN: usize = 32;
        let locate = |x: usize| {
            let at = rect.min + rect.size() * DVec2::new(x as f64 + 0.5, size.y - y as f64 - 0.5) / size;
            pixel_from_file.transform_point2(file_from_scene.apply(at))
        };
        for (run, texels) in row.as_chunks_mut::<4>().0.chunks_mut(RUN).enumerate() {
            let (start, end) = (locate(run * RUN), locate((run + 1) * RUN));
            for (i, texel) in texels.iter_mut().enumerate() {
                let at = start.lerp(end, i as f64 / RUN as f64);
                let centred = (at - 0.5).clamp(DVec2::ZERO, pixels.max - 1.0).as_vec2();
                let found = image::imageops::interpolate_bilinear(&image, centred.x, centred.y);
                *texel = found.filter(|_| pixels.contains(at)).map_or([0; 4], |colour| colour.0);
            }
        }
    });
    Ok(Photo { image: draped, rect })
}
