"""The network `traits`: one set of weights at every table of a game."""

import dataclasses
import tomllib

import numpy as np
import pytest
import torch

from tests.training.test_networks import scrambled, under_way
from vexzoo import agents, envs, training
from vexzoo.agents.policy.files import read_policy, save_policy
from vexzoo.agents.policy.network import listed_actions
from vexzoo.envs.common.errors import InputError
from vexzoo.envs.core.formats.sets import as_toml
from vexzoo.envs.registry import find_game
from vexzoo.envs.sweeps import Sweep
from vexzoo.training.algorithms.player import Player
from vexzoo.training.envs.vec_env import SeatVecEnv
from vexzoo.training.networks.making import make_network
from vexzoo.training.networks.trainable import Minibatch
from vexzoo.training.settings import LookaheadSettings

UNLIKE_TABLES = {
    "verflixxt": [{}, {"edition": ["base"]}, {"nochmal": [True], "num_players": [8]}],
    "hex_effects": [{}, {"num_players": [2, 7]}, {"deals": [False]}],
    "havic": [{}, {"card_set": ["finals", "generated:3"]}],
    "vudu": [{}, {"edition": ["base"]}, {"card_set": ["all_schools"], "num_players": [3]}],
}


def saved(game, path, name="traits", **options):
    spec = envs.make(game, **options).game_spec
    save_policy(path, spec, scrambled(spec, [8], name, pooled=4).frozen(), None, {})
    return path


@pytest.mark.parametrize("game", envs.GAMES)
def test_a_minibatch_of_mixed_tables_is_scored_as_each_table_plays(game):
    sweep = Sweep(find_game(game), {}, UNLIKE_TABLES[game])
    settings = LookaheadSettings(context=[8], scorer=[8], pooled=4, logit_scale=1.0)
    network = make_network(settings.network_spec(sweep))
    for each in network.parameters():
        each.data.normal_(0, 0.1, generator=torch.Generator().manual_seed(each.numel()))
    env, rng = SeatVecEnv(sweep, 32, "random"), np.random.default_rng(0)
    env.seed(0)
    env.reset()
    for _ in range(10):
        env.step((env.action_masks() * (1 + rng.random(env.action_masks().shape))).argmax(axis=1))
    seen, legal, tables = env.observations, env.legal_actions, env.table_numbers
    assert len(set(tables)) == len(sweep)
    played = Player(network.frozen(), sweep).outputs(tables, seen, legal, np.zeros((32, 0)))
    batch = Minibatch(seen, np.arange(32), legal, legal, None, sweep, tables)
    filled = listed_actions(legal)[1]
    on_a_gpu = network._score_densely(batch, *network._tables_of(batch))
    for logits, values in network.score(batch), on_a_gpu:
        assert logits.detach().numpy()[filled] == pytest.approx(played.logits[filled], abs=1e-4)
        assert values.detach().numpy() == pytest.approx(played.values, abs=1e-4)
    assert played.values.std() > 1e-3


@pytest.mark.parametrize("game", envs.GAMES)
def test_a_policy_plays_and_guides_a_search_at_tables_that_it_never_saw(game, tmp_path):
    path = saved(game, tmp_path / "policy.safetensors")
    for table in Sweep(find_game(game), {"max_steps": 30}, UNLIKE_TABLES[game]).shapes.values():
        batch = envs.Batch(table, 4, skip_forced=True)
        step, policy = batch.reset(seed=0), agents.load(path, batch)
        assert policy.label == str(path)  # with no note of a transfer
        for agent in policy, agents.load(f"search:4,policy={path}", batch):
            assert step.action_mask[np.arange(4), agent.act(batch)].all()


def reordered_and_renamed(data, names):
    """Each list of named things is reversed, and the names in `names` get a suffix."""
    if isinstance(data, dict):
        return {names.get(k, k): reordered_and_renamed(v, names) for k, v in data.items()}
    if not isinstance(data, list):
        return names.get(data, data) if isinstance(data, str) else data
    return [reordered_and_renamed(each, names) for each in data]


