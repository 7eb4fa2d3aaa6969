//! Groups the junction zones whose pavement is joined. Each group has a height field of its own, so
//! two streets that pass close by at different levels do not tilt each other.

use rustc_hash::FxHashSet;

use super::stretch::StretchId;
use super::{Dirty, Network};

/// One of a group's zones: its stretch, and its index there. It is only ever compared for equality.
pub type Cluster = (StretchId, usize);

impl Network {
    pub(super) fn find_clusters(&mut self, dirty: &mut Dirty) {
        let zones_of = |id: StretchId| (0..self.stretches[&id].meeting.zones.len()).map(move |zone| (id, zone));
        let seeds: Vec<Cluster> = dirty.stretches.iter().copied().flat_map(zones_of).collect();
        let mut seen = FxHashSet::default();
        for seed in seeds {
            let mut members = Vec::from_iter(seen.insert(seed).then_some(seed));
            let mut next = 0;
            while let Some(&(id, zone)) = members.get(next) {
                let meeting = &self.stretches[&id].meeting;
                let links = meeting.links.iter().filter(|link| meeting.zones[zone].contains(&link.station));
                let linked = links.filter_map(|link| {
                    Some((link.other, self.stretches[&link.other].meeting.zone_at(link.other_station)?))
                });
                members.extend(linked.filter(|&member| seen.insert(member)));
                next += 1;
            }
            let Some(&cluster) = members.iter().min() else { continue };
            for (id, zone) in members {
                let stretch = self.stretch_mut(id);
                stretch.clusters.resize(stretch.meeting.zones.len(), (StretchId::MAX, 0));
                if std::mem::replace(&mut stretch.clusters[zone], cluster) != cluster {
                    dirty.places.extend(stretch.runs(id).map(|(rect, _)| rect));
                }
            }
        }
    }
}
