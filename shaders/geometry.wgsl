// Places the three kinds of geometry: the shared grid patch, a node's own mesh, and copies of a user's model.

// One quadtree node. Sides are west, south, east and north.
struct Node {
    @location(0) origin_and_morph: vec4<f32>,
    @location(1) layer_and_shade: vec2<u32>,
    @location(2) step_and_limit: vec4<f32>,
    @location(3) stitch: vec4<u32>,
    @location(4) skirts: vec4<f32>,
}

struct Surface {
    @builtin(position) @invariant clip: vec4<f32>,
    @location(0) position_and_lift: vec4<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) uv: vec2<f32>,
    @location(3) tint: vec3<f32>,
    // The material or a patch's layer, the node's shade, and a road's two markings.
    @location(4) @interpolate(flat) look: vec4<u32>,
}

@group(2) @binding(0) var samples: texture_2d_array<f32>;

const CELLS = 32u;
const SIDE = CELLS + 1u;

fn clip(position: vec3<f32>) -> vec4<f32> {
    return frame.clip_from_relative * vec4(position, 1.0);
}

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
    let layer = node.layer_and_shade.x;
    var sample = textureLoad(samples, at, layer, 0);
    // The parent has the even samples, and runs straight between them. Edges stay, as neighbours share them.
    if node.origin_and_morph.w > 0.0 && all(at % CELLS != vec2(0u)) && all(inside) {
        let odd = at % 2u;
        let parent = (textureLoad(samples, at - odd, layer, 0) + textureLoad(samples, at + odd, layer, 0)) / 2.0;
        sample = mix(sample, parent, node.origin_and_morph.w);
    }
    let cells = min(vec2<f32>(at), limit);
    let position = node.origin_and_morph.xyz + vec3(cells * node.step_and_limit.xy, sample.x - drop);
    let look = vec4(node.layer_and_shade, 0u, 0u);
    return Surface(clip(position), vec4(position, sample.y), vec3(-sample.zw, 1.0), cells / f32(CELLS), vec3(1.0), look);
}

struct MeshVertex {
    @location(5) position_and_lift: vec4<f32>,
    @location(6) uv: vec2<f32>,
    @location(7) normal: vec4<f32>,
    @location(8) colour: vec4<f32>,
    // The material, the skirt's side plus one, and a road's two markings.
    @location(9) look: vec4<u32>,
}

fn surface_of(vertex: MeshVertex, position: vec3<f32>, normal: vec3<f32>, shade: u32) -> Surface {
    let look = vec4(vertex.look.x, shade, vertex.look.zw);
    return Surface(clip(position), vec4(position, vertex.position_and_lift.w), normal, vertex.uv, pow(vertex.colour.rgb, vec3(2.2)), look);
}

@vertex
fn mesh_vertex(node: Node, vertex: MeshVertex) -> Surface {
    var position = node.origin_and_morph.xyz + vertex.position_and_lift.xyz;
    if vertex.look.y > 0u {
        position.z -= node.skirts[vertex.look.y - 1u];
    }
    // A foundation can lie in the plane of a retaining wall. Sliding the wall along the line of sight
    // lets the foundation win, and moves nothing on screen.
    if vertex.look.x == WALL {
        position *= 1.0002;
    }
    return surface_of(vertex, position, vertex.normal.xyz, node.layer_and_shade.y);
}

@vertex
fn mesh_caster_vertex(node: Node, vertex: MeshVertex) -> @builtin(position) vec4<f32> {
    return clip(node.origin_and_morph.xyz + vertex.position_and_lift.xyz);
}

struct Copy {
    @location(0) x: vec3<f32>,
    @location(1) y: vec3<f32>,
    @location(2) z: vec3<f32>,
    @location(3) origin: vec3<f32>,
}

@vertex
fn prop_vertex(copy: Copy, vertex: MeshVertex) -> Surface {
    let position = copy.origin + mat3x3(copy.x, copy.y, copy.z) * vertex.position_and_lift.xyz;
    let normal = mat3x3(cross(copy.y, copy.z), cross(copy.z, copy.x), cross(copy.x, copy.y)) * vertex.normal.xyz;
    return surface_of(vertex, position, normal / max(length(normal), 1e-20), 0u);
}
