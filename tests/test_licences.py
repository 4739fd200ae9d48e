"""The terms of what Storyline depends on and ships. tests/installing.py looks for NOTICE in the wheel."""

import re
import tomllib
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]


def installed_with(requirements, extras=()):
    """The names of these packages, and of all that they require."""
    names = set()
    for wanted in map(Requirement, requirements):
        if not wanted.marker or any(wanted.marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            names |= {wanted.name} | installed_with(distribution(wanted.name).requires or (), wanted.extras)
    return names


def test_no_runtime_dependency_is_under_a_gnu_licence():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    names = installed_with(project["dependencies"] + extras["accurate"] + extras["mcp"])
    assert "llvmlite" in names  # which only numba requires
    for name in names:
        about = distribution(name).metadata
        terms = [each for each in about.get_all("Classifier", []) if each.startswith("License")]
        declared = about.get("License-Expression") or " ".join(terms) or about.get("License", "")
        assert declared, name
        assert not re.search("GPL|General Public", declared), name


def test_the_notice_credits_every_data_file():
    shipped = [path.name for path in (ROOT / "streams").rglob("*") if path.suffix in (".npz", ".xz")]
    notice = (ROOT / "NOTICE").read_text("utf-8")
    assert shipped
    assert [name for name in shipped if name not in notice] == []
