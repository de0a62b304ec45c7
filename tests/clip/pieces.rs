//! Connected pieces and their mass properties.

use meshclip::glam::{DMat3, DMat4, DVec3, IVec3};
use meshclip::{Attribute, Mesh};

use crate::solids::{below, block, inside_out, joined, moved, soup, triangles_of, unit_cube, voxels};
use crate::support::{assert_near, gpu, open_edges};

fn volumes(mesh: &Mesh) -> Vec<f64> {
    let pieces = mesh.pieces();
    assert_eq!(pieces.iter().map(|piece| piece.mesh.triangles().len()).sum::<usize>(), mesh.triangles().len());
    pieces.iter().map(|piece| (piece.volume * 1e3).round() / 1e3).collect()
}

#[test]
fn a_turned_block_far_away_has_its_textbook_inertia() {
    let (turn, place) = (DMat3::from_rotation_z(std::f64::consts::FRAC_PI_2), DVec3::new(1e4, -2e4, 3.0));
    let piece =
        moved(block([-1.0, -2.0, -3.0], [1.0, 2.0, 3.0]), DMat4::from_translation(place) * DMat4::from_mat3(turn))
            .pieces()
            .remove(0);
    assert_near(piece.volume, 48.0, 1e-9);
    assert!(piece.center_of_mass.abs_diff_eq(place, 1e-9));
    assert!(
        piece.inertia.abs_diff_eq(DMat3::from_diagonal(DVec3::new(4.0 + 36.0, 16.0 + 36.0, 4.0 + 16.0) * 4.0), 1e-9)
    );
}

#[test]
fn an_uneven_piece_has_its_centre_and_products_of_inertia() {
    let piece = voxels(IVec3::new(2, 2, 1), |cell| cell != IVec3::new(1, 1, 0)).pieces().remove(0);
    assert!(piece.center_of_mass.abs_diff_eq(DVec3::new(5.0 / 6.0, 5.0 / 6.0, 0.5), 1e-12));
    assert_near(piece.inertia.x_axis.y, 1.0 / 3.0, 1e-12);
}

#[test]
fn a_cavity_stays_with_its_solid_and_an_island_does_not() {
    let nested = voxels(IVec3::splat(7), |cell| (cell - 3).abs().max_element() % 2 == 1);
    assert_eq!(volumes(&nested), [218.0, 26.0]);
    assert_eq!(volumes(&inside_out(&nested)), [-218.0, -26.0]);
    // Within the bounds of a frame, but not within the frame.
    let frame = voxels(IVec3::splat(3), |cell| cell.truncate() != [1, 1].into());
    assert_eq!(volumes(&joined(&[frame, inside_out(&block([1.25; 3], [1.75; 3]))], false)), [24.0, -0.125]);
}

#[test]
fn seams_and_hairline_cracks_join_but_corners_and_objects_do_not() {
    let random = &mut fastrand::Rng::with_seed(8);
    let cracked = soup(
        triangles_of(&unit_cube()).into_iter().map(|triangle| triangle.map(|p| p.map(|x| x + 1e-6 * random.f32()))),
    );
    assert_eq!(volumes(&cracked), [1.0]);
    assert_eq!(volumes(&voxels(IVec3::splat(2), |cell| cell.element_sum() % 3 == 0)), [1.0, 1.0]);
    assert_eq!(volumes(&joined(&[unit_cube(), block([1.0, 0.0, 0.0], [3.0, 1.0, 1.0])], true)), [2.0, 1.0]);
}

#[test]
fn a_cut_fork_falls_into_closed_pieces_with_their_caps() {
    let fork = voxels(IVec3::new(5, 1, 3), |cell| cell.z == 0 || cell.x % 2 == 0);
    let fork = fork.clone().with_attribute(Attribute::normals(fork.positions())).unwrap();
    let [_, prongs] = gpu().split(&fork, below(1.5)).unwrap();
    assert_eq!(volumes(&prongs), [1.5; 3]);
    assert!(
        prongs
            .pieces()
            .iter()
            .all(|piece| open_edges(&piece.mesh) == 0 && !piece.mesh.submeshes()[1].triangles().is_empty())
    );
}
