"""Runs the disassembly of a shader from harness.assembly, or of what the optimizer makes of it.

Lavapipe refuses an if with joins, and random buffers would seldom take a shape's branches. It knows
only unsigned words and booleans, and raises at any other instruction.
"""

import operator

_MASK = 2**32 - 1
_OPERATIONS = {
    "OpIAdd": lambda a, b: (a + b) & _MASK,
    "OpIMul": lambda a, b: (a * b) & _MASK,
    "OpIEqual": operator.eq,
    "OpINotEqual": operator.ne,
    "OpULessThan": operator.lt,
    "OpUGreaterThanEqual": operator.ge,
    "OpLogicalAnd": lambda a, b: a and b,
    "OpLogicalOr": lambda a, b: a or b,
    "OpLogicalNot": operator.not_,
}
_CONSTANTS = {"OpConstantTrue": True, "OpConstantFalse": False, "OpUndef": None}


class Interpreter:
    """A pointer is a tuple of a variable and indices. None is undefined, and may not be tested."""

    def __init__(self, disassembly):
        self.globals, self.initial_memory, self.blocks, self.functions = {}, {}, {}, {}
        block = None
        for line in disassembly.splitlines():
            result, _, rest = line.rpartition(" = ")
            op, *operands = rest.split()
            if op == "OpEntryPoint":
                self.main = operands[1]
            elif op == "OpFunction":
                function = self.functions[result] = []  # Its parameters, and then its labels.
            elif op == "OpFunctionParameter":
                function.append(result)
            elif op == "OpLabel":
                function.append(result)
                block = self.blocks[result] = []
            elif block is not None:
                block.append((result, op, operands[1:] if result else operands))
            elif op == "OpConstant":
                self.globals[result] = int(operands[1])
            elif op in _CONSTANTS:
                self.globals[result] = _CONSTANTS[op]
            elif op == "OpVariable":
                self.globals[result] = ("data" if operands[1] == "StorageBuffer" else result,)
                if operands[2:]:
                    self.initial_memory[(result,)] = self.globals[operands[2]]

    def run(self, x, words):
        """The buffer after `main`, by index. Past the given words it holds zeros."""
        self.memory = self.initial_memory | {("data", 1, i): word for i, word in enumerate(words)}
        self.memory["data", 0] = x
        self._call(self.main, [])
        return {
            key[1:]: word for key, word in self.memory.items() if key[0] == "data" and word != 0
        }

    def _call(self, function, arguments):
        values = self.globals | dict(zip(self.functions[function], arguments, strict=False))
        previous, label = None, self.functions[function][len(arguments)]
        while True:
            *code, (_, op, operands) = (it for it in self.blocks[label] if it[1] != "OpFunctionEnd")
            values |= {
                result: values[pairs[pairs.index(previous) - 1]]
                for result, name, pairs in code
                if name == "OpPhi"
            }
            for instruction in code:
                self._execute(values, *instruction)
            if op in ("OpReturn", "OpReturnValue"):
                return values[operands[0]] if operands else None
            previous, label = label, self._target(values, op, operands)

    def _execute(self, values, result, op, operands):
        if op in ("OpPhi", "OpSelectionMerge", "OpLoopMerge"):
            return
        if op == "OpVariable":
            values[result] = (result,)
            self.memory[(result,)] = values[operands[1]] if operands[1:] else None
        elif op == "OpFunctionCall":
            values[result] = self._call(operands[0], [values[id] for id in operands[1:]])
        elif op == "OpAccessChain":
            values[result] = (*values[operands[0]], *(values[id] for id in operands[1:]))
        elif op == "OpLoad":
            values[result] = self.memory.get(values[operands[0]], 0)
        elif op == "OpStore":
            self.memory[values[operands[0]]] = values[operands[1]]
        elif op == "OpSelect":
            condition, if_true, if_false = (values[id] for id in operands)
            values[result] = {True: if_true, False: if_false, None: None}[condition]
        else:
            operation, inputs = _OPERATIONS[op], [values[id] for id in operands]
            values[result] = None if None in inputs else operation(*inputs)

    @staticmethod
    def _target(values, op, operands):
        if op == "OpBranch":
            return operands[0]
        if op == "OpBranchConditional":
            return operands[{True: 1, False: 2}[values[operands[0]]]]
        assert op == "OpSwitch", op
        cases = dict(zip(map(int, operands[2::2]), operands[3::2], strict=True))
        return cases.get(values[operands[0]], operands[1])
