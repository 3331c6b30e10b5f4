"""Networks as BIF and XMLBIF files.

pgmpy's writers lose names that are not plain words, so the text is made here.
BIF has no way to quote a name, and spells "Best Cover" as Best_Cover. In both formats a property of
each variable holds the true names, and says whether the variable is a stage or context.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote
from xml.etree import ElementTree

import numpy as np
from pydantic import TypeAdapter

from boa.model.errors import InputError
from boa.model.files import read_text, replacing
from boa.network.bif import read_bif
from boa.network.exchange import Node, TablesT, from_nodes, to_nodes
from boa.network.tables import Tables

SUFFIXES = (".bif", ".xmlbif", ".xml")
_PROPERTY = "boa = "


class _Note(NamedTuple):
    name: str
    states: Sequence[str]
    is_context: bool
    kind: str
    numbers: Sequence[int] = ()
    partners: Sequence[str] | None = None


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: the name of a network's file ends in {', '.join(SUFFIXES)}.")


def write_network(network: Tables, path: Path) -> None:
    check_suffix(path)
    nodes = to_nodes(network)
    text = "".join(_bif(nodes)) if path.suffix.lower() == ".bif" else _xmlbif(nodes)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def read_network(kind: type[TablesT], path: Path) -> TablesT:
    check_suffix(path)
    text = read_text(path)
    is_bif = path.suffix.lower() == ".bif"
    try:
        nodes, properties = read_bif(text) if is_bif else _read_xmlbif(text)
        return from_nodes(kind, _with_true_names(nodes, properties))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    # The readers check little, so damage surfaces as whatever it happens to break.
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        SyntaxError,
        TypeError,
        ValueError,
    ) as error:
        format = "BIF" if is_bif else "XMLBIF"
        raise InputError(f"{path} is not a whole {format} file ({error!r}).") from None


def _bif(nodes: Sequence[Node]) -> Iterator[str]:
    spelt = _respelt(nodes, _bif_word)
    states = {node.name: node.states for node in spelt}
    yield "network boa {\n}\n"
    for true, node in zip(nodes, spelt, strict=True):
        yield f"variable {node.name} {{\n"
        yield f"    type discrete [ {len(node.states)} ] {{ {', '.join(node.states)} }};\n"
        yield f"    property {_note(true)} ;\n}}\n"
    for node in spelt:
        given = f" | {', '.join(node.parents)}" if node.parents else ""
        yield f"probability ( {node.name}{given} ) {{\n"
        conditions = product(*(states[parent] for parent in node.parents))
        for condition, row in zip(conditions, node.rows.tolist(), strict=True):
            label = f"({', '.join(condition)})" if condition else "table"
            yield f"    {label} {', '.join(map(repr, row))};\n"
        yield "}\n"


def _xmlbif(nodes: Sequence[Node]) -> str:
    root = ElementTree.Element("BIF", VERSION="0.3")
    network = ElementTree.SubElement(root, "NETWORK")

    def add(parent: ElementTree.Element, **children: Sequence[str]) -> None:
        for tag, texts in children.items():
            for text in texts:
                ElementTree.SubElement(parent, tag).text = text

    add(network, NAME=["boa"])
    spelt = _respelt(nodes, lambda name: "".join(c if c.isprintable() else "_" for c in name))
    for true, node in zip(nodes, spelt, strict=True):
        variable = ElementTree.SubElement(network, "VARIABLE", TYPE="nature")
        add(variable, NAME=[node.name], OUTCOME=node.states, PROPERTY=[_note(true)])
    for node in spelt:
        table = " ".join(map(repr, node.rows.ravel().tolist()))
        definition = ElementTree.SubElement(network, "DEFINITION")
        add(definition, FOR=[node.name], GIVEN=node.parents, TABLE=[table])
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _bif_word(name: str) -> str:
    """Readers take "table" and "default" for keywords even within a name."""
    return re.sub("table|default", lambda found: found[0].upper(), re.sub(r"\W+", "_", name))


def _respelt(nodes: Sequence[Node], spell: Callable[[str], str]) -> list[Node]:
    def distinct(names: Sequence[str]) -> list[str]:
        words: dict[str, str] = {}
        for name in names:
            word = spell(name) or "_"
            while word.lower() in words:  # pgmpy ignores the case of names in BIF.
                word += "_"
            words[word.lower()] = word
        return list(words.values())

    names = [node.name for node in nodes]
    word = dict(zip(names, distinct(names), strict=True))
    return [
        Node(word[node.name], distinct(node.states), [word[p] for p in node.parents], node.rows)
        for node in nodes
    ]


def _note(node: Node) -> str:
    note = _Note(node.name, node.states, bool(node.is_context), *node[5:])
    return _PROPERTY + quote(json.dumps(note, separators=(",", ":")), safe="")


def _with_true_names(nodes: Sequence[Node], properties: dict[str, list[str]]) -> list[Node]:
    true = {node.name: node for node in nodes}
    for node in nodes:
        for text in properties[node.name]:
            if text and text.strip().startswith(_PROPERTY):
                note = unquote(text.strip().removeprefix(_PROPERTY))
                true[node.name] = node._replace(**TypeAdapter(_Note).validate_json(note)._asdict())
    return [node._replace(parents=[true[p].name for p in node.parents]) for node in true.values()]


def _read_xmlbif(text: str) -> tuple[list[Node], dict[str, list[str]]]:
    from pgmpy.readwrite import XMLBIFReader

    file = XMLBIFReader(string=text)
    return _nodes(
        file.variable_states, file.variable_parents, file.variable_CPD
    ), file.variable_property


def _nodes(
    states: dict[str, list[str]], parents: dict[str, list[str]], tables: dict[str, np.ndarray]
) -> list[Node]:
    if missing := [name for name in states if name not in tables]:
        raise InputError(f"The variable '{missing[0]}' has no table. Is the file cut short?")
    return [Node(name, states[name], parents[name], tables[name].T) for name in states]
