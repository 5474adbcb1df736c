"""The two outside corpora of real shaders, unpacked on first use."""

import argparse
import hashlib
import struct
import tarfile
from collections.abc import Callable, Iterator
from pathlib import Path

from devtool.install import install
from devtool.paths import DEPS, ROOT
from harness.modules import (
    HEADER_WORDS,
    OP_FUNCTION,
    OP_FUNCTION_END,
    OP_LINE,
    OP_NAME,
    OP_NO_LINE,
)

NAMES = ["samples", "llama"]

_MAGIC = struct.pack("<I", 0x07230203)
_OP_CAPABILITY = struct.pack("<HH", 17, 2)


def add_shared_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--shared",
        type=Path,
        default=ROOT.parent / "shared",
        help="the folder that holds corpus/samples.tar.xz (default: ../shared)",
    )


def add_options(parser: argparse.ArgumentParser) -> None:
    add_shared_option(parser)
    parser.add_argument("--corpus", choices=NAMES, help="only this corpus")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth module")


def selected(options: argparse.Namespace) -> dict[str, list[Path]]:
    """The modules of each corpus that the options ask for and that is to be had."""
    corpora = {}
    for name in [options.corpus] if options.corpus else NAMES:
        modules = samples(options.shared) if name == "samples" else llama()
        if modules:
            corpora[name] = modules[:: options.every]
    return corpora


def samples(shared: Path) -> list[Path]:
    """Sascha Willems's Vulkan samples (MIT licence), compiled by glslang, DXC and Slang."""
    archive = shared / "corpus" / "samples.tar.xz"
    if not archive.exists():
        print(f"The samples corpus is left out: there is no {archive} (see --shared)")
        return []

    def members() -> Iterator[tuple[str, bytes]]:
        with tarfile.open(archive) as tar:
            for member in tar:
                if member.name.endswith(".spv") and (file := tar.extractfile(member)):
                    yield Path(member.name).name, file.read()

    return _unpacked("samples", members)


def llama() -> list[Path]:
    """The unoptimized compute shaders in llama.cpp's Vulkan library (MIT licence)."""

    def carved() -> Iterator[tuple[str, bytes]]:
        install("llama")
        library = DEPS / "llama" / "lib" / "libggml-vulkan.so"
        for module in _embedded_modules(library.read_bytes()):
            yield f"{hashlib.sha1(module).hexdigest()[:12]}.spv", module

    return _unpacked("llama", carved)


def _unpacked(name: str, files: Callable[[], Iterator[tuple[str, bytes]]]) -> list[Path]:
    folder = DEPS / "corpus" / name
    if not folder.exists():
        partial = folder.with_suffix(".partial")
        partial.mkdir(parents=True, exist_ok=True)
        for file_name, contents in files():
            (partial / file_name).write_bytes(contents)
        partial.rename(folder)
    return sorted(folder.glob("*.spv"))


def _embedded_modules(data: bytes) -> Iterator[bytes]:
    """Those that still carry names: a stripped module has usually been optimized already."""
    start = data.find(_MAGIC)
    while start >= 0:
        end, named = _extent(data, start)
        if end and named:
            yield data[start:end]
        start = data.find(_MAGIC, end or start + len(_MAGIC))


def _extent(data: bytes, start: int) -> tuple[int, bool]:
    """Where the last function of the module at `start` ends, and whether it has names."""
    at, end, named = start + 4 * HEADER_WORDS, 0, False
    if not data.startswith(_OP_CAPABILITY, at):
        return 0, False
    while at + 4 <= len(data):
        opcode, length = struct.unpack_from("<HH", data, at)
        if length == 0 or (at == end and opcode not in (OP_FUNCTION, OP_LINE, OP_NO_LINE)):
            break
        at += 4 * length
        named |= opcode == OP_NAME
        if opcode == OP_FUNCTION_END:
            end = at
    return end, named
