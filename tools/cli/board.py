"""`board`."""

import html
import secrets
import socket
import tempfile
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import platformdirs

from ...casebase.formats.text import describe
from ...cbr.errors import NOTICES, InputError
from ..system.memory import give_memory_back
from .common import PATH, archive_option, nearby_base_option
from .judge_options import teacher_option

_THREADS = 8
_USUAL_PORT = 8064


def _free_port(host: str) -> int:
    """The usual one if it can be had, since a browser remembers the open game for each port."""
    try:
        socket.create_server((host, _USUAL_PORT)).close()
    except OSError:
        return 0
    return _USUAL_PORT


def _open_in_browser(address: str) -> Callable[[], None]:
    """Other users can read a command line, so the browser is given a file of ours alone, which leads it on.

    A Snap browser can read neither the temporary folder nor a hidden one, so the file is in the home folder. Returns a
    function that removes it.
    """
    folder = tempfile.TemporaryDirectory(prefix="precedent-board-", dir=Path.home())
    page, link = Path(folder.name).absolute() / "open.html", html.escape(address)
    page.touch(0o600)
    page.write_text(
        f'<!doctype html>\n<meta charset="utf-8">\n<meta http-equiv="refresh" content="0;url={link}">\n'
        f'<title>Precedent</title>\n<a href="{link}">Open the board</a>\n',
        encoding="utf-8",
    )
    threading.Thread(target=webbrowser.open, args=(page.as_uri(),), daemon=True).start()
    return folder.cleanup


@click.command()
@nearby_base_option
@archive_option
@click.option(
    "--games",
    type=PATH,
    envvar="PRECEDENT_GAMES",
    help="The folder for your games and puzzles.  [default: `Precedent` in your documents]",
)
@teacher_option
@click.option("--syzygy", metavar="FOLDER", help="Analyse endings and judge lessons by these tables, where they reach.")
@click.option("--port", type=click.IntRange(0, 65535), help="[default: 8064, or any that is free]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def board(
    base: str,
    archive: Path | None,
    games: Path | None,
    teacher: str | None,
    syzygy: str | None,
    port: int | None,
    no_browser: bool,
) -> None:
    """Explore, teach, play and review on a board in your browser. Ctrl-C ends it."""
    from waitress.server import create_server

    from ...casebase.games.archive.finding import Archive
    from ..authoring.improving.setup import Setup
    from ..web.server import HOST, MAX_REQUEST, make_app
    from ..web.shared import Shared

    give_memory_back()
    folder = (games or platformdirs.user_documents_path() / "Precedent").absolute()
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is not a folder; name another with --games")
    shared = Shared(base, lambda: Archive(archive), folder, Setup.of(teacher, syzygy))
    token = secrets.token_urlsafe(16)
    options = {"host": HOST, "threads": _THREADS, "max_request_body_size": MAX_REQUEST}
    try:
        server: Any = create_server(make_app(shared, token), port=_free_port(HOST) if port is None else port, **options)
    except OSError as error:
        raise InputError(f"cannot listen on port {port}: {error.strerror}") from None
    threading.Thread(target=shared.start, daemon=True).start()
    address = f"http://{HOST}:{server.effective_port}/?token={token}"
    print(f"The board is at {address}\nYour games are kept in {folder}\nCtrl-C ends it.", flush=True)
    try:
        if not no_browser:
            try:
                shared.on_visit = _open_in_browser(address)
            except OSError as error:
                NOTICES.warning(f"no browser was started ({describe(error)}); open that address in one")
        server.run()
    finally:
        shared.close()
