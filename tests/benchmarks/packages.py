"""`check` on a package, against unpacking it with the usual tool and checking the result."""

from tests.benchmarks import inputs
from tests.benchmarks.peers import HEADING, KABI, measure, measure_memory, quoted

CHECK = f"{KABI} check --gpu H100"
MOST_MEBIBYTES = 400


def _job(suffix, unpack):
    package = quoted(inputs.cusparse_packed(suffix))
    return f"{CHECK} {package}", f"{unpack.format(package)} && {CHECK} ."


def tar_zst():
    return _job("tar.zst", "tar -xf {}")


def conda():
    return _job("conda", "unzip -p {} 'pkg-*' | tar --zstd -x")


def tar_gz():
    return _job("tar.gz", "tar -xf {}")


def _meets_goals(job):
    return measure(job, 3, {"wall": (1.3, 1.0)}) and measure_memory(job, MOST_MEBIBYTES)


def run():
    print(f"\n{HEADING}")
    outcomes = [_meets_goals(job) for job in (tar_zst, conda, tar_gz)]
    return all(outcomes)
