import subprocess
import sys

PROGRAM = """
import sys
from gcnpipe.core.imports import speed_up_imports
speed_up_imports()
import scipy.sparse, torch
from scipy.optimize import minimize

assert scipy.sparse.eye_array(3).tocsr()[[1]].sum() == 1
assert "scipy._lib._array_api" not in sys.modules
assert abs(minimize(lambda x: (x[0] - 3) ** 2, [0], bounds=[(0, 2)]).x[0] - 2) < 1e-6
assert "scipy.optimize._linprog" not in sys.modules
torch.nn.Linear(2, 2)(torch.ones(2)).sum().backward()
assert "torch._meta_registrations" not in sys.modules
"""


def test_libraries_work_without_the_imports_that_are_deferred():
    subprocess.run([sys.executable, "-c", PROGRAM], check=True)
