"""Everyday code works confined as it does anywhere."""

import json
import shutil

import pytest

from autograder.authoring.release import release
from autograder.model.folder import CourseFolder
from tests.support.courses import grade, graded_cell, write_source

SETUP = """import os, shutil, subprocess, sys, tempfile, warnings
import joblib, matplotlib.pyplot as plt, numpy as np, pandas as pd, scipy, seaborn as sns, sympy
from sklearn import cluster, datasets, ensemble, model_selection as ms, neighbors, pipeline
X, y = datasets.load_iris(return_X_y=True)
frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "y": y})
knn = neighbors.KNeighborsClassifier(n_jobs=-1)
warnings.simplefilter("error", UserWarning)"""
IDIOMS = {
    "knn": "knn.fit(X, y).predict(X)",
    "cross-validation": "ms.cross_val_score(knn, X, y, n_jobs=2)",
    "grid": "ms.GridSearchCV(knn, {'n_neighbors': [1, 3]}, n_jobs=-1).fit(X, y)",
    "forest": "ensemble.RandomForestClassifier(5, n_jobs=2).fit(X, y).predict(X)",
    "boosting": "ensemble.HistGradientBoostingClassifier(max_iter=2).fit(X, y)",
    "kmeans": "cluster.KMeans(3).fit(X)",
    "cache": "pipeline.make_pipeline(cluster.KMeans(3), knn, memory='cache').fit(X, y)",
    "parallel": "assert joblib.Parallel(2)(joblib.delayed(lambda n: -n)(n) for n in [1]) == [-1]",
    "backends": "warnings.filterwarnings('ignore', 'joblib backend')\n"
    "for b in ('loky', 'threading', 'multiprocessing'):\n"
    "    with joblib.parallel_config(b, n_jobs=2):\n"
    "        assert joblib.Parallel()(joblib.delayed(abs)(n) for n in [-1]) == [1]",
    "dump": "joblib.dump(X, 'x.pkl'); joblib.load('x.pkl', mmap_mode='r')",
    "numpy-files": "np.savez('x', X); np.memmap('m', mode='w+', shape=9).flush()",
    "pandas-files": "frame.to_csv('f.csv.gz'); pd.read_csv('f.csv.gz').groupby('y').mean().style",
    "zones": "pd.Timestamp('2027-01-01', tz='Asia/Tokyo').tz_convert('dateutil/Europe/London')",
    "sql": "import sqlite3\ndb = sqlite3.connect('a.db'); db.execute('pragma journal_mode=wal')\n"
    "frame.to_sql('t', db)",
    "scipy": "scipy.fft.fft2(X, workers=2); scipy.spatial.KDTree(X).query(X, workers=-1)",
    "optimise": "scipy.optimize.differential_evolution("
    "sum, [(0, 1)], maxiter=1, workers=2, updating='deferred')",
    "sympy": "x = sympy.Symbol('x'); sympy.init_printing(); display(sympy.integrate(x))\n"
    "assert sympy.lambdify(x, x**2)(3) == 9",
    "seaborn": "sns.set_theme(); sns.histplot(frame, x='a')\n"
    "plt.title('$x^2$'); plt.savefig('a.pdf')",
    "futures": "from concurrent.futures import *\n"
    "for Pool in (ThreadPoolExecutor, ProcessPoolExecutor):\n"
    "    with Pool(2) as pool: assert list(pool.map(abs, [-1])) == [1]",
    "script": "open('s.sh', 'w').write('#!/bin/sh\\necho hi'); os.chmod('s.sh', 0o755)\n"
    "assert subprocess.check_output('./s.sh') == b'hi\\n'",
    "chmod": "out = !printf '#!/usr/bin/env python3\\nprint(1)' > t.py; chmod +x t.py; ./t.py\n"
    "assert out == ['1']",
    "times": "open('o', 'w'); os.utime('o', (5, 7)); shutil.copy2('o', 'p')\n"
    "assert os.stat('p').st_mtime == 7",
    "whoami": "import getpass, platform; getpass.getuser(); platform.platform()",
    "home": "datasets.get_data_home(); tempfile.TemporaryDirectory().cleanup()",
    "stdout": "subprocess.run('echo a > /dev/stdout; cat /dev/stdin', shell=True, check=True)",
    "random-device": "open('/dev/random', 'rb').read(1); import uuid; uuid.uuid1()",
}


@pytest.fixture(scope="module", params=[True, False], ids=["confined", "unconfined"])
def errors(tmp_path_factory, request):
    root = tmp_path_factory.mktemp("idioms")
    cells = [graded_cell("test", name, f"{code}\npass") for name, code in IDIOMS.items()]
    write_source(root, "a", "nb", [graded_cell("locked", "setup", SETUP), *cells])
    course = CourseFolder.open(root)
    release(course, "a")
    shutil.copytree(course.path("release", "a"), course.path("submitted", "a", "s"))
    grade(course, "a", confined=request.param)
    notebook = json.loads((course.path("autograded", "a", "s") / "nb.ipynb").read_bytes())
    return {
        c["id"]: [o["traceback"] for o in c["outputs"] if "ename" in o] for c in notebook["cells"]
    }


@pytest.mark.parametrize("idiom", ["setup", *IDIOMS])
def test_it_runs(errors, idiom):
    assert errors[idiom] == []
