//! Builds whittle's static library with CMake, or takes the one in WHITTLE_LIB_DIR.

use std::collections::hash_map::DefaultHasher;
use std::env;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

fn main() {
    println!("cargo:rerun-if-env-changed=WHITTLE_LIB_DIR");
    let target = variable("TARGET");
    let folder = env::var_os("WHITTLE_LIB_DIR").map_or_else(|| build(&target), PathBuf::from);
    println!("cargo:rustc-link-search=native={}", folder.display());
    println!("cargo:rustc-link-lib=static=whittle");
    if target.contains("android") {
        println!("cargo:rustc-link-lib=c++_shared");
    } else if target.contains("apple") || target.contains("freebsd") {
        println!("cargo:rustc-link-lib=c++");
    } else if !target.contains("msvc") {
        println!("cargo:rustc-link-lib=stdc++");
    }
}

/// Returns the folder that holds the library.
fn build(target: &str) -> PathBuf {
    let source = Path::new(&variable("CARGO_MANIFEST_DIR")).join("../..");
    for name in ["CMakeLists.txt", "cmake", "include", "src"] {
        println!("cargo:rerun-if-changed={}", source.join(name).display());
    }
    println!("cargo:rerun-if-env-changed=CMAKE_TOOLCHAIN_FILE");
    let toolchain = env::var_os("CMAKE_TOOLCHAIN_FILE");
    assert!(
        target == variable("HOST") || toolchain.is_some(),
        "to build whittle for {target}, set CMAKE_TOOLCHAIN_FILE or WHITTLE_LIB_DIR"
    );

    // CMake keeps a folder's first toolchain, so each gets a folder of its own.
    let mut hasher = DefaultHasher::new();
    toolchain.hash(&mut hasher);
    let binary = Path::new(&variable("OUT_DIR")).join(format!("{:x}", hasher.finish() as u32));

    let mut configure = Command::new("cmake");
    configure.arg("-S").arg(&source).arg("-B").arg(&binary);
    configure.args(["-DCMAKE_BUILD_TYPE=Release", "-DWHITTLE_EXTRAS=OFF"]);
    let features = env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();
    if target.contains("msvc") && features.contains("crt-static") {
        configure.arg("-DCMAKE_MSVC_RUNTIME_LIBRARY=MultiThreaded");
    }
    // On Windows, CMake would choose Visual Studio, whose C++ library this target cannot link.
    if cfg!(windows) && target.contains("gnu") && env::var_os("CMAKE_GENERATOR").is_none() {
        configure.arg("-GMinGW Makefiles");
    }
    run(&mut configure);
    run(Command::new("cmake")
        .arg("--build")
        .arg(&binary)
        .args(["--config", "Release", "--target", "whittle_static"])
        .args(["--parallel", &variable("NUM_JOBS")]));

    // Visual Studio and Xcode add a folder for the configuration.
    let folder = binary.join("lib");
    Some(folder.join("Release"))
        .filter(|nested| nested.exists())
        .unwrap_or(folder)
}

fn run(command: &mut Command) {
    let status = command
        .status()
        .unwrap_or_else(|error| panic!("whittle needs CMake, which cannot be run: {error}"));
    assert!(status.success(), "{command:?} failed");
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|error| panic!("Cargo's {name}: {error}"))
}
