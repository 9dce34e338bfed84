"""Runs the web app."""

import logging
import socket
from collections.abc import Sequence
from pathlib import Path

from waitress.server import create_server

from conquire.core.memory import short_pauses
from conquire.errors import ConquireError
from conquire.web.app import UPLOAD_LIMIT, create_app
from conquire.web.store import Store

THREADS = 64
"""Enough that people waiting for a slow solve leave threads for everyone else."""


def run(folder: Path, host: str, port: int, names: Sequence[str]) -> None:
    everywhere = host in ("0.0.0.0", "::")
    own = [socket.gethostname()] if everywhere else [f"[{host}]" if ":" in host else host]
    store = Store(folder)
    try:
        app = create_app(store, [*names, *own, "localhost", "127.0.0.1"])
        server = create_server(
            app, host=host, port=port, threads=THREADS, connection_limit=500, max_request_body_size=UPLOAD_LIMIT
        )
    except (OSError, ValueError) as error:
        raise ConquireError(f"cannot listen on {host}:{port}: {error}") from None
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    port = getattr(server, "effective_port", port)
    print(f"Open http://{[*names, *own][0]}:{port}/#token={store.owner_token}", flush=True)
    print(
        f"That link is the owner's key: keep it to yourself. Interviews are kept in {folder}. Ctrl-C stops.", flush=True
    )
    try:
        with short_pauses():
            server.run()
    finally:
        store.close()
