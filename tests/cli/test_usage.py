"""Help, wrong usage, devices and the cache."""
import re
import shlex
import unittest

from harness import COPY, CUMSUM, SUM, CommandCase

SUBCOMMANDS = ("map", "reduce", "scan", "select", "sort", "eval", "raw", "devices", "cache")


class Help(CommandCase):
    def test_overview_names_every_subcommand(self):
        for request in ("--help", "-h", "help"):
            for name in SUBCOMMANDS:
                self.assertIn(f"kiln {name}", self.output(request))

    def test_a_subcommand_lists_only_its_own_options(self):
        self.assertIn("--keepdims", self.output("reduce", "--help"))
        self.assertNotIn("--keepdims", self.output("scan", "--help"))
        for name in SUBCOMMANDS:
            self.assertTrue(self.output(name, "-h").startswith(f"Usage: kiln {name}"))

    def test_the_examples_run(self):
        for name, wanted in (("map", "z = [1, 1, 0]"), ("reduce", "out = 25"),
                             ("scan", "out = [3, 4, 8, 9]"),
                             ("select", "kept = [3, 4]\ncount = 2"), ("sort", "out = [4, 3]"),
                             ("eval", "out = [[0.5, -1], [1, 0.75]]")):
            with self.subTest(name):
                example = self.output(name, "--help").splitlines()[-1]
                self.prints(shlex.split(example)[1:], *wanted.splitlines())

    def test_version(self):
        self.assertRegex(self.output("--version"), r"^kiln \d+\.\d+\.\d+\n$")


class WrongUsage(CommandCase):
    def test_each_exits_with_2_and_names_the_cause(self):
        for words, phrase in (
                ((), "give a command"),
                (("mpa",), "did you mean map?"),
                (("map",), "SIGNATURE"),
                (("map", "int *z"), "OPERATION"),
                (("eval",), "EXPRESSION"),
                (("eval", "--bogus", "x", "x=1"), "--bogus"),
                (("raw", "a.cu", "k", "--grid", "1"), "--block"),
                (("raw", "a.cu", "k", "--grid", "0", "--block", "1"), "from 1 up"),
                (("raw", "a.cu", "k", "--grid", "1,1,1,1", "--block", "1"), "at most 3"),
                (("cache",), "info|clear"),
                (("cache", "purge"), "purge"),
                (("devices", "all"), "'all'"),
                (SUM[:-2], "--neutral"),
                (SUM[:-1], "--neutral needs"),
                ((*SUM, "--axis", "rows"), "'rows'"),
                ((*SUM, "--axis", "0", "--axis", "1"), "--axis is given twice"),
                ((*SUM, "--keepdims=no"), "takes no argument"),
                ((*CUMSUM, "--keepdims"), "scan takes no --keepdims"),
                ((*COPY, "--devise", "cpu"), "did you mean --device?"),
                ((*COPY, "-q"), "-q"),
                ((*COPY, "--device", "gpu"), "'gpu'"),
                ((*COPY, "--emit", "sass"), "cu or ptx"),
                ((*COPY, "--arch", "cpu"), "sm_90"),
                ((*COPY, "--shape", "2,-1"), "from 0 up"),
                ((*COPY, "--shape", "9" * 20), "--shape"),
                ((*COPY, "a.npy"), "NAME=VALUE"),
                ((*COPY, "x="), "NAME=VALUE"),
                (("eval", "x", "x,y=1"), "NAME=VALUE"),
                ((*COPY, "x=[1]", "-o", "z.npy"), "NAME=FILE.npy")):
            with self.subTest(words):
                self.fails(2, words, phrase, "--help")


class Devices(CommandCase):
    def test_report(self):
        for subject in ("cuda", "cpu", "cache"):
            self.assertIn(subject, self.output("devices"))

    def test_auto_says_when_it_takes_the_cpu(self):
        has_gpu = self.kiln(*COPY, "x=[1]", "--device", "cuda").returncode == 0
        done = self.kiln(*COPY, "x=[1]", KILN_DEVICE="auto")
        self.assertEqual(done.stdout, "z = [1]\n")
        self.assertEqual("CPU" in done.stderr, not has_gpu)

    def test_the_option_outranks_the_environment(self):
        self.refuses((*COPY, "x=[1]"), "KILN_DEVICE", KILN_DEVICE="abacus")
        done = self.kiln("--device=cpu", *COPY, "x=[1]", KILN_DEVICE="abacus")
        self.assertEqual((done.stdout, done.stderr), ("z = [1]\n", ""))

    def test_a_missing_gpu_is_an_error(self):
        self.refuses((*COPY, "x=[1]", "--device", "cuda:999"), "kiln: ")


class Cache(CommandCase):
    def test_info_and_clear(self):
        cache = {"KILN_CACHE_DIR": str(self.folder / "new" / "cache")}

        def entries():
            return int(re.search(r"entries: (\d+)", self.output("cache", "info", **cache))[1])

        self.assertIn(cache["KILN_CACHE_DIR"], self.output("cache", "info", **cache))
        self.assertEqual(entries(), 0)
        self.output(*COPY, "x=[1]", **cache)
        self.assertEqual(entries(), 1)
        self.output("cache", "clear", **cache)
        self.assertEqual(entries(), 0)


if __name__ == "__main__":
    unittest.main()
