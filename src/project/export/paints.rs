//! The materials of exported meshes. What the renderer does in its shaders is baked, so that any engine shows it.

use std::collections::BTreeMap;
use std::io::Cursor;

use glam::{DVec2, IVec2, Vec2, Vec3};
use image::imageops::{self, FilterType};
use image::{DynamicImage, ImageFormat, RgbaImage};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::formats::model_out::{Paint, Patch, Stage, Texture};
use crate::models::{Material, Vertex};
use crate::project::Assets;
use crate::scene::Colour;
use crate::{Error, Result};

pub const WHITE: Colour = [255; 3];

/// A dash and its gap are three repeats of the asphalt.
const DASH_REPEATS: u32 = 3;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Skin {
    /// With a road's markings, as a [`Vertex`] has them.
    BuiltIn(Material, [u8; 2]),
    Photo,
    /// A part of one of the user's models.
    Own(String, usize),
}

pub type Coat = (Skin, Colour);

/// The triangles of one object by their coats, before those have numbers.
#[derive(Default)]
pub struct Patches(pub BTreeMap<Coat, Patch>);

/// How many repeats of the asphalt a marked road's texture is wide, with room for sidewalks.
fn repeats_across(markings: [u8; 2]) -> u32 {
    ((f64::from(markings[0]) / 2.0 + 6.0) / Material::REPEAT_M).ceil() as u32
}

pub fn built_in(vertex: &Vertex) -> Coat {
    let [red, green, blue, _] = vertex.colour;
    (
        Skin::BuiltIn(
            Material::ALL[usize::from(vertex.material)],
            if vertex.markings[0] > 0 { vertex.markings } else { [0; 2] },
        ),
        [red, green, blue],
    )
}

/// Tints that vary freely are rounded, or each would be a material.
pub fn rounded((skin, colour): Coat, step: u8) -> Coat {
    (skin, colour.map(|channel| channel | (step - 1)))
}

/// Flat faces each bring their own corners, most of which are the same to within a texel.
fn likeness(vertex: &Vertex) -> ([u32; 3], [i8; 4], IVec2) {
    (vertex.position.to_array().map(f32::to_bits), vertex.normal, (vertex.uv * 2048.0).as_ivec2())
}

impl Patches {
    /// A triangle takes the coat of its first corner.
    pub fn add<'a>(
        &mut self,
        vertices: &[Vertex],
        triangles: impl Iterator<Item = &'a [u32; 3]>,
        coat: impl Fn(&Vertex) -> Coat,
    ) {
        let mut by_coat: BTreeMap<Coat, Vec<[u32; 3]>> = BTreeMap::new();
        let has_size = |corners: &&[u32; 3]| {
            let [a, b, c] = corners.map(|corner| vertices[corner as usize].position);
            a != b && b != c && c != a
        };
        triangles
            .filter(has_size)
            .for_each(|corners| by_coat.entry(coat(&vertices[corners[0] as usize])).or_default().push(*corners));
        for (coat, triangles) in by_coat {
            let (patch, mut numbers) = (self.0.entry(coat.clone()).or_default(), FxHashMap::default());
            for corners in triangles {
                let [a, b, c] = corners.map(|corner| vertices[corner as usize].position);
                for vertex in corners.map(|corner| &vertices[corner as usize]) {
                    let mut add = || {
                        let normal = Vec3::from_array([0, 1, 2].map(|axis| vertex.normal[axis].into())).try_normalize();
                        patch.normals.push(normal.unwrap_or((b - a).cross(c - a).normalize_or(Vec3::Z)));
                        patch.uvs.push(match coat.0 {
                            Skin::BuiltIn(_, markings) if markings[0] > 0 => {
                                vertex.uv / Vec2::new(repeats_across(markings) as f32, DASH_REPEATS as f32)
                                    + Vec2::X / 2.0
                            }
                            _ => {
                                if vertex.uv.is_finite() {
                                    vertex.uv
                                } else {
                                    Vec2::ZERO
                                }
                            }
                        });
                        patch.positions.push(vertex.position);
                        patch.positions.len() as u32 - 1
                    };
                    // A vertex without a normal is shaded flat, so its faces cannot share it.
                    let number = if vertex.normal == [0; 4] {
                        add()
                    } else {
                        *numbers.entry(likeness(vertex)).or_insert_with(add)
                    };
                    patch.indices.push(number);
                }
            }
        }
    }

    pub fn append(&mut self, other: Self) {
        for (coat, more) in other.0 {
            let patch = self.0.entry(coat).or_default();
            let first = patch.positions.len() as u32;
            patch.indices.extend(more.indices.iter().map(|index| first + index));
            patch.positions.extend(more.positions);
            patch.normals.extend(more.normals);
            patch.uvs.extend(more.uvs);
        }
    }
}

