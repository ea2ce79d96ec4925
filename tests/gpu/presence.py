"""The one rule for when a test in Python that needs a GPU is skipped. presence.h is C's."""

import ctypes
import functools
import os

STUB_LIBRARY, NO_DEVICE = 34, 100


def _is_absent():
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return True
    count = ctypes.c_int()
    result = driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))
    return result in (NO_DEVICE, STUB_LIBRARY) if result else count.value == 0


@functools.cache
def gpu_tests_are_skipped():
    """True only if there is no driver or it sees no device, and TARO_REQUIRE_GPU is unset, empty
    or 0. Otherwise the test must run, and fails if the GPU does not work. It asks the driver and
    not taro-sim, so that no fault of ours can turn a failure into a skip."""
    return os.environ.get("TARO_REQUIRE_GPU", "") in ("", "0") and _is_absent()
