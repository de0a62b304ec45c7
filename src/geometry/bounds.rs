use glam::Vec3;

/// An axis-aligned box. It is empty when `min` exceeds `max`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bounds {
    /// The lower corner.
    pub min: Vec3,
    /// The upper corner.
    pub max: Vec3,
}

impl Bounds {
    /// Holds no point, and changes no box that it is joined with.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The smallest box around `points`.
    pub fn around<P: Into<Vec3>>(points: impl IntoIterator<Item = P>) -> Self {
        let (mut min, mut max) = (glam::Vec3A::INFINITY, glam::Vec3A::NEG_INFINITY);
        for point in points {
            let point = glam::Vec3A::from(point.into());
            (min, max) = (min.min(point), max.max(point));
        }
        Self { min: min.into(), max: max.into() }
    }

    /// The smallest box around both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether it holds no point.
    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// The middle.
    pub fn center(&self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    /// The length along each axis; zero if empty.
    pub fn size(&self) -> Vec3 {
        (self.max - self.min).max(Vec3::ZERO)
    }

    /// The distance between opposite corners.
    pub fn diagonal(&self) -> f64 {
        self.size().as_dvec3().length()
    }

    /// The eight corners; bit 0, 1 or 2 of a corner's index is set where its x, y or z is the greater.
    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|i| Vec3::select(glam::BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min))
    }

    /// The greatest absolute value of each coordinate.
    pub(crate) fn magnitude(&self) -> Vec3 {
        self.min.abs().max(self.max.abs())
    }
}
