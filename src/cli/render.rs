//! `hilltown render`: the viewport's picture, without a window.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use glam::{DVec3, UVec2};
use serde_json::json;

use super::arguments::numbers;
use crate::editor::Camera;
use crate::error::ensure;
use crate::formats::{self, StagedFile};
use crate::lod::{DEFAULT_MAX_ERROR_PX, Streamer, View};
use crate::render::{Gpu, Mode, Renderer, Style};
use crate::{Error, Progress, Result, project};

#[derive(Args)]
pub struct Render {
    scene: PathBuf,
    /// The .png file to write
    #[arg(value_name = "OUT")]
    output: PathBuf,
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: UVec2,
    /// Where the camera is [default: it frames the town]
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>, allow_hyphen_values = true, requires = "target")]
    eye: Option<[f64; 3]>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>, allow_hyphen_values = true, requires = "eye")]
    target: Option<[f64; 3]>,
    #[arg(long, value_enum, default_value_t)]
    view: Mode,
    /// How far the picture may be from full detail; 0 draws it all
    #[arg(long, value_name = "PX", default_value_t = DEFAULT_MAX_ERROR_PX)]
    max_error: f64,
    /// Print the frame's statistics as JSON
    #[arg(long)]
    json: bool,
}

fn size(text: &str) -> std::result::Result<UVec2, &'static str> {
    let sides = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| Some(UVec2::new(width.parse().ok()?, height.parse().ok()?)));
    sides.filter(|size| size.min_element() > 0).ok_or("expected a size like 1920x1080")
}

impl Render {
    pub fn run(self, progress: &Progress) -> Result<String> {
        if formats::extension(&self.output) != "png" {
            return Err(Error::file(&self.output, "a picture's name must end in .png"));
        }
        ensure!(self.max_error >= 0.0, "--max-error must be zero or more");
        ensure!(self.eye.is_none() || self.eye != self.target, "--eye and --target must differ");
        let built = super::open(&self.scene, progress)?.build();
        project::refuse_source(&built.scene, &self.output)?;
        let (staged, gpu) = (StagedFile::create(&self.output)?, Gpu::headless()?);
        ensure!(
            self.size.max_element() <= gpu.max_side_px(),
            "this adapter draws at most {} pixels a side",
            gpu.max_side_px()
        );
        let view = match self.eye.zip(self.target) {
            Some((eye, target)) => View::looking(DVec3::from(eye), DVec3::from(target), self.size.as_dvec2()),
            None => Camera::over_town(&built.scene, &built.ground.terrain, self.size.as_dvec2()).view(),
        };
        progress.begin("Building the view", 0);
        let selection =
            Streamer::default().select(&built.ground, &view, self.max_error, || progress.advance(0).is_ok());
        progress.advance(0)?;

        let mut renderer = Renderer::new(gpu.clone());
        let mut frame = || {
            let start = Instant::now();
            let statistics = renderer.draw(&selection, &view, Style { mode: self.view, ..Style::default() });
            gpu.wait().map(|()| (statistics, start.elapsed().as_secs_f64() * 1000.0))
        };
        // The first frame uploads the nodes and compiles the shaders, so only a second one tells the frame time.
        let first = frame()?;
        let (statistics, frame_ms) = if self.json { frame()? } else { first };
        let written = formats::image::write_png(
            staged.file(),
            &renderer.read_pixels()?,
            self.size,
            image::ExtendedColorType::Rgba8,
        );
        written.map_err(|error| error.in_file(&self.output))?;
        staged.commit()?;
        Ok(match self.json {
            true => json!({"triangles": statistics.triangles, "draw_calls": statistics.draw_calls, "frame_ms": frame_ms, "adapter": gpu.adapter.name}).to_string(),
            false => format!("{}: {} x {} pixels, {} triangles", self.output.display(), self.size.x, self.size.y, statistics.triangles),
        })
    }
}
