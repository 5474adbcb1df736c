"""Khronos's JSON grammars, with what newer.txt and newer_enumerants.txt add to the core one."""

import json
from pathlib import Path
from typing import Any

from gen.tables import table_rows


def load(folder: Path, name: str) -> Any:
    return json.loads((folder / f"{name}.grammar.json").read_text(encoding="utf-8"))


def operands_after_result(entry: Any) -> list[dict[str, str]]:
    return [each for each in entry.get("operands", []) if not each["kind"].startswith("IdResult")]


def _split_needs(row: list[str]) -> tuple[list[str], dict[str, Any]]:
    if "needs" not in row:
        return row, {"version": "1.0"}
    needs = row[row.index("needs") + 1 :]
    return row[: row.index("needs")], {
        "version": "None",
        "capabilities": [name for name in needs if not name.startswith("SPV_")],
        "extensions": [name for name in needs if name.startswith("SPV_")],
    }


def _operand(word: str, kinds: dict[str, Any]) -> dict[str, str]:
    name = word.rstrip("?*")
    operand = {"kind": name} if name in kinds else {"kind": "IdRef", "name": name}
    return operand | ({"quantifier": word[-1]} if word != name else {})


def _put(entries: list[Any], key: str, new: dict[str, Any]) -> None:
    old = next((entry for entry in entries if int(str(entry[key]), 0) == new[key]), None)
    if old is None:
        entries.append(new)
    else:
        old.update(new)


def load_core(folder: Path, own_tables: Path) -> Any:
    """It also has the key "extensions", for those that no entry mentions."""
    core = load(folder, "spirv.core")
    kinds = {kind["kind"]: kind for kind in core["operand_kinds"]}
    for row in table_rows(own_tables / "newer.txt"):
        (name, number, makes, *words), needs = _split_needs(row)
        result = ["IdResultType", "IdResult"] if makes == "value" else []
        operands = [_operand(word, kinds) for word in result + words]
        entry = {"opname": f"Op{name}", "opcode": int(number), "class": "", "operands": operands}
        _put(core["instructions"], "opcode", entry | needs)
    core["extensions"] = []
    for row in table_rows(own_tables / "newer_enumerants.txt"):
        if row[0] == "Extension":
            core["extensions"] += row[1:]
            continue
        (kind, name, value, *words), needs = _split_needs(row)
        entry = {"enumerant": name, "value": int(value, 0)}
        if words:
            entry["parameters"] = [_operand(word, kinds) for word in words]
        _put(kinds[kind]["enumerants"], "value", entry | needs)
    for path in folder.glob("extinst.spv-*.grammar.json"):
        for entry in json.loads(path.read_text(encoding="utf-8"))["instructions"]:
            core["extensions"] += entry.get("extensions", [])
    return core
