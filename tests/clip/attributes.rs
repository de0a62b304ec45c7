//! What cut vertices and caps get.

use meshclip::glam::{DMat4, Vec2, Vec3, Vec4};
use meshclip::{Attribute, CapSubmesh, Caps, Cut, Keep, Mesh, Options, Origin, Plane, Region, Semantic, Transform};

use crate::solids::{below, block, inside_out, joined, soup, triangles_of, unit_cube};
use crate::support::{assert_near, both_ways, both_ways_with, cap_triangles, floats, from_arrays, gpu, open_edges};

/// A unit cube whose triangles share no vertex, with every kind of attribute.
fn dressed_cube() -> Mesh {
    let mesh = soup(triangles_of(&unit_cube()));
    let each = |f: &dyn Fn(usize, Vec3) -> [f32; 4]| {
        mesh.positions().iter().enumerate().map(|(v, &p)| f(v, p.into())).collect::<Vec<_>>()
    };
    let normals: Vec<[f32; 3]> = mesh.positions().iter().map(|&p| (Vec3::from(p) - 0.5).normalize().into()).collect();
    let attributes = [
        Attribute::normals(&normals),
        Attribute::tangents(&each(&|v, p| {
            (p - 0.4).normalize().extend(if v / 3 % 2 == 0 { 1.0 } else { -1.0 }).into()
        })),
        Attribute::colors(&each(&|_, p| p.extend(1.0).into())),
        Attribute::named("vertex", &(0..36_u32).map(|v| [1000 * v]).collect::<Vec<_>>()),
    ];
    let uvs =
        (0..8).map(|set| Attribute::uvs(set, &(0..36).map(|v| [(v / 3) as f32, f32::from(set)]).collect::<Vec<_>>()));
    let mesh =
        attributes.into_iter().chain(uvs).fold(mesh.clone(), |mesh, attribute| mesh.with_attribute(attribute).unwrap());
    mesh.with_triangle_data(Attribute::named("label", &(0..12).map(|t| [-t]).collect::<Vec<[i32; 1]>>())).unwrap()
}

fn corner_region() -> Region {
    [Plane::new([0.3, 0.1, -1.0], 0.4), Plane::new([-1.0, 0.2, 0.0], 0.6), Plane::new([0.0, -1.0, 0.1], 0.7)].into()
}

#[test]
fn cut_vertices_keep_seams_handedness_integers_and_unit_directions() {
    for parts in both_ways(&dressed_cube(), corner_region()) {
        for part in parts.both() {
            assert_eq!(open_edges(part), 0);
            let integers = part.attribute(&Semantic::Named("vertex".into())).unwrap().values::<u32>().unwrap();
            let labels = part.triangle_data()[0].values::<i32>().unwrap();
            for (t, triangle) in part.triangles().iter().enumerate() {
                for v in triangle.map(|v| v as usize) {
                    let tangent = Vec4::from(floats(part, &Semantic::Tangent)[v]);
                    assert!(
                        Vec3::from(floats(part, &Semantic::Normal)[v]).is_normalized()
                            && tangent.truncate().is_normalized()
                    );
                    assert!(
                        Vec4::from(floats(part, &Semantic::Color)[v])
                            .abs_diff_eq(Vec3::from(part.positions()[v]).extend(1.0), 1e-6)
                    );
                    assert_eq!(integers[v] % 1000, 0);
                    assert_eq!(floats::<2>(part, &Semantic::Uv(7))[v][1], 7.0);
                    if let Origin::Triangle(source) = part.origin(t) {
                        assert_eq!((integers[v] / 3000, labels[t]), (source, -(source as i32)));
                        assert_eq!(floats(part, &Semantic::Uv(0))[v], [source as f32, 0.0]);
                        assert_eq!(tangent.w, if source % 2 == 0 { 1.0 } else { -1.0 });
                    }
                }
            }
        }
    }
}

/// Fails unless each cap triangle's normal, tangent and UVs agree with its own shape.
fn assert_cap_frames(mesh: &Mesh, uv_scale: f32) {
    assert!(cap_triangles(mesh).count() > 0);
    for t in cap_triangles(mesh) {
        let corners = mesh.triangles()[t].map(|v| v as usize);
        let [a, b, c] = mesh.corners(t).map(Vec3::from);
        let uv = corners.map(|v| Vec2::from(floats(mesh, &Semantic::Uv(0))[v]));
        for v in corners.into_iter().filter(|_| (b - a).cross(c - a).length() > 1e-3) {
            let (normal, tangent) =
                (Vec3::from(floats(mesh, &Semantic::Normal)[v]), Vec4::from(floats(mesh, &Semantic::Tangent)[v]));
            assert!(normal.abs_diff_eq((b - a).cross(c - a).normalize(), 1e-3), "{normal}");
            let up = normal.cross(tangent.truncate()) * tangent.w;
            for (step, uv_step) in [(b - a, uv[1] - uv[0]), (c - a, uv[2] - uv[0])] {
                assert!(uv_step.abs_diff_eq(uv_scale * Vec2::new(step.dot(tangent.truncate()), -step.dot(up)), 1e-4));
            }
        }
    }
}

