"""Uploaded tables, as read."""

import asyncio
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response, UploadFile
from pydantic import BaseModel

from somscope.tables.options import ColumnChoice, ReadOptions, TableSummary
from somscope_app.api.common import Body, Draft, Name, Reading, Work, as_json, name_of
from somscope_app.errors import Refusal
from somscope_app.jobs import reading
from somscope_app.jobs.examples import EXAMPLES, Example, write_example
from somscope_app.store.records import DatasetInfo, DatasetRecord, Overrides, RunRecord
from somscope_app.workspace import Workspace, copy_in

router = APIRouter(tags=["datasets"])


class Dataset(DatasetInfo, TableSummary):
    """An uploaded table as read, with a notice for each guess that changed it."""


class DatasetEdit(Body):
    """Fields that are left out stay as they are. An option set to null is guessed again."""

    name: Name | None = None
    reading: ReadOptions = ReadOptions()
    columns: dict[str, ColumnChoice] = {}  # noqa: RUF012


class Preview(BaseModel):
    columns: list[str]
    rows: list[list[str | None]]


@router.post("/datasets", status_code=201, response_model=Dataset)
async def create_dataset(work: Work, draft: Draft, file: UploadFile, options: Reading) -> Response:
    """Upload a table, and get it back as it was read."""
    await copy_in(file.file, draft / "source")
    return await _show(work, await work.add_dataset(name_of(file), draft, options), 201)


@router.get("/datasets", response_model=list[DatasetInfo])
async def list_datasets(work: Work) -> list[DatasetRecord]:
    """The datasets, the newest first."""
    return work.store.all(DatasetRecord)


@router.get("/datasets/{dataset_id}", response_model=Dataset)
async def get_dataset(work: Work, dataset_id: str) -> Response:
    return await _show(work, work.store.get(DatasetRecord, dataset_id))


@router.patch("/datasets/{dataset_id}", response_model=Dataset)
async def edit_dataset(work: Work, dataset_id: str, edit: DatasetEdit) -> Response:
    """Change reading options, columns or the name. Runs that already exist are not affected."""
    async with work.store.editing(dataset_id):
        dataset = work.store.get(DatasetRecord, dataset_id)
        before = dataset.overrides
        columns = before.columns | {
            name: before.columns.get(name, ColumnChoice()).model_copy(update=_given(choice))
            for name, choice in edit.columns.items()
        }
        after = Overrides(
            reading=before.reading.model_copy(update=_given(edit.reading)),
            columns={name: choice for name, choice in columns.items() if choice != ColumnChoice()},
        )
        if after != before:
            dataset = await work.edit_dataset(dataset, after)
        if edit.name:
            dataset = await work.store.update(dataset, name=edit.name)
        return await _show(work, dataset)


@router.delete("/datasets/{dataset_id}", status_code=204)
async def delete_dataset(work: Work, dataset_id: str, with_runs: bool = False) -> None:
    """Delete a dataset. Runs hold its rows, so any that use it must go too: 409 unless asked."""
    dataset = work.store.get(DatasetRecord, dataset_id)
    runs = [run for run in work.store.all(RunRecord) if run.dataset_id == dataset_id]
    if runs and not with_runs:
        raise Refusal(
            409,
            f"This dataset is used by {len(runs)} run(s), such as {runs[0].name!r}. "
            "Delete them first, or add ?with_runs=true to delete them with it.",
        )
    await work.delete(runs, dataset)


@router.get("/datasets/{dataset_id}/preview", response_model=Preview)
async def preview_dataset(
    work: Work,
    dataset_id: str,
    rows: Annotated[int, Query(ge=1, le=100)] = 10,
    columns: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> dict[str, Any]:
    """The first rows and columns, as the file has them."""
    dataset = work.store.get(DatasetRecord, dataset_id)
    async with work.store.using(dataset):
        table = work.store.path(dataset, "table")
        return await work.pool.run(partial(reading.preview, table, rows, columns))


@router.get("/examples")
async def list_examples() -> list[Example]:
    return EXAMPLES


@router.post("/examples/{example_id}", status_code=201, response_model=Dataset)
async def create_example(work: Work, draft: Draft, example_id: str) -> Response:
    """Make a dataset of an example table."""
    names = [example.id for example in EXAMPLES]
    if example_id not in names:
        raise Refusal(404, f"There is no such example. Use one of {', '.join(names)}.")
    await work.pool.run(partial(write_example, example_id, draft / "source"))
    return await _show(work, await work.add_dataset(f"{example_id}.csv", draft, ReadOptions()), 201)


def _given(model: BaseModel) -> dict[str, Any]:
    return model.model_dump(exclude_unset=True)


async def _show(work: Workspace, dataset: DatasetRecord, status: int = 200) -> Response:
    # The two objects are joined as text: parsing a wide table's summary would stall the server.
    own = dataset.model_dump_json(
        include=set(Dataset.model_fields) - set(TableSummary.model_fields)
    )
    async with work.store.using(dataset):
        summary = await asyncio.to_thread(work.store.path(dataset, "summary").read_bytes)
    return as_json(own.encode()[:-1] + b"," + summary[1:], status)
