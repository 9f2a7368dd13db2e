"""Options that several commands take."""

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with nothing folded.")
kernel_option = click.option(
    "-k", "--kernel", metavar="PATTERN", help="Only kernels whose symbol or name matches this substring or glob."
)
arch_option = click.option(
    "--arch", multiple=True, metavar="ARCH", help="Only images for this target; may be repeated."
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
