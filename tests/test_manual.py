"""The manual's examples run and print what it shows, and its links lead somewhere.

The blocks of a page run in order, in one scratch folder. A `text` block is the standard output of the block before
it. A `diagram` is not run.
A command must end with status 0, or with the one that its comment `# exit status N` gives.
"""

import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from servers import ScriptedUpstream, serving

ROOT = Path(__file__).parents[1]
MANUAL = ["README.md", *sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/**/*.md"))]
NEED_A_MODEL = {"chat", "check", "translate", "decoders", "generation", "server", "translation"}
SET_UP = "scripts/", "pip install"
"""These install the package and run this suite, so it cannot run them."""
ADDRESSES = {"toxcls": "127.0.0.1:8000", "resetox": "127.0.0.1:5000", "upstream": "127.0.0.1:8080"}


def tokens_of(page):
    return MarkdownIt().enable("table").parse((ROOT / page).read_text(encoding="utf-8"))


def blocks_of(page):
    return [token for token in tokens_of(page) if token.type in ("fence", "code_block")]


class Terminal:
    """Runs examples, with a free loopback port in place of each one that the manual names."""

    def __init__(self, command, capsys, servers):
        self.command, self.capsys, self.servers = command, capsys, servers
        self.ports = {}

    def python(self, code):
        exec(self.with_real_ports(code), {"__name__": "__main__"})
        return self.capsys.readouterr().out

    def sh(self, code):
        lines = code.replace("\\\n", "").splitlines()
        return "".join(self.line(line) for line in lines if not line.startswith(SET_UP))

    def line(self, line):
        if "--upstream" in line:
            self.start_upstream()
        line = self.with_real_ports(line)
        program, *arguments = shlex.split(line, comments=True)
        if program not in ("toxcls", "resetox"):
            done = subprocess.run(line, shell=True, capture_output=True, encoding="utf-8")
        elif arguments[0] == "serve":
            server = self.servers.enter_context(serving(*arguments[1:], program=("-m", program)))
            self.ports[program] = server.port
            return ""
        else:
            done = self.command(program, *arguments)
        status = re.search(r"# exit status (\d)$", line)
        assert done.returncode == (int(status[1]) if status else 0), f"{line}\n{done.stderr}"
        return done.stdout

    def start_upstream(self):
        upstream = self.servers.enter_context(ScriptedUpstream())
        choices = [{"delta": {"content": "You are an id"}}, {"delta": {"content": "iot."}, "finish_reason": "stop"}]
        upstream.streams(*({"choices": [{"index": 0} | choice]} for choice in choices), b"data: [DONE]\n\n")
        self.ports["upstream"] = upstream.server_port

    def with_real_ports(self, code):
        for server, address in ADDRESSES.items():
            if address in code:
                code = code.replace(address, f"127.0.0.1:{self.ports[server]}")
        return code


def marked(page):
    return pytest.param(page, marks=pytest.mark.model if Path(page).stem in NEED_A_MODEL else ())


@pytest.mark.parametrize("page", [marked(page) for page in MANUAL if blocks_of(page)])
def test_examples(page, command, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("no_proxy", "127.0.0.1", prepend=",")
    with ExitStack() as servers:
        terminal, printed = Terminal(command, capsys, servers), None
        for block in blocks_of(page):
            place = f"{page}:{block.map[0] + 1}"
            assert block.info in ("sh", "python", "text", "diagram"), f"{place}: no test runs this kind of block"
            if block.info == "text":
                assert levelled(printed) == levelled(block.content), place
            elif block.info != "diagram":
                printed = getattr(terminal, block.info)(block.content)


def levelled(output):
    """A confidence's last digits depend on the processor."""
    return re.sub(r'(confidence[" :]+)[\d.]+', r"\1", output.rstrip("\n"))


def anchors_of(page):
    tokens = tokens_of(page)
    headings = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(folder, link):
    name, _, anchor = link.partition("#")
    return (folder / name).exists() and (not anchor or anchor in anchors_of(folder / name))


@pytest.mark.parametrize("page", [*MANUAL, "CHANGELOG.md", "lists/README.md"])
def test_links_and_paths(page):
    inline = [child for token in tokens_of(page) for child in token.children or ()]
    links = [link for token in inline if (link := token.attrGet("href") or token.attrGet("src")) and "://" not in link]
    links = [Path(page).name + link if link.startswith("#") else link for link in links]
    assert [link for link in links if not leads_somewhere((ROOT / page).parent, link)] == []

    code = " ".join(token.content for token in inline if token.type == "code_inline")
    paths = re.findall(r"(?<!\S)(?:benchmarks|csrc|lists|resetox|scripts|tests|toxcls|training)/[\w./-]*", code)
    paths += [name.replace(".", "/") + ".py" for name in re.findall(r"python -m ([\w.]+)", code)]
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_pages_that_the_source_names():
    folders = "benchmarks", "csrc", "resetox", "tests/support", "toxcls", "training"
    files = [path for name in folders for path in (ROOT / name).rglob("*") if path.suffix in (".py", ".h", ".cpp")]
    links = {link for path in files for link in re.findall(r"\bdocs/[\w/]+\.md(?:#[\w-]+)?", path.read_text("utf-8"))}
    assert links
    assert [link for link in links if not leads_somewhere(ROOT, link)] == []
