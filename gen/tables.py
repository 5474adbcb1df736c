"""What the generators share: reading our own tables, and spelling C++ ones."""

from pathlib import Path


def table_rows(table: Path) -> list[list[str]]:
    """The words of each row. An indented line continues the row above it."""
    rows: list[list[str]] = []
    for line in table.read_text("utf-8").splitlines():
        words = line.partition("#")[0].split()
        if words and line[0].isspace():
            rows[-1] += words
        elif words:
            rows.append(words)
    return rows


def array(declaration: str, entries: list[str]) -> str:
    return f"{declaration}[] = {{\n" + "".join(f"    {entry},\n" for entry in entries) + "};\n"


class StringPool:
    """Strings laid end to end, so that tables hold offsets and need no relocation."""

    def __init__(self) -> None:
        self.offsets = {"": 0}
        self.size = 1

    def offset(self, text: str) -> int:
        if text not in self.offsets:
            self.offsets[text] = self.size
            self.size += len(text) + 1
        return self.offsets[text]

    def literal(self) -> str:
        return "\n".join(f'    "{text}\\0"' for text in self.offsets)
