import os
import time

import pytest

from gclass.io import isolation


def test_a_crash_is_noticed_after_the_idle_process_has_ended(monkeypatch):
    monkeypatch.setattr(isolation, "_IDLE_SECONDS", 0.2)
    monkeypatch.setattr(isolation, "_MOST_SECONDS", 20)
    isolation._worker.cache_clear()
    isolation.isolated(int)
    while isolation._worker()._processes:
        time.sleep(0.05)
    time.sleep(0.5)
    # A crash that went unnoticed would end in a TimeoutError.
    with pytest.raises(RuntimeError):
        isolation.isolated(os._exit, 1)
