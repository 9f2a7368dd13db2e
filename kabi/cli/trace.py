import os

import click

from kabi.cli.output import tell
from kabi.model.errors import KabiError
from kabi.model.limits import DEFAULT_TRACED


@click.command(
    short_help="Record the OpenMP launches of a running program.", context_settings={"allow_interspersed_args": False}
)
@click.argument("command", metavar="-- PROGRAM [ARG...]", nargs=-1, required=True, type=click.Path(readable=False))
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(dir_okay=False, readable=False),
    help="Write the launches as an args file.",
)
@click.option(
    "--max",
    "most",
    metavar="N",
    type=click.IntRange(min=0),
    default=DEFAULT_TRACED,
    show_default=True,
    help="Keep this many launches; later ones are only counted.",
)
def trace(command: tuple[str, ...], output: str | None, most: int) -> int:
    """Run a program, and record what each OpenMP launch really passes.

    The program's output and exit status are its own; the summary goes to stderr. FILE is JSON, or YAML if its name
    ends in .yaml or .yml.

    \b
    Examples:
      kabi trace -- ./axpy 1000
      kabi trace -o launches.json -- python solve.py
    """
    from kabi.api.trace import trace
    from kabi.argsfile import fresh
    from kabi.render.page import Page
    from kabi.render.trace import show_trace
    from kabi.system.files import write_atomically

    # Found out now, and not after a long run.
    if output and not os.access(output if os.path.exists(output) else os.path.dirname(output) or ".", os.W_OK):
        raise KabiError("it cannot be written: its folder is missing or read-only", path=output)
    result = trace(command, max_launches=most)
    with Page(stderr=True) as page:
        show_trace(page, result)
    if output:
        launches = fresh.fitting(result.launches)
        text = fresh.write(launches) if output.lower().endswith((".yaml", ".yml")) else fresh.as_json(launches)
        write_atomically(output, text.encode())
        tell(
            [f"only the first {len(launches):,} launches fit in an args file"] * (len(launches) < len(result.launches)),
            "note: ",
        )
    return 128 - result.status if result.status < 0 else result.status
