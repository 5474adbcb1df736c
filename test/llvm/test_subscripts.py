"""What C promises of subscripts holds through clang's pipelines, and only under its rules."""

import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
STATE = "struct State { int level; int gap; int node; unsigned char depth[64]; int heap[64]; };"
LIBRARY = """
    void should_be_gone(void);
    __attribute__((noinline)) int step(struct State *s) {
      s->depth[s->node] = s->depth[s->node - 1] + 1;
      s->heap[--s->node] = s->level;
      if (s->level == 2) should_be_gone();
      return s->level;
    }
"""
MAIN = """
    int step(struct State *);
    int main(int count, char **words) {
      struct State s = {.level = count > 1 ? 1 : 3, .node = count};
      return step(&s);
    }
"""


@pytest.fixture
def link(llvm, tool, plugin, tmp_path):
    """link(...) builds a.out under full LTO with the plug-in."""

    def run_link(*arguments, **options):
        flags = ["-O2", "-flto", f"--ld-path={tool('ld.lld-22')}", f"-fpass-plugin={plugin}"]
        flags.append(f"-Wl,--load-pass-plugin={plugin}")
        return llvm("clang", *flags, *arguments, cwd=tmp_path, **options)

    return run_link


def test_subscripts_spare_earlier_fields_only_under_strict_aliasing(link, tmp_path):
    (tmp_path / "library.c").write_text(STATE + LIBRARY)
    (tmp_path / "main.c").write_text(STATE + MAIN)
    lax = link("-fno-strict-aliasing", "library.c", "main.c", status=1)
    assert "should_be_gone" in lax.stderr
    link("library.c", "main.c")
    assert subprocess.run([tmp_path / "a.out"], check=False).returncode == 3


def test_simplified_byte_arithmetic_is_not_taken_for_a_subscript(link, tmp_path):
    link(PROGRAMS / "hazard_leaving_an_array.c")
    assert subprocess.run([tmp_path / "a.out"], check=False).returncode == 31
