"""Reads the pieces of C from which programs are made.

    === name kind-of-field
    definitions
    ---
    statements
    ---
    statements for the end of the scenario

`@name` is a name that belongs to one use of the snippet. These are filled in too:

    $S, $Inner           the scenario's struct, and the one that is nested in it
    $a, $b               pointers to two objects of type $S
    $f, $T, $i           a field, its type, and its index if it lies in an array
    $v, $w, $byte        two new values for that field, and a new number below 128
    $check(x)            compares x, of type $T, with constants, and notes the results
    $look(p)             checks the fields of *p
    $fill(p)             gives every field of *p a first value; so does $initializer
    $allocate, $release  an allocator of allocators.txt; $cleared is one that gives zeroes
    $route(p)            p, perhaps by a detour of routes.txt
    $helper              `static`, perhaps with an attribute on inlining
    $many(text)          the text up to 40 times, in which $k counts from 1
"""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Snippet:
    name: str
    kind: str
    definitions: str
    statements: str = ""
    ending: str = ""


def _read(file: str) -> list[Snippet]:
    text = re.sub(r"^# .*\n", "", (Path(__file__).parent / file).read_text(), flags=re.M)
    snippets = []
    for entry in text.split("=== ")[1:]:
        heading, _, body = entry.partition("\n")
        name, _, kind = heading.partition(" ")
        snippets.append(Snippet(name, kind, *(part.strip() for part in body.split("---\n"))))
    return snippets


ALLOCATORS = _read("allocators.txt")
OBJECTS = _read("objects.txt")
ROUTES = _read("routes.txt")
HAZARDS = _read("hazards.txt")
