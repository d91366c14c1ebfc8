"""A table of results, for a terminal, a paper or a spreadsheet. Labels stay text in each."""

import csv
import io
import re
from dataclasses import dataclass, field

import rich.table
from rich import box
from rich.text import Text

_IN_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_IN_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "–": "--"}
_IN_LATEX |= {"[": "{[}", "*": "{*}"} | {mark: f"\\{mark}" for mark in "&%$#_{}"}


def as_text(label: str) -> str:
    """A cell that no spreadsheet takes for a formula."""
    return f"'{label}" if label.startswith(("=", "+", "-", "@")) else label


@dataclass(frozen=True)
class Table:
    """Each row has its names, which are set to the left, and then its figures."""

    names: list[str]
    figures: list[str]
    rows: list[list[str]] = field(default_factory=list)
    title: str = ""

    def rich(self) -> rich.table.Table:
        table = rich.table.Table(box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0), title_justify="left")
        table.title = Text(self.title)
        for index, name in enumerate(self.names + self.figures):
            is_name = index < len(self.names)
            table.add_column(Text(name), justify="left" if is_name else "right", overflow="fold")
        for row in self.rows:
            table.add_row(*map(Text, row))
        return table

    def markdown(self) -> str:
        lines = [
            [re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", c) for c in row] for row in self._lines()
        ]
        lines.insert(1, ["---"] * len(self.names) + ["---:"] * len(self.figures))
        return "".join(f"| {' | '.join(line)} |\n" for line in lines)

    def latex(self) -> str:
        marks = str.maketrans(_IN_LATEX)
        lines = [" & ".join(c.translate(marks) for c in row) + r" \\" for row in self._lines()]
        begin = rf"\begin{{tabular}}{{{'l' * len(self.names)}{'r' * len(self.figures)}}}"
        return "\n".join([begin, lines[0], r"\hline", *lines[1:], "\\end{tabular}\n"])

    def csv(self) -> str:
        text, names = io.StringIO(), len(self.names)
        # All is quoted, so that a semicolon in a label starts no cell of its own.
        writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
        writer.writerows([*map(as_text, row[:names]), *row[names:]] for row in self._lines())
        return text.getvalue()

    def _lines(self) -> list[list[str]]:
        lines = [self.names + self.figures, *self.rows]
        return [[" ".join(cell.splitlines()) for cell in line] for line in lines]
