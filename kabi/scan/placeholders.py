"""Files with no content. Only here does a name count: it tells whether a binary should have been there."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from kabi.formats.cursor import starts_with
from kabi.model.errors import Placeholder
from kabi.scan.events import Unread
from kabi.scan.kinds import Context
from kabi.scan.node import Node, NoDeviceCode, Setting
from kabi.scan.place import Place

if TYPE_CHECKING:
    from kabi.scan.packages.listing import Tree

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_LIBRARIES = r"so(\.\d[\w.]*)?|a|dll|pyd|lib|dylib|exe"
_OBJECTS = r"o|obj|bc|ll"
_IMAGES = r"cubin|fatbin|ptx|hsaco|co|hipfb|spv|tilebc|kpack"
_PACKAGES = r"whl|zip|tar|tgz|tbz2?|txz|tzst|conda|deb|rpm|7z|sqfs|squashfs"
_BINARY_NAME = rf"(?i)[^/]\.({_LIBRARIES}|{_OBJECTS}|{_IMAGES}|{_PACKAGES})(\.(gz|bz2|xz|zst))?\Z"
_LONGEST_NAME = 255


def is_binary_name(path: str) -> bool:
    return re.search(_BINARY_NAME, path[-_LONGEST_NAME:]) is not None


def has_no_content(data: memoryview) -> bool:
    return not data or starts_with(data, _LFS_POINTER)


def read(node: Node, _: Context) -> NoDeviceCode:
    if node.setting is Setting.MEMBER and not is_binary_name(node.place.path):
        return NoDeviceCode()
    if not node.content.head():
        raise Placeholder("the file is empty")
    raise Placeholder("this is a Git LFS pointer, not the file itself; run git lfs pull")


def dangling(place: Place, target: str) -> Unread:
    error = Placeholder(f"this is a link to {target}, which is not there")
    return Unread.rest_of(place, error, is_sound_in_layer=True)


def dangling_in(package: Place, tree: "Tree") -> Iterator[Unread]:
    """The links of a package that should lead to a binary, and lead nowhere."""
    for leaf in tree.leaves():
        if leaf.target is not None and is_binary_name(leaf.name) and tree.find(leaf.name) is None:
            yield dangling(package.member(leaf.name), leaf.target)
