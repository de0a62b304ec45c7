//! Repeats a piece of work and takes the median.

use std::time::{Duration, Instant};

use meshclip::wgpu::AdapterInfo;
use serde_json::{Map, Value, json};

/// One line of results.
pub struct Row {
    pub triangles: usize,
    pub cut: &'static str,
    pub mode: &'static str,
    pub timing: Timing,
    /// Where the time of one more run went.
    pub stages: Vec<(&'static str, Duration)>,
}

pub struct Timing {
    pub median: Duration,
    pub least: Duration,
    pub runs: usize,
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

impl Row {
    pub fn json(&self, adapter: &AdapterInfo) -> Value {
        let stages: Map<_, _> =
            self.stages.iter().map(|&(stage, time)| (stage.to_owned(), milliseconds(time).into())).collect();
        json!({
            "triangles": self.triangles,
            "cut": self.cut,
            "mode": self.mode,
            "median_ms": milliseconds(self.timing.median),
            "min_ms": milliseconds(self.timing.least),
            "runs": self.timing.runs,
            "stages_ms": stages,
            "adapter": adapter.name,
            "backend": adapter.backend.to_str(),
        })
    }
}

/// Times `work` for up to 21 runs or about a second, after two to warm up. Each run gets its own number, by which
/// it moves its region.
///
/// Checking between runs would empty the caches, so each timed run is then made again and checked. The same call
/// gives the same bytes.
pub fn measure<T>(
    work: impl Fn(usize) -> anyhow::Result<T>,
    check: impl Fn(usize, T) -> anyhow::Result<()>,
) -> anyhow::Result<Timing> {
    const WARM_UPS: usize = 2;
    (0..WARM_UPS).try_for_each(|run| work(run).map(drop))?;
    let mut times: Vec<Duration> = Vec::new();
    while times.len() < 3 || (times.len() < 21 && times.iter().sum::<Duration>() < Duration::from_secs(1)) {
        let start = Instant::now();
        let result = work(WARM_UPS + times.len())?;
        times.push(start.elapsed());
        drop(result);
    }
    (WARM_UPS..WARM_UPS + times.len()).try_for_each(|run| check(run, work(run)?))?;
    times.sort();
    Ok(Timing { median: times[times.len() / 2], least: times[0], runs: times.len() })
}
