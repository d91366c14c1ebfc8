"""Tables in Markdown, for the rules that a player reads."""

import re
from collections.abc import Iterable, Sequence

_MARKUP = re.compile(r"[\\`*\[\]<&~|]|(?<![^\W_])_|_(?![^\W_])")  # `_` within a word is no markup


def markdown_table(
    header: Sequence[object], rows: Iterable[Sequence[object]], *, is_markdown: bool = False
) -> str:
    """A table. Unless `is_markdown`, each cell is shown as it is, so a card's name stays a name."""

    def line(cells: Sequence[object]) -> str:
        texts = (" ".join(str(cell).split()) for cell in cells)
        escaped = (re.sub(r"\|" if is_markdown else _MARKUP, r"\\\g<0>", text) for text in texts)
        return f"| {' | '.join(escaped)} |\n"

    return "".join(map(line, [header, ["---"] * len(header), *rows]))
