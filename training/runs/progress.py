"""The progress bar, on standard error. Without a terminal it prints a line at each change."""

import sys

from rich import progress
from rich.console import Console


class ProgressBar:
    def __init__(self, shown: bool, names_seeds: bool) -> None:
        console = Console(stderr=True)
        self._prints_lines = shown and not console.is_terminal
        self._names_seeds = names_seeds
        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            console=console,
            transient=True,
            refresh_per_second=2,
            disable=not (shown and console.is_terminal),
        )
        self._task = self._bar.add_task("starting", total=None)

    def __enter__(self) -> "ProgressBar":
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def report(self, seed: int, doing: str, done: int, total: int) -> None:
        task = self._bar.tasks[0]
        text = f"seed {seed}: {doing}" if self._names_seeds else doing
        if self._prints_lines and text != task.description:
            print(f"{done / total:4.0%} {text}", file=sys.stderr)
        if total != task.total or done < task.completed:
            self._bar.reset(self._task, total=total, completed=done)
        self._bar.update(self._task, description=text, completed=done)
