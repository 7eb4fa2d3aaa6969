//! Heightmaps as OpenEXR pictures of floats. The top row is north.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use exr::prelude::{self as openexr, Image, MetaData, ReadChannels, ReadLayers, SpecificChannels, Vec2, WritableImage};
use glam::{DVec2, UVec2};

use super::DemFile;
use crate::error::ensure;
use crate::memory::zeroed;
use crate::terrain::Grid;
use crate::{Error, Result};

/// The decoder takes all the memory at once.
const MAX_SAMPLES: f64 = 16_385.0 * 16_385.0;

fn unreadable(cause: exr::error::Error) -> Error {
    Error::invalid(format!("cannot be read as OpenEXR: {cause}"))
}

pub fn read(path: &Path) -> Result<DemFile> {
    let meta = MetaData::read_from_file(path, false).map_err(unreadable)?;
    let header = meta.headers.first().ok_or_else(|| Error::invalid("holds no picture"))?;
    let (width, height) = (header.layer_size.width(), header.layer_size.height());
    let size = DVec2::new(width as f64, height as f64);
    Grid::check_size(size)?;
    ensure!(
        size.element_product() <= MAX_SAMPLES,
        "has {width} x {height} samples; an EXR may have 16,385 x 16,385 in all"
    );
    let names = || header.channels.list.iter().map(|channel| &channel.name);
    let name = names()
        .find(|name| **name == *"R" || **name == *"Y")
        .or(names().find(|name| **name != *"A"))
        .or(names().next());
    let name = name.ok_or_else(|| Error::invalid("has no channel"))?;
    // The reader asks for its storage through a function that cannot fail.
    let storage = std::cell::Cell::new(zeroed::<f32>(width * height)?);
    let store = move |heights: &mut Vec<f32>, at: Vec2<usize>, (z,): (f32,)| {
        let index = height.checked_sub(at.y() + 1).map(|row| row * width + at.x());
        index.and_then(|index| heights.get_mut(index)).into_iter().for_each(|sample| *sample = z);
    };
    let channel = openexr::read().no_deep_data().largest_resolution_level().specific_channels();
    let pixels = openexr::ReadSpecificChannel::collect_pixels(
        openexr::ReadSpecificChannel::required(channel, name.clone()),
        |_, _| storage.take(),
        store,
    );
    let image = pixels.first_valid_layer().all_attributes().from_file(path).map_err(unreadable)?;
    let mut file = DemFile::new(size.as_uvec2(), image.layer_data.channel_data.pixels);
    file.take_as_heights(1.0, 0.0);
    Ok(file)
}

/// As 32-bit RGB without alpha, which is what Godot takes. `heights` run from the north.
pub fn write(file: &File, heights: &[f32], size: UVec2) -> Result<()> {
    let width = size.x as usize;
    let grey = SpecificChannels::rgb(|at: Vec2<usize>| <(f32, f32, f32)>::from([heights[at.y() * width + at.x()]; 3]));
    let image = Image::from_encoded_channels((width, size.y as usize), openexr::Encoding::SMALL_LOSSLESS, grey);
    image.write().to_buffered(BufWriter::new(file)).map_err(Error::invalid)
}
