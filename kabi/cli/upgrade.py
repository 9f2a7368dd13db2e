import os
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click

from kabi.cli.options import json_option
from kabi.cli.output import Status, json_text, tell
from kabi.model.errors import KabiError, error_of, located
from kabi.model.results import Upgrade
from kabi.model.wording import printable

_MOST_INDENTED = 1000


def _version(context: click.Context, option: click.Parameter, value: str | None) -> int | None:
    from kabi.abi.openmp.spelling import version

    try:
        return None if value is None else version(value)
    except KabiError as error:
        raise click.BadParameter(str(error)) from None


@click.command(short_help="Convert OpenMP launches to another ABI version.")
@click.argument("file", type=click.Path(readable=False))
@click.option(
    "--to", metavar="3|4|5", callback=_version, help="The version to convert to. Without it, older launches become 4."
)
@click.option("--from", "from_version", metavar="N", callback=_version, help="The version of launches that state none.")
@click.option("-o", "--output", metavar="OUT", type=click.Path(readable=False), help="Write the result to OUT.")
@click.option("--in-place", is_flag=True, help="Replace FILE, whole or not at all.")
@click.option("--verify", is_flag=True, help="Run each launch, before and after, through JIT-compiled kernels.")
@json_option
def upgrade(
    file: str, to: int | None, from_version: int | None, output: str | None, in_place: bool, verify: bool, as_json: bool
) -> Status:
    """Convert launches to another version of LLVM's OpenMP launch ABI.

    FILE is a YAML or JSON args file, the output of inspect --json or trace, a gdb print, a LIBOMPTARGET_INFO log
    or a program, alone or in a package; - is standard input.
    An args file comes back in its own format, with its comments and spelling.

    \b
    Examples:
      kabi upgrade launch.yaml
      kabi upgrade launch.yaml --to 5 --in-place --verify
      kabi inspect ./axpy --json | kabi upgrade - --json
    """
    from kabi.api.upgrade import upgrade_file
    from kabi.system.descriptors import is_standard_output

    if in_place and (output or file == "-"):
        raise click.UsageError("--in-place cannot go with -o, or with standard input.")
    if output and (output == "-" or is_standard_output(output)):
        output = None
    result = upgrade_file(file, to, from_version, verify=verify, wants_text=in_place or not as_json)
    statuses = {case.status for case in result.cases or ()}
    failed = "failed" in statuses
    if not failed:
        _save(result, file, output, in_place=in_place, as_json=as_json)
    if as_json:
        sys.stdout.writelines(_json_pieces(result))
    else:
        to_stdout = not (output or in_place)
        if to_stdout and not failed:
            _print_text(result.text)
        _show(result, on_stderr=to_stdout)
    tell(result.problems)
    tell(result.notes, "note: ")
    if failed:
        tell(["the verification failed, so nothing was written"], "note: ")
        return Status.FAULT
    return Status.INCOMPLETE if result.problems or "skipped" in statuses else Status.DONE


def _save(result: Upgrade, file: str, output: str | None, *, in_place: bool, as_json: bool) -> None:
    """Writes the file that -o or --in-place asks for, if any."""
    from kabi.system.files import write_atomically

    if in_place or _is_same_file(file, output):
        _check_replaceable(result, file)
    if output:
        write_atomically(output, _json_bytes(result) if as_json else result.text.encode(result.encoding))
    elif in_place:
        _replace(file, result.text.encode(result.encoding))


def _json_pieces(result: Upgrade) -> Iterator[str]:
    """The result as JSON, in pieces, since a trace's has hundreds of megabytes."""
    from kabi.render.upgrade_json import upgrade_pieces

    if sys.stdout.isatty() and len(result.launches) + len(result.data_calls or ()) <= _MOST_INDENTED:
        yield json_text(result)
    else:
        yield from upgrade_pieces(result)


def _json_bytes(result: Upgrade) -> memoryview:
    data = bytearray()
    for piece in _json_pieces(result):
        data += piece.encode()
    return memoryview(data)


def _replace(file: str, converted: bytes) -> None:
    from kabi.system.descriptors import named_by
    from kabi.system.files import write_atomically

    with located(path=file):
        if not Path(file).is_file():
            raise KabiError("only a regular file can be replaced; use -o")
        if len(converted) == Path(file).stat().st_size and converted == Path(file).read_bytes():
            return
    # What is to be replaced is the file behind a descriptor, and not the stream.
    write_atomically(os.path.realpath(file) if named_by(file) else file, converted)


def _is_same_file(file: str, output: str | None) -> bool:
    if not output or file == "-":
        return False
    with located(path=output):
        return Path(output).is_file() and Path(output).samefile(file)


def _check_replaceable(result: Upgrade, file: str) -> None:
    if not result.editable:
        raise KabiError("only an args file in YAML or JSON can be replaced; give -o another name", path=file)
    if result.problems:
        first = result.problems[0]
        raise error_of(replace(first, message=f"{first.message} (the file is unchanged)"))


def _print_text(text: str) -> None:
    """Prints the converted file. A pipe gets it exactly; on a terminal, a comment or a name in it must stay text."""
    on_terminal = sys.stdout.isatty()
    if on_terminal:
        text = re.sub(r"[^\t\r\n]+", lambda part: printable(part[0]), text)
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()
    if on_terminal:
        click.echo(err=True)


def _show(result: Upgrade, *, on_stderr: bool) -> None:
    from kabi.render.conversion import show_upgrade
    from kabi.render.page import Page

    with Page(stderr=on_stderr) as page:
        show_upgrade(page, result)
