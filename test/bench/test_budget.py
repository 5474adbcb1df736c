"""The arithmetic of the speed guard. `.ci/run` runs the guard itself, on the release build."""

from spirv_budget import instructions_in, over_budget

PROFILE = """\
events: Ir
summary: 1127

fn=whittle::api::run()
0 100
cfn=__memcpy_avx_unaligned_erms
calls=2 0
0 1000
cfn=_int_malloc
calls=1 0
0 20
0 7

fn=__memcpy_avx_unaligned_erms
0 1000

fn=_int_malloc
0 20

totals: 1127
"""


def test_each_instruction_counts_once_unless_the_processor_decides_it():
    assert instructions_in(PROFILE.splitlines()) == 127


def test_only_a_count_beyond_the_margin_is_over_budget():
    counts = {"faster": 500, "within": 1019, "beyond": 1021}
    assert over_budget(counts, dict.fromkeys(counts, 1000)) == ["beyond"]