@pytest.mark.parametrize("game", ["hex_effects", "havic", "vudu"])  # Verflixxt sorts its cards
def test_the_order_and_the_names_of_a_sets_cards_mean_nothing(game, tmp_path):
    envs.export_set(game, tmp_path / "set.toml")
    data = tomllib.loads((tmp_path / "set.toml").read_text(encoding="utf-8"))
    lists = [v for v in data.values() if isinstance(v, list) and isinstance(v[0], dict)]
    names = {each["name"]: f"{each['name']} II" for v in lists for each in v if "name" in each}
    for each in lists:
        each.reverse()
    (tmp_path / "other.toml").write_text(as_toml(reordered_and_renamed(data, names)), "utf-8")
    path = saved(game, tmp_path / "policy.safetensors")
    one, other = envs.make(game), envs.make(game, card_set=str(tmp_path / "other.toml"))
    policies, moved = [agents.load(path, env).network for env in (one, other)], 0
    one.reset(seed=1)
    player = agents.load("random", one, 0)
    for _ in range(60):
        position = reordered_and_renamed(one.unwrapped.position(), names)
        other.reset(options={"position": {k: v for k, v in position.items() if k != "rules"}})
        answers, observations = [], []
        for env, network in zip((one, other), policies, strict=True):
            games = env.unwrapped.state_batch
            observations.append(games.observe(games.rows)[0])
            outputs = network.outputs(observations[-1], games.legal_actions, np.zeros((1, 0)))
            answers.append([*outputs.values, *np.sort(outputs.logits[0])])
        assert answers[1] == pytest.approx(answers[0], abs=1e-3, rel=1e-3)
        moved += not np.array_equal(*observations)
        one.step(player.act(one))
    assert moved > 50


def test_a_refusal_advises_a_transfer_only_where_that_works(tmp_path):
    rows = saved("havic", tmp_path / "rows.safetensors", "rows")
    same_spaces, other = (envs.make("havic", card_set=x) for x in ("generated:1", "finals"))
    with pytest.raises(InputError, match="add ,transfer=true"):
        agents.load(rows, same_spaces)
    assert "(transfer)" in agents.load(f"{rows},transfer=true", same_spaces).label
    for description in rows, f"{rows},transfer=true", "pretrained,version=2":
        with pytest.raises(InputError, match=r"do not fit.*plays every table") as refusal:
            agents.load(description, other)
        assert "add ,transfer" not in str(refusal.value)


def test_a_policy_on_the_plain_observation_is_for_its_own_table(tmp_path):
    path = saved("verflixxt", tmp_path / "plain.safetensors", observation="plain")
    with pytest.raises(InputError, match="num_players=4, not 3; add ,transfer=true"):
        agents.load(path, envs.make("verflixxt", observation="plain", num_players=3))


def test_the_win_share_curve_is_stored_for_the_policys_own_table(tmp_path, monkeypatch):
    batch, _ = under_way("verflixxt", games=2)
    network, path = scrambled(batch.game_spec, [8], "traits").frozen(), tmp_path / "p.safetensors"
    save_policy(path, batch.game_spec, network, None, {}, fits_curve=True)
    save_policy(tmp_path / "bare", batch.game_spec, dataclasses.replace(network), None, {})
    fitted = agents.load(tmp_path / "bare", batch).evaluate(batch).values
    monkeypatch.setattr("vexzoo.agents.policy.win_shares._fit_curve", None)
    assert read_policy(path)[0].win_shares
    assert agents.load(path, batch).evaluate(batch).values.tolist() == fitted.tolist()
    three = envs.make_batch("verflixxt", 2, num_players=3)
    three.reset(seed=0)
    with pytest.raises(TypeError, match="not callable"):
        agents.load(path, three).evaluate(three)


@pytest.mark.parametrize("algorithm", [training.Lookahead, training.MaskedDQN])
def test_a_model_reads_the_traits_of_the_env_that_it_is_given(algorithm, tmp_path):
    first, other = (training.make_vec("havic", 4, card_set=f"generated:{n}") for n in (1, 2))
    small = {"buffer_size": 8} if algorithm is training.MaskedDQN else {}
    model, seen = algorithm("RowsPolicy", first, **small), other.reset()
    model.save(tmp_path / "model.zip")
    inputs = seen, other.legal_actions, np.zeros((4, 0))
    right, wrong = model.frozen().at(other.game_spec), model.frozen()
    assert right.outputs(*inputs).values != pytest.approx(wrong.outputs(*inputs).values)
    model.set_env(other)
    for moved in model, algorithm.load(tmp_path / "model.zip", env=other):
        assert moved.frozen().outputs(*inputs).values == pytest.approx(
            right.outputs(*inputs).values
        )
    model.set_env(training.make_vec("havic", 4, sweep={"card_set": "generated:1-2"}))
    with pytest.raises(InputError, match="not told an observation's table"):
        model.predict(seen, action_masks=other.action_masks())
