"""The explorer's modules, read as text."""

import re
from pathlib import Path

import networkx as nx

import storyline_services

EXPLORER = Path(storyline_services.__file__).resolve().with_name("explorer")
IMPORTED = re.compile(r'\b(?:from|import)[ (]*"([^"]+\.js)"')


def test_every_module_is_reached_from_main_and_none_imports_itself_through_others():
    modules = set(EXPLORER.rglob("*.js"))
    imports = nx.DiGraph(
        (module, (module.parent / path).resolve())
        for module in modules
        for path in IMPORTED.findall(module.read_text("utf-8"))
    )
    assert nx.descendants(imports, EXPLORER / "main.js") == modules - {EXPLORER / "main.js"}
    assert next(nx.simple_cycles(imports), None) is None
