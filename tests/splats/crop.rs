use fastrand::Rng;
use meshclip::glam::{DMat4, DQuat, DVec3, Vec3};
use meshclip::splat::{Cloud, Crop, GpuCloud, Splat, SplatError, Volume};
use meshclip::{Bounds, Camera, Clipper, GpuError, Plane, Region, wgpu};

use crate::support::{clipper_with, gpu, random_cloud, random_splats, vector};

/// How clearly the splat passes the crop, in double precision: negative if it fails.
pub fn reference(splat: &Splat, crop: &Crop) -> f64 {
    let (center, scale) = (splat.center.as_dvec3(), splat.log_scale.as_dvec3().exp());
    let back = splat.rotation.as_dquat().normalize().inverse();
    let depth = |volume: &Volume, extent: f64| match volume {
        Volume::Sphere { center: middle, radius } => radius - center.distance(*middle) - extent * scale.max_element(),
        Volume::Region(region) => {
            let depth = |plane: &Plane| plane.distance(center) - extent * (back * plane.normal() * scale).length();
            region.planes().iter().map(depth).fold(f64::INFINITY, f64::min)
        }
    };
    let extent = f64::from(crop.extent);
    let opacity = 1.0 / (1.0 + f64::from(-splat.logit_opacity).exp());
    let filters = [opacity - f64::from(crop.min_opacity), f64::from(crop.max_size) - scale.max_element()];
    let sign = if crop.is_inverted { -1.0 } else { 1.0 };
    let all = crop.all.iter().map(|volume| depth(volume, sign * extent));
    let any = crop.any.iter().map(|volume| depth(volume, sign * extent)).reduce(f64::max);
    let within = sign * all.chain(any).fold(f64::INFINITY, f64::min);
    let kill = crop.kill.iter().map(|volume| -depth(volume, -extent));
    kill.chain(filters).fold(within, f64::min)
}

fn random_crop(random: &mut Rng) -> Crop {
    let mut volumes = |most: usize, size: f64| -> Vec<Volume> {
        let volume = |random: &mut Rng| {
            let (center, other) = (0.6 * vector(random).as_dvec3(), vector(random).as_dvec3());
            let placement = DMat4::from_rotation_translation(DQuat::from_scaled_axis(3.0 * other), center);
            match random.u32(0..8) {
                0 => Plane::through(center, other).into(),
                1 => Camera::new(center + 2.0 * other, center).region().unwrap().into(),
                2..5 => Volume::sphere(center, size * (0.5 + random.f64())),
                _ => Region::oriented_box(size * (other.abs() + 0.3), placement).unwrap().into(),
            }
        };
        (0..random.usize(0..=most)).map(|_| volume(random)).collect()
    };
    let crop = Crop { all: volumes(2, 1.2), any: volumes(3, 0.7), kill: volumes(2, 0.4), ..Crop::default() };
    let crop = Crop { is_inverted: random.u32(0..4) == 0, ..crop };
    match random.u32(0..6) {
        0 => Crop { min_opacity: 0.4, ..crop },
        1 => Crop { max_size: 0.05, ..crop },
        2 => Crop { extent: 3.0, ..crop },
        _ => crop,
    }
}

/// What a resident crop keeps, as indices of the cloud that was uploaded.
fn resident(clipper: &Clipper, uploaded: &GpuCloud, crop: &Crop) -> Vec<u32> {
    let numbers = clipper.read_crop(&clipper.start_crop(uploaded, crop).unwrap()).unwrap();
    assert!(numbers.is_sorted_by(|a, b| a < b));
    let mut indices: Vec<u32> = numbers.iter().map(|&number| uploaded.order()[number as usize]).collect();
    indices.sort_unstable();
    indices
}

/// Crops both ways, and returns how many splats were kept.
fn check(clipper: &Clipper, cloud: &Cloud, uploaded: &GpuCloud, crop: &Crop) -> usize {
    let cropped = clipper.crop(cloud, crop).unwrap();
    assert!(cropped.inside == resident(clipper, uploaded, crop), "culling changed the result of {crop:?}");
    assert!(cropped.inside.is_sorted() && cropped.outside.is_sorted());
    assert_eq!(cropped.inside.len() + cropped.outside.len(), cloud.len());
    for (index, splat) in (0..).zip(cloud.splats()) {
        let [inside, outside] = [&cropped.inside, &cropped.outside].map(|list| list.binary_search(&index).is_ok());
        let margin = reference(&splat, crop);
        // Only single-precision rounding of numbers about 1 may decide otherwise.
        assert!(inside != outside && (inside == (margin >= 0.0) || margin.abs() < 1e-6), "{index}, {margin}, {crop:?}");
    }
    cropped.inside.len()
}

