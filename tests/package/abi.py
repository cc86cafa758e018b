"""Describes the binary interface: exported functions, constants and struct layouts.

abi.py LIBRARY rewrites abi.txt.
"""
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
HEADER = HERE.parents[1] / "include/kiln.h"
LIST = HERE / "abi.txt"


def output(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


def header_text():
    text = re.sub(r"/\*.*?\*/|^#define KILN_API[^\n]*", "", HEADER.read_text(), flags=re.S | re.M)
    return " ".join(text.split())


def symbols(library, *options):
    lines = output("nm", "--defined-only", "--extern-only", *options, library).splitlines()
    return sorted(words[2] for words in map(str.split, lines) if words[2:] and words[1] != "A")


def functions():
    """Each one's type, without the names of its parameters."""
    declarations = re.findall(r"KILN_API ([^(]*?)(\w+)(\([^;]*);", header_text())
    return {name: result + re.sub(r"(?: |(?<=\*))\w+(?=[,)])", "", parameters)
            for result, name, parameters in declarations}


def fields(body):
    """The paths and declarations of a struct's members, those of nested ones included."""
    scopes = [[]]
    for piece in map(str.strip, re.findall(r"[^;{]*[;{]", body)):
        if piece.endswith("{"):
            scopes.append([])
        elif piece.startswith("}"):
            inner, name = scopes.pop(), piece.strip("} ;")
            scopes[-1] += [(f"{name}.{path}".lstrip("."), text) for path, text in inner]
        else:
            names = re.findall(r"\(\*(\w+)\)", piece) or re.findall(r"(\w+)(?:\[\w+\])?[,;]", piece)
            scopes[-1] += [(name, piece) for name in names]
    return scopes[0]


def probe():
    """Statements that print what the compiler makes of the header."""
    text = header_text()
    constants = re.findall(r"#define (KILN_\w+) \d", text)
    for body in re.findall(r"\benum \w* ?\{(.*?)\}", text):
        constants += re.findall(r"(?:^|,) (KILN_\w+)", body)
    for name in constants + ["KILN_VECTOR(KILN_FLOAT32, 4)", "KILN_STRUCT(24)"]:
        yield f'printf("{name} = %lld\\n", (long long){name});'
    for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\} \1;", text):
        yield f'printf("{name}: %zu bytes\\n", sizeof({name}));'
        for path, declaration in fields(body):
            yield f'printf("{name}.{path} at %zu: {declaration}\\n", offsetof({name}, {path}));'


def describe(library):
    types = functions()
    lines = [f"{symbol}: {types.get(symbol.partition('@')[0], 'not declared')}\n"
             for symbol in symbols(library, "--dynamic")]
    source = "\n".join(
        [f'#include "{HEADER}"', "#include <stdio.h>", "int main(void) {", *probe(), "}"])
    with tempfile.TemporaryDirectory() as folder:
        output("cc", "-x", "c", "-", "-o", f"{folder}/probe", input=source)
        return "".join(lines) + output(f"{folder}/probe")


if __name__ == "__main__":
    LIST.write_text(describe(sys.argv[1]))
