"""The import rules of docs/architecture.md, read from the source so that an import in a function counts."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Each may import those after it.
LAYERS = ["benchmarks", "recipes", "decloak", "agents", "pipeline", "lexicons"]
STAGES = ["pipeline.matching", "pipeline.filtering", "pipeline.classifying"]
SHARED = ["pipeline.text", "pipeline.runtime"]
SERVING = ["agents", "decloak.server", "decloak.review", "decloak.moderator", "pipeline.stages"]

PATHS = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in [*LAYERS, "tests"]
    for path in (ROOT / package).rglob("*.py")
}


@pytest.fixture(scope="module")
def trees():
    return {module: ast.parse(path.read_bytes()) for module, path in PATHS.items()}


@pytest.fixture(scope="module")
def imports(trees):
    """Each module's imports from this project."""
    return {module: set(_imported(module, tree)) & PATHS.keys() for module, tree in trees.items()}


def _imported(module: str, tree: ast.Module) -> Iterator[str]:
    package = ".".join(PATHS[module].parent.relative_to(ROOT).parts)
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from (source, *(f"{source}.{alias.name}" for alias in node.names))


def _within(module: str, packages: Iterable[str]) -> bool:
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


def chains(imports: dict[str, set[str]], sources: list[str], targets: list[str]) -> list[str]:
    """Each way, direct or not, by which a module of `sources` comes to import one of `targets`."""
    paths = [[module] for module in imports if _within(module, sources)]
    assert paths, f"no module is in {sources}"
    seen, found = {path[0] for path in paths}, []
    for path in paths:
        for module in sorted(imports[path[-1]] - seen):
            if _within(module, targets):
                found.append(" -> ".join([*path, module]))
            else:
                seen.add(module)
                paths.append([*path, module])
    return found


def test_an_import_through_other_modules_and_inside_a_function_is_seen(imports):
    assert "decloak.moderator -> pipeline.stages -> pipeline.matching.stage" in chains(
        imports, ["decloak.moderator"], ["pipeline.matching"]
    )


@pytest.mark.parametrize("package", LAYERS[1:])
def test_imports_run_one_way(imports, package):
    assert chains(imports, [package], [*LAYERS[: LAYERS.index(package)], "tests"]) == []


@pytest.mark.parametrize("package", STAGES + SHARED)
def test_no_stage_is_imported_by_another_or_by_what_they_share(imports, package):
    assert chains(imports, [package], [stage for stage in STAGES if stage != package]) == []


def test_serving_imports_no_training_code(imports):
    assert chains(imports, SERVING, ["pipeline.training"]) == []


def test_tests_import_no_benchmark(imports):
    assert chains(imports, ["tests"], ["benchmarks"]) == []


def test_no_two_classes_share_a_name(trees):
    places = defaultdict(list)
    for module, tree in trees.items():
        for node in tree.body:
            if isinstance(node, ast.ClassDef):
                places[node.name].append(module)
    assert {name: modules for name, modules in places.items() if len(modules) > 1} == {}
