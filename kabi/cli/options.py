"""Options that several commands take."""

from collections.abc import Callable, Iterable

import click

FORMATS = ("text", "json", "sarif", "github")
PACKAGES_HELP = (
    "A package is a wheel or zip, a static library, a tar (plain, gzip, bzip2, xz or zstd), one compressed file, "
    "a conda package, a .deb, an .rpm, or a saved Docker or OCI container image. Packages may nest."
)


def offering(words: Callable[[], Iterable[str]]) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    """Completion from words that are looked up only when a shell asks."""

    def complete(_context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
        return [word for word in words() if word.lower().startswith(start.lower())]

    return complete


def gpu_names() -> list[str]:
    """Every target and product. A product's spaces become hyphens, since a shell would split it."""
    from kabi.abi.vendors.registry import products

    return [*target_names(), *(name.replace(" ", "-") for name in products().processors)]


def target_names() -> list[str]:
    """The target of every GPU that kabi knows."""
    from kabi.abi.vendors.registry import processors

    return processors()


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with nothing folded.")
format_option = click.option(
    "--format",
    "form",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="Print text, JSON, SARIF for code scanning, or annotations and a job summary for GitHub Actions.",
)
kernel_option = click.option(
    "-k", "--kernel", metavar="PATTERN", help="Only kernels whose symbol or name matches this substring or glob."
)
arch_option = click.option(
    "--arch",
    multiple=True,
    metavar="ARCH",
    shell_complete=offering(lambda: [*target_names(), "spirv"]),
    help="Only images for this target, or spirv; may be repeated.",
)
deep_option = click.option("--deep", is_flag=True, help="Also search data sections for images.")
ignore_option = click.option(
    "--ignore",
    multiple=True,
    metavar="PATTERN",
    help="Make a note of findings whose code, path or kernel matches this glob, and accept problems on such a path.",
)
strict_option = click.option("--strict/--no-strict", default=None, help="Let a warning fail too, or not.")
device_lib_option = click.option(
    "--device-lib",
    "device_libs",
    multiple=True,
    metavar="BC",
    type=click.Path(readable=False),
    help="A device library, as LLVM bitcode; may be repeated.",
)
