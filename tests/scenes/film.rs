//! Pictures, baked light and backdrops.

use meshclip::glam::{DMat4, DVec3, Vec3};
use meshclip::render::{Film, Preview, RgbaImage, View, decode_photo};
use meshclip::scene::{CaptureOptions, Image, Material, Photo, PlaceOptions, ResidentScene, Scene, Texture};
use meshclip::{Attribute, Camera, Lens, Mesh, Semantic, Transform};
use serde_json::json;

use crate::support::*;

const SIZE: [u32; 2] = [480, 320];
const LENS: Lens = Lens { fov: 45.0, aspect: 1.5, near: 0.0, far: 9.0 };
const BOTH: Film = Film { size: SIZE[0], bake: true, backdrop: true };

fn camera(eye: [f64; 3], target: [f64; 3]) -> Camera {
    Camera { lens: LENS, ..Camera::new(eye, target) }
}

fn taker() -> Camera {
    camera([0.4, 1.0, 5.0], [0.3, -0.2, 0.0])
}

/// Its far plane lies deep in the ground.
fn holder() -> Camera {
    camera([-6.0, 2.0, -1.0], [0.0, -2.0, 1.0])
}

fn endless(camera: Camera) -> Camera {
    Camera { lens: Lens { far: f64::INFINITY, ..camera.lens }, ..camera }
}

/// A cube with round normals, whose front is red and whose back is blue.
fn die() -> Scene {
    let cube = Mesh::cube(1.0);
    let uvs: Vec<_> = cube.positions().iter().map(|corner| [0.5 - corner[2] / 2.0, 0.5]).collect();
    let normals: Vec<_> = cube.positions().iter().map(|&corner| Vec3::from(corner).normalize().to_array()).collect();
    let cube = cube.with_attribute(Attribute::uvs(0, &uvs)).unwrap();
    let mut scene = Scene::from_mesh("die", in_material(cube.with_attribute(Attribute::normals(&normals)).unwrap(), 0));
    scene.images.push(Image { name: "sides.png".into(), bytes: png(&[[255, 0, 0], [0, 0, 255]]).into() });
    scene.materials.push(Material { name: "sides".into(), texture: Some(Texture::new(0)), ..Material::default() });
    scene
}

/// Smooth, flat, bare, mirrored and unlit things on a ground that runs on past the far plane, to a tower.
fn world() -> Scene {
    let mut scene = die();
    let lamp = Material { unlit: true, ..material("lamp", [1.0, 0.8, 0.1]) };
    scene.materials.extend([material("grass", [0.2, 0.5, 0.1]), material("brick", [0.7, 0.2, 0.1]), lamp]);
    scene.add("ground", in_material(Mesh::cube(60.0), 1), &at(0.0, -31.0, 0.0));
    scene.add("tower", in_material(Mesh::cube(5.0), 2), &at(3.0, 1.0, -12.0));
    scene.add("lamp", in_material(Mesh::cube(0.6), 3), &at(1.2, 1.0, 1.0));
    scene.add("ring", Mesh::ring(600), &at(-2.5, 0.3, -1.0));
    let askew = DMat4::from_rotation_y(0.6) * DMat4::from_scale(DVec3::new(-2.0, 0.6, 1.0));
    let twin = scene.add("twin", Mesh::default(), &(at(2.4, -0.3, 0.0) * Transform::new(askew).unwrap()));
    scene.nodes[twin].mesh = Some(0);
    scene
}

fn draw(scene: &Scene, view: &View) -> RgbaImage {
    Preview::new(gpu().device(), gpu().queue(), scene).unwrap().picture(view, SIZE).unwrap()
}

/// The share of pixels that are the same, to within rounding.
fn agreement(a: &RgbaImage, b: &RgbaImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    let same = a.pixels().zip(b.pixels()).filter(|(a, b)| (0..4).all(|channel| a[channel].abs_diff(b[channel]) <= 2));
    same.count() as f64 / f64::from(a.width() * a.height())
}

