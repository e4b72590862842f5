"""Calls of NVML, as the simulator records them and as the tour's snapshots keep them."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
LINE = re.compile(r'\s*(nvml\w+)\(((?:"[^"]*"|[^")])*)\) -> (\w+)(?: \{(.*)\})?')
VALUE = re.compile(r'([^ =]+)=("[^"]*"|[^,]*)')


@dataclass
class Call:
    function: str
    # The room in buffers is each client's own choice, so it is kept apart from the arguments.
    sent: dict[str, Any]
    room: dict[str, Any]
    code: str
    written: dict[str, Any]


def value(text: str) -> Any:
    """A number, a list, text as bytes, or a name such as `gpu0` or `v2`."""
    if text.startswith('"'):
        return text[1:-1].encode().decode("unicode_escape").encode("latin-1")
    if text.startswith("["):
        return [value(entry) for entry in text[1:-1].split()]
    if re.fullmatch(r"-?[\d.]+", text):
        return float(text) if "." in text else int(text)
    return text


def parse(text: str) -> list[Call]:
    """The calls among the lines of a text."""
    calls = []
    for line in filter(None, map(LINE.fullmatch, text.splitlines())):
        given, written = (
            {name: value(text) for name, text in VALUE.findall(line[group] or "")}
            for group in (2, 4)
        )
        sent = {name: it for name, it in given.items() if name[0] != "#"}
        room = {name[1:]: it for name, it in given.items() if name[0] == "#"}
        calls.append(Call(line[1], sent, room, line[3], written))
    return calls


def of_the_tour() -> list[Call]:
    """The calls that devquery's wrappers made with success. Those that change the host are last."""
    snapshots = (ROOT / "xtask/verify/tests/tour/snapshots").glob("*.snap")
    in_order = sorted(snapshots, key=lambda path: ("setters" in path.name, path))
    calls = []
    for path in in_order:
        text = path.read_text()
        # The setters of MIG need a whole GPU that is idle, which on this host is the second.
        calls += parse(text.replace("gpu0", "gpu1") if path.stem == "mig_setters" else text)
    return [call for call in calls if call.code == "SUCCESS"]


def take() -> list[Call]:
    """The calls on this simulated host since the last time."""
    path = Path(os.environ["DEVQUERY_SYSROOT"]).with_name("transcript")
    text = path.read_text()
    path.write_text("")
    return parse(text)


def parameters() -> dict[str, list[tuple[str, str]]]:
    """The name and type of each parameter of each function, from the bindings."""
    bindings = (ROOT / "nvml-sys/src/generated/nvml.rs").read_text()
    functions = re.findall(r"fn (nvml\w+)\((.*)\) ->", bindings)
    return {name: re.findall(r"(\w+?)_?: ([^,]+)", rest) for name, rest in functions}
