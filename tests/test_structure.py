"""What keeps the code easy to extend. import-linter holds the layers, in pyproject.toml."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCE = [ROOT / "app.py", *(ROOT / "pages").glob("*.py"), *(ROOT / "rotcore").rglob("*.py")]


def test_code_asks_the_kind_of_row_and_not_a_flag():
    asking = [path.name for path in SOURCE if "holds_texts" in path.read_text()]
    assert len(asking) <= 6, asking


def test_few_modules_lie_outside_the_layers():
    assert len(list((ROOT / "rotcore").glob("*.py"))) <= 6


def test_at_most_one_import_goes_against_the_flow():
    rules = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"][
        "contracts"
    ]
    [ignored] = {each for rule in rules for each in rule.get("ignored_imports", ())}
    assert "*" not in ignored
