//! test/bindings/test_rust.py compiles a shader, and the program's results for it, into a folder.

use std::path::Path;
use whittle::Constant;

fn bytes(name: &str) -> Vec<u8> {
    let folder = std::env::var_os("WHITTLE_TEST_MODULES").expect("run this by ./dev test");
    std::fs::read(Path::new(&folder).join(name)).unwrap()
}

fn words(name: &str) -> Vec<u32> {
    whittle::words_from_bytes(&bytes(name)).unwrap()
}

#[test]
fn results_are_the_programs() {
    let input = words("input.spv");
    assert_eq!(
        whittle::optimize(&input, &[]).unwrap().words,
        words("default.spv")
    );
    let small = whittle::optimize(&input, &["-Os", "--strip-debug"]).unwrap();
    assert_eq!(small.to_bytes(), bytes("small.spv"));
    let constants = [
        Constant::new("COUNT", 3),
        Constant::new(4, 0.25),
        Constant::new("FLIP", true),
    ];
    let fixed = whittle::specialize(&input, &constants, &[]).unwrap();
    assert_eq!(fixed.words, words("specialized.spv"));
}

#[test]
fn threads_share_a_module() {
    let (input, wanted) = (words("input.spv"), words("default.spv"));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(whittle::optimize(&input, &[]).unwrap().words, wanted));
        }
    });
}

#[test]
fn faults_are_errors_that_name_their_cause() {
    let input = words("input.spv");
    let missing = [Constant::new("MISSING", 1)];
    for (error, cause) in [
        (whittle::optimize(&[], &[]).unwrap_err(), "empty"),
        (
            whittle::optimize(&input, &["--strip-debg"]).unwrap_err(),
            "--strip-debug",
        ),
        (
            whittle::optimize(&input, &["-O\0"]).unwrap_err(),
            "null character",
        ),
        (
            whittle::specialize(&input, &missing, &[]).unwrap_err(),
            "MISSING",
        ),
        (whittle::validate(&input[..50], &[]).unwrap_err(), "word"),
        (
            whittle::words_from_bytes(&[3, 2, 35]).unwrap_err(),
            "multiple of 4",
        ),
    ] {
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn warnings_come_with_the_result() {
    let valid = whittle::validate(&words("input.spv"), &["--target-env=vulkan1.3"]);
    assert_eq!(valid, Ok(vec![]));
    let newer = words("newer.spv");
    let output = whittle::optimize(&newer, &[]).unwrap();
    assert_eq!((output.words, output.warnings.len()), (newer, 1));
}

#[test]
fn the_crate_has_the_librarys_version() {
    assert_eq!(whittle::version(), env!("CARGO_PKG_VERSION"));
}
