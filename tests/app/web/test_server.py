import json
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.envs.scenes import played, redealt, views
from vexzoo import envs
from vexzoo.cli import main
from vexzoo.envs.registry import make_game_spec
from vexzoo.web import Sitting, Viewing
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
        answers.append(client_of(sitting).get("/api/view").text.replace(sitting.turn, ""))
    assert answers[0] == answers[1]


def test_secrets_are_kept_until_the_game_is_over(tmp_path):
    sitting = sit(seat=2, max_steps=30)
    client = client_of(sitting)
    secret = ["/api/view?seat=all", "/api/view?seat=0&step=0", "/api/replay"]
    assert [client.get(path).status_code for path in secret] == [403] * 3
    opening = client.get("/api/view?step=0").json
    assert sitting.steps > 0  # another seat began
    assert opening["moves"] == [] and not any(spot["actions"] for spot in opening["spots"])
    drawn = [entry["text"] for entry in opening["log"] if "player_0 draws" in entry["text"]]
    assert set(drawn) == {"player_0 draws a card"}

    while sitting.legal:
        assert move(client, sitting).status_code == 200
    assert [client.get(path).status_code for path in secret] == [200] * 3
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
def test_the_rules_are_the_games_page_and_load_nothing(game):
    html = rules_html(make_game_spec(game).game)
    assert "<h1>" in html and "<table>" in html
    assert not any(unwanted in html for unwanted in ("<img", "<a ", "!--"))


def test_hints_give_visits_or_probabilities_and_change_no_move():
    def sitting():
        return Sitting(make_game_spec("verflixxt"), 1, ["random"], ["search:40", "random"], seed=4)

    asked, unasked = sitting(), sitting()
    search, random = asked.advisers
    visits = [int(advice.figure.split()[0]) for advice in asked.hint(search)]
    assert (len(visits), sum(visits)) == (len(asked.legal), 40)
    assert visits == sorted(visits, reverse=True)
    assert asked.hint(random)[0].action in asked.legal

    odds = np.zeros((1, asked.env.game_spec.num_actions))
    odds[0, asked.legal[:2]] = 0.25, 0.75
    random.probabilities = lambda state_batch, rows: odds
    assert asked.hint(random)[:2] == [(asked.legal[1], "75.0%"), (asked.legal[0], "25.0%")]
    for _ in range(4):
        for each in (asked, unasked):
            each.move(each.legal[0])
    assert asked.env.position() == unasked.env.position()
