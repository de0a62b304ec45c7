//! Pairs the loose ends of chains, nearest first.

use glam::DVec3;

/// Ends that are still free after this many rounds choose in turn.
const EXACT_ROUNDS: usize = 12;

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
    let mut join = |a: &End, b: &End, gap: f64| {
        (partners[a.number()], partners[b.number()]) = (Some((b.number(), gap)), Some((a.number(), gap)));
    };
    // The gap to the nearest end that is not taken, and its index.
    let nearest = |ends: &[End], is_taken: &[bool], i: usize| {
        let (end, mut best) = (&ends[i], None::<(f64, usize)>);
        for side in [&mut (0..i).rev() as &mut dyn Iterator<Item = usize>, &mut (i + 1..ends.len())] {
            for (j, other) in side.filter(|&j| !is_taken[j]).map(|j| (j, &ends[j])) {
                let limit = best.map_or(reach, |(gap, _)| gap);
                // Thousands of sheets may meet at one place; any one of them will do.
                if (key(other) - key(end)).abs() > limit || (best.is_some() && limit == 0.0 && i.abs_diff(j) > 8) {
                    break;
                }
                let offer = (end.position.distance(other.position), j);
                let is_better = offer.0 <= limit && best.is_none_or(|best| offer < best);
                let is_allowed = end.body == other.body && !(end.chain == other.chain && end.is_straight);
                if is_better && is_allowed && accept(end, other) {
                    best = Some(offer);
                }
            }
        }
        best
    };

    // Ends that choose each other are exactly the nearest-first pairs, but may come as slowly as one a round.
    for _ in 0..EXACT_ROUNDS {
        let none_taken = vec![false; ends.len()];
        let choices: Vec<_> = (0..ends.len()).map(|i| nearest(&ends, &none_taken, i)).collect();
        let mut left = Vec::new();
        for (i, &(gap, j)) in choices.iter().enumerate().filter_map(|(i, choice)| Some((i, choice.as_ref()?))) {
            match choices[j] {
                Some((_, back)) if back == i => join(&ends[i], &ends[j], gap),
                _ => left.push(ends[i]),
            }
        }
        ends = left;
    }
    let mut is_taken = vec![false; ends.len()];
    for i in 0..ends.len() {
        if let Some((gap, j)) = (!is_taken[i]).then(|| nearest(&ends, &is_taken, i)).flatten() {
            (is_taken[i], is_taken[j]) = (true, true);
            join(&ends[i], &ends[j], gap);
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
