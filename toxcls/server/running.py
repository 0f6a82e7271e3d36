"""Runs the server's process: its deadlines, and what its signals mean."""

import signal
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import uvicorn
from starlette.types import ASGIApp

from toxcls.errors import first_line
from toxcls.server.connection import protocol_with_deadline
from toxcls.server.scorers import Scorers


def reload_on_hangup(scorers: Scorers, report: Callable[[str], None]) -> None:
    def reload() -> None:
        try:
            scorers.reload()
        except Exception as error:
            report(f"Not reloaded, so the old lists stay: {first_line(error)}")
        else:
            report(f"Reloaded: {scorers.usual.signature}")

    if hasattr(signal, "SIGHUP"):  # Windows has none
        one_by_one = ThreadPoolExecutor(1)
        signal.signal(signal.SIGHUP, lambda *_: one_by_one.submit(reload))


def run(app: ASGIApp, listener: socket.socket, read_timeout: float, shutdown_timeout: int) -> None:
    config = uvicorn.Config(
        app,
        http=protocol_with_deadline(read_timeout),
        ws="none",
        timeout_graceful_shutdown=shutdown_timeout,
        access_log=False,  # it would show ?key=
        log_level="warning",
    )
    uvicorn.Server(config).run([listener])
