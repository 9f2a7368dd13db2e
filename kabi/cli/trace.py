import click

from kabi.cli.output import tell
from kabi.model.errors import Unreadable
from kabi.model.launch import Launch
from kabi.model.limits import DEFAULT_TRACED

# A shell reports a death by signal N as this plus N.
_SIGNAL_STATUS = 128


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
    from kabi.render.page import Page
    from kabi.render.trace import show_trace
    from kabi.system.files import is_writable

    # Found out now, and not after a long run.
    if output and not is_writable(output):
        raise Unreadable(
            "it cannot be written: it is read-only or closed, or its folder is missing or read-only", path=output
        )
    result = trace(command, max_launches=most)
    with Page(stderr=True) as page:
        show_trace(page, result)
    if output:
        _save(result.launches, output)
    if result.status < 0:
        return _SIGNAL_STATUS + abs(result.status)
    return result.status


def _save(launches: list[Launch], output: str) -> None:
    from kabi.argsfile import fresh
    from kabi.system.files import write_atomically

    fitting = fresh.fitting(launches)
    text = fresh.write(fitting) if output.lower().endswith((".yaml", ".yml")) else fresh.as_json(fitting)
    write_atomically(output, text.encode())
    if len(fitting) < len(launches):
        tell([f"only the first {len(fitting):,} launches fit in an args file"], "note: ")
