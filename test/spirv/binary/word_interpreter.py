"""Runs the shaders of random_control_flow.py, before or after optimization.

Mesa refuses or miscompiles most of them as they are written, so a driver cannot be the judge.
"""

import operator

_BINARY = {
    "OpIAdd": operator.add,
    "OpIMul": operator.mul,
    "OpBitwiseXor": operator.xor,
    "OpShiftRightLogical": operator.rshift,
    "OpIEqual": operator.eq,
    "OpINotEqual": operator.ne,
    "OpULessThan": operator.lt,
    "OpUGreaterThanEqual": operator.ge,
    "OpLogicalAnd": operator.and_,
    "OpLogicalOr": operator.or_,
}
_CONSTANTS = {"OpConstantTrue": 1, "OpConstantFalse": 0, "OpUndef": 0xDEAD}


class Interpreter:
    def __init__(self, disassembly):
        """Takes the text of `spirv-dis --raw-id --no-header`."""
        self.blocks, self.globals, self.entry = {}, {}, None
        block = []
        for words in map(str.split, disassembly.splitlines()):
            result, op, operands = (
                (words[0], words[2], words[4:]) if "=" in words else (None, words[0], words[1:])
            )
            if op == "OpLabel":
                block = self.blocks[result] = []
                self.entry = self.entry or result
            elif op in ("OpConstant", "OpSpecConstant") or op in _CONSTANTS:
                self.globals[result] = int(operands[0]) if operands else _CONSTANTS[op]
            elif op == "OpVariable":
                self.globals[result] = result if operands[0] == "Function" else operands[0]
            elif op != "OpFunctionEnd":
                block.append((result, op, operands))

    def result(self, invocation):
        """The word that one invocation stores."""
        values, memory = dict(self.globals), {"Input": invocation}
        previous, label = None, self.entry
        while label:
            values |= {
                result: values[operands[operands.index(previous) - 1]]
                for result, op, operands in self.blocks[label]
                if op == "OpPhi"
            }
            *code, (_, branch, targets) = self.blocks[label]
            for result, op, operands in code:
                if op not in ("OpPhi", "OpSelectionMerge", "OpLoopMerge"):
                    values[result] = self._evaluate(op, [values[id] for id in operands], memory)
            previous, label = label, self._target(branch, targets, values)
        return memory["StorageBuffer"]

    @staticmethod
    def _evaluate(op, arguments, memory):
        match op:
            case "OpStore":
                memory[arguments[0]] = arguments[1]
                return None
            case "OpLoad":
                return memory.get(arguments[0], _CONSTANTS["OpUndef"])
            case "OpAccessChain" | "OpCopyObject":
                return arguments[0]
            case "OpLogicalNot":
                return not arguments[0]
            case "OpSelect":
                return arguments[1 if arguments[0] else 2]
        return _BINARY[op](*arguments) & 0xFFFFFFFF

    @staticmethod
    def _target(branch, operands, values):
        match branch:
            case "OpBranch":
                return operands[0]
            case "OpBranchConditional":
                return operands[1 if values[operands[0]] else 2]
            case "OpSwitch":
                cases = dict(zip(map(int, operands[2::2]), operands[3::2], strict=True))
                return cases.get(values[operands[0]], operands[1])
        assert branch == "OpReturn"
        return None
