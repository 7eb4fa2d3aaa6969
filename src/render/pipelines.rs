//! The shaders, and how they are fed.

use wgpu::{BindingResource, BindingType, PrimitiveTopology, SamplerBindingType, ShaderStages, TextureSampleType};

use super::Gpu;
use super::batches::{Copy, Instance};
use super::target::{COLOR, DEPTH};
use crate::lod::PATCH_SIDE;
use crate::models::Vertex;

const SHADER: &str = concat!(
    include_str!("../../shaders/common.wgsl"),
    include_str!("../../shaders/sky.wgsl"),
    include_str!("../../shaders/geometry.wgsl"),
    include_str!("../../shaders/ground.wgsl"),
    include_str!("../../shaders/light.wgsl"),
    include_str!("../../shaders/shading.wgsl"),
    include_str!("../../shaders/smoothing.wgsl"),
);

/// Bindings in a row, and the number of the first.
pub struct Layout(wgpu::BindGroupLayout, u32);

impl Layout {
    fn new(gpu: &Gpu, first: u32, types: &[BindingType]) -> Self {
        let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: ShaderStages::VERTEX_FRAGMENT,
            ty,
            count: None,
        };
        let entries: Vec<_> = (first..).zip(types).map(entry).collect();
        Self(
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries }),
            first,
        )
    }

    pub fn bind<'a>(&self, gpu: &Gpu, resources: impl IntoIterator<Item = BindingResource<'a>>) -> wgpu::BindGroup {
        let entries: Vec<_> =
            (self.1..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &self.0, entries: &entries })
    }

    pub fn bind_views(&self, gpu: &Gpu, views: &[&wgpu::TextureView]) -> wgpu::BindGroup {
        self.bind(gpu, views.iter().copied().map(BindingResource::TextureView))
    }
}

pub struct Layouts {
    pub frame: Layout,
    pub scenery: Layout,
    pub page: Layout,
    pub prop: Layout,
    pub jagged: Layout,
}

