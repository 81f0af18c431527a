"""The public surface: Python signatures, the command's flags and the routes of `serve`.

    python scripts/public_surface.py            # list what breaks the snapshot
    python scripts/public_surface.py --refresh  # make today's surface the snapshot

A surface maps each name to its facts. A later surface may add names and facts, but may not lose
one, nor add a `needs` to a name that was there.

    top_k       may be given by this name       top_k=10     may be left out, and is then 10
    2:top_k     may be given in this place      needs top_k  must be given, or be implemented
"""

import argparse
import importlib
import inspect
import json
import sys
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
SNAPSHOT = ROOT / "tests/released/surface.json"

# `None` stands for a second export of something that is described under its first.
Surface = dict[str, list[str] | None]
Entries = Iterator[tuple[str, list[str]]]

_PROTOCOLS = {"__call__", "__contains__", "__enter__", "__getitem__", "__iter__", "__len__"}


def breaks(old: Surface, new: Surface) -> list[str]:
    """List what would stop a program that was written for `old`."""
    found = []
    for name, before in old.items():
        if name not in new:
            found.append(f"{name}: removed")
            continue
        if before is None:
            continue
        lost = [fact for fact in before if fact not in new[name] and not fact.startswith("needs ")]
        asked = [fact for fact in new[name] if fact not in before and fact.startswith("needs ")]
        found += [f"{name}: lost {fact}" for fact in lost]
        found += [f"{name}: now {fact}" for fact in asked]
    return found


def surface(*, repeats: bool = True) -> Surface:
    """Describe the installed package.

    Args:
        repeats: Describe a thing under each package that exports it, and not only the first.
    """
    from typer.main import get_command

    from linkwright.cli.app import make_app
    from linkwright.server.serve_app import create_app
    from linkwright.server.service import Service

    found: Surface = {}
    seen = []
    for package in _packages():
        for name in getattr(package, "__all__", ()):
            value, path = getattr(package, name), f"{package.__name__}.{name}"
            again = not repeats and any(value is other for other in seen)
            found.update({path: None} if again else python_entries(path, value))
            seen.append(value)
    found.update(command_entries("linkwright", get_command(make_app())))
    found.update(route_entries(create_app(Service([{"id": "1", "name": "one"}])).openapi()))
    return found


def _packages() -> list[Any]:
    files = (ROOT / "src").glob("linkwright/**/__init__.py")
    names = sorted((file.parent.relative_to(ROOT / "src").parts for file in files), key=_by_depth)
    return [importlib.import_module(".".join(parts)) for parts in names]


def _by_depth(parts: tuple[str, ...]) -> tuple[int, tuple[str, ...]]:
    return len(parts), parts


def python_entries(path: str, value: Any) -> Entries:
    """Describe a function, a constant, or a class with its members."""
    if not inspect.isclass(value):
        yield path, _parameters(value) if inspect.isfunction(value) else []
        return
    home = value.__module__.partition(".")[0]
    own = [base for base in value.__mro__ if base.__module__.partition(".")[0] == home]
    facts = _parameters(value) if not inspect.isabstract(value) else []
    facts += [f"needs {name}()" for name in sorted(getattr(value, "__abstractmethods__", ()))]
    if issubclass(value, BaseException):
        facts += [f"is {base.__name__}" for base in value.__mro__[1:-2]]
    yield path, facts
    names = {name for base in own for name in (*vars(base), *inspect.get_annotations(base))}
    for name in sorted(name for name in names if name[0] != "_" or name in _PROTOCOLS):
        if any(getattr(vars(base).get(name), "internal", False) for base in own):
            continue
        member = getattr(value, name, None)
        yield f"{path}.{name}", ["()", *_parameters(member)] if inspect.isroutine(member) else []


def _parameters(function: Any) -> list[str]:
    try:
        given = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # built in
        return []
    facts = []
    for place, one in enumerate(one for one in given if one.name != "self" and one.name[0] != "_"):
        if one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD):
            facts.append("*" if one.kind is one.VAR_POSITIONAL else "**")
            continue
        if one.kind is not one.KEYWORD_ONLY:
            facts.append(f"{place}:{one.name}")
        if one.kind is not one.POSITIONAL_ONLY:
            facts.append(one.name)
        facts.append(_presence(one.name, one.default is one.empty, one.default))
    return facts


def _presence(name: str, required: bool, default: Any) -> str:
    default = default.value if isinstance(default, Enum) else default
    plain = default is None or isinstance(default, str | int | float | tuple | list)
    return f"needs {name}" if required else f"{name}={repr(default) if plain else '...'}"


def command_entries(path: str, command: Any) -> Entries:
    """Describe a command and those under it."""
    facts, place = [], 0
    for one in command.params:
        if getattr(one, "hidden", False):
            continue
        if one.param_type_name == "argument":
            name, place = f"argument {place}", place + 1
            facts.append(name)
        else:
            name = one.opts[0]
            facts += [flag if one.is_flag else f"{flag} VALUE" for flag in one.opts]
            facts += one.secondary_opts
        facts.append(_presence(name, one.required, one.default))
        facts += [f"{name} repeats"] if one.multiple or one.nargs == -1 else []
    yield f"$ {path}", facts
    for name, child in getattr(command, "commands", {}).items():
        yield from command_entries(f"{path} {name}", child)


def route_entries(api: dict[str, Any]) -> Entries:
    """Describe the routes of an OpenAPI document: what each is sent, and what it answers."""
    models = api.get("components", {}).get("schemas", {})
    for path, methods in api["paths"].items():
        for method, route in methods.items():
            given = route.get("parameters", [])
            query = {
                "properties": {one["name"]: one["schema"] for one in given},
                "required": [one["name"] for one in given if one["required"]],
            }
            facts = list(_fields("query", query, models))
            for media, body in route.get("requestBody", {}).get("content", {}).items():
                facts += [media, *_fields("body", body["schema"], models)]
            for media, body in route["responses"]["200"].get("content", {}).items():
                # What a reply is sure to hold is a promise to the caller, and not a demand.
                fields = _fields("reply", body.get("schema", {}), models)
                facts += [f"gives {media}", *(fact.replace("needs ", "gives ") for fact in fields)]
            yield f"{method.upper()} {path}", facts


def _fields(path: str, schema: dict[str, Any], models: dict[str, Any]) -> Iterator[str]:
    if "$ref" in schema:
        schema = models[schema["$ref"].rpartition("/")[2]]
    for one in schema.get("anyOf", ()):
        yield from _fields(path, one, models)
    if "items" in schema:
        yield from _fields(f"{path}[]", schema["items"], models)
    if "type" in schema:
        yield f"{path}: {schema['type']}"
    yield from (f"{path} takes {choice}" for choice in schema.get("enum", ()))
    for name, field in schema.get("properties", {}).items():
        yield _presence(f"{path}.{name}", name in schema.get("required", ()), field.get("default"))
        yield from _fields(f"{path}.{name}", field, models)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--refresh", action="store_true", help="write the snapshot")
    refresh = parser.parse_args().refresh
    found = breaks(json.loads(SNAPSHOT.read_bytes()) if SNAPSHOT.exists() else {}, surface())
    print("\n".join(found) or "nothing is broken")
    if refresh:
        entries = sorted(surface(repeats=False).items())
        lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(facts)}" for name, facts in entries)
        SNAPSHOT.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")
    return int(bool(found) and not refresh)


if __name__ == "__main__":
    sys.exit(main())
