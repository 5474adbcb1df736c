"""Kernels may nest deeper than shaders, and no depth makes one fail."""

import pytest
from spirv_cases import Case

from harness.modules import code_size

_TEST = "%c{n} = OpIEqual %bool %u %u1\n"


def early_returns(count):
    return "".join(
        _TEST.format(n=n) + f"OpBranchConditional %c{n} %out{n} %on{n}\n"
        f"%out{n} = OpLabel\nOpReturn\n%on{n} = OpLabel\n"
        for n in range(count)
    )


def nested_ifs(count):
    opened = (
        _TEST.format(n=n) + f"OpBranchConditional %c{n} %in{n} %end{n}\n%in{n} = OpLabel\n"
        for n in range(count)
    )
    closed = (f"OpBranch %end{n}\n%end{n} = OpLabel\nOpStore %at_u %u\n" for n in range(count))
    return "".join([*opened, *reversed(list(closed))])


@pytest.mark.parametrize(
    ("shape", "count", "is_optimized"),
    [(early_returns, 17_000, True), (nested_ifs, 2_000, True), (nested_ifs, 17_000, False)],
)
def test_only_what_nests_past_the_limit_is_copied_through(
    shape, count, is_optimized, whittle, tool, tmp_path
):
    module = Case("large.kernel.spvasm", "; ENV: spv1.3\n" + shape(count)).compile(tool, tmp_path)
    done = whittle("-O", module, "-o", tmp_path / "out.spv")
    assert done.returncode == 0, done.stderr
    assert (code_size(tmp_path / "out.spv") < code_size(module)) == is_optimized
