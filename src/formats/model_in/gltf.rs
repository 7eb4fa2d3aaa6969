//! The triangles of a glTF or GLB file's scene, with their base colours and textures.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Affine2, Mat4, Vec2, Vec3, Vec4};
use gltf::mesh::Mode;
use gltf::{Gltf, Node, Primitive, buffer, image::Source};
use image::RgbaImage;

use crate::error::ensure;
use crate::models::PropPart;
use crate::{Error, Result};

/// Nodes form a tree, but a damaged file can make them a ring.
const MAX_NODES: usize = 100_000;

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("cannot be read as glTF: {cause}"))
}

pub fn read(path: &Path) -> Result<(Vec<PropPart>, Vec<PathBuf>)> {
    let Gltf { document, blob } = Gltf::from_slice(&std::fs::read(path)?).map_err(unreadable)?;
    let folder = path.parent().unwrap_or(path);
    let of_images = document
        .images()
        .filter_map(|image| if let Source::Uri { uri, .. } = image.source() { Some(uri) } else { None });
    let of_buffers = document
        .buffers()
        .filter_map(|buffer| if let buffer::Source::Uri(uri) = buffer.source() { Some(uri) } else { None });
    let names = of_images.chain(of_buffers.clone()).filter(|uri| !uri.starts_with("data:"));
    let located = |uri: &str| folder.join(&*urlencoding::decode(uri).unwrap_or(uri.into()));
    let mut companions: Vec<PathBuf> = names.map(located).collect();
    // The library would read whatever a name leads to, a device without end too.
    let check = |uri: &str| {
        ensure!(
            uri.starts_with("data:") || located(uri).is_file(),
            "needs {}, which is missing",
            located(uri).display()
        );
        Ok(())
    };
    of_buffers.clone().try_for_each(check)?;
    companions.retain(|file| file.is_file());
    let buffers = gltf::import_buffers(&document, Some(folder), blob).map_err(unreadable)?;

    let scene = document.default_scene().or(document.scenes().next()).ok_or_else(|| unreadable("it has no scene"))?;
    let mut open: Vec<(Node, Mat4)> = scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect();
    // One part for each texture, as each part is one draw call.
    let (mut parts, mut places, mut visited) = (Vec::<PropPart>::new(), BTreeMap::new(), 0);
    while let Some((node, parent)) = open.pop() {
        visited += 1;
        ensure!(visited + open.len() <= MAX_NODES, "has over {MAX_NODES} nodes");
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        open.extend(node.children().map(|child| (child, transform)));
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            let image = base_colour(&primitive).1.map(|info| info.texture().source());
            let has_holes = primitive.material().alpha_mode() != gltf::material::AlphaMode::Opaque;
            let place = *places.entry(image.as_ref().map(|image| (image.index(), has_holes))).or_insert(parts.len());
            if place == parts.len() {
                if let Some(Source::Uri { uri, .. }) = image.as_ref().map(gltf::Image::source) {
                    check(uri)?;
                }
                let data = image.map(|image| gltf::image::Data::from_source(image.source(), Some(folder), &buffers));
                parts.push(PropPart {
                    texture: data.transpose().map_err(unreadable)?.map(|data| rgba(data, has_holes)),
                    ..PropPart::default()
                });
            }
            let counts = primitive.indices().into_iter().chain(primitive.attributes().map(|(_, accessor)| accessor));
            super::check_size(&parts, counts.map(|accessor| accessor.count()).max().unwrap_or(0))?;
            add_primitive(&mut parts[place], &primitive, transform, &buffers);
        }
    }
    Ok((parts, companions))
}

fn base_colour<'a>(primitive: &Primitive<'a>) -> (Vec4, Option<gltf::texture::Info<'a>>) {
    let (material, metal) = (primitive.material(), primitive.material().pbr_metallic_roughness());
    match material.pbr_specular_glossiness() {
        Some(glossy) => (glossy.diffuse_factor().into(), glossy.diffuse_texture()),
        None => (metal.base_color_factor().into(), metal.base_color_texture()),
    }
}

fn rgba(data: gltf::image::Data, has_holes: bool) -> Arc<RgbaImage> {
    use gltf::image::Format::*;
    let bytes = data.pixels.len() / (data.width as usize * data.height as usize).max(1);
    let depth = if matches!(data.format, R16 | R16G16 | R16G16B16 | R16G16B16A16) { 2 } else { 1 };
    Arc::new(RgbaImage::from_fn(data.width, data.height, |x, y| {
        let pixel = &data.pixels[(y as usize * data.width as usize + x as usize) * bytes..][..bytes];
        let channel = |index: usize| pixel[index * depth + depth - 1];
        let alpha = |index: usize| if has_holes { channel(index) } else { 255 };
        match bytes / depth {
            1 => [channel(0), channel(0), channel(0), 255],
            2 => [channel(0), channel(0), channel(0), alpha(1)],
            3 => [channel(0), channel(1), channel(2), 255],
            _ => [channel(0), channel(1), channel(2), alpha(3)],
        }
        .into()
    }))
}

fn add_primitive(part: &mut PropPart, primitive: &Primitive, transform: Mat4, buffers: &[buffer::Data]) {
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(|data| &**data));
    let (factor, texture) = base_colour(primitive);
    let placing = texture.as_ref().and_then(|info| info.texture_transform()).map_or(Affine2::IDENTITY, |own| {
        Affine2::from_scale_angle_translation(own.scale().into(), -own.rotation(), own.offset().into())
    });
    let mut normals = reader.read_normals().into_iter().flatten();
    let mut uvs =
        reader.read_tex_coords(texture.map_or(0, |info| info.tex_coord())).into_iter().flat_map(|uvs| uvs.into_f32());
    let mut colours = reader.read_colors(0).into_iter().flat_map(|colours| colours.into_rgb_f32());
    let (first, for_normals) = (part.vertices.len() as u32, transform.inverse().transpose());
    part.vertices.extend(reader.read_positions().into_iter().flatten().map(|position| {
        super::vertex(
            transform.transform_point3(position.into()),
            for_normals.transform_vector3(normals.next().unwrap_or_default().into()),
            placing.transform_point2(uvs.next().map_or(Vec2::ZERO, Vec2::from)),
            factor.truncate() * colours.next().map_or(Vec3::ONE, Vec3::from),
        )
    }));
    let order: Vec<u32> = match reader.read_indices() {
        Some(indices) => indices.into_u32().map(|index| index.saturating_add(first)).collect(),
        None => (first..part.vertices.len() as u32).collect(),
    };
    let runs = order.array_windows().enumerate();
    let triangles: Vec<[u32; 3]> = match primitive.mode() {
        Mode::Triangles => order.as_chunks().0.to_vec(),
        Mode::TriangleStrip => runs.map(|(i, &[a, b, c])| if i % 2 == 0 { [a, b, c] } else { [b, a, c] }).collect(),
        Mode::TriangleFan => order.array_windows().map(|&[_, b, c]| [order[0], b, c]).collect(),
        _ => Vec::new(),
    };
    let is_mirrored = transform.determinant() < 0.0;
    part.indices.extend(triangles.into_iter().flat_map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] }));
}
