use super::*;

#[test]
fn each_kind_of_region_keeps_its_volume() {
    let shell = Shell::new();
    for (region, volume) in [
        ("--plane -1,0,0,-0.5", 2.0),
        ("--plane z<=0.5 --plane X>=75%", 1.5),
        ("--box -0.5,-2,25%,0.5,2,100%", 3.0),
        ("--obox 1,1,0,0.5,0.5,0.5,0,0,45", 0.25),
        // About X first: the long side goes from Y to Z, where the turn about Y then lays it along X.
        ("--obox 1,0,0,0.25,1.5,0.5,90,90,0", 0.75),
        ("--camera 0,0,0,0,0,-1 --fov 90 --aspect 1:2 --near 0.5", 7.0 / 12.0),
        ("--camera -0.5,0,0,1,0,0 --up 0,0,1 --fov 90 --aspect 1 --far 0.5 --plane y>=0", 1.0 / 12.0),
    ] {
        shell.run(&format!("clip cube.obj {region} -o in.ply --rest out.ply"));
        shell.assert_solid("in.ply", volume);
        shell.assert_solid("out.ply", 8.0 - volume);
    }
}

#[test]
fn scale_and_rotation_come_after_the_cut() {
    let shell = Shell::new();
    shell.run("clip cube.obj --plane y>=0.5 --scale 10 --rotate 90,0,0 -o a.stl");
    assert_eq!(shell.json("info a.stl")["bounds"], json!({ "min": [-10.0, -10.0, 5.0], "max": [10.0, 10.0, 10.0] }));
}
