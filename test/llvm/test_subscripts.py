"""What C promises of subscripts holds through clang's pipelines, and only under its rules."""

import subprocess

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


def test_subscripts_spare_earlier_fields_only_under_strict_aliasing(link, tmp_path):
    (tmp_path / "library.c").write_text(STATE + LIBRARY)
    (tmp_path / "main.c").write_text(STATE + MAIN)
    lax = link("-fno-strict-aliasing", "library.c", "main.c", status=1)
    assert "should_be_gone" in lax.stderr
    link("library.c", "main.c")
    assert subprocess.run([tmp_path / "a.out"], check=False).returncode == 3


def test_the_link_removes_the_marks(llvm, opt, plugin):
    flags = ["-O2", "-flto", f"-fpass-plugin={plugin}", "-S", "-xc", "-", "-o-"]
    marked = llvm("clang", *flags, input=STATE + LIBRARY).stdout
    assert "call ptr @llvm.strip.invariant.group" in marked
    assert "call ptr @llvm.strip.invariant.group" not in opt("lto<O2>", input=marked).stdout
