//! Scans an OpenStreetMap PBF file, decoding its blocks on all cores.

use std::path::Path;

use glam::DVec2;
use osmpbf::{Blob, BlobDecode, BlobReader, RelMemberType};
use rayon::prelude::*;

use super::{Element, Kind, Tags};
use crate::{Error, Progress, Result};

pub struct Extract<'a> {
    path: &'a Path,
    /// The kinds of element in each block, learnt by the first scan so that later ones can skip most.
    contents: Vec<Vec<Kind>>,
}

fn unreadable(cause: osmpbf::Error) -> Error {
    Error::invalid(format!("cannot be read as OpenStreetMap PBF: {cause}"))
}

impl<'a> Extract<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self { path, contents: Vec::new() }
    }

    pub(super) fn scan<T: Send>(
        &mut self,
        kind: Kind,
        progress: &Progress,
        pick: impl Fn(Element) -> Option<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut blobs = BlobReader::from_path(self.path).map_err(unreadable)?.enumerate();
        progress.begin("Reading the map", self.contents.len());
        let mut picked = Vec::new();
        loop {
            let batch: Vec<_> = blobs.by_ref().take(4 * rayon::current_num_threads()).collect();
            if batch.is_empty() {
                return Ok(picked);
            }
            progress.advance(batch.len())?;
            let wanted = batch
                .into_par_iter()
                .filter(|(index, _)| self.contents.get(*index).is_none_or(|kinds| kinds.contains(&kind)));
            let blocks = wanted.map(|(index, blob)| Ok((index, scan_block(&blob?, kind, &pick)?)));
            for (index, (kinds, items)) in blocks.collect::<osmpbf::Result<Vec<_>>>().map_err(unreadable)? {
                self.contents.extend((index == self.contents.len()).then_some(kinds));
                picked.extend(items);
                super::check_kept(picked.len())?;
            }
        }
    }
}

fn scan_block<T>(blob: &Blob, kind: Kind, pick: &impl Fn(Element) -> Option<T>) -> osmpbf::Result<(Vec<Kind>, Vec<T>)> {
    let (mut kinds, mut picked, mut members) = (Vec::new(), Vec::new(), Vec::new());
    let BlobDecode::OsmData(block) = blob.decode()? else { return Ok((kinds, picked)) };
    let owned = |tags: osmpbf::TagIter| Tags(tags.map(|(key, value)| (key.into(), value.into())).collect());
    for group in block.groups() {
        let counts = [group.nodes().len() + group.dense_nodes().len(), group.ways().len(), group.relations().len()];
        kinds.extend(
            [Kind::Node, Kind::Way, Kind::Relation]
                .into_iter()
                .zip(counts)
                .filter(|(_, count)| *count > 0)
                .map(|(kind, _)| kind),
        );
        match kind {
            Kind::Node => {
                let plain = group.nodes().map(|node| (node.id(), node.lon(), node.lat()));
                let nodes = plain.chain(group.dense_nodes().map(|node| (node.id(), node.lon(), node.lat())));
                picked.extend(nodes.filter_map(|(id, lon, lat)| {
                    pick(Element { id, lonlat: DVec2::new(lon, lat), members: &[], tags: &Tags::default })
                }));
            }
            Kind::Way => picked.extend(group.ways().filter_map(|way| {
                members.clear();
                members.extend(way.refs());
                pick(Element { id: way.id(), lonlat: DVec2::NAN, members: &members, tags: &|| owned(way.tags()) })
            })),
            Kind::Relation => picked.extend(group.relations().filter_map(|relation| {
                members.clear();
                members.extend(
                    relation
                        .members()
                        .filter(|member| member.member_type == RelMemberType::Way)
                        .map(|member| member.member_id),
                );
                pick(Element {
                    id: relation.id(),
                    lonlat: DVec2::NAN,
                    members: &members,
                    tags: &|| owned(relation.tags()),
                })
            })),
        }
    }
    Ok((kinds, picked))
}
