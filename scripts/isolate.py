"""Run a command in a network namespace that has only loopback, where the system allows one."""

from __future__ import annotations

import ctypes
import fcntl
import os
import socket
import struct
import sys
from pathlib import Path

CLONE_NEWUSER, CLONE_NEWNET = 0x10000000, 0x40000000
SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1


def leave_network() -> bool:
    """Move this process into a new namespace. The user keeps their id, so permissions still apply."""
    if sys.platform != "linux":
        return False
    uid, gid = os.getuid(), os.getgid()
    if ctypes.CDLL(None).unshare(CLONE_NEWNET | (CLONE_NEWUSER if uid else 0)) != 0:
        return False
    if uid:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{uid} {uid} 1")
        Path("/proc/self/gid_map").write_text(f"{gid} {gid} 1")
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    return True


def is_allowed() -> bool:
    """Try it in a child: some systems grant the namespace and then refuse to configure it."""
    child = os.fork()
    if child == 0:
        try:
            os._exit(0 if leave_network() else 1)
        except OSError:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0


def main(command: list[str]) -> None:
    isolated = is_allowed() and leave_network()
    if not isolated:
        print("This system allows no network namespace: running on the shared network.", file=sys.stderr)
    os.execvpe(command[0], command, {**os.environ, "TEST_NETWORK": "loopback" if isolated else "shared"})


if __name__ == "__main__":
    main(sys.argv[1:])
