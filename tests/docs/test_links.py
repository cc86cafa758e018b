"""Every relative link of the given pages leads to a file, and to a heading if it names one."""
import re
import sys
import unittest
from pathlib import Path

import page
from scratch import ROOT

LINK = re.compile(r"""\]\(([^)\s]+)|^\[[^]]+\]: +(\S+)|\b(?:src|srcset|href)="([^"]+)""",
                  re.MULTILINE)


def prose(path):
    return page.prose(path.read_text(encoding="utf-8"))


def anchors(path):
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(path), re.MULTILINE)]


class Links(unittest.TestCase):
    def test_the_build_knows_every_page(self):
        self.assertLessEqual(set(ROOT.glob("docs/*.md")), set(PAGES), "reconfigure the build")

    def test_relative_links(self):
        broken = []
        for path in PAGES:
            for link in map("".join, LINK.findall(re.sub(r"`[^`]*`", "", prose(path)))):
                name, _, anchor = link.partition("#")
                target = path.parent / name if name else path
                if "://" not in link and (not target.exists() or
                                          anchor and anchor not in anchors(target)):
                    broken.append(f"{path.name}: {link}")
        self.assertFalse(broken, "\n" + "\n".join(broken))


if __name__ == "__main__":
    PAGES = [Path(name).resolve() for name in sys.argv[1:]]
    unittest.main(argv=sys.argv[:1])
