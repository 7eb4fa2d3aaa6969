//! What one node draws, and how far that is from the truth.

use super::{PAINT_SIDE, Patch};
use crate::geom::{Aabb, Node};
use crate::ground::{Ground, Revision, Stance};
use crate::models::{Detail, DrawMesh};
use crate::scene::Structure;
use crate::surfaces::Model;

/// Up to this level a patch follows the finished ground, which means fusing all its tiles. Above it,
/// earthworks are too far away to see, and count as error instead.
const HIGHEST_FUSED_LEVEL: u32 = 3;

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
            None => mesh.add_tile(&ground.tile(node), &ground.terrain),
            Some(patch) if is_shaped && is_near => {
                gap_m = gap_m.max(patch.follow_features(ground, node));
                // A patch climbs a wall within one cell, so it is never farther from it than that.
                error_m = error_m.max(gap_m.min(patch.step_m.length()));
            }
            Some(_) => gap_m += summary.map_or(0.0, |summary| summary.max_move_m),
        }

        let texel_m = texel_m(ground, node);
        for model in summary.map_or(Vec::new(), |_| ground.surfaces.models_of(layout, node)) {
            match &**model {
                _ if !is_near && model.bounds().size().max_element() < texel_m / 4.0 => {}
                Model::Building(building) => {
                    // A flattened house's floor is known, and its foundation only has to reach far enough down.
                    let stance = match building.pad_level {
                        None if is_near => ground.stance(building),
                        _ => Stance::on(
                            building,
                            building
                                .natural
                                .with(building.natural.low - summary.map_or(0.0, |summary| summary.max_move_m)),
                        ),
                    };
                    let detail = match building.height_m + stance.base - building.natural.low + gap_m {
                        _ if is_near => Detail::Full,
                        walls_m if walls_m < error_m => Detail::Roofs,
                        _ => Detail::Blocks,
                    };
                    // The ground that is drawn may lie lower than the true one, here or in a coarser neighbour.
                    mesh.add_building(
                        building,
                        Stance { foundation: stance.foundation - gap_m - 0.3, ..stance },
                        detail,
                    );
                }
                Model::Span(span) if is_near || span.structure == Structure::Bridge => mesh.add_span(span),
                Model::Fence(fence) if is_near => mesh.add_fence(fence, |at| ground.height(at)),
                Model::Span(_) | Model::Fence(_) => {}
            }
        }
        mesh.vertices.shrink_to_fit();
        Self { node, revision: revision(ground, node), bounds: ground.bounds(node), error_m, gap_m, patch, mesh }
    }

    pub fn bytes(&self) -> usize {
        let patch = self
            .patch
            .as_ref()
            .map_or(0, |patch| size_of_val(&*patch.samples) + patch.paint.as_ref().map_or(0, |paint| 2 * paint.len()));
        patch + self.mesh.bytes()
    }
}
