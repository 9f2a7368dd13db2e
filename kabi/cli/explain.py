"""`kabi explain`."""

import click

from kabi.cli.options import gpu_names, json_option, offering
from kabi.cli.output import Status, present


def _topics() -> list[str]:
    """Returns the words that a shell can complete."""
    from kabi.api.explain import topic_names

    return [*topic_names(), *gpu_names()]


@click.command(short_help="Explain a version, a map type, a finding and more.")
@click.argument("topics", metavar="TOPIC...", nargs=-1, required=True, shell_complete=offering(_topics))
@json_option
def explain(topics: tuple[str, ...], as_json: bool) -> Status:
    """Explain a finding, an error message, a GPU, or a part of a launch ABI.

    \b
    Topics:
      v0 to v5, versions   OpenMP launch ABIs; several are shown side by side
      dyn_ptr              the implicit parameter
      0x320, 'to|from'     one map type, as a number or by name
      map-types, flags     every bit
      loops, groups        static loop entry points; get_num_groups
      acc_on_device        OpenACC's device types
      sm_100f, H100, gpus  a target, a product, or all of them
      verdicts             native, jit, selective and the other words of check
      a finding's code     what it means, and what to do
      a driver's error     the findings that can cause it

    \b
    Examples:
      kabi explain v3 v4
      kabi explain 0x320
      kabi explain 'too many resources'
    """
    from kabi.api.explain import explain
    from kabi.render.explanation import show_explanation

    result = explain(*topics)
    present(result, as_json, lambda page: show_explanation(page, result))
    return Status.DONE
