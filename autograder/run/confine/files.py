"""What student code may read and write, through Landlock."""

import os
import platform
import site
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import py_landlock as landlock
from py_landlock import AccessFs, Scope

Rule = tuple[Path, AccessFs]

READ = AccessFs.READ_FILE | AccessFs.READ_DIR | AccessFs.EXECUTE
FILE_RIGHTS = AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.EXECUTE | AccessFs.TRUNCATE
DEVICE_RIGHTS = AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.IOCTL_DEV
# What Python, its libraries and `!ls` need of the system.
SYSTEM = """/bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/local/bin /usr/local/lib
    /usr/share/fonts /usr/share/zoneinfo /usr/share/dict /etc/ld.so.cache /etc/localtime /etc/fonts
    /etc/mime.types /etc/os-release /dev/zero /dev/random /dev/urandom /proc/cpuinfo /proc/meminfo
    /proc/stat /sys/devices/system/cpu /sys/fs/cgroup/cpu.max"""


def require_support() -> None:
    if not _accepts(AccessFs.READ_FILE):
        raise OSError(f"Linux {platform.release()} has no Landlock here, or has it switched off")


def _accepts(rights: AccessFs, scope: int = 0) -> bool:
    """Asked one by one: a vendor's kernel may report a version of which it has only a part."""
    try:
        os.close(landlock.create_ruleset(landlock.RulesetAttr(rights, 0, scope)))
    except (OSError, landlock.LandlockError):
        return False
    return True


O_PATH = 0o10000000  # some of conda-forge's Pythons have no os.O_PATH


class FileRules:
    """Two layers, both of which have to allow an access.

    The one that cuts the secrets out can need thousands of rules, so it is built only once.
    """

    def __init__(self, home: Path, shared: Path, secrets: list[Path]) -> None:
        self.rights = AccessFs(sum(right for right in AccessFs if _accepts(right)))
        scopes = Scope(sum(scope for scope in Scope if _accepts(self.rights, scope)))
        self.keeps_signals_in = Scope.SIGNAL in scopes
        self._handled = landlock.RulesetAttr(self.rights, 0, scopes)
        self._write = self.rights & ~DEVICE_RIGHTS
        self._places = _installation() | {shared}
        # Any installed Fieldlab carries the course, answers and all.
        patterns = ["autograder/template", "python*/*-packages/autograder/template"]
        templates = [
            found for p in self._places for pattern in patterns for found in p.glob(pattern)
        ]
        secrets = [secret.resolve() for secret in secrets + templates]
        imported_from = {Path(entry).resolve() for entry in sys.path}
        pieces = [rule for place in self._places for rule in _around(place, secrets, imported_from)]
        self._without_secrets = self._ruleset([*pieces, (home, self._write), (Path("/proc"), READ)])

    def apply(self, scratch: Path) -> None:
        readable = [(place, READ) for place in [*self._places, Path("/proc/self")]]
        for ruleset in (self._ruleset([*readable, (scratch, self._write)]), self._without_secrets):
            landlock.restrict_self(ruleset, None)
            os.close(ruleset)  # or student code could add to the next student's rules

    def _ruleset(self, rules: Iterable[Rule]) -> landlock.RulesetFd:
        ruleset = landlock.create_ruleset(self._handled)
        for path, rights in [*rules, (Path(os.devnull), FILE_RIGHTS)]:
            allowed = rights if path.is_dir() else rights & FILE_RIGHTS
            rule = landlock.PathBeneathAttr(allowed & self.rights, os.open(path, O_PATH))
            landlock.add_rule(ruleset, rule)
            os.close(rule.parent_fd)
        return ruleset


def _installation() -> set[Path]:
    prefixes = {Path(sys.prefix), Path(sys.base_prefix)}
    places = {prefix / part for prefix in prefixes for part in ("bin", "lib", "pyvenv.cfg")}
    places |= {Path(place) for place in [*sys.path, *site.getsitepackages(), *SYSTEM.split()]}
    return {place.resolve() for place in places if place.exists()}


def _around(path: Path, secrets: list[Path], listed: set[Path]) -> Iterator[Rule]:
    """Landlock can only allow, so a folder with a secret in it is allowed piece by piece."""
    if not any(secret.is_relative_to(path) for secret in secrets):
        yield path, READ
    elif path not in secrets:
        if path in listed:
            yield path, AccessFs.READ_DIR
        for child in path.iterdir():
            if not child.is_symlink():  # a rule would follow it
                yield from _around(child, secrets, listed)
