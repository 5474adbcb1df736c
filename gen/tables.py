"""What the generators share: reading our own tables, and spelling C++ ones."""

from pathlib import Path


def table_rows(table: Path) -> list[list[str]]:
    rows = [line.partition("#")[0].split() for line in table.read_text("utf-8").splitlines()]
    return [row for row in rows if row]


def array(declaration: str, entries: list[str]) -> str:
    return f"{declaration}[] = {{\n" + "".join(f"    {entry},\n" for entry in entries) + "};\n"
