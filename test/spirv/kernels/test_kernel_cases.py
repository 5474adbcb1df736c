"""Cases about OpenCL kernels. Vulkan cannot run these; test_kernel_paths.py runs others."""

from pathlib import Path

import pytest
from spirv_cases import Case, read_cases

CASES = [
    pytest.param(case, id=f"{path.stem}/{case.name}")
    for path in sorted(Path(__file__).parent.glob("*.cases"))
    for case in read_cases(path)
]


@pytest.mark.parametrize("case", CASES)
def test_kernel(case, whittle, tool, tmp_path):
    case = Case(case.name, case.text + "; ENV: spv1.3\n")
    module = case.build(tool, tmp_path)
    assert not (problems := case.unmet(whittle, tool, module, "--verify-each")), "\n".join(problems)