/// The photo, as it comes back from a file.
fn take(film: Film, world: &Scene, camera: &Camera, options: &CaptureOptions) -> Photo {
    filed(&film.capture(gpu(), world, camera, options).unwrap().photo)
}

fn picture(photo: &Photo) -> RgbaImage {
    decode_photo(&photo.picture.as_ref().unwrap().bytes).unwrap()
}

fn placed(mut world: Scene, photo: &Photo) -> Scene {
    world.place(gpu(), photo, &holder(), &PlaceOptions::default()).unwrap();
    Gltf::of(&world).read()
}

/// From the placing camera, under the lights of the first, which now fall on the contents from another side.
fn from_holder(photo: &Photo) -> View {
    View {
        camera: endless(Camera { lens: photo.lens, ..holder() }),
        background: [1.0, 0.0, 1.0, 1.0],
        ..View::new(taker())
    }
}

#[test]
fn a_baked_photo_with_a_backdrop_matches_its_picture_wherever_it_is_placed() {
    let matched = |film, camera: Camera| {
        let (photo, mut there) = (take(film, &world(), &camera, &CaptureOptions::default()), world());
        // What stands before the near plane is not carved, and the ring would be in the way.
        there.nodes[4].mesh.take_if(|_| camera.lens.near > 0.0);
        agreement(&draw(&placed(there, &photo), &from_holder(&photo)), &picture(&photo))
    };
    // The last cuts through the die, and shows its cap.
    for camera in [taker(), endless(taker()), Camera { lens: Lens { near: 5.0, ..LENS }, ..taker() }] {
        let share = matched(BOTH, camera);
        println!("{share} of the pixels match through {:?}", camera.lens);
        assert!(share >= 0.99);
    }
    assert!(matched(Film { bake: false, ..BOTH }, taker()) < 0.9);
    assert!(matched(Film { backdrop: false, ..BOTH }, taker()) < 0.9);
}

#[test]
fn a_photo_placed_from_within_a_solid_has_no_border() {
    let (photo, mut random) = (take(BOTH, &world(), &taker(), &CaptureOptions::default()), fastrand::Rng::with_seed(3));
    for _ in 0..12 {
        let [eye, target] = [(); 2].map(|()| [(); 3].map(|()| 20.0 * random.f64() - 10.0));
        // It has no material, so the backs of its walls would be drawn.
        let (mut rock, holder) = (Scene::from_mesh("rock", Mesh::cube(60.0)), camera(eye, target));
        let mut alone = Scene::default();
        for scene in [&mut rock, &mut alone] {
            scene.place(gpu(), &photo, &holder, &PlaceOptions::default()).unwrap();
        }
        assert!(rock.meshes[0].mesh.is_closed());
        let view = View { camera: endless(holder), ..from_holder(&photo) };
        let share = agreement(&draw(&rock, &view), &draw(&alone, &view));
        assert!(share >= 0.9999, "{share} from {eye:?}");
    }
}

#[test]
fn the_picture_is_what_the_camera_saw_less_what_was_left_out() {
    let photo = take(BOTH, &world(), &taker(), &CaptureOptions::default());
    let share = agreement(&picture(&photo), &draw(&world(), &View::new(endless(taker()))));
    assert!(share >= 0.99, "{share}");

    let (mut marked, mut without) = (world(), world());
    marked.nodes[4].set_capturable(false);
    [2, 4].into_iter().for_each(|node| without.nodes[node].mesh = None);
    let options = CaptureOptions { exclude: vec!["tower".into()], ..CaptureOptions::default() };
    let less = picture(&take(BOTH, &marked, &taker(), &options));
    assert!(agreement(&less, &draw(&without, &View::new(endless(taker())))) >= 0.99);
    assert!(agreement(&less, &picture(&photo)) < 0.95);
}

