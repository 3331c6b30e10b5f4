"""Ctrl-C at awkward moments. Each program sends it to itself, so no test depends on the clock."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")

AT_EACH_IMPORT = """
import os, sys
import boa.__main__

def run(fatal):
    imports = 0
    def interrupt(event, _):
        nonlocal imports
        if event == "import" and (imports := imports + 1) == fatal:
            os.kill(os.getpid(), 2)
    sys.addaudithook(interrupt)
    sys.argv = ["boa", "--help"]
    boa.__main__.main()

for fatal in [*range(1, 12), *range(12, 60, 12)]:
    if not (child := os.fork()):
        run(fatal)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""
AS_A_COMMAND = """
import atexit, os, signal, sys, time, types
import boa.__main__

def ctrl_c():
    signal.raise_signal(signal.SIGINT)

def command():
{}

sys.modules["boa.cli.main"] = types.SimpleNamespace(main=command)
boa.__main__.main()
"""


def run(program):
    command = [sys.executable, "-c", program]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, process_group=0)


def run_command(body):
    return run(AS_A_COMMAND.format(textwrap.indent(body, "    ")))


def test_nothing_is_imported_before_the_command_is_ready_for_ctrl_c():
    program = (
        "import sys; had = set(sys.modules); import boa.__main__; print(*sys.modules.keys() - had)"
    )
    command = [sys.executable, "-S", "-c", program]  # Without whatever `site` has imported.
    checkout = Path(__file__).parents[2]
    imported = subprocess.run(command, cwd=checkout, capture_output=True, text=True).stdout.split()
    assert sorted(imported) == ["boa", "boa.__main__"]


def test_ctrl_c_during_any_import_is_silent():
    done = run(AT_EACH_IMPORT)
    assert (set(done.stdout.split()), done.stderr) == ({"130"}, "")


@pytest.mark.parametrize(
    "body",
    [
        "try: ctrl_c()\nexcept BaseException: raise ImportError('A library failed') from None",
        "try: ctrl_c()\nexcept BaseException: sys.excepthook(*sys.exc_info()); raise",
        "class Dying:\n    def __del__(self): ctrl_c()\nDying()\nwhile True: time.sleep(0.01)",
        "signal.raise_signal(signal.SIGTERM)",
        "try: ctrl_c()\nfinally: ctrl_c()",
    ],
    ids=["disguised", "printed by a library", "in a finaliser", "SIGTERM", "twice"],
)
def test_ctrl_c_ends_a_command_silently(body):
    done = run_command(body)
    assert (done.returncode, done.stderr) == (130, "")


def test_ctrl_c_after_the_work_changes_nothing():
    done = run_command("atexit.register(ctrl_c)\nsys.exit(1)")
    assert (done.returncode, done.stderr) == (1, "")


def test_a_fault_keeps_its_traceback():
    assert "ZeroDivisionError" in run_command("1 / 0").stderr


def test_ctrl_c_does_not_reach_a_worker_that_is_starting():
    done = run_command(
        "import subprocess\n"
        "from boa.search.interrupts import starting_workers\n"
        "with starting_workers():\n"
        "    worker = subprocess.Popen([sys.executable, '-c', 'input()'], stdin=subprocess.PIPE)\n"
        "    os.killpg(0, signal.SIGINT)\n"
        "    worker.communicate(b'go')\n"
        "    print(worker.returncode)"
    )
    assert (done.returncode, done.stdout, done.stderr) == (130, "0\n", "")
