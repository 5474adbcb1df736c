"""Runs the modules of random_control_flow.py and random_graphs.py, before or after optimization.

Mesa refuses or miscompiles most of those shaders as they are written, so no driver can judge.
"""

import operator

_BINARY = {
    "OpIAdd": operator.add,
    "OpISub": operator.sub,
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
        # For each function its parameters, and then its blocks' labels.
        self.functions = {}
        block, function = [], []
        for words in map(str.split, disassembly.splitlines()):
            result, op, operands = (
                (words[0], words[2], words[4:]) if "=" in words else (None, words[0], words[1:])
            )
            if op == "OpEntryPoint":
                self.entry = operands[1]
            elif op == "OpFunction":
                function = self.functions[result] = []
            elif op == "OpFunctionParameter":
                function.append(result)
            elif op == "OpLabel":
                block = self.blocks[result] = []
                function.append(result)
            elif op == "OpConstant" or op in _CONSTANTS:
                self.globals[result] = int(operands[0]) if operands else _CONSTANTS[op]
            elif op == "OpVariable":
                self.globals[result] = result if operands[0] == "Function" else operands[0]
            elif op != "OpFunctionEnd":
                block.append((result, op, operands))

    def result(self, invocation):
        """The word that one invocation of a shader stores."""
        memory = {"Input": invocation}
        self._call(self.entry, [], memory)
        return memory["StorageBuffer"]

    def kernel_result(self, argument):
        """The word that a kernel stores through its first argument, given its second."""
        memory = {}
        self._call(self.entry, ["CrossWorkgroup", argument], memory)
        return memory["CrossWorkgroup"]

    def _call(self, function, arguments, memory):
        values = self.globals | dict(zip(self.functions[function], arguments, strict=False))
        previous, label = None, self.functions[function][len(arguments)]
        while label:
            values |= {
                result: values[operands[operands.index(previous) - 1]]
                for result, op, operands in self.blocks[label]
                if op == "OpPhi"
            }
            *code, (_, branch, targets) = self.blocks[label]
            for result, op, operands in code:
                if op == "OpFunctionCall":
                    passed = [values[id] for id in operands[1:]]
                    values[result] = self._call(operands[0], passed, memory)
                elif op not in ("OpPhi", "OpSelectionMerge", "OpLoopMerge"):
                    values[result] = self._evaluate(op, [values[id] for id in operands], memory)
            previous, label = label, self._target(branch, targets, values)
        return values[targets[0]] if targets else None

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
        assert branch in ("OpReturn", "OpReturnValue")
        return None
