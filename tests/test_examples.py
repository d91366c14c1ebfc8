"""The light examples run, at tiny sizes. `make test-libraries` runs the heavy ones."""

import ast
import importlib
import json
import re
import runpy
from pathlib import Path

import pytest

from vexzoo import envs

EXAMPLES = Path(__file__).parents[1] / "examples"


def example(name):
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))


@pytest.mark.parametrize("game", envs.GAMES)
def test_the_aec_loop_collects_every_seats_reward(game):
    returns = example("aec_loop")["main"](game)
    assert list(returns) == envs.make(game).possible_agents
    assert max(returns.values()) > 0
    assert sum(returns.values()) == pytest.approx(0, abs=1e-6)


def test_maskable_ppo_learns():
    won = example("maskable_ppo")["main"](steps=4096, games=200)
    assert won.low > won.fair


def test_ppo_for_all_seats_runs(capsys):
    main = example("ppo_all_seats")["main"]
    main.__globals__.update(GAMES=8, HORIZON=16)
    share = main(iterations=2)
    assert 0 < share < 1
    assert f"Wins {share:.1%}" in capsys.readouterr().out


def test_seeds_become_a_table_and_a_second_call_trains_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("vexzoo.training.runs.charts.save_figure", lambda *_: None)
    main = example("seeds_to_table")["main"]
    sizes = {"seeds": 2, "games": 16, "steps": 256, "num_envs": 16, "batch_size": 128}
    sizes |= {"checkpoints": 1, "eval_games": 2, "final_games": 2}
    table = main(tmp_path, **sizes)
    assert (tmp_path / "table.tex").read_text() == table

    matches = json.loads((tmp_path / "arena" / "results.json").read_text())["matches"]
    [row] = [m for m in matches if (m["agent"], m["opponents"]) == ("PPO (MLP)", ["heuristic"])]
    assert len(row["by_seed"]) == 2
    cell = re.search(r"PPO \(MLP\) & .* & (.*) \[(.*), (.*)\]", table).groups()
    expected = [100 * row[key] for key in ("share", "low", "high")]
    assert list(map(float, cell)) == pytest.approx(expected, abs=0.051)

    policies = {path: path.stat().st_mtime_ns for path in tmp_path.glob("*/*/policy.safetensors")}
    assert len(policies) == 4
    assert main(tmp_path, **sizes) == table
    assert policies == {path: path.stat().st_mtime_ns for path in policies}


@pytest.mark.parametrize("path", sorted(EXAMPLES.rglob("*.py")), ids=lambda path: path.name)
def test_examples_use_only_public_names(path):
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    imports = [n for n in nodes if isinstance(n, ast.ImportFrom) and n.module.startswith("vexzoo")]
    assert {node.module for node in imports} == {"vexzoo"}
    packages = {alias.name for node in imports for alias in node.names}
    for node in nodes:
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in packages:
            assert node.attr in importlib.import_module(f"vexzoo.{node.value.id}").__all__


def test_a_library_example_fails_unless_it_has_learnt():
    from vexzoo.benchmarks import WinShare

    def won(share):
        return WinShare(share, share - 0.03, share + 0.03, fair=0.5, games=1000)

    require_learning = example("libraries/task")["require_learning"]
    require_learning(won(0.5), won(0.6))
    for before, after in (0.3, 0.52), (0.7, 0.72):
        with pytest.raises(SystemExit, match="not learnt"):
            require_learning(won(before), won(after))
