"""The private members of numba that Storyline relies on."""

import subprocess
import sys

KERNELS = """
import numpy as np
from storyline.arrays.numba_compat import compile_kernel

def doubled(values):
    return 2 * values

def first(values):
    return values[0]

kernels = compile_kernel(doubled), compile_kernel(first, allocates=False)
print(kernels[1](kernels[0](np.ones(3))), [len(each.stats.cache_hits) for each in kernels])
if len(sys.argv) > 1:
    compile_kernel(lambda size: np.empty(size), allocates=False)(3)
"""


def test_kernels_load_from_the_cache_and_one_that_may_not_allocate_cannot(tmp_path, monkeypatch):
    def run(*arguments):
        return subprocess.run([sys.executable, script, *arguments], capture_output=True, text=True)

    monkeypatch.delenv("NUMBA_CACHE_LOCATOR_CLASSES", raising=False)  # the cache must start empty
    script = tmp_path / "kernels.py"
    script.write_text(f"import sys{KERNELS}")
    compiling, loading = run("allocate"), run()
    assert (compiling.stdout, loading.stdout) == ("2.0 [0, 0]\n", "2.0 [1, 1]\n")
    assert "Only accept returning of array passed into the function" in compiling.stderr
