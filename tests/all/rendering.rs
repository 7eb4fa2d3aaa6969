//! The level of detail, drawn on whatever adapter there is. Without one, these tests fail.

use std::collections::BTreeSet;
use std::sync::Arc;

use fastrand::Rng;
use glam::{DVec2, DVec3, dvec2};
use hilltown::Progress;
use hilltown::geom::Node;
use hilltown::lod::{Selection, Streamer, View};
use hilltown::project::{Built, Project};
use hilltown::render::{BACKDROP, Gpu, Mode, Renderer, Style};
use hilltown::scene::{Fit, TerrainSource};
use hilltown::terrain::{Grid, Terrain};

use crate::support::*;

const SIZE: DVec2 = dvec2(320.0, 200.0);
const MAX_ERROR_PX: f64 = 2.0;

/// The sample village on a terrain that is neither square nor a power of two, moved to `origin`.
fn village(origin: DVec2) -> Built {
    let Project { mut scene, .. } = Project::sample(0, &Progress::default()).unwrap();
    scene.terrain = TerrainSource::Hills { size: (1501.0, 1163.0), cell_size: 1.0, relief: 150.0, seed: 5 };
    let Project { mut scene, terrain, .. } = Project::load(scene, &Progress::default()).unwrap();
    (0..5).for_each(|i| {
        _ = scene.add(house(300.0 + 9.0 * f64::from(i), 570.0 + 6.0 * f64::from(i), 9.0, 14.0, Fit::Flatten))
    });
    let ids: Vec<u32> = scene.features().iter().map(|(id, _)| *id).collect();
    // Trees stand where their place in the world says, and would hide the roads.
    let (woods, ids): (Vec<u32>, Vec<u32>) =
        ids.into_iter().partition(|&id| matches!(scene.get(id), Some(hilltown::scene::Feature::Wood(_))));
    woods.into_iter().for_each(|id| scene.remove(id));
    ids.into_iter().for_each(|id| scene.change(id, |feature| feature.move_points(|point| point + origin)));
    let terrain = Terrain::from_fn(Grid { origin, ..terrain.grid }, |at| terrain.height(at - origin)).unwrap();
    Project { scene, terrain: Arc::new(terrain), warnings: Vec::new() }.build()
}

/// Near some feature, looking across the village.
fn random_view(built: &Built, random: &mut Rng) -> View {
    let near = random.choice(built.scene.features()).unwrap().1.bounds().centre();
    let heading = DVec2::from_angle(random.f64() * std::f64::consts::TAU);
    let from = near - heading * (10.0 + random.f64() * 30.0);
    let eye = from.extend(built.ground.height(from) + 12.0 + random.f64() * 25.0);
    View::looking(eye, eye + heading.extend(-0.1 - random.f64() * 0.25), SIZE)
}

fn select(streamer: &mut Streamer, built: &Built, view: &View) -> Selection {
    streamer.select(&built.ground, view, MAX_ERROR_PX, || true)
}

fn draw(renderer: &mut Renderer, selection: &Selection, view: &View, mode: Mode) -> Vec<[u8; 4]> {
    renderer.draw(selection, view, Style { mode, ..Style::default() });
    renderer.read_pixels().unwrap().as_chunks().0.to_vec()
}

#[test]
fn no_background_shows_through_the_ground_where_levels_meet() {
    let (built, mut random) = (village(UTM_ORIGIN), Rng::with_seed(1));
    let (mut renderer, mut streamer) = (Renderer::new(Gpu::headless().unwrap()), Streamer::default());
    let mut mixed_views = 0;
    for camera in 0..200 {
        let view = random_view(&built, &mut random);
        let selection = select(&mut streamer, &built, &view);
        let in_view = || selection.nodes.iter().filter(|node| node.in_view).map(|node| &node.content);
        let levels: BTreeSet<u32> =
            in_view().filter(|content| content.patch.is_some()).map(|content| content.node.level).collect();
        if levels.len() < 3 || in_view().all(|content| content.patch.is_some()) {
            continue;
        }
        let pixels = draw(&mut renderer, &selection, &view, Mode::Lod);
        let is_backdrop = |index: usize| pixels[index][..3] == BACKDROP;
        assert!((0..pixels.len()).filter(|&index| is_backdrop(index)).count() < pixels.len() / 2);
        // Background that has something drawn above it may be a hole. It is one if the true ground covers
        // a spot even higher than the allowed error.
        for index in
            (SIZE.x as usize..pixels.len()).filter(|&index| is_backdrop(index) && !is_backdrop(index - SIZE.x as usize))
        {
            let pixel = dvec2(index as f64 % SIZE.x, (index as f64 / SIZE.x).floor()) + 0.5;
            let around =
                [DVec2::X, DVec2::NEG_X, DVec2::Y, DVec2::NEG_Y].map(|step| view.ray(pixel + step * MAX_ERROR_PX));
            assert!(
                around.iter().any(|ray| built.ground.hit(ray).is_none()),
                "camera {camera} sees through the ground at {pixel}"
            );
        }
        mixed_views += 1;
        if mixed_views == 50 {
            return;
        }
    }
    panic!("only {mixed_views} views mixed fused tiles with three levels");
}

