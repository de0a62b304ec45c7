use super::*;

#[test]
fn an_error_is_one_line_that_names_the_cause_and_writes_nothing() {
    let shell = Shell::new();
    shell.put("kept.obj", "old");
    shell.put("bad.obj", "v 0 0 0\nf 1 2 3\n");
    for (options, cause) in [
        ("gone.stl -o kept.obj", "gone.stl"),
        ("bad.obj --plane x>=0 -o kept.obj", "bad.obj: line 2: vertex 2 is out of range"),
        ("cube.obj -o kept.fbx", "kept.fbx: the name does not say which format"),
        ("cube.obj -o cube.obj", "cube.obj: it is an input"),
        ("cube.obj -o kept.obj --rest ./kept.obj", "two outputs"),
        ("cube.obj -o kept.obj --rest no/rest.obj", "folder does not exist"),
        ("cube.obj -o kept.obj --plane 0,0,0,1", "zero normal"),
        ("cube.obj -o kept.obj --plane 1,nan,0,1", "`nan` is not a finite number"),
        ("cube.obj -o kept.obj --plane 1,0,0,0,5", "needs 4 numbers"),
        ("cube.obj -o kept.obj --plane z", "in quotes"),
        ("cube.obj -o kept.obj --box 1,0,0,0,1,1", "--box: the box is inverted"),
        ("cube.obj -o kept.obj --obox 0,0,0,1,-1,1", "inverted"),
        ("cube.obj -o kept.obj --camera 0,5,0,0,0,0", "choose another up"),
        ("cube.obj -o kept.obj --fov 30", "--camera"),
        ("cube.obj -o kept.obj --scale 0", "above zero"),
        ("cube.obj -o kept.obj --plane x>=0 --cap-color red", "hex digits"),
        ("cube.obj -o kept.obj --plane x>=0 --cap-material oak", "oak"),
        ("cube.obj -o kept.obj --plane x>=0 --adapter abacus", "no adapter matches"),
        ("cube.obj", "--output"),
    ] {
        let output = shell.output(&format!("clip {options}"));
        let message = String::from_utf8(output.stderr).unwrap();
        assert_contains(&message, cause);
        assert!(matches!(output.status.code(), Some(1 | 2)) && message.lines().count() == 1, "{message}");
        assert_eq!((shell.text("kept.obj"), shell.file_count()), ("old".into(), 3), "{options}");
    }
}
