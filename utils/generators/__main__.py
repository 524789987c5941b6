"""`python -m utils.generators` writes the simulated data sets to course/data/."""

import importlib
import pkgutil

from course.data import FOLDER
from utils import generators


def csv_texts() -> dict[str, str]:
    texts = {}
    for module in pkgutil.iter_modules(generators.__path__):
        if not module.name.startswith("_"):
            columns = importlib.import_module(f"{generators.__name__}.{module.name}").table()
            rows = [columns, *zip(*columns.values(), strict=True)]
            texts[f"{module.name}.csv"] = "".join(",".join(map(str, row)) + "\n" for row in rows)
    return texts


if __name__ == "__main__":
    for name, text in csv_texts().items():
        (FOLDER / name).write_text(text, encoding="utf-8", newline="")
