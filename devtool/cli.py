"""The commands of ./dev. Each is a function of the remaining arguments, in `COMMANDS`."""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path

from devtool import cmake
from devtool.install import bench_groups, install
from devtool.lint import lint
from devtool.packages import package_native, package_target
from devtool.paths import BUILD, DEPS, PYTHON, ROOT
from devtool.process import CORES, DevError, environment, run, say
from devtool.targets import TARGETS, Target, running_emulator
from gen.files import write_generated_files

# A subcommand of whittle that is a program of its own, and the package group that it needs.
_SIBLINGS = {"check": "check", "khronos": "tools", "sil": "sil"}
# The tests that spend their time in our own code, and not in a driver, a compiler or a prover.
_SANITIZED_TESTS = [
    "cli/test_batch.py",
    "cli/test_variants.py",
    "targets/test_same_bytes.py",
    "cli/test_link.py",
    "cli/test_options.py",
    "sil/test_files.py",
    "sil/test_text.py",
    "sil/test_verifier.py",
    "spirv",
]
# A sanitizer has constructors and cannot start under a cap on address space. The rules are proved
# without whittle, and outside programs cannot load a sanitized library.
_NEVER_SANITIZED = [
    "cli/test_options.py::test_the_program_has_no_constructor",
    "spirv/test_growth.py",
    "spirv/lowering/test_legalization.py::test_the_library_only_warns_of_what_stays_illegal",
    "spirv/lowering/test_legalization.py::test_unmodified_compilers_legalize_on_our_library",
    "spirv/prepared",
    "spirv/stages/test_between_stages.py::test_the_library_gives_the_programs_results",
    "spirv/test_limits.py",
    "spirv/simplify/test_rules.py",
]
# The program whose results every other build must repeat.
_REFERENCE = f"--reference={BUILD / 'bin' / 'whittle'}"


def run_whittle(arguments: list[str]) -> None:
    """run ARGS...          Build whittle and run it."""
    siblings = [name for name in _SIBLINGS if arguments[:1] == [name] or f"--{name}" in arguments]
    if any(word.startswith("--validate") or word.endswith(".spvasm") for word in arguments):
        siblings.append("khronos")
    install("compile", *(_SIBLINGS[name] for name in siblings))
    cmake.build("whittle", *(f"whittle-{name}" for name in siblings))
    program = BUILD / "bin" / "whittle"
    os.execve(program, [str(program), *arguments], environment())


def build(targets: list[str]) -> None:
    """build [TARGET...]    Build every program and library into build/bin and build/lib."""
    install("build")
    cmake.build(*targets)


def generate(arguments: list[str]) -> None:
    """generate             Write src/spirv/generated again, after a change to a table or a rule."""
    if arguments:
        raise DevError("generate takes no arguments")
    install("spirv-headers")
    write_generated_files(DEPS / "spirv-headers")


def package(arguments: list[str]) -> None:
    """package [--target T] Write this machine's packages and a wheel, or T's, into build/dist."""
    target, rest = _take_target(arguments)
    if target:
        install(target.name)
        package_target(target, rest)
    else:
        install("build", "wheel")
        package_native(rest)


def test(arguments: list[str]) -> None:
    """test [ARGS...]       Run every test, pytest with these arguments, or those of --target T."""
    target, arguments = _take_target(arguments)
    if target:
        _test_target(target, arguments)
        return
    install("test")
    cmake.build(unit_tests=True)
    if not arguments:
        run("ctest", "--test-dir", BUILD, "--parallel", str(CORES), "--output-on-failure")
    _pytest(arguments, {})


def _test_target(target: Target, arguments: list[str]) -> None:
    install("test", target.name, *target.test_groups)
    cmake.build(unit_tests=True)
    package_target(target, [])
    folders = ["targets", *(["cli"] if target.emulator else [])]
    tests = arguments or [str(ROOT / "test" / folder) for folder in folders]
    with running_emulator(target):
        _pytest([f"--target={target.name}", _REFERENCE, *tests], {})


