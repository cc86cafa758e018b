"""A scratch folder with a git repository of the working tree, from which kiln is built anew."""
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


def run(*command, cwd=None, **environment):
    # The variables of a git hook would lead git to the real repository.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    done = subprocess.run(command, cwd=cwd, text=True, stdin=subprocess.DEVNULL,
                          capture_output=True, env={**inherited, **environment})
    if done.returncode:
        raise AssertionError(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def first_missing(programs):
    for program in ["git", "meson", "ninja", *programs]:
        if not shutil.which(program):
            return program
    for header in "uthash.h", "xxhash.h":
        if subprocess.run(["cc", "-E", "-include", header, "-x", "c", os.devnull],
                          capture_output=True).returncode:
            return header
    return None


def needed_libraries(program):
    return re.findall(r"NEEDED +(\S+)", run("objdump", "-p", program))


def files_under(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


class Workshop(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        cls.repository = cls.folder / "kiln.git"
        run("git", "init", "--bare", cls.repository)
        git = ["git", f"--git-dir={cls.repository}", "--work-tree=.", "-c", "user.name=test",
               "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
        run(*git, "add", "--all", cwd=HERE.parents[1])
        run(*git, "commit", "--message=Snapshot", cwd=HERE.parents[1])

    def consumer(self):
        return shutil.copytree(HERE / "consumer", self.folder / self.id())

    def works(self, program, shared, **environment):
        self.assertEqual(run(program, **environment), "25\n")
        self.assertEqual("libkiln.so.0" in needed_libraries(program), shared)


def main(*programs):
    if missing := first_missing(programs):
        print(f"skipped: there is no {missing}")
        sys.exit(SKIPPED)
    unittest.main(verbosity=2)
