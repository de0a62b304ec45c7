//! Results as Markdown tables, which read well as plain text and can be pasted into a report.

use meshclip::wgpu::AdapterInfo;

use super::timing::{Row, milliseconds};

pub fn tables(adapter: &AdapterInfo, rows: &[Row]) -> String {
    let AdapterInfo { name, backend, driver, driver_info, .. } = adapter;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let labels = |row: &Row| {
        vec![indicatif::HumanCount(row.triangles as u64).to_string(), row.cut.to_owned(), row.mode.to_owned()]
    };
    let time = |time| format!("{:.2}", milliseconds(time));

    let totals = |row: &Row| {
        [labels(row), vec![time(row.timing.median), time(row.timing.least), row.timing.runs.to_string()]].concat()
    };
    let totals = table(&["median ms", "least ms", "runs"], rows.iter().map(totals));

    let mut stages: Vec<&str> = Vec::new();
    for (stage, _) in rows.iter().flat_map(|row| &row.stages) {
        stages.extend((!stages.contains(stage)).then_some(stage));
    }
    let breakdown = |row: &Row| {
        let of_stage = |stage: &&str| {
            row.stages.iter().find(|(name, _)| name == stage).map_or_else(String::new, |&(_, spent)| time(spent))
        };
        labels(row).into_iter().chain(stages.iter().map(of_stage)).collect()
    };
    let breakdown = table(&stages, rows.iter().filter(|row| !row.stages.is_empty()).map(breakdown));

    format!(
        "meshclip {} on {name} ({backend}, {driver} {driver_info}), {cores} cores\n\n{totals}\n\n\
         Where one run's time goes, in ms. Kernels are part of `wait`, and CPU stages are summed over the cores.\n\n{breakdown}",
        env!("CARGO_PKG_VERSION"),
    )
}

fn table(columns: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let header = ["triangles", "cut", "mode"].iter().chain(columns).map(|&name| name.to_owned()).collect();
    let mut lines: Vec<Vec<String>> = [header].into_iter().chain(rows).collect();
    let widths: Vec<usize> =
        (0..lines[0].len()).map(|i| lines.iter().map(|line| line[i].len()).fold(3, usize::max)).collect();
    lines.insert(1, widths.iter().map(|width| "-".repeat(width - 1) + ":").collect());
    let line = |cells: &Vec<String>| {
        cells.iter().zip(&widths).map(|(cell, width)| format!("| {cell:>width$} ")).collect::<String>() + "|"
    };
    lines.iter().map(line).collect::<Vec<_>>().join("\n")
}
