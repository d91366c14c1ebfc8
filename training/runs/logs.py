"""The TensorBoard and CSV logs of a run. SB3's own CSV writer cannot go on from a checkpoint."""

import csv
import io
from pathlib import Path
from typing import Any

from stable_baselines3.common.logger import KVWriter, TensorBoardOutputFormat, filter_excluded_keys
from torch.utils.tensorboard import SummaryWriter

from vexzoo.envs.common.errors import InputError
from vexzoo.envs.common.files import write_bytes

_STEPS = "time/total_timesteps"


class TensorBoardLog(TensorBoardOutputFormat):
    """SB3's, which can also hide the events from `first_step` on that an earlier process wrote."""

    def __init__(self, folder: Path, first_step: int) -> None:
        self.writer = SummaryWriter(str(folder / "tensorboard"), purge_step=first_step)
        self._is_closed = False


class CsvLog(KVWriter):
    """What was logged from `first_step` on is dropped, as it will be done again."""

    def __init__(self, folder: Path, first_step: int) -> None:
        self._path = folder / "progress.csv"
        self._rows = [row for row in self._stored_rows() if row[_STEPS] < first_step]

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
        self._rows.append({_STEPS: step, **filter_excluded_keys(key_values, key_excluded, "csv")})

    def save(self) -> None:
        text = io.StringIO()
        writer = csv.DictWriter(text, list({name: None for row in self._rows for name in row}))
        writer.writeheader()
        writer.writerows(self._rows)
        write_bytes(self._path, text.getvalue().encode())

    def close(self) -> None:
        """Its rows are written by `save`, with each checkpoint."""