impl Layouts {
    fn new(gpu: &Gpu) -> Self {
        let layers = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2Array,
            multisampled: false,
        };
        let [exact, colours] = [false, true].map(|filterable| layers(TextureSampleType::Float { filterable }));
        let [filtering, comparing] =
            [SamplerBindingType::Filtering, SamplerBindingType::Comparison].map(BindingType::Sampler);
        let uniform = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        Self {
            frame: Layout::new(gpu, 0, &[uniform]),
            scenery: Layout::new(
                gpu,
                0,
                &[
                    colours,
                    colours,
                    colours,
                    colours,
                    layers(TextureSampleType::Depth),
                    filtering,
                    filtering,
                    comparing,
                ],
            ),
            page: Layout::new(gpu, 0, &[exact, colours]),
            prop: Layout::new(gpu, 2, &[colours]),
            jagged: Layout::new(gpu, 3, &[colours]),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Geometry {
    Patch,
    Mesh,
    Prop,
    Screen,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// With the number of samples.
    Faces(u32),
    Lines(u32),
    Shadows {
        ground_only: bool,
    },
    Smoothing,
}

/// Each pipeline is compiled when it is first needed, as a software adapter takes long over them.
pub struct Pipelines {
    pub layouts: Layouts,
    /// For triangles and for lines.
    pub patch_indices: [wgpu::Buffer; 2],
    module: wgpu::ShaderModule,
    compiled: rustc_hash::FxHashMap<(Geometry, Purpose), wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        let (triangles, source) = (patch_triangles(), wgpu::ShaderSource::Wgsl(SHADER.into()));
        Self {
            layouts: Layouts::new(gpu),
            patch_indices: [&triangles, &edges(&triangles)]
                .map(|indices| gpu.buffer(indices, wgpu::BufferUsages::INDEX)),
            module: gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            compiled: Default::default(),
        }
    }

    pub fn get(&mut self, gpu: &Gpu, geometry: Geometry, purpose: Purpose) -> &wgpu::RenderPipeline {
        self.compiled
            .entry((geometry, purpose))
            .or_insert_with(|| compile(gpu, &self.module, &self.layouts, geometry, purpose))
    }
}

fn compile(
    gpu: &Gpu,
    module: &wgpu::ShaderModule,
    layouts: &Layouts,
    geometry: Geometry,
    purpose: Purpose,
) -> wgpu::RenderPipeline {
    use wgpu::VertexStepMode::{Instance as PerInstance, Vertex as PerVertex};
    let buffer = |stride: usize, step_mode, attributes| {
        Some(wgpu::VertexBufferLayout { array_stride: stride as u64, step_mode, attributes })
    };
    let attributes = (
        wgpu::vertex_attr_array![0 => Float32x4, 1 => Uint32x2, 2 => Float32x4, 3 => Uint32x4, 4 => Float32x4],
        wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32x3],
        wgpu::vertex_attr_array![5 => Float32x4, 6 => Float32x2, 7 => Snorm8x4, 8 => Unorm8x4, 9 => Uint8x4],
    );
    let nodes = buffer(size_of::<Instance>(), PerInstance, &attributes.0[..]);
    let copies = buffer(size_of::<Copy>(), PerInstance, &attributes.1[..]);
    let vertices = buffer(size_of::<Vertex>(), PerVertex, &attributes.2[..]);
    let (vertex, fragment, buffers, own_group) = match (geometry, purpose) {
        (Geometry::Patch, _) => ("patch_vertex", "patch_fragment", vec![nodes], Some(&layouts.page)),
        (Geometry::Mesh, Purpose::Shadows { .. }) => ("mesh_caster_vertex", "", vec![nodes, vertices], None),
        (Geometry::Mesh, _) => ("mesh_vertex", "mesh_fragment", vec![nodes, vertices], None),
        (Geometry::Prop, _) => ("prop_vertex", "prop_fragment", vec![copies, vertices], Some(&layouts.prop)),
        (Geometry::Screen, Purpose::Smoothing) => {
            ("screen_vertex", "smoothing_fragment", vec![], Some(&layouts.jagged))
        }
        (Geometry::Screen, _) => ("screen_vertex", "sky_fragment", vec![], None),
    };
    let (is_shadow, is_lines) = (matches!(purpose, Purpose::Shadows { .. }), matches!(purpose, Purpose::Lines(_)));
    let groups =
        [Some(&layouts.frame), Some(&layouts.scenery), own_group].into_iter().take(if is_shadow { 1 } else { 3 });
    let groups: Vec<_> = groups.flatten().map(|layout| Some(&layout.0)).collect();
    let layout = wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: &groups, immediate_size: 0 };
    let targets = [Some(COLOR.into())];
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(vertex),
        layout: Some(&gpu.device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(vertex),
            compilation_options: Default::default(),
            buffers: &buffers,
        },
        primitive: wgpu::PrimitiveState {
            topology: if is_lines { PrimitiveTopology::LineList } else { PrimitiveTopology::TriangleList },
            cull_mode: (!is_shadow && geometry != Geometry::Prop).then_some(wgpu::Face::Back),
            ..Default::default()
        },
        depth_stencil: (purpose != Purpose::Smoothing).then(|| wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState {
            count: if let Purpose::Faces(samples) | Purpose::Lines(samples) = purpose { samples } else { 1 },
            ..Default::default()
        },
        fragment: (!is_shadow).then(|| wgpu::FragmentState {
            module,
            entry_point: Some(if is_lines { "wire_fragment" } else { fragment }),
            compilation_options: Default::default(),
            targets: &targets,
        }),
        multiview_mask: None,
        cache: None,
    })
}

/// The patch's cells, then its skirts, whose lower edges are four more rows of vertices.
fn patch_triangles() -> Vec<u32> {
    const SIDE: u32 = PATCH_SIDE as u32;
    const LAST: u32 = SIDE - 1;
    let cells = (0..LAST * LAST).map(|i| i / LAST * SIDE + i % LAST).map(|sw| [sw, sw + 1, sw + SIDE + 1, sw + SIDE]);
    let skirts = (0..4).flat_map(|side| {
        let top = move |i: u32| [i * SIDE, i, i * SIDE + LAST, LAST * SIDE + i][side as usize];
        let hem = move |i: u32| (SIDE + side) * SIDE + i;
        // Each faces outward, so the west and north ones run backward.
        (0..LAST)
            .map(move |i| if side % 3 == 0 { (i + 1, i) } else { (i, i + 1) })
            .map(move |(a, b)| [hem(a), hem(b), top(b), top(a)])
    });
    cells.chain(skirts).flat_map(|[a, b, c, d]| [a, b, c, a, c, d]).collect()
}

/// Each edge of some triangles once, as a list of lines.
pub fn edges(triangles: &[u32]) -> Vec<u32> {
    let all = triangles.as_chunks().0.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let mut edges: Vec<[u32; 2]> = all.map(|[a, b]| [a.min(b), a.max(b)]).collect();
    edges.sort_unstable();
    edges.dedup();
    edges.into_flattened()
}
