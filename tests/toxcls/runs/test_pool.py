import os
from pathlib import Path

import pytest

from toxcls import InputError
from toxcls.runs.engines import local_pool


def test_a_dead_workers_item_goes_to_another_and_at_last_is_given_up(tmp_path):
    class Worker:
        signature = "same"

        def do(self, item):
            name, lives = item
            with Path(tmp_path, name).open("a") as tries:
                print(file=tries, flush=True)
                return name if tries.tell() > lives else os._exit(1)

    with local_pool(Worker(), 2, 3) as pool:
        results = dict(pool.map(Worker.do, [("a", 0), ("b", 1), ("c", 99)]))
    assert (results[0], results[1], str(results[2])) == ("a", "b", "3 workers died over it")
    assert (tmp_path / "c").stat().st_size == 3


def test_a_worker_with_other_lists_is_refused():
    class Worker:
        @property
        def signature(self):
            return f"lists:{os.getpid()}"

    with local_pool(Worker(), 2, 2) as pool, pytest.raises(InputError, match="other lists"):
        list(pool.map(print, "ab"))
