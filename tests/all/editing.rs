//! The tools, driven as a user would but without a window.

use glam::{DVec2, DVec3, dvec2};
use hilltown::editor::{BrushKind, Editor, Input, Mark, ToolKind};
use hilltown::project::Project;
use hilltown::scene::{Feature, Fit, Guide, Structure};
use hilltown::surfaces::Kind;

use crate::support::*;

struct User(Editor);

impl User {
    fn of(project: Project) -> Self {
        let mut editor = Editor::new(project, None, dvec2(2000.0, 2000.0), || {});
        editor.camera.look_from_top(DVec3::new(120.0, 120.0, 0.0));
        editor.frame_rect(editor.terrain().extent());
        editor.finish_building();
        Self(editor)
    }

    fn on_a_slope() -> Self {
        Self::of(project(1.0, |at| 0.1 * at.x))
    }

    fn hover(&mut self, at: (f64, f64)) {
        let point = DVec2::from(at).extend(self.0.frame().settled.ground.height(at.into()));
        self.0.point_at(self.0.camera.view().pixel(point));
        self.0.finish_building();
    }

    fn send(&mut self, input: Input) {
        self.0.input(input);
        self.0.finish_building();
    }

    fn press(&mut self, at: (f64, f64)) {
        self.hover(at);
        self.send(Input::Press { extend: false });
    }

    fn drag(&mut self, from: (f64, f64), to: (f64, f64)) {
        self.press(from);
        self.hover(to);
        self.send(Input::Release);
    }

    fn click(&mut self, at: (f64, f64)) {
        self.drag(at, at);
    }

    fn draw(&mut self, tool: ToolKind, points: &[(f64, f64)]) {
        self.0.choose_tool(tool);
        points.iter().for_each(|&at| self.click(at));
        self.send(Input::Confirm);
        self.0.choose_tool(ToolKind::Select);
    }

    fn points(&self, id: u32) -> Vec<DVec2> {
        self.0.scene().get(id).unwrap().points().map(DVec2::round).collect()
    }

    fn shown(&self, at: (f64, f64)) -> Kind {
        self.0.frame().shown.ground.face_at(at.into()).kind
    }
}

#[test]
fn a_house_is_previewed_turned_and_placed() {
    let mut user = User::on_a_slope();
    user.0.settings.fit = Fit::Flatten;
    user.0.choose_tool(ToolKind::House);
    user.hover((100.0, 100.0));
    assert_eq!((user.shown((105.0, 100.0)), user.0.scene().len()), (Kind::Pad, 0));
    user.send(Input::Turn(90.0));
    user.click((100.0, 100.0));
    assert_eq!(user.points(1), [dvec2(104.0, 94.0), dvec2(104.0, 106.0), dvec2(96.0, 106.0), dvec2(96.0, 94.0)]);
    user.send(Input::Cancel);
    assert_eq!((user.0.tool(), user.0.frame().shown.scene.len()), (ToolKind::Select, 1));
}

#[test]
fn outlines_close_on_their_first_point_and_escape_discards_them() {
    let mut user = User::on_a_slope();
    user.0.choose_tool(ToolKind::Area);
    [(20.0, 20.0), (90.0, 20.0), (60.0, 200.0)].into_iter().for_each(|at| user.click(at));
    user.send(Input::Back);
    [(90.0, 90.0), (20.0, 20.0)].into_iter().for_each(|at| user.click(at));
    assert!(matches!(user.0.scene().get(1), Some(Feature::Area(_))));
    assert_eq!(user.points(1), [dvec2(20.0, 20.0), dvec2(90.0, 20.0), dvec2(90.0, 90.0)]);
    user.0.choose_tool(ToolKind::Footprint);
    [(120.0, 20.0), (150.0, 20.0), (150.0, 50.0)].into_iter().for_each(|at| user.click(at));
    user.send(Input::Cancel);
    assert_eq!((user.0.frame().shown.scene.len(), user.0.tool()), (1, ToolKind::Footprint));
}

