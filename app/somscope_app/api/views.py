"""Which map, and which rows on it, a request is about."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, Query

from somscope.tables.options import ColumnChoice
from somscope_app.api.common import TheRun, Work
from somscope_app.errors import Refusal
from somscope_app.jobs.answers import Rows, View
from somscope_app.store.records import NewDataRecord


async def _the_map(work: Work, run: TheRun) -> View:
    if not run.has_map:
        remedy = "Wait until it is done, or stop it." if run.active else run.detail
        raise Refusal(409, f"This run has no map: its status is {run.status}. {remedy}")
    return View(work.store.path(run, "map"))


TheMap = Annotated[View, Depends(_the_map)]


def new_data(work: Work, run: TheRun, data_id: str) -> NewDataRecord:
    data = work.store.get(NewDataRecord, data_id)
    if data.run_id != run.id:
        raise Refusal(404, f"That data is on another map. Use it with the run {data.run_id}.")
    return data


async def _any_rows(
    work: Work,
    run: TheRun,
    view: TheMap,
    data: Annotated[
        str | None, Query(description="The id of new data; by default, the training rows.")
    ] = None,
) -> AsyncIterator[View]:
    rows = new_data(work, run, data) if data else run
    if "placement" not in rows.files:
        yield view
        return
    files = work.store.path(rows, "table"), work.store.path(rows, "placement")
    label = {run.label: ColumnChoice(role="label")} if run.label else {}
    columns = {} if data else run.overrides.columns | label
    async with work.store.using(rows):
        yield Rows(view.map, *files, tuple(columns.items()))


AnyRows = Annotated[View, Depends(_any_rows)]


async def _the_rows(view: AnyRows) -> View:
    if not isinstance(view, Rows):
        raise Refusal(
            409, "A saved map holds no rows. Add a table to it as new data, and ask about that."
        )
    return view


TheRows = Annotated[View, Depends(_the_rows)]
