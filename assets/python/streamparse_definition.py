"""Prints a streamparse topology definition as JSON: its Flux form and its config."""

import json
import os
import sys
from pathlib import Path
from typing import Any

# What streamparse declares for a component without streams.
NO_FIELDS = ["NONE_BUT_FLUX_WANTS_SOMETHING_HERE"]


def tidy(component: dict[str, Any]) -> None:
    arguments = component.get("constructorArgs", [])
    if NO_FIELDS in arguments:
        arguments.remove(NO_FIELDS)
    # A map gives the parallelism for each of the project's environments.
    if isinstance(component.get("parallelism"), dict):
        component["parallelism"] = next(iter(component["parallelism"].values()), 1)


def describe(file: Path) -> dict[str, Any]:
    from streamparse.util import get_topology_from_file

    topology = get_topology_from_file(str(file))
    flux = topology.to_flux_dict(file.stem)
    for component in flux.get("spouts", []) + flux.get("bolts", []):
        tidy(component)
    return {"flux": flux, "config": topology.config or {}}


def main() -> None:
    # Whatever the definition prints as it is imported must stay out of the answer.
    with os.fdopen(os.dup(1), "w", encoding="utf-8") as answer:
        os.dup2(2, 1)
        json.dump(describe(Path(sys.argv[1])), answer, default=str)


if __name__ == "__main__":
    main()
