"""The peak memory of one run in a process that makes many. Only Linux can restart the count."""

import gc
import re
from pathlib import Path

_PROCESS = Path("/proc/self")


def restart_peak() -> bool:
    """Count the peak afresh from what the process holds now. Says whether that was possible."""
    gc.collect()
    try:
        (_PROCESS / "clear_refs").write_text("5", encoding="ascii")
    except OSError:
        return False
    return True


def peak_megabytes() -> float | None:
    peak = re.search(rb"VmHWM:\s*(\d+) kB", (_PROCESS / "status").read_bytes())
    return round(int(peak[1]) * 1024 / 1e6, 1) if peak else None
