"""Read and write params.yaml. Each section's schema lives beside the code that uses it."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, get_args, get_origin

import msgspec
from ruamel.yaml import YAML, YAMLError  # YAML 1.2, as DVC reads it: 5e-4 is a number

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError, suggest
from gcnpipe.core.files import write_text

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
        values = read_params(path).get(cls.section)
        if not isinstance(values, dict):
            raise UserError(f"{path} has no '{cls.section}:' section. Check its spelling.")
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
            try:
                checked[key] = msgspec.convert(value, types[key], strict=False)
            except msgspec.ValidationError as error:
                listed = get_origin(types[key]) is Literal
                remedy = suggest(str(value), get_args(types[key])) if listed else f"{error}."
                raise UserError(f"{name} cannot be {value!r}. {remedy}") from None
        return cls(**checked)

    def replace(self, **changes: Any) -> Self:
        return self.parse(self.as_dict() | changes)

    def as_dict(self) -> dict[str, Any]:
        return msgspec.to_builtins(self)


def read_params(path: Path = layout.PARAMS) -> dict[str, Any]:
    """Every section, unchecked."""
    return _read(path, YAML(typ="safe"))


def update_params(changes: Mapping[str, Mapping[str, Any]], path: Path = layout.PARAMS) -> None:
    """Write `{section: {key: value}}` into the file, and keep its comments."""
    yaml = YAML()
    yaml.width = 4096  # never fold a long path
    yaml.default_flow_style = None  # a list stays on its key's line, before the comment
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    document = _read(path, yaml)
    for section, values in changes.items():
        document.setdefault(section, {}).update(values)
    text = io.StringIO()
    yaml.dump(document, text)
    write_text(path, text.getvalue())


def _read(path: Path, yaml: YAML) -> dict[str, Any]:
    if not path.is_file():
        raise UserError(f"{path} not found. Run this in a project, or make one: gcnpipe init DIR")
    try:
        document = yaml.load(path.read_bytes())
    except YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(document, dict):
        raise UserError(f"{path} must hold sections such as 'train:'. Restore it from git.")
    return document
