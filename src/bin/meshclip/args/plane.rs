//! Planes and coordinates as they are typed, perhaps as a percentage of bounds that are not known yet.

use std::str::FromStr;

use meshclip::glam::DVec3;
use meshclip::scene::WorldBounds;
use meshclip::{Plane, Region};

use super::values;

#[derive(Clone, Copy)]
pub enum Coordinate {
    Absolute(f64),
    /// Of the way across the bounds.
    Fraction(f64),
}

#[derive(Clone, Copy)]
pub enum PlaneArg {
    General(Plane),
    /// Keeps what lies from `at` towards `sign` along `axis`.
    Limit {
        axis: usize,
        sign: f64,
        at: Coordinate,
    },
}

impl Coordinate {
    pub fn resolve(self, axis: usize, bounds: &impl Fn() -> WorldBounds) -> f64 {
        match self {
            Self::Absolute(value) => value,
            // Exact at both ends, so that 0% and 100% remove nothing, and on an axis along which the model is flat.
            Self::Fraction(1.0) => bounds().max[axis],
            Self::Fraction(fraction) => bounds().min[axis] + fraction * bounds().size()[axis],
        }
    }
}

impl PlaneArg {
    pub fn resolve(self, bounds: &impl Fn() -> WorldBounds) -> Plane {
        match self {
            Self::General(plane) => plane,
            Self::Limit { axis, sign, at } => Plane::new(DVec3::AXES[axis] * sign, -sign * at.resolve(axis, bounds)),
        }
    }
}

impl FromStr for Coordinate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().strip_suffix('%') {
            Some(percent) => Ok(Self::Fraction(values::number(percent)? / 100.0)),
            None => values::number(text).map(Self::Absolute),
        }
    }
}

impl FromStr for PlaneArg {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_ascii_lowercase();
        let Some(axis) = ['x', 'y', 'z'].iter().position(|&name| text.starts_with(name)) else {
            let [a, b, c, d] = values::numbers(&text)?;
            let plane = Plane::new([a, b, c], d);
            let zero_normal = |_| "it has a zero normal; at least one of A, B and C must not be zero".into();
            return Region::from(plane).validate().map(|()| Self::General(plane)).map_err(zero_normal);
        };
        let rest = text[1..].trim_start();
        let above = rest.strip_prefix(['>', '≥']).map(|limit| (1.0, limit));
        let below = rest.strip_prefix(['<', '≤']).map(|limit| (-1.0, limit));
        let (sign, limit) = above
            .or(below)
            .ok_or("an axis needs <= or >= and a limit, in quotes so that the shell passes them on: 'z<=1.5'")?;
        Ok(Self::Limit { axis, sign, at: limit.strip_prefix('=').unwrap_or(limit).parse()? })
    }
}
