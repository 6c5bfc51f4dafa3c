"""Hands a function's plans to a campaign, at little cost to the function."""

import threading
import time
from pathlib import Path
from typing import Any

from fogcut._plan import Plan
from fogcut._values import write_json

# After a plan is written, the next waits so many times as long as that took.
REST = 9


class Outbox:
    """Keeps the latest plan in the file that the campaign watches.

    Writing a plan names every site, which can take far longer than finding the next one. So of
    plans that come quickly, only the latest is written. A timer does that, since the function may
    work on for long before it yields again, or be killed first.
    """

    def __init__(self, file: Path) -> None:
        self._file = file
        self._lock = threading.Lock()
        self._latest: Plan | None = None
        self._timer: threading.Timer | None = None
        self._rest_ends = 0.0

    def put(self, plan: Plan) -> None:
        """Write a plan now, or soon."""
        with self._lock:
            self._latest = plan
            if self._timer is not None:
                return
            wait = self._rest_ends - time.perf_counter()
            if wait <= 0:
                self._write()
            else:
                self._timer = threading.Timer(wait, self._write_late)
                self._timer.start()

    def close(self, own_seconds: float) -> None:
        """Write the last plan, with the time that the function took."""
        with self._lock:
            if self._timer is not None:
                self._timer.cancel()
                self._timer = None
            self._write(seconds={"solve": own_seconds})

    def _write_late(self) -> None:
        with self._lock:
            # It may have gone off just as the outbox was closed.
            if self._timer is not None:
                self._timer = None
                self._write()

    def _write(self, **more: Any) -> None:
        started = time.thread_time()
        keys = {"status": "unknown"} if self._latest is None else self._latest.to_dict()
        write_json(self._file, keys | more)
        self._rest_ends = time.perf_counter() + REST * (time.thread_time() - started)
