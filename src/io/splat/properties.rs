//! The names that 3DGS gives a splat's values in PLY.

use super::unsupported_degree;
use crate::io::Cause;
use crate::io::ply::header::{Element, Kind, Property};
use crate::splat::{Cloud, Field, Layout, harmonics};

/// Whether an element has the property, in any letter case.
pub(super) fn has(element: &Element, name: &str) -> bool {
    element.properties.iter().any(|property| property.name.eq_ignore_ascii_case(name))
}

/// The number of harmonics past the constant one, given an element with a property for each in each channel.
pub(super) fn higher_harmonics(element: &Element) -> Result<usize, Cause> {
    let count = element.properties.iter().filter(|p| p.name.to_ascii_lowercase().starts_with("f_rest_")).count();
    let degree = (count / 3 + 1).isqrt() - 1;
    if count != 3 * (harmonics::count(degree) - 1) {
        return Err(Cause::Malformed(format!("it has {count} `f_rest` properties, but splats have 0, 9, 24 or 45")));
    }
    if degree > Cloud::MAX_DEGREE { Err(unsupported_degree(degree)) } else { Ok(count / 3) }
}

/// The element that [`Layout::standard`] describes.
pub(super) fn standard(degree: usize) -> Element {
    let numbered = |(stem, count): (&'static str, usize)| (0..count).map(move |nth| format!("{stem}_{nth}"));
    let colors = [("f_dc", 3), ("f_rest", 3 * (harmonics::count(degree) - 1))].into_iter().flat_map(numbered);
    let shape = [("scale", 3), ("rot", 4)].into_iter().flat_map(numbered);
    let names = ["x", "y", "z", "nx", "ny", "nz"].map(String::from).into_iter().chain(colors).chain(["opacity".into()]);
    let properties = names.chain(shape).map(|name| Property { name, kind: Kind::F32, length: None }).collect();
    Element { name: "vertex".into(), count: 0, properties }
}

/// Where the values are in a little-endian record of `element`.
pub(super) fn layout(element: &Element) -> Result<Layout, Cause> {
    if let Some(Property { name, .. }) = element.properties.iter().find(|property| property.length.is_some()) {
        return Err(Cause::Unsupported(format!("its splats have a list, `{name}`; export them without it")));
    }
    let field = |name: &str| {
        let at = element.properties.iter().position(|property| property.name.eq_ignore_ascii_case(name));
        let at =
            at.ok_or_else(|| Cause::Unsupported(format!("its splats have no `{name}`; export them as 3DGS PLY")))?;
        match element.properties[at].kind {
            kind if kind.is_integer() => {
                Err(Cause::Unsupported(format!("its splats' `{name}` is {}; export it as float", kind.name())))
            }
            kind => {
                let offset = element.properties[..at].iter().map(|property| property.kind.size()).sum();
                Ok(Field { offset, is_double: kind == Kind::F64 })
            }
        }
    };
    let three = |[x, y, z]: [&str; 3]| Ok::<_, Cause>([field(x)?, field(y)?, field(z)?]);
    let rest = higher_harmonics(element)?;
    // All of red's coefficients come first, then green's, then blue's.
    let higher =
        (0..rest).map(|k| three([0, 1, 2].map(|c| format!("f_rest_{}", c * rest + k)).each_ref().map(|name| &**name)));
    let scales = if has(element, "scale_2") { 3 } else { 2 };
    Ok(Layout {
        stride: element.record_size(),
        center: three(["x", "y", "z"])?,
        normal: three(["nx", "ny", "nz"]).ok(),
        harmonics: [three(["f_dc_0", "f_dc_1", "f_dc_2"])].into_iter().chain(higher).collect::<Result<_, _>>()?,
        logit_opacity: field("opacity")?,
        log_scale: ["scale_0", "scale_1", "scale_2"][..scales]
            .iter()
            .map(|name| field(name))
            .collect::<Result<_, _>>()?,
        rotation: [field("rot_1")?, field("rot_2")?, field("rot_3")?, field("rot_0")?],
    })
}
