//! What a scene's caps look like.

use meshclip::glam::Vec3;
use meshclip::scene::{CapLook, ClipOptions, Image, Scene, SceneCaps, Texture};
use meshclip::{Attribute, Mesh, Origin, Plane, Region, Semantic};

use crate::support::*;

fn look(look: CapLook) -> ClipOptions {
    ClipOptions { caps: Some(SceneCaps { look, ..SceneCaps::default() }), ..ClipOptions::default() }
}

/// The colour at each corner of each cap triangle: material times vertex times face. No cap may have a texture.
fn cap_colors(scene: &Scene) -> Vec<Vec3> {
    let mesh = flat(scene);
    let row = |column: Option<&Attribute>, row: usize| column.map_or(Vec3::ONE, |it| it.rows().unwrap()[row].into());
    let mut colors = Vec::new();
    for submesh in mesh.submeshes().iter().filter(|submesh| submesh.name == "cap") {
        let material = submesh.material.map(|material| &scene.materials[material as usize]);
        assert!(material.is_none_or(|material| material.texture.is_none()));
        for triangle in submesh.triangles() {
            assert!(matches!(mesh.origin(triangle), Origin::Cap { .. }));
            let face = material.map_or(Vec3::ONE, |it| Vec3::from_slice(&it.color))
                * row(mesh.triangle_data().first(), triangle);
            colors.extend(
                mesh.triangles()[triangle].map(|vertex| face * row(mesh.attribute(&Semantic::Color), vertex as usize)),
            );
        }
    }
    colors
}

#[track_caller]
fn assert_caps_are(scene: &Scene, expected: [f32; 3]) {
    let colors = cap_colors(scene);
    assert!(!colors.is_empty() && colors.iter().all(|color| color.abs_diff_eq(expected.into(), 0.01)), "{colors:?}");
}

fn per_vertex<const N: usize>(value: impl Fn([f32; 3]) -> [f32; N]) -> Vec<[f32; N]> {
    Mesh::cube(2.0).positions().iter().copied().map(value).collect()
}

/// Cubes that are as much red as blue around x = 0.5, each by other means. Two of them are green elsewhere.
fn red_and_blue_cubes() -> [Scene; 4] {
    let (red, blue, cube) = ([1.0, 0.0, 0.0], [0.0, 0.0, 1.0], || Mesh::cube(2.0));
    let by_vertex = Attribute::colors(&per_vertex(|[_, y, _]| if y > 0.0 { red } else { blue }));
    let faces: Vec<_> = (0..12).map(|triangle| [[0.0, 1.0, 0.0], red, blue][triangle / 4]).collect();
    let uvs = Attribute::uvs(1, &per_vertex(|[_, y, _]| [0.25 + 0.24 * y, 0.5]));

    let mut textured = Scene::from_mesh("textured", in_material(cube().with_attribute(uvs).unwrap(), 0));
    let bytes = png(&[[[255, 0, 0]; 16], [[0, 0, 255]; 16], [[0, 255, 0]; 16], [[0, 255, 0]; 16]].concat());
    textured.images.push(Image { name: "stripes.png".into(), bytes: bytes.into() });
    textured.materials.push(material("stripes", [1.0; 3]));
    textured.materials[0].texture = Some(Texture { uv_set: 1, ..Texture::new(0) });
    let mut painted = Scene::from_mesh("painted", in_material(cube(), 0));
    painted.materials.push(material("purple", [0.5, 0.0, 0.5]));
    [
        Scene::from_mesh("by vertex", cube().with_attribute(by_vertex).unwrap()),
        Scene::from_mesh("by face", cube().with_triangle_data(Attribute::colors(&faces)).unwrap()),
        textured,
        painted,
    ]
}

#[test]
fn a_cap_is_plain_in_the_mean_colour_of_its_rim() {
    for scene in red_and_blue_cubes() {
        let (inside, outside, _) = split(&scene, x_above(0.5));
        assert_caps_are(&inside, [0.5, 0.0, 0.5]);
        assert_caps_are(&outside, [0.5, 0.0, 0.5]);
        assert_eq!(inside.materials.is_empty(), scene.materials.is_empty());
    }
}

