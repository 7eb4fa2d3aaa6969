//! Binary glTF, which always has Y up and metres. Each layer is a node, with its objects under it.

use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::path::Path;

use glam::{DAffine3, DMat3, DVec3, Vec3};
use serde_json::{Value, json};

use super::{Paint, Patch, Stage, Texture};
use crate::Result;
use crate::error::ensure;
use crate::scene::{MeshLayer, Preset};

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const VERTICES: u32 = 34_962;
const INDICES: u32 = 34_963;

/// Unity's importers mirror X, so the scene is turned round for it to arrive with north along Z.
pub fn y_up_from_local(preset: Option<Preset>) -> DMat3 {
    let east = if preset == Some(Preset::Unity) { -1.0 } else { 1.0 };
    DMat3::from_cols(DVec3::X * east, DVec3::NEG_Z * east, DVec3::Y)
}

/// The binary chunk follows the JSON that describes it, so it waits in a file. The JSON is kept as text, which takes
/// a tenth of the memory.
struct Buffer {
    bytes: BufWriter<File>,
    length: usize,
    views: Vec<String>,
    accessors: Vec<String>,
}

impl Buffer {
    fn view(&mut self, bytes: &[u8], more: &str) -> Result<usize> {
        self.views.push(format!(r#"{{"buffer":0,"byteOffset":{},"byteLength":{}{more}}}"#, self.length, bytes.len()));
        self.bytes.write_all(bytes)?;
        self.bytes.write_all(&[0; 3][..bytes.len().next_multiple_of(4) - bytes.len()])?;
        self.length += bytes.len().next_multiple_of(4);
        Ok(self.views.len() - 1)
    }

    fn accessor(&mut self, words: &[u32], width: usize, more: &str) -> Result<usize> {
        let (kind, component, target) =
            [("SCALAR", UNSIGNED_INT, INDICES), ("VEC2", FLOAT, VERTICES), ("VEC3", FLOAT, VERTICES)][width - 1];
        let little_endian: Vec<u32> = words.iter().map(|word| word.to_le()).collect();
        let view = self.view(bytemuck::cast_slice(&little_endian), &format!(r#","target":{target}"#))?;
        let count = words.len() / width;
        self.accessors.push(format!(
            r#"{{"bufferView":{view},"componentType":{component},"type":"{kind}","count":{count}{more}}}"#
        ));
        Ok(self.accessors.len() - 1)
    }

    fn primitive(&mut self, patch: &Patch, turn: DMat3) -> Result<Value> {
        let turned = |vectors: &[Vec3]| vectors.iter().map(|&vector| turn.as_mat3() * vector).collect::<Vec<_>>();
        let positions = turned(&patch.positions);
        let [min, max] = [Vec3::min, Vec3::max].map(|extreme| json!(positions.iter().copied().reduce(extreme)));
        let attributes = json!({
            "POSITION": self.accessor(bytemuck::cast_slice(&positions), 3, &format!(r#","min":{min},"max":{max}"#))?,
            "NORMAL": self.accessor(bytemuck::cast_slice(&turned(&patch.normals)), 3, "")?,
            "TEXCOORD_0": self.accessor(bytemuck::cast_slice(&patch.uvs), 2, "")?,
        });
        Ok(json!({"attributes": attributes, "indices": self.accessor(&patch.indices, 1, "")?, "material": patch.paint}))
    }
}

fn material(paint: &Paint, stage: &Stage) -> Value {
    let [red, green, blue] = paint.colour.map(|channel| (f64::from(channel) / 255.0).powf(2.2));
    let surface = json!({"baseColorFactor": [red, green, blue, 1.0], "metallicFactor": 0.0, "roughnessFactor": 0.9});
    let mut material = json!({"name": paint.name, "pbrMetallicRoughness": surface});
    if let Some(index) = paint.texture {
        material["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": index});
        material["alphaMode"] = if stage.textures[index].has_holes { "MASK" } else { "OPAQUE" }.into();
    }
    material
}

/// The objects, and after them the layers that hold any.
fn nodes(stage: &Stage, turn: DMat3) -> Vec<String> {
    let objects = stage.objects.iter().map(|object| {
        let transform = DAffine3::from_mat3(turn) * object.local_from_mesh * DAffine3::from_mat3(turn.transpose());
        let (scale, rotation, translation) = transform.to_scale_rotation_translation();
        let mut node = json!({"name": object.name, "mesh": object.mesh, "translation": translation});
        if transform.matrix3 != DMat3::IDENTITY {
            (node["rotation"], node["scale"]) = (json!(rotation.normalize()), json!(scale));
        }
        node
    });
    let layers = MeshLayer::ALL.into_iter().filter_map(|layer| {
        let children: Vec<usize> =
            (0..stage.objects.len()).filter(|&index| stage.objects[index].layer == layer).collect();
        (!children.is_empty()).then(|| json!({"name": format!("{layer:?}"), "children": children}))
    });
    objects.chain(layers).map(|node| node.to_string()).collect()
}

pub fn write(mut file: &File, scratch_folder: &Path, stage: &Stage, preset: Option<Preset>) -> Result<()> {
    let (turn, bytes) =
        (y_up_from_local(preset), BufWriter::with_capacity(1 << 20, tempfile::tempfile_in(scratch_folder)?));
    let (mut buffer, mut meshes) = (Buffer { bytes, length: 0, views: Vec::new(), accessors: Vec::new() }, Vec::new());
    let mut names = vec![""; stage.meshes.len()];
    stage.objects.iter().rev().for_each(|object| names[object.mesh] = &object.name);
    for (patches, name) in stage.meshes.iter().zip(names) {
        let primitives: Value = patches.iter().map(|patch| buffer.primitive(patch, turn)).collect::<Result<_>>()?;
        meshes.push(json!({"name": name, "primitives": primitives}).to_string());
    }
    let image = |texture: &Texture| {
        let (name, ending) = texture.name.rsplit_once('.').unwrap_or_default();
        let kind = if ending == "png" { "image/png" } else { "image/jpeg" };
        Ok(json!({"name": name, "mimeType": kind, "bufferView": buffer.view(&texture.bytes, "")?}).to_string())
    };
    let (images, nodes) = (stage.textures.iter().map(image).collect::<Result<Vec<_>>>()?, nodes(stage, turn));
    let roots: Vec<usize> = (stage.objects.len()..nodes.len()).collect();
    let lists = [
        ("scenes", vec![if roots.is_empty() { json!({}) } else { json!({"nodes": roots}) }.to_string()]),
        ("textures", (0..images.len()).map(|image| json!({"source": image}).to_string()).collect()),
        ("images", images),
        ("materials", stage.paints.iter().map(|paint| material(paint, stage).to_string()).collect()),
        ("nodes", nodes),
        ("meshes", meshes),
        ("accessors", buffer.accessors),
        ("bufferViews", buffer.views),
        ("buffers", Vec::from_iter((buffer.length > 0).then(|| json!({"byteLength": buffer.length}).to_string()))),
    ];
    let place = json!({"origin": stage.origin.extend(0.0), "crs": stage.crs, "east": turn.x_axis + 0.0, "north": turn.y_axis + 0.0});
    let mut text =
        format!(r#"{{"asset":{},"scene":0"#, json!({"version": "2.0", "generator": "Hilltown", "extras": place}));
    // glTF forbids empty lists.
    lists
        .into_iter()
        .filter(|(_, list)| !list.is_empty())
        .for_each(|(name, list)| text += &format!(r#","{name}":[{}]"#, list.join(",")));
    text += &"}   "[..(text.len() + 1).next_multiple_of(4) - text.len()];

    let length = 20 + text.len() + if buffer.length > 0 { 8 + buffer.length } else { 0 };
    ensure!(length <= u32::MAX as usize, "would be over GLB's limit of 4 GiB; export fewer layers");
    let word = |number: usize| (number as u32).to_le_bytes();
    file.write_all([*b"glTF", word(2), word(length), word(text.len()), *b"JSON"].as_flattened())?;
    file.write_all(text.as_bytes())?;
    if buffer.length > 0 {
        file.write_all([word(buffer.length), *b"BIN\0"].as_flattened())?;
        buffer.bytes.rewind()?;
        std::io::copy(buffer.bytes.get_mut(), &mut file)?;
    }
    Ok(())
}
