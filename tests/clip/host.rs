//! Inside someone else's renderer: their encoder, their buffers, and no new buffers each frame.

use meshclip::wgpu::util::DeviceExt;
use meshclip::wgpu::{self, BufferUsages, IndexFormat, VertexFormat};
use meshclip::{
    ClipError, Clipper, Cut, GpuError, HostAttribute, HostMesh, Mesh, MeshError, Options, Region, Semantic,
};

use crate::solids::below;
use crate::support::{clipper_with, floats, gpu, open_edges, resident};

pub fn buffer(clipper: &Clipper, bytes: &[u8]) -> wgpu::Buffer {
    buffer_with(clipper, bytes, BufferUsages::STORAGE | BufferUsages::COPY_DST)
}

pub fn buffer_with(clipper: &Clipper, bytes: &[u8], usage: BufferUsages) -> wgpu::Buffer {
    clipper.device().create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some("host"),
        contents: bytes,
        usage,
    })
}

pub fn plain<'a>(positions: &'a wgpu::Buffer, indices: &'a wgpu::Buffer) -> HostMesh<'a> {
    HostMesh {
        vertex_count: positions.size() as usize / 12,
        positions: HostAttribute { buffer: positions, offset: 0, stride: 12, format: VertexFormat::Float32x3 },
        attributes: Vec::new(),
        indices: indices.slice(..),
        index_format: IndexFormat::Uint32,
        submeshes: Vec::new(),
    }
}

#[test]
fn both_steps_record_into_the_hosts_encoder_and_follow_its_rewrites() {
    let (clipper, cube, region) = (gpu(), Mesh::cube(2.0), Region::from(below(0.0)));
    let (positions, indices) = (buffer(clipper, &[0; 96]), buffer(clipper, bytemuck::cast_slice(cube.indices())));
    let new_encoder = || clipper.device().create_command_encoder(&Default::default());
    for size in [2.0, 4.0] {
        clipper.queue().write_buffer(&positions, 0, bytemuck::cast_slice(Mesh::cube(size).positions()));
        let mut encoder = new_encoder();
        let mesh = clipper.record_import(&mut encoder, &plain(&positions, &indices)).unwrap();
        let mut job = clipper.record(&mut encoder, &[Cut::new(&mesh, &region)], &Options::default()).unwrap();
        assert!(job.try_finish(&mut encoder).unwrap().is_none(), "nothing has been submitted");
        clipper.queue().submit([encoder.finish()]);

        let mut encoder = new_encoder();
        let results = std::iter::repeat_with(|| job.try_finish(&mut encoder).unwrap()).flatten().next().unwrap();
        // Another cut, submitted first, must not disturb the buffers that the encoder is waiting to use.
        resident(clipper, &[Cut::new(&mesh, &below(0.7).into())], &Options::default());
        clipper.queue().submit([encoder.finish()]);
        assert_eq!(clipper.read(results[0].inside.as_ref().unwrap()).unwrap().volume(), f64::from(size).powi(3) / 2.0);
    }
}

#[test]
fn a_dropped_encoder_is_an_error_and_harms_no_later_cut() {
    let (cube, region) = (gpu().upload(&Mesh::cube(2.0)).unwrap(), Region::from(below(0.0)));
    let [mut dropped, mut next] = [(); 2].map(|()| gpu().device().create_command_encoder(&Default::default()));
    let mut job = gpu().record(&mut dropped, &[Cut::new(&cube, &region)], &Options::default()).unwrap();
    drop(dropped);
    assert_eq!(job.try_finish(&mut next).unwrap_err(), GpuError::NotSubmitted.into());
    assert_eq!(resident(gpu(), &[Cut::new(&cube, &region)], &Options::default())[0].inside.volume(), 4.0);
}