#[test]
fn a_cap_with_no_rim_takes_the_colour_of_its_object() {
    let [.., painted] = red_and_blue_cubes();
    assert_caps_are(&split(&painted, Region::aabb([-0.5; 3], [0.5; 3]).unwrap()).0, [0.5, 0.0, 0.5]);
}

#[test]
fn a_mesh_with_no_colour_gains_none() {
    let (inside, ..) = split(&Scene::from_mesh("bare", Mesh::cube(2.0)), x_above(0.0));
    assert!(inside.materials.is_empty() && flat(&inside).attributes().is_empty());
    assert_caps_are(&inside, [1.0; 3]);
}

#[test]
fn a_given_colour_shows_whatever_the_mesh_is_coloured_by() {
    for scene in red_and_blue_cubes().into_iter().chain([Scene::from_mesh("bare", Mesh::cube(2.0))]) {
        assert_caps_are(
            &split_with(&scene, x_above(0.5), look(CapLook::Color([0.2, 0.6, 0.1, 1.0]))).0,
            [0.2, 0.6, 0.1],
        );
    }
}

#[test]
fn a_cap_is_unlit_only_if_its_surface_is() {
    let [.., mut lamp] = red_and_blue_cubes();
    lamp.materials[0].unlit = true;
    for (scene, unlit) in [(lamp, true), (Scene::from_mesh("bare", Mesh::cube(2.0)), false)] {
        let (inside, ..) = split_with(&scene, x_above(0.5), look(CapLook::Color([0.2, 0.6, 0.1, 1.0])));
        assert_eq!(inside.materials.last().unwrap().unlit, unlit);
    }
}

#[test]
fn repeated_cuts_reuse_the_cap_submesh_even_through_a_file() {
    let [_, _, mut scene, _] = red_and_blue_cubes();
    for normal in [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]] {
        scene = Gltf::of(&split(&scene, Plane::new(normal, 0.0)).0).read();
        assert_eq!((scene.meshes[0].mesh.submeshes().len(), scene.materials.len()), (2, 2));
    }
    assert!(flat(&scene).is_closed());
    assert_near(flat(&scene).volume(), 1.0);
}

#[test]
fn a_new_colour_leaves_earlier_caps_as_they_were() {
    let [.., painted] = red_and_blue_cubes();
    let once = split(&painted, x_above(0.0)).0;
    let twice = split_with(&once, Plane::new([0.0, 1.0, 0.0], 0.0), look(CapLook::Color([0.0, 1.0, 0.0, 1.0]))).0;
    let greens: Vec<_> = cap_colors(&twice).iter().map(|color| color.y).collect();
    assert!(greens.contains(&0.0) && greens.contains(&1.0));
}

#[test]
fn caps_can_take_an_existing_material_or_the_surface() {
    let [.., mut scene] = red_and_blue_cubes();
    scene.materials.push(material("flesh", [1.0, 0.3, 0.3]));
    let materials = |cap: CapLook| {
        let (inside, ..) = split_with(&scene, x_above(0.0), look(cap));
        assert_eq!(inside.materials.len(), 2);
        flat(&inside).submeshes().iter().map(|submesh| submesh.material.unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(materials(CapLook::Material("flesh".into())), [0, 1]);
    assert_eq!(materials(CapLook::Surface), [0]);
    let error = scene.clip(gpu(), x_above(9.0), &look(CapLook::Material("bone".into()))).unwrap_err().to_string();
    assert!(error.contains("bone") && error.contains("flesh"), "{error}");
}

#[test]
fn a_textured_cap_material_gets_uvs_even_on_a_mesh_with_none() {
    let [_, _, textured, _] = red_and_blue_cubes();
    let scene = Scene { meshes: Scene::from_mesh("bare", Mesh::cube(2.0)).meshes, ..textured };
    let half = flat(&split_with(&scene, x_above(0.0), look(CapLook::Material("stripes".into()))).0);
    let cap = half.filter(|triangle| half.submeshes()[1].triangles().contains(&triangle));
    let uvs = cap.attribute(&Semantic::Uv(0)).unwrap().rows::<f32, 2>().unwrap();
    assert!(uvs.contains(&[1.0, 1.0]) && uvs.contains(&[-1.0, -1.0]));
}
