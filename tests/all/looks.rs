//! Small pictures, checked at the places that tell. They hold on any adapter, so there are no golden files.

use glam::{DVec2, DVec3, dvec2, dvec3};
use hilltown::Progress;
use hilltown::lod::View;
use hilltown::models::HouseType;
use hilltown::project::{Assets, Project};
use hilltown::render::{Gpu, Mode, Quality, Renderer, Setting, Shot, Style};
use hilltown::scene::{Fit, House, Road, RoadClass, TerrainSource};
use image::RgbaImage;

use crate::support::*;

struct Picture(RgbaImage, Shot);

impl Picture {
    fn of(project: &Project, view: View, mode: Mode, quality: Quality) -> Self {
        let (progress, mut renderer) = (Progress::default(), Renderer::new(Gpu::headless().unwrap()));
        let style =
            Style { mode, quality, setting: Setting::of(&project.scene.look, &project.terrain), ..Style::default() };
        let (shot, assets) =
            (Shot { view, style, max_error_px: 2.0 }, Assets::load(&project.scene.look, &project.terrain));
        assert_eq!(assets.warnings, [""; 0]);
        renderer.use_assets(&assets.into());
        Self(
            shot.draw(&shot.select(&project.build().ground, &progress).unwrap(), &mut renderer, &progress).unwrap().0,
            shot,
        )
    }

    /// Straight down on the middle of the test terrain.
    fn plan(project: &Project, metres_per_pixel: f64, mode: Mode) -> Self {
        let view = View::looking(dvec3(120.0, 120.0, 200.0), dvec3(120.0, 120.0, 0.0), dvec2(480.0, 360.0));
        Self::of(project, View { plan_scale: Some(metres_per_pixel), ..view }, mode, Quality::Low)
    }

    fn at(&self, point: DVec3) -> DVec3 {
        let pixel = self.1.view.pixel(point).unwrap().as_uvec2();
        DVec3::from_slice(&self.0.get_pixel(pixel.x, pixel.y).0.map(f64::from))
    }

    fn brightness(&self, x: f64, y: f64) -> f64 {
        self.at(dvec3(x, y, 0.0)).element_sum() / 3.0
    }
}

#[test]
fn a_shadow_follows_the_sun_and_a_wall_darkens_its_foot_at_every_quality() {
    let mut project = project(1.0, |_| 0.0);
    project.scene.add(House { height: 20.0, ..house(115.0, 110.0, 10.0, 20.0, Fit::Raise) });
    let view = View::looking(dvec3(120.0, 119.9, 130.0), dvec3(120.0, 120.0, 0.0), dvec2(400.0, 300.0));
    for (hour, quality, away) in [(8.0, Quality::Low, -1.0), (16.0, Quality::Medium, 1.0), (8.0, Quality::High, -1.0)] {
        project.scene.look.hour = hour;
        let picture = Picture::of(&project, view, Mode::Shaded, quality);
        let mean = |aside: f64| {
            (0..8).map(|i| picture.brightness(120.0 + aside * away, 120.0 + f64::from(i))).sum::<f64>() / 8.0
        };
        assert!(
            mean(16.0) < 0.75 * mean(-16.0),
            "{quality:?}: {} in the shade, {} in the sun",
            mean(16.0),
            mean(-16.0)
        );
        assert!(mean(6.3) < 0.97 * mean(12.0), "{quality:?}: {} at the wall, {} away from it", mean(6.3), mean(12.0));
    }
}

#[test]
fn a_street_has_sidewalks_and_dashes_that_stop_at_a_junction_with_crossings() {
    let mut project = project(1.0, |_| 0.0);
    let street = |points: &[(f64, f64)]| Road { width: Some(8.0), ..road(points) };
    project.scene.add(street(&[(20.0, 120.0), (135.0, 120.0), (220.0, 120.0)]));
    project.scene.add(street(&[(135.0, 20.0), (135.0, 120.0)]));
    project.scene.add(Road { class: RoadClass::Track, ..road(&[(20.0, 132.0), (220.0, 132.0)]) });
    let picture = Picture::plan(&project, 0.1, Mode::Shaded);
    let asphalt = picture.brightness(105.0, 121.5);
    let painted = |from: f64, to: f64, y: f64| {
        (0..100).filter(|&i| picture.brightness(from + (to - from) * f64::from(i) / 100.0, y) > asphalt + 25.0).count()
    };
    assert!((20..45).contains(&painted(97.0, 120.0, 120.03)) && painted(97.0, 120.0, 121.5) == 0);
    assert_eq!((painted(131.0, 139.0, 120.03), painted(97.0, 143.0, 123.4)), (0, 100));
    assert!(painted(120.0, 131.0, 121.0) > 15, "a crossing");
    let gravel = picture.at(dvec3(110.0, 132.0, 0.0));
    assert!(gravel.x > gravel.z + 10.0 && gravel.x > asphalt + 40.0, "{gravel}");
}

