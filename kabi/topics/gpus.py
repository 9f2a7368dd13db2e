"""Targets and products."""

from kabi.abi.vendors import registry
from kabi.model.results import Table, Topic
from kabi.topics import topic


def overview() -> Topic:
    """Every product, by target."""
    rows = tuple(registry.products().by_processor.items())
    return topic("gpus", "gpus: the products that kabi knows", Table(("target", "products"), rows))


def target(name: str) -> Topic | None:
    """The topic for a target or a product, or None if the name is neither."""
    found = registry.target_named(name)
    if found is None:
        return None
    description = found.vendor.describe(found)
    if description is None:
        return None
    rows = description.rows
    if products := registry.products().by_processor.get(found.processor):
        rows = [("products", products), *rows]
    if limits := found.vendor.limits(found):
        rows = [*rows, *limits.rows()]
    title = f"{found}: a target" if name.lower() == str(found) else f"{name}: {found}"
    return topic(name, title, Table((), tuple(rows)), description.note)
