"""Runs the disassembly of a shader from harness.assembly, or of what the optimizer makes of it.

Lavapipe refuses an if with joins, and random buffers would seldom take a shape's branches.
This adds calls, initializers and a buffer of many words to what word_interpreter.py can run.
"""

from binary.word_interpreter import Interpreter

_CONSTANTS = {"OpConstantTrue": 1, "OpConstantFalse": 0, "OpUndef": 0xDEAD}


class ShapeInterpreter(Interpreter):
    """A pointer is a tuple of a variable and indices."""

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
        """The buffer after `main`, by index."""
        self.memory = self.initial_memory | {("data", 1, i): word for i, word in enumerate(words)}
        self.memory["data", 0] = x
        self._call(self.main, [])
        return {key[1:]: word for key, word in self.memory.items() if key[0] == "data"}

    def run_kernel(self, x):
        """The word that a kernel of random_graphs.py stores, given its second argument."""
        self.memory = {}
        self._call(self.main, ["result", x])
        return self.memory["result"]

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
            previous, label = label, self._target(op, operands, values)

    def _execute(self, values, result, op, operands):
        if op in ("OpPhi", "OpSelectionMerge", "OpLoopMerge"):
            return
        if op == "OpVariable":
            values[result] = (result,)
            if operands[1:]:
                self.memory[(result,)] = values[operands[1]]
        elif op == "OpFunctionCall":
            values[result] = self._call(operands[0], [values[id] for id in operands[1:]])
        elif op == "OpAccessChain":
            values[result] = (*values[operands[0]], *(values[id] for id in operands[1:]))
        else:
            values[result] = self._evaluate(op, [values[id] for id in operands], self.memory)
