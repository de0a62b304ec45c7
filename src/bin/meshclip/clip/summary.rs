//! What a cut did, for people and for programs.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Context;
use meshclip::io::{Format, Written};
use meshclip::scene::{ClipOptions, Scene, SceneReport};
use meshclip::wgpu::AdapterInfo;
use meshclip::{Clipper, OpenChain, Region};
use serde_json::{Value, json};

use crate::console::{self, counted, milliseconds, say};
use crate::measure::{self, Counts, name_or_number};

/// The open chains and the outputs that are listed for people.
const LISTED: usize = 5;

pub struct Summary {
    input: (PathBuf, Counts),
    undrawn_meshes: Vec<String>,
    cut: Option<CutNotes>,
    outputs: Vec<(PathBuf, Counts)>,
    hints: Vec<String>,
}

struct CutNotes {
    adapter: AdapterInfo,
    report: SceneReport,
    /// The object that each open chain crosses.
    open_objects: Vec<String>,
    /// Unknown where other work was mixed in.
    time: Option<Duration>,
}

impl Summary {
    pub fn new(input: &Path, scene: &Scene) -> anyhow::Result<Self> {
        let counts = Counts::of(scene).with_context(|| input.display().to_string())?;
        let undrawn_meshes = measure::undrawn_meshes(scene);
        Ok(Self { input: (input.into(), counts), undrawn_meshes, cut: None, outputs: Vec::new(), hints: Vec::new() })
    }

    /// Cuts `scene`, takes note of how that went, and returns the parts inside and outside.
    pub fn cut(
        &mut self,
        scene: &Scene,
        clipper: &Clipper,
        region: &Region,
        options: &ClipOptions,
    ) -> anyhow::Result<[Option<Scene>; 2]> {
        let start = Instant::now();
        let clipped = console::progress("cutting", || scene.clip(clipper, region, options));
        let clipped = clipped.with_context(|| self.input.0.display().to_string())?;
        self.add_cut(scene, clipper, clipped.report, Some(start.elapsed()));
        Ok([clipped.inside, clipped.outside])
    }

    pub fn add_cut(&mut self, scene: &Scene, clipper: &Clipper, report: SceneReport, time: Option<Duration>) {
        let object = |(index, chain): &(usize, OpenChain)| {
            let node = &scene.nodes[*index];
            let object = node.mesh.and_then(|mesh| scene.meshes[mesh].object_name(chain.object));
            name_or_number(object.unwrap_or(&node.name), "node", *index)
        };
        let open_objects = report.open_chains.iter().map(object).collect();
        self.cut = Some(CutNotes { adapter: clipper.adapter_info(), report, open_objects, time });
    }

    pub fn add_output(&mut self, path: &Path, part: &Scene) -> anyhow::Result<()> {
        self.outputs.push((path.into(), Counts::of(part)?));
        Ok(())
    }

    /// glTF is in metres with Y up, and those who read STL take it for millimetres with Z up.
    pub fn hint_at_units(&mut self, path: &Path, part: &Scene) -> anyhow::Result<()> {
        let advice = match (Format::of(&self.input.0)?, Format::of(path)?) {
            (from, Format::Stl) if from.is_gltf() => {
                "in glTF's metres with Y up; for millimetres and Z up, add --scale 1000 --rotate 90,0,0"
            }
            (Format::Stl, to) if to.is_gltf() => {
                "which glTF takes for metres with Y up; if it is in millimetres with Z up, add --scale 0.001 --rotate -90,0,0"
            }
            _ => return Ok(()),
        };
        let size = part.bounds()?.map(|bounds| console::size(bounds.size()));
        self.hints.extend(size.map(|size| format!("{}: its size is {size}, {advice}", path.display())));
        Ok(())
    }

    pub fn say(&self, total: Duration) {
        let empty = self.outputs.iter().filter(|(_, counts)| counts.is_empty());
        console::notices(
            empty.map(|(path, _)| format!("{}: nothing lies in this part, so the file is empty", path.display())),
        );
        console::notices(&self.hints);
        say(format_args!("read     {}: {}", self.input.0.display(), self.input.1));
        if let Some(cut) = &self.cut {
            cut.say();
            if !self.undrawn_meshes.is_empty() {
                say(format_args!("uncut    meshes that no node draws: {}", self.undrawn_meshes.join(", ")));
            }
        }
        for (path, counts) in self.outputs.iter().take(LISTED) {
            say(format_args!("wrote    {}: {counts}", path.display()));
        }
        if let more @ 1.. = self.outputs.len().saturating_sub(LISTED) {
            say(format_args!("wrote    {}", counted(more, "more file")));
        }
        let of_cut = self.cut_ms().map(|time| format!(", of which the cut took {time:.1} ms"));
        say(format_args!("time     {:.0} ms{}", milliseconds(total), of_cut.unwrap_or_default()));
    }

