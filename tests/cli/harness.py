"""Runs the kiln command, whose path is a test program's first argument, in a scratch folder."""
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

try:
    import numpy
except ImportError:
    numpy = None

KILN = os.path.abspath(sys.argv.pop(1))

EQUAL = ("map", "const T *x, const T *y, bool *z", "z[i] = x[i] == y[i]")
COPY = ("map", "const T *x, T *z", "z[i] = x[i]")
SUM = ("reduce", "T *x", "--type", "T", "--map", "x[i]", "--reduce", "a+b", "--neutral", "0")
CUMSUM = ("scan", "int *x", "--type", "int", "--map", "x[i]", "--scan", "a+b", "--neutral", "0")

needs_numpy = unittest.skipUnless(numpy, "NumPy is not installed")


def report_of_devices():
    return subprocess.run([KILN, "devices"], capture_output=True, text=True, check=True).stdout


class CommandCase(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def kiln(self, *words, stdout=subprocess.PIPE, **environment):
        return subprocess.run([KILN, *words], cwd=self.folder, env={**os.environ, **environment},
                              stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.PIPE,
                              text=True, errors="replace")

    def output(self, *words, **environment):
        done = self.kiln(*words, **environment)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def prints(self, words, *lines):
        self.assertEqual(self.output(*words).splitlines(), list(lines))

    def fails(self, status, words, *phrases, **environment):
        done = self.kiln(*words, **environment)
        self.assertEqual((done.returncode, done.stdout), (status, ""), done.stderr)
        for phrase in phrases:
            self.assertIn(phrase, done.stderr)

    def refuses(self, words, *phrases, **environment):
        self.fails(1, words, *phrases, **environment)

    def save(self, name, array):
        numpy.save(self.folder / name, array)

    def result(self, words, name="z"):
        """The named output, by way of a file."""
        self.output(*words, "-o", f"{name}=result.npy")
        return numpy.load(self.folder / "result.npy")

    def same(self, got, wanted):
        self.assertEqual((got.dtype, got.shape), (wanted.dtype, wanted.shape))
        numpy.testing.assert_array_equal(got, wanted)