#[test]
fn drawing_onto_or_across_a_road_makes_a_junction_that_drags_as_one() {
    let mut user = User::on_a_slope();
    user.0.settings.road.curved = false;
    user.draw(ToolKind::Road, &[(20.0, 120.0), (220.0, 120.0)]);
    user.draw(ToolKind::Road, &[(80.0, 20.0), (80.0, 220.0)]);
    user.draw(ToolKind::Road, &[(160.0, 200.0), (160.0, 122.0)]);
    assert_eq!(user.0.frame().shown.ground.surfaces.junction_count(), 2);
    assert_eq!(user.points(1)[1..3], [dvec2(80.0, 120.0), dvec2(160.0, 120.0)]);

    user.click((40.0, 120.0));
    user.press((80.0, 120.0));
    user.hover((95.0, 140.0));
    assert_eq!(user.shown((95.0, 140.0)), Kind::Junction, "the ground follows during the drag");
    user.send(Input::Release);
    assert_eq!([user.points(1)[1], user.points(2)[1]], [dvec2(95.0, 140.0); 2]);
    assert_eq!((user.points(1).len(), user.points(2).len()), (4, 3));
    user.0.undo();
    assert_eq!(user.points(2)[1], dvec2(80.0, 120.0));
}

#[test]
fn curved_roads_join_where_their_curves_cross() {
    let mut user = User::on_a_slope();
    user.draw(ToolKind::Road, &[(20.0, 60.0), (120.0, 160.0), (220.0, 60.0)]);
    user.draw(ToolKind::Road, &[(60.0, 20.0), (60.0, 220.0)]);
    assert_eq!(user.0.frame().shown.ground.surfaces.junction_count(), 1);
    assert!(user.points(1)[1].abs_diff_eq(dvec2(60.0, 140.0), 1.0), "{:?}", user.points(1));
}

#[test]
fn a_selection_moves_turns_reshapes_and_deletes_and_all_of_it_undoes() {
    let mut project = project(1.0, |_| 0.0);
    let id = project.scene.add(house(100.0, 100.0, 20.0, 10.0, Fit::Raise));
    let (first, mut user) = (project.scene.clone(), User::of(project));
    user.press((110.0, 105.0));
    user.hover((200.0, 200.0));
    user.send(Input::Cancel);
    assert_eq!((user.0.scene(), &user.0.selected.features), (&first, &vec![id]));

    user.drag((110.0, 105.0), (140.0, 125.0));
    assert_eq!(user.points(id)[0], dvec2(130.0, 120.0));
    let handle =
        user.0.marks().into_iter().find_map(|mark| if let Mark::Turn(at) = mark { Some(at) } else { None }).unwrap();
    user.drag(handle.truncate().into(), (170.0, 125.0));
    assert_eq!(user.points(id)[0], dvec2(145.0, 115.0));
    user.drag((145.0, 115.0), (150.0, 110.0));
    assert_eq!(user.points(id)[..2], [dvec2(150.0, 110.0), dvec2(145.0, 135.0)]);
    user.0.delete_selected();
    assert_eq!(user.points(id).len(), 3);
    user.0.delete_selected();
    assert!(user.0.scene().is_empty());
    (0..5).for_each(|_| user.0.undo());
    assert!(*user.0.scene() == first && !user.0.has_unsaved_work() && user.0.history().undo_name().is_none());
}

#[test]
fn a_double_click_adds_a_point_to_a_road() {
    let mut user = User::on_a_slope();
    user.draw(ToolKind::Road, &[(20.0, 120.0), (220.0, 120.0)]);
    user.click((70.0, 121.0));
    user.send(Input::DoubleClick);
    assert_eq!((user.points(1)[1], user.0.selected.point), (dvec2(70.0, 120.0), Some(1)));
}

