import json
import socket
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

from tests.envs.scenes import played, redealt, renamed, views
from tests.tiny.game import GAME as TINY
from tests.tiny.game import WITHOUT_HEURISTIC
from vexzoo import agents, envs
from vexzoo.cli import main
from vexzoo.envs.registry import make_game_spec
from vexzoo.web import Sitting, Viewing, serve
from vexzoo.web.pages import rules_html, scene_data
from vexzoo.web.server import make_app, open_server


def sit(seat=1, **options):
    return Sitting(
        make_game_spec("verflixxt", **options), seat, ["heuristic"], ["heuristic"], seed=4
    )


def client_of(viewing):
    return make_app(viewing).test_client()


def move(client, sitting, **changes):
    return client.post(
        "/api/move", json={"turn": sitting.turn, "action": sitting.legal[0]} | changes
    )


@pytest.mark.parametrize("game", envs.GAMES)
def test_a_seats_page_data_survives_a_redeal(game):
    for scene in views(played(envs.make(game), "random", seed=1, steps=90), 4):
        twin = redealt(scene, 2)
        assert twin.state.tobytes() != scene.state.tobytes()
        assert scene_data(twin) == scene_data(scene)


def test_the_answer_to_the_browser_is_the_same_whatever_the_hidden_cards_are():
    position = played(envs.make("verflixxt"), steps=0)
    me = position.agent_selection
    answers = []
    for env in (position, position.redeal(me, 7)):
        seat = env.possible_agents.index(me)
        sitting = Sitting(
            env.game_spec, seat, ["heuristic"], ["heuristic"], position=env.position()
        )
        answers.append(client_of(sitting).get("/api/view").text.replace(sitting.game_id, ""))
    assert answers[0] == answers[1]


def test_secrets_are_kept_until_the_game_is_over(tmp_path):
    sitting = sit(seat=2, max_steps=30)
    client = client_of(sitting)
    secret = ["/api/view?seat=all", "/api/view?seat=0&step=0", "/api/replay", "/api/chances"]
    assert [client.get(path).status_code for path in secret] == [403] * 4
    opening = client.get("/api/view?step=0").json
    assert sitting.steps > 0  # another seat began
    assert opening["moves"] == [] and not any(spot["actions"] for spot in opening["spots"])
    drawn = [entry["text"] for entry in opening["log"] if "player_0 draws" in entry["text"]]
    assert set(drawn) == {"player_0 draws a card"}

    while sitting.legal:
        assert move(client, sitting).status_code == 200
    assert [client.get(path).status_code for path in secret] == [200] * 4
    (tmp_path / "game.json").write_bytes(client.get("/api/replay").data)
    replay = envs.load_replay(tmp_path / "game.json")
    assert replay.env_at().position() == sitting.env.position()
    assert replay.agents == ["heuristic", "heuristic", "human", "heuristic"]


@pytest.mark.parametrize("on_illegal", ["raise", "forfeit"])
def test_an_illegal_or_stale_move_is_explained_and_changes_nothing(on_illegal):
    sitting = sit(on_illegal=on_illegal)
    client, old_turn = client_of(sitting), sitting.turn
    move(client, sitting)
    before = sitting.env.position()
    illegal = next(each for each in range(99) if each not in sitting.legal)
    for changes, status, words in [
        ({"action": illegal}, 400, "is illegal for player_1; legal:"),
        ({"turn": old_turn}, 409, "moved on"),
        ({"turn": sit().turn}, 409, "a new game has begun"),
        *(({"action": bad}, 400, "action is from 0 to") for bad in (-1, 10**30, "1", True, None)),
    ]:
        answer = move(client, sitting, **changes)
        assert (answer.status_code, words in answer.json["error"]) == (status, True)
    assert client.post("/api/move", json=[1]).status_code == 400
    assert client.post("/api/move", data="{", content_type="application/json").status_code == 400
    assert client.post("/api/deal", json={"turn": sitting.turn}).status_code == 400
    assert sitting.env.position() == before


def test_of_two_requests_at_once_one_moves():
    sitting = sit()
    app, posted = make_app(sitting), {"turn": sitting.turn, "action": sitting.legal[0]}
    with ThreadPoolExecutor(2) as pool:
        answers = pool.map(lambda _: app.test_client().post("/api/move", json=posted), range(2))
        assert sorted(answer.status_code for answer in answers) == [200, 409]


@pytest.mark.parametrize("query", ["step=-1", "step=9999", "step=x", "seat=4", "seat=²"])
def test_a_bad_step_or_seat_is_explained(query):
    answer = client_of(sit()).get(f"/api/view?{query}")
    assert (answer.status_code, "is from 0 to" in answer.json["error"]) == (400, True)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "table.example"},
        {"Host": "localhost.table.example"},
        {"Origin": "http://table.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
    ],
)
def test_other_hosts_and_origins_are_refused(headers):
    sitting = sit()
    client, turn = client_of(sitting), sitting.turn  # this client opens no socket
    posted = {"turn": turn, "action": sitting.legal[0]}
    assert client.get("/api/view", headers=headers).status_code == 403
    assert client.post("/api/move", json=posted, headers=headers).status_code == 403
    assert client.post("/api/move", data=json.dumps(posted)).status_code == 415
    assert sitting.turn == turn
    own = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert client.post("/api/move", json=posted, headers=own).status_code == 200


