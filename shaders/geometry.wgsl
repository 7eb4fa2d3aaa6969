// Places the two kinds of geometry: the shared grid patch, and a node's own mesh.

// One quadtree node. Sides are west, south, east and north.
struct Node {
    @location(0) origin: vec3<f32>,
    @location(1) layer_and_shade: vec2<u32>,
    @location(2) step_and_limit: vec4<f32>,
    @location(3) stitch: vec4<u32>,
    @location(4) skirts: vec4<f32>,
}

struct Surface {
    @builtin(position) @invariant clip: vec4<f32>,
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) lift: f32,
    @location(3) paint_at: vec2<f32>,
    // The material, a building's variety and whether its roof is pitched, or a patch's layer; then the node's shade.
    @location(4) @interpolate(flat) look: vec4<u32>,
}

@group(1) @binding(0) var samples: texture_2d_array<f32>;

const CELLS = 32u;
const SIDE = CELLS + 1u;

@vertex
fn patch_vertex(@builtin(vertex_index) index: u32, node: Node) -> Surface {
    var at = vec2(index % SIDE, index / SIDE);
    var drop = 0.0;
    // Four more rows are the lower edges of the skirts.
    if at.y >= SIDE {
        let side = at.y - SIDE;
        let edge = (side / 2u) * CELLS;
        at = select(vec2(at.x, edge), vec2(edge, at.x), side % 2u == 0u);
        drop = node.skirts[side];
    }
    // Where the neighbour is coarser, the edge collapses onto its vertices. One on the terrain's rim stays.
    let limit = node.step_and_limit.zw;
    let edge = at;
    let inside = vec2<f32>(edge) < limit;
    if inside.y && edge.x % CELLS == 0u {
        at.y -= edge.y % select(node.stitch.z, node.stitch.x, edge.x == 0u);
    }
    if inside.x && edge.y % CELLS == 0u {
        at.x -= edge.x % select(node.stitch.w, node.stitch.y, edge.y == 0u);
    }
    let sample = textureLoad(samples, at, node.layer_and_shade.x, 0);
    let cells = min(vec2<f32>(at), limit);
    let position = node.origin + vec3(cells * node.step_and_limit.xy, sample.x - drop);
    let look = vec4(0u, node.layer_and_shade.x, 0u, node.layer_and_shade.y);
    return Surface(frame.clip_from_relative * vec4(position, 1.0), position, vec3(-sample.zw, 1.0), sample.y, cells / f32(CELLS), look);
}

struct MeshVertex {
    @location(5) position_and_lift: vec4<f32>,
    @location(6) normal: vec4<f32>,
    // The material, the variety, the skirt's side plus one, and whether the roof is pitched.
    @location(7) look: vec4<u32>,
}

@vertex
fn mesh_vertex(node: Node, vertex: MeshVertex) -> Surface {
    var position = node.origin + vertex.position_and_lift.xyz;
    if vertex.look.z > 0u {
        position.z -= node.skirts[vertex.look.z - 1u];
    }
    // A foundation can lie in the plane of a retaining wall. Sliding the wall along the line of sight
    // lets the foundation win, and moves nothing on screen.
    if vertex.look.x == WALL {
        position *= 1.0002;
    }
    let look = vec4(vertex.look.xyw, node.layer_and_shade.y);
    return Surface(frame.clip_from_relative * vec4(position, 1.0), position, vertex.normal.xyz, vertex.position_and_lift.w, vec2(0.0), look);
}
