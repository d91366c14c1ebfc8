"""Our networks are one function on all their paths, and ordinary torch modules."""

import copy
import dataclasses
import io
import pickle

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

from tests.tiny.game import GAME
from tests.training.networks import Plain, Remembering
from tests.training.runs import train
from vexzoo import agents, envs
from vexzoo.agents.policy.agent import PolicyAgent
from vexzoo.agents.policy.network import NetworkSpec, listed_actions
from vexzoo.agents.policy.traits import Vocabulary
from vexzoo.training.dqn import MaskedDQN
from vexzoo.training.networks.making import make_network
from vexzoo.training.networks.tables import Tables
from vexzoo.training.networks.trainable import ILLEGAL, Minibatch, Sequences


def under_way(game, games=32, steps=20):
    batch = envs.make_batch(game, games, skip_forced=True)
    step = batch.reset(seed=0)
    for _ in range(steps):
        step = batch.step(batch.random_actions())
    return batch, step


def scrambled(game_spec, head, name="rows", kind=None, pooled=0):
    spec = dataclasses.replace(NetworkSpec.of(game_spec, [8, 8], head, pooled), logit_scale=1.5)
    if name == "traits":
        spec = dataclasses.replace(spec, vocabulary=Vocabulary.of([spec]))
    network = make_network(spec, name, kind)
    for each in [*network.parameters(), *network.buffers()] if kind is None else []:
        if each.is_floating_point():
            each.data.normal_(0, 0.3, generator=torch.Generator().manual_seed(each.numel()))
    return network


@pytest.mark.parametrize("game", envs.GAMES)
@pytest.mark.parametrize(
    ("name", "head", "pooled"),
    [
        ("rows", [], 0),
        ("rows", [8, 8], 0),
        ("rows", [8, 8], 20),
        ("traits", [8], 0),
        ("traits", [8], 5),
    ],
)
def test_the_sparse_the_dense_and_the_compiled_network_agree(game, name, head, pooled):
    batch, step = under_way(game)
    network, lists = (
        scrambled(batch.game_spec, head, name, pooled=pooled),
        batch.state_batch.legal_actions,
    )
    observations = step.observation.copy()
    actions, filled = map(torch.from_numpy, listed_actions(lists))
    logits, values = network(torch.tensor(observations), torch.tensor(step.action_mask))
    assert np.array_equal(logits.detach().numpy() == ILLEGAL, step.action_mask == 0)
    dense = logits.gather(1, actions).masked_fill(~filled, ILLEGAL), values
    sparse = network.score(Minibatch(observations, np.arange(32), lists, lists))
    torch.testing.assert_close(sparse, dense, atol=1e-4, rtol=1e-4)

    def gradients(listed, values):
        weights = torch.linspace(-1, 2, filled.numel()).view(filled.shape) * filled
        loss = (weights * listed).sum() + values.square().sum()
        return torch.autograd.grad(loss, list(network.parameters()), materialize_grads=True)

    torch.testing.assert_close(gradients(*sparse), gradients(*dense), atol=1e-3, rtol=1e-3)

    frozen = network.frozen()
    compiled = frozen.outputs(observations, lists, frozen.initial_memory(32))
    assert compiled.logits[filled] == pytest.approx(dense[0][filled].detach().numpy(), abs=1e-4)
    assert compiled.values == pytest.approx(values.detach().numpy(), abs=1e-4)
    agent, expected = PolicyAgent(batch.game_spec, "policy", 0, frozen), logits.detach().numpy()
    chosen = expected[np.arange(32), agent.act(batch)]
    assert chosen == pytest.approx(expected.max(axis=1), abs=1e-4)


def test_pooling_adds_up_the_rows_that_are_not_empty():
    game_spec = envs.make("verflixxt").game_spec
    pooling = make_network(spec := NetworkSpec.of(game_spec, [8], [8], pooled=1)).pooling
    pooling.matrix.data.fill_(1.0), pooling.field_biases.data.fill_(0.5)
    observation, course = torch.zeros(1, spec.observation_size), spec.layout["course"]
    tiles = course.read(observation)[0]
    tiles[0, :2], tiles[7, 0], tiles[20, 3] = 1.0, -3.0, 4.0
    # (2 + 0.5) + 0 + (4 + 0.5)
    expected = [7.0 * (each.name == "course") for each in spec.pooled_fields]
    assert pooling(observation, Tables({0: spec}))[0].tolist() == expected


