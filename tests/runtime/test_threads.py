import subprocess
import sys
import threading
import time

import pytest

from cornersmith.runtime.threads import map_in_threads


@pytest.mark.parametrize("threads", [1, 2, 50])
@pytest.mark.parametrize("count", [0, 1, 2, 40])
def test_results_come_in_order_even_from_nested_calls(threads, count):
    def triangle(n):
        return sum(map_in_threads(abs, range(n + 1), threads))

    expected = [n * (n + 1) // 2 for n in range(count)]
    assert map_in_threads(triangle, range(count), threads) == expected


def test_an_error_in_a_helper_stops_the_rest_and_reaches_the_caller():
    both, caller, started = threading.Barrier(2, timeout=30), threading.current_thread(), []

    def fail_in_helper(item):
        started.append(item)
        both.wait()
        if threading.current_thread() is not caller:
            raise KeyError(item)
        time.sleep(0.2)

    with pytest.raises(KeyError):
        map_in_threads(fail_in_helper, range(100), 2)
    assert sorted(started) == [0, 1]


def test_a_forked_child_has_helpers_of_its_own():
    program = """
import os, threading
from cornersmith.runtime.threads import map_in_threads
def meet():
    map_in_threads(threading.Barrier(2).wait, [30, 30], 2)
meet()
if os.fork():
    raise SystemExit(os.wait()[1] != 0)
meet()
"""
    assert subprocess.run([sys.executable, "-c", program], timeout=60).returncode == 0
