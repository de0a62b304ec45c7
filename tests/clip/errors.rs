//! Bad input and failing devices give errors that name the cause.

use meshclip::glam::{DMat4, DVec3};
use meshclip::{
    Attribute, Camera, ClipError, Cut, GeometryError, GpuError, Mesh, MeshError, Options, Plane, Region, Submesh,
    Transform,
};

use crate::solids::below;
use crate::support::{both_ways, clipper_with, gpu};

#[test]
fn arrays_that_are_no_mesh_are_refused() {
    let corners = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    assert_eq!(
        Mesh::new(corners, [0, 1, 2, 0, 3, 1]),
        Err(MeshError::IndexOutOfRange { triangle: 1, vertex: 3, count: 3 })
    );
    assert_eq!(Mesh::new(corners, [0, 1]), Err(MeshError::PartialTriangle { count: 2 }));
    assert_eq!(Mesh::new([[0.0; 3], [0.0, f32::NAN, 0.0]], []), Err(MeshError::NonFinite { vertex: 1 }));
    let mesh = || Mesh::new(corners, [0, 1, 2]).unwrap();
    assert!(matches!(mesh().with_attribute(Attribute::normals(&corners[..2])), Err(MeshError::AttributeLength { .. })));
    assert!(matches!(mesh().with_attribute(Attribute::uvs(8, &[[0.0; 2]; 3])), Err(MeshError::AttributeShape { .. })));
    assert!(matches!(mesh().with_submeshes([Submesh::new("", 0..2)]), Err(MeshError::SubmeshRange { .. })));
}

#[test]
fn regions_and_transforms_that_mean_nothing_are_refused() {
    let clip = |region: Region| gpu().clip(&Mesh::cube(1.0), region).unwrap_err();
    assert_eq!(clip([below(0.0), Plane::new(DVec3::ZERO, 1.0)].into()), GeometryError::ZeroNormal { plane: 1 }.into());
    assert_eq!(clip(below(f64::NAN).into()), GeometryError::NonFinite { what: "plane" }.into());
    assert_eq!(clip(vec![below(0.0); 65].into()), GeometryError::TooManyPlanes { count: 65 }.into());
    assert_eq!(
        Region::aabb([0.0, 2.0, 0.0], [1.0; 3]),
        Err(GeometryError::InvertedBox { axis: 'y', min: 2.0, max: 1.0 })
    );
    assert_eq!(Transform::new(DMat4::from_scale(DVec3::new(1.0, 0.0, 1.0))), Err(GeometryError::Singular));
    assert!(matches!(Camera::new(DVec3::ZERO, DVec3::Y).region(), Err(GeometryError::Camera(_))));
}

#[test]
fn empty_meshes_empty_regions_and_distant_planes_are_fine() {
    let volumes = |mesh: &Mesh, region: Region| both_ways(mesh, region).map(|parts| parts.both().map(Mesh::volume));
    assert_eq!(volumes(&Mesh::default(), below(0.0).into()), [[0.0; 2]; 2]);
    assert_eq!(volumes(&Mesh::cube(1.0), Region::default()), [[1.0, 0.0]; 2]);
    assert_eq!(volumes(&Mesh::cube(1.0), [below(1e300), Plane::new([1e-200, 0.0, 0.0], 0.0)].into()), [[0.5; 2]; 2]);
    assert!(gpu().start(&[], &Options::default()).unwrap().wait().unwrap().is_empty());
}

#[test]
fn a_mesh_of_another_clipper_is_refused() {
    let cube = clipper_with(Default::default()).upload(&Mesh::cube(1.0)).unwrap();
    assert_eq!(gpu().read(&cube).unwrap_err(), ClipError::ForeignMesh);
    assert_eq!(
        gpu().start(&[Cut::new(&cube, &below(0.0).into())], &Options::default()).unwrap_err(),
        ClipError::ForeignMesh
    );
}

#[test]
fn a_lost_device_is_an_error() {
    let (clipper, region) = (clipper_with(Default::default()), below(0.0).into());
    let cube = clipper.upload(&Mesh::cube(1.0)).unwrap();
    let in_flight = clipper.start(&[Cut::new(&cube, &region)], &Options::default()).unwrap();
    clipper.device().destroy();
    let lost = ClipError::from(GpuError::DeviceLost);
    assert_eq!(in_flight.wait().unwrap_err(), lost);
    assert_eq!(clipper.clip(&Mesh::cube(1.0), &region).unwrap_err(), lost);
    assert_eq!(clipper.read(&cube).unwrap_err(), lost);
}
