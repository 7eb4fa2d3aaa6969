//! The meshes of houses and trees, and users' own models.

use glam::{DVec2, DVec3, dvec2};
use hilltown::formats::{self, ImportOptions};
use hilltown::geom::{Outline, Range, Ray, plane};
use hilltown::models::{DrawMesh, HouseType, Material, Placement, trees_of};
use hilltown::project::{Built, Imported};
use hilltown::scene::{Feature, Fit, House, Roof, Wood};
use hilltown::surfaces::Model;

use crate::support::*;

/// The highest face that looks up over a point, and its material.
fn top_of(mesh: &DrawMesh, at: DVec2) -> Option<(f64, Material)> {
    let ray = Ray { origin: at.extend(1000.0), direction: DVec3::NEG_Z };
    let hits = mesh.indices.as_chunks::<3>().0.iter().filter_map(|corners| {
        let triangle @ [a, b, c] = corners.map(|index| mesh.origin + mesh.vertices[index as usize].position.as_dvec3());
        let material = Material::ALL[usize::from(mesh.vertices[corners[0] as usize].material)];
        Some((1000.0 - ray.hits_triangle(triangle)?, material))
            .filter(|_| (b - a).cross(c - a).z > 0.0 && material != Material::Brick)
    });
    hits.max_by(|a, b| a.0.total_cmp(&b.0))
}

fn mesh_of(built: &Built, id: u32) -> DrawMesh {
    let mut mesh = DrawMesh::default();
    built
        .ground
        .surfaces
        .parts(id)
        .iter()
        .flat_map(|part| &part.models)
        .for_each(|model| mesh.add_model(model, &built.ground));
    mesh
}

#[test]
fn every_roof_covers_every_footprint_and_keeps_to_the_houses_height() {
    let irregular =
        [(0.0, 0.0), (11.0, -2.0), (14.0, 5.0), (8.0, 6.5), (7.0, 13.0), (-2.0, 9.0)].map(DVec2::from).to_vec();
    let footprints = HouseType::built_in().iter().map(|kind| vec![kind.footprint.clone()]);
    let footprints =
        footprints.chain([vec![irregular], vec![rectangle(0.0, 0.0, 24.0, 20.0), rectangle(7.0, 7.0, 10.0, 6.0)]]);
    assert!(HouseType::built_in().len() >= 8);
    for (rings, roof) in footprints
        .flat_map(|rings| [Roof::Flat, Roof::Gabled, Roof::Hipped, Roof::Shed].map(|roof| (rings.clone(), roof)))
    {
        let (mut project, mut house) = (project(2.0, |_| 0.0), House { height: 9.0, ..House::new(rings, Fit::Raise) });
        house.outline.iter_mut().flatten().for_each(|corner| *corner = DVec2::from_angle(0.4).rotate(*corner) + 100.0);
        house.style.roof = Some(roof);
        let (outline, id) = (Outline::from_rings(&house.outline).0, project.scene.add(house));
        let mesh = mesh_of(&project.build(), id);
        let places = (0..6400)
            .map(|i| outline.bounds.min + outline.bounds.size() * dvec2(f64::from(i % 80), f64::from(i / 80)) / 79.37);
        let tops: Vec<_> = places
            .filter(|&at| outline.contains(at))
            .map(|at| top_of(&mesh, at).unwrap_or_else(|| panic!("{roof:?} is open at {at}: {outline:?}")))
            .collect();
        let heights = Range::of(tops.iter().map(|(height, _)| *height));
        assert!(heights.high > 8.7 && heights.high < 9.01 && heights.low > 4.0, "{roof:?}: {heights:?}");
        assert_eq!(tops.iter().all(|(_, material)| *material == Material::Tiles), roof != Roof::Flat);
        assert_eq!(heights.length() > 0.8, roof != Roof::Flat, "{roof:?}: {heights:?}");
    }
}

#[test]
fn a_gable_carries_the_ridge_to_the_end_of_each_wing_and_a_hip_does_not() {
    let farmhouse = HouseType::built_in().iter().find(|kind| kind.style.kind == "Farmhouse").unwrap();
    for (roof, reaches) in [(Roof::Gabled, true), (Roof::Hipped, false)] {
        let (mut project, mut house) =
            (project(2.0, |_| 0.0), farmhouse.placed(dvec2(107.5, 106.0), DVec2::X, Fit::Raise));
        house.style.roof = Some(roof);
        let id = project.scene.add(house);
        let mesh = mesh_of(&project.build(), id);
        [dvec2(100.1, 103.5), dvec2(111.75, 111.9)]
            .into_iter()
            .for_each(|end| assert_eq!(top_of(&mesh, end).unwrap().0 > 7.8, reaches));
    }
}

