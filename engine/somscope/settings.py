"""Every training option with its bounds, defaults and help text.

The estimator, the command, REST and the page all take their options from `Settings`. This module
imports neither NumPy nor scikit-learn, so that the command starts quickly.
"""

from dataclasses import dataclass, fields, replace
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from somscope.errors import InputError

Algorithm = Literal["cascade", "batch", "log2", "online"]
Topology = Literal["hexagonal", "rectangular"]
Decay = Literal["exponential", "linear", "inverse"]
Neighborhood = Literal[
    "gaussian", "cut_gaussian", "bubble", "triangle", "mexican_hat", "reciprocal"
]
Metric = Literal["euclidean", "manhattan", "cosine", "correlation"]
Device = Literal["auto", "cpu", "cuda"]
if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    Init = Literal["pca", "sample", "random"] | ArrayLike
else:  # An array of weights has no place in a schema, so `check` sets it aside.
    Init = Literal["pca", "sample", "random"]

_SHARED = {"rows": None, "cols": None, "toroidal": False}
_SMOOTHED = {
    **_SHARED,
    "topology": "hexagonal",
    "sigma_start": None,
    "sigma_end": 1.0,
    "decay": "exponential",
    "neighborhood": "gaussian",
    "init": "pca",
}
_STEPPED = {"epochs": 10, "steps": None, "shuffle": True, "learning_rate_end": None}

# What an unset option means under each algorithm. None: it follows from the table or from another
# option. An option that an algorithm does not list, and another does, is refused for it.
DEFAULTS: dict[str, dict[str, Any]] = {
    "cascade": {**_SMOOTHED, "epochs": 4},
    "batch": {**_SMOOTHED, "epochs": 10},
    "log2": {
        **_SHARED,
        **_STEPPED,
        "topology": "rectangular",
        "decay": "inverse",
        "learning_rate": 0.05,
        "init": "random",
    },
    "online": {**_SMOOTHED, **_STEPPED, "learning_rate": 0.1, "learning_rate_end": 0.01},
}


def _option(name: str, title: str, text: str, *, basic: bool = False, **bounds: Any) -> Any:
    """Describe a field. Its schema also gives the page `basic`, `algorithms` and `defaults`."""
    defaults = {algorithm: known[name] for algorithm, known in DEFAULTS.items() if name in known}
    extra = {"basic": basic, "algorithms": list(defaults or DEFAULTS), "defaults": defaults}
    return Field(title=title, description=text, json_schema_extra=extra, **bounds)  # type: ignore[arg-type]


@dataclass(eq=False)
class Settings:
    """How to train a map. An option left as None takes the chosen algorithm's default."""

    __pydantic_config__ = ConfigDict(extra="forbid", allow_inf_nan=False)

    algorithm: Annotated[
        Algorithm,
        _option(
            "algorithm",
            "Algorithm",
            "cascade subdivides a small map and is the fastest; batch, log2 and online are the "
            "published algorithms.",
            basic=True,
        ),
    ] = "cascade"
    rows: Annotated[
        int | None,
        _option(
            "rows",
            "Map rows",
            "Rows of nodes; by default sized to the table. log2 takes 3, 5, 9, 17, 33 and so on.",
            basic=True,
            ge=1,
            le=10_000,
        ),
    ] = None
    cols: Annotated[
        int | None,
        _option(
            "cols",
            "Map columns",
            "Columns of nodes; by default sized to the table. log2 takes as many as rows.",
            basic=True,
            ge=1,
            le=10_000,
        ),
    ] = None
    topology: Annotated[
        Topology | None,
        _option(
            "topology", "Node shape", "Hexagons have six neighbors, squares eight.", basic=True
        ),
    ] = None
    toroidal: Annotated[
        bool, _option("toroidal", "Wrap edges", "Join opposite edges, so the map has no border.")
    ] = False
    epochs: Annotated[
        int | None,
        _option(
            "epochs",
            "Epochs",
            "Passes over the rows; for cascade and log2, at each level.",
            ge=1,
            le=1_000_000,
        ),
    ] = None
    steps: Annotated[
        int | None,
        _option("steps", "Steps", "Single-row updates in all, instead of epochs.", ge=1, le=10**12),
    ] = None
    shuffle: Annotated[
        bool | None,
        _option("shuffle", "Shuffle", "Take the rows in random order, not in the table's."),
    ] = None
    sigma_start: Annotated[
        float | None,
        _option(
            "sigma_start",
            "First width",
            "The neighborhood's width in the first epoch, in node spacings.",
            ge=0.01,
            le=100_000,
        ),
    ] = None
    sigma_end: Annotated[
        float | None,
        _option(
            "sigma_end",
            "Last width",
            "The width in the last epoch. Less fits the rows closer; more gives a smoother map.",
            ge=0.01,
            le=100_000,
        ),
    ] = None
    decay: Annotated[
        Decay | None,
        _option("decay", "Decay", "How the width and the learning rate fall from first to last."),
    ] = None
    neighborhood: Annotated[
        Neighborhood | None,
        _option("neighborhood", "Neighborhood", "How a row's pull fades away from its winner."),
    ] = None
    metric: Annotated[
        Metric, _option("metric", "Distance", "How the distance from a row to a node is measured.")
    ] = "euclidean"
    learning_rate: Annotated[
        float | None,
        _option(
            "learning_rate",
            "Learning rate",
            "How far a row pulls its winner. Given without a last rate, it stays constant.",
            gt=0,
            le=1,
        ),
    ] = None
    learning_rate_end: Annotated[
        float | None,
        _option(
            "learning_rate_end", "Last learning rate", "The rate at the last step.", gt=0, le=1
        ),
    ] = None
    init: Annotated[
        Init | None,
        _option(
            "init",
            "Start",
            "First weights: along the two main directions, sampled rows, or random values.",
        ),
    ] = None
    device: Annotated[
        Device,
        _option("device", "Device", "auto takes a GPU when one works and the job is large."),
    ] = "auto"
    random_state: Annotated[
        int | None,
        _option("random_state", "Seed", "The same seed gives the same map.", ge=0, lt=2**32),
    ] = 0


