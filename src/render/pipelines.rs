//! The shaders, and what stays the same from frame to frame.

use wgpu::{BindingType, BufferUsages, PrimitiveTopology, ShaderStages, TextureSampleType};

use super::target::{COLOR, DEPTH};
use super::{FrameUniform, Gpu, Instance};
use crate::lod::PATCH_SIDE;
use crate::models::Vertex;

const SHADER: &str = concat!(
    include_str!("../../shaders/common.wgsl"),
    include_str!("../../shaders/sky.wgsl"),
    include_str!("../../shaders/geometry.wgsl"),
    include_str!("../../shaders/shading.wgsl"),
);

/// Of each pair, the first is for triangles and the second for lines.
pub struct Pipelines {
    pub patch: [wgpu::RenderPipeline; 2],
    pub patch_indices: [wgpu::Buffer; 2],
    pub mesh: [wgpu::RenderPipeline; 2],
    pub sky: wgpu::RenderPipeline,
    pub frame: wgpu::Buffer,
    pub frame_group: wgpu::BindGroup,
    pub page_layout: wgpu::BindGroupLayout,
    pub sampler: wgpu::Sampler,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        let device = &gpu.device;
        let group_layout = |types: &[BindingType]| {
            let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: ShaderStages::VERTEX_FRAGMENT,
                ty,
                count: None,
            };
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &(0..).zip(types).map(entry).collect::<Vec<_>>(),
            })
        };
        let layers = |filterable| BindingType::Texture {
            sample_type: TextureSampleType::Float { filterable },
            view_dimension: wgpu::TextureViewDimension::D2Array,
            multisampled: false,
        };
        let frame_layout = group_layout(&[BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        }]);
        let page_layout =
            group_layout(&[layers(false), layers(true), BindingType::Sampler(wgpu::SamplerBindingType::Filtering)]);
        let frame = gpu.buffer(&[0u8; size_of::<FrameUniform>()], BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let entries = [wgpu::BindGroupEntry { binding: 0, resource: frame.as_entire_binding() }];
        let frame_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &frame_layout,
            entries: &entries,
        });

        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(SHADER.into()),
        });
        let buffers = [
            Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Instance>() as u64,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Uint32x2, 2 => Float32x4, 3 => Uint32x4, 4 => Float32x4],
            }),
            Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Vertex>() as u64,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &wgpu::vertex_attr_array![5 => Float32x4, 6 => Snorm8x4, 7 => Uint8x4],
            }),
        ];
        let groups = [Some(&frame_layout), Some(&page_layout)];
        let pipeline = |name: &str, group_count: usize, buffer_count: usize, as_lines: bool| {
            let layout = wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: &groups[..group_count],
                immediate_size: 0,
            };
            let (vertex, fragment) =
                (format!("{name}_vertex"), format!("{}_fragment", if as_lines { "wire" } else { name }));
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(name),
                layout: Some(&device.create_pipeline_layout(&layout)),
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: Some(&vertex),
                    compilation_options: Default::default(),
                    buffers: &buffers[..buffer_count],
                },
                primitive: wgpu::PrimitiveState {
                    topology: if as_lines { PrimitiveTopology::LineList } else { PrimitiveTopology::TriangleList },
                    cull_mode: Some(wgpu::Face::Back),
                    ..Default::default()
                },
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: Some(true),
                    depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState { count: gpu.samples(), ..Default::default() },
                fragment: Some(wgpu::FragmentState {
                    module: &module,
                    entry_point: Some(&fragment),
                    compilation_options: Default::default(),
                    targets: &[Some(COLOR.into())],
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        let (triangles, linear) = (patch_triangles(), wgpu::FilterMode::Linear);
        Self {
            patch: [false, true].map(|as_lines| pipeline("patch", 2, 1, as_lines)),
            patch_indices: [&triangles, &edges(&triangles)].map(|indices| gpu.buffer(indices, BufferUsages::INDEX)),
            mesh: [false, true].map(|as_lines| pipeline("mesh", 1, 2, as_lines)),
            sky: pipeline("sky", 1, 0, false),
            frame,
            frame_group,
            sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: linear,
                min_filter: linear,
                ..Default::default()
            }),
            page_layout,
        }
    }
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
