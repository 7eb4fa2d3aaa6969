//! One layer for each kind of feature. Hiding one takes its earthworks out of the view, never out of the scene.

use crate::scene::{Feature, Scene};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Layer {
    pub is_hidden: bool,
    pub is_locked: bool,
}

pub type Layers = [Layer; Feature::NOUNS.len()];

pub fn is_selectable(layers: &Layers, feature: Option<&Feature>) -> bool {
    feature.is_some_and(|feature| layers[feature.layer()] == Layer::default())
}

/// Follows a scene edit by edit, less its hidden features.
#[derive(Default)]
pub struct Filter(Option<([bool; Feature::NOUNS.len()], Scene, Scene)>);

impl Filter {
    pub fn visible(&mut self, scene: &Scene, layers: &Layers) -> Scene {
        let hidden = layers.map(|layer| layer.is_hidden);
        let known = self.0.take().filter(|(was_hidden, ..)| *was_hidden == hidden);
        if !hidden.contains(&true) {
            return scene.clone();
        }
        let empty = Scene::new(scene.terrain.clone());
        let (_, old, mut visible) = known.unwrap_or((hidden, empty.clone(), empty));
        for id in scene.differences(&old) {
            match scene.get(id).filter(|feature| !hidden[feature.layer()]) {
                Some(feature) => visible.put(id, feature.clone()),
                None => visible.remove(id),
            }
        }
        (visible.earthworks, visible.strokes, visible.look) =
            (scene.earthworks, scene.strokes.clone(), scene.look.clone());
        self.0.insert((hidden, scene.clone(), visible)).2.clone()
    }
}
