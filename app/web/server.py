"""The web server. It listens on loopback alone, and answers only its own page."""

import errno
import re
import socket
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, jsonify, request, send_from_directory
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from vexzoo.envs import InputError
from vexzoo.envs.common.reading import parse_json
from vexzoo.envs.common.validation import quoted, require
from vexzoo.envs.core.rendering.scene import short_label
from vexzoo.web.drafts import Draft
from vexzoo.web.pages import rules_html, view_data
from vexzoo.web.sitting import Sitting
from vexzoo.web.viewing import Viewing, chance_curves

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
_LARGEST_NUMBER = 10**9 - 1
_STATIC = Path(__file__).with_name("static")
# Not the system's table, which on some machines calls a script plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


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


def _query_actions(name: str) -> list[int]:
    text = request.args.get(name, "")
    fits = re.fullmatch(r"([0-9]{1,9}(,[0-9]{1,9})*)?", text)
    require(fits, f"{name} is actions with commas between them, not {quoted(text)}")
    return [int(each) for each in text.split(",") if each]


def _posted() -> dict[str, Any]:
    if not request.is_json:  # which a form on another site cannot send
        abort(415, "send JSON, as application/json")
    posted: dict[str, Any] = parse_json(request.get_data(), "the request")
    require(isinstance(posted, dict), "send a JSON object")
    return posted


def _checked_number(name: str, number: Any, count: int) -> int:
    fits = type(number) is int and 0 <= number < count
    require(fits, f"{name} is from 0 to {count - 1}, not {quoted(number)}")
    return int(number)


def _chosen_draft(sitting: Sitting) -> Draft:
    draft = sitting.draft(_query_actions("draft"))
    if "without" not in request.args:
        return draft
    return draft.without(_query_number("without", 0, len(draft.actions) - 1))


def _static_file(filename: str) -> Response:
    return send_from_directory(_STATIC, filename, mimetype=_TYPES.get(Path(filename).suffix))


class _Routes:
    """One request at a time works on the game, so that two clicks cannot both be its next move."""

    def __init__(self, viewing: Viewing) -> None:
        self._viewing = viewing
        self._game_spec = viewing.env.game_spec
        self._lock = threading.Lock()

    def view(self) -> dict[str, Any]:
        viewing, sharp = self._viewing, "sharp" in request.args
        with self._lock:
            seat, step, logged = viewing.seat, viewing.opening_step, 0
            # What a page asks of an earlier game means nothing in this one.
            is_this_game = request.args.get("game", viewing.game_id) == viewing.game_id
            if is_this_game:
                seat, step = self._chosen_seat(), _query_number("step", step, viewing.steps)
                logged = _query_number("logged", 0, _LARGEST_NUMBER)
            draft = None
            if isinstance(viewing, Sitting) and viewing.legal and step == viewing.steps:
                # Nor do the picks of an earlier decision mean anything in this one.
                is_this_turn = request.args.get("turn") == viewing.turn
                draft = _chosen_draft(viewing) if is_this_turn else viewing.draft()
            return view_data(viewing, seat, step, draft, sharp, logged)

    def turn(self) -> dict[str, Any]:
        """For a page to see, at little cost, whether another one has played."""
        with self._lock:
            return {"turn": self._viewing.turn if isinstance(self._viewing, Sitting) else None}

    def _chosen_seat(self) -> int | None:
        seat = self._viewing.seat
        if "seat" in request.args:
            is_open = request.args["seat"] == "all"
            seat = None if is_open else _query_number("seat", 0, self._game_spec.num_players - 1)
        if self._viewing.keeps_secrets and seat != self._viewing.seat:
            abort(403, "the other views open when the game is over")
        return seat

    def rules(self) -> dict[str, Any]:
        return {"html": rules_html(self._game_spec)}

    def replay(self) -> Response:
        name = f"{self._game_spec.game.name}-replay.json"
        with self._lock, tempfile.TemporaryDirectory() as folder:
            if self._viewing.keeps_secrets:
                abort(403, "the replay tells every card, so it can be saved when the game is over")
            self._viewing.replay().save(path := Path(folder, name))
            response = Response(path.read_bytes(), mimetype="application/json")
        response.headers.set("Content-Disposition", "attachment", filename=name)
        return response

    def chances(self) -> dict[str, Any]:
        with self._lock:
            if self._viewing.keeps_secrets:
                abort(403, "the others' chances tell of their cards, so they open after the game")
            replay, seat = self._viewing.replay(), self._chosen_seat()
        # Outside the lock, as a judge may take long, and the person can step on meanwhile.
        judge = self._viewing.judge
        curves = judge and chance_curves(replay, judge, seat)
        name = judge and short_label(judge.label)
        return {"judge": name, "curves": curves, "is_over": replay.results is not None}

    def _sitting_at(self, turn: Any) -> Sitting:
        viewing = self._viewing
        if isinstance(turn, str) and not turn.startswith(viewing.game_id):
            abort(409, "a new game has begun, so nothing was played")
        if not isinstance(viewing, Sitting):
            abort(403, "a replay can only be watched")
        if turn != viewing.turn:
            abort(409, "the game has moved on since then, so nothing was played")
        return viewing

    def _posted_steps(self, posted: dict[str, Any]) -> list[int]:
        steps = posted.get("draft", [])
        require(isinstance(steps, list), f"draft is a list of actions, not {quoted(steps)}")
        return [_checked_number("action", each, self._game_spec.num_actions) for each in steps]

    def move(self) -> dict[str, Any]:
        """Play the actions of `draft`, if there are any, and then `action`."""
        posted = _posted()
        with self._lock:
            sitting = self._sitting_at(posted.get("turn"))
            last = _checked_number("action", posted.get("action"), self._game_spec.num_actions)
            actions = [*self._posted_steps(posted), last]
            step = sitting.steps + len(actions)
            sitting.move(*actions)
            return {"step": step}

    def hint(self) -> dict[str, Any]:
        posted = _posted()
        with self._lock:
            sitting = self._sitting_at(posted.get("turn"))
            require(sitting.advisers, "no agent gives hints at this table")
            index = _checked_number("adviser", posted.get("adviser"), len(sitting.advisers))
            hint = sitting.consult(sitting.advisers[index], self._posted_steps(posted))
            return hint._asdict() | {"advice": [each._asdict() for each in hint.advice]}

    def deal(self) -> dict[str, Any]:
        posted = _posted()
        with self._lock:
            self._sitting_at(posted.get("turn")).deal_again()
            return {"step": 0, "game": self._viewing.game_id}


def make_app(viewing: Viewing) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = _LARGEST_REQUEST
    app.before_request(_refuse_strangers)
    app.after_request(_add_headers)
    for kind in (HTTPException, InputError):
        app.register_error_handler(kind, _refusal)
    routes = _Routes(viewing)
    app.add_url_rule("/", "page", lambda: _static_file("index.html"))
    app.add_url_rule("/static/<path:filename>", "static", _static_file)
    for method, names in (("GET", "view turn rules replay chances"), ("POST", "move hint deal")):
        for name in names.split():
            app.add_url_rule(f"/api/{name}", name, getattr(routes, name), methods=[method])
    return app


class _QuietHandler(WSGIRequestHandler):
    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        pass


def open_server(viewing: Viewing, port: int) -> BaseWSGIServer:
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
    try:
        server.serve_forever()
    finally:
        if isinstance(viewing, Sitting):
            print(f"\n{viewing.close()}", flush=True)
