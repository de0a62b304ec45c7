//! Every kernel translates for every backend, and every struct that it shares with Rust has the same layout.

use std::mem::offset_of;

use super::{band, import, passes, pose, sections};
use crate::gpu::testing::{assert_layout, assert_portable, fields};
use crate::gpu::{COPY, Kernel};

fn kernels() -> Vec<&'static Kernel> {
    passes::KERNELS.into_iter().chain([&COPY, &pose::POSE, &import::IMPORT, &sections::RANK]).collect()
}

#[test]
fn every_kernel_translates_to_spirv_hlsl_msl_and_glsl() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders")).unwrap();
    for file in folder.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
        let kernel = kernels().into_iter().find(|kernel| file.file_stem().unwrap() == kernel.name);
        assert_portable(kernel.unwrap_or_else(|| panic!("{} is not listed here", file.display())).source);
    }
}

#[test]
fn every_render_shader_translates_too() {
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/render")).unwrap() {
        assert_portable(&std::fs::read_to_string(file.unwrap().path()).unwrap());
    }
}

#[test]
fn shared_structs_have_the_same_layout_in_rust_and_wgsl() {
    let classify = passes::CLASSIFY.source;
    assert_layout(
        classify,
        "Header",
        fields!(passes::Header: group_count, span_count, wanted, is_indexed, stride, first_vertex, vertex_count, is_last_window, first_record, record_count, side_words),
    );
    assert_layout(
        classify,
        "Span",
        fields!(band::Span: known, first_group, first_triangle, triangle_count, base_vertex, base_id, first_plane, plane_count, stop, first_sides, tally, noise),
    );
    assert_layout(classify, "Tested", fields!(band::Tested: plane, number));
    assert_layout(classify, "Verdict", (4 * band::VERDICT_WORDS, &[("masks", 0), ("span", 12)]));
    assert_layout(classify, "Tally", fields!(passes::Tally: inside, outside, rim, beyond));
    assert_layout(classify, "Sides", (4 * band::SIDES_WORDS, &[("inside", 0), ("outside", 16)]));
    assert_layout(COPY.source, "Run", fields!(crate::gpu::Run: source, destination, len));
    assert_layout(
        pose::POSE.source,
        "Parameters",
        fields!(pose::Parameters: vertex_count, stride, source_start, posed_start, joint_count, morph_count, influence_count),
    );
    assert_layout(
        import::IMPORT.source,
        "Parameters",
        fields!(import::Parameters: count, width, source_start, source_stride, component_size, encoding, destination_start, destination_stride, first_ordinal),
    );
    assert_eq!(size_of::<crate::geometry::LocalPlane>(), size_of::<[f32; 4]>());
    assert_eq!(offset_of!(crate::geometry::LocalPlane, offset), 12);
}