    /// Says it, and if asked prints it for programs too.
    pub fn finish(&self, written: &Written, total: Duration, json: bool) -> anyhow::Result<()> {
        self.say(total);
        if json { console::print_json(&self.json(written, total)) } else { Ok(()) }
    }

    fn cut_ms(&self) -> Option<f64> {
        self.cut.as_ref()?.time.map(milliseconds)
    }

    fn json(&self, written: &Written, total: Duration) -> Value {
        let file = |(path, counts): &(PathBuf, Counts)| counts.added_to(json!({ "path": path.to_string_lossy() }));
        let cut = self.cut.as_ref();
        let chain = |((node, chain), object): (&(usize, OpenChain), &String)| {
            let ends = chain.ends.map(|end| end.to_array());
            json!({ "node": node, "object": object, "plane": chain.plane, "ends": ends, "gap": chain.gap })
        };
        let chains = cut.iter().flat_map(|cut| cut.report.open_chains.iter().zip(&cut.open_objects));
        let caps = cut.iter().flat_map(|cut| &cut.report.caps);
        let caps =
            caps.map(|cap| json!({ "node": cap.node, "object": cap.object, "plane": cap.plane, "area": cap.area }));
        json!({
            "adapter": cut.map(|cut| &cut.adapter.name),
            "input": file(&self.input),
            "outputs": self.outputs.iter().map(file).collect::<Value>(),
            "files": written.files.iter().map(|path| path.to_string_lossy()).collect::<Value>(),
            "loops": cut.map_or(0, |cut| cut.report.loops),
            "caps": caps.collect::<Value>(),
            "open_chains": chains.map(chain).collect::<Value>(),
            "undrawn_meshes": self.undrawn_meshes,
            "cut_ms": self.cut_ms(),
            "total_ms": milliseconds(total),
        })
    }
}

impl CutNotes {
    fn say(&self) {
        let SceneReport { loops, caps, open_chains, .. } = &self.report;
        say(format_args!("adapter  {}", crate::adapters::describe(&self.adapter)));
        let counts = [(*loops, "loop"), (caps.len(), "cap"), (open_chains.len(), "open chain")];
        say(format_args!("cut      {}", counts.map(|(count, noun)| counted(count, noun)).join(", ")));

        // The narrowest gaps are the likeliest to be faults rather than the edges of sheets.
        let mut chains: Vec<_> = open_chains.iter().map(|(_, chain)| chain).zip(&self.open_objects).collect();
        chains.sort_by(|a, b| a.0.gap.unwrap_or(f64::INFINITY).total_cmp(&b.0.gap.unwrap_or(f64::INFINITY)));
        for (chain, object) in chains.iter().take(LISTED) {
            let [from, to] = chain.ends.map(|end| console::point(end, 100.0 * chain.ends[0].distance(chain.ends[1])));
            let cure =
                chain.gap.map_or("it encloses nothing".into(), |gap| format!("--close-gaps {} closes it", above(gap)));
            say(format_args!("no cap   {object} is open from {from} to {to}; {cure}"));
        }
        if let more @ 1.. = chains.len().saturating_sub(LISTED) {
            let widest = chains.iter().rev().find_map(|(chain, _)| chain.gap);
            let cure = widest.map(|gap| format!("; --close-gaps {} closes all that can be closed", above(gap)));
            say(format_args!("no cap   {}{}", counted(more, "more chain"), cure.unwrap_or_default()));
        }
    }
}

/// A short number that is a little more than `gap`, so that it is enough when typed back in.
fn above(gap: f64) -> String {
    let step = 10_f64.powf(gap.log10().floor() - 2.0);
    console::rounded(if gap > 0.0 { (gap / step + 1.01).floor() * step } else { 0.0 }, gap)
}
