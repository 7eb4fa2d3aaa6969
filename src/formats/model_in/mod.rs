//! Users' own buildings, from glTF, GLB and OBJ. All three have Y up and their front toward +Z.

mod gltf;
mod obj;

use std::path::Path;

use glam::{Vec2, Vec3};

use crate::error::ensure;
use crate::models::{Material, Prop, PropPart, Vertex};
use crate::{Error, Result};

pub const MODEL_EXTENSIONS: [&str; 3] = ["glb", "gltf", "obj"];
const MAX_TRIANGLES: usize = 2_000_000;

/// The model, and the other files that it is made from.
pub fn read_model(path: &Path) -> Result<(Prop, Vec<std::path::PathBuf>)> {
    let read = || {
        let (parts, companions) = match super::extension(path).as_str() {
            // The library trusts parts of a file that its own validation does not check, and panics on them.
            "glb" | "gltf" => std::panic::catch_unwind(|| gltf::read(path))
                .map_err(|_| Error::invalid("cannot be read as glTF: it is damaged"))??,
            "obj" => obj::read(path)?,
            _ => return Err(Error::invalid("is not a model that Hilltown reads: .glb, .gltf or .obj")),
        };
        Ok((Prop::new(parts)?, companions))
    };
    read().map_err(|error| error.in_file(path))
}

/// Without a normal, a face is shaded flat.
fn vertex(position: Vec3, normal: Vec3, uv: Vec2, linear_colour: Vec3) -> Vertex {
    let upright = |at: Vec3| Vec3::new(at.x, -at.z, at.y);
    let colour = (linear_colour.powf(1.0 / 2.2) * 255.0).round().as_u8vec3().to_array();
    Vertex::new(upright(position), upright(normal), uv, (Material::Plain, colour))
}

fn check_size(parts: &[PropPart], more_indices: usize) -> Result<()> {
    let size = parts.iter().map(|part| part.indices.len().max(part.vertices.len())).sum::<usize>() + more_indices;
    ensure!(size <= 3 * MAX_TRIANGLES, "has over {MAX_TRIANGLES} triangles, which is too many for one building");
    Ok(())
}
