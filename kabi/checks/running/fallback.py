"""Launches that ran on the host, although the program did not ask for it."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from kabi.images.names import readable_name
from kabi.model.findings import Finding
from kabi.model.run import Run
from kabi.model.wording import counted

_KERNELS_NAMED = 3
_NO_DEVICE = (
    "The runtime had no device: offloading is disabled, or no device here takes the program's images. "
    "Unset OMP_TARGET_OFFLOAD=disabled, or build with --offload-arch for this machine's GPU (kabi check --gpu tells)."
)
_REFUSED = "The runtime did not run it on the device that was named; check the device clause and OMP_DEFAULT_DEVICE."


def fallbacks(run: Run, path: str, wanted: set[str] | None) -> Iterator[Finding]:
    """One finding for each cause, with all its kernels."""
    on_host = Counter((each.kernel, each.pid, each.device) for each in run.launches if each.ran_on == "host")
    devices = {process.pid: process.devices for process in run.processes}
    by_cause: dict[str, Counter[str | None]] = defaultdict(Counter)
    for (kernel, pid, device), times in on_host.items():
        count = devices.get(pid or 0)
        if not _is_asked_for(device, count) and (wanted is None or kernel in wanted):
            by_cause[_REFUSED if count else _NO_DEVICE][kernel] += times
    for cause, kernels in by_cause.items():
        symbols = tuple(filter(None, kernels))
        message = (
            f"{_named(list(kernels))}: {counted(kernels.total(), 'launch', 'launches')} ran on the host. {cause} "
            "OMP_TARGET_OFFLOAD=mandatory makes this an error."
        )
        only = symbols[0] if len(symbols) == 1 else None
        yield Finding("ran-on-host", "warning", message, path, only, kernels=symbols)


def _is_asked_for(device: int | None, count: int | None) -> bool:
    """The host's number is that of the devices, or omp_initial_device. With no device it is also the default."""
    return bool(count) and device in (count, -1)


def _named(kernels: list[str | None]) -> str:
    names = "; ".join(readable_name(each) if each else "an unregistered kernel" for each in kernels[:_KERNELS_NAMED])
    if len(kernels) > _KERNELS_NAMED:
        return f"{names}; and {counted(len(kernels) - _KERNELS_NAMED, 'more kernel')}"
    return names
