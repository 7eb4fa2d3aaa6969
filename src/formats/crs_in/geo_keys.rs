//! A GeoTIFF's keys, where they define a system of the user's own.

use super::{Description, wkt};
use crate::terrain::{Crs, GeoKeys};

pub fn read(keys: &GeoKeys) -> Option<Crs> {
    let citations = [1026, 3073].map(|id| keys.get_ascii(id).unwrap_or_default());
    if let Some(text) = citations.iter().find_map(|text| text.strip_prefix("ESRI PE String = ")) {
        return wkt::read(text.trim_end_matches(['|', '\0'])).ok().map(|(crs, _)| crs);
    }
    let (short, number) = (|id: u16| keys.get_short(id), |id: u16| keys.get_double(id)?.first().copied());
    // A datum's code is that of its geographic system, plus 2000.
    let codes = [short(2048), short(2050).map(|datum| datum.wrapping_sub(2000))];
    let base = match codes.into_iter().flatten().find_map(|code| Crs::known(code.into())) {
        Some(geographic) => wkt::describe(geographic.wkt()?)?,
        None => Description {
            datum: keys.get_ascii(2049).unwrap_or_default().into(),
            radius_m: number(2057).or(matches!(short(2056), Some(7019 | 7030)).then_some(super::GRS_80_RADIUS_M))?,
            projection: "longlat",
            unit_m: 1.0,
            ..Description::default()
        },
    };
    if short(1024) == Some(2) {
        return base.to_crs().ok();
    }
    let unit_m = match short(3076) {
        None | Some(9001) => 1.0,
        Some(9002) => 0.3048,
        Some(9003) => 1200.0 / 3937.0,
        _ => number(3077)?,
    };
    let base = Description { unit_m, ..base };
    let projection = match (short(3074), short(3075)) {
        (Some(code @ (16_001..=16_060 | 16_101..=16_160)), _) => {
            return base.utm(f64::from(code % 100), code > 16_100).to_crs().ok();
        }
        (_, Some(1)) => "tmerc",
        (_, Some(7)) => "merc",
        (_, Some(8 | 9)) => "lcc",
        (_, Some(10)) => "laea",
        (_, Some(11)) => "aea",
        (_, Some(16)) => "sterea",
        (_, Some(18)) => "cass",
        _ => return None,
    };
    let names: [(&str, &[u16], f64); 7] = [
        ("lat_1", &[3078], 1.0),
        ("lat_2", &[3079], 1.0),
        ("lon_0", &[3080, 3084, 3088], 1.0),
        ("lat_0", &[3081, 3085, 3089], 1.0),
        ("x_0", &[3082, 3086, 3090], unit_m),
        ("y_0", &[3083, 3087, 3091], unit_m),
        ("k", &[3092, 3093], 1.0),
    ];
    let parameters =
        names.into_iter().filter_map(|(name, ids, unit)| Some((name, ids.iter().find_map(|&id| number(id))? * unit)));
    Description { projection, parameters: parameters.collect(), ..base }.to_crs().ok()
}
