"""The progress bar of long jobs, on standard error."""

import sys
import time
from typing import Self

from rich import progress
from rich.console import Console

_SECONDS_BETWEEN_LINES = 30


class ProgressBar:
    """Without a terminal it prints a line when the activity changes, and now and then between."""

    def __init__(self, shown: bool, doing: str = "starting") -> None:
        console = Console(stderr=True)
        self._is_live = shown and console.is_terminal
        self._prints_lines = shown and not console.is_terminal
        self._printed_at = time.monotonic()
        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            console=console,
            transient=True,
            refresh_per_second=2,
            disable=not self._is_live,
        )
        self._task = self._bar.add_task(doing, total=None)

    def __enter__(self) -> Self:
        if self._is_live:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_live:
            self._bar.stop()

    def report(self, doing: str, done: int, total: int) -> None:
        task = self._bar.tasks[0]
        if self._prints_lines:
            if doing != task.description:
                self._print(doing, done, total)
            elif time.monotonic() > self._printed_at + _SECONDS_BETWEEN_LINES:
                self._print(f"{doing} ({done:,} of {total:,})", done, total)
        if total != task.total or done < task.completed:
            # Afresh, so that what was done before does not count towards the time remaining.
            self._bar.reset(self._task, total=total, completed=done)
        self._bar.update(self._task, description=doing, completed=done)

    def _print(self, text: str, done: int, total: int) -> None:
        self._printed_at = time.monotonic()
        print(f"{done / max(total, 1):4.0%} {text}", file=sys.stderr, flush=True)