#[test]
fn the_ground_under_the_cursor_stays_there_while_orbiting_zooming_and_panning() {
    let mut editor = Editor::new(project_at(UTM_ORIGIN, 2.0, rolling), None, dvec2(1000.0, 700.0), || {});
    editor.finish_building();
    let (pixel, elsewhere) = (dvec2(420.0, 400.0), dvec2(600.0, 300.0));
    let pivot = editor.ground_under(pixel).unwrap();
    editor.camera.orbit(pivot, dvec2(130.0, 40.0));
    editor.camera.zoom(pivot, 0.3);
    assert!(editor.camera.view().pixel(pivot).unwrap().abs_diff_eq(pixel, 1e-3));
    editor.camera.pan(pivot, elsewhere);
    assert!(editor.camera.view().pixel(pivot).unwrap().abs_diff_eq(elsewhere, 1e-3));
}

#[test]
fn hovering_outlines_and_a_box_selects_what_lies_inside() {
    let mut project = project(1.0, |_| 0.0);
    [40.0, 80.0, 120.0].into_iter().for_each(|x| _ = project.scene.add(house(x, 100.0, 10.0, 8.0, Fit::Raise)));
    let mut user = User::of(project);
    user.hover((45.0, 104.0));
    assert!(matches!(user.0.marks().as_slice(), [Mark::Line(outline, _)] if outline[0].x == 40.0));
    user.drag((30.0, 90.0), (122.0, 120.0));
    assert_eq!(user.0.selected.features, [1, 2]);
    user.drag((65.0, 104.0), (65.0, 124.0));
    user.0.nudge(DVec2::X);
    user.0.duplicate();
    assert_eq!([1, 4, 5].map(|id| user.points(id)[0]), [dvec2(41.0, 120.0), dvec2(94.0, 120.0), dvec2(134.0, 120.0)]);
    user.click((50.0, 124.0));
    user.send(Input::DoubleClick);
    assert_eq!(user.points(1)[2], dvec2(51.0, 124.0));
}

#[test]
fn roads_split_join_and_extend() {
    let mut user = User::on_a_slope();
    user.draw(ToolKind::Road, &[(40.0, 120.0), (100.0, 120.0), (200.0, 120.0)]);
    user.0.edit("Bridge", |scene| scene.change_road(1, |road| road.points[1].onward = Structure::Bridge));
    let whole = user.0.scene().get(1).cloned();
    user.click((60.0, 120.0));
    user.click((100.0, 120.0));
    user.0.split_road();
    assert_eq!((user.points(1).len(), user.points(2)[0]), (2, dvec2(100.0, 120.0)));
    user.0.select(vec![1, 2]);
    user.0.join_roads();
    assert_eq!((user.0.scene().get(1), user.0.scene().len()), (whole.as_ref(), 1));

    user.0.finish_building();
    user.click((40.0, 120.0));
    user.0.extend_road();
    user.click((20.0, 160.0));
    user.send(Input::Confirm);
    let structures: Vec<bool> =
        user.0.scene().road(1).unwrap().points.iter().map(|point| point.onward == Structure::Bridge).collect();
    assert_eq!((user.points(1)[0], structures), (dvec2(20.0, 160.0), vec![false, false, true, false]));
}

#[test]
fn points_snap_to_corners_guides_angles_and_the_grid_and_lengths_are_typed() {
    let mut project = project(1.0, |_| 0.0);
    project.scene.add(house(20.123, 20.0, 10.0, 8.0, Fit::Raise));
    project
        .scene
        .add(Feature::Guide(Guide { lines: vec![vec![dvec2(60.25, 0.0), dvec2(60.25, 100.0)]], ..Guide::default() }));
    let mut user = User::of(project);
    user.0.choose_tool(ToolKind::Area);
    [(30.5, 20.4), (60.9, 20.0)].into_iter().for_each(|at| user.click(at));
    user.0.settings.snaps.angles = true;
    user.hover((90.0, 52.0));
    "14,142".chars().for_each(|digit| user.send(Input::Type(digit)));
    user.send(Input::Confirm);
    (user.0.settings.snaps.angles, user.0.settings.snaps.grid, user.0.settings.snaps.grid_m) = (false, true, 5.0);
    user.click((41.0, 69.0));
    user.send(Input::Confirm);
    let points: Vec<DVec2> = user.0.scene().get(3).unwrap().points().collect();
    assert_eq!(points, [dvec2(30.123, 20.0), dvec2(60.25, 20.0), dvec2(70.25, 30.0), dvec2(40.0, 70.0)]);
}

