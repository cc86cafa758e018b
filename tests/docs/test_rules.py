"""A wrong example fails the test of its page, and no block slips past it."""
import sys
import tempfile
import unittest

from page import PageError
from scratch import Scratch
from test_page import build_arguments, examples

BAD_CALL = 'kiln_dtype d;\nkiln_dtype_parse("nothing", &d);'


def block(language, code, *marks):
    return "".join(f"<!-- {mark} -->\n" for mark in marks) + f"```{language}\n{code}\n```\n"


class Rules(unittest.TestCase):
    def passes(self, text):
        with tempfile.TemporaryDirectory() as folder:
            scratch = Scratch(folder, BUILD)
            path = scratch.folder / "page.md"
            path.write_text(text)
            result = examples(path, scratch).run(unittest.TestResult())
        self.assertEqual(result.errors, [])
        return result.testsRun > 0 and result.wasSuccessful()

    def test_right_examples_pass(self):
        for text in [
                block("console", "$ echo 'a\nb' \\\n  c\n...\nb c\n$ true"),
                block("console", "$ false", "fails"),
                block("cuda", "x", "file: a.cu") + block("c", 'puts(text_of("a.cu"));') +
                block("text", "x"),
                block("c", BAD_CALL, "fails") + block("c", "d = 1;", "continues"),
                block("cpp", "int one() { return 1; }", "file-scope", "after: assert(one());"),
                block("c", "#ifndef KILN_H\n...\n#endif", "from: include/kiln.h")]:
            self.assertTrue(self.passes(text), text)

    def test_wrong_examples_fail(self):
        for text in [
                block("console", "$ echo a\nb"), block("console", "$ echo a"),
                block("console", "$ false"), block("console", "$ true", "fails"),
                block("console", "echo"), block("sh", "false\ntrue"), block("python", "1 / 0"),
                block("c", BAD_CALL), block("c", "", "fails"), block("c", "no_such();"),
                block("c", "int n = 1;", "after: assert(n == 2);"),
                block("c", 'puts("a");') + block("text", "b"),
                block("c", "int main(void) { return 1; }"),
                block("c", "absent", "from: include/kiln.h")]:
            self.assertFalse(self.passes(text), text)

    def test_untested_blocks_fail(self):
        for text in [block("", "x"), block("cuda", "x"), block("text", "x"),
                     block("cuda", "x", "file: unused.cu")]:
            self.assertFalse(self.passes(text), text)
        for text in ["Try\n\n    false\n", "<pre>false</pre>", "> ```sh\n> false\n> ```\n",
                     "```sh\nfalse\n", block("sh", "false", "not run"), block("sh", "", "skip"),
                     "<!-- fails -->\nProse\n" + block("sh", "false")]:
            self.assertRaises(PageError, self.passes, text)


if __name__ == "__main__":
    BUILD = build_arguments().parse_args()
    unittest.main(argv=sys.argv[:1])
