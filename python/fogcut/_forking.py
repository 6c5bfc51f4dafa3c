"""Runs a function in a process of its own, under a campaign's limits on time and memory.

The process is forked, so that any function will do, even one from a notebook's cell, which could
not be pickled. As for a command, a supervisor stands in between. It ends all that the function
started, and does so too when this process is interrupted or killed.
"""

import os
import sys
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from _fogcut import native

STDIN, STDOUT, STDERR = 0, 1, 2


def run_supervised(work: Callable[[], None], job: str, log: Path) -> str:
    """Return the supervisor's account of the run, as JSON. It is empty if the supervisor failed."""
    lifeline_out, lifeline_in = os.pipe()
    account_out, account_in = os.pipe()
    supervisor = _fork()
    if supervisor == 0:

        def supervise() -> None:
            # A terminal's Ctrl-C must not reach it. It stops when its standard input closes.
            os.setpgid(0, 0)
            os.close(lifeline_in)
            os.dup2(lifeline_out, STDIN)
            account = native.supervise_fork(job, lambda: _start(work, log, account_in))
            os.write(account_in, account.encode())

        _exit_after(supervise)
    try:
        os.close(lifeline_out)
        os.close(account_in)
        with open(account_out, encoding="utf-8", closefd=False) as account:
            return account.read()
    finally:
        os.close(lifeline_in)
        os.waitpid(supervisor, 0)
        os.close(account_out)


def _fork() -> int:
    with warnings.catch_warnings():
        # Python warns of any other thread, and the campaign's own only waits for this run.
        warnings.simplefilter("ignore", DeprecationWarning)
        return os.fork()


def _start(work: Callable[[], None], log: Path, account: int) -> int:
    """Start the work, with no input and with its output in the log. Return its process id."""
    worker = _fork()
    if worker != 0:
        return worker

    def run() -> None:
        os.setpgid(0, 0)
        os.close(account)
        os.dup2(os.open(os.devnull, os.O_RDONLY), STDIN)
        os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), STDOUT)
        os.dup2(STDOUT, STDERR)
        # A notebook's own streams write through threads that were not forked. They are kept here,
        # since dropping them would flush what the parent has yet to write.
        _inherited = sys.stdout, sys.stderr
        sys.stdout = sys.stderr = os.fdopen(STDOUT, "w", buffering=1, encoding="utf-8")
        work()

    _exit_after(run)


def _exit_after(work: Callable[[], None]) -> NoReturn:
    """Do the work and end this process, which must never return into its parent's program."""
    status = 1
    try:
        work()
        status = 0
    except BaseException:  # noqa: BLE001
        os.write(STDERR, traceback.format_exc().encode(errors="replace"))
    finally:
        os._exit(status)
