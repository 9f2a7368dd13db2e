"""A saved container image, of which only the final file system counts.

The order of the layers may be stated after them, in a tar that can be read only once. So each member that could be
a layer is visited as it passes, and what it gave is held back until the end.
"""

from collections.abc import Iterator
from dataclasses import replace

from kabi.formats import compressed_file, oci, tar
from kabi.model.errors import Elsewhere, KabiError, Problem, Unsupported, located
from kabi.scan import placeholders
from kabi.scan.events import Begun, Event, Listed, Sized, Unread
from kabi.scan.node import HeldBack, Item, Node
from kabi.scan.packages.listing import Leaf, Listing, Tree
from kabi.scan.place import Place


class Layers:
    """The members of one archive or folder that may prove to be layers."""

    def __init__(self, place: Place) -> None:
        self._place = place
        self._documents = oci.Documents()
        self._held: dict[str, list[HeldBack]] = {}

    def take(self, name: str, node: Node) -> Item:
        """What the walk is to do with a member."""
        try:
            with located():
                head = node.content.head()
                if bytes(head[:1]) in (b"{", b"[") and oci.may_be_document(name, node.size):
                    self._documents.add(name, bytes(node.content.whole()))
        except KabiError as error:
            return Unread(node.place, node.place.problem(error))
        if not (tar.is_tar(head) or tar.is_empty_tar(head) or compressed_file.method_of(head)):
            return node
        held = HeldBack(node, [])
        self._held.setdefault(name, []).append(held)
        return held

    def settled(self, members: Tree) -> Iterator[Event]:
        """What was held back: of an image, the files that it ends with; of anything else, all of it."""
        try:
            images = self._documents.images()
        except KabiError as error:
            images = []
            yield Unread.rest_of(self._place, error)
        stacks = [[_true_name(name, members) for name in names] for names in images]
        layers = {name: _Layer(self._held.pop(name)[-1]) for name in _names_in(stacks) if name in self._held}
        for name in _names_in(stacks):
            if name not in layers or layers[name].listing is None:
                yield self._not_a_layer(name, members)
        for layer in layers.values():
            yield from layer.own_events
        for stack in dict.fromkeys(map(tuple, stacks)):
            present = [layers[name] for name in stack if name in layers]
            # Two images can each have a file of one name, so theirs keep the layer in their paths.
            yield from _final_files(present, self._place, keeps_layer=len(stacks) > 1)
        for others in self._held.values():
            for held in others:
                yield from held.events

    def _not_a_layer(self, name: str, members: Tree) -> Unread:
        if members.find(name) is None:
            return Unread.rest_of(self._place, Elsewhere(f"the image's layer {name} is not here"))
        return Unread.rest_of(self._place, Unsupported(f"the image's layer {name} is no tar that kabi can read"))


def _names_in(stacks: list[list[str]]) -> list[str]:
    return list(dict.fromkeys(name for stack in stacks for name in stack))


def _true_name(name: str, members: Tree) -> str:
    """Docker names a layer that it has already saved by a link."""
    found = members.find(name)
    return found.origin[1] if isinstance(found, Leaf) else name


class _Layer:
    """What one layer gave, sorted by the member that it came from."""

    def __init__(self, held: HeldBack) -> None:
        self.place = held.node.place
        self.listing: Listing | None = None
        self.own_events: list[Event] = []
        self.events_of: dict[str, list[Event]] = {}
        self._sort(held.events)

    def _sort(self, events: list[Event]) -> None:
        depth = len(self.place.members)
        current = self.own_events
        for event in events:
            if isinstance(event, Listed):
                if len(event.place.members) == depth:
                    self.listing = event.listing
                continue
            if isinstance(event, Unread) and self._is_settled_by_the_image(event):
                continue
            if isinstance(event, Begun | Unread | Sized):
                inner = event.place.members[depth:]
                current = self.events_of.setdefault(inner[0].name, []) if inner else self.own_events
            current.append(event)

    def _is_settled_by_the_image(self, event: Unread) -> bool:
        """Whether this is the layer's own missing end, or one of its own links, and not that of a package in it."""
        steps_in = len(event.place.members) - len(self.place.members)
        is_link = event.problem.kind == "placeholder"
        return event.is_sound_in_layer and steps_in == (1 if is_link else 0)


def _final_files(layers: list[_Layer], image: Place, *, keeps_layer: bool) -> Iterator[Event]:
    tree = Tree()
    for number, layer in enumerate(layers):
        tree.apply_layer(layer.listing or Listing(), number)
    # A file goes by its own name or, if that was deleted, by that of a hard link to it.
    names: dict[tuple[int, str], str] = {}
    for leaf in tree.leaves():
        if leaf.origin not in names or leaf.name == leaf.origin[1]:
            names[leaf.origin] = leaf.name
    for number, layer in enumerate(layers):
        for member in [member for member in layer.events_of if (number, member) in names]:
            shown = (layer.place if keeps_layer else image).member(names[number, member])
            # A layer that two images share is reported once.
            yield from _moved(layer.events_of.pop(member), layer.place.member(member), shown)
    yield from placeholders.dangling_in(image, tree)


def _moved(events: list[Event], old: Place, new: Place) -> Iterator[Event]:
    """The events of one member, under another name."""
    place = new
    for event in events:
        if isinstance(event, Begun | Unread):
            place = Place(new.file, new.members + event.place.members[len(old.members) :])
        if isinstance(event, Begun):
            problems = [replace(problem, path=place.path) for problem in event.binary.problems]
            yield Begun(place, replace(event.binary, path=place.path, archive=place.library, problems=problems))
        elif isinstance(event, Unread):
            yield Unread(place, replace(event.problem, path=place.path), event.is_whole)
        elif isinstance(event, Problem):
            yield replace(event, path=place.path)
        else:
            yield event
