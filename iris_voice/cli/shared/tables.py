"""How reporting commands read their options and print their tables."""

from argparse import ArgumentTypeError
from collections.abc import Sequence
from pathlib import Path

from iris_voice.core.text import one_line

_BAR_WIDTH = 20


def say(text: str) -> None:
    print(one_line(text))


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]], align: str) -> None:
    """`align` has a < or a > for each column."""
    lines = [[_cell(value) for value in row] for row in (headings, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(f"{c:{a}{w}}" for c, a, w in zip(line, align, widths, strict=True)).rstrip())


def bar(value: float, whole: float) -> str:
    return "#" * round(_BAR_WIDTH * value / whole) if whole else ""


def dollars(amount: float) -> str:
    if 0 < amount < 0.0001:
        return "<$0.0001"
    return f"${amount:,.4f}" if 0 < amount < 1 else f"${amount:,.2f}"


def project_name(given: str) -> str:
    """The folder need not exist any more."""
    return str(Path(given).expanduser().resolve())


def count(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10 and int(text)):
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1 to 999,999,999")
    return int(text)


def _cell(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else one_line(str(value))
