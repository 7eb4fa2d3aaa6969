//! The faces of a Wavefront OBJ file, with the diffuse colours and textures of its MTL.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Vec2, Vec3};

use crate::formats::{read_picture, read_text};
use crate::models::PropPart;
use crate::{Error, Result};

pub fn read(path: &Path) -> Result<(Vec<PropPart>, Vec<PathBuf>)> {
    let beside = |name: &str| path.with_file_name(name.replace('\\', "/"));
    let libraries = RefCell::new(Vec::new());
    let library = |name: &Path| {
        let file = beside(&name.to_string_lossy());
        let text = read_text(&file).map_err(|_| tobj::LoadError::OpenFileFailed)?;
        libraries.borrow_mut().push(file);
        tobj::load_mtl_buf(&mut text.as_bytes())
    };
    let (objects, materials) = tobj::load_obj_buf(&mut read_text(path)?.as_bytes(), &tobj::GPU_LOAD_OPTIONS, library)
        .map_err(|cause| Error::invalid(format!("cannot be read as OBJ: {cause}")))?;
    // Models are often passed on without their materials.
    let materials = if libraries.borrow().is_empty() { Ok(Vec::new()) } else { materials };
    let materials = materials.map_err(|cause| Error::invalid(format!("its .mtl file cannot be read: {cause}")))?;
    let (mut parts, mut places) = (Vec::<PropPart>::new(), BTreeMap::new());
    for tobj::Model { mesh, .. } in objects {
        let material = mesh.material_id.and_then(|index| materials.get(index));
        // A name may hold spaces, but after options such as `-s 1 1 1` it is the last word.
        let name = material.and_then(|material| material.diffuse_texture.as_deref());
        let picture = name
            .and_then(|name| if name.starts_with('-') { name.split_whitespace().last() } else { Some(name) })
            .map(beside);
        let place = *places.entry(picture.clone()).or_insert(parts.len());
        if place == parts.len() {
            let texture = picture.as_deref().map(read_picture).transpose()?.map(|picture| Arc::new(picture.image));
            parts.push(PropPart { texture, ..PropPart::default() });
        }
        super::check_size(&parts, mesh.indices.len())?;
        // Exporters leave any diffuse colour beside a texture, black included.
        let tint =
            material.and_then(|material| material.diffuse).filter(|_| picture.is_none()).map_or(Vec3::ONE, Vec3::from);
        let triple = |values: &[f32], index: usize| values.as_chunks().0.get(index).copied().map(Vec3::from_array);
        let part = &mut parts[place];
        part.indices.extend(mesh.indices.iter().map(|index| index + part.vertices.len() as u32));
        part.vertices.extend(mesh.positions.as_chunks().0.iter().enumerate().map(|(index, &position)| {
            let uv = mesh.texcoords.as_chunks().0.get(index).map_or(Vec2::ZERO, |&[u, v]| Vec2::new(u, 1.0 - v));
            let colour = triple(&mesh.vertex_color, index).map_or(tint, |own| own.powf(2.2));
            super::vertex(Vec3::from_array(position), triple(&mesh.normals, index).unwrap_or_default(), uv, colour)
        }));
    }
    Ok((parts, libraries.into_inner().into_iter().chain(places.into_keys().flatten()).collect()))
}