#[test]
fn interleaved_packed_attributes_and_short_indices_are_read() {
    let cube = Mesh::cube(2.0);
    // A colour, a position, a half-float UV of (0.5, -2), a normal and a signed label.
    let vertex = |position: &[f32; 3]| {
        [&[255, 0, 51, 255], bytemuck::bytes_of(position), &[0, 0x38, 0, 0xc0], &[0, 0x81, 0, 0], &[0xfe, 0xff, 0, 0]]
            .concat()
    };
    let vertices = buffer(gpu(), &cube.positions().iter().flat_map(vertex).collect::<Vec<u8>>());
    let indices: Vec<u16> = [9].iter().chain(cube.indices()).map(|&index| index as u16).collect();
    let indices = buffer(gpu(), bytemuck::cast_slice(&indices));
    let at = |offset, format| HostAttribute { buffer: &vertices, offset, stride: 28, format };
    let label = Semantic::Named("label".into());
    let host = HostMesh {
        vertex_count: 8,
        positions: at(4, VertexFormat::Float32x3),
        attributes: vec![
            (Semantic::Color, at(0, VertexFormat::Unorm8x4)),
            (Semantic::Uv(1), at(16, VertexFormat::Float16x2)),
            (Semantic::Normal, at(20, VertexFormat::Snorm8x4)),
            (label.clone(), at(24, VertexFormat::Sint16)),
        ],
        indices: indices.slice(2..74),
        index_format: IndexFormat::Uint16,
        submeshes: Vec::new(),
    };
    let half = resident(gpu(), &[Cut::new(&gpu().import(&host).unwrap(), &below(0.0).into())], &Options::default())
        .remove(0)
        .inside;
    assert_eq!((half.volume(), open_edges(&half)), (4.0, 0));
    assert!(
        floats(&half, &Semantic::Color)
            .iter()
            .all(|&color| meshclip::glam::Vec4::from(color).abs_diff_eq([1.0, 0.0, 0.2, 1.0].into(), 1e-6))
    );
    assert!(floats(&half, &Semantic::Uv(1)).iter().all(|&uv| uv == [0.5, -2.0]));
    assert!(meshclip::glam::Vec3::from(floats(&half, &Semantic::Normal)[0]).abs_diff_eq([0.0, -1.0, 0.0].into(), 1e-6));
    assert!(half.attribute(&label).unwrap().values::<i32>().unwrap().iter().all(|&value| value == -2));
}

#[test]
fn faults_in_a_hosts_buffers_are_named() {
    let (cube, region) = (Mesh::cube(2.0), Region::from(below(9.0)));
    let cut = |positions: &[[f32; 3]], indices: &[u32]| {
        let buffers = [buffer(gpu(), bytemuck::cast_slice(positions)), buffer(gpu(), bytemuck::cast_slice(indices))];
        let mesh = gpu().import(&plain(&buffers[0], &buffers[1]))?;
        gpu().start(&[Cut::new(&mesh, &region)], &Options::default())?.wait().map(drop)
    };
    let mut positions = cube.positions().to_vec();
    assert_eq!(
        cut(&positions, &[0, 1, 2, 3, 8, 4]),
        Err(MeshError::IndexOutOfRange { triangle: 1, vertex: 8, count: 8 }.into())
    );
    positions[5][0] = f32::NAN;
    assert_eq!(cut(&positions, cube.indices()), Err(MeshError::NonFinite { vertex: 5 }.into()));

    let buffers = [buffer(gpu(), &[0; 96]), buffer(gpu(), &[0; 12])];
    let error = gpu().import(&HostMesh { vertex_count: 9, ..plain(&buffers[0], &buffers[1]) }).unwrap_err();
    assert!(
        matches!(&error, ClipError::HostBuffer { what, fault } if what == "positions" && fault.contains("108")),
        "{error}"
    );
}

#[test]
fn ten_thousand_cuts_of_a_dragged_plane_create_no_buffer_once_warm() {
    let clipper = clipper_with(wgpu::Limits::default());
    let ring = clipper.upload(&Mesh::ring(600)).unwrap();
    let mut shown = Vec::new();
    let mut frame = |i: u32| {
        let region = below(0.5 * (0.1 * f64::from(i)).sin()).into();
        shown = clipper.start(&[Cut::new(&ring, &region)], &Options::default()).unwrap().wait().unwrap();
        clipper.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
        clipper.buffers_created()
    };
    let warm = (0..200).map(&mut frame).last().unwrap();
    assert!(warm > 0);
    assert_eq!((200..10_000).map(&mut frame).last().unwrap(), warm);
}
