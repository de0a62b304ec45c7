//! Decides the faces that lie in a plane.

use foldhash::HashMap;

use super::dedup::pair;
use super::face::{Kind, area_vector};
use super::rim::Rim;
use crate::Bounds;

impl Rim<'_> {
    /// Removes those of the `coplanar` faces that do not belong inside plane `k`.
    ///
    /// A face goes to the side that its back faces. But rounding can flip a sliver, so a sliver goes with its
    /// coplanar neighbours; if it has none, it stays only beside something else that stays.
    pub(super) fn settle_coplanar(&mut self, k: usize, coplanar: &[usize]) {
        let mut verdicts: Vec<Option<bool>> = coplanar.iter().map(|&face| self.is_kept(face, k)).collect();
        let key = |[a, b]: [u32; 2]| {
            let [a, b] = [a, b].map(|vertex| self.patch.vertices.point(vertex));
            pair(a.min(b), a.max(b))
        };
        let keys_of = |i: usize| self.faces[coplanar[i]].edges.iter().map(|&edge| key(edge));
        let mut slivers: HashMap<u64, Vec<usize>> = HashMap::default();
        for i in (0..coplanar.len()).filter(|&i| verdicts[i].is_none()) {
            keys_of(i).for_each(|key| slivers.entry(key).or_default().push(i));
        }

        if !slivers.is_empty() {
            let decided = verdicts.iter().enumerate().filter_map(|(i, verdict)| Some((i, (*verdict)?)));
            let from_coplanar: Vec<_> =
                decided.flat_map(|(i, is_kept)| keys_of(i).map(move |key| (key, is_kept))).collect();
            let others = self
                .faces
                .iter()
                .enumerate()
                .filter(|(i, face)| face.clear >> k & 1 == 0 && coplanar.binary_search(i).is_err());
            let from_others = others.flat_map(|(_, face)| face.edges.iter().map(|&edge| (key(edge), true))).collect();
            for mut front in [from_coplanar, from_others] {
                while let Some((edge, is_kept)) = front.pop() {
                    for i in slivers.remove(&edge).unwrap_or_default() {
                        if verdicts[i].is_none() {
                            verdicts[i] = Some(is_kept);
                            front.extend(keys_of(i).map(|key| (key, is_kept)));
                        }
                    }
                }
            }
        }
        for (&face, _) in coplanar.iter().zip(verdicts).filter(|(_, verdict)| *verdict != Some(true)) {
            self.faces[face].remove();
        }
    }

    /// `None` for a sliver: a face that is thinner than *on*.
    fn is_kept(&self, face: usize, k: usize) -> Option<bool> {
        let (face, vertices) = (&self.faces[face], &self.patch.vertices);
        let plane = vertices.planes[k];
        if let Kind::Cap { plane: earlier } = face.kind {
            return Some(vertices.planes[earlier].normal.dot(plane.normal) > 0.0);
        }
        if self.setup.beyond[self.shell(face.owner).object as usize] >> k & 1 == 0 {
            return Some(true);
        }
        let bounds = Bounds::around(face.edges.iter().map(|&[a, _]| vertices.position(a)));
        let facing = area_vector(&face.edges, vertices).dot(plane.normal.as_dvec3());
        let rounding = f64::from(crate::geometry::LocalPlane::ON * bounds.magnitude().max_element());
        (facing.abs() > 2.0 * rounding * bounds.diagonal()).then_some(facing < 0.0)
    }
}
