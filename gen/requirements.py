"""The capabilities, extensions and versions that enable each instruction and enumerant.

`Requirement` in src/spirv/grammar/enumerants.h describes an entry.
"""

from typing import Any

from gen.tables import StringPool, array

_NEVER = 255


def _minor(version: str) -> int:
    return _NEVER if version == "None" else int(version.partition(".")[2])


class Requirements:
    def __init__(self, core: Any) -> None:
        entries = list(core["instructions"])
        self.capabilities: dict[str, int] = {}
        for kind in core["operand_kinds"]:
            entries += kind.get("enumerants", [])
            for entry in kind["enumerants"] if kind["kind"] == "Capability" else []:
                for name in [entry["enumerant"], *entry.get("aliases", [])]:
                    self.capabilities[name] = entry["value"]
        mentioned = {name for entry in entries for name in entry.get("extensions", [])}
        self.extensions = sorted(mentioned | set(core["extensions"]))
        self._lists: list[int] = []
        self._rows = {"{0, 0, 0, 0, 0, 255}": 0}
        self._starts: dict[tuple[int, ...], int] = {(): 0}

    def _run(self, values: list[int]) -> str:
        if tuple(values) not in self._starts:
            self._starts[tuple(values)] = len(self._lists)
            self._lists += values
        return f"{self._starts[tuple(values)]}, {len(values)}"

    def index(self, entry: Any) -> int:
        """Zero for an entry that every module may use."""
        capabilities = self._run([self.capabilities[c] for c in entry.get("capabilities", [])])
        extensions = self._run([self.extensions.index(e) for e in entry.get("extensions", [])])
        first, last = _minor(entry.get("version", "1.0")), _minor(entry.get("lastVersion", "None"))
        row = f"{{{capabilities}, {extensions}, {first}, {last}}}"
        return self._rows.setdefault(row, len(self._rows))

    def declarations(self) -> str:
        """Call it once all entries have their index."""
        return (
            "enum class Extension : uint16_t {\n"
            + "".join(f"  {name.removeprefix('SPV_')},\n" for name in self.extensions)
            + "};\n"
            + f"inline constexpr uint32_t kExtensionCount = {len(self.extensions)};\n"
            + f"inline constexpr uint32_t kRequirementCount = {len(self._rows)};\n"
            + "inline constexpr uint32_t kCapabilityLimit = "
            + f"{max(self.capabilities.values()) + 1};\n"
        )

    def tables(self, names: StringPool) -> str:
        return (
            array("constexpr Requirement kRequirements", list(self._rows))
            + array("constexpr uint16_t kRequirementLists", [str(each) for each in self._lists])
            + array(
                "constexpr uint16_t kExtensionNames",
                [str(names.offset(name)) for name in self.extensions],
            )
        )
