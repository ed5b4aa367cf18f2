"""Start, follow, stop, rename and delete runs."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, UploadFile
from pydantic import Field

from somscope.settings import Settings, check
from somscope_app.api.common import Body, Draft, Name, TheRun, Work, name_of
from somscope_app.jobs.limits import check_run
from somscope_app.store.records import DatasetRecord, Run, RunRecord
from somscope_app.workspace import copy_in

router = APIRouter(tags=["runs"])


class RunRequest(Body):
    dataset_id: Name
    settings: Settings = Field(default_factory=Settings)
    name: Name | None = None
    """By default, the dataset's."""
    label: Annotated[str, Field(min_length=1)] | None = None
    """The column to keep out of training and to count label clusters by."""
    clusters: Annotated[int, Field(ge=1, le=10**6)] | None = None
    """The number of clusters; by default, what the map suggests."""


class RunEdit(Body):
    name: Name


@router.post("/runs", status_code=202, response_model=Run)
async def create_run(work: Work, request: RunRequest) -> RunRecord:
    """Queue a run. It trains on the dataset as it is now, whatever is edited later."""
    dataset = work.store.get(DatasetRecord, request.dataset_id)
    unset = asdict(Settings())
    given = {
        name: value for name, value in asdict(request.settings).items() if value != unset[name]
    }
    run = RunRecord(
        name=request.name or dataset.name,
        dataset_id=dataset.id,
        dataset_name=dataset.name,
        overrides=dataset.overrides,
        settings=given,
        label=request.label,
        clusters=request.clusters,
        memory=check_run(work.config, dataset, check(given)),
        files={"table": dataset.files["table"]},
    )
    async with work.store.using(dataset):
        await work.scheduler.submit(run)
    return run


@router.get("/runs", response_model=list[Run])
async def list_runs(work: Work) -> list[RunRecord]:
    """The runs, the newest first."""
    return [work.scheduler.current(run) for run in work.store.all(RunRecord)]


@router.get("/runs/{run_id}", response_model=Run)
async def get_run(work: Work, run: TheRun) -> RunRecord:
    return work.scheduler.current(run)


@router.patch("/runs/{run_id}", response_model=Run)
async def rename_run(work: Work, run_id: str, edit: RunEdit) -> RunRecord:
    run = work.store.get(RunRecord, run_id)
    return work.scheduler.current(await work.store.update(run, name=edit.name))


@router.post("/runs/{run_id}/stop", response_model=Run)
async def stop_run(work: Work, run_id: str) -> RunRecord:
    """Halt training. The last whole epoch becomes the map, and the status then turns `stopped`."""
    await work.scheduler.stop(work.store.get(RunRecord, run_id))
    return work.scheduler.current(work.store.get(RunRecord, run_id))


@router.delete("/runs/{run_id}", status_code=204)
async def delete_run(work: Work, run_id: str) -> None:
    """Delete a run with its map, frames and new data, even while it trains."""
    await work.delete([work.store.get(RunRecord, run_id)])


@router.post("/maps", status_code=201, response_model=Run)
async def open_map(work: Work, draft: Draft, file: UploadFile) -> RunRecord:
    """Open a saved .npz map as a finished run."""
    await copy_in(file.file, draft / "map")
    return await work.add_map(name_of(file), draft)
