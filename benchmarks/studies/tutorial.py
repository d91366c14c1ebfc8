"""Run the steps of docs/tutorial.md, and write their code, output and pictures into the page.

python -m benchmarks.studies.tutorial FOLDER    (about four minutes on two cores)

The steps run in FOLDER. A command's output is kept there as STEP.txt, and a command whose output is
there already does not run again.
"""

import contextlib
import io
import os
import shlex
import shutil
import subprocess
import sys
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
PICTURES = {
    "table": ("table.png", "The first decision of the game, as the player to act sees it"),
    "curve": ("runs/first/curve.png", "The win share against each opponent, during training"),
}


def _output_of(step: str, code: str, names: dict[str, Any]) -> str:
    if code.startswith("vexzoo "):
        kept = Path(f"{step}.txt")
        if not kept.exists():
            command = [sys.executable, "-m", *shlex.split(code)]
            kept.write_bytes(subprocess.check_output(command, env=os.environ | {"COLUMNS": "100"}))
        return kept.read_text(encoding="utf-8")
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


def main(folder: Path) -> None:
    names: dict[str, Any] = {}
    parts = {}
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.chdir(folder):
        for step, code in STEPS.items():
            parts[step] = _part(code.strip(), _output_of(step, code.strip(), names))
    for name, (made, description) in PICTURES.items():
        shutil.copyfile(folder / made, DOCS / "images" / f"tutorial-{name}.png")
        parts[name] = f"![{description}](images/tutorial-{name}.png)\n"
    PAGE.write_text(with_parts(PAGE, parts.__getitem__), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
