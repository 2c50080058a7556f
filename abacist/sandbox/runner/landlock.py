"""Limit which files a process may touch, with Linux's Landlock. See landlock(7)."""

from __future__ import annotations

import ctypes
import os
import stat
import struct
from contextlib import suppress

from .confinement import checked, libc

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on every architecture
_ASK_VERSION = _PATH_BENEATH = 1

_WRITE_FILE, _READ_FILE, _READ_DIR, _REMOVE_DIR, _REMOVE_FILE = (1 << bit for bit in range(1, 6))
_MAKE_DIR, _MAKE_FILE, _MOVE, _TRUNCATE = (1 << bit for bit in (7, 8, 13, 14))
_RIGHTS_BY_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}  # how many rights each version knows; later ones know 16 or more
_FILE_RIGHTS = _WRITE_FILE | _READ_FILE | _TRUNCATE
_SCOPES_VERSION, _SOCKETS_AND_SIGNALS = 6, 0b11

READ = _READ_FILE | _READ_DIR
WRITE = READ | _WRITE_FILE | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _MOVE | _TRUNCATE


def version() -> int:
    return checked(_call(_CREATE_RULESET, None, 0, _ASK_VERSION))


def restrict(allowed: dict[str, int]) -> None:
    """From now on, this process has only these rights beneath these paths."""
    abi = version()
    known = (1 << _RIGHTS_BY_VERSION.get(abi, 16)) - 1
    handled = struct.pack("QQQ", known, 0, _SOCKETS_AND_SIGNALS if abi >= _SCOPES_VERSION else 0)
    ruleset = checked(_call(_CREATE_RULESET, handled, len(handled), 0))
    for path, rights in allowed.items():
        with suppress(FileNotFoundError, PermissionError):
            _allow(ruleset, path, rights & known)
    checked(_call(_RESTRICT_SELF, ruleset, 0))
    os.close(ruleset)


def _allow(ruleset: int, path: str, rights: int) -> None:
    descriptor = os.open(path, os.O_PATH)
    if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
        rights &= _FILE_RIGHTS
    checked(_call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, descriptor), 0))
    os.close(descriptor)


def _call(*arguments: int | bytes | None) -> int:
    return libc.syscall(*(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments))
