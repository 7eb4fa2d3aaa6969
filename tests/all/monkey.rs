//! Random use of the real UI. Set HILLTOWN_SEEDS for more sittings: 20 make 10,000 actions.

use eframe::egui::{self, Key, Modifiers, PointerButton, Role};
use egui_kittest::kittest::{NodeT, Queryable};
use fastrand::Rng;

use crate::driver::Window;
use crate::support::*;

const ACTIONS: usize = 500;

/// Mostly on the ground or on a feature's point, where something happens.
fn somewhere(window: &Window, random: &mut Rng) -> egui::Pos2 {
    let (editor, view) = (window.editor(), window.0.state().viewport_rect());
    let points = editor.scene().features().into_iter().flat_map(|(_, feature)| feature.points());
    let anywhere = glam::dvec2(random.f64(), random.f64()) * SIDE_M;
    let place = random.choice(points.collect::<Vec<_>>()).filter(|_| random.bool()).unwrap_or(anywhere);
    let pixel = editor.camera.view().pixel(place.extend(editor.frame().settled.ground.height(place)));
    let aimed = pixel.map(|pixel| view.min + egui::vec2(pixel.x as f32, pixel.y as f32));
    aimed
        .filter(|&at| view.contains(at) && random.u8(..8) > 0)
        .unwrap_or(view.lerp_inside(egui::vec2(random.f32(), random.f32())))
}

fn act(window: &mut Window, random: &mut Rng) {
    use Key::*;
    let (here, there) = (somewhere(window, random), somewhere(window, random));
    match random.u8(..20) {
        0..7 => [true, false].into_iter().for_each(|pressed| window.button(here, PointerButton::Primary, pressed)),
        7..10 => {
            let button = [PointerButton::Secondary, PointerButton::Middle]
                .get(random.usize(..8))
                .copied()
                .unwrap_or(PointerButton::Primary);
            window.button(here, button, true);
            window.0.hover_at(here.lerp(there, 0.2));
            window.button(here.lerp(there, 0.3), button, false);
        }
        10..13 => window
            .0
            .key_press(random.choice([V, V, V, H, P, G, L, L, B, M, U, O, I, Y, Enter, Enter, Enter, Enter]).unwrap()),
        13..16 => window.0.key_press(
            random.choice([Escape, Backspace, Delete, R, K, J, X, T, F, F, ArrowUp, F5, F6, F8, F11, F4]).unwrap(),
        ),
        16 => window.0.key_press_modifiers(Modifiers::COMMAND, random.choice([Z, Z, Y, D, A]).unwrap()),
        17 => window.0.event(egui::Event::Text(random.choice(["0", "7", "25,5", "1e9", "-3"]).unwrap().into())),
        _ => {
            // Any widget of the side panels. Those that end in dots ask for files.
            let view = window.0.state().viewport_rect();
            let mut widgets: Vec<_> = [Role::Button, Role::CheckBox, Role::SpinButton, Role::ComboBox, Role::Slider]
                .into_iter()
                .flat_map(|role| window.0.query_all_by_role(role))
                .collect();
            widgets.retain(|widget| {
                widget.rect().top() > view.top()
                    && !widget.accesskit_node().label().is_some_and(|label| label.ends_with('…'))
            });
            random.choice(widgets).into_iter().for_each(|widget| widget.click());
        }
    }
    // Sometimes the next action comes while the last is still being built.
    if random.u8(..4) == 0 { window.settle() } else { window.0.step() }
}

#[test]
fn random_actions_never_panic_and_undoing_them_all_restores_the_scene() {
    for seed in seeds(1) {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(seed));
        let (mut scatter, mut project) = Scatter::new(seed);
        scatter.fill(&mut project.scene, 12);
        let corner = project.terrain.extent().min;
        (1..=12).for_each(|id| project.scene.change(id, |feature| feature.move_points(|point| point - corner)));
        // A file can hold features that cannot be built, and they can be selected like any other.
        if seed % 2 == 0 {
            project.scene.add(road(&[(50.0, 50.0), (1e300, 0.0)]));
            project.scene.add(house(90.0, 90.0, 1e15, 10.0, hilltown::scene::Fit::Flatten));
        }
        project.scene.terrain = hilltown::scene::TerrainSource::Hills {
            size: (SIDE_M, SIDE_M),
            cell_size: 3.0,
            relief: 120.0,
            seed: seed as i32,
        };
        hilltown::project::save(&project.scene, &folder.path().join("town.ron")).unwrap();
        let mut window = Window::open(Some(&folder.path().join("town.ron")), folder.path());
        window.0.set_size(egui::vec2(800.0, 500.0));
        window.settle();
        let mut changes = 0;
        for action in 0..ACTIONS {
            let before = window.editor().scene().clone();
            act(&mut window, &mut random);
            changes += usize::from(*window.editor().scene() != before);
            assert_eq!(window.editor().live().fault(), None, "seed {seed}, action {action}");
            let refusal = window.editor().proposal().and_then(|proposal| Some(proposal.as_ref().err()?.to_string()));
            assert!(
                !refusal.unwrap_or_default().contains("bug") && window.0.query_by_label_contains("hit a bug").is_none(),
                "seed {seed}, action {action}"
            );
        }
        window.settle();
        (0..4).for_each(|_| window.keys(Modifiers::NONE, Key::Escape));
        for _ in 0..window.editor().history().steps().1 {
            window.0.key_press_modifiers(Modifiers::COMMAND, Key::Z);
        }
        window.settle();
        assert!(changes > 10, "seed {seed}: only {changes} actions changed the scene");
        assert!(*window.editor().scene() == project.scene, "seed {seed}");
    }
}
