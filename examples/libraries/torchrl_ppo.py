"""TorchRL's PPO learns by self-play, with one network for all seats."""

from typing import Any

import torch
from task import GAME, OPTIONS, against_random, network, require_learning
from tensordict import TensorDictBase
from tensordict.nn import TensorDictModule
from torchrl.envs import MarlGroupMapType, PettingZooWrapper
from torchrl.modules import MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from vexzoo import envs

ROLLOUTS, ROLLOUT, EPOCHS, MINIBATCH = 8, 1024, 4, 256
OBSERVATION = "observation", "observation"


def by_seat(rollout: TensorDictBase) -> TensorDictBase:
    """[seat, step]: every seat has a row at every step, so no reward on another's turn is lost."""
    seats = rollout["agents"].clone(recurse=False).set("next", rollout["next", "agents"])
    return seats.transpose(0, 1)


def main() -> None:
    torch.manual_seed(0)
    game = envs.make(GAME, **OPTIONS)
    inputs = game.observation_space("player_0")["observation"].shape or ()
    scores = network(inputs[0], int(game.action_space("player_0").n))
    env = PettingZooWrapper(
        game, use_mask=True, group_map=MarlGroupMapType.ALL_IN_ONE_GROUP, seed=0
    )
    actor = ProbabilisticActor(
        TensorDictModule(scores, [OBSERVATION], ["logits"]),
        in_keys={"logits": "logits", "mask": "action_mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
        default_interaction_type="random",
    )
    critic = ValueOperator(network(inputs[0], 1), [OBSERVATION])
    estimate = GAE(gamma=0.99, lmbda=0.8, value_network=critic)
    actor_loss = ClipPPOLoss(actor, None, normalize_advantage=True)
    optimiser = torch.optim.Adam([*actor.parameters(), *critic.parameters()], lr=2e-3)

    def policy(step: TensorDictBase) -> Any:
        actor(step["agents"])
        return step

    before = against_random(scores)
    for _ in range(ROLLOUTS):
        with torch.no_grad():
            rollout = env.rollout(ROLLOUT, policy, break_when_any_done=False)
            data = estimate(by_seat(rollout)).reshape(-1)
        for _ in range(EPOCHS):
            for chosen in torch.split(torch.randperm(len(data)), MINIBATCH):
                rows = data[chosen]
                losses = actor_loss(rows[rows["mask"]])  # "mask" marks the seat that acted
                error = (critic(rows)["state_value"] - rows["value_target"]).square().mean()
                optimiser.zero_grad()
                (losses["loss_objective"] + losses["loss_entropy"] + error).backward()
                optimiser.step()
    require_learning(before, against_random(scores))


if __name__ == "__main__":
    main()
