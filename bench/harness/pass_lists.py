"""The passes that other projects ask for, in their order."""

_DCE = "--eliminate-dead-code-aggressive"
_BRANCHES = "--eliminate-dead-branches"
_SIMPLIFY = "--simplify-instructions"
_IDS = "--canonicalize-ids"
_START = f"--wrap-opkill {_BRANCHES} --merge-return --inline-entry-points-exhaustive"
_LOCALS = f"--eliminate-local-single-block --eliminate-local-single-store {_DCE}"
_PARTS = f"--scalar-replacement --convert-local-access-chains {_LOCALS}"
_END = f"""--vector-dce --eliminate-dead-inserts {_BRANCHES} {_SIMPLIFY} --if-conversion
    --copy-propagate-arrays --reduce-load-size {_DCE} --merge-blocks --redundancy-elimination
    {_BRANCHES} --merge-blocks {_SIMPLIFY}"""

_SLANG_DEFAULT = f"""{_START} --eliminate-dead-functions {_DCE} --private-to-local
    --scalar-replacement=100 --ccp {_SIMPLIFY} --convert-local-access-chains
    --eliminate-local-single-block {_DCE} --vector-dce"""
_SLANG_HIGH = f"""{_START} --eliminate-dead-functions {_DCE} --private-to-local {_LOCALS} {_PARTS}
    --compact-ids --eliminate-local-multi-store {_DCE} --ccp {_DCE} --loop-unroll {_BRANCHES}
    --redundancy-elimination --combine-access-chains {_SIMPLIFY} {_PARTS} --ssa-rewrite {_DCE}
    {_END} --compact-ids"""
_FILAMENT_SPEED = f"""{_START} {_DCE} --private-to-local {_LOCALS} {_PARTS}
    --eliminate-local-multi-store {_DCE} --ccp {_DCE} --redundancy-elimination
    --combine-access-chains {_SIMPLIFY} {_END}"""
_FILAMENT_HALVES = f"--convert-relaxed-to-half {_SIMPLIFY} --redundancy-elimination {_DCE}"
_FILAMENT_SIZE = f"""--wrap-opkill {_BRANCHES} --inline-entry-points-exhaustive
    --eliminate-dead-functions --private-to-local --scalar-replacement=0
    --eliminate-local-multi-store --ccp --loop-unroll {_BRANCHES} --scalar-replacement=0
    --eliminate-local-single-store --if-conversion {_DCE} {_BRANCHES} --merge-blocks
    --convert-local-access-chains --eliminate-local-single-block {_DCE} --copy-propagate-arrays
    --vector-dce --eliminate-dead-inserts --eliminate-local-single-store --merge-blocks
    --eliminate-local-multi-store --redundancy-elimination {_DCE} --cfg-cleanup"""

PASS_LISTS = {
    "slang-default": _SLANG_DEFAULT.split(),
    "slang-high": _SLANG_HIGH.split(),
    "filament-metal": f"{_FILAMENT_SPEED} {_FILAMENT_HALVES} {_IDS}".split(),
    "filament-vulkan": [
        flag
        for flag in f"{_FILAMENT_SPEED} {_IDS}".split()
        if flag not in ("--merge-return", _SIMPLIFY)
    ],
    "filament-size": f"{_FILAMENT_SIZE} {_IDS}".split(),
}