#[test]
fn at_no_level_does_a_road_sink_or_a_house_float_by_more_than_the_allowed_pixels() {
    let (built, mut random, mut streamer) = (village(DVec2::ZERO), Rng::with_seed(2), Streamer::default());
    let (layout, mut levels) = (built.ground.layout(), BTreeSet::new());
    for camera in 0..50 {
        let mut view = random_view(&built, &mut random);
        view.eye -= view.forward.with_z(-0.5) * f64::from(camera * camera);
        let selection = select(&mut streamer, &built, &view);
        let drawn_at = |at: DVec2| {
            let holds = |node: Node| Node::containing(layout.cell_at(at), node.level) == node;
            let content = &selection.nodes.iter().find(|drawn| holds(drawn.content.node)).unwrap().content;
            let height = content.patch.as_ref().map(|patch| patch.height(at - layout.rect(content.node).min));
            (content, height.unwrap_or_else(|| built.ground.height(at)))
        };
        let mut check = |point: DVec3, gap_m: f64, level: u32| {
            if view.pixel(point).is_some_and(|pixel| pixel.cmpge(DVec2::ZERO).all() && pixel.cmple(SIZE).all()) {
                assert!(
                    gap_m / view.metres_per_pixel(point) <= MAX_ERROR_PX,
                    "camera {camera}: {gap_m} m off at {point}"
                );
                levels.insert(level);
            }
        };
        for (id, _) in built.scene.features() {
            for station in stations(&built, id) {
                let (content, height) = drawn_at(station.truncate());
                check(station, (height - station.z).abs(), content.node.level);
            }
            let Some(building) = built.ground.surfaces.building(id) else { continue };
            let content = drawn_at(building.outline.bounds.centre()).0;
            for [corner, _] in building.outline.edges() {
                let vertices = content
                    .mesh
                    .vertices
                    .iter()
                    .filter(|vertex| vertex.material >= hilltown::models::Material::Masonry as u8);
                let positions = vertices.map(|vertex| content.mesh.origin + vertex.position.as_dvec3());
                let foot =
                    positions.filter(|at| at.truncate().distance(corner) < 0.01).min_by(|a, b| a.z.total_cmp(&b.z));
                foot.into_iter().for_each(|foot| {
                    check(
                        foot,
                        foot.z - drawn_at(corner.move_towards(building.outline.bounds.centre(), 0.01)).1,
                        content.node.level,
                    )
                });
            }
        }
    }
    assert!(levels.len() >= 5, "only the levels {levels:?} were seen");
}

#[test]
fn distant_roads_are_painted_where_the_exact_ones_lie() {
    let (built, mut renderer) = (village(DVec2::ZERO), Renderer::new(Gpu::headless().unwrap()));
    for height_m in [600.0, 900.0, 1300.0] {
        let view = View::looking(DVec3::new(400.0, 580.0, height_m), DVec3::new(400.0, 580.0, 0.0), SIZE * 2.0);
        let selection = select(&mut Streamer::default(), &built, &view);
        let fused: Vec<Node> =
            selection.nodes.iter().filter(|node| node.content.patch.is_none()).map(|node| node.content.node).collect();
        let mut painted = stations(&built, 1);
        painted.retain(|station| !fused.contains(&built.ground.layout().tile_at(station.truncate())));
        assert!(painted.len() > 150);
        let pixels = draw(&mut renderer, &selection, &view, Mode::Shaded);
        for pixel in painted.into_iter().skip(2).take(150).filter_map(|station| view.pixel(station)) {
            let [red, green, blue, _] = pixels[pixel.y as usize * 640 + pixel.x as usize].map(i32::from);
            assert!(green - red < 8 && red < 150, "from {height_m} m, the road at {pixel} is {red}, {green}, {blue}");
        }
    }
}

#[test]
fn the_picture_is_the_same_far_from_the_origin() {
    // The wireframe is lit and textured too, but has no shadows, whose texels lie on a grid of the world.
    let mut renderer = Renderer::new(Gpu::headless().unwrap());
    let [near, far] = [DVec2::ZERO, dvec2(819_200.0, 9_830_400.0)].map(|origin| {
        let (built, at) = (village(origin), origin + dvec2(320.0, 560.0));
        let eye = at.extend(built.ground.height(at) + 3.0);
        let view = View::looking(eye, eye + DVec3::new(0.2, 1.0, -0.1), SIZE);
        draw(&mut renderer, &select(&mut Streamer::default(), &built, &view), &view, Mode::Wireframe)
    });
    let differing = near.iter().zip(&far).filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 8)).count();
    assert!(differing < near.len() / 500, "{differing} pixels differ");
}

#[test]
fn a_frozen_selection_shows_only_what_its_own_view_saw() {
    let (built, mut renderer) = (village(DVec2::ZERO), Renderer::new(Gpu::headless().unwrap()));
    let selection = select(&mut Streamer::default(), &built, &random_view(&built, &mut Rng::with_seed(3)));
    let above = View::looking(DVec3::new(750.0, 580.0, 3000.0), DVec3::new(750.0, 580.0, 0.0), SIZE);
    let nodes = [false, true]
        .map(|frozen| renderer.draw(&selection, &above, Style { mode: Mode::Lod, frozen, ..Style::default() }).nodes);
    assert_eq!(nodes, [selection.nodes.len(), selection.nodes.iter().filter(|node| node.in_view).count()]);
    assert!(nodes[1] < nodes[0]);
}
