"""The manual stays true: its examples run, its links lead somewhere, and what it names exists.

A page's examples run in order, in one folder and one namespace. Every model is a scripted endpoint.

- In a `console` block, the lines under a `$` command must be its output.
- In Python, a comment that is a literal must be the value of its line.
- A Python block that starts with `# name.py` is saved as that file. With a folder in the name, it quotes that file.
"""

import ast
import logging
import os
import re
import shlex
import shutil
import subprocess
from contextlib import ExitStack, closing
from functools import cache
from itertools import chain
from pathlib import Path
from urllib.parse import unquote

import pytest
import typer.main
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from abacist import Sandbox, solve
from abacist.cli import build_app
from abacist.cli.solve_words import model_options
from abacist.sandbox import SandboxSettings
from abacist.sandbox.pool import Pool
from tests.scripted import ScriptedServer
from tests.server.serving import PATIENCE, serving

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
SERVER, ENDPOINT = "http://127.0.0.1:8000", "http://localhost:11434/v1"
NOT_RUN = re.compile(
    "|".join(
        [
            rf"(?!{re.escape(SERVER)}|{re.escape(ENDPOINT)})https?://|_KEY\b|Wolfram|--ray\b",  # another machine
            r"\bpipx? |\buvx? |\bgit |\bdocker[ /]|--packages|local:|\beval (?!everyday|docs/)",  # a download
            r"\btrain (solver|router|words)|--adapter|--weights|benchmarks[/.]|scripts/(?!run)|\.ci/",  # too slow
        ]
    )
)
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")


def name_of(page):
    return str(page.relative_to(ROOT))


def every_page(pages=PAGES):
    return pytest.mark.parametrize("page", pages, ids=name_of)


@cache
def tokens(page):
    blocks = MarkdownIt().enable("table").parse(page.read_text())
    return [token for block in blocks for token in (block, *(block.children or ()))]


def examples(page):
    return [each for each in tokens(page) if each.type == "fence" and each.info in ("sh", "console", "python")]


def commands(example):
    """Each command, with the output that is shown for it."""
    text = example.content.replace("\\\n", " ")
    if example.info == "sh":
        return [(line, "") for line in text.splitlines() if line and not line.startswith("#")]
    return [part.partition("\n")[::2] for part in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]]


def code_on(page):
    """What is in backticks, and each shell command."""
    spans = [each.content for each in tokens(page) if each.type == "code_inline"]
    return spans + [line for each in examples(page) if each.info != "python" for line, _ in commands(each)]


def links(page):
    targets = [each.attrs.get("href") or each.attrs.get("src") for each in tokens(page)]
    local = [unquote(target).partition("#") for target in targets if target and "://" not in target]
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in local]


def anchors(page):
    """As GitHub makes them."""
    headings = [tokens(page)[place + 1] for place, each in enumerate(tokens(page)) if each.type == "heading_open"]
    texts = ("".join(child.content for child in heading.children) for heading in headings)
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in texts}


@cache
def flags_by_command():
    found = {}

    def visit(command, names):
        extra = model_options().values() if names == ("solve",) else ()
        options = [*command.params, *extra]
        found[names] = {"--help", *(flag for each in options for flag in (*each.opts, *each.secondary_opts))}
        for name, below in getattr(command, "commands", {}).items():
            visit(below, (*names, name))

    visit(typer.main.get_command(build_app()), ())
    return found


@cache
def source(*patterns):
    return "".join(path.read_text() for pattern in patterns for path in ROOT.glob(pattern))


@every_page()
def test_links_resolve(page):
    assert [(path, at) for path, at in links(page) if not path.exists() or (at and at not in anchors(path))] == []


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    assert set(ROOT.glob("docs/**/*.md")) - {index} - {path for path, _ in links(index)} == set()


@every_page()
def test_commands_and_options_exist(page):
    known = flags_by_command()
    of_scripts = set(FLAG.findall(source("benchmarks/*.py", "docker/*.py")))
    for code in code_on(page):
        if call := re.search(r"(?:^|\| |=\S+ )(?:abacist|scripts/run) ((?:[a-z]+\b ?){0,2})(.*)", code):
            names = tuple(call[1].split())
            has_subcommands = any(len(each) == 2 and each[0] == names[0] for each in known) if names else False
            names = names if has_subcommands else names[:1]
            assert names in known, code
            assert set(FLAG.findall(call[2])) <= known[names], code
        elif not re.match(r"(docker|podman|curl|pipx?|uvx?|git) ", code):
            assert set(FLAG.findall(code)) <= of_scripts.union(*known.values()), code


def test_the_reference_has_every_option():
    listed = set(FLAG.findall((ROOT / "docs/reference/options.md").read_text()))
    flags = {flag for each in flags_by_command().values() for flag in each if re.match("--(?!no-)", flag)}
    assert flags - listed == set()


@every_page()
def test_variables_and_paths_exist(page):
    variables = {
        "ABACIST_" + flag[2:].upper().replace("-", "_") for each in flags_by_command().values() for flag in each
    }
    variables |= set(re.findall(r"ABACIST_\w+", source("abacist/**/*.py", "docker/compose.yaml")))
    code = "\n".join(code_on(page))
    assert set(re.findall(r"ABACIST_[A-Z]\w+", code)) - variables == set()
    paths = re.findall(r"(?<![\w/.-])(?:abacist|benchmarks|docker|docs|scripts|tests)/[\w/.*-]*", code)
    assert [path for path in paths if not any(ROOT.glob(path))] == []


