"""A bar chart as SVG, for the README."""

from dataclasses import dataclass
from xml.sax.saxutils import escape

_WIDTH, _BARS_AT, _LONGEST_BAR, _ROW = 640, 100, 380, 24


@dataclass(frozen=True)
class Comparison:
    title: str
    peer_milliseconds: float
    milliseconds: float


def time_chart(heading: str, comparisons: list[Comparison]) -> str:
    """Each pair of bars has its own scale, on which the peer's bar is full."""
    shapes = [_text(12, _ROW, heading, "bold")]
    y = _ROW
    for pair in comparisons:
        y += _ROW + 8
        shapes.append(_text(12, y, pair.title))
        gain = f", {pair.peer_milliseconds / pair.milliseconds:.0f}x less"
        for name, time, colour, note in (
            ("spirv-opt", pair.peer_milliseconds, "#8c959f", ""),
            ("whittle", pair.milliseconds, "#0969da", gain),
        ):
            y += _ROW
            length = _LONGEST_BAR * time / pair.peer_milliseconds
            shapes += [
                _text(24, y, name),
                f'<rect x="{_BARS_AT}" y="{y - 14}" width="{length:.1f}" height="18" '
                f'fill="{colour}"/>',
                _text(round(_BARS_AT + length + 8), y, f"{time:.3g} ms{note}"),
            ]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{y + 16}" '
            'font-family="sans-serif" font-size="14" fill="#1f2328">',
            '<rect width="100%" height="100%" fill="white"/>',
            *shapes,
            "</svg>\n",
        ]
    )


def _text(x: int, y: int, text: str, weight: str = "normal") -> str:
    return f'<text x="{x}" y="{y}" font-weight="{weight}">{escape(text)}</text>'
