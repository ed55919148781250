"""Read YAML as DVC does. That is YAML 1.2, while PyYAML follows 1.1 unless it is told otherwise.

In 1.2, `no` and `12:30` are text, `1e-05` is a number, and `010` is ten.
A date stays text, since here it can only be the name of a class or a column.
"""

import re
from typing import Any

import yaml
from yaml.composer import Composer

_TAG = "tag:yaml.org,2002:"
_SCALARS = {  # in the order in which they are tried
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"\d[\d_]*|[-+][\d_]+|[-+]?(0o[0-7_]+|0x[\da-fA-F_]+|0b[01_]+)",
    "float": r"[-+]?(\d[\d_]*(\.[\d_]*)?([eE][-+]?\d+)?|\.[\d_]+([eE][-+]\d+)?)"
    r"|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)",
    "merge": "<<",
}


class _Loader(Composer, yaml.CSafeLoader):
    """Parses in C, and builds the nodes in Python, where deep nesting raises and cannot crash."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012 (PyYAML's own registry)

    def __init__(self, stream: bytes) -> None:
        yaml.CSafeLoader.__init__(self, stream)
        Composer.__init__(self)

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """PyYAML would let the second of two equal keys win in silence."""
        node, seen = super().compose_mapping_node(anchor), set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if (key.tag, key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"found duplicate key {key.value!r}", problem_mark=key.start_mark
                )
            seen.add((key.tag, key.value))
        return node


def _integer(loader: _Loader, node: Any) -> int:
    text = node.value.replace("_", "")
    return int(text, 10 if text.lstrip("+-").isdecimal() else 0)


for _name, _pattern in _SCALARS.items():
    _Loader.add_implicit_resolver(_TAG + _name, re.compile(f"({_pattern})$", re.ASCII), None)
_Loader.add_constructor(_TAG + "int", _integer)


def read_yaml(content: bytes) -> Any:
    """Plain data only: no tag in the file can run code."""
    return yaml.load(content, _Loader)
