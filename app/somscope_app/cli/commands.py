"""The subcommands."""

from pathlib import Path
from typing import Annotated, Any

import typer

import somscope
from somscope import tables
from somscope.errors import InputError
from somscope.settings import check
from somscope_app.cli import options
from somscope_app.cli.options import COLUMNS, READING, SETTINGS, taking

app = typer.Typer(
    help="Train self-organizing maps on tables, and read their groups and outliers.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

File = Annotated[Path, typer.Argument(metavar="FILE", help="A table: CSV, Excel, Parquet, ...")]
DataDir = Annotated[
    Path | None, typer.Option(help="Where datasets and runs are kept; by default, in your home.")
]


def _show_version(asked: bool) -> None:
    if asked:
        print(f"somscope {somscope.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    pass


@app.command()
def serve(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="A table or saved map to open.")
    ] = None,
    host: Annotated[str | None, typer.Option(help="By default, only this machine.")] = None,
    port: Annotated[int | None, typer.Option(help="By default, 8000 or the next free.")] = None,
    data_dir: DataDir = None,
    token: Annotated[
        str | None, typer.Option(help="Instead of the stored one. SOMSCOPE_TOKEN is safer.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    workers: Annotated[int | None, typer.Option(help="Runs that train at once; 2.")] = None,
    public_url: Annotated[
        str | None, typer.Option(help="The address that users open, if a proxy is in between.")
    ] = None,
) -> None:
    """Start the web app and its REST API."""
    from somscope_app import server
    from somscope_app.config import Config

    config = Config.of(
        host=host, port=port, data_dir=data_dir, token=token, workers=workers, public_url=public_url
    )
    server.serve(config, file, browser)


@app.command()
@taking(*READING, *COLUMNS)
def inspect(
    file: File,
    json: Annotated[bool, typer.Option("--json", help="Print it as the API does.")] = False,
    **given: Any,
) -> None:
    """Show how a table is read: its columns, their roles, and every guess."""
    from somscope_app.cli import display

    reading, columns = options.reading(given), options.columns(given)
    summary = tables.read_table(file, reading).with_choices(columns).summary()
    if json:
        print(summary.model_dump_json(indent=1, ensure_ascii=True))
    else:
        display.table(summary)


@app.command()
@taking(*SETTINGS, *READING, *COLUMNS)
def train(
    file: File,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The map: .npz, or .json, .csv or .cod.")
    ],
    label: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="A column to compare the clusters with.")
    ] = None,
    clusters: Annotated[
        int | None, typer.Option(metavar="K", help="By default, what the map suggests.")
    ] = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="A Dask scheduler, whose workers read the Parquet."),
    ] = None,
    **given: Any,
) -> None:
    """Train a map on a table, save it, and sum up its clusters and outliers."""
    from somscope_app.cli import display

    settings = options.pick(given, SETTINGS)
    checked = check(settings)
    reading, columns = options.reading(given), options.columns(given)
    _check_output(output, file)
    with display.progress() as on_epoch:
        trained = somscope.train(
            file,
            label=label,
            clusters=clusters,
            reading=reading,
            columns=columns,
            on_epoch=on_epoch,
            scheduler=scheduler,
            **{name: getattr(checked, name) for name in settings},
        )
        trained.save(output)
    display.trained(trained, output)


@app.command()
@taking(*READING)
def assign(
    saved: Annotated[Path, typer.Argument(metavar="MAP", help="A map saved as .npz.")],
    file: File,
    output: Annotated[Path, typer.Option("--output", "-o", help="The rows: .csv or .parquet.")],
    **given: Any,
) -> None:
    """Add each row's node, cluster, distance and outlier flag to a table."""
    from somscope.maps.assigning import assign_to_file
    from somscope_app.cli import display

    _check_output(output, saved, file)
    found = assign_to_file(somscope.load(saved), file, output, options.reading(given))
    display.assigned(found.notices, found.rows, found.outliers, output)


@app.command()
def token(data_dir: DataDir = None) -> None:
    """Print the token that the server asks for."""
    from somscope_app.config import Config
    from somscope_app.store.folder import stored_token

    config = Config.of(data_dir=data_dir)
    print(config.token or stored_token(config.data_dir))


def _check_output(output: Path, *inputs: Path) -> None:
    """Refuse a bad output before the work, not after it."""
    if output.is_dir():
        raise InputError(f"{output} is a folder. Give -o the name of a file.")
    if not output.parent.is_dir():
        raise InputError(f"The folder {output.parent} does not exist. Make it, or change -o.")
    for source in filter(Path.exists, inputs):
        if output.exists() and output.samefile(source):
            raise InputError(f"{output} is an input, and would be overwritten. Change -o.")
        if output.resolve().is_relative_to(source.resolve()):
            raise InputError(f"{output} would become part of the table in {source}. Change -o.")
