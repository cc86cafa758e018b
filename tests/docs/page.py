"""Splits a Markdown page into its prose and its marked code blocks."""
import re
import textwrap
from dataclasses import dataclass, field
from typing import Optional

MARKS = ("before", "after", "continues", "file-scope", "fails", "file", "from", "needs", "not run")
RUNNABLE = ("console", "sh", "python", "c", "cpp")

PIECE = re.compile(
    r"^ *<!--(?P<comment>.*?)--> *$|"
    r"^(?P<indent> *)(?P<fence>```+|~~~+)(?P<language>[^\n]*)\n(?P<code>.*?)^ *(?P=fence) *$",
    re.MULTILINE | re.DOTALL)
UNFENCED_CODE = re.compile(r"\n\n(?: {4}|\t) *\S.*|<pre\b.*|^[ >]*(?:```|~~~).*", re.MULTILINE)


class PageError(Exception):
    pass


@dataclass
class Block:
    line: int
    language: str
    code: str
    marks: dict = field(default_factory=dict)
    printed: Optional[str] = None
    previous: Optional["Block"] = None

    def mark(self, name):
        return self.marks.get(name, "")

    def chain(self):
        """The fragments that this one continues, and itself."""
        return (self.previous.chain() if self.previous else []) + [self]

    def runs(self):
        return self.language in RUNNABLE and not {"file", "from", "not run"} & self.marks.keys()


def prose(text):
    return PIECE.sub("-", text)


def add_mark(marks, comment, line):
    name, _, value = comment.strip().partition(":")
    if name not in MARKS or (name == "not run" and not value.strip()):
        raise PageError(f"line {line}: <!--{comment}--> is no mark")
    marks[name] = f"{marks.get(name, '')}\n{textwrap.dedent(value)}".strip()


def add_block(found, block):
    if block.language == "text" and not block.marks and found and found[-1].runs() and \
            found[-1].language != "console" and found[-1].printed is None:
        found[-1].printed = block.code
        return
    if "continues" in block.marks:
        earlier = [other for other in found if other.runs() and other.language == block.language]
        if not earlier:
            raise PageError(f"line {block.line}: there is no fragment to continue")
        block.previous = earlier[-1]
    found.append(block)


def blocks(text):
    unfenced = UNFENCED_CODE.search(prose(text))
    if unfenced:
        raise PageError(f"code outside a fence would go untested: {unfenced[0].strip()}")
    found, marks = [], {}
    for piece in PIECE.finditer(text):
        line = text.count("\n", 0, piece.start()) + 1
        if piece["comment"] is not None:
            add_mark(marks, piece["comment"], line)
            if not text[piece.end():].lstrip().startswith(("<!--", "```", "~~~")):
                raise PageError(f"line {line}: no block follows this mark")
        else:
            code = re.sub("(?m)^" + piece["indent"], "", piece["code"])
            add_block(found, Block(line, piece["language"].strip(), code, marks))
            marks = {}
    return found
