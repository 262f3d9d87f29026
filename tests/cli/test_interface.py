"""What programs may rely on is listed in tests/interface.txt, one fact a line. A fact that is no
longer true breaks those programs. A new one is added to the list, as the failure shows it."""

import json
import re
import unittest

from common import BUILD, CLEAT, ROOT, CliTest, command_names

SCENARIOS = BUILD / "tests/scenarios"
LISTED = (ROOT / "tests/interface.txt").read_text().splitlines()


def member_facts(name, body):
    """With each member's place, since one may be added only at the end."""
    body = re.sub(r"\{[^}]*\}", lambda union: union[0].replace(";", ","), body)
    for place, member in enumerate(body.split(";")[:-1]):
        yield f"struct {name} {place}: {member.strip()}"


def header_facts(source):
    source = re.sub(r"/\*.*?\*/|\\\n", " ", source, flags=re.DOTALL)
    for name, parameters in re.findall(r"#define ((?i:cleat)_\w*[^\W_])\b(\(.*?\))?", source):
        if not name.endswith("_H"):
            yield f"macro {name}{parameters}"
    for name, value in re.findall(r"X\((CLEAT_\w+), (\d+)", source):
        yield f"constant {name} = {value}"
    source = " ".join(re.sub(r"(?m)^#.*", "", source).split())
    yield from (f"constant {each}" for each in re.findall(r"CLEAT_\w+ = \d+", source))
    yield from (f"function {each}" for each in re.findall(r"CLEAT_API (.*?);", source))
    yield from (f"type {each}" for each in re.findall(r"typedef ([^{;]*);", source))
    for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\} \1;", source):
        yield from member_facts(name, body)


def field_facts(prefix, value):
    if isinstance(value, list):
        for item in value:
            yield from field_facts(prefix, item)
    elif isinstance(value, dict):
        for key, item in value.items():
            kind = "number" if type(item) in (int, float) else type(item).__name__
            yield f"{prefix}.{key}: {kind}"
            yield from field_facts(f"{prefix}.{key}", item)


class Interface(CliTest):
    def compare(self, kinds, facts):
        listed = {line for line in LISTED if line.split()[0] in kinds}
        facts = set(facts)
        self.assertFalse(listed - facts, "these are released, and must stay")
        self.assertFalse(facts - listed, "add these to tests/interface.txt")

    def test_headers(self):
        headers = (ROOT / "include/cleat").glob("*.h")
        facts = (fact for path in headers for fact in header_facts(path.read_text()))
        self.compare(("macro", "constant", "function", "type", "struct"), facts)

    def test_options(self):
        def options(name):
            yield f"command {name}"
            lines = re.findall(r"(?m)^  (-\S+(?: --\S+)?)", self.cleat(name, "--help").stdout)
            yield from (f"command {name} {flag.strip(',')}" for flag in " ".join(lines).split())

        self.compare(("command",), (fact for name in command_names() for fact in options(name)))

    def test_help_has_each_option_of_the_manual(self):
        """Completion and the manual page are made of the help."""
        pages = "".join((ROOT / f"docs/{name}.md").read_text() for name in ("cli", "run", "check"))
        listed = {line.split()[-1] for line in LISTED if line.startswith("command ")}
        self.assertEqual(
            set(re.findall(r"`(--?[A-Za-z][a-z-]*)[` ]", pages)) - listed,
            {"-g", "-cl-fast-relaxed-math"},
        )

    def checked(self, *args):
        """The lines of the JSON report."""
        self.cleat(
            "check", "--json=r.json", *args, status=1, env={"ASAN_OPTIONS": "detect_leaks=0"}
        )
        return (self.folder / "r.json").read_text()

    def test_rules(self):
        self.checked("--sarif=r.sarif", "--", SCENARIOS, "unset_argument", "faulty")
        (run,) = json.loads((self.folder / "r.sarif").read_text())["runs"]
        self.compare(("rule",), (f"rule {rule['id']}" for rule in run["tool"]["driver"]["rules"]))

    def test_json_fields(self):
        """A field that is not there on every system is left out of the list."""
        outputs = [("devices", self.cleat("devices", "--json").stdout)]
        for op, shape in (("copy", "4x4"), ("matmul", "4x4x4"), ("nearest", "1x10x4")):
            done = self.cleat("bench", op, "--shape", shape, "--repeat=1", "--json")
            outputs.append(("bench", done.stdout))
        for scenario in ("build_error", "local_memory_full", "never_waited_for"):
            outputs.append(("check", self.checked("--", SCENARIOS, scenario, "faulty")))
        squares = [ROOT / "examples/mistakes/squares.cl", "--global=50000", "out=out:50000"]
        outputs.append(("check", self.checked("--", CLEAT, "run", *squares)))
        facts = {
            fact
            for name, lines in outputs
            for line in lines.splitlines()
            for fact in field_facts(f"json {name}", json.loads(line))
        }
        listed = {line for line in LISTED if line.startswith("json ")}
        self.assertTrue(listed)
        self.assertFalse(listed - facts, "these are released, and must stay")


if __name__ == "__main__":
    unittest.main()
