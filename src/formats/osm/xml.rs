//! Scans an OpenStreetMap XML file, plain or compressed with gzip or bzip2.

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::Path;
use std::str::FromStr;

use glam::DVec2;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::{Element, Id, Kind, Tags};
use crate::error::ensure;
use crate::formats::{decoded, extension};
use crate::{Error, Progress, Result};

/// No tag or run of text in a map is anywhere near this long; an archive that unpacks without end has one.
const MAX_EVENT_BYTES: u64 = 16 << 20;

/// Real maps pack to between a tenth and a twentieth of their size.
const MAX_PACKING: u64 = 100;
const MAX_DEPTH: i32 = 32;

/// The element being read.
struct Open {
    id: Id,
    lonlat: DVec2,
    members: Vec<Id>,
    tags: Tags,
}

pub(super) fn scan<T>(
    path: &Path,
    kind: Kind,
    progress: &Progress,
    pick: impl Fn(Element) -> Option<T>,
) -> Result<Vec<T>> {
    let file = File::open(path)?;
    let bytes: Box<dyn Read + '_> = match extension(path).as_str() {
        "gz" => Box::new(flate2::read::MultiGzDecoder::new(&file)),
        "bz2" => Box::new(bzip2::read::MultiBzDecoder::new(&file)),
        _ => Box::new(&file),
    };
    let mut reader = quick_xml::Reader::from_reader(BufReader::with_capacity(1 << 16, decoded(bytes)).take(0));
    let wanted = match kind {
        Kind::Node => "node",
        Kind::Way => "way",
        Kind::Relation => "relation",
    };
    progress.begin("Reading the map", 0);
    let (mut picked, mut buffer, mut open) = (Vec::new(), Vec::new(), None::<Open>);
    let (mut depth, mut next_check) = (0, MAX_EVENT_BYTES);
    loop {
        buffer.clear();
        reader.get_mut().set_limit(MAX_EVENT_BYTES);
        let position = reader.buffer_position();
        if position > next_check {
            next_check += MAX_EVENT_BYTES;
            ensure!(
                position < (&file).stream_position()? * MAX_PACKING,
                "unpacks to over {MAX_PACKING} times its size, which no map does"
            );
        }
        let broken = |cause: &dyn std::fmt::Display| {
            Error::invalid(format!("is not OpenStreetMap XML: after byte {position}: {cause}"))
        };
        let event = reader.read_event_into(&mut buffer).map_err(|cause| broken(&cause))?;
        depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
        ensure!(depth <= MAX_DEPTH, "is not OpenStreetMap XML: its elements are nested over {MAX_DEPTH} deep");
        if let Event::Start(tag) | Event::Empty(tag) = &event {
            match &mut open {
                None if tag.name().0.eq_ignore_ascii_case(wanted) => {
                    open = begin(tag, kind).map_err(|cause| broken(&cause))?
                }
                Some(element) if kind != Kind::Node => add_child(element, tag).map_err(|cause| broken(&cause))?,
                _ => {}
            }
        }
        let closed = match &event {
            Event::Empty(tag) => tag.name().0,
            Event::End(tag) => tag.name().0,
            Event::Eof => return Err(broken(&"it ends without </osm>")),
            _ => continue,
        };
        if closed.eq_ignore_ascii_case("osm") {
            return Ok(picked);
        }
        if let Some(Open { id, lonlat, members, tags }) = open.take_if(|_| closed.eq_ignore_ascii_case(wanted)) {
            picked.extend(pick(Element { id, lonlat, members: &members, tags: &|| tags.clone() }));
            super::check_kept(picked.len())?;
        }
        progress.advance(0)?;
    }
}

/// The values of some attributes, in one pass over them all.
fn attributes<const N: usize>(tag: &BytesStart, names: [&str; N]) -> Result<[String; N]> {
    let mut values = std::array::from_fn(|_| String::new());
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(Error::invalid)?;
        if let Some(index) = names.iter().position(|name| name.eq_ignore_ascii_case(attribute.key.0)) {
            values[index] = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(Error::invalid)?.into_owned();
        }
    }
    Ok(values)
}

fn number<T: FromStr>(text: &str) -> Result<T> {
    text.trim().replace(',', ".").parse().map_err(|_| Error::invalid(format!("\"{text}\" is not a number")))
}

/// `None` for an element that an editor has marked as deleted.
fn begin(tag: &BytesStart, kind: Kind) -> Result<Option<Open>> {
    let [id, lon, lat, action, visible] = attributes(tag, ["id", "lon", "lat", "action", "visible"])?;
    if action.eq_ignore_ascii_case("delete") || visible.eq_ignore_ascii_case("false") {
        return Ok(None);
    }
    ensure!(kind != Kind::Node || !(lon.is_empty() || lat.is_empty()), "node {id} has no lon and lat");
    let lonlat = if kind == Kind::Node { DVec2::new(number(&lon)?, number(&lat)?) } else { DVec2::NAN };
    Ok(Some(Open { id: number(&id)?, lonlat, members: Vec::new(), tags: Tags::default() }))
}

fn add_child(element: &mut Open, tag: &BytesStart) -> Result<()> {
    let [key, value, reference, kind] = attributes(tag, ["k", "v", "ref", "type"])?;
    let is = |name: &str| tag.name().0.eq_ignore_ascii_case(name);
    if is("tag") {
        element.tags.0.push((key, value));
    } else if (is("nd") || is("member") && kind.eq_ignore_ascii_case("way")) && !reference.is_empty() {
        element.members.push(number(&reference)?);
    }
    Ok(())
}
