"""`check` on a package, against unpacking it with the usual tool and checking the result."""

from tests.benchmarks import inputs
from tests.benchmarks.measure import once, verdict
from tests.benchmarks.peers import HEADING, KABI, measure, quoted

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
    if not measure(job, 3, {"wall": (1.3, 1.0)}):
        return False
    memory = once(job()[0]).memory
    is_met = memory < MOST_MEBIBYTES
    print(f"{'  its memory':<27}{memory:>8.0f} MiB   under {MOST_MEBIBYTES}{verdict(is_met)}")
    return is_met


def run():
    print(f"\n{HEADING}")
    outcomes = [_meets_goals(job) for job in (tar_zst, conda, tar_gz)]
    return all(outcomes)
