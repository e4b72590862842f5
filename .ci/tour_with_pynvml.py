"""Repeats each call in the tour's snapshots through NVIDIA's Python client, on a patterned host.

It must send the same arguments as devquery's wrapper did, and find each output under the name that
devquery's bindings give it. The snapshots show what the wrappers make of those same outputs.
"""

import ctypes
import sys
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from typing import Any

import pynvml as nv

import transcript
from pynvml_calls import PARAMETERS, function_for, handle, member, repeat, steps
from pynvml_differences import DROPPED, INPUTS, LEFT_OUT, WIDENED
from transcript import Call

# What was compared, the value in the transcript, and the client's.
Pair = tuple[str, Any, Any]
Record = ctypes.Structure | ctypes.Union | nv.nvmlFriendlyObject


def address(pointer: Any) -> int | None:
    return ctypes.cast(pointer, ctypes.c_void_p).value


def normal(ours: Any, theirs: Any) -> Any:
    """The client's value in the form that the transcript has it in."""
    if isinstance(theirs, nv.c_nvmlValue_t):
        return theirs.ullVal
    if isinstance(ours, list) and isinstance(theirs, int):
        return list(ctypes.string_at(theirs, len(ours)))
    if isinstance(ours, list):
        entries = theirs.encode() if isinstance(theirs, str) else theirs
        return [normal(entry, entries[index]) for index, entry in enumerate(ours)]
    if isinstance(ours, str) and isinstance(theirs, ctypes._Pointer):
        is_new = ours.startswith(("eventset", "gpmsample")) and bool(theirs)
        return ours if is_new or address(theirs) == address(handle(ours)) else theirs
    if isinstance(ours, int) and isinstance(theirs, str | bytes) and len(theirs) == 1:
        # It declares some numbers of one byte as `char`.
        return ord(theirs)
    if isinstance(theirs, ctypes._SimpleCData):
        return theirs.value
    return theirs.encode() if isinstance(theirs, str) else theirs


def is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple | ctypes.Array)


def leaves(value: Any) -> Iterator[Any]:
    """The values in a result, whatever lists and tuples they are in."""
    if is_sequence(value):
        for entry in value:
            yield from leaves(entry)
    elif value is not None:
        yield value


def find(call: Call, path: str, results: list[Any]) -> Any:
    """The field at this path in the client's results, or None."""
    way = steps(call, path)
    records = [it for it in leaves(results) if isinstance(it, Record)]
    owners = list(dict.fromkeys(steps(call, it)[0] for it in call.written if "." in it))
    starts: list[tuple[Any, list[str | int]]] = [(record, way) for record in records]
    if len(way) > 1 and isinstance(way[1], int):
        # It returns the entries of a list without whatever held them.
        starts.append((records, way[1:]))
    elif len(way) > 1:
        starts += [(it, way[1:]) for it in records[owners.index(way[0]) :][:1]]
    for start, rest in starts:
        try:
            return reduce(member, rest, start)
        except (AttributeError, IndexError):
            continue
    return None


def outputs(call: Call, results: list[Any]) -> Iterator[Pair]:
    """Fields are compared by name. Values that it returns bare must come in their order in C."""
    unnamed = []
    for path, ours in call.written.items():
        if (theirs := find(call, path, results)) is not None:
            is_widened = WIDENED.get(call.function) == path
            yield path, ours, theirs & 0xFF if is_widened else normal(ours, theirs)
        elif steps(call, path)[-1] not in DROPPED.get(call.function, []):
            unnamed += [(path, entry) for entry in leaves(ours)]
    bare = [it for it in leaves(results) if not isinstance(it, Record)]
    for path, ours in unnamed:
        is_next = bool(bare) and normal(ours, bare[0]) == ours
        # A list comes with or without its count.
        if is_next or path not in call.room:
            yield path, ours, normal(ours, bare.pop(0)) if bare else None


def compare(ours: Call) -> list[Pair]:
    """Nothing if the call cannot be repeated, as when it needed another host."""
    inputs = ours.sent | INPUTS.get(ours.function, {})
    ours = replace(ours, sent={name: it for name, it in inputs.items() if it is not None})
    try:
        results = repeat(ours)
    except nv.NVMLError:
        return []
    finally:
        made = [call for call in transcript.take() if call.function == ours.function]
    theirs = made[-1]
    names = (ours.sent | theirs.sent).keys()
    sent = [(name, ours.sent.get(name), theirs.sent.get(name)) for name in names]
    # Event sets and samples are numbered as they appear.
    sent = [it for it in sent if not str(it[1]).startswith(("eventset", "gpmsample"))]
    return [("code", ours.code, theirs.code), *sent, *outputs(theirs, results)]


def in_mig_mode(call: Call) -> Call:
    """The same call about GPU 2, which the tour of MIG has put first."""
    texts = {name: it for name, it in call.sent.items() if isinstance(it, str)}
    moved = {name: text.replace("gpu0", "gpu2") for name, text in texts.items()}
    return replace(call, sent=call.sent | moved)


def main() -> int:
    warnings.simplefilter("ignore", DeprecationWarning)
    nv.nvmlInit()
    shared = {name for name in PARAMETERS if function_for(name)}
    tour = [call for call in transcript.of_the_tour() if call.function in shared]
    # A call that the tour makes twice counts once.
    results: dict[tuple[str, str], list[Pair]] = {}
    differences = []
    for call in tour:
        if call.function not in LEFT_OUT and (pairs := compare(call) or compare(in_mig_mode(call))):
            results[call.function, repr(call.sent)] = pairs
            differences += [(call.function, *pair) for pair in pairs if pair[1] != pair[2]]
    compared = {function for function, _ in results}
    values = sum(len(pairs) - 1 for pairs in results.values())
    for function, what, ours, theirs in differences:
        print(f"{function}, {what}: devquery has {ours!r}, pynvml {theirs!r}", file=sys.stderr)

    visited = {call.function for call in tour}
    unexplained = sorted(visited - compared - LEFT_OUT.keys())
    for function in unexplained:
        print(f"{function}: no call of it could be repeated", file=sys.stderr)
    for function in sorted(shared - compared):
        print(f"  not compared: {function}: {LEFT_OUT.get(function, 'the tour does not call it')}")
    print(
        f"pynvml on the tour: {len(compared)} of its {len(shared)} functions, {values} values, "
        f"{len(differences)} differ"
    )
    return 1 if differences or unexplained or not values else 0


if __name__ == "__main__":
    sys.exit(main())
