//! The finished ground as binary PLY.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use crate::ground::{Ground, Mesh, Tile};
use crate::{Progress, Result};

const VERTEX_BYTES: usize = 24;
const FACE_BYTES: usize = 18;

/// Always the same length, as it is written again once the counts are known.
fn header(vertices: usize, faces: usize) -> String {
    let padding = " ".repeat(24 - format!("{vertices}{faces}").len());
    format!(
        "ply\nformat binary_little_endian 1.0\n\
         comment Hilltown ground. kind: 0 terrain, 1 road, 2 junction, 3 pad, 4 wall{padding}\n\
         element vertex {vertices}\nproperty double x\nproperty double y\nproperty double z\n\
         element face {faces}\nproperty list uchar uint vertex_indices\nproperty uchar kind\nproperty uint feature\n\
         end_header\n"
    )
}

fn encode(part: &Mesh) -> [Vec<u8>; 2] {
    let mut vertices = vec![0; part.vertices.len() * VERTEX_BYTES];
    for (record, value) in vertices.as_chunks_mut().0.iter_mut().zip(bytemuck::cast_slice::<_, f64>(&part.vertices)) {
        *record = value.to_le_bytes();
    }
    let mut faces = vec![3; part.faces.len() * FACE_BYTES];
    for (record, face) in faces.as_chunks_mut::<FACE_BYTES>().0.iter_mut().zip(&part.faces) {
        record[1..13].copy_from_slice(face.corners.map(u32::to_le_bytes).as_flattened());
        record[13] = face.kind as u8;
        record[14..].copy_from_slice(&face.feature.to_le_bytes());
    }
    [vertices, faces]
}

/// Faces follow all vertices in the file, so they wait in a nameless file in `scratch_folder`.
pub fn write(
    file: &File,
    scratch_folder: &Path,
    ground: &Ground,
    inspect: impl Fn(&Tile) + Sync,
    progress: &Progress,
) -> Result<()> {
    let scratch = tempfile::tempfile_in(scratch_folder)?;
    let mut outputs = [file, &scratch].map(|file| (BufWriter::with_capacity(1 << 20, file), 0));
    outputs[0].0.write_all(header(0, 0).as_bytes())?;
    ground.stream_mesh(progress, inspect, encode, |parts| {
        for part in parts {
            for ((output, written), bytes) in outputs.iter_mut().zip(part) {
                output.write_all(&bytes)?;
                *written += bytes.len();
            }
        }
        Ok(())
    })?;
    let [(mut vertices, vertex_bytes), (mut faces, face_bytes)] = outputs;
    vertices.flush()?;
    faces.rewind()?;
    io::copy(faces.get_mut(), vertices.get_mut())?;
    vertices.rewind()?;
    vertices.write_all(header(vertex_bytes / VERTEX_BYTES, face_bytes / FACE_BYTES).as_bytes())?;
    Ok(vertices.flush()?)
}
