"""Rectangles, and ways to divide them. Pictures are laid out with these alone."""

import math
from typing import NamedTuple

Point = tuple[float, float]


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def at(self, across: float, down: float) -> Point:
        """A point given as shares of the width and the height."""
        return self.x + across * self.width, self.y + down * self.height

    def part(self, across: float, down: float, width: float, height: float) -> "Rect":
        """A box given as shares of this one."""
        return Rect(*self.at(across, down), width * self.width, height * self.height)

    def inset(self, across: float, down: float | None = None) -> "Rect":
        across = min(across, self.width / 2)
        down = min(across if down is None else down, self.height / 2)
        return Rect(self.x + across, self.y + down, self.width - 2 * across, self.height - 2 * down)

    def square(self) -> "Rect":
        """The largest square in the middle."""
        side = min(self.width, self.height)
        return self.inset((self.width - side) / 2, (self.height - side) / 2)

    def joined(self, other: "Rect") -> "Rect":
        x, y = min(self.x, other.x), min(self.y, other.y)
        return Rect(x, y, max(self.right, other.right) - x, max(self.bottom, other.bottom) - y)

    # Each cut returns the strip and then the rest.

    def cut_top(self, height: float, gap: float = 0) -> tuple["Rect", "Rect"]:
        rest = max(0, self.height - height - gap)
        return self._replace(height=height), self._replace(y=self.bottom - rest, height=rest)

    def cut_bottom(self, height: float, gap: float = 0) -> tuple["Rect", "Rect"]:
        strip = self._replace(y=self.bottom - height, height=height)
        return strip, self._replace(height=max(0, self.height - height - gap))

    def cut_left(self, width: float, gap: float = 0) -> tuple["Rect", "Rect"]:
        rest = max(0, self.width - width - gap)
        return self._replace(width=width), self._replace(x=self.right - rest, width=rest)

    def cut_right(self, width: float, gap: float = 0) -> tuple["Rect", "Rect"]:
        strip = self._replace(x=self.right - width, width=width)
        return strip, self._replace(width=max(0, self.width - width - gap))

    def split(self, columns: int, rows: int = 1, gap: float = 8) -> list["Rect"]:
        """Equal cells that fill the box, row by row."""
        return self._cells(columns, *self._cell_size(columns, rows, gap), gap, columns * rows)

    def pack(self, count: int, width: float, height: float, gap: float = 4) -> list["Rect"]:
        """Cells of this size from the top left; smaller ones if not all of them would fit."""
        if count == 0:
            return []

        def sized(columns: int) -> tuple[float, float, int, float, float]:
            room = self._cell_size(columns, math.ceil(count / columns), gap)
            across, down = min(width, room[0]), min(height, room[1])
            return min(across / width, down / height), across * down, columns, across, down

        *_, columns, across, down = max(map(sized, range(1, count + 1)))
        return self._cells(columns, across, down, gap, count)

    def _cell_size(self, columns: int, rows: int, gap: float) -> Point:
        width, height = (self.width + gap) / columns - gap, (self.height + gap) / rows - gap
        return max(1, width), max(1, height)

    def _cells(self, columns: int, width: float, height: float, gap: float, n: int) -> list["Rect"]:
        cells = (divmod(cell, columns) for cell in range(n))
        return [
            Rect(self.x + column * (width + gap), self.y + row * (height + gap), width, height)
            for row, column in cells
        ]
