"""What a kernel's compiled code takes on each target."""

from kabi.abi.vendors import registry
from kabi.model.binary import Resources, in_order
from kabi.model.wording import known
from kabi.render.catalog import Variant
from kabi.render.page import Page

_HEADER = ("registers", "scalar", "shared", "stack", "SIMD", "largest block", "on")


def show_resources(page: Page, variant: Variant) -> None:
    """Shows a row for each set of targets that take the same. Code that is not yet compiled has none."""
    targets_with: dict[tuple[str, ...], list[str]] = {}
    for target in in_order(variant.copies):
        if resources := variant.copies[target].resources:
            targets_with.setdefault(_figures(target, resources), []).append(target)
    rows = [(*figures, " ".join(targets)) for figures, targets in targets_with.items()]
    if not rows:
        return
    kept = [column for column in range(len(_HEADER)) if any(row[column] for row in rows)]
    header = [_HEADER[column] for column in kept]
    kept_rows = ([row[column] for column in kept] for row in rows)
    page.table(header, kept_rows, right=range(len(kept) - 1), indent=4)


def _figures(target_name: str, resources: Resources) -> tuple[str, ...]:
    return (
        known(resources.registers),
        _if_any(resources.scalar_registers),
        known(resources.shared),
        known(resources.stack),
        _if_any(resources.simd),
        _if_any(_limited_block(target_name, resources)),
    )


def _limited_block(target_name: str, resources: Resources) -> int | None:
    """The largest block that the registers allow, if that is less than the GPU takes of any kernel."""
    target = registry.parse(target_name)
    if target is None:
        return None
    limits = target.vendor.limits(target)
    largest = target.vendor.largest_block(target, resources)
    return largest if limits and largest != limits.threads else None


def _if_any(count: int | None) -> str:
    return "" if count is None else str(count)
