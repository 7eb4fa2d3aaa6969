//! Gathers the scene's meshes as named objects.
//!
//! Terrain, roads and walls are all measured from the one origin, so that the vertices they share stay equal.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec2, DVec3, Vec2, Vec3};
use rayon::prelude::*;

use super::Exporter;
use super::paints::{self, Patches, Skin, WHITE, built_in, rounded};
use crate::Result;
use crate::error::ensure;
use crate::formats::model_out::{Object, Stage};
use crate::formats::tables::Site;
use crate::geom::{Node, Rect};
use crate::ground::{Ground, Mesh, Stance};
use crate::models::{Detail, DrawMesh, Material, Placement, Prop, Vertex};
use crate::project::{Assets, Built};
use crate::scene::{FeatureId, HouseStyle, MeshLayer, Structure};
use crate::surfaces::{Building, Kind, Model};

/// About 2 GiB, with their triangles.
const MAX_VERTICES: usize = 40_000_000;
/// Foundations reach this much deeper than the ground, which a heightmap follows only roughly.
const FOOTING_M: f64 = 0.3;

/// An object: its layer, what it is, and the feature that it belongs to, if any.
type Key = (MeshLayer, &'static str, Option<FeatureId>);

/// Part of an object, and the point that it is measured from.
type Piece = (Key, DVec3, Patches);

fn whole(mesh: &DrawMesh) -> Patches {
    let mut patches = Patches::default();
    patches.add(&mesh.vertices, mesh.indices.as_chunks().0.iter(), built_in);
    patches
}

/// The renderer lays the ground's textures by position.
fn uv_from_above(position: Vec3, repeat_m: f64) -> Vec2 {
    Vec2::new(position.x, -position.y) / repeat_m as f32
}

/// Of a house with a model, only the foundation is generated, and its box can be asked for.
fn with_model(building: &Building) -> Building {
    let style = HouseStyle { model: Some(String::new()), ..HouseStyle::default() };
    Building { style, outline: building.outline.clone(), ..*building }
}

pub(super) fn sites<'a>(Built { scene, ground }: &'a Built, assets: &Assets) -> Vec<Site<'a>> {
    let block = Prop::stand_in();
    let plan = Rect::of(block.footprint.iter().copied());
    let block_from_cube = DAffine3::from_translation(plan.centre().extend(block.heights.low))
        * DAffine3::from_scale(plan.size().extend(block.heights.length()));
    let site = |(id, feature): (FeatureId, &'a crate::scene::Feature)| {
        let building = ground.surfaces.building(id)?;
        let (Stance { base, foundation }, model) = (ground.stance(building), building.style.model.as_deref());
        let placement = Placement::of(&with_model(building), base)?;
        let world_from_model = match model.and_then(|name| assets.models.get(name)) {
            Some(prop) => prop.world_from_model(&placement),
            None => block.world_from_model(&placement) * block_from_cube,
        };
        Some(Site {
            id,
            name: feature.name(),
            kind: &building.style.kind,
            model,
            world_from_model,
            foundation_m: base - foundation,
        })
    };
    scene.features().into_par_iter().filter_map(site).collect()
}

fn tile_pieces(ground: &Ground, node: Node, origin: DVec3) -> Vec<Piece> {
    let (tile, [mut floor, mut walls, mut trim]) = (ground.fuse(node), [origin; 3].map(DrawMesh::at));
    walls.add_retaining_walls(&tile);
    trim.add_trim(node, ground);
    let mut pieces = vec![
        ((MeshLayer::Walls, "walls", None), origin, whole(&walls)),
        ((MeshLayer::Roads, "sidewalks", None), origin, whole(&trim)),
    ];
    let mut roads: Vec<FeatureId> =
        tile.floor().iter().filter(|face| face.is_paved()).map(|face| face.feature).collect();
    roads.sort_unstable();
    roads.dedup();
    if !roads.is_empty() {
        floor.add_floor(&tile, &ground.terrain);
    }
    let unmarked = floor.vertices.iter_mut().filter(|vertex| vertex.markings[0] == 0);
    unmarked.for_each(|vertex| vertex.uv = uv_from_above(vertex.position, Material::REPEAT_M));
    for id in roads {
        // The floor's triangles come in the order of the tile's faces.
        let faces = floor
            .indices
            .as_chunks()
            .0
            .iter()
            .zip(tile.floor())
            .filter(|(_, face)| face.is_paved() && face.feature == id);
        let mut patches = Patches::default();
        patches.add(&floor.vertices, faces.map(|(corners, _)| corners), built_in);
        pieces.push(((MeshLayer::Roads, "road", Some(id)), origin, patches));
    }
    pieces
}

