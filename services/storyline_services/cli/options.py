"""Flags that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, TypeVar, get_args, get_type_hints

import typer

from storyline.messages.validation import validate
from storyline.settings import Settings, load_settings

T = TypeVar("T")
Command = Callable[..., None]

_KAFKA_DETAILS = (  # which only `run` lists in its help
    *("partitions", "compression", "security_protocol", "tls_ca", "tls_cert", "tls_key"),
    *("sasl_mechanism", "sasl_username", "sasl_password"),
)
PLACE = ("data", "brokers", "topic_prefix", *_KAFKA_DETAILS)
PIPELINE = (
    "extractors",
    "recogniser",
    "names_file",
    "authors",
    "weights",
    "focus",
    "window",
    "senses",
    "auto_split",
    "infer_places",
    "fetch",
)

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Since = Annotated[str | None, typer.Option(help="Use only posts from this date or time on.")]
Until = Annotated[str | None, typer.Option(help="Use only posts before this date or time.")]
Columns = Annotated[
    list[str] | None, typer.Option(help="A table's column for a field, like text=Message. Repeatable.")
]
DateOrder = Annotated[str | None, typer.Option(help="dmy or mdy, for dates like 4/5/2015.")]
Encoding = Annotated[str | None, typer.Option(help="Of text files, like cp1252.", show_default="UTF-8")]
Limit = Annotated[int, typer.Option(help="How many to show.")]


def with_settings(*names: str) -> Callable[[Command], Command]:
    """Decorates a command to take a flag for each of these settings, and to be passed `settings`."""
    hints, defaults = get_type_hints(Settings, include_extras=True), Settings()

    def flag(name: str) -> inspect.Parameter:
        default = getattr(defaults, name)
        option = typer.Option(
            help=get_args(hints[name])[1].description,
            show_default=default and str(default),
            hidden=name in _KAFKA_DETAILS and "roles" not in names,
        )
        kind = Annotated[bool | None, option] if isinstance(default, bool) else Annotated[str | None, option]
        return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)

    def decorate(command: Command) -> Command:
        @wraps(command)
        def configured(**arguments: Any) -> None:
            command(settings=load_settings({name: arguments.pop(name) for name in names}), **arguments)

        own = [each for each in inspect.signature(command).parameters.values() if each.name != "settings"]
        return with_signature(configured, [*own, *map(flag, names)])

    return decorate


def with_flags(read: Callable[..., dict[str, Any]]) -> Callable[[Command], Command]:
    """Gives a command the parameters of `read` as flags, and passes it what `read` returns, as `fields`."""
    flags = inspect.signature(read).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def asked(**arguments: Any) -> None:
            command(fields=read(**{name: arguments.pop(name) for name in flags}), **arguments)

        own = [each for each in inspect.signature(command).parameters.values() if each.name != "fields"]
        return with_signature(asked, [*flags.values(), *own])

    return decorate


def with_signature(command: Command, parameters: list[inspect.Parameter]) -> Command:
    """Replaces a command's signature, from which typer makes its flags."""
    named = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in parameters]
    command.__signature__ = inspect.Signature(named)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in named}
    return command


def checked(kind: type[T], /, **fields: object) -> T:
    """Builds and validates a query of type `kind` from flags. Those that are None were not given."""
    return validate({name: value for name, value in fields.items() if value is not None}, kind, "option")
