//! The `meshclip` program.

fn main() {}
