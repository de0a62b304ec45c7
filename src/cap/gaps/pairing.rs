//! Pairs the loose ends of chains, nearest first.

use glam::DVec3;

/// One end of an open chain.
#[derive(Debug, Clone, Copy)]
pub(super) struct End {
    pub chain: usize,
    /// Whether the chain stops here, rather than starts.
    pub is_head: bool,
    /// A straight chain encloses nothing, so it is never joined to itself.
    pub is_straight: bool,
    pub position: DVec3,
    pub body: u32,
    pub vertex: u32,
    pub owner: u32,
}

impl End {
    /// Whether the two can be joined without reversing a chain.
    pub fn follows(&self, other: &Self) -> bool {
        self.is_head != other.is_head
    }

    fn number(&self) -> usize {
        2 * self.chain + usize::from(self.is_head)
    }
}

/// Chains that are joined end to end.
pub(super) struct Route {
    /// Each with whether it is walked backwards.
    pub chains: Vec<(usize, bool)>,
    pub is_closed: bool,
    pub widest_gap: f64,
}

/// Joins those of `ends` that are within `reach` and that `accept` allows. Each of `count` chains is in one route.
pub(super) fn pair_up(count: usize, mut ends: Vec<End>, reach: f64, accept: impl Fn(&End, &End) -> bool) -> Vec<Route> {
    // A unit direction that lines of ends in real models are unlikely to be square to.
    let key = |end: &End| end.position.dot(DVec3::new(0.36, 0.48, 0.8));
    ends.sort_by(|a, b| key(a).total_cmp(&key(b)));
    let mut partners: Vec<Option<(usize, f64)>> = vec![None; 2 * count];
    for round in 0.. {
        let nearest = |i: usize| {
            let (end, mut best) = (&ends[i], None::<(f64, bool, usize)>);
            for side in [&mut (0..i).rev() as &mut dyn Iterator<Item = usize>, &mut (i + 1..ends.len())] {
                for (j, other) in side.map(|j| (j, &ends[j])) {
                    let limit = best.map_or(reach, |(gap, ..)| gap);
                    // Thousands of sheets may meet at one place; any one of them will do.
                    if (key(other) - key(end)).abs() > limit || (best.is_some() && limit == 0.0 && i.abs_diff(j) > 8) {
                        break;
                    }
                    let offer = (end.position.distance(other.position), !end.follows(other), j);
                    let is_better = offer.0 <= limit && best.is_none_or(|best| offer < best);
                    let is_allowed = end.body == other.body && !(end.chain == other.chain && end.is_straight);
                    if is_better && is_allowed && accept(end, other) {
                        best = Some(offer);
                    }
                }
            }
            best
        };
        let choices: Vec<_> = (0..ends.len()).map(nearest).collect();
        for (i, &(gap, _, j)) in choices.iter().enumerate().filter_map(|(i, choice)| Some((i, choice.as_ref()?))) {
            // Mutual choices are exactly the nearest-first pairs, but can come as slowly as one a round.
            let is_mutual = choices[j].is_some_and(|(.., back)| back == i);
            let (a, b) = (ends[i].number(), ends[j].number());
            if (is_mutual || round >= 16) && partners[a].is_none() && partners[b].is_none() {
                (partners[a], partners[b]) = (Some((b, gap)), Some((a, gap)));
            }
        }
        let mut choices = choices.iter();
        ends.retain(|end| choices.next().is_some_and(Option::is_some) && partners[end.number()].is_none());
        if ends.is_empty() {
            break;
        }
    }
    trace(&partners)
}

fn trace(partners: &[Option<(usize, f64)>]) -> Vec<Route> {
    let mut is_seen = vec![false; partners.len() / 2];
    let mut routes = Vec::new();
    // Open routes first, from a free end; whatever is left is closed.
    let free_ends = (0..partners.len()).filter(|&end| partners[end].is_none());
    for start in free_ends.chain((0..partners.len()).step_by(2)) {
        let mut route = Route { chains: Vec::new(), is_closed: partners[start].is_some(), widest_gap: 0.0 };
        let mut next = Some((start, 0.0));
        while let Some((entry, gap)) = next {
            route.widest_gap = route.widest_gap.max(gap);
            if std::mem::replace(&mut is_seen[entry / 2], true) {
                break;
            }
            route.chains.push((entry / 2, entry % 2 == 1));
            next = partners[entry ^ 1];
        }
        routes.extend((!route.chains.is_empty()).then_some(route));
    }
    routes
}
