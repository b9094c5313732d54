"""Keeping a long-lived process small."""

import ctypes
import platform

_M_MMAP_THRESHOLD = -3  # from malloc.h


def give_memory_back() -> None:
    """Have glibc return large arrays to the system when they are freed. By default each thread's heap would keep the
    most that it has ever held, such as all that it took to load a base."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 1 << 18)
