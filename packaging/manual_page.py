"""Prints the manual page of the given kiln command, made from its --help."""
import re
import subprocess
import sys


def ask(*words: str) -> str:
    return subprocess.run([sys.argv[1], *words], stdout=subprocess.PIPE, text=True,
                          check=True).stdout.strip()


def escape(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return re.sub(r"(?m)^\.", r"\\&.", text)


def item(line: str) -> str:
    """A term and its meaning, which two spaces or more part."""
    term, *meaning = re.split(r"  +", line.strip())
    return "\n".join([".TP", rf"\fB{escape(term)}\fR", *map(escape, meaning)])


def paragraph(text: str) -> str:
    title, _, body = text.partition("\n")
    if title == "Example:":
        return f".PP\n.EX\n{escape(body.strip())}\n.EE"
    if title.endswith(":"):
        heading = "" if title == "Options:" else f".SH {title[:-1].upper()}\n"
        return heading + "\n".join(map(item, body.splitlines()))
    if title.startswith("Exit status: "):
        return ".SH EXIT STATUS\n" + escape(title.removeprefix("Exit status: "))
    return ".PP\n" + escape(text)


def subcommand(name: str, overview: list[str]) -> list[str]:
    """Leaves out the paragraphs and options that the overview has too."""
    usage, *rest = ask(name, "--help").split("\n\n")
    summary = usage.partition("\n")[2].strip()
    common = "\n".join(overview).splitlines()
    parts = [f".SS kiln {name}", escape(f"{summary[0].upper()}{summary[1:]}.")]
    for text in rest:
        if text.startswith("Options:"):
            parts += [item(line) for line in text.splitlines()[1:] if line not in common]
        elif text not in overview or text.startswith("Example:"):
            parts.append(paragraph(text))
    return parts


def main() -> None:
    description, usage, *overview = ask("--help").split("\n\n")
    synopses = re.findall(r"^  kiln (\w+)(.*)", usage, re.MULTILINE)
    parts = [f'.TH KILN 1 "" "{ask("--version")}" "User Commands"', ".nr HY 0",
             ".SH NAME", r"kiln \- GPU kernels from strings, at run time", ".SH SYNOPSIS"]
    parts += [f'.SY "kiln {name}"\n{escape(rest.strip())}\n.YS'.replace("\n\n", "\n")
              for name, rest in synopses]
    parts += [".SH DESCRIPTION", escape(description), ".SH COMMANDS"]
    for name, _ in synopses:
        parts += subcommand(name, overview)
    parts += [paragraph(text) for text in overview if not text.startswith("Example:")]
    print("\n".join(parts))


if __name__ == "__main__":
    main()