@pytest.mark.parametrize("name", ["rows", "traits"])
def test_a_copy_of_a_network_is_the_same_function_whatever_it_was_standardised_by(name):
    batch, step = under_way("verflixxt", games=8)
    teacher = scrambled(batch.game_spec, [8], name, pooled=4)
    pupil = make_network(dataclasses.replace(teacher.spec, logit_scale=20.0))
    pupil.calibrate([batch.game_spec], 0)
    pupil.copy_from(teacher.frozen())
    inputs = torch.tensor(step.observation), torch.tensor(step.action_mask)
    torch.testing.assert_close(pupil(*inputs), teacher(*inputs), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(
    ("name", "kind"),
    [("traits", None), ("rows", None), ("gru", None), ("own", Plain), ("own", Remembering)],
)
def test_an_update_keeps_every_tensor_on_the_networks_device(name, kind):
    """`meta` computes nothing, but like a GPU it refuses to be mixed with the CPU."""
    batch, step = under_way(GAME, games=3, steps=0)
    network, lists = scrambled(batch.game_spec, [8], name, kind, 4), batch.state_batch.legal_actions
    memory = network.frozen().initial_memory(2)
    sequences = Sequences([2, 1], memory, np.array([True, False])) if memory.size else None
    network.to("meta")
    logits, values = network.score(
        Minibatch(step.observation, np.arange(3), lists, lists, sequences)
    )
    (logits.sum() + values.sum()).backward()
    assert {each.device.type for each in (logits, values)} == {"meta"}
    assert (logits.shape, values.shape) == ((3, lists[:, 0].max()), (3,))


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("vexzoo.training.runs.charts.save_figure", lambda *_: None)
        train(folder / "rows", checkpoints=1, pooled=4, steps=8192)  # so that no logits tie
        train(folder / "gru", checkpoints=1, network="gru")
        train(folder / "dqn", checkpoints=1, algo="dqn", learning_starts=1024)
    return folder


@pytest.fixture(params=["rows", "gru", "policy", "q_net"])
def case(request, runs):
    """A module out of a `model.zip`, and its inputs."""
    _, step = under_way(GAME, games=8, steps=1)
    observations, masks = torch.tensor(step.observation), torch.tensor(step.action_mask != 0)
    if request.param == "q_net":
        return MaskedDQN.load(runs / "dqn/model.zip").q_net, (torch.hstack([observations, masks]),)
    policy = MaskablePPO.load(runs / request.param.replace("policy", "rows") / "model.zip").policy
    if request.param == "policy":
        return policy, (observations, torch.tensor(True), masks)
    memory = [policy.network.initial_state(8) + 0.1] if request.param == "gru" else []
    return policy.network, (observations, masks, *memory)


def floats_of(outputs):
    """As one vector, with illegal actions at a value that every precision has."""
    tensors = outputs if isinstance(outputs, tuple) else [outputs]
    return torch.cat([each.flatten().float().clamp(min=-100) for each in tensors])


def in_precision(inputs, dtype):
    return [each.to(dtype) if each.is_floating_point() else each for each in inputs]


def through_a_file(module):
    torch.save(module.state_dict(), file := io.BytesIO())
    twin = copy.deepcopy(module)
    for each in twin.state_dict().values():
        each.zero_()
    twin.load_state_dict(torch.load(io.BytesIO(file.getvalue())))
    return twin


def test_a_loaded_module_can_be_copied_and_converted(case):
    module, inputs = case
    expected = floats_of(module(*inputs))
    for twin in copy.deepcopy(module), pickle.loads(pickle.dumps(module)), through_a_file(module):
        assert torch.equal(floats_of(twin(*inputs)), expected)
    for dtype, tolerance in (torch.float64, 1e-5), (torch.float16, 0.02):
        outputs = copy.deepcopy(module).to(dtype)(*in_precision(inputs, dtype))
        torch.testing.assert_close(floats_of(outputs), expected, atol=tolerance, rtol=0)
    on_meta = [each.to("meta") if each.ndim else each for each in inputs]
    outputs = floats_of(module.to("meta")(*on_meta))
    assert (outputs.device.type, outputs.shape) == ("meta", expected.shape)


def test_a_loaded_module_gives_gradients_to_its_input_and_calls_hooks(case):
    module, inputs = case
    # Off zero, as pooling has a step where a row stops being empty.
    seen, rest = (
        inputs[0].double() + 0.01 * (inputs[0] == 0),
        in_precision(inputs[1:], torch.float64),
    )
    calls, size = [], getattr(module, "network", module).spec.observation_size
    getattr(module.double(), "network", module).register_forward_hook(lambda *_: calls.append(1))

    def of_observations(observations):
        outputs = module(torch.hstack([observations, seen[:, size:]]), *rest)
        return (outputs[1] if isinstance(outputs, tuple) else outputs).clamp(min=-100)

    assert torch.autograd.gradcheck(
        of_observations, seen[:, :size].clone().requires_grad_(), fast_mode=True
    )
    assert calls


@pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning", "ignore::DeprecationWarning")
def test_a_traced_module_is_right_for_other_inputs(case):
    module, inputs = case
    traced = torch.jit.trace(module, tuple(each[:3] if each.ndim else each for each in inputs))
    torch.testing.assert_close(floats_of(traced(*inputs)), floats_of(module(*inputs)))


def test_an_exported_network_is_right_for_other_inputs(runs):
    batch, step = under_way(GAME, games=8, steps=1)
    network = MaskablePPO.load(runs / "rows/model.zip").policy.network
    inputs = torch.tensor(step.observation), torch.tensor(step.action_mask != 0)
    exported = torch.export.export(network, (inputs[0] * 0, inputs[1] | True)).module()
    torch.testing.assert_close(exported(*inputs), network(*inputs))
    assert np.array_equal(
        exported(*inputs)[0].argmax(dim=1), agents.load(runs / "rows", batch).act(batch)
    )


def test_sb3_goes_on_learning_with_a_loaded_model_and_saves_its_policy(runs, tmp_path):
    from vexzoo import training

    model = MaskablePPO.load(runs / "rows/model.zip", env=training.make_vec(GAME, 16))
    before = copy.deepcopy(model.policy.state_dict())
    model.learn(256).policy.save(tmp_path / "policy.pt")
    after = type(model.policy).load(tmp_path / "policy.pt").state_dict()
    assert any(not torch.equal(before[name], after[name]) for name in before)


def test_sb3s_predict_refuses_a_network_with_a_memory(runs):
    _, step = under_way(GAME, games=2, steps=0)
    with pytest.raises(envs.InputError, match=r"keeps no memory.*agents\.load"):
        MaskablePPO.load(runs / "gru/model.zip").predict(step.observation)
