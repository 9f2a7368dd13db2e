"""What the verdicts leave unsaid about the drivers that the user named."""

from collections.abc import Iterator

from kabi.checks.request import Request


def driver_caveats(request: Request) -> Iterator[str]:
    """A caveat for each driver that serves none of the GPUs, and for each doubt about one that does."""
    for driver in request.drivers:
        gpus = [gpu for gpu in request.gpus.values() if request.driver_for(gpu) is driver]
        if not gpus:
            yield f"--driver was not used: {driver} is for none of the GPUs named"
        yield from filter(None, map(driver.doubt_about, gpus))