def reply_to(request):
    """Adds up the question's numbers in code, and boxes the sum. The docs show no answer that a model gave."""
    first, last = (request["messages"][place]["content"] for place in (0, -1))
    if "into equations" in first:
        return "x: the number\n2x - 3 = 15"
    if result := re.search(r"<RESULT>\n(.*)", last):
        return f"That gives \\boxed{{{result[1]}}}."
    if not request.get("tools"):
        return "It is \\boxed{4}."
    numbers = re.findall(r"(?<![\w.])[1-9]\d*(?:\.\d+)?", last.replace(",", ""))[:2] or ["4"]
    return f"<CODE>\nprint(round({' + '.join(numbers)}))\n</CODE>"


class Reader:
    """Follows one page."""

    def __init__(self, endpoint, server):
        self.addresses = {ENDPOINT: lambda: endpoint.url, SERVER: lambda: server().url}
        self.namespace = {"__name__": "__main__"}
        self.functions = ""

    def addressed(self, text):
        for written, real in self.addresses.items():
            text = text.replace(written, real()) if written in text else text
        return text

    def python(self, code):
        if named := re.match(r"# ([\w/]+\.py)\n", code):
            if "/" in named[1]:
                assert code[named.end() :] in (ROOT / named[1]).read_text()
            else:
                Path(named[1]).write_text(code)
        elif not NOT_RUN.search(code.replace("ABACIST_API_KEY", "")):
            code = self.addressed(code)
            tree = _CheckComments(code.splitlines()).visit(ast.parse(code))
            exec(compile(ast.fix_missing_locations(tree), "example", "exec"), self.namespace)

    def shell(self, command, shown):
        if NOT_RUN.search(command):
            return
        if re.match(r"\w+\(\) \{", command):
            self.functions += self.addressed(command) + "\n"
            return
        if call := re.fullmatch(r"(?:(.*) \| )?(?:abacist|scripts/run) (.*)", command):
            arguments = [self.addressed(each) for each in shlex.split(call[2], comments=True)]
            if arguments[0] in ("serve", "mcp"):
                return  # They never end. Examples that call the server get one on a free port.
            stdin = self.bash(call[1]) if call[1] else ""
            result = CliRunner().invoke(build_app((arguments[0],)), arguments, stdin, catch_exceptions=False)
            output = result.output
            assert result.exit_code == 0 or shown, f"{command}\n{output}"
        else:
            output = self.bash(self.addressed(command))
            assert not re.search(r'"error": ?[{"]|"status": ?"(error|invalid|Failed)"', output), f"{command}\n{output}"
        if shown:
            assert output.split() == shown.split(), f"{command}\n{output}"

    def bash(self, command):
        environment = os.environ | {"no_proxy": "*"}
        script = ["bash", "-ec", self.functions + command]
        return subprocess.run(script, capture_output=True, text=True, check=True, env=environment).stdout


class _CheckComments(ast.NodeTransformer):
    def __init__(self, lines):
        self.lines = lines

    def visit_Expr(self, node):
        comment = self.lines[node.end_lineno - 1].partition("  # ")[2]
        try:
            expected = ast.literal_eval(comment)
        except (SyntaxError, ValueError):
            return node
        is_printed = isinstance(node.value, ast.Call) and ast.unparse(node.value.func) == "print"
        value = ast.unparse(node.value.args[0] if is_printed else node.value)
        return ast.parse(f"assert (_value := {value}) == {expected!r}, ({value!r}, _value)").body[0]


@pytest.fixture(scope="module")
def endpoint():
    with ScriptedServer(reply_to) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("ABACIST_BASE_URL", server.url)
        yield server


@pytest.fixture(scope="module")
def one_pool():
    """Every sandbox draws on the same two jails, or each example would wait for a new one to import SymPy."""
    pool = Pool(SandboxSettings(backend="jail", pool_size=2, pool_wait=PATIENCE, timeout=PATIENCE))
    with closing(pool), pytest.MonkeyPatch.context() as patch:
        patch.setattr("abacist.sandbox.sandbox.Pool", lambda _: pool)
        patch.setattr(pool, "close", lambda: None)
        yield


@pytest.fixture(scope="module")
def server(endpoint, one_pool):
    """A function, so that it starts only for an example that calls it."""
    with ExitStack() as stack:
        yield cache(lambda: stack.enter_context(serving(None, stack.enter_context(Sandbox()))))


@every_page([page for page in PAGES if examples(page)])
def test_examples_run(page, endpoint, server, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs/examples", tmp_path / "docs/examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ABACIST_DATA_DIR", str(tmp_path / "data"))
    # Commands send the library's log to the terminal, which is undone for later tests.
    for setting in ("handlers", "propagate", "level"):
        monkeypatch.setattr(logging.getLogger("abacist"), setting, getattr(logging.getLogger("abacist"), setting))
    reader = Reader(endpoint, server)
    for example in examples(page):
        if example.info == "python":
            reader.python(example.content)
        else:
            for command, shown in commands(example):
                reader.shell(command, shown)


def rows_under(header, page):
    """What is in backticks in each row of a table."""
    table = (ROOT / page).read_text().split(f"{header}\n")[1].partition("\n\n")[0]
    return [re.findall("`(.+?)`", row.replace("\\|", "|")) for row in table.splitlines()[1:]]


def test_the_problems_in_tables_are_solved():
    for problem, answer in rows_under("| Problem | `answer` |", "docs/solver.md"):
        assert solve(problem, timeout=PATIENCE).answer == answer
    for problem in chain(*rows_under("| Topic | Try |", "docs/homework.md")):
        assert solve(problem, timeout=PATIENCE).status == "solved", problem
