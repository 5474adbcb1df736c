"""A library and a program each have a copy of some code, and the loader picks the program's."""

import subprocess

import pytest

INLINE_TABLE = """
struct Op {
  int (*run)(int, int);
  static int add(int a, int b) { return a + b; }
  static int mul(int a, int b) { return a * b; }
};
inline constexpr Op kOps[] = {{Op::add}, {Op::mul}};
"""

# Both link the same static library.
LINKED_TWICE = """
static int add(int a, int b) { return a + b; }
static int mul(int a, int b) { return a * b; }
using Run = int (*)(int, int);
extern const Run kRuns[2] = {add, mul};
static const Run kOwn[2] = {add, mul};
[[gnu::noinline]] Run pick(int i) { return i ? mul : add; }
[[gnu::noinline]] const Run* row(int i) { return &kOwn[i & 1]; }
"""

# Without this call between them, LLVM would fold the load from the table into a comparison.
CALL = "[[gnu::noinline]] static int call(int (*const* f)(int, int)) { return (*f)(3, 4); }\n"

MAIN = """
#include <stdio.h>
int calculate(int);
int main(int argc, char**) {
  printf("%d %d", calculate(0), calculate(1));
  return argc > 1 ? copy_of_calculate(argc) : 0;
}
"""


@pytest.mark.parametrize(
    ("shared", "expression"),
    [
        (INLINE_TABLE, "call(&kOps[i].run)"),
        (LINKED_TWICE, "call(&kRuns[i])"),
        (LINKED_TWICE, "pick(i)(3, 4)"),
        (LINKED_TWICE, "call(row(i))"),
    ],
    ids=["inline-table", "exported-table", "result", "row-of-a-local-table"],
)
def test_the_other_copy_behaves_as_without_the_plugin(llvm, plugin, tmp_path, shared, expression):
    function = f"calculate(int i) {{ return {expression}; }}\n"
    (tmp_path / "lib.cpp").write_text(f"{shared}{CALL}int {function}")
    (tmp_path / "main.cpp").write_text(f"{shared}{CALL}int copy_of_{function}{MAIN}")
    flags = ["-std=c++17", "-fvisibility-inlines-hidden"]
    library = ["-O2", f"-fpass-plugin={plugin}", "-fPIC", "-shared", "lib.cpp", "-o", "libops.so"]
    llvm("clang", *flags, *library, cwd=tmp_path)
    llvm("clang", *flags, "main.cpp", tmp_path / "libops.so", cwd=tmp_path)
    assert subprocess.check_output([tmp_path / "a.out"], text=True) == "7 12"


def test_a_table_may_hold_the_programs_plt_entries(llvm, plugin, tmp_path):
    (tmp_path / "lib.c").write_text("""
        int add(int a, int b) { return a + b; }
        int mul(int a, int b) { return a * b; }
        static int (*current)(int, int) = add;
        void choose_mul(void) { current = mul; }
        int calculate(void) { return current(3, 4); }
    """)
    (tmp_path / "main.c").write_text("""
        #include <stdio.h>
        int add(int, int), calculate(void);
        void choose_mul(void);
        int main(void) {
          int (*volatile taken)(int, int) = add;
          printf("%d", calculate());
          choose_mul();
          printf(" %d", calculate());
        }
    """)
    flags = ["-O2", f"-fpass-plugin={plugin}", "-fPIC", "-fno-semantic-interposition"]
    llvm("clang", *flags, "-shared", "lib.c", "-o", "libops.so", cwd=tmp_path)
    llvm("clang", "-fno-pic", "-no-pie", "main.c", tmp_path / "libops.so", cwd=tmp_path)
    assert subprocess.check_output([tmp_path / "a.out"], text=True) == "7 12"
