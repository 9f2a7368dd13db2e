import gc
import os
from typing import Literal

import click

from kabi.cli.output import tell
from kabi.model.errors import Unreadable
from kabi.model.limits import DEFAULT_TRACED
from kabi.model.results import Trace
from kabi.model.wording import counted

# A shell reports a death by signal N as this plus N.
_SIGNAL_STATUS = 128
_PID = "%p"


@click.command(
    short_help="Record what an OpenMP program launches and moves.", context_settings={"allow_interspersed_args": False}
)
@click.argument("command", metavar="-- PROGRAM [ARG...]", nargs=-1, required=True, type=click.Path(readable=False))
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(dir_okay=False, readable=False),
    help="Write the trace as an args file. With %p in FILE, each process gets its own, by pid.",
)
@click.option(
    "--max",
    "most",
    metavar="N",
    type=click.IntRange(min=0),
    default=DEFAULT_TRACED,
    show_default=True,
    help="Keep this many launches, and as many data calls; the others are only counted.",
)
@click.option(
    "--keep", type=click.Choice(["first", "last"]), default="first", show_default=True, help="Which ones to keep."
)
@click.option("--hash-all", is_flag=True, help="Hash every host range, however large; this can be slow.")
def trace(
    command: tuple[str, ...], output: str | None, most: int, keep: Literal["first", "last"], hash_all: bool
) -> int:
    """Run a program, and record what its OpenMP launches and data calls really pass and move.

    The program's output and exit status are its own; the summary goes to stderr. FILE is JSON, or YAML if its name
    ends in .yaml or .yml.

    \b
    Examples:
      kabi trace -- ./axpy 1000
      kabi trace -o run.json --keep last -- python solve.py
      mpirun -n 4 kabi trace -o rank.%p.json -- ./solver
    """
    from kabi.api.trace import trace
    from kabi.render.page import Page
    from kabi.render.trace import show_trace
    from kabi.system.files import is_writable
    from kabi.system.platforms import require_linux_x86_64

    require_linux_x86_64("trace")
    # Found out now, and not after a long run.
    if output and not is_writable(_named(output, os.getpid())):
        raise Unreadable(
            "it cannot be written: it is read-only or closed, or its folder is missing or read-only", path=output
        )
    # A trace has up to millions of records and no cycles, so collecting would only take time.
    if gc.isenabled():
        gc.disable()
        click.get_current_context().call_on_close(gc.enable)
    result = trace(command, max_launches=most, keep=keep, hash_all=hash_all)
    with Page(stderr=True) as page:
        show_trace(page, result)
    if output:
        _save(result, output, keep == "last")
    if result.status < 0:
        return _SIGNAL_STATUS + abs(result.status)
    return result.status


def _named(output: str, pid: int) -> str:
    return output.replace(_PID, str(pid))


def _save(result: Trace, output: str, keeps_last: bool) -> None:
    from kabi.api.trace_files import by_process
    from kabi.render.trace_file import trace_file
    from kabi.system.files import write_atomically

    runs = by_process(result) if _PID in output else {}
    for pid, run in (runs or {os.getpid(): result}).items():
        data, written = trace_file(run, as_yaml=output.lower().endswith((".yaml", ".yml")), keeps_last=keeps_last)
        write_atomically(_named(output, pid), data)
        if written is not run:
            which = "last" if keeps_last else "first"
            launches = counted(len(written.launches), "launch", "launches")
            calls = f"{launches} and {counted(len(written.data_calls), 'data call')}"
            tell([f"only the {which} {calls} fit in {_named(output, pid)}"], "note: ")