#[test]
fn caps_get_flat_normals_tangents_and_unstretched_uvs() {
    let options = Options { caps: Some(Caps { uv_scale: 2.5, ..Caps::default() }), ..Keep::Both.into() };
    let flipped = dressed_cube()
        .attributes()
        .iter()
        .fold(inside_out(&dressed_cube()), |mesh, a| mesh.with_attribute(a.clone()).unwrap());
    for parts in [dressed_cube(), flipped].iter().flat_map(|mesh| both_ways_with(mesh, corner_region(), &options)) {
        parts.both().into_iter().for_each(|part| assert_cap_frames(part, 2.5));
    }
}

#[test]
fn cap_frames_are_right_in_world_space_under_any_transform() {
    for scale in [[1.0, 4.0, 0.5], [-2.0, 1.0, 1.0]] {
        let transform = Transform::new(DMat4::from_rotation_x(0.4) * DMat4::from_scale(scale.into())).unwrap();
        let region = corner_region().transformed(&transform);
        let parts = from_arrays(gpu(), &[Cut::new(&dressed_cube(), &region).transform(transform)], &Keep::Both.into())
            .remove(0);
        let baked = parts.both().map(|part| part.clone().transformed(&transform).unwrap());
        baked.iter().for_each(|part| assert_cap_frames(part, 1.0));
        assert!(baked.iter().all(|part| part.volume() > 0.0 && open_edges(part) == 0));
        assert_near(baked[0].volume() + baked[1].volume(), 2.0, 1e-5);
        assert!(parts.report.caps.iter().all(|cap| cap.area > 0.0));
    }
}

#[test]
fn a_stretched_cube_is_cut_in_world_space() {
    let transform = Transform::new(DMat4::from_scale([1.0, 4.0, 1.0].into())).unwrap();
    let region = Plane::new([-1.0, -1.0, 0.0], 2.0).into();
    let parts =
        from_arrays(gpu(), &[Cut::new(&dressed_cube(), &region).transform(transform)], &Options::default()).remove(0);
    let baked = parts.inside.transformed(&transform).unwrap();
    assert_near(baked.volume(), 1.5, 1e-6);
    assert_near(parts.report.caps[0].area, 2_f64.sqrt(), 1e-6);
    for v in cap_triangles(&baked).flat_map(|t| baked.triangles()[t]) {
        assert!(
            Vec3::from(floats(&baked, &Semantic::Normal)[v as usize])
                .abs_diff_eq(Vec3::new(1.0, 1.0, 0.0).normalize(), 1e-6)
        );
    }
}

#[test]
fn repeated_cuts_reuse_the_cap_submesh_and_remember_origins() {
    let once = gpu().clip(&dressed_cube(), below(0.5)).unwrap();
    for parts in both_ways(&once, [below(9.0), Plane::new([1.0, 0.0, 0.0], -0.5)]) {
        let twice = parts.inside;
        assert_eq!(twice.submeshes().iter().map(|submesh| &submesh.name).collect::<Vec<_>>(), ["", "cap"]);
        assert!(cap_triangles(&twice).eq(twice.submeshes()[1].triangles()));
        for plane in [0, 1] {
            assert_near(twice.filter(|t| twice.origin(t) == Origin::Cap { plane }).area(), 0.5, 1e-6);
        }
    }
}

#[test]
fn caps_can_join_the_surface_or_be_turned_off() {
    let mut mesh = joined(&[unit_cube(), block([2.0, 0.0, 0.0], [3.0, 1.0, 1.0])], false);
    mesh.submeshes_mut()[0].capped = false;
    let options =
        Options { caps: Some(Caps { submesh: CapSubmesh::Surface, ..Caps::default() }), ..Options::default() };
    for parts in both_ways_with(&mesh, below(0.5), &options) {
        let areas = parts
            .inside
            .submeshes()
            .iter()
            .map(|submesh| parts.inside.filter(|t| submesh.triangles().contains(&t)).area());
        assert_eq!(areas.collect::<Vec<_>>(), [3.0, 4.0]);
        assert!(parts.report.open_chains.is_empty() && parts.outside.is_empty());
    }
    for parts in both_ways_with(&mesh, below(0.25), &Options { keep: Keep::Outside, caps: None, sections: false }) {
        assert_eq!((parts.inside.area(), parts.outside.area()), (0.0, 8.0));
    }
}

#[test]
fn lines_and_points_are_cut_too() {
    let mesh = Mesh::new(
        [[0.0, 0.0, -1.0], [0.0, 0.0, 3.0], [0.0, 0.0, 1.0], [0.0, 0.0, 0.5]],
        [0, 1, 1, 0, 0, 0, 2, 2, 2, 3, 3, 3],
    )
    .unwrap();
    let mut submeshes = [meshclip::Submesh::new("line", 0..1), meshclip::Submesh::new("points", 1..4)];
    (submeshes[0].topology, submeshes[1].topology) = (meshclip::Topology::Lines, meshclip::Topology::Points);
    for parts in both_ways(&mesh.with_submeshes(submeshes).unwrap(), [below(1.0), below(0.0).flipped()]) {
        let heights = |part: &Mesh| triangles_of(part).iter().map(|[a, b, _]| [a[2], b[2]]).collect::<Vec<_>>();
        assert_eq!(heights(&parts.inside), [[0.0, 1.0], [0.5, 0.5], [1.0, 1.0]]);
        assert_eq!(heights(&parts.outside), [[-1.0, 0.0], [1.0, 3.0], [-1.0, -1.0]]);
    }
}