#[test]
fn crops_equal_a_brute_force_reference() {
    let (cloud, random) = (random_cloud(40_000, 0), &mut Rng::with_seed(1));
    let uploaded = gpu().upload_cloud(&cloud).unwrap();
    let kept: Vec<usize> = (0..60).map(|_| check(gpu(), &cloud, &uploaded, &random_crop(random))).collect();
    assert!(kept.iter().filter(|&&kept| (1..cloud.len()).contains(&kept)).count() > 45, "{kept:?}");
}

#[test]
fn clouds_on_both_sides_of_every_group_leaf_and_binding_crop_alike() {
    let tiny = wgpu::Limits {
        max_storage_buffer_binding_size: 1 << 16,
        max_compute_workgroups_per_dimension: 8,
        ..Default::default()
    };
    let (clipper, random) = (clipper_with(tiny), &mut Rng::with_seed(2));
    for count in [1, 32, 256, 1280, 1489, 5461, 16_383].into_iter().flat_map(|limit| [limit - 1, limit, limit + 1]) {
        let cloud = random_cloud(count, 0);
        let uploaded = clipper.upload_cloud(&cloud).unwrap();
        assert_eq!(check(&clipper, &cloud, &uploaded, &Crop::default()), count);
        check(&clipper, &cloud, &uploaded, &Crop { min_opacity: 0.5, ..Crop::default() });
        check(&clipper, &cloud, &uploaded, &random_crop(random));
    }
    let too_large = random_cloud(16_385, 0);
    assert!(matches!(clipper.upload_cloud(&too_large), Err(SplatError::Gpu(GpuError::TooLarge { .. }))));
    assert_eq!(clipper.crop(&too_large, &Crop::default()).unwrap().inside.len(), too_large.len());
}

#[test]
fn a_face_of_a_box_belongs_to_it_and_the_next_float_does_not() {
    let xs = [0.1_f32.next_down(), 0.1, 0.5, 700.3, 700.3_f32.next_up()];
    let cloud = Cloud::new(&xs.map(|x| Splat { center: Vec3::new(x, 0.0, 5e4), ..Splat::default() }), 0);
    let volume = Volume::from(Region::aabb([0.1, 0.0, 0.0], [700.3, 0.0, 5e4]).unwrap());
    assert_eq!(gpu().crop(&cloud, &Crop::to(volume.clone())).unwrap().inside, [1, 2, 3]);
    let killed = Crop { any: vec![Region::default().into()], kill: vec![volume], ..Crop::default() };
    assert_eq!(gpu().crop(&cloud, &killed).unwrap().inside, [0, 4]);
}

#[test]
fn splats_with_no_finite_centre_are_counted_and_go_nowhere() {
    let mut splats = random_splats(1000, 3);
    (splats[0].center.x, splats[500].center.y, splats[999].center.z) = (f32::NAN, f32::INFINITY, f32::NEG_INFINITY);
    (splats[1].log_scale.x, splats[2].logit_opacity, splats[3].rotation.w) = (f32::NAN, f32::NAN, f32::NAN);
    splats[4].center = Vec3::splat(1e30);
    let cloud = Cloud::new(&splats, 0);
    let uploaded = gpu().upload_cloud(&cloud).unwrap();
    let everything = gpu().crop(&cloud, &Crop::default()).unwrap();
    assert_eq!((everything.inside.len(), everything.outside.len(), everything.unplaced), (997, 0, 3));
    assert_eq!(resident(gpu(), &uploaded, &Crop::default()), everything.inside);
    assert_eq!(cloud.placed(), everything.inside);

    let strict = Crop { min_opacity: 0.01, max_size: 1.0, extent: 3.0, ..Crop::to(Volume::sphere([0.0; 3], 9.0)) };
    let cropped = gpu().crop(&cloud, &strict).unwrap();
    assert_eq!((&cropped.outside[..], cropped.unplaced), (&[1, 2, 4][..], 3));
    assert_eq!(resident(gpu(), &uploaded, &strict), cropped.inside);
}

