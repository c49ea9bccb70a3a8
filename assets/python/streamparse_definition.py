"""Prints a streamparse topology definition in the scenario format, as JSON.

The arguments are the definition and, if the user named one, the interpreter.
"""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any

# Java's serialized objects do not tell their class.
UNNAMED = "a serialized Java object"


def first(by_environment: Any, default: Any) -> Any:
    """The value for the project's first environment."""
    return next(iter(by_environment.values()), default)


def behaviour(code: Any, python: str | None) -> dict[str, Any]:
    if code.shell is None:
        java = code.java_object
        return {"class": java.full_class_name if java else UNNAMED}
    program = [code.shell.execution_command]
    if python and program == ["streamparse_run"]:
        program = [python, "-m", "streamparse.run"]
    elif python and program in (["python"], ["python3"]):
        program = [python]
    return {"command": [*program, code.shell.script]}


def grouping(union: Any) -> dict[str, Any]:
    kind, value = next(it for it in vars(union).items() if it[1] is not None)
    if kind == "fields":
        return {"grouping": kind, "fields": value} if value else {"grouping": "global"}
    if kind.startswith("custom"):
        name = getattr(value, "full_class_name", UNNAMED)
        return {"grouping": "custom", "class": name}
    return {"grouping": kind}


def component(spec: Any, python: str | None) -> dict[str, Any]:
    entry = behaviour(spec.component_object, python)
    par = spec.par
    entry["parallelism"] = first(par, 1) if isinstance(par, dict) else par
    entry["config"] = json.loads(spec.config)
    entry["streams"] = {
        name: {"fields": stream.output_fields, "direct": stream.direct}
        for name, stream in spec.outputs.items()
    }
    if spec.inputs:
        entry["inputs"] = [
            {"from": stream.componentId, "stream": stream.streamId, **grouping(how)}
            for stream, how in spec.inputs.items()
        ]
    return entry


def project_options(file: Path) -> Any:
    path = file.parent.parent / "config.json"
    try:
        project = json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError as error:
        sys.exit(f"{path} is not JSON: {error}")
    return first(project.get("envs", {}), {}).get("options", {})


def describe(file: Path, python: str | None = None) -> dict[str, Any]:
    from streamparse.util import get_topology_from_file

    topology = get_topology_from_file(str(file))
    entries = {spec.name: component(spec, python) for spec in topology.specs}
    return {
        "name": file.stem,
        "config": {**project_options(file), **topology.config},
        "spouts": {name: entries[name] for name in topology.thrift_spouts},
        "bolts": {name: entries[name] for name in topology.thrift_bolts},
    }


def main() -> None:
    # Whatever the definition prints as it is imported must stay out of the answer.
    with os.fdopen(os.dup(1), "w", encoding="utf-8") as answer:
        os.dup2(2, 1)
        topology = describe(Path(sys.argv[1]), *sys.argv[2:])
        json.dump(topology, answer, default=str, allow_nan=False)


if __name__ == "__main__":
    main()
