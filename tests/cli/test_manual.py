"""Runs the console examples of the page given after the command."""
import re
import shlex
import sys
import unittest
from pathlib import Path

from harness import CommandCase

PAGE = Path(sys.argv.pop(1)).read_text(encoding="utf-8")


class Manual(CommandCase):
    def test_examples(self):
        examples = re.findall(r"^\$ kiln (.*)\n((?:[^$`].*\n)*)", PAGE, re.MULTILINE)
        self.assertTrue(examples)
        for command, printed in examples:
            with self.subTest(command):
                self.assertEqual(self.output(*shlex.split(command)), printed)


if __name__ == "__main__":
    unittest.main()
