"""The light examples run, at tiny sizes. `make test-libraries` runs the heavy ones."""

import ast
import importlib
import re
import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from vexzoo import agents, envs
from vexzoo.training.envs.pools import weighted_pool
from vexzoo.training.runs.record import read_record

EXAMPLES = Path(__file__).parents[1] / "examples"
TINY = "tests.tiny.game:GAME"
SOURCES = sorted(EXAMPLES.rglob("*.py"))
PUBLIC_PACKAGES = {
    "vexzoo",
    *(f"vexzoo.{name}" for name in ("agents", "benchmarks", "envs", "training")),
    *(
        f"vexzoo.envs.{name}"
        for name in ("authoring", "authoring.drawing", "open_spiel", "testing")
    ),
}


def example(name):
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))


@pytest.mark.parametrize("game", envs.GAMES)
def test_the_aec_loop_collects_every_seats_reward(game):
    returns = example("aec_loop")["main"](game)
    assert list(returns) == envs.make(game).possible_agents
    assert max(returns.values()) > 0
    assert sum(returns.values()) == pytest.approx(0, abs=1e-6)


@pytest.mark.slow
def test_maskable_ppo_learns():
    won = example("maskable_ppo")["main"](steps=4096, games=200)
    assert won.low > won.fair


def test_ppo_for_all_seats_learns(capsys):
    main = example("ppo_all_seats")["main"]
    main.__globals__.update(GAMES=64, HORIZON=16, MINIBATCH=128)
    before, after = main(TINY, iterations=0), main(TINY, iterations=15)
    assert after > max(before, 0.5) + 0.05  # three standard errors of 1,000 games
    assert f"Wins {after:.1%}" in capsys.readouterr().out


def test_expert_iteration_improves_its_guide():
    main = example("expert_iteration")["main"]
    main.__globals__.update(GAME=TINY, OPTIONS={})
    before, _, after = main(rounds=2, games=600, test_games=4000)
    assert after.low > max(before.high, after.fair)


@pytest.mark.slow
def test_the_learning_examples_run_on_their_own_game():
    """These sizes are too small to learn from, which the two tests above check."""
    main = example("ppo_all_seats")["main"]
    main.__globals__.update(GAMES=8, HORIZON=16)
    assert 0.05 < main(iterations=2) < 0.6  # near the fair share of a quarter
    before, after = example("expert_iteration")["main"](rounds=1, games=2, test_games=8)
    assert before.games == after.games == 8 and before != after


def test_psro_adds_a_response_to_the_mix(tmp_path, monkeypatch):
    monkeypatch.setattr("vexzoo.training.runs.charts.save_figure", lambda *_: None)
    sizes = {"steps": 256, "num_envs": 16, "checkpoints": 1, "eval_games": 2, "final_games": 2}
    mix = example("psro")["main"](tmp_path, rounds=2, games=8, **sizes)
    assert list(mix) == ["random", str(tmp_path / "round_0"), str(tmp_path / "round_1")]
    assert sum(mix.values()) == pytest.approx(1, abs=0.002)
    first_mix = example("psro")["nash_mix"](list(mix)[:2], games=8)
    met = weighted_pool(read_record(tmp_path / "round_1").settings["opponents"])
    assert {each.agent for each in met} == {name for name, part in first_mix.items() if part}


def test_psro_gives_no_weight_to_a_beaten_member():
    mix = example("psro")["nash_mix"](["random", "heuristic"], games=20)
    assert mix == {"random": 0, "heuristic": 1}


def test_the_text_agent_plays_a_models_replies_and_counts_the_bad_ones(monkeypatch, capsys):
    def pipeline(*_, **__):
        reply = {"role": "assistant", "content": "I would rather not."}
        return lambda chats, **_: [[{"generated_text": [*chat, reply]}] for chat in chats]

    monkeypatch.setitem(sys.modules, "transformers", SimpleNamespace(pipeline=pipeline))
    example("text_agent")["main"](TINY, games=4)
    printed = capsys.readouterr().out
    assert "It won 0% of 4 games, and forfeited 4." in printed
    assert re.search(r"^([1-9]\d*) of \1 answers were bad", printed, re.MULTILINE)


def test_the_episodes_for_minari_hold_each_seats_whole_game():
    env = envs.make("verflixxt", reward="shaped")
    episodes = example("minari_dataset")["episodes_of"](env, agents.load("heuristic", env), 0)
    assert sum(len(episode["actions"]) for episode in episodes) == env.results()["steps"]
    assert len(episodes) == 4
    for episode in episodes:
        steps, masks = len(episode["actions"]), episode["observations"]["action_mask"]
        assert (len(masks), len(episode["rewards"])) == (steps + 1, steps)
        assert masks[np.arange(steps), episode["actions"]].all()
        assert episode["terminations"] == [False] * (steps - 1) + [True]


def private_names(source):
    """What a program takes from vexzoo that is not in the `__all__` of a public package."""

    def is_public(path):
        packages = [each for each in PUBLIC_PACKAGES if path.startswith(f"{each}.")]
        if path in PUBLIC_PACKAGES or not packages:
            return path in PUBLIC_PACKAGES
        package = max(packages, key=len)
        name = path.removeprefix(f"{package}.").partition(".")[0]
        return package != "vexzoo" and name in importlib.import_module(package).__all__

    nodes, bound, used = list(ast.walk(ast.parse(source))), {}, set()
    for node in nodes:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            path = f"{node.module}.{alias.name}" if hasattr(node, "module") else alias.name
            bound[alias.asname or alias.name] = path
            used.add(path)
    for node in nodes:
        if isinstance(node, ast.Attribute):
            first, _, rest = ast.unparse(node).partition(".")
            used.add(bound.get(first, first) + "." + re.match(r"[\w.]*", rest)[0])
    return {path for path in used if path.partition(".")[0] == "vexzoo" and not is_public(path)}


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.relative_to(EXAMPLES).as_posix())
def test_examples_use_only_public_names(path):
    assert private_names(path.read_text(encoding="utf-8")) == set()


@pytest.mark.parametrize(
    "source",
    [
        "from vexzoo.envs.core.spec import kernels",
        "from vexzoo.envs.authoring import no_such_name",
        "from vexzoo import envs as e; e.core.spec",
        "from vexzoo.envs import authoring; authoring.no_such_name()",
        "import vexzoo.agents.search",
        "import vexzoo; vexzoo.agents.custom.CustomAgent",
    ],
)
def test_a_private_name_would_be_found(source):
    assert private_names(source)


def test_a_library_example_fails_unless_it_has_learnt():
    from vexzoo.benchmarks import WinShare

    def won(share):
        return WinShare(share, share - 0.03, share + 0.03, fair=0.5, games=1000)

    require_learning = example("libraries/task")["require_learning"]
    require_learning(won(0.5), won(0.6))
    for before, after in (0.3, 0.52), (0.7, 0.72):
        with pytest.raises(SystemExit, match="not learnt"):
            require_learning(won(before), won(after))