#[test]
fn the_most_surfaces_are_all_tested_and_unusable_crops_are_refused() {
    let cloud = random_cloud(300, 0);
    let uploaded = gpu().upload_cloud(&cloud).unwrap();
    let mut kill = vec![Volume::sphere([9.0; 3], 1.0); Crop::MAX_SURFACES - 1];
    kill.push(Volume::sphere([0.0; 3], 1.0));
    let most = Crop { kill, ..Crop::default() };
    assert!((100..200).contains(&check(gpu(), &cloud, &uploaded, &most)));
    for (crop, cause) in [
        (Crop { any: vec![Region::default().into()], ..most }, "1025 planes and spheres"),
        (Crop::to(Volume::sphere([0.0; 3], -1.0)), "radius"),
        (Crop::to(Volume::sphere([f64::NAN; 3], 1.0)), "sphere"),
        (Crop::to(Plane::new([0.0; 3], 1.0)), "zero normal"),
        (Crop { min_opacity: 50.0, ..Crop::default() }, "opacity"),
        (Crop { max_size: f32::NAN, ..Crop::default() }, "size"),
    ] {
        let message = gpu().crop(&cloud, &crop).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let other = Clipper::from_device(gpu().device(), gpu().queue());
    assert_eq!(other.start_crop(&uploaded, &Crop::default()).unwrap_err(), SplatError::ForeignCloud);
}

#[test]
fn leaves_are_tight_despite_strays_and_list_back_to_front() {
    let mut splats = random_splats(65_536, 4);
    splats[7].center = Vec3::splat(1e9);
    let uploaded = gpu().upload_cloud(&Cloud::new(&splats, 0)).unwrap();
    let leaves = uploaded.leaves();
    assert!(leaves.iter().flat_map(|leaf| leaf.splats.clone()).eq(0..65_536));
    for leaf in &leaves {
        let centers = leaf.splats.clone().map(|number| splats[uploaded.order()[number as usize] as usize].center);
        assert_eq!(leaf.bounds, Bounds::around(centers));
    }
    assert!(leaves.iter().filter(|leaf| leaf.bounds.diagonal() < 1.2).count() > leaves.len() * 3 / 4);
    let sorted = uploaded.leaves_back_to_front(&Camera::new([0.0, 0.0, 5.0], DVec3::ZERO));
    assert!(sorted.len() == leaves.len() && sorted.is_sorted_by_key(|leaf| leaf.bounds.center().z));
}

#[test]
fn bounds_leave_out_the_outer_hundredths() {
    let mut splats: Vec<Splat> =
        (0..=1001).map(|at| Splat { center: Vec3::splat(at as f32), ..Splat::default() }).collect();
    (splats[0].center.x, splats[1001].center.y) = (-1e9, f32::NAN);
    assert_eq!(Cloud::new(&splats, 0).bounds(), Bounds { min: Vec3::splat(10.0), max: Vec3::splat(990.0) });
    assert!(Cloud::new(&[], 3).bounds().is_empty());
}

#[test]
fn a_host_draws_two_crops_from_one_encoder_with_no_readback() {
    let cloud = random_cloud(20_000, 0);
    let (device, uploaded) = (gpu().device(), gpu().upload_cloud(&cloud).unwrap());
    // Each instance lights the pixel of its number.
    let source = "
        @vertex fn vertex(@builtin(vertex_index) corner: u32, @location(0) number: u32) -> @builtin(position) vec4f {
            let pixel = vec2(number % 256u + corner % 2u, 256u - number / 256u - corner / 2u);
            return vec4(vec2f(pixel) / 128.0 - 1.0, 0.0, 1.0);
        }
        @fragment fn fragment() -> @location(0) vec4f { return vec4(1.0); }";
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.into()),
    });
    let (format, attributes) = (wgpu::TextureFormat::R8Unorm, &wgpu::vertex_attr_array![0 => Uint32]);
    let buffers =
        &[Some(wgpu::VertexBufferLayout { array_stride: 4, step_mode: wgpu::VertexStepMode::Instance, attributes })];
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let size = wgpu::Extent3d { width: 256, height: 256, depth_or_array_layers: 1 };
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });

    let crops = [-0.5, 0.6].map(|x| Crop::to(Volume::sphere([x, 0.0, 0.0], 0.5)));
    let mut encoder = device.create_command_encoder(&Default::default());
    let kept = crops.each_ref().map(|crop| gpu().record_crop(&mut encoder, &uploaded, crop).unwrap());
    let view = &texture.create_view(&Default::default());
    let color =
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
    let mut pass = encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() });
    pass.set_pipeline(&pipeline);
    for kept in &kept {
        pass.set_vertex_buffer(0, kept.indices());
        pass.draw_indirect(kept.arguments(), 0);
    }
    drop(pass);
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let buffer =
        &device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 1 << 16, usage, mapped_at_creation: false });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(256), ..Default::default() };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), wgpu::TexelCopyBufferInfo { buffer, layout }, size);
    let (sender, receiver) = std::sync::mpsc::channel();
    encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., move |result| sender.send(result).unwrap());
    gpu().queue().submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    receiver.recv().unwrap().unwrap();

    let pixels = buffer.get_mapped_range(..).unwrap();
    let mut drawn: Vec<u32> =
        uploaded.order().iter().zip(&*pixels).filter(|&(_, &lit)| lit > 0).map(|(&index, _)| index).collect();
    drawn.sort_unstable();
    let expected =
        gpu().crop(&cloud, &Crop { any: crops.map(|crop| crop.all).concat(), ..Crop::default() }).unwrap().inside;
    assert!(drawn.len() > 2000 && drawn == expected);
}