#[test]
fn a_house_near_a_road_turns_to_face_it() {
    let mut user = User::on_a_slope();
    user.draw(ToolKind::Road, &[(100.0, 20.0), (100.0, 220.0)]);
    user.0.choose_tool(ToolKind::House);
    [(104.0, 100.0), (200.0, 100.0)].into_iter().for_each(|at| user.click(at));
    assert_near(user.0.scene().get(2).unwrap().bounds().min.x, 104.5, 0.01);
    assert_eq!(
        [2, 3].map(|id| user.0.scene().get(id).unwrap().bounds().size().round()),
        [dvec2(8.0, 12.0), dvec2(12.0, 8.0)]
    );
}

#[test]
fn measuring_reads_length_grade_and_the_section() {
    let mut project = project(1.0, |at| 0.1 * at.x);
    project.scene.add(house(90.0, 90.0, 20.0, 20.0, Fit::Flatten));
    let mut user = User::of(project);
    user.0.choose_tool(ToolKind::Measure);
    [(50.0, 100.0), (150.0, 100.0)].into_iter().for_each(|at| user.click(at));
    user.send(Input::Confirm);
    user.hover((10.0, 10.0));
    assert!(user.0.marks().iter().any(|mark| matches!(mark, Mark::Label(_, text) if text == "100.00 m   +10.0%")));
    let sample = user.0.profile().unwrap().samples.into_iter().find(|sample| sample.along >= 58.0).unwrap();
    assert_near(sample.natural, 10.8, 0.02);
    assert_eq!((sample.built, user.0.history().undo_name()), (10.0, None));
}

#[test]
fn brushes_reshape_the_ground_under_features_which_refit() {
    let mut project = project(1.0, |_| 0.0);
    let id = project.scene.add(house(115.0, 116.0, 10.0, 8.0, Fit::Flatten));
    let street = project.scene.add(road(&[(20.0, 135.0), (220.0, 135.0)]));
    let mut user = User::of(project);
    let stroke = |user: &mut User, brush: BrushKind, from: (f64, f64), to: (f64, f64)| {
        user.0.settings.brush = brush;
        user.0.choose_tool(ToolKind::Sculpt);
        user.drag(from, to);
        user.0.frame().shown.clone()
    };
    let raised = stroke(&mut user, BrushKind::Raise, (80.0, 120.0), (160.0, 120.0));
    assert_near(raised.ground.height(dvec2(90.0, 120.0)), 3.0, 1e-6);
    assert_near(raised.ground.surfaces.building(id).unwrap().pad_level.unwrap(), 2.93, 0.05);
    assert!(stations(&raised, street)[40].z > 0.8);
    assert_near(
        stroke(&mut user, BrushKind::Lower, (50.0, 40.0), (50.0, 40.0)).ground.height(dvec2(50.0, 40.0)),
        -3.0,
        1e-6,
    );
    assert!(stroke(&mut user, BrushKind::Smooth, (50.0, 40.0), (50.0, 40.0)).ground.height(dvec2(50.0, 40.0)) > -2.7);
    assert_eq!(stroke(&mut user, BrushKind::Level, (120.0, 40.0), (50.0, 40.0)).ground.height(dvec2(50.0, 40.0)), 0.0);
    user.0.go_to_step(0);
    user.0.finish_building();
    assert_eq!(user.0.frame().shown.ground.height(dvec2(90.0, 120.0)), 0.0);
}

