"""Past a limit, kabi names it, within a memory cap. At the limit it still works."""

import json
import tracemalloc
import zipfile

import pytest

import kabi
from kabi.formats.compression import zstd
from tests.past_limits import CASES, INCOMPLETE, KERNEL, run_capped
from tests.programs import python_with_program
from tests.support import ROOT
from tests.writers import offload_binary, zipped, zstd_of_zeros


@pytest.mark.parametrize("case", CASES)
def test_the_refusal_names_the_documented_limit(case, tmp_path):
    words, limit, status = CASES[case]
    path = tmp_path / "input"
    done = run_capped(*words(path))
    path.unlink(missing_ok=True)
    first = done.stderr.partition("\n")[0]
    assert done.returncode == status, done.stderr
    assert first.startswith("kabi: ")
    assert limit in first
    assert limit.partition(";")[0] in (ROOT / "docs" / "limits.md").read_text()


def test_the_last_allowed_depth_and_length(write):
    data = KERNEL
    for _ in range(8):
        data = offload_binary(data)
    assert [image.format for image in kabi.inspect(write(data)).files[0].images] == ["ptx"]
    longest = write(json.dumps({"Version": 3, "ArgTypes": [35] * 65_536}), "args")
    assert kabi.inspect(longest).files[0].launches[0].num_args == 65_536


def test_an_upgrade_does_not_write_what_kabi_cannot_read():
    with pytest.raises(kabi.KabiError, match="limit of 65,536"):
        kabi.upgrade(kabi.Launch(version=3, args=(kabi.Arg(map_type=35),) * 65_536))


def test_a_frame_without_a_size_is_read(write):
    encoder = zstd().ZstdCompressor()
    frame = encoder.compress(KERNEL + b" " * 3_000_000) + encoder.flush()
    assert zstd().get_frame_info(frame).decompressed_size is None
    assert [kernel.name for kernel in kabi.inspect(write(offload_binary(frame))).files[0].images[0].kernels] == ["k"]


def test_containers_that_share_their_bytes_are_damage(write):
    (problem,) = kabi.inspect(write(offload_binary(offload_binary(KERNEL), copies=100))).problems
    assert "overlap" in problem.message


def test_only_the_start_of_an_uninteresting_member_is_unpacked(write):
    path = write(zipped({"weights": bytes(64 << 20), "k": KERNEL}, zipfile.ZIP_LZMA))
    tracemalloc.start()
    files = kabi.inspect(path).files
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(files) == 1
    assert peak < 32 << 20


def test_an_image_within_the_limit_but_not_within_memory(write):
    frame = zstd_of_zeros(blocks=16_384, stated_size=2 << 30)
    done = run_capped("inspect", write(offload_binary(frame) + offload_binary(KERNEL)))
    assert done.returncode == INCOMPLETE
    assert "not enough memory" in done.stderr
    assert "compute_80" in done.stdout


def test_a_trace_keeps_its_limit_under_the_cap(tmp_path):
    done = run_capped("trace", "--", *python_with_program(tmp_path, "program.launch(100_001)"))
    assert done.returncode == 0
    assert "100,001 launches of 1 kernel   the first 100,000 are kept" in done.stderr
