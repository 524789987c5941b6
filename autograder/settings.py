"""The optional fieldlab.toml of a course folder."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Settings:
    # Only the limits that the file names: the others may come from nbgrader's configuration.
    limits: dict[str, Any] = field(default_factory=dict)


def read_settings(root: Path) -> Settings:
    path = root / "fieldlab.toml"
    if not path.exists():
        return Settings()
    return Settings(tomllib.loads(path.read_text("utf-8-sig")).get("limits", {}))
