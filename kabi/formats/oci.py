"""The documents that say which layers make a saved container image, in Docker's form or OCI's."""

import json
import posixpath
import re
from collections.abc import Iterator

from kabi.model.errors import Elsewhere

DOCKER_MANIFEST = "manifest.json"
OCI_MARK = "oci-layout"
_OCI_INDEX = "index.json"
_BLOBS = "blobs/"
_DIGEST = re.compile(r"([a-z0-9]+):([0-9a-zA-Z]+)")
# What registries accept for a manifest.
LARGEST_DOCUMENT = 4 << 20


def may_be_document(name: str, size: int) -> bool:
    is_index = name in (DOCKER_MANIFEST, OCI_MARK, _OCI_INDEX)
    return size <= LARGEST_DOCUMENT and (is_index or name.startswith(_BLOBS))


class Documents:
    """What the documents of one archive say. They can come in any order, and after the layers."""

    def __init__(self) -> None:
        self._docker_images: list[list[str]] = []
        self._is_oci = False
        self._manifests_of: dict[str, list[str]] = {}
        self._layers_of: dict[str, list[str]] = {}

    def add(self, name: str, data: bytes) -> None:
        """Takes note of a file. One that is no such document is passed over, since the names are common ones."""
        try:
            document = json.loads(data)
        except (ValueError, RecursionError):
            return
        if name == OCI_MARK:
            self._is_oci = True
        elif name == DOCKER_MANIFEST and isinstance(document, list):
            self._docker_images = list(_docker_images(document))
        elif isinstance(document, dict) and "manifests" in document:
            self._manifests_of[name] = [blob for blob, _ in _descriptors(document["manifests"])]
        elif isinstance(document, dict) and "layers" in document:
            # An attestation or a signature has layers too, which are no file systems.
            self._layers_of[name] = [blob for blob, type in _descriptors(document["layers"]) if "tar" in type]

    def images(self) -> list[list[str]]:
        """For each image, the names of its layers from the bottom up. Raises if an index leads to no image."""
        if self._docker_images or not self._is_oci:
            return self._docker_images
        reached = [_OCI_INDEX]
        seen = {_OCI_INDEX}
        for name in reached:
            fresh = [each for each in dict.fromkeys(self._manifests_of.get(name, [])) if each not in seen]
            seen.update(fresh)
            reached += fresh
        # An index also names the platforms that were not saved.
        manifests = [name for name in reached if name in self._layers_of]
        if not manifests:
            raise Elsewhere("this container image lacks its index or its manifest, so its layers cannot be ordered")
        return [self._layers_of[name] for name in manifests if self._layers_of[name]]


def _docker_images(manifest: list[object]) -> Iterator[list[str]]:
    for image in manifest:
        layers = image.get("Layers") if isinstance(image, dict) else None
        if isinstance(layers, list) and all(isinstance(layer, str) for layer in layers):
            yield [posixpath.normpath(layer) for layer in layers]


def _descriptors(descriptors: object) -> Iterator[tuple[str, str]]:
    """The blob that each names, and its media type."""
    if not isinstance(descriptors, list):
        return
    for descriptor in descriptors:
        digest = _DIGEST.fullmatch(str(descriptor.get("digest"))) if isinstance(descriptor, dict) else None
        if digest:
            yield f"{_BLOBS}{digest[1]}/{digest[2]}", str(descriptor.get("mediaType", "tar"))
