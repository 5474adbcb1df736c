"""Damages one word of a module and judges how the optimizer takes it."""

import random
import subprocess
from pathlib import Path

from harness.modules import read_words
from harness.tools import invalidity

REFUSED, ACCEPTED = "refused", "accepted"
_ID_BOUND_WORD = 3


def damage(module: Path, output: Path, seed: int) -> None:
    generator = random.Random(seed)
    words = read_words(module)
    at = generator.randrange(len(words))
    # Near misses get past the first checks, and so reach the most code.
    choices = [
        generator.getrandbits(32),
        generator.choice([0, 1, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF]),
        words[at] ^ 1 << generator.randrange(32),
        words[at] + generator.choice([-2, -1, 1, 2]),
        words[at] + generator.choice([-1, 1]) * 0x10000,
        words[at] & 0xFFFF0000 | generator.randrange(400),
        generator.randrange(words[_ID_BOUND_WORD]),
        generator.choice(words[max(0, at - 40) : at + 40]),
    ]
    words[at] = generator.choice(choices) % 2**32
    output.write_bytes(words.tobytes())


def outcome(command: list[str | Path], module: Path, output: Path, judged: dict[bytes, str]) -> str:
    """REFUSED, ACCEPTED, or what the optimizer did wrong.

    `judged` remembers the verdicts on this module's outputs, as validating takes most of the time.
    """
    output.unlink(missing_ok=True)
    try:
        result = subprocess.run(
            [*command, module, "-o", output], capture_output=True, timeout=60, check=False
        )
    except subprocess.TimeoutExpired:
        return "hung"
    message = result.stderr.decode(errors="replace").strip()
    if result.returncode not in (0, 1) or "Sanitizer" in message or "internal error" in message:
        return f"crashed with status {result.returncode}: {message[:200]}"
    if result.returncode == 1:
        return REFUSED if message and not output.exists() else "refused badly"
    contents = output.read_bytes()
    if contents not in judged:
        problem = invalidity(output)
        is_ours = problem and not invalidity(module)
        judged[contents] = f"made a valid module invalid: {problem}" if is_ours else ACCEPTED
    return judged[contents]
