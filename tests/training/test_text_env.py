"""The env whose seats read prompts and answer in text."""

import copy
import enum
import json
import pickle
import re
import subprocess
import sys

import numpy as np
import pytest

from tests.contract.faulty import OPEN_HANDS
from vexzoo import agents, envs, training
from vexzoo.agents.text import rules_prompt
from vexzoo.envs.registry import find_game
from vexzoo.envs.testing.playing import legal_actions, sample_envs

NO_THANKS = "examples.no_thanks:GAME"
every_game = pytest.mark.parametrize("game", [*envs.GAMES, NO_THANKS])


def menu_of(prompt):
    return re.findall(r"^\[\d+\] (.*)", prompt.rpartition("Your moves:")[2], re.MULTILINE)


def play(env, answer=lambda prompt: "[1]"):
    """TextArena's loop. Return each seat with its prompt, and the results."""
    seen, done = [], False
    while not done:
        seen.append(env.get_observation())
        done, _ = env.step(action=answer(seen[-1][1]))
    return seen, *env.close()


def started(game="havic", *arguments, seed=1, **options):
    env = training.make_text(game, *arguments, **options)
    env.reset(seed=seed)
    return env


def skip_forced(table):
    while len(legal := np.flatnonzero(table.last()[0]["action_mask"])) == 1:
        table.step(legal[0])
    return legal


@every_game
def test_it_is_the_game_that_the_seed_deals_with_each_fact_told_once(game):
    env, table, bot = started(game), envs.make(game), np.random.default_rng(0)
    table.reset(seed=1)
    told, rules, done = {}, rules_prompt(table.game_spec), False
    for _ in range(150):
        legal, me = skip_forced(table), table.agent_selection
        seat, prompt = env.get_observation()
        assert me == f"player_{seat}" and env.get_observation() == (seat, prompt)
        assert prompt.startswith(rules) == (f"You are {me}." in prompt) == (me not in told)
        story = list(map(table.event_text, table.history(me)))
        news = prompt.partition("What happened:\n")[2].partition("\n\n")[0].splitlines()
        assert told.get(me, []) + news == story
        told[me] = story
        assert f"The table:\n{table.text(me)}\n\n" in prompt
        assert menu_of(prompt) == [table.action_name(action) for action in legal]
        pick = bot.integers(len(legal))
        done, info = env.step(f"[{pick + 1}]")
        table.step(legal[pick])
        assert info == {}
        if done:
            break
    skip_forced(table)
    assert env.replay().env_at().position()["steps"] == table.position()["steps"]
    assert len(told) == len(table.possible_agents)


def prompts_at(table):
    """What the env and the agent say to the seat to act, in a game that starts here."""
    start, prompts = {"position": table.position()}, []
    env, table = training.make_text(table.game_spec.game), envs.make(table.game_spec.game)
    env.reset(options=start)
    table.reset(options=start)
    reader = agents.TextAgent(lambda prompt: prompts.append(prompt) or "1")
    agents.load(reader, table).act(table)
    return [env.get_observation(), *prompts]


def leaks_in(game):
    """The contract suite's test: a redeal changes nothing that the seat is shown."""
    tables = [each for each in sample_envs(game, {}, 20, seed=100) if len(legal_actions(each)) > 1]
    assert len(tables) >= 5
    return sum(
        prompts_at(table) != prompts_at(table.redeal(table.agent_selection, seed))
        for seed, table in enumerate(tables)
    )


@every_game
def test_a_prompt_keeps_the_secrets(game):
    assert leaks_in(find_game(game)) == 0


def test_that_check_finds_a_leak():
    assert leaks_in(OPEN_HANDS) > 0


def test_a_bad_answer_is_explained_and_two_in_a_row_forfeit(tmp_path):
    env = started("vudu")
    seat, first = env.get_observation()
    assert env.step("[999]") == (False, {"bad_answer": "there is no move 999"})
    again, second = env.get_observation()
    assert again == seat and "no move 999" in second and menu_of(second) == menu_of(first)
    assert "What happened" not in second and "You are" not in second
    assert env.step("[2]") == (False, {})  # a reroll, after which the seat has both tries again
    assert [env.step(answer)[0] for answer in ("2.5", "As player_1 I choose 3")] == [False, True]
    rewards, info = env.close()
    assert rewards == pytest.approx({each: -1 / 3 if each == seat else 1 / 9 for each in range(4)})
    counts = {
        each: (own["turn_count"], own["bad_answers"], own["invalid_move"])
        for each, own in info.items()
    }
    assert counts == {each: (1, 3, True) if each == seat else (0, 0, False) for each in range(4)}
    assert json.loads(json.dumps(info))[str(seat)]["reason"] == "forfeit"
    assert env.get_observation()[1].count("forfeits") == 1
    env.replay().save(tmp_path / "game.json")
    assert envs.load_replay(tmp_path / "game.json").env_at().results()["ending"] == "forfeit"


def test_a_winner_gets_one_and_a_loser_minus_one():
    env = started("havic", "heuristic", seat=1)
    seen, rewards, info = play(env)  # it ends each turn at once
    assert {seat for seat, _ in seen} == {1}
    assert rewards == {0: 1, 1: -1} and [info[seat]["share"] for seat in (0, 1)] == [1, 0]
    assert (info[0]["turn_count"], info[1]["turn_count"]) == (0, len(seen))
    assert env.replay().agents == ["heuristic", "text"]


