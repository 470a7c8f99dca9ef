"""Devices, which stay open with their compiled kernels and buffers from one call to the next."""

import atexit
import operator
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _core
from ._lifetime import library_call, wait_for_calls

DeviceChoice = int | str | Sequence[int] | None


@dataclass
class _WarmSet:
    lock: threading.Lock = field(default_factory=threading.Lock)
    user: int | None = None
    devices: _core.DeviceSet | None = None

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait for other threads. A thread that waited for its own run would wait for ever."""
        if self.user == threading.get_ident():
            raise RuntimeError(
                "these devices are busy with the run that called this progress function; "
                "simulate, or close the devices, once that run has returned"
            )
        with self.lock:
            self.user = threading.get_ident()
            try:
                yield
            finally:
                self.user = None

    def close(self) -> None:
        devices, self.devices = self.devices, None
        if devices is not None:
            devices.close()


class _Drivers:
    """Drivers do not start safely on two threads at once, and their threads do not survive a fork."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self._started_in: int | None = None

    def are_inherited(self) -> bool:
        return self._started_in not in (None, os.getpid())

    def claim(self) -> None:
        if self.are_inherited():
            raise RuntimeError(
                "OpenCL does not work in a process that was forked after its parent used it; "
                'use multiprocessing.get_context("spawn"), or threads'
            )
        self._started_in = os.getpid()


_drivers = _Drivers()
_warm: dict[tuple[str, int], _WarmSet] = {}


def _mask_of(choice: DeviceChoice) -> str:
    """Give the choice as -G takes it. A number becomes a mask, since -G reads 10 and 11 as masks."""
    if choice is None or isinstance(choice, str):
        return choice or ""
    numbers = {operator.index(each) for each in np.ravel(choice)}
    if not numbers or not 1 <= min(numbers) <= max(numbers) <= 1024:
        raise ValueError(f"devices {choice}: give numbers from 1, as gpuinfo() lists them")
    return "".join("1" if number in numbers else "0" for number in range(1, max(numbers) + 1))


@contextmanager
def turn_on(choice: DeviceChoice, split_cpu: int) -> Iterator[_core.DeviceSet]:
    """Wait until no other thread uses this set of devices, and open it if need be."""
    _drivers.claim()
    key = (_mask_of(choice), split_cpu)
    warm = _warm.setdefault(key, _WarmSet())
    with warm.turn():
        if warm.devices is None:
            with _drivers.lock:
                warm.devices = _core.DeviceSet(*key)
        try:
            yield warm.devices
        except RuntimeError:
            warm.close()  # a context may be of no use once its device has failed
            raise


def gpuinfo() -> list[dict[str, Any]]:
    """List the devices, GPUs first.

    Each has `id` (its number, from 1), `name`, `type`, `platform`, `driver`, `globalmem` (bytes),
    `sm` (compute units) and `devcount`.
    """
    _drivers.claim()
    with library_call(), _drivers.lock:
        found = _core.list_devices()
    return [{**device, "devcount": len(found)} for device in found]


def close_devices() -> None:
    """Free the devices' memory and kernels, once the runs in progress end. A later run reopens them."""
    if _drivers.are_inherited():
        return
    with library_call():
        for warm in list(_warm.values()):
            with warm.turn():
                warm.close()


@atexit.register
def _close_before_drivers_unload() -> None:
    wait_for_calls()
    close_devices()
