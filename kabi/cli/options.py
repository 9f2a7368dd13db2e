"""Options that several commands take."""

from collections.abc import Callable, Iterable

import click


def offering(words: Callable[[], Iterable[str]]) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    """Completion from words that are looked up only when a shell asks."""
    return lambda _context, _parameter, start: [word for word in words() if word.lower().startswith(start.lower())]


def gpu_names() -> list[str]:
    """Products without their spaces, which a shell would split."""
    from kabi.abi.vendors.products import TARGET_OF

    return [*target_names(), *(name.replace(" ", "-") for name in TARGET_OF)]


def target_names() -> list[str]:
    from kabi.abi.vendors.gpus import AMD_GPUS, SMS

    return [*(f"sm_{sm}" for sm in SMS), *AMD_GPUS]


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with nothing folded.")
kernel_option = click.option(
    "-k", "--kernel", metavar="PATTERN", help="Only kernels whose symbol or name matches this substring or glob."
)
arch_option = click.option(
    "--arch",
    multiple=True,
    metavar="ARCH",
    shell_complete=offering(target_names),
    help="Only images for this target; may be repeated.",
)
deep_option = click.option("--deep", is_flag=True, help="Also search data sections for images.")
device_lib_option = click.option(
    "--device-lib",
    "device_libs",
    multiple=True,
    metavar="BC",
    type=click.Path(readable=False),
    help="A device library, as LLVM bitcode; may be repeated.",
)
