//! `hilltown render`: the viewport's picture, without a window.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use glam::{DVec3, UVec2};
use serde_json::json;

use super::arguments::{numbers, size};
use crate::editor::Camera;
use crate::error::ensure;
use crate::lod::{DEFAULT_MAX_ERROR_PX, View};
use crate::project::Assets;
use crate::render::{Gpu, Mode, Quality, Renderer, Setting, Shot, Style};
use crate::{Error, Progress, Result};

#[derive(Args)]
pub struct Render {
    scene: PathBuf,
    /// The .png file to write
    #[arg(value_name = "OUT")]
    output: PathBuf,
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: [u32; 2],
    /// Where the camera is [default: it frames the town]
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>, allow_hyphen_values = true, requires = "target")]
    eye: Option<[f64; 3]>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", value_parser = numbers::<3>, allow_hyphen_values = true, requires = "eye")]
    target: Option<[f64; 3]>,
    #[arg(long, value_enum, default_value_t)]
    view: Mode,
    /// [default: the best that the adapter draws at frame rate]
    #[arg(long, value_enum)]
    quality: Option<Quality>,
    /// Look from one of the scene's saved viewpoints
    #[arg(long, value_name = "NAME", conflicts_with = "eye")]
    viewpoint: Option<String>,
    /// How far the picture may be from full detail; 0 draws it all
    #[arg(long, value_name = "PX", default_value_t = DEFAULT_MAX_ERROR_PX)]
    max_error: f64,
    /// Print the frame's statistics as JSON
    #[arg(long)]
    json: bool,
}

impl Render {
    pub fn run(self, progress: &Progress) -> Result<String> {
        ensure!(self.max_error >= 0.0, "--max-error must be zero or more");
        ensure!(self.eye.is_none() || self.eye != self.target, "--eye and --target must differ");
        let built = super::open(&self.scene, progress)?.build();
        let size_px = UVec2::from(self.size).as_dvec2();
        let view = match self.eye.zip(self.target) {
            Some((eye, target)) => View::looking(DVec3::from(eye), DVec3::from(target), size_px),
            None => {
                let mut camera = Camera::over_town(&built.scene, &built.ground.terrain, size_px);
                if let Some(name) = &self.viewpoint {
                    let found = built.scene.viewpoints.iter().find(|viewpoint| viewpoint.name == *name);
                    camera.go_to(
                        found.ok_or_else(|| Error::file(&self.scene, format!("has no viewpoint named {name}")))?,
                    );
                }
                camera.view()
            }
        };
        let (gpu, terrain) = (Gpu::headless()?, &built.ground.terrain);
        let (quality, setting) = (self.quality.unwrap_or(gpu.usual_quality()), Setting::of(&built.scene.look, terrain));
        let shot = Shot {
            view,
            style: Style { mode: self.view, quality, setting, ..Style::default() },
            max_error_px: self.max_error,
        };
        let (mut renderer, assets) = (Renderer::new(gpu.clone()), Assets::load(&built.scene.look, terrain));
        assets.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        renderer.use_assets(&assets.into());
        let (selection, statistics) = shot.save(&self.output, &built, &mut renderer, progress)?;
        // The first frame uploads the nodes and compiles the shaders, so only a second one tells the frame time.
        let start = Instant::now();
        if self.json {
            renderer.draw(&selection, &view, shot.style);
            gpu.wait()?;
        }
        let frame_ms = start.elapsed().as_secs_f64() * 1000.0;
        Ok(match self.json {
            true => json!({"triangles": statistics.triangles, "shadow_triangles": statistics.shadow_triangles, "draw_calls": statistics.draw_calls, "frame_ms": frame_ms, "adapter": gpu.adapter.name}).to_string(),
            false => format!("{}: {} x {} pixels, {} triangles", self.output.display(), size_px.x, size_px.y, statistics.triangles),
        })
    }
}
