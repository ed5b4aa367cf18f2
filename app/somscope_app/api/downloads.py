"""The map and its assigned rows, as files."""

from functools import partial
from operator import methodcaller
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse

from somscope.analysis.results import Format
from somscope_app.api.answers import Index, NodeQuery
from somscope_app.api.common import A_FILE, Draft, TheRun, Work, download
from somscope_app.api.views import TheMap, TheRows
from somscope_app.jobs import answers
from somscope_app.jobs.answers import RowFormat, View
from somscope_app.workspace import Workspace

router = APIRouter(
    prefix="/runs/{run_id}",
    tags=["downloads"],
    responses=A_FILE,
    default_response_class=FileResponse,
)


@router.get("/map")
async def download_map(
    work: Work, run: TheRun, view: TheMap, draft: Draft, format: Format = "npz"
) -> FileResponse:
    """The trained map. Only npz can be opened again."""
    path = view.map
    if format != "npz":
        path = draft / "export"
        await work.pool.run(partial(answers.export_map, view.map, format, path), long=True)
    return download(path, run.name, "map", format)


@router.get("/rows")
async def download_rows(
    work: Work,
    run: TheRun,
    view: TheRows,
    draft: Draft,
    format: RowFormat = "csv",
    k: Index | None = None,
) -> FileResponse:
    """Every row with its original cells, and its node, cluster, distance and outlier flag."""
    return await export_rows(work, view, NodeQuery(k=k), format, draft, run.name)


@router.post("/rows")
async def download_selection(
    work: Work,
    run: TheRun,
    view: TheRows,
    draft: Draft,
    query: NodeQuery,
    format: RowFormat = "csv",
) -> FileResponse:
    """The same, for the rows of some nodes."""
    return await export_rows(work, view, query, format, draft, run.name)


async def export_rows(
    work: Workspace, view: View, query: NodeQuery, format: RowFormat, draft: Path, name: str
) -> FileResponse:
    rows, target = methodcaller("assigned", **dict(query)), draft / "export"
    await work.pool.run(partial(answers.export_rows, view, rows, format, target), long=True)
    return download(target, name, "rows", format)