def test_a_replay_takes_no_move():
    client = client_of(Viewing(played(envs.make("verflixxt"), steps=5).replay()))
    assert client.post("/api/move", json={"action": 0}).status_code == 403


def test_the_server_listens_on_loopback_and_a_port_in_use_is_explained(capsys):
    server = open_server(sit(), 0)
    assert server.socket.getsockname()[0] == "127.0.0.1"
    server.server_close()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["play", "verflixxt", "--no-browser", f"--port={port}"]) == 2
    assert f"port {port} is in use" in capsys.readouterr().err


@pytest.mark.parametrize("game", envs.GAMES)
def test_the_rules_have_the_cards_in_play_and_load_nothing(game):
    html = rules_html(make_game_spec(game))
    assert "<h1>" in html and "<table>" in html and "observation" not in html.lower()
    if game != "verflixxt":  # whose cards have no names
        html = rules_html(renamed(game, "![{}](x) <img> [a](b)"))
        assert "![1](x) &lt;img&gt; [a](b)" in html
    assert not any(unwanted in html for unwanted in ("<img", "<a ", "!--"))


def test_hints_change_no_move():
    def sitting():
        return Sitting(make_game_spec("verflixxt"), 1, ["random"], ["random"], seed=4)

    asked, unasked = sitting(), sitting()
    for _ in range(4):
        assert asked.consult(asked.advisers[0]).advice[0].action in asked.legal
        for each in (asked, unasked):
            each.move(each.legal[0])
    assert asked.env.position() == unasked.env.position()


def test_files_have_their_types_whatever_the_system_says(monkeypatch):
    monkeypatch.setattr("mimetypes.guess_type", lambda *_: ("text/plain", None))
    client = client_of(sit())
    types = [client.get(path).mimetype for path in ("/", "/static/table.js", "/static/table.css")]
    assert types == ["text/html", "text/javascript", "text/css"]
    assert client.get("/static/../server.py").status_code == 404


class BySeat:
    def act(self, view):
        return view.action_mask.argmax(axis=1)

    def evaluate(self, view):
        mask = view.action_mask
        return agents.Evaluation(mask / mask.sum(axis=1, keepdims=True), view.seat / 4)


def test_a_seats_chances_come_from_its_own_decisions_and_end_with_the_result():
    replay = played(envs.make(TINY)).replay()
    answer = client_of(Viewing(replay, judge=BySeat())).get("/api/chances").json
    to_act = [env.agent_selection for env in replay.envs()][:-1]
    assert answer["judge"] == "BySeat" and len(set(to_act)) > 1
    for seat, share in enumerate(replay.results["shares"]):
        own = [[step, seat / 4] for step, agent in enumerate(to_act) if agent == f"player_{seat}"]
        assert answer["curves"][str(seat)] == [*own, [len(replay), share]]
    assert client_of(Viewing(replay)).get("/api/chances").json["curves"] is None


def test_the_shipped_policy_is_the_judge_where_it_fits():
    replay = played(envs.make("verflixxt"), steps=12).replay()
    answer = client_of(Viewing(replay)).get("/api/chances").json
    chances = [chance for curve in answer["curves"].values() for _, chance in curve]
    assert answer["judge"] == "search:16,policy=pretrained" and len(chances) == 13
    assert all(0 <= chance <= 1 for chance in chances) and len(set(chances)) > 1


def test_a_game_with_no_picture_heuristic_or_policy_can_be_played():
    sitting = Sitting(envs.make(WITHOUT_HEURISTIC), seed=0)
    client = client_of(sitting)
    assert set(sitting.labels) == {"human", "random"} and sitting.advisers == []
    assert client.post("/api/hint", json={"turn": sitting.turn, "adviser": 0}).status_code == 400
    while moves := client.get("/api/view").json["moves"]:
        assert move(client, sitting, action=moves[0]["action"]).status_code == 200
    assert client.get("/api/view").json["results"]["scores"] == sitting.env.results()["scores"]


ODD = [-1, 1.5, "x", b"x", 10**30, [[]], {"a": 1}, np.zeros(2), object()]


@pytest.mark.parametrize("odd", ODD, ids=lambda odd: type(odd).__name__)
def test_odd_arguments_are_refused(odd):
    env = played(envs.make(TINY), steps=2)
    replay, sitting = env.replay(), Sitting(env, 0, ["random"], ["random"])
    calls = [partial(each, odd) for each in (Viewing, Sitting, Sitting.resume, serve)]
    calls += [partial(each, odd) for each in (sitting.move, sitting.consult)]
    calls += [partial(Viewing, replay, **{name: odd}) for name in ("seat", "step", "judge")]
    calls += [partial(Sitting.resume, replay, **{name: odd}) for name in ("step", "seat")]
    for name in ("seat", "opponents", "advisers", "seed", "position", "overwrite"):
        calls.append(partial(Sitting, env, **{name: odd}))
    calls += [partial(serve, sitting, port=odd), partial(serve, sitting, 0, odd)]
    if not isinstance(odd, str | bytes):
        calls.append(partial(Sitting, env, out=odd))
    for call in calls:
        with pytest.raises(envs.InputError):
            call()
