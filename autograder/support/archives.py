"""Zip files and file names from people who are not trusted."""

import re
import stat
import zipfile
import zlib
from pathlib import PurePosixPath

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
# Python unpacks the other methods with no bound on memory.
BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def safe_path(name: str) -> PurePosixPath:
    """A relative path that stays inside its folder and that any file system can hold."""
    name = re.sub(r'[\x00-\x1f\x7f:*?"<>|\ud800-\udfff]', "_", name)
    parts = [part for part in re.split(r"[/\\]", name) if part.strip(". ")]
    return PurePosixPath(*(p.encode()[-200:].decode(errors="ignore") for p in parts or ["_"]))


def is_link(member: zipfile.ZipInfo) -> bool:
    return stat.S_ISLNK(member.external_attr >> 16)


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """Never more than the size that the zip declares, which may be a lie."""
    if member.compress_type not in BOUNDED_METHODS:
        raise zipfile.BadZipFile("it uses an unusual kind of compression")
    if member.flag_bits & 1:
        raise zipfile.BadZipFile("it needs a password")
    with archive.open(member) as stream:
        return stream.read(member.file_size)
