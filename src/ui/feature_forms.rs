//! The values of the selection. With several objects it shows the first, and a change goes to all that have that value.

use eframe::egui::{self, Ui};

use super::widgets::{self, FITS, STRUCTURES, choice, fact, flag, form, number, optional_number, section};
use crate::editor::Editor;
use crate::geom::Outline;
use crate::scene::{
    Earthworks, Facade, Feature, FeatureId, Fit, House, HouseStyle, Overrides, Road, RoadClass, Roof, Structure,
    Surface, Wood,
};

pub fn show(ui: &mut Ui, editor: &mut Editor, id: FeatureId) {
    let (Some(before), ids) = (editor.scene().get(id).cloned(), &editor.selected.features) else { return };
    let (mut after, surfaces, units, is_alone) =
        (before.clone(), &editor.frame().shown.ground.surfaces, editor.settings.units, ids.len() == 1);
    let mut chosen_fit = None;
    ui.heading(if is_alone {
        format!("{} {id}", widgets::sentence(&before.noun()))
    } else {
        widgets::count(ids.len(), "object")
    });
    if !is_alone {
        ui.weak(format!(
            "These are {}'s values. A change goes to every selected {}.",
            widgets::title(id, &before),
            before.noun()
        ));
    }
    let name = |ui: &mut Ui, name: &mut String| is_alone.then(|| widgets::text(ui, "Name", name));
    let area = || units.area(Outline::from_rings(before.rings()).0.area());
    form(ui, "feature", |ui| match &mut after {
        Feature::House(house) => {
            name(ui, &mut house.name);
            chosen_fit = choice(ui, "Fit", &mut house.fit, &FITS).then_some(house.fit);
            number(ui, "Height", &mut house.height, House::HEIGHTS_M, " m");
            if let Some(stance) = surfaces.building(id).map(|building| editor.frame().shown.ground.stance(building)) {
                if house.fit == Fit::Flatten {
                    optional_number(ui, "Floor level", &mut house.base, stance.base, Feature::LEVELS_M, " m");
                    number(ui, "Pad margin", &mut house.margin, House::MARGINS_M, " m");
                } else {
                    fact(ui, "Floor level", units.length(stance.base));
                    fact(ui, "Foundation", units.length(stance.base - stance.foundation));
                }
            }
            fact(ui, "Covers", area());
            house_style(ui, &mut house.style);
        }
        Feature::Area(terrace) => {
            name(ui, &mut terrace.name);
            optional_number(
                ui,
                "Level",
                &mut terrace.base,
                surfaces.terrace(id).map_or(0.0, |(_, level)| *level),
                Feature::LEVELS_M,
                " m",
            );
            fact(ui, "Covers", area());
        }
        Feature::Road(road) => {
            name(ui, &mut road.name);
            road_standards(ui, road);
            flag(
                ui,
                "Driveway",
                &mut road.driveway,
                "A straight ramp that takes its height from the street and the house at its ends",
            );
            road_structure(ui, road);
            fact(ui, "Steepest grade", format!("{:.1}%", surfaces.steepest_grade(id) * 100.0));
            fact(ui, "Length", units.length(surfaces.centrelines(id).fold(0.0, |sum, line| sum + line.length_m())));
        }
        Feature::Wood(wood) => {
            name(ui, &mut wood.name);
            wood_values(ui, wood);
            fact(ui, "Covers", area());
        }
        Feature::Guide(guide) => _ = name(ui, &mut guide.name),
    });
    if let (Feature::Road(road), Some((point, at))) = (&mut after, editor.selected.point.zip(editor.selected_point())) {
        section(ui, &format!("Point {} of {}", point + 1, road.points.len()));
        form(ui, "point", |ui| {
            road.points
                .get_mut(point)
                .into_iter()
                .for_each(|point| optional_number(ui, "Pinned height", &mut point.pin, at.z, Feature::LEVELS_M, " m"))
        });
    }
    if let Some(own) =
        after.earthworks_mut().filter(|_| !matches!(&before, Feature::House(house) if house.fit == Fit::Raise))
    {
        overrides(ui, own, editor.scene().earthworks);
    }
    surfaces
        .problems_of(id)
        .take(5)
        .for_each(|problem| _ = ui.colored_label(ui.visuals().warn_fg_color, widgets::sentence(&problem.trouble)));
    // A feature that holds a NaN differs even from its own copy.
    if after != before && before == before.clone() || chosen_fit.is_some() {
        let (ids, step) = (
            ids.clone(),
            format!("Change {}", if is_alone { after.noun().into() } else { widgets::count(ids.len(), "object") }),
        );
        editor.stage(step, |scene| {
            ids[1..]
                .iter()
                .for_each(|&other| scene.change(other, |other| copy_changes(&before, &after, chosen_fit, other)));
            scene.put(id, after);
        });
    }
}

