//! Wavefront OBJ, with its materials in an MTL file and their textures in a folder.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{BufWriter, Write};

use glam::{DAffine3, DMat3, DVec3};
use rayon::prelude::*;

use super::{Patch, Stage, glb};
use crate::scene::Preset;
use crate::{Progress, Result};

/// One word, as a name must be: a space would end it, and a new line would start a command.
pub fn word(name: &str) -> String {
    name.chars().map(|c| if c.is_alphanumeric() || "-.".contains(c) { c } else { '_' }).collect()
}

/// OBJ names no axes, and these engines take its numbers as they are. Unreal mirrors Y by itself.
fn file_from_local(preset: Option<Preset>) -> (DMat3, &'static str) {
    match preset {
        Some(Preset::Unreal) => (DMat3::IDENTITY * 100.0, "Z up, centimetres"),
        Some(Preset::Beamng | Preset::Gazebo) => (DMat3::IDENTITY, "Z up, metres"),
        _ => (glb::y_up_from_local(preset), "Y up, metres"),
    }
}

/// Writes lines that are made on all cores.
fn write_lines<T: Sync>(
    out: &mut impl Write,
    items: &[T],
    line: impl Fn(&mut String, &T) -> std::fmt::Result + Sync,
) -> Result<()> {
    for batch in items.chunks(1 << 17) {
        let text = |items: &[T]| {
            let mut text = String::with_capacity(40 * items.len());
            items.iter().try_for_each(|item| line(&mut text, item)).expect("a string takes anything");
            text
        };
        batch
            .par_chunks(4096)
            .map(text)
            .collect::<Vec<_>>()
            .iter()
            .try_for_each(|text| out.write_all(text.as_bytes()))?;
    }
    Ok(())
}

fn write_patch(out: &mut impl Write, patch: &Patch, transform: DAffine3, first: usize) -> Result<()> {
    let (of_normals, short) = (transform.matrix3.inverse().transpose(), |value: f32| (value * 1e4).round() / 1e4 + 0.0);
    write_lines(out, &patch.positions, |text, at| {
        let at = transform.transform_point3(at.as_dvec3()).as_vec3() + 0.0;
        writeln!(text, "v {} {} {}", at.x, at.y, at.z)
    })?;
    write_lines(out, &patch.uvs, |text, uv| writeln!(text, "vt {} {}", uv.x, 1.0 - uv.y))?;
    write_lines(out, &patch.normals, |text, normal| {
        let normal = (of_normals * normal.as_dvec3()).normalize_or(DVec3::Z).as_vec3().map(short);
        writeln!(text, "vn {} {} {}", normal.x, normal.y, normal.z)
    })?;
    write_lines(out, patch.indices.as_chunks::<3>().0, |text, corners| {
        let [a, b, c] = corners.map(|corner| first + corner as usize);
        writeln!(text, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}")
    })
}

pub fn write(
    file: &File,
    stage: &Stage,
    materials_name: &str,
    preset: Option<Preset>,
    progress: &Progress,
) -> Result<()> {
    let (out, (axes, convention)) = (&mut BufWriter::with_capacity(1 << 20, file), file_from_local(preset));
    let system = stage.crs.map_or(String::new(), |crs| format!(" in {crs}"));
    writeln!(
        out,
        "# Hilltown. {convention}. Origin {} {} 0{system}\nmtllib {materials_name}",
        stage.origin.x, stage.origin.y
    )?;
    progress.begin("Writing the meshes", stage.objects.len());
    let mut first = 1;
    for object in &stage.objects {
        writeln!(out, "o {}", word(&object.name))?;
        for patch in &stage.meshes[object.mesh] {
            writeln!(out, "usemtl {}", word(&stage.paints[patch.paint].name))?;
            write_patch(out, patch, DAffine3::from_mat3(axes) * object.local_from_mesh, first)?;
            first += patch.positions.len();
        }
        progress.advance(1)?;
    }
    Ok(out.flush()?)
}

pub fn materials(stage: &Stage, texture_folder: &str) -> String {
    let entry = |paint: &super::Paint| {
        let [red, green, blue] = paint.colour.map(|channel| f32::from(channel) / 255.0);
        let texture =
            paint.texture.map(|index| format!("map_Kd {texture_folder}/{}\n", word(&stage.textures[index].name)));
        format!(
            "newmtl {}\nKd {red:.4} {green:.4} {blue:.4}\nKs 0 0 0\nillum 1\n{}\n",
            word(&paint.name),
            texture.unwrap_or_default()
        )
    };
    stage.paints.iter().map(entry).collect()
}
