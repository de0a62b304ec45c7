use crate::{Shell, assert_contains};

#[test]
fn both_cuts_are_timed_in_both_modes_on_the_ring_or_a_file() {
    let shell = Shell::new();
    for (input, triangles) in [("--triangles 400", 400), ("cube.obj", 12)] {
        let rows = shell.json(&format!("bench {input}"));
        let rows = rows.as_array().unwrap();
        let labels: Vec<_> =
            rows.iter().map(|row| [&row["cut"], &row["mode"]].map(|label| label.as_str().unwrap())).collect();
        assert_eq!(
            labels,
            [["plane", "resident"], ["plane", "one-shot"], ["frustum", "resident"], ["frustum", "one-shot"]]
        );
        assert!(
            rows.iter()
                .all(|row| row["triangles"] == triangles && row["median_ms"].is_f64() && row["adapter"].is_string())
        );
    }
    let [tables, _] = shell.run("bench cube.obj --all");
    ["rewritten", "500 layers", "triangulate"].into_iter().for_each(|label| assert_contains(&tables, label));
}