fn model_pieces(model: &Model, ground: &Ground, origin: DVec3, layers: &[MeshLayer], footing_m: f64) -> Vec<Piece> {
    let (id, mut mesh, mut patches) = (Some(model.feature()), DrawMesh::at(origin), Patches::default());
    match model {
        Model::Span(span) if layers.contains(&MeshLayer::Roads) => {
            mesh.add_model(model, ground);
            vec![(
                (MeshLayer::Roads, if span.structure == Structure::Bridge { "bridge" } else { "tunnel" }, id),
                origin,
                whole(&mesh),
            )]
        }
        Model::Grove(_) if layers.contains(&MeshLayer::Trees) => {
            mesh.add_model(model, ground);
            patches.add(&mesh.vertices, mesh.indices.as_chunks().0.iter(), |vertex| rounded(built_in(vertex), 32));
            vec![((MeshLayer::Trees, "wood", id), origin, patches)]
        }
        Model::Building(building) => {
            let stance = ground.stance(building);
            let middle = building.outline.bounds.centre().extend(stance.base);
            let [mut foundation, mut house] = [middle; 2].map(DrawMesh::at);
            foundation.add_building(
                &with_model(building),
                Stance { foundation: stance.foundation - footing_m, ..stance },
                Detail::Full,
                ground,
            );
            if building.style.model.is_none() && layers.contains(&MeshLayer::Buildings) {
                house.add_building(building, Stance { foundation: stance.base, ..stance }, Detail::Full, ground);
            }
            vec![
                ((MeshLayer::Foundations, "foundation", id), middle, whole(&foundation)),
                ((MeshLayer::Buildings, "house", id), middle, whole(&house)),
            ]
        }
        _ => Vec::new(),
    }
}