@pytest.mark.parametrize("reward", ["win", "score"])
def test_a_seat_that_is_behind_gains_nothing_by_reaching_max_steps(reward):
    _, rewards, info = play(started("havic", {0: "heuristic"}, max_steps=30, reward=reward))
    lead = info[0]["score"] - info[1]["score"]
    assert info[1]["reason"] == "truncated" and lead > 0
    assert rewards == ({0: 1, 1: -1} if reward == "win" else {0: lead, 1: -lead})


def test_a_game_that_ends_before_the_callers_first_move_ends_the_loop():
    env = started("vudu", "random", max_steps=1, seed=0, seat=0)  # player_2 begins
    [(_, prompt)], rewards, info = play(env)
    assert menu_of(prompt) == [] and rewards is not None
    assert sum(own["turn_count"] + own["bad_answers"] for own in info.values()) == 0


def test_seats_without_opponents_are_the_callers():
    class Counting:
        starts = 0

        def start(self, game_ids):
            self.starts += len(game_ids)

        def act(self, view):
            return view.action_mask.argmax(axis=1)

    bot = Counting()
    seen, _, _ = play(started("vudu", {1: bot, 3: bot}, max_steps=20))
    assert {seat for seat, _ in seen} == {0, 2} and bot.starts == 1


def test_a_seed_decides_all_the_games_that_follow():
    def series(seed):
        env, games = started("vudu", ["random", "heuristic"], seed=seed, max_steps=40), []
        for players in (4, 4, 3, 3, 3, 3):
            env.reset(num_players=players)
            games.append((play(env), env.replay().agents))
        return games

    games = series(5)
    assert games == series(5) != series(6)
    assert [len(labels) for _, labels in games] == [4, 4, 3, 3, 3, 3]
    assert len({labels.index("text") for _, labels in games}) > 1
    assert {each for _, labels in games for each in labels} == {"text", "random", "heuristic"}


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_alike(copied):
    env = started("havic", "random", max_steps=40)
    env.get_observation()
    twin = copied(env)
    assert twin.get_observation()[1].messages == env.get_observation()[1].messages
    assert play(twin) == play(env)


def test_a_prompt_is_a_string_and_the_list_of_messages_that_textarenas_wrappers_expect():
    theirs = enum.Enum("ObservationType", "PROMPT PLAYER_ACTION GAME_MESSAGE GAME_BOARD")
    _, prompt = started().get_observation()
    senders, texts, kinds = zip(*prompt, strict=True)
    assert senders == (-1, -1, -1) and "\n\n".join(texts) == prompt == json.loads(
        json.dumps(prompt)
    )
    assert kinds == (theirs.PROMPT, theirs.GAME_MESSAGE, theirs.GAME_BOARD)
    assert kinds[0] not in [theirs.PLAYER_ACTION, theirs.GAME_BOARD]
    assert menu_of(texts[-1]) and type(str(prompt)) is str


def test_after_an_opponents_error_its_view_is_not_shown():
    env = training.make_text("havic", agents.TextAgent(lambda prompt: 1 / 0))
    with pytest.raises(agents.AgentError, match="ZeroDivisionError"):
        env.reset(seed=1)
        play(env)
    for call in (env.get_observation, env.get_board_str, lambda: env.step("[1]")):
        with pytest.raises(envs.InputError, match="an opponent has failed"):
            call()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: training.make_text("havic").get_observation(), "call reset"),
        (lambda: started().step(1), "a string, not 1"),
        (lambda: started().reset(num_players=3), "num_players"),
        (lambda: started(seed=-1), "a seed is"),
        (lambda: started(seat=0), "seat is for"),
        (lambda: started("havic", "random", seat=2), "no seat 2"),
        (lambda: started("havic", {2: "random"}), "no seat 2"),
        (lambda: started("havic", {-1: "random"}), "an opponent's seat"),
        (lambda: started("havic", {0: "random", 1: "random"}), "leave you no seat"),
        (lambda: started("havic", []), "at least one opponent"),
        (lambda: training.make_text("havic", "heuristik"), "did you mean"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, cause):
    with pytest.raises(envs.InputError, match=cause):
        call()


def test_it_imports_neither_torch_nor_textarena():
    code = (
        "import sys; from vexzoo import training; env = training.make_text('havic', 'random');"
        "env.reset(); env.get_observation(); assert not {'torch', 'textarena'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_text_agent_among_the_opponents_forfeits_too():
    _, rewards, info = play(started("havic", {0: agents.TextAgent(lambda prompt: "no idea")}))
    assert rewards == {0: -1, 1: 1} and [info[seat]["invalid_move"] for seat in (0, 1)] == [1, 0]


@pytest.mark.parametrize("game", ["hex_effects", "havic", "vudu"])
def test_with_a_generated_set_a_prompt_names_none_of_the_default_cards(game):
    def names_in(card_set):
        cards = envs.make(game, card_set=card_set).game_spec.cards.model_dump(mode="json")
        cards.pop("decks", None)  # Havic's keep their names
        for school in cards.pop("schools", []):
            cards[school["name"]] = school["curses"]
        return set(re.findall(r'"name": "([^"]+)"', json.dumps(cards, ensure_ascii=False)))

    _, prompt = started(game, card_set="generated:17").get_observation()
    assert all(name in prompt for name in names_in("generated:17"))
    assert names_in(None) and not any(name in prompt for name in names_in(None))
