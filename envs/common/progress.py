"""The progress bar of long jobs, on standard error."""

import datetime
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
        self._began = self._printed_at, 0  # the time and the count from which the pace is measured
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
        if total != task.total or done < task.completed:
            # Afresh, so that what was done before does not count towards the time remaining.
            self._bar.reset(self._task, total=total, completed=done)
            self._began = time.monotonic(), done
        is_due = time.monotonic() > self._printed_at + _SECONDS_BETWEEN_LINES
        if self._prints_lines and (is_due or doing != task.description):
            left = self._left(done, total)
            counts = f" ({done:,} of {total:,}{left})" if left or is_due else ""
            self._print(doing + counts, done, total)
        self._bar.update(self._task, description=doing, completed=done)

    def say(self, text: str) -> None:
        """Print a line that stays, above the bar."""
        if self._is_live:
            self._bar.console.print(
                text, markup=False, emoji=False, highlight=False, soft_wrap=True
            )
        elif self._prints_lines:
            print(text, file=sys.stderr, flush=True)

    def _left(self, done: int, total: int) -> str:
        then, before = self._began
        if done <= before:
            return ""
        seconds = (time.monotonic() - then) * max(0, total - done) / (done - before)
        return f", {datetime.timedelta(seconds=round(seconds))} left"

    def _print(self, text: str, done: int, total: int) -> None:
        self._printed_at = time.monotonic()
        print(f"{done / max(total, 1):4.0%} {text}", file=sys.stderr, flush=True)
