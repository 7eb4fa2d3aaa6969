//! A coarse map of the cost to a goal. It knows the terrain and the obstacles, but not the turning radius.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, IVec2};

use super::search::Limits;
use super::site::Site;

const GUIDE_CELLS: f64 = 90_000.0;

/// The cost from each node of a grid to the goal.
pub struct Guide {
    origin: DVec2,
    cell_m: f64,
    size: IVec2,
    costs: Vec<f64>,
}

impl Guide {
    pub fn new(site: &Site, goal: DVec2, limits: &Limits) -> Self {
        let cell_m = (site.rect.size().element_product() / GUIDE_CELLS).sqrt().max(5.0);
        let size = (site.rect.size() / cell_m).as_ivec2() + 2;
        let mut guide =
            Self { origin: site.rect.min, cell_m, size, costs: vec![f64::INFINITY; size.element_product() as usize] };
        let place = |node: IVec2| site.rect.clamp(site.rect.min + node.as_dvec2() * cell_m);
        let survey = |i: i32| {
            let at = place(IVec2::new(i % size.x, i / size.x));
            let (cover, height) = site.at(at);
            // A gap that the grid misses may still let a road through, so nothing is quite closed.
            let price = limits.price(0.0, site.gradient(at).length()) * if cover.is_passable() { 1.0 } else { 12.0 };
            (height, price)
        };
        let nodes: Vec<(f64, f64)> = (0..size.element_product()).map(survey).collect();
        let steps: Vec<(IVec2, f64)> = (0..25)
            .map(|i| IVec2::new(i % 5 - 2, i / 5 - 2))
            .filter(|step| matches!(step.length_squared(), 1 | 2 | 5))
            .map(|step| (step, step.as_dvec2().length() * cell_m))
            .collect();
        let mut queue =
            BinaryHeap::from([Reverse((0u64, ((goal - guide.origin) / cell_m).round().as_ivec2().to_array()))]);
        while let Some(Reverse((cost, node))) = queue.pop() {
            let (cost, node) = (f64::from_bits(cost), IVec2::from(node));
            let (height, price) = nodes[guide.index(node)];
            if cost > guide.costs[guide.index(node)] {
                continue;
            }
            let index = guide.index(node);
            guide.costs[index] = cost;
            for &(step, length) in
                steps.iter().filter(|(step, _)| (node + step).min_element() >= 0 && (node + step).cmplt(size).all())
            {
                let next = guide.index(node + step);
                // Where it is too steep, a road zigzags, and its hairpins cost a little more.
                let run = length.max((nodes[next].0 - height).abs() / limits.grade * 1.15 - 0.15 * length);
                let total = cost + run * price.midpoint(nodes[next].1);
                if total < guide.costs[next] {
                    guide.costs[next] = total;
                    queue.push(Reverse((total.to_bits(), (node + step).to_array())));
                }
            }
        }
        guide
    }

    fn index(&self, node: IVec2) -> usize {
        (node.y * self.size.x + node.x) as usize
    }

    pub fn cost(&self, point: DVec2) -> f64 {
        let at = (point - self.origin) / self.cell_m;
        let cell = at.as_ivec2().clamp(IVec2::ZERO, self.size - 2);
        let corners = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| self.costs[self.index(cell + step)]);
        crate::geom::plane::cell_surface(corners, at - cell.as_dvec2())
    }
}