#[test]
fn each_problem_of_a_house_is_listed_live_and_its_fix_clears_it() {
    let mut project = project(1.0, |at| 0.4 * at.x);
    project.scene.add(road(&[(200.0, 20.0), (200.0, 220.0)]));
    for (x, y, width) in
        [(196.0, 100.0, 10.0), (50.0, 50.0, 10.0), (55.0, 54.0, 10.0), (100.0, 150.0, 20.0), (900.0, 0.0, 5.0)]
    {
        project.scene.add(house(x, y, width, 8.0, Fit::Raise));
    }
    let mut user = User::of(project);
    assert_eq!(problem_codes(&user.0.frame().shown), ["on-road", "overlaps", "tall-foundation", "outside-terrain"]);
    for left in (0..4).rev() {
        let problem = user.0.frame().shown.ground.surfaces.problems()[0].clone();
        assert!(user.0.fix(&problem));
        user.0.finish_building();
        assert_eq!(problem_codes(&user.0.frame().shown).len(), left);
    }
}

#[test]
fn splitting_a_curve_keeps_its_shape_and_changing_tool_keeps_a_drawing() {
    let mut user = User::on_a_slope();
    user.0.choose_tool(ToolKind::Road);
    [(20.0, 60.0), (120.0, 160.0), (220.0, 60.0)].into_iter().for_each(|at| user.click(at));
    user.0.choose_tool(ToolKind::Select);
    user.0.finish_building();
    let plan =
        |user: &User, id| stations(&user.0.frame().shown, id).into_iter().map(DVec3::truncate).collect::<Vec<_>>();
    let whole = plan(&user, 1);
    user.0.select(vec![1]);
    user.click((120.0, 160.0));
    user.0.split_road();
    user.0.finish_building();
    assert_eq!([&plan(&user, 1)[..], &plan(&user, 2)[1..]].concat(), whole);
}

#[test]
fn framing_after_a_walk_looks_down_from_above() {
    let mut user = User::on_a_slope();
    user.0.camera.walk_from(DVec3::new(100.0, 100.0, 10.0));
    user.0.frame_selection();
    assert!(user.0.camera.eye.z > 100.0 && user.0.ground_under(user.0.camera.size_px / 2.0).is_some());
}

#[test]
fn a_large_town_arrives_whole_after_its_terrain() {
    let mut project = project(4.0, |_| 0.0);
    (0..110 * 110).for_each(|i| {
        _ = project.scene.add(house(f64::from(i % 110) * 2.0, f64::from(i / 110) * 2.0, 1.0, 1.0, Fit::Raise))
    });
    let user = User::of(project);
    assert!(user.0.frame().selection.is_complete && user.0.frame().shown.scene.len() == 110 * 110);
}

#[test]
fn a_design_is_built_only_when_it_is_confirmed_and_a_steep_road_is_rerouted_from_its_problem() {
    let mut project = project(2.0, |at| 0.3 * (at.y - 70.0).clamp(0.0, 100.0));
    let id = project.scene.add(road(&[(120.0, 60.0), (120.0, 180.0)]));
    let mut editor = Editor::new(project, None, dvec2(800.0, 600.0), || {});
    editor.finish_building();
    let problem = editor.frame().settled.ground.surfaces.problems()[0].clone();
    assert!(editor.fix_name(&problem) == Some("Reroute") && editor.fix(&problem));
    editor.finish_building();
    assert_eq!((problem_codes(&editor.frame().settled), editor.history().undo_name()), (vec![], Some("Reroute")));

    for confirms in [false, true] {
        editor.select(vec![id]);
        editor.choose_tool(ToolKind::Streets);
        editor.finish_building();
        assert!(editor.frame().shown.scene.len() > 5 && editor.scene().len() == 1);
        if confirms {
            editor.input(Input::Confirm);
            editor.finish_building();
        }
        editor.choose_tool(ToolKind::Select);
        editor.finish_building();
        assert_eq!([editor.scene(), &editor.frame().shown.scene].map(|scene| scene.len() > 5), [confirms; 2]);
    }
}
