"""Hands freed memory back to the system."""

import ctranslate2

from iris_voice.system import heap


def give_back() -> None:
    """CTranslate2 and glibc each keep a job's buffers for the next, over 100 MB after a long one."""
    # Older CTranslate2 has no cache.
    if clear_cache := getattr(ctranslate2, "clear_cpu_allocator_cache", None):
        clear_cache()
    heap.trim()
