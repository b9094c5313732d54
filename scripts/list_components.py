"""Print `docs/components.md`: python scripts/list_components.py > docs/components.md"""

import json
import subprocess

from precedent.cbr.components import PARTS
from precedent.tools.system.processes import OWN_COMMAND

INTRODUCTION = """\
# Components and features

This page is made from the code by `scripts/list_components.py`. A range holds nine ordinary positions out of ten.
`precedent components NAME` and `precedent features NAME` also show an example position, and a component's terms.

## Components

A case [weighs](cases.md#weights) these. The range is White's centipawns less Black's, by `handcrafted`. Terms overlap:
in the middlegame much of a piece's worth is in `imbalance`, so a percentage on `material` does less than it seems.

| Component | Meaning | Range |
|---|---|---|"""
OF_PARTS = """
## Parts

A percentage may be set on one part of a component, and learned cases set theirs so.

| Part | What it weighs |
|---|---|"""
FEATURES = """
## Features

A `when` [tests](cases.md#tests) these. Each with `us.` has a twin with `them.`, except
`us.to_move` and `us.is_engine`. One with no side counts both sides' pieces together.

| Feature | Meaning | Range |
|---|---|---|"""


def rows(command: str) -> list[str]:
    entries = json.loads(subprocess.check_output([*OWN_COMMAND, command, "--json"]))
    shown = (entry for entry in entries if not entry["name"].startswith("them."))
    return ["| `{name}` | {meaning} | {range[0]} to {range[1]} |".format(**entry) for entry in shown]


parts = [f"| `{part.name}` | {part.words[0].upper()}{part.words[1:]} |" for part in PARTS if "." in part.name]
print("\n".join([INTRODUCTION, *rows("components"), OF_PARTS, *parts, FEATURES, *rows("features")]))