#[test]
fn trees_keep_off_roads_houses_and_water() {
    let mut project = project(1.0, |at| at.x / 10.0);
    project.scene.look.water_level = Some(4.0);
    project.scene.add(road(&[(10.0, 120.0), (230.0, 120.0)]));
    project.scene.add(house(150.0, 40.0, 30.0, 30.0, Fit::Raise));
    let wood =
        project.scene.add(Wood { spacing: 5.0, outline: vec![rectangle(20.0, 20.0, 200.0, 200.0)], ..Wood::default() });
    let ground = project.build().ground;
    let groves = ground.surfaces.parts(wood)[0]
        .models
        .iter()
        .filter_map(|model| if let Model::Grove(grove) = &**model { Some(grove) } else { None });
    let trees: Vec<DVec2> = groves.flat_map(|grove| trees_of(grove, 1, &ground)).map(|tree| tree.at).collect();
    assert!((1150..1360).contains(&trees.len()), "{}", trees.len());
    for at in trees {
        let from_house = (at - dvec2(165.0, 55.0)).abs().max_element();
        assert!(at.x > 50.0 && at.max_element() < 220.0 && from_house > 16.0, "{at}");
        assert!(plane::distance_to_segment(at, [dvec2(10.0, 120.0), dvec2(230.0, 120.0)]) > 5.0, "{at}");
    }
}

#[test]
fn a_model_gets_its_footprint_and_fills_its_house_in_either_format() {
    let folder = tempfile::tempdir().unwrap();
    for (path, fit) in write_models(folder.path()).into_iter().zip([Fit::Raise, Fit::Flatten]) {
        let (prop, companions) = formats::read_model(&path).unwrap();
        assert_eq!(
            (companions.len(), prop.parts[0].texture.as_ref().unwrap().get_pixel(0, 0).0),
            (2, [220, 20, 20, 255])
        );
        let (kind, mut project) = (HouseType::of_model("hut", &prop), project(1.0, |at| at.x / 10.0));
        assert_eq!((kind.size_m(), kind.height), (dvec2(12.0, 6.0), 9.0));
        let id = project.scene.add(kind.placed(dvec2(100.0, 100.0), DVec2::Y, fit));
        let ground = project.build().ground;
        let (building, base) = (ground.surfaces.building(id).unwrap(), if fit == Fit::Raise { 10.3 } else { 10.0 });
        let world = prop.world_from_model(&Placement::of(building, ground.stance(building).base).unwrap());
        for corner in prop.parts[0].vertices.iter().map(|vertex| world.transform_point3(vertex.position.as_dvec3())) {
            assert!(
                (corner - DVec3::new(100.0, 100.0, base + 4.5)).abs().abs_diff_eq(DVec3::new(3.0, 6.0, 4.5), 0.002),
                "{corner}"
            );
        }
    }
}

#[test]
fn openstreetmap_says_what_roofs_and_walls_are_like() {
    let (folder, project) = (tempfile::tempdir().unwrap(), project(2.0, |_| 0.0));
    let tags = r##"{"building": "house", "roof:shape": "Skillion", "roof:colour": "#804020", "building:colour": "light_blue"}"##;
    let shape = r#"{"type": "Polygon", "coordinates": [[[100, 100], [110, 100], [110, 108], [100, 100]]]}"#;
    let path = folder.path().join("house.geojson");
    std::fs::write(&path, format!(r#"{{"type": "Feature", "properties": {tags}, "geometry": {shape}}}"#)).unwrap();
    let imported = Imported::read(&path, &project.terrain, ImportOptions::default(), &Default::default()).unwrap();
    let Feature::House(House { style, .. }) = &imported.features[0] else { panic!("not a house") };
    assert_eq!(
        (style.roof, style.roof_colour, style.wall_colour),
        (Some(Roof::Shed), Some([128, 64, 32]), Some([173, 216, 230]))
    );
}

#[test]
fn any_scene_makes_meshes_of_finite_points_near_their_features() {
    for seed in seeds(40) {
        let (mut scatter, mut project) = Scatter::new(seed);
        scatter.fill(&mut project.scene, 30);
        let built = project.build();
        for (id, feature) in built.scene.features() {
            let (mut mesh, near) = (
                DrawMesh::at(project.terrain.extent().min.extend(0.0)),
                feature.bounds().grown(if built.scene.road(id).is_some() { 80.0 } else { 8.0 }),
            );
            built
                .ground
                .surfaces
                .parts(id)
                .iter()
                .flat_map(|part| &part.models)
                .for_each(|model| mesh.add_model(model, &built.ground));
            for at in mesh.vertices.iter().map(|vertex| mesh.origin + vertex.position.as_dvec3()) {
                assert!(
                    at.is_finite() && near.contains(at.truncate()),
                    "seed {seed}: {} {id} reaches {at}",
                    feature.noun()
                );
            }
        }
    }
}