#[test]
fn a_road_stays_whole_from_five_kilometres_at_a_grazing_angle() {
    let mut project =
        Project::new(TerrainSource::Flat { size: (6000.0, 600.0), cell_size: 4.0, height: 0.0 }, &Progress::default())
            .unwrap();
    project.scene.add(Road {
        class: RoadClass::Motorway,
        width: Some(14.0),
        ..road(&[(5000.0, 290.0), (5900.0, 310.0)])
    });
    for step in 0..3 {
        let view =
            View::looking(dvec3(0.0, 300.0 + f64::from(step), 450.0), dvec3(5400.0, 300.0, 0.0), dvec2(160.0, 1400.0));
        let picture = Picture::of(&project, view, Mode::Shaded, Quality::Low);
        for along in (1..10).map(|i| f64::from(i) / 10.0) {
            let greenness = |aside: f64| {
                picture.at(dvec3(5000.0 + 900.0 * along, 290.0 + 20.0 * along + aside, 0.0)).dot(dvec3(0.0, 1.0, -1.0))
            };
            assert!(greenness(0.0) < greenness(150.0) - 3.0, "{} against {}", greenness(0.0), greenness(150.0));
        }
    }
}

#[test]
fn water_a_photo_a_texture_and_a_model_show_where_they_belong() {
    let (folder, mut project) = (tempfile::tempdir().unwrap(), project(2.0, |at| at.x / 20.0));
    let path = |name: &str| folder.path().join(name);
    image::RgbImage::from_fn(8, 8, |_, y| if y < 4 { [230, 230, 20] } else { [230, 20, 230] }.into())
        .save(path("photo.png"))
        .unwrap();
    std::fs::write(path("photo.pgw"), "5\n0\n0\n-5\n162.5\n137.5\n").unwrap();
    image::RgbImage::from_pixel(3, 5, [20, 220, 220].into()).save(path("grass.png")).unwrap();
    let model = write_models(folder.path())[1].clone();
    project.scene.add(HouseType::of_model("hut", &hilltown::formats::read_model(&model).unwrap().0).placed(
        dvec2(130.0, 160.0),
        DVec2::X,
        Fit::Raise,
    ));
    let look = &mut project.scene.look;
    (look.water_level, look.photo, look.grass, look.models) =
        (Some(3.0), Some(path("photo.png")), Some(path("grass.png")), [("hut".into(), model)].into());
    let picture = Picture::plan(&project, 0.5, Mode::Shaded);
    let strong = |x: f64, y: f64| {
        let colour = picture.at(dvec3(x, y, 0.0));
        colour.cmpgt(DVec3::splat(colour.max_element() * 0.6)).into()
    };
    let found: [[bool; 3]; 4] = [strong(180.0, 130.0), strong(180.0, 110.0), strong(180.0, 70.0), strong(130.0, 160.0)];
    assert_eq!(found, [[true, true, false], [true, false, true], [false, true, true], [true, false, false]]);
    let water = picture.at(dvec3(10.0, 120.0, 0.0));
    assert!(water.z > water.y && water.y > water.x && water.z < 170.0, "{water}");
}

#[test]
fn analysis_views_show_their_legends_colours() {
    let mut project = project(1.0, |_| 0.0);
    [(80.0, -4.0), (140.0, 4.0)].into_iter().for_each(|(x, base)| {
        project.scene.add(hilltown::scene::Area {
            base: Some(base),
            outline: vec![rectangle(x, 110.0, 20.0, 20.0)],
            ..Default::default()
        });
    });
    for (mode, x, stop) in [
        (Mode::CutFill, 90.0, 0),
        (Mode::CutFill, 120.0, 2),
        (Mode::CutFill, 150.0, 4),
        (Mode::Slope, 120.0, 0),
        (Mode::Height, 150.0, 4),
        (Mode::Natural, 150.0, 0),
    ] {
        let picture = Picture::plan(&project, 0.25, mode);
        let (found, expected) = (
            picture.at(dvec3(x, 120.0, 0.0)),
            DVec3::from(picture.1.style.legend().unwrap().stops[stop].1.map(f64::from)),
        );
        assert!(found.abs_diff_eq(expected, 1.5), "{mode:?} at {x}: {found} for {expected}");
    }
}

#[test]
fn a_large_picture_has_no_seam_between_its_parts() {
    let project = Project::sample(0, &Progress::default()).unwrap();
    let [wide, narrow] = [4096.0, 128.0].map(|width| {
        Picture::of(
            &project,
            View::looking(dvec3(400.0, 400.0, 160.0), dvec3(370.0, 570.0, 110.0), dvec2(width, 96.0)),
            Mode::Height,
            Quality::Low,
        )
        .0
    });
    let differs = |(x, y, pixel): &(u32, u32, &image::Rgba<u8>)| {
        pixel.0.iter().zip(wide.get_pixel(x + 1984, *y).0).any(|(a, b)| a.abs_diff(b) > 40)
    };
    assert!(narrow.enumerate_pixels().filter(differs).count() < 128 * 96 / 100);
}
