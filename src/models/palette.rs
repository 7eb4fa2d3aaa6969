//! The kinds of house that can be placed with one click.

use std::sync::LazyLock;

use glam::DVec2;
use serde::Deserialize;

use super::Prop;
use crate::geom::{Rect, Ring};
use crate::scene::{Fit, House, HouseStyle};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HouseType {
    pub height: f64,
    /// Its `kind` is the type's name.
    pub style: HouseStyle,
    /// Anticlockwise, starting with the front, which faces south.
    pub footprint: Ring,
}

impl HouseType {
    pub fn built_in() -> &'static [Self] {
        static TYPES: LazyLock<Vec<HouseType>> =
            LazyLock::new(|| ron::from_str(include_str!("../../assets/houses.ron")).expect("a test reads it"));
        &TYPES
    }

    /// At its own size if that is a building's. Game assets are often made a unit or so across, or in centimetres.
    pub fn of_model(name: &str, prop: &Prop) -> Self {
        let across = Rect::of(prop.footprint.iter().copied()).size().max_element();
        let scale = if (4.0..200.0).contains(&across) { 1.0 } else { 12.0 / across };
        Self {
            height: (prop.heights.length() * scale).clamp(*House::HEIGHTS_M.start(), *House::HEIGHTS_M.end()),
            style: HouseStyle { kind: name.into(), model: Some(name.into()), ..HouseStyle::default() },
            footprint: prop.footprint.iter().map(|corner| corner * scale).collect(),
        }
    }

    fn bounds(&self) -> Rect {
        Rect::of(self.footprint.iter().copied())
    }

    /// Along its front, and back from it.
    pub fn size_m(&self) -> DVec2 {
        self.bounds().size()
    }

    pub fn resize(&mut self, size_m: DVec2) {
        let scale = size_m / self.size_m();

        self.footprint.iter_mut().for_each(|corner| *corner *= scale);
    }

    /// A house of this type, with its front running along the unit vector `front`.
    pub fn placed(&self, middle: DVec2, front: DVec2, fit: Fit) -> House {
        let centre = self.bounds().centre();
        let corner = |at: &DVec2| crate::geom::plane::to_millimetres(middle + front.rotate(at - centre));
        let outline = vec![self.footprint.iter().map(corner).collect()];
        House { height: self.height, style: Box::new(self.style.clone()), ..House::new(outline, fit) }
    }
}
