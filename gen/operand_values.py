"""The enumerations of src/spirv/grammar/operand_values.h."""

from typing import Any

# The kinds of operand whose values the sources name.
KINDS = """
    AccessQualifier AddressingModel BuiltIn Capability ComponentType CooperativeMatrixLayout
    CooperativeMatrixUse Decoration Dim ExecutionMode ExecutionModel FPEncoding FPFastMathMode
    FPRoundingMode FunctionControl FunctionParameterAttribute GroupOperation ImageFormat
    ImageOperands LinkageType LoopControl MemoryAccess MemoryModel MemorySemantics
    RawAccessChainOperands RayFlags Scope SelectionControl StorageClass TensorOperands
"""


def _enumeration(kind: Any) -> str:
    is_mask = kind["category"] == "BitEnum"
    rows = []
    for entry in kind["enumerants"]:
        value = int(str(entry["value"]), 0)
        for name in [entry["enumerant"], *entry.get("aliases", [])]:
            # The first is no identifier as it stands, and the second is a macro of X11.
            prefix = kind["kind"] if name[0].isdigit() else "Mask" if name == "None" else ""
            rows.append(f"  {prefix}{name} = {hex(value) if is_mask else value},\n")
    title = kind["kind"] + ("Mask" if is_mask else "")
    if not is_mask and not any(row.startswith("  Max =") for row in rows):
        rows.append("  Max = 0x7fffffff,\n")
    union = (
        f"constexpr {title} operator|({title} a, {title} b) {{\n"
        f"  return static_cast<{title}>(static_cast<uint32_t>(a) | static_cast<uint32_t>(b));\n}}\n"
    )
    return f"enum class {title} : uint32_t {{\n{''.join(rows)}}};\n" + (union if is_mask else "")


def operand_values(core: Any) -> str:
    kinds = {kind["kind"]: kind for kind in core["operand_kinds"]}
    magic = f"inline constexpr uint32_t MagicNumber = {core['magic_number']};\n"
    return magic + "".join(_enumeration(kinds[name]) for name in KINDS.split())