/// Lane lines as the ground's shader draws them.
fn marked(asphalt: &RgbaImage, markings: [u8; 2]) -> RgbaImage {
    const REPEAT_PX: u32 = 128;
    let (asphalt, across) =
        (imageops::resize(asphalt, REPEAT_PX, REPEAT_PX, FilterType::Triangle), repeats_across(markings));
    let (half_width, pixel_m) = (f64::from(markings[0]) / 4.0, Material::REPEAT_M / f64::from(REPEAT_PX));
    let lane = half_width / (half_width / 3.4).round().max(1.0);
    RgbaImage::from_fn(across * REPEAT_PX, DASH_REPEATS * REPEAT_PX, |x, y| {
        let at = (DVec2::new(x.into(), y.into()) + 0.5
            - DVec2::new(across.into(), DASH_REPEATS.into()) * f64::from(REPEAT_PX / 2))
            * pixel_m;
        let divider = (at.x / lane).round() * lane;
        let is_inner = (at.x - divider).abs() < 0.06
            && divider.abs() < half_width - 1.0
            && (at.y.abs() < 1.5 || divider == 0.0 && lane < half_width);
        let is_edge = markings[1] > 0 && (at.x.abs() - half_width + 0.25).abs() < 0.06;
        if is_inner || is_edge { [214, 214, 208, 255].into() } else { asphalt[(x % REPEAT_PX, y % REPEAT_PX)] }
    })
}

fn tint_name(tint @ [red, green, blue]: Colour) -> String {
    if tint == WHITE { String::new() } else { format!("-{red:02x}{green:02x}{blue:02x}") }
}

impl Skin {
    fn name(&self) -> String {
        match self {
            Self::BuiltIn(material, [0, _]) => format!("{material:?}").to_lowercase(),
            Self::BuiltIn(_, [half_width, edges]) => format!("lanes-{half_width}-{edges}"),
            Self::Photo => "photo".into(),
            Self::Own(model, part) => format!("model-{model}-{part}"),
        }
    }

    fn picture(&self, assets: &Assets) -> Option<RgbaImage> {
        match self {
            Self::BuiltIn(Material::Plain, _) => None,
            Self::BuiltIn(Material::Terrain, _) if assets.ground[0].is_some() => assets.ground[0].clone(),
            Self::BuiltIn(material, [0, _]) => Some(material.texture()),
            Self::BuiltIn(material, markings) => Some(marked(&material.texture(), *markings)),
            Self::Photo => assets.photo.as_ref().map(|photo| photo.image.clone()),
            Self::Own(model, part) => assets.model(model).parts[*part].texture.as_deref().cloned(),
        }
    }

    /// Its number keeps apart names that differ only in what a file's name cannot hold.
    fn texture(&self, tint: Colour, number: usize, assets: &Assets) -> Result<Option<Texture>> {
        let Some(mut picture) = self.picture(assets) else { return Ok(None) };
        for pixel in picture.pixels_mut().filter(|pixel| tint != WHITE && pixel[3] > 127) {
            (0..3).for_each(|channel| {
                pixel[channel] = (u16::from(pixel[channel]) * u16::from(tint[channel]) / 255) as u8
            });
        }
        let is_own = matches!(self, Self::Own(..));
        let has_holes = is_own && picture.pixels().any(|pixel| pixel[3] < 128);
        let picture =
            if has_holes { picture.into() } else { DynamicImage::from(DynamicImage::from(picture).into_rgb8()) };
        let (format, mut bytes) = (if *self == Self::Photo { ImageFormat::Jpeg } else { ImageFormat::Png }, Vec::new());
        picture.write_to(Cursor::new(&mut bytes), format).map_err(Error::invalid)?;
        let suffix = if is_own { format!("-{number}") } else { tint_name(tint) };
        Ok(Some(Texture { name: format!("{}{suffix}.{}", self.name(), format.extensions_str()[0]), bytes, has_holes }))
    }
}

/// Numbers the coats of some meshes, and makes the textures that they use. Most readers of OBJ ignore the colour of
/// a material that has a texture, so for them each tint is baked into a texture of its own.
pub fn finish(stage: Stage, meshes: Vec<Patches>, bakes_tints: bool, assets: &Assets) -> Result<Stage> {
    let mut coats: Vec<Coat> = meshes.iter().flat_map(|mesh| mesh.0.keys().cloned()).collect();
    coats.sort_unstable();
    coats.dedup();
    let is_baked =
        |skin: &Skin| bakes_tints && matches!(skin, Skin::BuiltIn(material, _) if *material != Material::Plain);
    let sharers: Vec<&[Coat]> = coats.chunk_by(|a, b| a.0 == b.0 && !is_baked(&a.0)).collect();
    let texture = |(number, coats): (usize, &&[Coat])| {
        let (skin, tint) = &coats[0];
        skin.texture(if is_baked(skin) { *tint } else { WHITE }, number, assets)
    };
    let made: Vec<Option<Texture>> = sharers.par_iter().enumerate().map(texture).collect::<Result<_>>()?;
    let (mut paints, mut textures) = (Vec::new(), Vec::new());
    for (coats, texture) in sharers.into_iter().zip(made) {
        paints.extend(coats.iter().map(|(skin, tint)| Paint {
            name: skin.name() + &tint_name(*tint),
            colour: if is_baked(skin) { WHITE } else { *tint },
            texture: texture.as_ref().map(|_| textures.len()),
        }));
        textures.extend(texture);
    }
    let numbered =
        |(coat, patch): (Coat, Patch)| Patch { paint: coats.partition_point(|other| *other < coat), ..patch };
    let meshes = meshes.into_iter().map(|mesh| mesh.0.into_iter().map(numbered).collect()).collect();
    Ok(Stage { meshes, paints, textures, ..stage })
}
