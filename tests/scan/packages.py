"""Writers of the packages that people ship binaries in."""

import bz2
import gzip
import hashlib
import io
import json
import lzma
import stat
import struct
import tarfile
import zipfile
from typing import NamedTuple

from kabi.formats.compression import zstd
from tests.writers import archived, zipped

COMPRESSORS = {"gzip": gzip.compress, "bzip2": bz2.compress, "xz": lzma.compress, "zstd": zstd().compress}


class Link(NamedTuple):
    target: str
    is_hard: bool = False


def tarred(members, format=tarfile.PAX_FORMAT):
    """A value is a file's bytes, a `Link`, or None for a folder."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=format) as archive:
        for name, value in members.items():
            info = tarfile.TarInfo(name)
            if value is None:
                info.type = tarfile.DIRTYPE
            elif isinstance(value, Link):
                info.type = tarfile.LNKTYPE if value.is_hard else tarfile.SYMTYPE
                info.linkname = value.target
            else:
                info.size = len(value)
            archive.addfile(info, io.BytesIO(value) if info.size else None)
    return buffer.getvalue()


def cpio_entry(name, data=b"", mode=stat.S_IFREG, inode=0, links=1, size=None):
    fields = [inode, mode, 0, 0, links, 0, len(data) if size is None else size, 0, 0, 0, 0, len(name) + 1, 0]
    header = b"070701" + b"".join(b"%08x" % field for field in fields) + name.encode() + b"\0"
    return header + bytes(-len(header) % 4) + data + bytes(-len(data) % 4)


def cpio(members):
    entries = [
        cpio_entry(f"./{name}", value.target.encode(), stat.S_IFLNK)
        if isinstance(value, Link)
        else cpio_entry(f"./{name}", value)
        for name, value in members.items()
    ]
    return b"".join(entries) + cpio_entry("TRAILER!!!")


def rpm(payload):
    header = b"\x8e\xad\xe8\x01" + struct.pack(">4xII", 1, 3) + bytes(19)
    return b"\xed\xab\xee\xdb" + bytes(92) + header + bytes(5) + header + payload


def deb(payload):
    return archived({"debian-binary": b"2.0\n", "control.tar": tarred({"control": b"x"}), "data.tar.xz": payload})


def conda(payload):
    members = {"metadata.json": b"{}", "pkg-fx-1-0.tar.zst": payload}
    return zipped(members | {"info-fx-1-0.tar.zst": zstd().compress(tarred({"info/x": b"x"}))}, zipfile.ZIP_STORED)


def docker_files(*layers):
    files = {f"{number}/layer.tar": layer for number, layer in enumerate(layers)}
    manifest = json.dumps([{"Layers": list(files)}]).encode()
    # The top layer comes first, and the manifest last.
    return dict(reversed(files.items())) | {"manifest.json": manifest, "repositories": b"{}"}


def oci_files(*layers):
    files = {}

    def blob(data, type):
        digest = hashlib.sha256(data).hexdigest()
        files[f"blobs/sha256/{digest}"] = data
        return {"mediaType": f"application/vnd.oci.image.{type}", "digest": f"sha256:{digest}"}

    def document(type, **keys):
        return blob(json.dumps(keys).encode(), type)

    manifest = document("manifest.v1+json", layers=[blob(gzip.compress(each), "layer.v1.tar+gzip") for each in layers])
    attestation = document("manifest.v1+json", layers=[blob(b"{}", "in-toto+json")])
    not_saved = {"digest": "sha256:00"}
    index = document("index.v1+json", manifests=[not_saved, manifest, attestation])
    return files | {"index.json": json.dumps({"manifests": [index]}).encode(), "oci-layout": b"{}"}


# For each kind of package, the function from its files to its bytes.
PACKAGES = {
    "tar": tarred,
    "old tar": lambda files: tarred(files, tarfile.GNU_FORMAT),
    **{f"tar in {name}": lambda files, pack=pack: pack(tarred(files)) for name, pack in COMPRESSORS.items()},
    "cpio": cpio,
    "rpm": lambda files: rpm(zstd().compress(cpio(files))),
    "plain rpm": lambda files: rpm(cpio(files)),
    "deb": lambda files: deb(lzma.compress(tarred({f"./{name}": value for name, value in files.items()}))),
    "conda": lambda files: conda(zstd().compress(tarred(files))),
    "docker": lambda files: tarred(docker_files(tarred(files))),
    "oci": lambda files: gzip.compress(tarred(oci_files(tarred(files)))),
}
