"""New rows on a finished map: assigned at once, or kept to be explored like the training rows."""

from functools import partial
from pathlib import Path

from fastapi import APIRouter, UploadFile
from fastapi.responses import FileResponse

from somscope.tables.options import ReadOptions
from somscope_app.api.answers import NodeQuery
from somscope_app.api.common import A_FILE, Draft, Reading, TheRun, Work, name_of
from somscope_app.api.downloads import export_rows
from somscope_app.api.views import TheMap, new_data
from somscope_app.jobs import answers, limits
from somscope_app.jobs.answers import RowFormat, Rows, View
from somscope_app.store.records import NewData, NewDataRecord, RunRecord
from somscope_app.workspace import Workspace, copy_in

router = APIRouter(prefix="/runs/{run_id}", tags=["new data"])


@router.post("/assign", responses=A_FILE, response_class=FileResponse)
async def assign_rows(
    work: Work,
    view: TheMap,
    draft: Draft,
    file: UploadFile,
    options: Reading,
    format: RowFormat = "csv",
) -> FileResponse:
    """A file's rows, assigned. Nothing is kept."""
    await _place(work, view, file, options, draft)
    placed = Rows(view.map, draft / "table", draft / "placement")
    return await export_rows(work, placed, NodeQuery(), format, draft, name_of(file))


@router.post("/data", status_code=201, response_model=NewData)
async def add_data(
    work: Work, run: TheRun, view: TheMap, draft: Draft, file: UploadFile, options: Reading
) -> NewDataRecord:
    """Place a file's rows on the map. Answers and downloads then take its id as `?data=`."""
    rows = await _place(work, view, file, options, draft)
    files = await work.store.seal(draft, "table", "placement")
    work.store.get(RunRecord, run.id)  # It may have been deleted meanwhile.
    return await work.store.add(
        NewDataRecord(name=name_of(file), run_id=run.id, rows=rows, files=files)
    )


@router.get("/data", response_model=list[NewData])
async def list_data(work: Work, run: TheRun) -> list[NewDataRecord]:
    return [data for data in work.store.all(NewDataRecord) if data.run_id == run.id]


@router.delete("/data/{data_id}", status_code=204)
async def delete_data(work: Work, run: TheRun, data_id: str) -> None:
    await work.store.remove(new_data(work, run, data_id))


async def _place(
    work: Workspace, view: View, file: UploadFile, options: ReadOptions, draft: Path
) -> int:
    await copy_in(file.file, draft / "source")
    allowed = limits.for_reading(work.config, draft / "source")
    return await work.pool.run(partial(answers.place, view.map, options, allowed, draft), long=True)
