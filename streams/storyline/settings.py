"""Every setting, defined once. A flag beats a STORYLINE_* variable, which beats storyline.toml."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from storyline.errors import StorylineError

CONFIG_FILE = Path("storyline.toml")
ROLES = ("extract", "count", "build", "serve")
USUAL_PORT = 8642
EMBEDDED = "embedded-"  # starts the ids of the embedded broker's topics
_RECIPE = ("authors", "weights", "focus", "window", "senses", "auto_split", "infer_places")
_SECRETS = ("token", "sasl_password")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}

BuildConfig = dict[str, str | bool | None]


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """All the settings of a node or a command."""

    data: Annotated[str, Meta(min_length=1, description="The folder that holds posts and snapshots.")] = (
        "storyline-data"
    )
    brokers: Annotated[
        str | None, Meta(description="Kafka's HOST:PORT. Without it, an embedded broker is used.")
    ] = None
    topic_prefix: Annotated[
        str,
        Meta(pattern=r"^[A-Za-z0-9._-]*$", description="Put before the names of topics and consumer groups."),
    ] = ""
    partitions: Annotated[
        int, Meta(ge=1, le=1000, description="Of `tweets` and `story-requests`, if they have to be created.")
    ] = 12
    compression: Annotated[
        Literal["none", "gzip", "snappy", "lz4", "zstd"],
        Meta(description="Of the posts and batches that are sent to --brokers."),
    ] = "lz4"
    security_protocol: Annotated[
        Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] | None,
        Meta(description="Kafka's. By default SASL_SSL with a username, and SSL with a tls file."),
    ] = None
    tls_ca: Annotated[str | None, Meta(description="A PEM file of the authority that signed Kafka's.")] = None
    tls_cert: Annotated[str | None, Meta(description="A PEM file of this client's certificate.")] = None
    tls_key: Annotated[str | None, Meta(description="A PEM file of that certificate's key.")] = None
    sasl_mechanism: Annotated[
        Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"], Meta(description="How to log in to Kafka.")
    ] = "PLAIN"
    sasl_username: Annotated[str | None, Meta(description="For Kafka.")] = None
    sasl_password: Annotated[str | None, Meta(description="For Kafka. Other users can see flags.")] = None
    roles: Annotated[str | None, Meta(description=f"Some of {','.join(ROLES)}. By default, all.")] = None
    host: Annotated[
        str, Meta(min_length=1, description="The address for HTTP. Any but loopback needs a token.")
    ] = "127.0.0.1"
    token: Annotated[str | None, Meta(description="What HTTP clients must give as a bearer token.")] = None
    port: Annotated[
        Annotated[int, Meta(ge=0, le=65535)] | None,
        Meta(description=f"For HTTP. By default {USUAL_PORT}, or any free port if that is taken."),
    ] = None
    extractors: Annotated[int, Meta(ge=1, le=64, description="How many extract processes to run.")] = min(
        os.cpu_count() or 1, 2
    )
    build_interval: Annotated[
        float, Meta(ge=0, description="The fewest seconds from the start of a build to the next.")
    ] = 1.0
    window: Annotated[
        Annotated[str, Meta(pattern=r"^[1-9][0-9]{0,5}[smhdw]$")] | None,
        Meta(description="Keep only posts this close to the newest, like 30d or 12h, or all."),
    ] = None
    log_format: Annotated[
        Literal["text", "json"], Meta(description="text logs problems, and json every event.")
    ] = "text"
    recogniser: Annotated[str, Meta(min_length=1, description="Which recogniser finds names in text.")] = (
        "small"
    )
    names_file: Annotated[str | None, Meta(description="A file of names that are always to be found.")] = None
    authors: Annotated[
        Literal["all", "mentioned", "none"],
        Meta(description="Which authors are entities of their own posts."),
    ] = "mentioned"
    weights: Annotated[
        str, Meta(description="Of the kinds of feature: default, paper, or like hashtag=0.5,link=2.")
    ] = "default"
    focus: Annotated[
        str | None, Meta(description="Build only from posts on the subject of these words. '' for all.")
    ] = None
    senses: Annotated[bool, Meta(description="Suggest splits of namesakes, and apply your examples.")] = True
    auto_split: Annotated[bool, Meta(description="Split a name unaided, on strong evidence.")] = False
    infer_places: Annotated[bool, Meta(description="Place authors who don't geotag, by their friends.")] = (
        False
    )
    fetch: Annotated[bool, Meta(description="Read the pages that posts link to, from the web.")] = False
    view_memory_mb: Annotated[
        int, Meta(ge=0, description="Memory for cached views of parts of the posts.")
    ] = 1024
    given: tuple[str, ...] = ()  # not a setting: the names of those that the user gave

    def __repr__(self) -> str:
        shown = (f"{name}={getattr(self, name)!r}" for name in self.__struct_fields__ if name not in _SECRETS)
        return f"Settings({', '.join(shown)})"

    def runs(self, role: str) -> bool:
        """Whether this node runs the role."""
        return self.roles is None or role in self.roles

    @property
    def recipe(self) -> BuildConfig:
        """The settings that a snapshot depends on."""
        return {name: getattr(self, name) for name in _RECIPE}

    def remembering(self, stored: BuildConfig) -> "Settings":
        """Returns these settings, with a store's own in place of those that the user didn't give."""
        usual = Settings().recipe
        unset = (
            name for name, value in self.recipe.items() if value == usual[name] and name not in self.given
        )
        return msgspec.structs.replace(self, **{name: stored[name] for name in unset if name in stored})


def recall_recipe(stored: BuildConfig | None, last_built: BuildConfig, window: str | None) -> BuildConfig:
    """Returns the build settings that a store remembers.

    One of format 1 holds only its window. The rest are its last snapshot's, but for `infer_places`, which was
    then on unasked.
    """
    if stored is None:
        stored = Settings().recipe | last_built | {"infer_places": False}
    return stored | {"window": window}


def parse_window(window: str | None) -> int | None:
    """Converts a window like `30d` to milliseconds."""
    return int(window[:-1]) * _SECONDS[window[-1]] * 1000 if window else None


def load_settings(flags: Mapping[str, object]) -> Settings:
    """Merges flags, the environment and storyline.toml. A flag that is None was not given."""
    variables = {
        name: os.environ.get(f"STORYLINE_{name.upper()}") or None for name in Settings.__struct_fields__
    }
    try:
        values = tomllib.loads(CONFIG_FILE.read_text("utf-8-sig")) if CONFIG_FILE.exists() else {}
    except ValueError as error:
        raise StorylineError(f"Can't read {CONFIG_FILE}: {error}.") from None
    values |= {
        name: value for given in (variables, flags) for name, value in given.items() if value is not None
    }
    values["given"] = tuple(values)
    if values.get("window") in ("all", ""):
        values["window"] = None
    if values.get("focus") == "":
        values["focus"] = None
    if re.fullmatch("([1-9]|1[0-2])m", window := str(values.get("window"))):
        number = int(window[:-1])
        raise StorylineError(
            f"Is the window {window} months or minutes? Write {30 * number}d or {60 * number}s."
        )
    try:
        return msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        if str(error).endswith("window`"):
            raise StorylineError(
                "Bad setting: write the window like 30d, with s, m, h, d or w, or as all."
            ) from None
        raise StorylineError(f"Bad setting: {str(error).replace('$.', '')}.") from None
