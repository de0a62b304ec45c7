//! `meshclip info`, for splats.

use std::path::Path;

use meshclip::io::splat::Format;
use serde_json::json;

use crate::console::{self, counted};

pub fn info(input: &Path, as_json: bool) -> anyhow::Result<()> {
    let (cloud, format) = (super::read(input)?.scene, Format::of(input)?);
    let (bounds, unplaced) = (super::bounds(&cloud), cloud.len() - cloud.placed().len());
    if as_json {
        return console::print_json(&json!({
            "format": format.to_string(),
            "splats": cloud.len(),
            "unplaced": unplaced,
            "degree": cloud.degree(),
            "antialiased": cloud.is_antialiased(),
            "bounds": bounds.map(|bounds| json!({ "min": bounds.min.to_array(), "max": bounds.max.to_array() })),
        }));
    }
    let mut rows = vec![("format", format.to_string()), ("geometry", counted(cloud.len(), "splat"))];
    rows.extend((unplaced > 0).then(|| ("unplaced", super::describe_unplaced(unplaced))));
    if let Some(bounds) = bounds {
        let [min, max] = [bounds.min, bounds.max].map(|corner| console::point(corner, bounds.size().max_element()));
        rows.extend([
            ("bounds", format!("{min} to {max} (1st to 99th percentile)")),
            ("size", console::size(bounds.size())),
        ]);
    }
    rows.push(("harmonics", format!("degree {}", cloud.degree())));
    rows.push(("anti-aliased", if cloud.is_antialiased() { "yes" } else { "no" }.into()));
    rows.into_iter().try_for_each(|(label, value)| console::print(format_args!("{label:<14}{value}")))
}
