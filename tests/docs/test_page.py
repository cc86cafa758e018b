"""Runs the examples of one page of the manual. README.md beside this file has the rules."""
import argparse
import re
import sys
import tempfile
import unittest
from pathlib import Path

import fragment
import page
from scratch import ROOT, Scratch

SKIPPED = 77
SPELLINGS = {"gpu": "GPU", "nvrtc": "NVRTC", "cuda": "CUDA runtime"}
# A command goes on past a backslash, and until its quotes close.
COMMAND = re.compile(r"""^\$ ((?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|[^\n])*)\n""",
                     re.MULTILINE | re.DOTALL)


def pattern(shown):
    """`...` stands for anything, and on a line of its own for any number of lines."""
    return ".*".join(map(re.escape, re.split(r"(?m)^\.\.\.$\n?|\.\.\.", shown)))


def tidy(text, trim=str.rstrip):
    return "".join(trim(line) + "\n" for line in text.rstrip().splitlines())


class Example(unittest.TestCase):
    def __init__(self, path, block, later, scratch):
        super().__init__()
        self.path, self.block, self.later, self.scratch = path, block, later, scratch
        self.needs = {need for part in block.chain()
                      for need in re.findall(r"[\w+-]+", part.mark("needs"))}

    def __str__(self):
        return f"{self.path.name}:{self.block.line}"

    def runTest(self):
        if "from" in self.block.marks:
            self.check_excerpt(ROOT / self.block.mark("from"))
        if "file" in self.block.marks:
            self.save(self.block.mark("file"))
        if {"from", "file"} & self.block.marks.keys():
            return
        self.assertTrue(self.block.runs(), "this block is neither run nor marked")
        for need in sorted(self.needs):
            if not self.scratch.has(need):
                self.skipTest(f"there is no {SPELLINGS.get(need, need)}")
        getattr(self, "run_" + self.block.language)()

    def check_excerpt(self, source):
        self.assertTrue(re.search(pattern(tidy(self.block.code, str.strip)),
                                  tidy(source.read_text(encoding="utf-8"), str.strip), re.DOTALL),
                        f"this is not in {source}")

    def save(self, name):
        path = self.scratch.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(self.block.code, encoding="utf-8")
        self.assertTrue(any(name in block.code + block.mark("before") + block.mark("after")
                            for block in self.later if "not run" not in block.marks),
                        f"no later block uses {name}")

    def succeeds(self, done):
        self.assertEqual(done.returncode, 0, done.stdout)

    def prints(self, printed, shown):
        if shown is not None and not re.fullmatch(pattern(tidy(shown)), tidy(printed), re.DOTALL):
            self.fail(f"the page shows\n{shown}but this prints\n{printed}")

    def run_steps(self, interpreter, steps):
        failed = False
        for script, shown in steps:
            done = interpreter(script)
            if "fails" not in self.block.marks:
                self.succeeds(done)
            failed |= done.returncode != 0
            self.prints(done.stdout, shown)
        self.assertEqual(failed, "fails" in self.block.marks, "nothing failed")

    def run_console(self):
        opening, *rest = COMMAND.split(self.block.code)
        self.assertTrue(rest and not opening, "a transcript starts with '$ '")
        self.succeeds(self.scratch.shell(self.block.mark("before")))
        self.run_steps(self.scratch.shell, zip(rest[::2], rest[1::2]))
        self.succeeds(self.scratch.shell(self.block.mark("after")))

    def run_script(self, interpreter):
        script = "\n".join([self.block.mark("before"), self.block.code, self.block.mark("after")])
        self.run_steps(interpreter, [(script, self.block.printed)])

    def run_sh(self):
        self.run_script(self.scratch.shell)

    def run_python(self):
        self.run_script(self.scratch.python)

    def run_c(self):
        header = (ROOT / "include/kiln.h").read_text(encoding="utf-8")
        source = fragment.program(self.block, self.path.name, header)
        self.succeeds(self.scratch.compile(source, self.block.language, "cuda" in self.needs))
        done = self.scratch.run("./.example")
        self.succeeds(done)
        self.prints(done.stdout.rpartition("\f")[2], self.block.printed)

    run_cpp = run_c


def examples(path, scratch):
    blocks = page.blocks(path.read_text(encoding="utf-8"))
    return unittest.TestSuite(Example(path, block, blocks[index + 1:], scratch)
                              for index, block in enumerate(blocks) if "not run" not in block.marks)


def build_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", type=Path, required=True)
    parser.add_argument("--library", type=Path, required=True)
    parser.add_argument("--cuda-include", default="")
    parser.add_argument("--sanitize", default="none")
    return parser


if __name__ == "__main__":
    parser = build_arguments()
    parser.add_argument("page", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        suite = examples(arguments.page, Scratch(folder, arguments))
        result = unittest.TextTestRunner(verbosity=2).run(suite)
    sys.exit(SKIPPED if 0 < len(result.skipped) == result.testsRun else not result.wasSuccessful())
