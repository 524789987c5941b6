"""A Python in which Landlock takes only what an older kernel would."""

import sysconfig
import venv
from pathlib import Path

PATCH = """
import errno, site
site.addsitedir({packages!r})
import py_landlock as landlock
from py_landlock.abi import get_supported_fs

def create_ruleset(handled, create=landlock.create_ruleset):
    if handled.handled_access_fs & ~int(get_supported_fs({abi})) or handled.scoped & ~{scopes}:
        raise OSError(errno.EINVAL, "Invalid argument")
    return create(handled)

landlock.create_ruleset, landlock.get_abi_version = create_ruleset, lambda: {abi}
"""


def python_with_landlock(folder, abi, scopes):
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    code = PATCH.format(packages=sysconfig.get_path("purelib"), abi=abi, scopes=scopes)
    (packages / "older_kernel.py").write_text(code)
    (packages / "older_kernel.pth").write_text("import older_kernel")
    return folder / "bin" / "python"
