"""Command options made from the engine's own declarations of settings and reading options."""

import inspect
from collections.abc import Callable, Iterator
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import typer
from pydantic import ValidationError
from pydantic.fields import FieldInfo

from somscope.errors import InputError
from somscope.settings import NAMES, Settings
from somscope.tables.options import ColumnChoice, ReadOptions
from somscope_app.errors import cannot_be

Command = TypeVar("Command", bound=Callable[..., None])
Given = dict[str, Any]


def _parts(annotation: Any) -> Iterator[Any]:
    """An annotation and all that it is made of, such as `int` in `int | None`."""
    yield annotation
    if get_origin(annotation) is not Literal:
        for argument in get_args(annotation):
            yield from _parts(argument)


def _option(name: str, field: FieldInfo, *, per_column: bool = False) -> inspect.Parameter:
    """Values stay text here. The engine converts them, and words the refusals."""
    parts = list(_parts(field.annotation))
    choices = [value for part in parts if get_origin(part) is Literal for value in get_args(part)]
    metavar = "|".join(choices) or ("N" if int in parts else "X" if float in parts else "TEXT")
    repeats = per_column or any(get_origin(part) is list for part in parts)
    kind: Any = bool if bool in parts else list[str] if repeats else str
    option = typer.Option(
        help=f"{field.description}{' Repeat it for more.' if repeats else ''}",
        metavar=None if kind is bool else f"COLUMN={metavar}" if per_column else metavar,
        show_default=False,
    )
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind | None, option],
    )


SETTINGS = [
    _option(name, FieldInfo.from_annotation(Settings.__annotations__[name])) for name in NAMES
]
READING = [_option(name, field) for name, field in ReadOptions.model_fields.items()]
COLUMNS = [
    _option(name, field, per_column=True) for name, field in ColumnChoice.model_fields.items()
]


def taking(*options: inspect.Parameter) -> Callable[[Command], Command]:
    """Show a command's `**given` to typer as these options."""

    def extend(command: Command) -> Command:
        *own, _ = inspect.signature(command).parameters.values()
        command.__signature__ = inspect.Signature([*own, *options])  # type: ignore[attr-defined]
        return command

    return extend


def pick(given: Given, options: list[inspect.Parameter]) -> Given:
    return {one.name: given[one.name] for one in options if given[one.name] is not None}


def reading(given: Given) -> ReadOptions:
    options = pick(given, READING)
    if options.get("separator") in ("\\t", "tab"):  # A tab is hard to type in a shell.
        options["separator"] = "\t"
    try:
        return ReadOptions(**options)
    except ValidationError as error:
        raise _invalid(error) from None


def columns(given: Given) -> dict[str, ColumnChoice]:
    choices: dict[str, Given] = {}
    for option, pairs in pick(given, COLUMNS).items():
        for pair in pairs:
            column, equals, value = pair.rpartition("=")
            if not equals:
                raise InputError(f"--{option} cannot be {pair!r}. Write it as COLUMN=VALUE.")
            choices.setdefault(column, {})[option] = value
    try:
        return {column: ColumnChoice(**choice) for column, choice in choices.items()}
    except ValidationError as error:
        raise _invalid(error) from None


def _invalid(error: ValidationError) -> InputError:
    fault = error.errors()[0]
    return InputError(cannot_be(f"--{str(fault['loc'][0]).replace('_', '-')}", fault))
