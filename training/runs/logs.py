"""The TensorBoard and CSV logs of a run. SB3's own CSV writer cannot go on from a checkpoint."""

import csv
import io
from pathlib import Path
from typing import Any

from stable_baselines3.common.logger import KVWriter
from torch.utils.tensorboard import SummaryWriter

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.files import write_bytes

_STEPS = "time/total_timesteps"


class RunLog(KVWriter):
    """What was logged after the checkpoint at `steps` is dropped, as it will be done again."""

    def __init__(self, folder: Path, steps: int) -> None:
        self._path = folder / "progress.csv"
        self._rows = [row for row in self._stored_rows() if steps and row[_STEPS] <= steps]
        self._board: Any = SummaryWriter(
            str(folder / "tensorboard"), purge_step=steps + bool(steps)
        )

    def _stored_rows(self) -> list[dict[str, Any]]:
        if not self._path.exists():
            return []
        try:
            with self._path.open(newline="", encoding="utf-8") as file:
                return [row | {_STEPS: int(row[_STEPS])} for row in csv.DictReader(file)]
        except (KeyError, TypeError, ValueError, csv.Error) as error:
            raise InputError(
                f"{self._path} is damaged: move it away to go on without it"
            ) from error

    def write(
        self, key_values: dict[str, Any], key_excluded: dict[str, tuple[str, ...]], step: int = 0
    ) -> None:
        self._rows.append({_STEPS: step, **key_values})
        for name, value in key_values.items():
            if "tensorboard" not in key_excluded[name]:
                self._board.add_scalar(name, value, step)

    def save(self) -> None:
        text = io.StringIO()
        writer = csv.DictWriter(text, list({name: None for row in self._rows for name in row}))
        writer.writeheader()
        writer.writerows(self._rows)
        write_bytes(self._path, text.getvalue().encode())
        self._board.flush()

    def close(self) -> None:
        self._board.close()
