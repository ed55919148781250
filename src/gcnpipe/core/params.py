"""Read and write params.yaml. Each section's schema lives beside the code that uses it."""

import difflib
import io
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, get_args, get_origin

import msgspec
from yaml import YAMLError
lazy from ruamel.yaml import YAML

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError, suggest
from gcnpipe.core.files import write_text
from gcnpipe.core.yaml_reader import read_yaml

Count = Annotated[int, msgspec.Meta(ge=1, le=10**9)]
CountOrZero = Annotated[int, msgspec.Meta(ge=0, le=10**9)]
Seed = Annotated[int, msgspec.Meta(ge=0, lt=2**32)]
Positive = Annotated[float, msgspec.Meta(gt=0, le=1e9)]
NonNegative = Annotated[float, msgspec.Meta(ge=0, le=1e9)]
Rate = Annotated[float, msgspec.Meta(ge=0, lt=1)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Section(msgspec.Struct, frozen=True):
    """One section of params.yaml. Checks across keys go in `__post_init__`."""

    section: ClassVar[str]

    @classmethod
    def load(cls, path: Path = layout.PARAMS) -> Self:
        document = read_params(path)
        values = document.get(cls.section) or {}  # with its last key deleted, a section is null
        if cls.section not in document or not isinstance(values, dict):
            raise UserError(
                f"{path} has no '{cls.section}:' section. Check its spelling, or add it with "
                "`gcnpipe init . --upgrade`."
            )
        refuse_strays(document, cls.section, cls.__struct_fields__)
        try:
            return cls.parse(values)
        except UserError as error:
            raise UserError(f"{path}: {error}") from None

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate `values`; keys left out take their defaults."""
        types = {field.name: field.type for field in msgspec.structs.fields(cls)}
        checked = {}
        for key, value in values.items():
            name = f"{cls.section}.{key}"
            if key not in types:
                raise UserError(f"{name} is not an option. {suggest(str(key), types)}")
            checked[key] = _convert(name, plain(value), types[key])
        return cls(**checked)

    def replace(self, **changes: Any) -> Self:
        return self.parse(self.as_dict() | changes)

    def as_dict(self) -> dict[str, Any]:
        return msgspec.to_builtins(self)


def plain(value: Any) -> Any:
    """`value`, with Python's numbers in place of NumPy's."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


def refuse_strays(document: Mapping[str, Any], section: str, options: Container[str]) -> None:
    """Refuse top-level keys that seem meant for `section`. Others may serve the user's stages."""
    for key, value in document.items():
        if isinstance(value, dict):
            stray = bool(difflib.get_close_matches(str(key), [section], cutoff=0.75))
        else:
            stray = key in options
        if stray and key != section:
            raise UserError(
                f"{layout.PARAMS}: '{key}:' at the top level has no effect. Move what it sets "
                f"under '{section}:', or rename it if it is your own."
            )


def read_params(path: Path = layout.PARAMS) -> dict[str, Any]:
    """Every section, unchecked."""
    if not path.is_file():
        raise UserError(f"{path} not found. Run this in a project, or make one: gcnpipe init DIR")
    try:
        document = read_yaml(path.read_bytes())
    except (YAMLError, ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(document, dict):
        raise UserError(f"{path} must hold sections such as 'train:'. Restore it from git.")
    return document


def update_params(changes: Mapping[str, Mapping[str, Any]], path: Path = layout.PARAMS) -> None:
    """Write `{section: {key: value}}` into the file, and keep its comments."""
    read_params(path)  # refuses a broken file
    yaml = YAML()
    yaml.width = 4096  # never fold a long path
    yaml.default_flow_style = None  # a list stays on its key's line, before the comment
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    document = yaml.load(path.read_bytes())
    for section, values in changes.items():
        document[section] = document.get(section) or {}
        document[section].update(values)
    text = io.StringIO()
    yaml.dump(document, text)
    write_text(path, text.getvalue())


def _convert(name: str, value: Any, kind: Any) -> Any:
    if get_origin(kind) is dict and isinstance(value, dict):
        for key, item in value.items():  # so that a message names the entry at fault
            _convert(f"{name}.{key}", item, get_args(kind)[1])
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        remedy = suggest(str(value), get_args(kind)) if get_origin(kind) is Literal else f"{error}."
        raise UserError(f"{name} cannot be {value!r}. {remedy}") from None
