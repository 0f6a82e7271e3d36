"""Runs the server's process: its deadlines, and what its signals mean."""

import signal
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import uvicorn
from starlette.applications import Starlette

from toxcls.errors import first_line
from toxcls.server.connection import limited_protocol


def reload_on_hangup(reload: Callable[[], str], report: Callable[[str], None]) -> None:
    """`reload` says what it has loaded."""

    def reported() -> None:
        try:
            loaded = reload()
        except Exception as error:
            report(f"Not reloaded, so the old lists stay: {first_line(error)}")
        else:
            report(f"Reloaded: {loaded}")

    if hasattr(signal, "SIGHUP"):  # Windows has none
        one_by_one = ThreadPoolExecutor(1)
        signal.signal(signal.SIGHUP, lambda *_: one_by_one.submit(reported))


def run(app: Starlette, listener: socket.socket, read_timeout: float, shutdown_timeout: int) -> None:
    config = uvicorn.Config(
        app,
        http=limited_protocol(read_timeout, app.state.dialect),
        ws="none",
        timeout_graceful_shutdown=shutdown_timeout,
        access_log=False,  # it would show ?key=
        log_level="warning",
    )
    uvicorn.Server(config).run([listener])
