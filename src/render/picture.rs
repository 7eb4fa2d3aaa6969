//! A finished picture of a scene, fully loaded, at any size.

use std::path::Path;

use glam::{DVec2, UVec2};
use image::{GenericImage, GenericImageView, RgbaImage};

use super::{Mode, Renderer, Statistics, Style};
use crate::error::ensure;
use crate::formats::{self, StagedFile};
use crate::geom::Rect;
use crate::ground::Ground;
use crate::lod::{Selection, Streamer, View};
use crate::project::{self, Built};
use crate::{Error, Progress, Result};

/// A larger picture is drawn in parts.
const PART_PX: u32 = 2048;
/// Parts overlap by this much, as smoothing reads a pixel's neighbours. It is even, like the blocks that GPUs shade.
const OVERLAP_PX: f64 = 4.0;

#[derive(Clone, Copy)]
pub struct Shot {
    pub view: View,
    pub style: Style,
    pub max_error_px: f64,
}

impl Shot {
    pub const MAX_SIDE_PX: u32 = 20_000;

    pub fn select(&self, ground: &Ground, progress: &Progress) -> Result<Selection> {
        ensure!(
            self.view.size_px.max_element() <= f64::from(Self::MAX_SIDE_PX),
            "a picture has at most {} pixels a side",
            Self::MAX_SIDE_PX
        );
        progress.begin("Building the view", 0);
        let ground = if self.style.mode == Mode::Natural { ground.natural() } else { ground.clone() };
        let selection =
            Streamer::default().select(&ground, &self.view, self.max_error_px, || progress.advance(0).is_ok());
        progress.advance(0).map(|()| selection)
    }

    /// Returns what was drawn, for another frame of it.
    pub fn save(
        &self,
        path: &Path,
        built: &Built,
        renderer: &mut Renderer,
        progress: &Progress,
    ) -> Result<(Selection, Statistics)> {
        if formats::extension(path) != "png" {
            return Err(Error::file(path, "a picture's name must end in .png"));
        }
        project::refuse_source(&built.scene, path, &renderer.scenery.assets.companions)?;
        let (staged, selection) = (StagedFile::create(path)?, self.select(&built.ground, progress)?);
        let (picture, statistics) = self.draw(&selection, renderer, progress)?;
        let written = formats::image::write_png(
            staged.file(),
            &picture,
            picture.dimensions().into(),
            image::ExtendedColorType::Rgba8,
        );
        written.map_err(|error| error.in_file(path))?;
        staged.commit().map(|()| (selection, statistics))
    }

    pub fn draw(
        &self,
        selection: &Selection,
        renderer: &mut Renderer,
        progress: &Progress,
    ) -> Result<(RgbaImage, Statistics)> {
        let (size, whole) = (self.view.size_px.as_uvec2(), Rect { min: DVec2::ZERO, max: self.view.size_px });
        let blank = crate::memory::zeroed(4 * size.as_usizevec2().element_product())?;
        let mut picture = RgbaImage::from_raw(size.x, size.y, blank).expect("sized to fit");
        let mut statistics = Statistics::default();
        let parts = size.map(|side| side.div_ceil(PART_PX));
        progress.begin("Drawing", parts.element_product() as usize);
        for first in (0..parts.element_product()).map(|i| UVec2::new(i % parts.x, i / parts.x) * PART_PX) {
            let own = (size - first).min(UVec2::splat(PART_PX));
            let part =
                Rect { min: first.as_dvec2(), max: (first + own).as_dvec2() }.grown(OVERLAP_PX).intersection(whole);
            // Each part draws all that the whole view sees, so any one has its figures.
            statistics = renderer.draw_part(selection, &self.view, part, self.style);
            let (drawn, inset) = (part.size().as_uvec2(), first - part.min.as_uvec2());
            let pixels =
                RgbaImage::from_raw(drawn.x, drawn.y, renderer.read_pixels()?).expect("the target has the part's size");
            picture
                .copy_from(&*pixels.view(inset.x, inset.y, own.x, own.y), first.x, first.y)
                .map_err(Error::invalid)?;
            progress.advance(1)?;
        }
        Ok((picture, statistics))
    }
}
