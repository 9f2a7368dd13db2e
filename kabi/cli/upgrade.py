import re
import sys

import click

from kabi.cli.options import json_option
from kabi.cli.output import Status, json_text, print_json, tell
from kabi.model.errors import KabiError
from kabi.model.results import Upgrade
from kabi.model.wording import printable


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
    or a program; - is standard input.
    An args file comes back in its own format, with its comments and spelling.

    \b
    Examples:
      kabi upgrade launch.yaml
      kabi upgrade launch.yaml --to 5 --in-place --verify
      kabi inspect ./axpy --json | kabi upgrade - --json
    """
    from kabi.api.upgrade import upgrade

    if in_place and (output or file == "-"):
        raise click.UsageError("--in-place cannot go with -o, or with standard input.")
    output = None if output == "-" else output
    result = upgrade(file, to, from_version=from_version, verify=verify)
    failed = any(case.status == "failed" for case in result.cases or ())
    if not failed:
        _save(result, file, output, in_place, as_json)
    to_stdout = not (output or in_place or as_json)
    if as_json:
        print_json(result)
    else:
        _show(result, with_text=to_stdout and not failed, beside_text=to_stdout)
    tell(result.problems)
    tell([*result.notes, *["the verification failed, so nothing was written"] * failed], "note: ")
    unverified = any(case.status == "skipped" for case in result.cases or ())
    return Status.FAULT if failed else Status.INCOMPLETE if result.problems or unverified else Status.DONE


def _save(result: Upgrade, file: str, output: str | None, in_place: bool, as_json: bool) -> None:
    from pathlib import Path

    from kabi.system.files import write_atomically

    is_same = bool(output and file != "-" and Path(output).exists() and Path(output).samefile(file))
    if (in_place or is_same) and not result.editable:
        raise KabiError("only an args file in YAML or JSON can be replaced; give -o another name", path=file)
    if (in_place or is_same) and result.problems:
        first = result.problems[0]
        raise KabiError(f"{first.message} (the file is unchanged)", first.where, file)
    if output:
        write_atomically(output, json_text(result).encode() if as_json else result.text.encode(result.encoding))
    elif in_place and result.text.encode(result.encoding) != Path(file).read_bytes():
        write_atomically(file, result.text.encode(result.encoding))


def _show(result: Upgrade, with_text: bool, beside_text: bool) -> None:
    from kabi.render.conversion import show_upgrade
    from kabi.render.page import Page

    if with_text:
        # A pipe gets the file exactly. On a terminal, a comment or a name in it must stay text.
        shown = (
            re.sub(r"[^\t\r\n]+", lambda part: printable(part[0]), result.text) if sys.stdout.isatty() else result.text
        )
        sys.stdout.buffer.write(shown.encode())
        sys.stdout.flush()
        if sys.stdout.isatty():
            click.echo(err=True)
    with Page(stderr=beside_text) as page:
        show_upgrade(page, result)
