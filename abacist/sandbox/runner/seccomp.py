"""The system calls that a jailed session may make, compiled by libseccomp. Every other call fails with EPERM."""

from __future__ import annotations

import ctypes
import errno
import fcntl
import os
import socket
import struct
import termios

from .confinement import prctl

_ALLOWED = """
    read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek sendfile copy_file_range
    close close_range dup dup2 dup3 pipe pipe2 eventfd2 flock fsync fdatasync ftruncate fadvise64
    stat lstat fstat newfstatat statx fstatfs access faccessat faccessat2 readlink readlinkat getdents getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 creat umask
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
    sendto recvfrom getsockname shutdown
    brk mmap munmap mremap mprotect madvise msync mincore membarrier
    futex set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack restart_syscall
    alarm setitimer getitimer pause nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    getpid getppid gettid getuid geteuid getgid getegid getgroups getpgrp getrusage getrlimit setrlimit
    uname sysinfo getrandom wait4 exit exit_group
"""
# The C library falls back to an older call, whose arguments a filter can see.
_ABSENT = "clone3 openat2"
# Landlock doesn't guard a file's mode or times. Copying a file sets them, so these do nothing and report success.
_IGNORED = "chmod fchmod fchmodat fchmodat2 utime utimes utimensat"
_UNSUPPORTED = "listxattr llistxattr flistxattr"

_ALLOW, _ERRNO = 0x7FFF0000, 0x00050000
_EQUAL, _MASKED_EQUAL = 4, 7
_CLONE_THREAD = 0x10000
_SOCKET_TYPE_MASK = 0xF
_OWN_PID = 0x7ABAC157  # stands for the session's process id until that is known
_PR_SET_SECCOMP, _FILTER_MODE = 22, 2
_INSTRUCTION_BYTES = 8


class _Comparison(ctypes.Structure):
    _fields_ = (("argument", ctypes.c_uint), ("how", ctypes.c_int), ("a", ctypes.c_uint64), ("b", ctypes.c_uint64))


def _conditional_rules() -> list[tuple[str, tuple[int, ...]]]:
    controls = (fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL)
    locks = (fcntl.F_GETLK, fcntl.F_SETLK, fcntl.F_SETLKW)
    requests = (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO, termios.FIONREAD)
    # Before Linux 6.2, Landlock lets a file that is opened only for reading be truncated.
    opens = ((os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR))
    return [
        ("clone", (0, _MASKED_EQUAL, _CLONE_THREAD, _CLONE_THREAD)),
        ("kill", (0, _EQUAL, _OWN_PID)),
        ("tgkill", (0, _EQUAL, _OWN_PID)),
        ("prlimit64", (0, _EQUAL, 0)),
        # For asyncio. A connected stream can't be pointed at another address, as a datagram socket can.
        ("socketpair", (1, _MASKED_EQUAL, _SOCKET_TYPE_MASK, socket.SOCK_STREAM)),
        *(("fcntl", (1, _EQUAL, command)) for command in (*controls, *locks)),
        *(("ioctl", (1, _EQUAL, request)) for request in requests),
        *((call, (flags, _MASKED_EQUAL, *test)) for call, flags in (("open", 1), ("openat", 2)) for test in opens),
    ]


def compile_filter() -> bytes:
    library = ctypes.CDLL("libseccomp.so.2")
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(_ERRNO | errno.EPERM))

    def add(action: int, name: str, *test: int) -> None:
        number = library.seccomp_syscall_resolve_name(name.encode())
        if number >= 0:  # otherwise this architecture has no such call
            comparison = ctypes.byref(_Comparison(*test))
            _succeed(library.seccomp_rule_add_array(context, action, number, 1 if test else 0, comparison))

    actions = {_ALLOWED: _ALLOW, _ABSENT: _ERRNO | errno.ENOSYS, _IGNORED: _ERRNO, _UNSUPPORTED: _ERRNO | errno.ENOTSUP}
    for names, action in actions.items():
        for name in names.split():
            add(action, name)
    for name, test in _conditional_rules():
        add(_ALLOW, name, *test)
    reading, writing = os.pipe()  # the program is far smaller than a pipe
    _succeed(library.seccomp_export_bpf(context, writing))
    library.seccomp_release(context)
    os.close(writing)
    with os.fdopen(reading, "rb") as exported:
        return exported.read()


def install(program: bytes) -> None:
    program = program.replace(struct.pack("I", _OWN_PID), struct.pack("I", os.getpid()))
    instructions = ctypes.create_string_buffer(program)
    pointer = struct.pack("HP", len(program) // _INSTRUCTION_BYTES, ctypes.addressof(instructions))
    description = ctypes.create_string_buffer(pointer)
    prctl(_PR_SET_SECCOMP, _FILTER_MODE, ctypes.addressof(description))


def _succeed(result: int) -> None:
    if result < 0:
        raise OSError(-result, f"libseccomp: {os.strerror(-result)}")
