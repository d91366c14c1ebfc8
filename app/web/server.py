"""The web server. It listens on loopback alone, and answers only its own page."""

import errno
import re
import socket
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, jsonify, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from vexzoo.envs import InputError
from vexzoo.envs.common.validation import quoted, require
from vexzoo.envs.core.rendering.scene import scene_of
from vexzoo.envs.core.rules.seats import agent_name
from vexzoo.web.pages import rules_html, scene_data
from vexzoo.web.sitting import Sitting, Viewing

LOOPBACK = "127.0.0.1"
# Any port, so that an SSH tunnel works. A page of another site cannot send these names.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_LARGEST_REQUEST = 4096


def _refuse_strangers() -> None:
    host = request.headers.get("Host", "")
    if not _OWN_HOST.fullmatch(host):
        abort(403, f"this table answers only as {LOOPBACK} or localhost")
    if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        abort(403, "this table answers only its own page")


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _refusal(error: Exception) -> tuple[Response, int]:
    if isinstance(error, HTTPException):
        return jsonify(error=error.description), error.code or 400
    return jsonify(error=str(error)), 400


def _query_number(name: str, default: int, highest: int) -> int:
    text = request.args.get(name, str(default))
    fits = re.fullmatch(r"[0-9]{1,9}", text) and int(text) <= highest
    require(fits, f"{name} is from 0 to {highest}, not {quoted(text)}")
    return int(text)


def _posted_number(name: str, count: int) -> int:
    number = request.get_json().get(name)
    fits = type(number) is int and 0 <= number < count
    require(fits, f"{name} is from 0 to {count - 1}, not {quoted(number)}")
    return int(number)


class _Routes:
    """One request at a time works on the game, so that two clicks cannot both be its next move."""

    def __init__(self, viewing: Viewing) -> None:
        self._viewing = viewing
        self._game_spec = viewing.env.game_spec
        self._lock = threading.Lock()

    def view(self) -> dict[str, Any]:
        viewing = self._viewing
        with self._lock:
            seat = self._chosen_seat()
            opening = viewing.steps if isinstance(viewing, Sitting) else viewing.first_step
            step = _query_number("step", opening, viewing.steps)
            scene = scene_of(viewing.env.state_batch, 0, seat, step)
            data = scene_data(scene, sharp="sharp" in request.args) | {
                "title": self._game_spec.game.title,
                "note": viewing.note,
                "players": [agent_name(each) for each in range(self._game_spec.num_players)],
                "labels": viewing.labels,
                "seat": seat,
                "step": step,
                "steps": viewing.steps,
                "keeps_secrets": viewing.keeps_secrets,
                "sitting": None,
            }
            if isinstance(viewing, Sitting):
                data["sitting"] = {
                    "turn": viewing.turn,
                    "may_move": bool(viewing.legal),
                    "advisers": [adviser.label for adviser in viewing.advisers],
                    "problem": viewing.problem,
                }
            return data

    def _chosen_seat(self) -> int | None:
        seat = self._viewing.seat
        if "seat" in request.args:
            is_open = request.args["seat"] == "all"
            seat = None if is_open else _query_number("seat", 0, self._game_spec.num_players - 1)
        if self._viewing.keeps_secrets and seat != self._viewing.seat:
            abort(403, "the other views open when the game is over")
        return seat

    def rules(self) -> dict[str, Any]:
        return {"html": rules_html(self._game_spec.game)}

    def replay(self) -> Response:
        name = f"{self._game_spec.game.name}-replay.json"
        with self._lock, tempfile.TemporaryDirectory() as folder:
            if self._viewing.keeps_secrets:
                abort(403, "the replay tells every card, so it can be saved when the game is over")
            self._viewing.replay().save(path := Path(folder, name))
            response = Response(path.read_bytes(), mimetype="application/json")
        response.headers.set("Content-Disposition", "attachment", filename=name)
        return response

    def _sitting_at_turn(self) -> Sitting:
        if not isinstance(self._viewing, Sitting):
            abort(403, "a replay can only be watched")
        posted = request.get_json()
        require(isinstance(posted, dict), "send a JSON object")
        if posted.get("turn") != self._viewing.turn:
            abort(409, "the game has moved on since then, so nothing was played")
        return self._viewing

    def move(self) -> dict[str, Any]:
        with self._lock:
            sitting = self._sitting_at_turn()
            before = sitting.steps
            sitting.move(_posted_number("action", self._game_spec.num_actions))
            return {"step": before + 1}

    def hint(self) -> dict[str, Any]:
        with self._lock:
            sitting = self._sitting_at_turn()
            adviser = sitting.advisers[_posted_number("adviser", len(sitting.advisers))]
            return {"advice": [each._asdict() for each in sitting.hint(adviser)]}

    def deal(self) -> dict[str, Any]:
        with self._lock:
            self._sitting_at_turn().deal_again()
            return {"step": 0}


def make_app(viewing: Viewing) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = _LARGEST_REQUEST
    app.before_request(_refuse_strangers)
    app.after_request(_add_headers)
    for kind in (HTTPException, InputError):
        app.register_error_handler(kind, _refusal)
    routes = _Routes(viewing)
    app.add_url_rule("/", "page", lambda: app.send_static_file("index.html"))
    for method, names in (("GET", "view rules replay"), ("POST", "move hint deal")):
        for name in names.split():
            app.add_url_rule(f"/api/{name}", name, getattr(routes, name), methods=[method])
    return app


class _QuietHandler(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        pass


def open_server(viewing: Viewing, port: int) -> BaseWSGIServer:
    require(0 <= port < 2**16, f"a port is from 0 to 65535, not {port}")
    # Bound here, as Werkzeug would end the process over a port in use.
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        why = "is in use" if error.errno == errno.EADDRINUSE else "cannot be opened"
        raise InputError(f"port {port} {why}: pick another with --port, or 0 for any") from error
    with listener:
        return make_server(
            LOOPBACK,
            listener.getsockname()[1],
            make_app(viewing),
            threaded=True,
            request_handler=_QuietHandler,
            fd=listener.fileno(),
        )


def serve(viewing: Viewing, port: int, open_browser: bool) -> None:
    server = open_server(viewing, port)
    address = f"http://{LOOPBACK}:{server.port}/"
    print(f"The table is at {address} (Ctrl+C closes it)", flush=True)
    if open_browser:  # in a thread, as some browsers do not return until they are closed
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.serve_forever()
