"""Runs each kernel of a SPIR-V module on made-up arguments, and prints a digest of what it leaves.

usage: python -m harness.opencl_runner MODULE

Prints `NAME DIGEST` for each kernel, or `NAME failed` if it crashes, hangs or writes nothing.
There is one work-group of 8 by 8 items.
"""

import hashlib
import multiprocessing
import random
import sys
from array import array
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import pyopencl as cl

from harness.modules import OP_ENTRY_POINT, OP_FUNCTION, instructions, read_words

_BOOL, _INT, _FLOAT, _VECTOR, _IMAGE, _ARRAY, _POINTER = 20, 21, 22, 23, 25, 28, 32
_FUNCTION_TYPE, _WORKGROUP = 33, 4
_SIDE = 8
_BUFFER_BYTES = 1 << 20
_MARGIN_BYTES = 1 << 16
_SECONDS = 60

# An opcode, and the operands after the result.
Types = dict[int, tuple[int, list[int]]]


def _signatures(module: Path) -> tuple[Types, dict[str, list[int]]]:
    """The module's types, and for each kernel those of its parameters."""
    words = read_words(module)
    types: Types = {}
    names, kernels = {}, {}
    for at, opcode in instructions(words):
        operands = words[at + 1 : at + (words[at] >> 16)]
        if opcode == OP_ENTRY_POINT:
            names[operands[1]] = operands[2:].tobytes().partition(b"\0")[0].decode()
        elif _BOOL <= opcode <= _FUNCTION_TYPE:
            types[operands[0]] = opcode, list(operands[1:])
        elif opcode == OP_FUNCTION and operands[1] in names:
            kernels[names[operands[1]]] = types[operands[3]][1][1:]
    return types, kernels


def _numbers(types: Types, id_: int, count: int, rng: random.Random) -> bytes:
    """Small numbers of the type's scalars, so that indices stay within their buffers."""
    while types[id_][0] in (_VECTOR, _ARRAY):
        id_ = types[id_][1][0]
    opcode, operands = types[id_]
    if opcode == _INT:
        letter = {8: "B", 16: "H", 32: "I", 64: "Q"}[operands[0]]
        return array(letter, rng.choices(range(1, _SIDE), k=count)).tobytes()
    letter = "d" if (opcode, operands) == (_FLOAT, [64]) else "f"
    return array(letter, [rng.random() for _ in range(count)]).tobytes()


def _argument(context: Any, types: Types, id_: int, rng: random.Random) -> Any:
    opcode, operands = types[id_]
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    if opcode == _IMAGE:
        texels = array("f", [rng.random() for _ in range(4 * _SIDE**2)])
        format_ = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
        return cl.create_image(context, flags, format_, shape=(_SIDE, _SIDE), hostbuf=texels)
    if opcode == _POINTER and operands[0] == _WORKGROUP:
        return cl.LocalMemory(1 << 16)
    if opcode == _POINTER:
        pattern = _numbers(types, operands[1], 1021, rng)
        whole = cl.Buffer(context, flags, hostbuf=pattern * (_BUFFER_BYTES // len(pattern)))
        # With sizes this small, a kernel that reads its neighbours also reads before the start.
        return whole.get_sub_region(_MARGIN_BYTES, whole.size - _MARGIN_BYTES)
    lanes = operands[1] if opcode == _VECTOR else 1
    return _numbers(types, id_, 4 if lanes == 3 else lanes, rng)


def _contents(queue: Any, argument: Any) -> bytearray:
    if isinstance(argument, cl.Image):
        data = bytearray(16 * _SIDE**2)
        cl.enqueue_copy(queue, data, argument, origin=(0, 0), region=(_SIDE, _SIDE))
    else:
        data = bytearray(argument.size)
        cl.enqueue_copy(queue, data, argument)
    return data


def _digest(queue: Any, kernel: Any, types: Types, parameters: list[int]) -> str:
    digest, has_written = hashlib.sha256(), False
    for round_ in range(4):
        rng = random.Random(round_)
        arguments = [_argument(queue.context, types, id_, rng) for id_ in parameters]
        memories = [it for it in arguments if isinstance(it, cl.MemoryObjectHolder)]
        before = [_contents(queue, memory) for memory in memories]
        kernel(queue, (_SIDE, _SIDE), (_SIDE, _SIDE), *arguments)
        after = [_contents(queue, memory) for memory in memories]
        has_written |= after != before
        digest.update(b"".join(after))
    return digest.hexdigest() if has_written else "failed"


def _run(module: Path, names: list[str], results: Connection) -> None:
    types, kernels = _signatures(module)
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    program = cl.Program(queue.context, module.read_bytes()).build()
    for name in names:
        results.send(_digest(queue, cl.Kernel(program, name), types, kernels[name]))


def main() -> None:
    module = Path(sys.argv[1])
    names = list(_signatures(module)[1])
    # Arguments that a kernel does not expect can end the process. Another then takes the rest.
    while names:
        receiver, sender = multiprocessing.Pipe(duplex=False)
        process = multiprocessing.Process(target=_run, args=(module, names, sender))
        process.start()
        sender.close()
        with suppress(EOFError):
            while names and receiver.poll(_SECONDS):
                print(names[0], receiver.recv())
                del names[0]
        process.kill()
        if names:
            print(names.pop(0), "failed")
        sys.stdout.flush()


if __name__ == "__main__":
    main()
