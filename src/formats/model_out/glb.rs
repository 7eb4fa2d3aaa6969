//! Binary glTF, which always has Y up and metres. Each layer is a node, with its objects under it.

use std::fs::File;
use std::io::{BufWriter, Write};

use glam::{DAffine3, DMat3, DVec3, Vec3};
use serde_json::{Value, json};

use super::{Paint, Patch, Stage};
use crate::error::ensure;
use crate::scene::{MeshLayer, Preset};
use crate::{Error, Result};

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const VERTICES: u32 = 34_962;
const INDICES: u32 = 34_963;

/// Unity's importers mirror X, so the scene is turned round for it to arrive with north along Z.
pub fn y_up_from_local(preset: Option<Preset>) -> DMat3 {
    let east = if preset == Some(Preset::Unity) { -1.0 } else { 1.0 };
    DMat3::from_cols(DVec3::X * east, DVec3::NEG_Z * east, DVec3::Y)
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    fn view(&mut self, bytes: impl Iterator<Item = u8>) -> usize {
        let start = self.bytes.len();
        self.bytes.extend(bytes);
        self.views.push(json!({"buffer": 0, "byteOffset": start, "byteLength": self.bytes.len() - start}));
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    fn accessor(&mut self, words: &[u32], width: usize) -> usize {
        let view = self.view(words.iter().flat_map(|word| word.to_le_bytes()));
        let (kind, component, target) =
            [("SCALAR", UNSIGNED_INT, INDICES), ("VEC2", FLOAT, VERTICES), ("VEC3", FLOAT, VERTICES)][width - 1];
        self.views[view]["target"] = target.into();
        self.accessors
            .push(json!({"bufferView": view, "componentType": component, "type": kind, "count": words.len() / width}));
        self.accessors.len() - 1
    }

    fn primitive(&mut self, patch: &Patch, turn: DMat3) -> Value {
        let turned = |vectors: &[Vec3]| vectors.iter().map(|&vector| turn.as_mat3() * vector).collect::<Vec<_>>();
        let positions = turned(&patch.positions);
        let position = self.accessor(bytemuck::cast_slice(&positions), 3);
        self.accessors[position]["min"] = json!(positions.iter().copied().reduce(Vec3::min));
        self.accessors[position]["max"] = json!(positions.iter().copied().reduce(Vec3::max));
        let normal = self.accessor(bytemuck::cast_slice(&turned(&patch.normals)), 3);
        let attributes = json!({"POSITION": position, "NORMAL": normal, "TEXCOORD_0": self.accessor(bytemuck::cast_slice(&patch.uvs), 2)});
        json!({"attributes": attributes, "indices": self.accessor(&patch.indices, 1), "material": patch.paint})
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

pub fn write(file: &File, stage: &Stage, preset: Option<Preset>) -> Result<()> {
    let (turn, mut buffer) = (y_up_from_local(preset), Buffer::default());
    let mut meshes: Vec<Value> = (stage.meshes.iter())
        .map(|patches| json!({"primitives": patches.iter().map(|patch| buffer.primitive(patch, turn)).collect::<Value>()}))
        .collect();
    let mut nodes = Vec::new();
    for object in &stage.objects {
        let transform = DAffine3::from_mat3(turn) * object.local_from_mesh * DAffine3::from_mat3(turn.transpose());
        let (scale, rotation, translation) = transform.to_scale_rotation_translation();
        let mut node = json!({"name": object.name, "mesh": object.mesh, "translation": translation});
        if transform.matrix3 != DMat3::IDENTITY {
            (node["rotation"], node["scale"]) = (json!(rotation.normalize()), json!(scale));
        }
        nodes.push(node);
        if meshes[object.mesh].get("name").is_none() {
            meshes[object.mesh]["name"] = object.name.as_str().into();
        }
    }
    for layer in MeshLayer::ALL {
        let children: Vec<usize> =
            (0..stage.objects.len()).filter(|&index| stage.objects[index].layer == layer).collect();
        nodes.extend((!children.is_empty()).then(|| json!({"name": format!("{layer:?}"), "children": children})));
    }
    let images: Vec<Value> = (stage.textures.iter())
        .map(|texture| {
            let (name, ending) = texture.name.rsplit_once('.').unwrap_or_default();
            let kind = if ending == "png" { "image/png" } else { "image/jpeg" };
            json!({"name": name, "mimeType": kind, "bufferView": buffer.view(texture.bytes.iter().copied())})
        })
        .collect();
    let roots: Vec<usize> = (stage.objects.len()..nodes.len()).collect();
    let place = json!({"origin": stage.origin.extend(0.0), "crs": stage.crs, "east": turn.x_axis + 0.0, "north": turn.y_axis + 0.0});
    let mut root = json!({
        "asset": {"version": "2.0", "generator": "Hilltown", "extras": place},
        "scene": 0,
        "scenes": [if roots.is_empty() { json!({}) } else { json!({"nodes": roots}) }],
    });
    let lists = [
        ("textures", (0..images.len()).map(|image| json!({"source": image})).collect()),
        ("images", images),
        ("materials", stage.paints.iter().map(|paint| material(paint, stage)).collect()),
        ("nodes", nodes),
        ("meshes", meshes),
        ("accessors", buffer.accessors),
        ("bufferViews", buffer.views),
        ("buffers", Vec::from_iter((!buffer.bytes.is_empty()).then(|| json!({"byteLength": buffer.bytes.len()})))),
    ];
    // glTF forbids empty lists.
    lists.into_iter().filter(|(_, list)| !list.is_empty()).for_each(|(name, list)| root[name] = list.into());
    let json = serde_json::to_vec(&root).map_err(Error::invalid)?;
    ensure!(
        json.len() + buffer.bytes.len() < u32::MAX as usize - 64,
        "would be over GLB's limit of 4 GiB; export fewer layers"
    );
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    let glb = gltf::Glb { header, json: json.into(), bin: (!buffer.bytes.is_empty()).then(|| buffer.bytes.into()) };
    let mut out = BufWriter::new(file);
    glb.to_writer(&mut out).map_err(Error::invalid)?;
    Ok(out.flush()?)
}
