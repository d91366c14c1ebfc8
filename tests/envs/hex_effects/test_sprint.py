"""The set in which strong tables finish."""

from vexzoo import agents, envs


def test_it_has_the_spaces_of_the_default_set():
    default, sprint = (envs.make_batch("hex_effects", 1, card_set=s) for s in ("default", "sprint"))
    for space in "action_space", "observation_space", "state_space":
        assert getattr(sprint, space) == getattr(default, space)


def mean_steps(agent):
    batch = envs.make_batch("hex_effects", 100, auto_reset=False, card_set="sprint")
    player, step = agents.load(agent, batch), batch.reset(seed=0)
    while not (step.terminated | step.truncated).all():
        step = batch.step(player.act(batch))
    return batch.results()["steps"].mean()


def test_a_policy_that_stalls_with_the_default_set_finishes():
    assert mean_steps("pretrained,version=2,transfer=true") < 3 * mean_steps("heuristic")
