//! The `meshclip` program, run as a user runs it.
#![cfg(feature = "cli")]

mod bench;
mod clip;
mod errors;
mod photo;
mod region;
mod slice;

use std::fs;
use std::process::{Command, Output};

use meshclip::Mesh;
use meshclip::scene::Scene;
use serde_json::{Value, json};

/// A working folder, which starts with `cube.obj`, from -1 to 1.
struct Shell(tempfile::TempDir);

impl Shell {
    fn new() -> Self {
        let shell = Self(tempfile::tempdir().unwrap());
        shell.save("cube.obj", &Scene::from_mesh("cube", Mesh::cube(2.0)));
        shell
    }

    fn save(&self, name: &str, scene: &Scene) {
        meshclip::io::write(scene, self.0.path().join(name)).unwrap();
    }

    fn put(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn file_count(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }

    fn output(&self, line: &str) -> Output {
        Command::new(env!("CARGO_BIN_EXE_meshclip")).args(line.split(' ')).current_dir(&self.0).output().unwrap()
    }

    /// Standard output and standard error of a command that succeeds.
    #[track_caller]
    fn run(&self, line: &str) -> [String; 2] {
        let output = self.output(line);
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(output.status.success(), "{line}: {stderr}");
        [stdout, stderr]
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))[0]).unwrap()
    }

    #[track_caller]
    fn assert_solid(&self, name: &str, volume: f64) {
        let found = self.json(&format!("info {name}"))["volume"].as_f64().expect("it is closed");
        assert!((found - volume).abs() <= 1e-5 * volume, "{name} has volume {found}, not {volume}");
    }
}

#[track_caller]
fn assert_contains(text: &str, words: &str) {
    assert!(text.contains(words), "no {words:?} in:\n{text}");
}

#[test]
fn info_measures_a_model() {
    let shell = Shell::new();
    let info = shell.json("info cube.obj");
    let found = ["vertices", "triangles", "closed", "area", "volume"].map(|field| &info[field]);
    assert_eq!(json!(found), json!([8, 12, true, 24.0, 8.0]));
    assert_eq!(info["bounds"], json!({ "min": [-1.0, -1.0, -1.0], "max": [1.0, 1.0, 1.0] }));
    assert_contains(&shell.run("info cube.obj")[0], "-1,-1,-1 to 1,1,1");

    shell.put("open.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.1 0.1\ng \u{1b}[2Jleaf\nf 1/1 2/1 3/1\n");
    let info = shell.json("info open.obj");
    assert_eq!(json!([info["closed"], info["volume"], info["attributes"]]), json!([false, null, ["uv0"]]));
    assert!(!shell.run("info open.obj")[0].contains('\u{1b}'));
}

#[test]
fn adapters_marks_the_one_that_a_cut_uses() {
    let shell = Shell::new();
    let adapters = shell.json("adapters");
    let chosen: Vec<_> = adapters.as_array().unwrap().iter().filter(|adapter| adapter["chosen"] == true).collect();
    assert_eq!(chosen.len(), 1);
    assert_eq!(shell.json("clip cube.obj --plane x>=0 -o a.stl")["adapter"], chosen[0]["name"]);
}

#[test]
fn the_demo_writes_closed_parts_that_add_up() {
    let shell = Shell::new();
    assert_contains(&shell.run("demo")[1], "Both parts are closed");
    let volume = |name| shell.json(&format!("info meshclip-demo/{name}.glb"))["volume"].as_f64().unwrap();
    shell.assert_solid("meshclip-demo/whole.glb", volume("inside") + volume("outside"));
}

#[test]
fn every_command_has_an_example_and_completions() {
    let shell = Shell::new();
    let ([help, _], [script, _]) = (shell.run("--help"), shell.run("completions bash"));
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help").collect();
    assert!(commands.len() >= 5, "{help}");
    for command in commands {
        let [help, _] = shell.run(&format!("{command} --help"));
        assert_contains(help.split_once("Example").expect(command).1, &format!("meshclip {command}"));
        assert_contains(&script, command);
    }
}
