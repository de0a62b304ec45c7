//! What a cut says of a scene.

use crate::{OpenChain, Placement, Report};

/// The cuts through a scene. Places and measures are in world space, and nodes are those of the source.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct SceneReport {
    /// The number of instances wholly within the region.
    pub inside: usize,
    /// The number wholly outside it.
    pub outside: usize,
    /// The number that it divides.
    pub split: usize,
    /// The number of closed loops on its boundary.
    pub loops: usize,
    /// The caps that were made.
    pub caps: Vec<SceneCap>,
    /// Runs of cut edges that did not close, each with its node.
    pub open_chains: Vec<(usize, OpenChain)>,
    /// In order, the nodes that draw something else than before in a part that was made, and any that are new there.
    pub changed: Vec<usize>,
}

/// One flat face that closes a cut through a scene.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SceneCap {
    /// The node that was cut.
    pub node: usize,
    /// The object of that node's mesh that it closes.
    pub object: u32,
    /// An index into the region's planes.
    pub plane: usize,
    /// Its area; negative if the solid is inside out.
    pub area: f64,
}

impl SceneReport {
    /// Counts one instance of `node`.
    pub(super) fn add(&mut self, node: usize, placement: Placement, report: &Report) {
        *match placement {
            Placement::Inside => &mut self.inside,
            Placement::Outside => &mut self.outside,
            Placement::Split => &mut self.split,
        } += 1;
        self.loops += report.loops;
        let caps = report.caps.iter();
        self.caps.extend(caps.map(|cap| SceneCap { node, object: cap.object, plane: cap.plane, area: cap.area }));
        self.open_chains.extend(report.open_chains.iter().map(|chain| (node, chain.clone())));
    }
}
