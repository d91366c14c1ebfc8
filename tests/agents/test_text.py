"""The parser of answers, the rules in a prompt, and the agent that is made of a function."""

import dataclasses
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.envs.tables import table_at
from tests.tiny.game import GAME as TINY
from vexzoo import agents, benchmarks, envs
from vexzoo.agents.text import BadAnswerError, read_answer, rules_prompt
from vexzoo.envs.registry import make_game_spec

MOVES = {number: f"play the {number}" for number in range(1, 13)}


def number_in(answer):
    try:
        return read_answer(answer, MOVES)
    except BadAnswerError:
        return None


@pytest.mark.parametrize(
    ("answer", "number"),
    [
        ("3", 3),
        (" 12\n", 12),
        ("[ 03 ]", 3),
        ("[3] play the orange 4", 3),
        ("As player_1 I choose [3].", 3),
        ("[2] play the 2 is weak.\n[3]", 3),
        ("[1] play the 1\n[2] play the 2\n[3] play the 3\n\n[3]", 3),
        ("Not [1], but **[3]** [GAME]", 3),
        ("<think>Move 1 is weak.</think>3", 3),
        ("[3]<THINKING>or [1]?</THINKING>", 3),
        ("[THINK][1][/THINK][3]", 3),
        ("so [1] is weak.</think>\n3", 3),  # the chat template opened the thinking
        ("[<think>Move 1 is weak.</think>3]", 3),  # after TextArena's ActionFormattingWrapper
    ],
)
def test_a_clear_answer_is_read(answer, number):
    assert number_in(answer) == number


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        *((each, "no number") for each in ("", "-1", "2.5", "1 2", "1e1", "1_0", "three", "٣")),
        ("As player_1 I choose 3", "no number"),
        ("<think>I pick [3]", "no number"),
        ("<think>I pick [3]</think>", "no number"),
        ("I pick [3]</think>", "no number"),
        ("<think><think>[1]</think>[2]</think>", "no number"),
        ("1<think></think>2", "no number"),
        ("9" * 5000, "no number"),
        *((f"[1] no, {each}", "one whole") for each in ("[-2]", "[2.5]", "[2, 3]", "[2", "[²]")),
        ("[1] play the 1\n[2] play the 2\n[3] pl", "repeats the list"),
        ("0", "no move 0"),
        ("[1] no, [13]", "no move 13"),
    ],
    ids=lambda value: value[:30],
)
def test_an_unclear_answer_is_refused_with_its_reason(answer, reason):
    with pytest.raises(BadAnswerError, match=reason):
        read_answer(answer, MOVES)


# An answer is built of pieces, each with what it says: a number, GARBLED or nothing.
GARBLED = "garbled"
numbers = st.integers(0, len(MOVES) + 3)
chatter = st.text(st.characters(exclude_characters="[]<>"), max_size=8).map(lambda t: f" so {t} ")
named = st.builds(lambda n, gap: (f"[{gap}{n}{gap}]", n), numbers, st.sampled_from(["", " "]))
garbled = st.builds(
    lambda form, n: (form.format(n), GARBLED),
    st.sampled_from(["[-{}]", "[{}.5]", "[1,{}]", "[1 {}]", "[move {}]", "[{}e0]", "[{} or "]),
    numbers,
)
aloud = named | garbled | st.tuples(chatter | numbers.map(" player_{} ".format), st.none())
thought = st.builds(
    lambda tag, pieces: (f"<{tag}>{''.join(text for text, _ in pieces)}</{tag}>", None),
    st.sampled_from(["think", "thinking", "Reasoning"]),
    st.lists(aloud | numbers.map(lambda n: (str(n), n)), max_size=3),
)


@settings(max_examples=1000)
@given(st.lists(aloud | thought, max_size=6), st.sampled_from(["", "<think>[1]", "<think>1"]))
def test_no_answer_is_read_as_a_move_that_it_does_not_name(pieces, cut_off):
    last = next((said for _, said in reversed(pieces) if said is not None), None)
    meant = last if last in MOVES else None
    assert number_in("".join(text for text, _ in pieces) + cut_off) == meant


@settings(max_examples=500)
@given(st.text("0123 []-+.,e\n") | st.text(max_size=5))
def test_any_text_is_refused_or_holds_the_number_on_its_own(answer):
    if (number := number_in(answer)) is not None:
        tight = re.sub(r"\s*([\[\]])\s*", r"\1", f"[{answer}]")
        assert re.search(rf"\[0*{number}\]", tight)


