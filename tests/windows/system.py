"""What Windows and Excel do to a running boa."""

import ctypes
import subprocess
import sys
import sysconfig
import threading
from contextlib import contextmanager
from pathlib import Path

BOA = Path(sysconfig.get_path("scripts")) / "boa.exe"
PATIENCE = 600
"""Seconds, enough to compile on a busy machine."""
CTRL_C, CTRL_BREAK = 0, 1
_READ_AND_WRITE, _SHARE_READ, _OPEN_EXISTING = 0xC0000000, 1, 3
_PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def run(folder, *arguments, status=0):
    """Run the installed command."""
    command = [BOA, *arguments]
    done = subprocess.run(command, cwd=folder, encoding="utf-8", timeout=PATIENCE, **_PIPES)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stdout + done.stderr
    return done


@contextmanager
def running(folder, *arguments):
    """Without the launcher boa.exe, so that the process is boa's own."""
    command = [sys.executable, "-m", "boa", *arguments]
    with subprocess.Popen(command, cwd=folder, encoding="utf-8", **_PIPES) as process:
        (watchdog := threading.Timer(PATIENCE, process.kill)).start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


def press(key, process):
    """As a console does it, by a new thread in the process. So these tests need no console."""
    kernel, pointer = ctypes.WinDLL("kernel32"), ctypes.c_void_p
    kernel.CreateRemoteThread.argtypes = [pointer] * 7
    handler = ctypes.cast(ctypes.WinDLL("kernelbase").CtrlRoutine, pointer)
    assert kernel.CreateRemoteThread(int(process._handle), None, 0, handler, key, 0, None)


@contextmanager
def open_in_excel(path):
    """Excel lets others read a workbook, but not write, rename or delete it."""
    import _winapi

    handle = _winapi.CreateFile(str(path), _READ_AND_WRITE, _SHARE_READ, 0, _OPEN_EXISTING, 0, 0)
    (owner := path.with_name(f"~${path.name}")).write_bytes(b"\x04User".ljust(165))
    try:
        yield
    finally:
        _winapi.CloseHandle(handle)
        owner.unlink()
