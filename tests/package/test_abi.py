"""Holds the shared and the static library, given in that order, against the header and abi.txt."""
import difflib
import sys
import unittest

import abi


class Interface(unittest.TestCase):
    def test_it_is_the_committed_one(self):
        changes = difflib.unified_diff(
            abi.LIST.read_text().splitlines(True), abi.describe(SHARED).splitlines(True),
            "abi.txt", "built", n=0)
        if report := "".join(changes):
            self.fail(f"\n{report}If CONTRIBUTING.md allows this, run: ninja -C build update-abi")

    def test_shared_library_exports_the_header_with_versions(self):
        exported = [symbol.partition("@@KILN_") for symbol in abi.symbols(SHARED, "--dynamic")]
        self.assertEqual(sorted(name for name, _, version in exported if version),
                         sorted(abi.functions()))
        self.assertEqual(len(exported), len(abi.functions()))

    def test_static_library_defines_no_other_name(self):
        self.assertEqual(abi.symbols(STATIC), sorted(abi.functions()))


if __name__ == "__main__":
    SHARED, STATIC = sys.argv[1:]
    unittest.main(argv=sys.argv[:1])