def words_of(text):
    return re.findall(r"[^\W_]+|[+−×%/]|-\d", text)


@pytest.mark.parametrize("game", envs.GAMES)
def test_the_rules_in_a_prompt_lose_their_sources_and_no_other_word(game):
    page, prompt = envs.rules_text(game), rules_prompt(make_game_spec(game))
    intro, _, rest = page.partition("## Sources")
    kept = re.sub(r"\[[RBO]\]", "", intro + rest[rest.index("\n## ") :])
    assert words_of(prompt) == words_of(kept)
    assert "rulebook" in page and "rulebook" not in prompt and "---" not in prompt


def test_a_game_needs_no_rules_but_a_lost_page_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(f"{TINY.state.__module__}.__doc__", None)
    bare, lost = (dataclasses.replace(TINY, rules_page=p) for p in (None, tmp_path / "rules.md"))
    assert rules_prompt(make_game_spec(bare)) == f"# {TINY.title}"
    with pytest.raises(envs.InputError, match=r"rules\.md"):
        rules_prompt(make_game_spec(lost))


class Script:
    """A model that gives these answers in turn, and keeps its prompts."""

    def __init__(self, *answers):
        self.answers, self.prompts = list(answers), []

    def __call__(self, prompt):
        self.prompts.append(prompt)
        return self.answers.pop(0)


@pytest.fixture
def env():
    env = envs.make("vudu")
    env.reset(seed=1)
    env.step(agents.load("heuristic", env).act(env))
    return env


def legal_in(env):
    return np.flatnonzero(env.last()[0]["action_mask"]).tolist()


def test_a_prompt_stands_alone(env):
    model, me, legal = Script("[2]"), env.agent_selection, legal_in(env)
    assert agents.load(agents.TextAgent(model, events=2), env).act(env) == legal[1]
    [prompt] = model.prompts
    story = "\n".join(map(env.event_text, env.history(me)[-2:]))
    menu = "\n".join(f"[{n}] {env.action_name(each)}" for n, each in enumerate(legal, start=1))
    assert prompt.startswith(f"{rules_prompt(env.game_spec)}\n\nYou are {me}.")
    assert f"events:\n{story}\n\nThe table:\n{env.text(me)}\n\nYour moves:\n{menu}\n" in prompt


def test_a_bad_answer_is_explained_and_gets_one_more_try(env):
    reader = agents.TextAgent(model := Script("[999]", "[1]", "no idea", "-1"))
    assert agents.load(reader, env).act(env) == legal_in(env)[0]
    assert ["there is no move 999" in prompt for prompt in model.prompts] == [False, True]
    with pytest.raises(agents.AgentError, match="forfeits"):
        agents.load(reader, env).act(env)
    assert (reader.answers, reader.bad_answers, reader.forfeits) == (4, 3, 1)


def test_a_forced_move_is_not_asked():
    seats = [{"deck": "kegger", "hand": ["Brewery"]}, {"deck": "kegger"}]
    env = table_at("havic", {"seats": seats, "phase": "property"})
    assert [agents.load(agents.TextAgent(Script()), env).act(env)] == legal_in(env)


def test_a_batch_is_one_call_and_its_bad_answers_are_another():
    batch = envs.make_batch("vudu", 3, history=True)
    masks = batch.reset(seed=0).action_mask
    model = Script(["[1]", "?", "[3]"], ["[2]"])
    actions = agents.load(agents.TextAgent(model, batched=True), batch).act(batch)
    assert actions.tolist() == [np.flatnonzero(mask)[row] for row, mask in enumerate(masks)]
    first, [second] = model.prompts
    assert len(set(first)) == 3 and second.startswith(first[1].rpartition("\n")[0])


@pytest.mark.parametrize(
    ("answer", "batched", "cause"),
    [(None, False, "a string, not None"), ("3", True, "list of 1"), ([], True, "list of 1")],
)
def test_a_function_that_returns_no_text_is_an_error_and_no_bad_answer(env, answer, batched, cause):
    with pytest.raises(agents.AgentError, match=cause):
        agents.load(agents.TextAgent(Script(answer), batched=batched), env).act(env)


def test_two_bad_answers_forfeit_a_game_of_a_match():
    entrants = {"reader": agents.TextAgent(lambda _: "no idea"), "random": "random"}
    results = benchmarks.arena("havic", entrants, games=4, workers=1)
    match = next(row for row in results["matches"] if row["label"] == "reader")
    assert [match[key] for key in ("share", "forfeits", "answers", "bad_answers")] == [0, 4, 8, 8]
