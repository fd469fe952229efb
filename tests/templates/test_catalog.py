"""English and Korean stay equal, and the code names no sentence that is missing."""

import ast
import os
import re
from datetime import UTC
from pathlib import Path

import pytest
from jinja2 import meta

import dawnpost
from dawnpost.core.time import system_clock
from dawnpost.templates.texts import FOLDER, LANGUAGES, Texts, all_templates

ENGLISH, KOREAN = all_templates("en"), all_templates("ko")
JINJA = Texts("en", UTC, system_clock).environment
KEY = re.compile(r"[a-z_]+(\.[a-z0-9_]+)+")
WORDING = {"t", "texts", "plain", "of", "Phrase", "Problem", "Refused", "BadInput", "SourceError", "say", "text"}


def values_of(source):
    return meta.find_undeclared_variables(JINJA.parse(source))


def literal_keys():
    """Where and which key, for each first argument that is, or chooses between, literal keys."""
    for parent, _, names in os.walk(Path(dawnpost.__file__).parent, followlinks=True):
        for path in (Path(parent, name) for name in names if name.endswith(".py")):
            for call in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if not (isinstance(call, ast.Call) and call.args):
                    continue
                first, callee = call.args[0], getattr(call.func, "attr", getattr(call.func, "id", ""))
                for each in (first.body, first.orelse) if isinstance(first, ast.IfExp) else (first,):
                    if callee in WORDING and isinstance(each, ast.Constant) and KEY.fullmatch(str(each.value)):
                        yield f"{path.name}:{call.lineno}", each.value


def test_both_languages_have_the_same_keys():
    assert set(ENGLISH) ^ set(KOREAN) == set()


def test_both_languages_take_the_same_values():
    pairs = {key: (values_of(ENGLISH[key]), values_of(KOREAN[key])) for key in ENGLISH.keys() & KOREAN.keys()}
    assert {key: english ^ korean for key, (english, korean) in pairs.items() if english != korean} == {}


def test_korean_has_one_kind_of_quotation_mark_and_leaves_no_particle_to_the_reader():
    assert [key for key, source in KOREAN.items() if re.search(r"[‘’]|[은이을과]\([는가를와]\)|\(으\)로", source)] == []


def test_no_korean_particle_turns_a_bare_scheme_into_a_link():
    assert [key for key, source in KOREAN.items() if re.search("://[가-힣]", source)] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_template_compiles(language):
    assert all(JINJA.compile(source, name=key, filename=key) for key, source in all_templates(language).items())


def test_no_line_is_too_long_to_read():
    lines = [(path, line) for path in FOLDER.glob("*/*.toml") for line in path.read_text(encoding="utf-8").splitlines()]
    assert lines
    too_long = [f"{path.parent.name}/{path.name}: {line[:40]}" for path, line in lines if len(line) > 200]
    assert too_long == [], "Put it in triple quotes, and end each line with a backslash, which also skips the indent."


def test_every_key_in_the_code_exists():
    used = list(literal_keys())
    assert len(used) > 100
    assert [(where, key) for where, key in used if key not in ENGLISH] == []


def test_every_key_in_a_template_exists():
    sources = (*ENGLISH.values(), *KOREAN.values())
    used = {key for source in sources for key in re.findall(r"""\bt(?:\.plain)?\(['"]([\w.]+)['"] *[,)]""", source)}
    assert used and used - ENGLISH.keys() == set()
