//! The table of earthworks, as CSV for a spreadsheet.

use std::collections::BTreeMap;

use crate::ground::Volumes;
use crate::scene::{FeatureId, Scene};
use crate::{Error, Result};

/// A spreadsheet turns `=A1` into a formula, `007` into a number and `May 1` into a date, even in quotes. It leaves
/// alone what starts with an apostrophe.
fn as_text(name: &str) -> String {
    let looks_like_a_value =
        name.contains(|c: char| c.is_numeric()) || ["true", "false"].contains(&&*name.trim().to_lowercase());
    let is_plain = name.is_empty() || name.starts_with(char::is_alphabetic) && !looks_like_a_value;
    if is_plain { name.into() } else { format!("'{name}") }
}

/// One row for each feature that moves earth, and then the total.
pub fn table(scene: &Scene, volumes: &BTreeMap<FeatureId, Volumes>) -> Result<Vec<u8>> {
    // Without the byte-order mark, Excel does not read UTF-8.
    let mut writer =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer("\u{feff}".as_bytes().to_vec());
    let rows = volumes.iter().filter_map(|(&id, own)| {
        scene.get(id).map(|feature| ([id.to_string(), feature.noun().into(), as_text(feature.name())], *own))
    });
    let total = ([String::new(), "total".into(), String::new()], volumes.values().copied().sum());
    writer
        .write_record(["id", "kind", "name", "cut_m3", "fill_m3", "net_fill_m3", "wall_m2"])
        .map_err(Error::invalid)?;
    for (labels, Volumes { cut_m3, fill_m3, wall_m2 }) in rows.chain([total]) {
        let figures = [cut_m3, fill_m3, fill_m3 - cut_m3, wall_m2].map(|figure| format!("{figure:.2}"));
        writer.write_record(labels.iter().chain(&figures)).map_err(Error::invalid)?;
    }
    writer.into_inner().map_err(Error::invalid)
}
