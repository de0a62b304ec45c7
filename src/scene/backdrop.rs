//! The panel at the back of a photo.

use glam::{DVec2, DVec3, Vec3};

use super::{Image, Material, Photo, SceneError, Texture, Wrap, push};
use crate::{Attribute, GeometryError, Lens, Mesh, Transform};

/// The panel's thickness, and the gap behind it, as a share of the frustum's length. The gap keeps it from
/// flickering against the caps in the far plane: those of the photo, and those that placing it leaves in the world.
const THICKNESS: f64 = 1e-3;

impl Photo {
    /// Adds a thin, closed, unlit panel just inside the far plane, which must be finite.
    ///
    /// `image` is a PNG or JPEG of what lay beyond. It has the lens's vertical field of view, and is `aspect` times
    /// as wide as it is high.
    pub fn add_backdrop(&mut self, image: Image, aspect: f64) -> Result<(), SceneError> {
        let lens = self.lens;
        lens.region()?;
        Lens { aspect, ..lens }.region()?;
        if lens.far * lens.half_size().max_element().max(1.0) > f64::from(Mesh::MAX_COORDINATE) {
            return Err(GeometryError::Camera("its far plane is too far for a backdrop; bring it nearer").into());
        }
        // A cube from -1 to 1, bent into a slice of the frustum.
        let cube = Mesh::cube(2.0);
        let (mut positions, mut uvs) = (Vec::new(), Vec::new());
        for DVec3 { x, y, z } in cube.positions().iter().map(|&corner| Vec3::from(corner).as_dvec3()) {
            let depth = lens.far - (lens.far - lens.near) * THICKNESS * (1.5 + z / 2.0);
            positions.push((depth * (DVec2::new(x, y) * lens.half_size()).extend(-1.0)).as_vec3().to_array());
            uvs.push((0.5 + DVec2::new(x * lens.aspect / aspect, -y) / 2.0).as_vec2().to_array());
        }
        let mut panel = Mesh::new(positions, cube.indices())?.with_attribute(Attribute::uvs(0, &uvs))?;

        let texture = Some(Texture { wrap: [Wrap::Clamp; 2], ..Texture::new(push(&mut self.scene.images, image)) });
        let material = Material { name: "backdrop".into(), texture, unlit: true, ..Material::default() };
        panel.submeshes_mut()[0].material = Some(push(&mut self.scene.materials, material) as u32);
        self.scene.add("backdrop", panel, &Transform::IDENTITY);
        Ok(())
    }
}
