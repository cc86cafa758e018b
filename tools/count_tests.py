"""Counts the cmocka and unittest cases in Meson's testlog.json, and says why any were skipped."""
import json
import re
import sys
from collections import Counter
from pathlib import Path


def total(pattern: str, text: str) -> int:
    return sum(int(number) for number in re.findall(pattern, text, re.MULTILINE))


def cmocka_cases(output: str) -> Counter[str]:
    return Counter({outcome: total(rf"^\[ +{outcome.upper()} +\] (?:\w+: )?(\d+) test\(s\)", output)
                    for outcome in ("passed", "failed", "skipped")})


def unittest_cases(output: str) -> Counter[str]:
    verdicts = " ".join(re.findall(r"^(?:OK|FAILED) \((.*)\)$", output, re.MULTILINE))
    failed = total(r"(?:failures|errors|successes)=(\d+)", verdicts)
    skipped = total(r"skipped=(\d+)", verdicts)
    ran = total(r"^Ran (\d+) tests? in ", output)
    return Counter(passed=max(0, ran - failed - skipped), failed=failed, skipped=skipped)


def program_cases(result: str, output: str) -> Counter[str]:
    """A program that names no cases is one, and so is a failure outside its cases."""
    cases = cmocka_cases(output) + unittest_cases(output)
    outcome = {"OK": "passed", "SKIP": "skipped"}.get(result, "failed")
    if not cases or (outcome == "failed" and not cases["failed"]):
        cases[outcome] += 1
    return cases


def main(log: Path) -> int:
    cases: Counter[str] = Counter()
    reasons: Counter[str] = Counter()
    for line in log.read_text(encoding="utf-8").splitlines():
        record = json.loads(line)
        output = f"{record.get('stdout', '')}\n{record.get('stderr', '')}"
        cases += program_cases(record["result"], output)
        reasons.update(re.findall(r"skipped(?:: | ['\"])(.*?)['\"]?$", output, re.MULTILINE))
    reasons += Counter({"no reason was given": cases["skipped"] - sum(reasons.values())})
    for reason, count in reasons.most_common():
        print(f"skipped {count}: {reason}")
    print(f"{cases['passed']} passed, {cases['failed']} failed, {cases['skipped']} skipped")
    return 1 if cases["failed"] or not cases else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