/// Gives `target` each value in which `after` differs from `before`. A fit that was clicked counts even if the first had it.
fn copy_changes(before: &Feature, after: &Feature, fit: Option<Fit>, target: &mut Feature) {
    macro_rules! copy {
        ($old:ident, $new:ident, $own:ident: $($($field:ident).+),*) => {{
            $(if $old.$($field).+ != $new.$($field).+ { $own.$($field).+ = $new.$($field).+; })*
        }};
    }
    if let (old, new, true, Some(own)) =
        (before.earthworks(), after.earthworks(), before.layer() == target.layer(), target.earthworks_mut())
    {
        copy!(old, new, own: cut_slope, fill_slope, reach, walls);
    }
    match (before, after, target) {
        (Feature::House(old), Feature::House(new), Feature::House(own)) => {
            own.fit = fit.unwrap_or(own.fit);
            copy!(old, new, own: height, base, margin, style.roof, style.facade, style.wall_colour, style.roof_colour);
        }
        (Feature::Wood(old), Feature::Wood(new), Feature::Wood(own)) => copy!(old, new, own: spacing, conifers),
        (Feature::Area(old), Feature::Area(new), Feature::Area(own)) => copy!(old, new, own: base),
        (Feature::Road(old), Feature::Road(new), Feature::Road(own)) => {
            copy!(old, new, own: class, width, max_grade, smoothing, curved, existing, layer, surface, sidewalks, driveway);
            new.structure()
                .filter(|_| new.structure() != old.structure())
                .into_iter()
                .for_each(|structure| own.set_structure(structure));
        }
        _ => {}
    }
}

pub fn road_limits(ui: &mut Ui, road: &mut Road) {
    widgets::menu(ui, "Class", &mut road.class, &RoadClass::ALL, |class| format!("{class:?}"));
    let (width, grade, _) = road.class.standards();
    optional_number(ui, "Width", &mut road.width, width, Road::WIDTHS_M, " m");
    optional_number(ui, "Grade limit", &mut road.max_grade, grade, Road::GRADES_PERCENT, " %");
}

pub fn road_standards(ui: &mut Ui, road: &mut Road) {
    road_limits(ui, road);
    choice(ui, "Line", &mut road.curved, &[(false, "Straight"), (true, "Curved")]);
    optional_number(ui, "Smoothing", &mut road.smoothing, road.class.standards().2, Road::SMOOTHINGS_M, " m");
    widgets::optional_menu(ui, "Surface", &mut road.surface, &[Surface::Asphalt, Surface::Gravel, Surface::Paving]);
    choice(ui, "Sidewalks", &mut road.sidewalks, &[(None, "Auto"), (Some(true), "Yes"), (Some(false), "No")]);
    flag(ui, "Existing", &mut road.existing, "The DEM already holds this road: it lies on the ground as it is");
}

pub fn wood_values(ui: &mut Ui, wood: &mut Wood) {
    number(ui, "Spacing", &mut wood.spacing, Wood::SPACINGS_M, " m");
    number(ui, "Conifers", &mut wood.conifers, 0.0..=100.0, " %");
}

fn house_style(ui: &mut Ui, style: &mut HouseStyle) {
    if let Some(model) = &style.model {
        return fact(ui, "Model", model.clone());
    }
    widgets::optional_menu(ui, "Roof", &mut style.roof, &[Roof::Flat, Roof::Gabled, Roof::Hipped, Roof::Shed]);
    widgets::optional_menu(
        ui,
        "Facade",
        &mut style.facade,
        &[Facade::Plaster, Facade::Brick, Facade::Timber, Facade::Stone, Facade::Glass],
    );
    widgets::optional_colour(ui, "Wall colour", &mut style.wall_colour);
    widgets::optional_colour(ui, "Roof colour", &mut style.roof_colour);
}

fn road_structure(ui: &mut Ui, road: &mut Road) {
    let mut whole = road.structure();
    if choice(ui, "Whole road", &mut whole, &STRUCTURES.map(|(structure, name)| (Some(structure), name))) {
        road.set_structure(whole.unwrap_or_default());
    }
    if whole != Some(Structure::Ground) {
        widgets::row(ui, "Layer", |ui, label| {
            _ = ui.add(egui::DragValue::new(&mut road.layer).speed(0.05)).labelled_by(label)
        });
    }
}

fn overrides(ui: &mut Ui, own: &mut Overrides, defaults: Earthworks) {
    section(ui, "Earthworks");
    form(ui, "overrides", |ui| {
        optional_number(ui, "Cut slope", &mut own.cut_slope, defaults.cut_slope, Earthworks::SLOPES, " : 1");
        optional_number(ui, "Fill slope", &mut own.fill_slope, defaults.fill_slope, Earthworks::SLOPES, " : 1");
        optional_number(ui, "Reach", &mut own.reach, defaults.reach, Earthworks::REACHES_M, " m");
        choice(ui, "Edges", &mut own.walls, &[(None, "Auto"), (Some(false), "Slopes"), (Some(true), "Walls")]);
    });
}