NAMES = tuple(field.name for field in fields(Settings))


@cache
def _adapter() -> TypeAdapter[Settings]:
    return TypeAdapter(Settings)


def schema() -> dict[str, Any]:
    """The JSON schema of each option, by name."""
    properties: dict[str, Any] = _adapter().json_schema()["properties"]
    return properties


def check(options: dict[str, Any]) -> Settings:
    """Validate options by name, alone and against the algorithm. Unset ones stay unset."""
    init = options.get("init")
    is_array = init is not None and not isinstance(init, str)
    try:
        settings = _adapter().validate_python(options | {"init": None} if is_array else options)
    except ValidationError as error:
        fault = error.errors()[0]
        name = fault["loc"][0]
        if name not in NAMES:
            raise InputError(f"{name} is not a setting. Use one of {', '.join(NAMES)}.") from None
        remedy = fault["msg"].replace("Input should", "It should")
        raise InputError(f"{name} cannot be {fault['input']!r}. {remedy}.") from None
    _check_against_algorithm(settings)
    return replace(settings, init=init) if is_array else settings


def _check_against_algorithm(settings: Settings) -> None:
    algorithm = settings.algorithm
    for name in NAMES:
        takers = [other for other in get_args(Algorithm) if name in DEFAULTS[other]]
        if takers and algorithm not in takers and getattr(settings, name) is not None:
            raise InputError(
                f"{name} does not apply to {algorithm}. "
                f"Leave it unset, or use {' or '.join(takers)}."
            )
    if settings.steps is not None and settings.epochs is not None:
        raise InputError("steps and epochs both set the length of training. Give only one.")
    if settings.device == "cuda" and "steps" in DEFAULTS[algorithm]:
        raise InputError(
            f"device cannot be cuda for {algorithm}, which takes one row at a time. "
            "Use cascade or batch, or the cpu."
        )
    if algorithm == "log2":
        _check_log2(settings)
    elif settings.toroidal and settings.topology != "rectangular" and (settings.rows or 0) % 2:
        raise InputError(
            f"rows cannot be {settings.rows} on a hexagonal torus, whose shifted rows must pair "
            "up. Use an even number, or the rectangular topology."
        )


def _check_log2(settings: Settings) -> None:
    if settings.topology == "hexagonal" or settings.toroidal:
        name = "toroidal" if settings.toroidal else "topology hexagonal"
        raise InputError(
            f"{name} does not apply to log2, whose maps are rectangular and planar. "
            "Leave it unset, or use cascade."
        )
    sides = {settings.rows, settings.cols} - {None}
    if len(sides) > 1 or any(side and (side < 3 or (side - 1).bit_count() != 1) for side in sides):
        raise InputError(
            "rows and cols must be equal for log2, and one more than a power of two. "
            "Use 3, 5, 9, 17, 33 and so on, or use cascade."
        )


def with_defaults(settings: Settings) -> Settings:
    """Fill each unset option that does not depend on the table."""
    defaults = dict(DEFAULTS[settings.algorithm])
    if settings.steps is not None:
        defaults["epochs"] = None
    if settings.learning_rate is not None:
        defaults["learning_rate_end"] = None
    unset = {name: value for name, value in defaults.items() if getattr(settings, name) is None}
    return replace(settings, **unset)