#[test]
fn a_distant_backdrop_does_not_cost_the_picture_its_foreground() {
    let distant = Camera { lens: Lens { far: 1e7, ..LENS }, ..taker() };
    let photo = take(BOTH, &die(), &distant, &CaptureOptions::default());
    assert!(agreement(&picture(&photo), &draw(&die(), &View::new(taker()))) >= 0.99);
}

#[test]
fn surfaces_hidden_from_a_baked_photo_keep_their_own_texture() {
    let photo = take(BOTH, &die(), &taker(), &CaptureOptions::default());
    let middle = |picture: &RgbaImage| picture.get_pixel(SIZE[0] / 2 - 20, SIZE[1] / 2).0;
    assert!(matches!(middle(&picture(&photo)), [100..=255, _, 0..60, _]));

    let behind = camera([0.5, 0.6, -2.0], [0.0; 3]);
    let moved = (holder().placement().unwrap() * taker().placement().unwrap().inverse()).matrix();
    let [eye, target] = [behind.eye, behind.target].map(|point| moved.transform_point3(point));
    let second = Camera { eye, target, up: moved.transform_vector3(behind.up), ..behind };
    let seen = draw(&placed(Scene::default(), &photo), &View::new(second));
    assert!(matches!(middle(&seen), [0..60, _, 100..=255, _]), "{:?}", middle(&seen));
    let share = agreement(&seen, &draw(&die(), &View { camera: behind, ..View::new(taker()) }));
    assert!(share >= 0.99, "{share}");
}

#[test]
fn baking_keeps_solids_closed_and_shares_what_is_lit_alike() {
    let mut scene = world();
    let copy = scene.add("copy", Mesh::default(), &at(0.0, 0.0, -2.0));
    scene.nodes[copy].mesh = Some(0);
    scene.materials[0].gltf.insert("extensions".into(), json!({ "KHR_materials_ior": { "ior": 1.4 } }));
    let mut resident = ResidentScene::new(gpu(), scene).unwrap();
    let own = Image { name: "own.png".into(), bytes: png(&[[1, 2, 3]]).into() };
    let options = CaptureOptions { picture: Some(own.clone()), ..CaptureOptions::default() };
    let mut photo = BOTH.capture_resident(&mut resident, &taker(), &options).unwrap().photo;
    assert_eq!(photo.picture, Some(own));

    let mesh = |name: &str| photo.scene.nodes.iter().find(|node| node.name == name).unwrap().mesh;
    assert!(mesh("die") == mesh("copy") && mesh("die") != mesh("twin"));
    assert!(photo.scene.meshes.iter().all(|mesh| mesh.mesh.is_closed() && mesh.mesh.volume() > 0.0));
    assert_eq!(Gltf::of(&photo.to_scene().unwrap()).json["extensionsUsed"], json!(["KHR_materials_unlit"]));

    let colors = |photo: &Photo| flat(&photo.scene).attribute(&Semantic::Color).unwrap().clone();
    let once = colors(&photo);
    photo.bake(|_| Vec3::ZERO).unwrap();
    assert!(colors(&photo) == once, "what is unlit takes no more light");
}

/// The file was written by the first release. Never write it again.
#[test]
fn a_photo_of_version_1_still_opens_and_matches_its_picture() {
    let file = meshclip::io::read(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/scenes/photo-v1.glb")).unwrap();
    assert_eq!(file.scene.gltf.json()["extras"]["meshclip_photo"]["version"], 1);
    let photo = Photo::from_scene(file.scene).unwrap();
    assert_eq!((photo.lens, &photo.excluded[..]), (Lens { near: 0.5, ..LENS }, &["player".to_owned()][..]));
    assert_near(photo.scene.meshes[0].mesh.volume(), 8.0);
    assert!(agreement(&draw(&placed(world(), &photo), &from_holder(&photo)), &picture(&photo)) >= 0.99);
}
