//! What one node draws, and how far that is from the truth.

use super::{PAINT_SIDE, Patch};
use crate::geom::{Aabb, Node};
use crate::ground::{Ground, Revision, Stance};
use crate::models::{Detail, DrawMesh, Placement, trees_of};
use crate::scene::Structure;
use crate::surfaces::Model;

/// Up to this level a patch follows the finished ground, which means fusing all its tiles. Above it,
/// earthworks are too far away to see, and count as error instead.
const HIGHEST_FUSED_LEVEL: u32 = 3;
/// The largest texels, which cover 2 to 4 pixels, at which roofs and trees keep their shapes.
const SHAPED_ROOFS_M: f64 = 3.0;
const SHAPED_TREES_M: f64 = 2.2;
/// A wood is thinned until a node holds no more rows than this.
const TREES_A_SIDE: f64 = 48.0;

pub struct Content {
    pub node: Node,
    pub revision: Revision,
    pub bounds: Aabb,
    /// How far what is drawn may lie from full detail.
    pub error_m: f64,
    /// How far the ground may lie above or below the finished one. Beside a wall, this is more than the error.
    pub gap_m: f64,
    /// `None` if the ground is part of the mesh.
    pub patch: Option<Patch>,
    /// Its origin is the node's south-west corner, at the patch's datum.
    pub mesh: DrawMesh,
    /// The mesh's indices come in three runs, which meet here: what is only seen, what is seen and casts shadows, and the
    /// ground's stand-in, which only casts them.
    pub runs: [u32; 2],
    pub placements: Vec<Placement>,
}

pub fn revision(ground: &Ground, node: Node) -> Revision {
    ground.revision(node, |summary| summary.revision)
}

fn texel_m(ground: &Ground, node: Node) -> f64 {
    ground.layout().cell_m.max_element() * f64::from(node.side()) / PAINT_SIDE as f64
}

/// The part of a node's error that is known without building it.
pub fn least_error(ground: &Ground, node: Node) -> f64 {
    let natural = ground.terrain.relief(node).error_m;
    // Paint spreads an edge by half a texel either way.
    let blur_m = texel_m(ground, node) / 2.0;
    match ground.surfaces.summary(node) {
        Some(summary) if node.level > HIGHEST_FUSED_LEVEL => (natural + summary.max_move_m).max(blur_m),
        Some(_) if node.level > 0 => natural.max(blur_m),
        _ => natural,
    }
}

impl Content {
    pub fn build(ground: &Ground, node: Node) -> Self {
        let (layout, relief, summary) = (ground.layout(), ground.terrain.relief(node), ground.surfaces.summary(node));
        let (is_shaped, is_near) = (ground.surfaces.is_shaped(node), node.level <= HIGHEST_FUSED_LEVEL);
        let mut mesh = DrawMesh::at(layout.rect(node).min.extend(relief.heights.low));
        let (mut error_m, mut gap_m) = (least_error(ground, node), relief.error_m);
        let mut patch = (node.level > 0 || !is_shaped).then(|| Patch::natural(ground, node));
        match &mut patch {
            None => {
                mesh.add_floor(&ground.tile(node), &ground.terrain);
                mesh.add_trim(node, ground);
            }
            Some(patch) if is_shaped && is_near => {
                gap_m = gap_m.max(patch.follow_features(ground, node));
                // A patch climbs a wall within one cell, so it is never farther from it than that.
                error_m = error_m.max(gap_m.min(patch.step_m.length()));
            }
            Some(_) => gap_m += summary.map_or(0.0, |summary| summary.max_move_m),
        }

        let (only_seen, tile) = (mesh.indices.len() as u32, patch.is_none().then(|| ground.tile(node)));
        tile.iter().for_each(|tile| mesh.add_retaining_walls(tile));
        let mut content = Self {
            node,
            revision: revision(ground, node),
            bounds: ground.bounds(node),
            error_m,
            gap_m,
            patch,
            mesh,
            runs: [only_seen; 2],
            placements: Vec::new(),
        };
        for model in summary.map_or(Vec::new(), |_| ground.surfaces.models_of(layout, node)) {
            content.add_model(model, ground);
        }
        content.runs[1] = content.mesh.indices.len() as u32;
        super::caster::add_ground(&mut content, tile.as_deref(), layout);
        content.mesh.vertices.shrink_to_fit();
        content.mesh.indices.shrink_to_fit();
        content
    }

    /// In as much detail as shows at the distances from which this node is drawn.
    fn add_model(&mut self, model: &Model, ground: &Ground) {
        let (texel_m, is_near) = (texel_m(ground, self.node), self.node.level <= HIGHEST_FUSED_LEVEL);
        let detail = |shaped_m: f64| match self.node.level {
            0 => Detail::Full,
            _ if texel_m <= shaped_m => Detail::Shapes,
            _ => Detail::Blocks,
        };
        match model {
            Model::Grove(grove) => {
                let rows = texel_m * PAINT_SIDE as f64 / grove.spacing_m;
                let stride = ((rows / TREES_A_SIDE).ceil() as u32).next_power_of_two();
                // The denser the wood, the less of each tree shows.
                let detail = detail(SHAPED_TREES_M).max(match rows {
                    ..16.0 => Detail::Full,
                    ..36.0 => Detail::Shapes,
                    _ => Detail::Blocks,
                });
                for tree in trees_of(grove, stride as i32, ground) {
                    let foot = if is_near { ground.height(tree.at) } else { ground.terrain.height(tree.at) };
                    self.mesh.add_tree(&tree, foot, detail);
                }
            }
            _ if !is_near && model.bounds().size().max_element() < texel_m / 4.0 => {}
            Model::Building(building) => {
                // A flattened house's floor is known, and its foundation only has to reach far enough down.
                let moved_m = ground.surfaces.summary(self.node).map_or(0.0, |summary| summary.max_move_m);
                let stance = match building.pad_level {
                    None if is_near => ground.stance(building),
                    _ => Stance::on(building, building.natural.with(building.natural.low - moved_m)),
                };
                let walls_m = building.height_m + stance.base - building.natural.low + self.gap_m;
                let detail = if !is_near && walls_m < self.error_m { Detail::Roofs } else { detail(SHAPED_ROOFS_M) };
                // The ground that is drawn may lie lower than the true one, here or in a coarser neighbour.
                self.mesh.add_building(
                    building,
                    Stance { foundation: stance.foundation - self.gap_m - 0.3, ..stance },
                    detail,
                    ground,
                );
                self.placements.extend(Placement::of(building, stance.base).filter(|_| detail <= Detail::Shapes));
            }
            Model::Span(span) if span.structure == Structure::Bridge => {
                self.mesh.add_span(span, detail(SHAPED_TREES_M))
            }
            _ if is_near => self.mesh.add_model(model, ground),
            _ => {}
        }
    }

    pub fn bytes(&self) -> usize {
        let patch = self.patch.as_ref().map_or(0, |patch| {
            size_of_val(&*patch.samples) + patch.paint.as_ref().map_or(0, |paint| size_of_val(&**paint))
        });
        patch + self.mesh.bytes()
    }
}
