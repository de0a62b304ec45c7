//! Results go to stdout; summaries, notices and progress go to stderr.

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::time::Duration;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use meshclip::glam::DVec3;

/// Prints a result. A reader that has seen enough, such as `head`, is not an error.
pub fn print(text: impl Display) -> anyhow::Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Prints a result for programs.
pub fn print_json(value: &serde_json::Value) -> anyhow::Result<()> {
    print(format_args!("{value:#}"))
}

/// Tells a person one line. If nobody is listening, the work is no less done.
pub fn say(line: impl Display) {
    _ = writeln!(std::io::stderr(), "{}", printable(&line.to_string()));
}

/// Tells of things that did not stop the work.
pub fn notices(notices: impl IntoIterator<Item = impl Display>) {
    notices.into_iter().for_each(|notice| say(format_args!("notice: {notice}")));
}

/// Shows `doing` and the time so far while `work` runs, if stderr is a terminal.
pub fn progress<T>(doing: impl Display, work: impl FnOnce() -> T) -> T {
    let style = ProgressStyle::with_template("{spinner} {wide_msg} {elapsed}").expect("the template is valid");
    let spinner = ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
    if !spinner.is_hidden() {
        spinner.set_message(printable(&doing.to_string()));
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    work()
}

/// Names come from files, and must not drive the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// A count and its noun, which takes an `s` for any count but one.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(count as u64), if count == 1 { "" } else { "s" })
}

/// `value` to six digits of `scale`, so that a place far from the origin shows as much as one near it.
pub fn rounded(value: f64, scale: f64) -> String {
    let places = (5.0 - scale.abs().log10().floor()).clamp(0.0, 45.0) as usize;
    let text = format!("{value:.places$}");
    let text = if places > 0 { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if text == "-0" { "0" } else { text }.into()
}

/// A point, as options take one.
pub fn point(point: DVec3, scale: f64) -> String {
    let scale = if scale > 0.0 { scale } else { point.abs().max_element() };
    point.to_array().map(|coordinate| rounded(coordinate, scale)).join(",")
}

/// The sides of a box.
pub fn size(size: DVec3) -> String {
    point(size, 0.0).replace(',', " x ")
}

/// A time, to the microsecond.
pub fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e3
}
