"""Run the steps of docs/tutorial.md, and write their code, output and pictures into the page.

python -m benchmarks.studies.tutorial    (about four minutes on two cores)
"""

import contextlib
import io
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import Any

from benchmarks.studies.pages import DOCS, with_parts

PAGE = DOCS / "tutorial.md"

# A step is a command, a file whose first line names it, or Python that builds on earlier steps.
STEPS = {
    "decision": """
from vexzoo import agents, envs

env = envs.make("verflixxt", num_players=4)
env.reset(seed=1)
observation, reward, terminated, truncated, info = env.last()

print(env.agent_selection, observation["observation"].shape, observation["action_mask"].shape)
for action in observation["action_mask"].nonzero()[0]:
    print(action, env.action_name(action))

env.picture(env.agent_selection).save("table.png")
""",
    "game": """
bot = agents.load("heuristic", env)
for agent in env.agent_iter():
    observation, reward, terminated, truncated, info = env.last()
    if terminated or truncated:
        print(f"{agent} gets the reward {reward:+.2f}")
        env.step(None)
    else:
        env.step(bot.act(env))

print("scores:", info["results"]["scores"])
""",
    "train": "vexzoo train verflixxt --out runs/first",
    "arena": "vexzoo arena verflixxt runs/first,label=mine heuristic random",
    "agent": '''
# my_agent.py
import numpy as np

from vexzoo import envs

PAWNS = envs.observation_layout("verflixxt")["my_pawns"]
POINTS, TILE = PAWNS.columns.index("move_points"), PAWNS.columns.index("move_to_worth")


class Greedy:
    """Rates a pawn's move by its points and the tile that it reaches, and any other move as 0."""

    def act(self, view):
        pawns = PAWNS.read(view.observation)  # [games, pawns, columns]
        ratings = np.zeros(view.action_mask.shape)  # [games, actions]
        ratings[:, PAWNS.actions["pawn"]] = pawns[:, :, POINTS] + pawns[:, :, TILE]
        return np.where(view.action_mask, ratings, -np.inf).argmax(axis=1)
''',
    "versus": """
from vexzoo import benchmarks

for opponent in ["random", "heuristic"]:
    result = benchmarks.versus(env, "my_agent:Greedy", opponent, games=400)
    print(f"against {opponent}: {result.share:.1%} ({result.low:.1%} to {result.high:.1%})")
""",
}
PICTURES = {"table.png": "tutorial-table.png", "runs/first/curve.png": "tutorial-curve.png"}


def _output_of(code: str, names: dict[str, Any]) -> str:
    if code.startswith("vexzoo "):
        command = [sys.executable, "-m", *shlex.split(code)]
        return subprocess.check_output(
            command, encoding="utf-8", env=os.environ | {"COLUMNS": "100"}
        )
    if code.startswith("# "):
        Path(code.split()[1]).write_text(code + "\n", encoding="utf-8")
        return ""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(code, names)
    return printed.getvalue()


def _part(code: str, output: str) -> str:
    block = f"```{'sh' if code.startswith('vexzoo ') else 'python'}\n{code}\n```\n"
    lines = "\n".join(line.rstrip() for line in output.splitlines())
    shown = textwrap.dedent(lines).strip("\n")
    return f"{block}\n```text\n{shown}\n```\n" if shown else block


def main() -> None:
    names: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        steps = {name: code.strip() for name, code in STEPS.items()}
        parts = {name: _part(code, _output_of(code, names)) for name, code in steps.items()}
        for made, name in PICTURES.items():
            shutil.copyfile(made, DOCS / "images" / name)
    PAGE.write_text(with_parts(PAGE, parts.__getitem__), encoding="utf-8")


if __name__ == "__main__":
    main()