impl Exporter<'_> {
    /// The terrain and the pads, with an aerial photo if one covers them.
    fn terrain_patches(&self, mesh: &Mesh) -> Patches {
        let (terrain, origin, mut patches) = (&self.built.ground.terrain, self.origin.extend(0.0), Patches::default());
        let photo = self.assets.photo.as_ref().filter(|photo| {
            photo.rect.grown(terrain.grid.cell_m.max_element()).intersection(terrain.extent()) == terrain.extent()
        });
        let grass_m =
            if self.assets.ground[0].is_some() { self.built.scene.look.texture_size } else { Material::REPEAT_M };
        for (kind, material, repeat_m) in
            [(Kind::Terrain, Material::Terrain, grass_m), (Kind::Pad, Material::Pad, Material::REPEAT_M)]
        {
            let (faces, mut normals) =
                (mesh.faces.iter().filter(|face| face.kind == kind), vec![Vec3::ZERO; mesh.vertices.len()]);
            for face in faces.clone() {
                let [a, b, c] = mesh.triangle(face);
                face.corners.iter().for_each(|&corner| normals[corner as usize] += (b - a).cross(c - a).as_vec3());
            }
            let photo = photo.filter(|_| kind == Kind::Terrain);
            let vertex = |(&at, normal): (&DVec3, Vec3)| {
                let position = (at - origin).as_vec3();
                let on_photo =
                    photo.map(|photo| DVec2::new(at.x - photo.rect.min.x, photo.rect.max.y - at.y) / photo.rect.size());
                let uv =
                    on_photo.map_or(uv_from_above(position, repeat_m), |uv| uv.as_vec2().clamp(Vec2::ZERO, Vec2::ONE));
                Vertex::new(position, normal.normalize_or(Vec3::Z), uv, (material, WHITE))
            };
            let vertices: Vec<Vertex> = mesh.vertices.iter().zip(normals).map(vertex).collect();
            patches.add(&vertices, faces.map(|face| &face.corners), |vertex| {
                photo.map_or(built_in(vertex), |_| (Skin::Photo, WHITE))
            });
        }
        patches
    }

    pub(super) fn stage(&mut self, layers: &[MeshLayer], bakes_tints: bool) -> Result<Stage> {
        let (Built { scene, ground }, origin, progress) = (self.built, self.origin.extend(0.0), self.progress);
        let mut objects: BTreeMap<Key, (DVec3, Patches)> = BTreeMap::new();
        let mut vertices = 0;
        let mut take = |pieces: Vec<Piece>| {
            for (key, from, patches) in
                pieces.into_iter().filter(|(key, _, patches)| layers.contains(&key.0) && !patches.0.is_empty())
            {
                vertices += patches.0.values().map(|patch| patch.positions.len()).sum::<usize>();
                objects.entry(key).or_insert((from, Patches::default())).1.append(patches);
            }
            ensure!(
                vertices <= MAX_VERTICES,
                "would have over 40 million vertices; export fewer layers at once (--layers)"
            );
            Ok(())
        };
        if layers.contains(&MeshLayer::Terrain) {
            let mesh = self.simplified()?;
            take(vec![((MeshLayer::Terrain, "terrain", None), origin, self.terrain_patches(&mesh))])?;
        }
        let tiles = if layers.iter().any(|layer| matches!(layer, MeshLayer::Roads | MeshLayer::Walls)) {
            ground.shaped_tiles()
        } else {
            Vec::new()
        };
        let features = scene.features();
        let models: Vec<&Model> = features
            .iter()
            .flat_map(|(id, _)| ground.surfaces.parts(*id))
            .flat_map(|part| &part.models)
            .map(|model| &**model)
            .collect();
        progress.begin("Making the meshes", tiles.len() + models.len());
        for batch in tiles.chunks(256) {
            take(batch.par_iter().flat_map_iter(|&node| tile_pieces(ground, node, origin)).collect())?;
            progress.advance(batch.len())?;
        }
        let footing_m = FOOTING_M + self.max_error_m();
        for batch in models.chunks(256) {
            take(
                batch
                    .par_iter()
                    .flat_map_iter(|model| model_pieces(model, ground, origin, layers, footing_m))
                    .collect(),
            )?;
            progress.advance(batch.len())?;
        }

        let name = |what: &str, id: Option<FeatureId>| match id.and_then(|id| Some((id, scene.get(id)?.name()))) {
            Some((id, name)) => format!("{what}-{id} {name}").trim_end().to_owned(),
            None => what.to_owned(),
        };
        let (mut stage, mut meshes) =
            (Stage { origin: self.origin, crs: ground.terrain.crs, ..Stage::default() }, Vec::new());
        for ((layer, what, id), (from, patches)) in objects {
            stage.objects.push(Object {
                name: name(what, id),
                layer,
                mesh: meshes.len(),
                local_from_mesh: DAffine3::from_translation(from - origin),
            });
            meshes.push(patches);
        }
        // Houses with one model share its mesh.
        let mut shared: BTreeMap<String, usize> = BTreeMap::new();
        let houses =
            models.iter().filter(|_| layers.contains(&MeshLayer::Buildings)).filter_map(|model| model.as_building());
        for placement in houses
            .filter(|house| house.style.model.is_some())
            .filter_map(|house| Placement::of(house, ground.stance(house).base))
        {
            let prop = self.assets.model(&placement.model);
            let mesh = *shared.entry(placement.model.clone()).or_insert_with(|| {
                let mut patches = Patches::default();
                for (index, part) in prop.parts.iter().enumerate() {
                    let step = if part.vertices.iter().all(|vertex| vertex.colour == part.vertices[0].colour) {
                        1
                    } else {
                        16
                    };
                    let coat = |vertex: &Vertex| {
                        rounded((Skin::Own(placement.model.clone(), index), built_in(vertex).1), step)
                    };
                    patches.add(&part.vertices, part.indices.as_chunks().0.iter(), coat);
                }
                meshes.push(patches);
                meshes.len() - 1
            });
            let local_from_mesh = DAffine3::from_translation(-origin) * prop.world_from_model(&placement);
            stage.objects.push(Object {
                name: name("house", Some(placement.feature)),
                layer: MeshLayer::Buildings,
                mesh,
                local_from_mesh,
            });
        }
        paints::finish(stage, meshes, bakes_tints, &self.assets)
    }
}
