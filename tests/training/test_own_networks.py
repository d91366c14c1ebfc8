"""Users' own networks, from the first step to the arena."""

import os
import runpy
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from torch import nn

from tests.tiny.game import GAME
from tests.training.networks import Plain, Remembering
from tests.training.runs import SMALL, logged_steps, selfplay, train, weights_of
from vexzoo import agents, benchmarks, envs, training, web
from vexzoo.agents.policy.modules import built_module
from vexzoo.cli import main
from vexzoo.envs import InputError
from vexzoo.training.runs.record import read_record

pytestmark = pytest.mark.usefixtures("no_pictures")

ROOT = Path(__file__).parents[2]
PLAIN, REMEMBERING = "tests.training.networks:Plain", "tests.training.networks:Remembering"
BRIEF = {"steps": 1024, "checkpoints": 1}
MY_NET = """
import os
import torch

class Net(torch.nn.Module):
    def __init__(self, spec):
        super().__init__()
        self.layer = torch.nn.Linear(spec.observation_size, spec.num_actions + 1)

    def forward(self, observation, action_mask):
        if "DIE_AFTER" in os.environ and os.path.exists(os.environ["DIE_AFTER"]):
            os.kill(os.getpid(), 9)
        outputs = self.layer(observation)
        return outputs[:, 1:], outputs[:, 0]
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="no SIGKILL")
def test_a_network_in_a_users_file_trains_is_killed_resumes_and_plays(tmp_path, monkeypatch):
    (tmp_path / "my_net.py").write_text(MY_NET)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    command = ["selfplay", "tests.tiny.game:GAME", "--out", "mine"]
    flags = shlex.split(
        "--algo ppo --workers 1 "
        "--network my_net:Net --steps 12288 --checkpoints 2 --num-envs 128 --batch-size 128 "
        "--learning-rate 0.03 --eval-games 10 --final-games 10 --rating-games 10"
    )
    variables = os.environ | {"DIE_AFTER": "mine/checkpoints/step_6144.safetensors"}
    variables["PYTHONPATH"] = os.pathsep.join([str(ROOT), *sys.path])
    killed = subprocess.run([sys.executable, "-m", "vexzoo", *command, *flags], env=variables)
    assert (killed.returncode, read_record(Path("mine")).steps) == (-signal.SIGKILL, 6144)
    assert main([*command, "--resume", "--workers", "1"]) == 0
    assert logged_steps(Path("mine")) == list(range(0, 12289, 2048))
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda _, path, **__: path.touch())
    results = benchmarks.arena(GAME, {"mine": "mine,network=my_net:Net", "r": "random"}, games=2000)
    (match,) = (each for each in results["matches"] if each["agent"] == "mine")
    assert match["low"] > 0.5
    del sys.modules["my_net"]


@pytest.mark.parametrize(
    ("algo", "network", "name"),
    [
        ("ppo", Plain, PLAIN),
        ("dqn", PLAIN, PLAIN),
        ("lookahead", PLAIN, PLAIN),
        ("ppo", Remembering, REMEMBERING),
        ("ppo", "gru", None),
    ],
)
def test_each_learner_takes_a_network_through_a_league_and_a_resumption(
    algo, network, name, tmp_path
):
    changes = {"learning_starts": 256} if algo == "dqn" else {}
    changes |= {"options": {"max_steps": 5}}  # so that values are asked for without a legal action
    selfplay(tmp_path, algo=algo, network=network, **BRIEF | changes)
    first = weights_of(tmp_path)
    assert training.selfplay(GAME, out=tmp_path, resume=True, steps=2048).steps == 2048
    assert weights_of(tmp_path / "checkpoints/step_0.safetensors") != first != weights_of(tmp_path)
    batch = envs.make_batch(GAME, 16)
    step = batch.reset(seed=0)
    agent = agents.load(f"{tmp_path},network={name}" if name else tmp_path, batch)
    evaluation = agent.evaluate(batch)
    assert np.array_equal(evaluation.probabilities > 0, step.action_mask > 0)
    assert np.array_equal(evaluation.probabilities.argmax(axis=1), agent.act(batch))
    assert np.isfinite(evaluation.values).all()


def test_seeds_of_a_users_network_repeat_enter_the_arena_and_are_exploited(tmp_path, monkeypatch):
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda _, path, **__: path.touch())
    train(tmp_path / "seeds", network=Plain, seeds=2, **BRIEF)
    train(tmp_path / "again", network=PLAIN, seed=1, **BRIEF)
    again, env = f"{tmp_path / 'again'},network={PLAIN}", envs.make(GAME)
    assert weights_of(tmp_path / "seeds/seed_1") == weights_of(tmp_path / "again")
    entrants = {"mine": f"{tmp_path / 'seeds'},network={PLAIN}", "random": "random"}
    assert len(benchmarks.arena(GAME, entrants, games=8)["matches"][0]["by_seed"]) == 2

    still = SMALL | BRIEF | {"learning_rate": 0, "final_learning_rate": 0, "context": [5]}
    training.exploit(GAME, again, out=tmp_path / "copy", network=Plain, **still)
    assert weights_of(tmp_path / "copy") == weights_of(tmp_path / "again")

    sitting = web.Sitting(env, opponents=[again], seed=0)
    assert sorted(each.action for each in sitting.consult(again).advice) == list(sitting.legal)
    while sitting.legal:
        sitting.move(sitting.legal[0])
    assert (sitting.is_over, sitting.problem) == (True, None)

    step = envs.make_batch(GAME, 16).reset(seed=0)
    model = MaskablePPO.load(tmp_path / "again/model.zip")
    chosen, _ = model.predict(step.observation, action_masks=step.action_mask)
    assert step.action_mask[np.arange(16), chosen].all()

    state = torch.get_rng_state()
    agents.load(again, env)
    assert torch.equal(torch.get_rng_state(), state)
    with pytest.raises(InputError, match="do not fit"):
        agents.load(f"{tmp_path / 'again'},network={REMEMBERING}", env)


def test_a_class_that_cannot_be_imported_is_passed_again_or_named_afresh(tmp_path):
    class Local(Plain):
        pass

    train(tmp_path, network=Local, **BRIEF)
    with pytest.raises(InputError, match=r"pass the class .*Local as network= again"):
        training.train(GAME, out=tmp_path, resume=True, steps=2048)
    with pytest.raises(InputError, match="resuming cannot change"):
        training.train(GAME, out=tmp_path, resume=True, steps=2048, network="gru")
    assert training.train(GAME, out=tmp_path, resume=True, steps=2048, network=PLAIN).steps == 2048


def answering(answer, state=None):
    class Faulty(nn.Module):
        def __init__(self, spec):
            super().__init__()
            self.layer = nn.Linear(spec.observation_size, spec.num_actions)

        def forward(self, observation, *_):
            return answer(self.layer(observation))

    if state is not None:
        Faulty.initial_state = lambda self, n: state(n)
    return Faulty


class Unlearnable(Plain):
    def __init__(self, spec):
        super().__init__(spec)
        self.torso = nn.Linear(spec.observation_size, 16)
        self.requires_grad_(False)


class WithSparseGradients(Plain):
    def __init__(self, spec):
        super().__init__(spec)
        self.table = nn.Embedding(2, 1, sparse=True)

    def forward(self, observation, action_mask):
        return super().forward(observation + self.table(action_mask[:, 0].long()), action_mask)


class NormalisedBeforeAGru(nn.Module):
    def __init__(self, spec):
        super().__init__()
        self.norm, self.cell = (
            nn.BatchNorm1d(spec.observation_size),
            nn.GRUCell(spec.observation_size, 8),
        )
        self.head = nn.Linear(8, spec.num_actions + 1)

    def initial_state(self, n):
        return torch.zeros(n, 8)

    def forward(self, observation, action_mask, state):
        outputs = self.head(state := self.cell(self.norm(observation), state))
        return outputs[:, 1:], outputs[:, 0], state


def with_head(change):
    class Changed(Plain):
        def __init__(self, spec):
            super().__init__(spec)
            self.head = change(self.head)

    return Changed


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    ("network", "settings"),
    [
        (NormalisedBeforeAGru, {"batch_size": 2, "num_envs": 4, "steps": 128, "magnet_coef": 0.1}),
        (with_head(nn.utils.spectral_norm), {"magnet_coef": 0.1}),
        (with_head(nn.utils.spectral_norm), {"algo": "lookahead"}),
        (with_head(nn.utils.weight_norm), {"algo": "dqn", "learning_starts": 64}),
        (with_head(nn.utils.parametrizations.spectral_norm), {}),
        (with_head(lambda head: nn.Sequential(nn.BatchNorm1d(16), head)), {"algo": "lookahead"}),
        (with_head(lambda head: nn.Sequential(nn.LayerNorm(16), nn.PReLU(), head)), {}),
    ],
)
def test_what_torch_users_ordinarily_do_trains(network, settings, tmp_path):
    selfplay(tmp_path, network=network, **BRIEF | settings)
    assert weights_of(tmp_path / "checkpoints/step_0.safetensors") != weights_of(tmp_path)


@pytest.mark.parametrize(
    ("network", "problem"),
    [
        (answering(lambda x: x), r"must return \(logits, values\)"),
        (answering(lambda x: (x[:, 1:], x[:, 0])), r"logits.*shape \[5, 4\], not.*\[5, 3\]"),
        (answering(lambda x: (x, x[:, :1])), r"values.*shape \[5\], not.*\[5, 1\]"),
        (answering(lambda x: (x.double(), x[:, 0])), "not torch.float64"),
        (answering(lambda x: (x.numpy(), x[:, 0])), "not a ndarray"),
        (answering(lambda x: x.view(7)), "raised RuntimeError"),
        (answering(lambda x: (x, x[:, 0]), torch.zeros), r"\(logits, values, state\)"),
        (answering(lambda x: (x, x[:, 0], x), torch.zeros), r"the state .*shape \[5\]"),
        (answering(None, lambda n: (torch.zeros(n), torch.zeros(n))), "one float32.*not a tuple"),
        (answering(None, lambda n: torch.zeros(1, n, 3)), r"initial_state\(5\)"),
        (WithSparseGradients, "in a trial update, raised RuntimeError.*sparse"),
        (Unlearnable, "no parameters to learn"),
        (nn.Linear, "raised TypeError"),
        (nn.Linear(1, 1), "a name, module:Class or a class"),
        ("pathlib:Path", "subclass of torch.nn.Module"),
        ("nowhere:Net", "No module named 'nowhere'"),
        ("grue", "did you mean 'gru'"),
    ],
)
def test_a_faulty_network_is_refused_before_anything_is_written(network, problem, tmp_path):
    with pytest.raises(InputError, match=problem):
        train(tmp_path / "run", network=network)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("algo", ["dqn", "lookahead"])
def test_only_ppo_takes_a_memory(algo, tmp_path):
    with pytest.raises(InputError, match="no network with a memory: use ppo"):
        train(tmp_path / "run", algo=algo, network="gru")
    assert not (tmp_path / "run").exists()


def test_a_memory_belongs_to_one_seat_of_one_game(tmp_path):
    train(tmp_path, network="gru", imitate="heuristic", imitate_steps=1024, **BRIEF)
    network = MaskablePPO.load(tmp_path / "model.zip").policy.network
    batch = envs.make_batch(GAME, 8, skip_forced=True)
    agent, step, rows = agents.load(tmp_path, batch), batch.reset(seed=0), np.arange(8)
    states = torch.zeros(8, 2, 16)
    for _ in range(12):
        seats = torch.tensor(batch.state_batch.players.astype(int))
        inputs = torch.tensor(step.observation), torch.tensor(step.action_mask)
        with torch.no_grad():
            logits, _, states[rows, seats] = network(*inputs, states[rows, seats])
        agent.act(batch)  # being asked twice changes nothing
        assert agent.evaluate(batch).probabilities == pytest.approx(
            logits.softmax(1).numpy(), abs=1e-5
        )
        step = batch.step(agent.act(batch))
        states[torch.tensor(step.terminated)] = 0


def test_the_attention_example_fits_every_games_layout_and_trains(tmp_path):
    kind = runpy.run_path(str(ROOT / "examples/attention_network.py"))["RowAttention"]
    for game in envs.GAMES:
        built_module(kind, training.NetworkSpec.of(envs.make(game).game_spec, [1], []), game)
    train(tmp_path, network=kind, **BRIEF)
    assert weights_of(tmp_path / "checkpoints/step_0.safetensors") != weights_of(tmp_path)
