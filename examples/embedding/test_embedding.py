"""Runs one embedding example: test_embedding.py stream|graph PROGRAM, or mpi LIBRARY [CFLAG]."""
import ctypes
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
SKIPPED = 77


def has_gpu():
    try:
        return ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False


class Embedding(unittest.TestCase):
    def output(self, *command, **environment):
        done = subprocess.run(command, env={**os.environ, **environment}, text=True,
                              capture_output=True, timeout=250)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def gpu_output(self):
        if not has_gpu():
            self.skipTest("there is no GPU")
        return self.output(BUILT)

    def test_stream(self):
        self.assertEqual(self.gpu_output(), "-0.5 -0.25 0 1 2\n")

    def test_graph(self):
        self.assertEqual(self.gpu_output(), "largest eigenvalue 3.000000\n")

    def run_ranks(self, ranks, program, cache):
        # Open MPI otherwise refuses root, and more ranks than cores; and MPI itself leaks.
        text = self.output("mpirun", "-n", str(ranks), program, KILN_CACHE_DIR=cache,
                           OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
                           OMPI_MCA_rmaps_base_oversubscribe="1",
                           PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe",
                           ASAN_OPTIONS="detect_leaks=0")
        found = re.search(r"pi = (\S+) from (\d+) ranks .* (\d+) compiles and (\d+) disk", text)
        self.assertTrue(found, text)
        self.assertAlmostEqual(float(found[1]), math.pi, places=9)
        self.assertEqual(int(found[2]), ranks)
        return int(found[3]), int(found[4])

    def test_mpi(self):
        if not shutil.which("mpicc") or not shutil.which("mpirun"):
            self.skipTest("there is no MPI")
        with tempfile.TemporaryDirectory() as folder:
            program, cache = f"{folder}/mpi_pi", f"{folder}/cache"
            self.output("mpicc", HERE / "mpi_pi.c", "-I", HERE.parents[1] / "include", BUILT,
                        f"-Wl,-rpath,{BUILT.parent}", "-o", program, *sys.argv[3:])
            compiles, hits = self.run_ranks(4, program, cache)
            self.assertGreaterEqual(compiles, 2)
            self.assertEqual(hits, 3 * compiles)
            self.assertEqual(self.run_ranks(4, program, cache), (0, 4 * compiles))


if __name__ == "__main__":
    BUILT = Path(sys.argv[2]).resolve()
    result = unittest.TextTestRunner(verbosity=2).run(Embedding("test_" + sys.argv[1]))
    sys.exit(SKIPPED if result.skipped else not result.wasSuccessful())
