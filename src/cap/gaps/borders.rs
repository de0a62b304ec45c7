//! Tells the mesh's true borders in a plane from the lips of cracks that run along it.

use glam::Vec3;

use super::distance_to_edge;
use crate::Bounds;
use crate::cap::rim::Rim;
use crate::cap::stitch::Edge;
use crate::mesh::{ClusterTree, morton_order};

impl Rim<'_> {
    /// Treats each border as it would be treated if its crack were welded. Beside a `removed` border it is a cut
    /// like any other. Beside a kept one that runs the other way it is no edge at all.
    pub(super) fn weld_borders(&self, kept: &[Edge], removed: &[Edge], extent: f64) -> Vec<Edge> {
        let all = [kept, removed].concat();
        let ends = |edge: &Edge| [edge.from, edge.to].map(|vertex| self.patch.vertices.position(vertex));
        let middle = |edge: &Edge| Vec3::midpoint(ends(edge)[0], ends(edge)[1]);
        let order = morton_order(0..all.len(), Bounds::around(all.iter().map(middle)), |i| middle(&all[i]));
        let tree = ClusterTree::new(0..all.len(), 4, |leaf| {
            Bounds::around(order[leaf].iter().flat_map(|&i| ends(&all[i as usize])))
        });

        let heading = |edge: &Edge| (self.position(edge.to) - self.position(edge.from)).normalize_or_zero();
        let weld = |(own, edge): (usize, &Edge)| {
            let (point, hairline) = (middle(edge).as_dvec3(), self.hairline(edge.owner, edge.from, extent));
            // Where several sheets meet, each kept border that runs the other way matches one that runs this way.
            let (mut is_cut, mut opposite, mut earlier) = (false, 0, 0);
            tree.walk((), &mut |cluster, ()| {
                let nearest = point.clamp(cluster.bounds.min.as_dvec3(), cluster.bounds.max.as_dvec3());
                (nearest.distance(point) <= hairline).then_some(())?;
                for (i, other) in
                    cluster.items.filter(|_| cluster.is_leaf).map(|at| order[at] as usize).map(|i| (i, &all[i]))
                {
                    if self.shell(other.owner).body == self.shell(edge.owner).body
                        && distance_to_edge(point, ends(other)) <= hairline
                    {
                        let agreement = heading(edge).dot(heading(other));
                        is_cut |= i >= kept.len() && agreement.abs() > 0.99;
                        opposite += usize::from(i < kept.len() && agreement < -0.99);
                        earlier += usize::from(i < own && agreement > 0.99);
                    }
                }
                Some(())
            });
            (earlier >= opposite).then_some(Edge { is_border: !is_cut, ..*edge })
        };
        kept.iter().enumerate().filter_map(weld).collect()
    }
}