def _take_target(arguments: list[str]) -> tuple[Target | None, list[str]]:
    parser = argparse.ArgumentParser(prog="dev", add_help=False, allow_abbrev=False)
    parser.add_argument("--target", choices=TARGETS)
    options, rest = parser.parse_known_args(arguments)
    return TARGETS.get(options.target), rest


def lint_sources(paths: list[str]) -> None:
    """lint [PATH...]       Run clang-format, clang-tidy, ruff and mypy."""
    install("lint")
    lint(paths)


def bench(arguments: list[str]) -> None:
    """bench [NAME ARGS...] Run bench/NAME.py, or every benchmark."""
    scripts = sorted((ROOT / "bench").glob("*.py"))
    known = [script.stem for script in scripts if b'"__main__"' in script.read_bytes()]
    if arguments and arguments[0] not in known:
        raise DevError(f"there is no benchmark '{arguments[0]}'; there are: {', '.join(known)}")
    names = arguments[:1] or known
    install(*(group for name in names for group in bench_groups(name)))
    cmake.build()
    failed = []
    for name in names:
        say(f"bench {name}")
        try:
            _run_script(ROOT / "bench" / f"{name}.py", *arguments[1:])
        except DevError:
            failed.append(name)
    if failed:
        raise DevError(f"these benchmarks failed: {', '.join(failed)}")


def fuzz(arguments: list[str]) -> None:
    """fuzz [TARGET...]     Fuzz the parsers and optimizers; see `./dev fuzz --help`."""
    install("sanitize")
    _run_script(ROOT / "fuzz" / "run.py", *arguments)


def sanitize(arguments: list[str]) -> None:
    """sanitize [ARGS...]   Run the core, SPIR-V and SIL tests, or these, under sanitizers."""
    install("sanitize")
    # Clang's results are compared with GCC's.
    cmake.build("whittle", unit_tests=True)
    unit_tests = ["core_test", "spirv_test", "support_test"]
    programs = ["whittle", "whittle-check", "whittle-sil", *unit_tests]
    folder = cmake.build(*programs, preset="sanitize", unit_tests=True)
    if not arguments:
        for name in unit_tests:
            run(folder / "bin" / name, "--gtest_brief=1")
    # A sanitizer's own exit status is 1, which a test could take for a proper refusal.
    settings = {"ASAN_OPTIONS": "abort_on_error=1", "UBSAN_OPTIONS": "abort_on_error=1"}
    tests = arguments or [str(ROOT / "test" / name) for name in _SANITIZED_TESTS]
    ignored = [f"--deselect=test/{name}" for name in _NEVER_SANITIZED]
    # The optimizer's output is the same as in `test`, which has already run it on a driver.
    options = ["--no-execution", _REFERENCE]
    _pytest([*tests, *ignored, *options], settings | {"WHITTLE_BUILD": str(folder)})


def _pytest(arguments: list[str], env: dict[str, str]) -> None:
    command = ["-m", "pytest", "--numprocesses", str(CORES), "--dist=loadgroup", *arguments]
    run(PYTHON, *command, cwd=None if arguments else ROOT, env=env)


def _run_script(script: Path, *arguments: str) -> None:
    run(PYTHON, script, *arguments, env={"PYTHONPATH": f"{ROOT}{os.pathsep}{ROOT / 'bench'}"})


COMMANDS: dict[str, Callable[[list[str]], None]] = {
    "run": run_whittle,
    "build": build,
    "generate": generate,
    "package": package,
    "test": test,
    "lint": lint_sources,
    "bench": bench,
    "fuzz": fuzz,
    "sanitize": sanitize,
}


def _usage() -> str:
    rows = "\n".join(f"  ./dev {command.__doc__}" for command in COMMANDS.values())
    return (
        f"Each command first installs what it needs.\n\n{rows}\n\nT is one of {', '.join(TARGETS)}."
    )


def main() -> None:
    name, *arguments = sys.argv[1:] or ["--help"]
    if name in ("-h", "--help", "help"):
        print(_usage())
        return
    if name not in COMMANDS:
        sys.exit(f"dev: there is no command '{name}'. {_usage()}")
    try:
        COMMANDS[name](arguments)
    except DevError as error:
        sys.exit(f"dev: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
