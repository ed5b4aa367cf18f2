"""What a finished map says. Each route is one call on the engine's `Map` or `Explorer`."""

from functools import partial
from operator import methodcaller
from typing import Annotated, Any

from fastapi import APIRouter, Response
from pydantic import Field

from somscope.analysis import results
from somscope_app.api.common import MAX_NAME, Body, Draft, Work, as_json
from somscope_app.api.views import AnyRows, TheMap, TheRows
from somscope_app.jobs import answers
from somscope_app.jobs.answers import View
from somscope_app.store.records import RunRecord
from somscope_app.workspace import Workspace

router = APIRouter(prefix="/runs/{run_id}", tags=["answers"])

Index = Annotated[int, Field(ge=0, lt=2**31)]
PageSize = Annotated[int, Field(ge=1, le=1000)]


class FeatureQuery(Body):
    features: Annotated[list[str], Field(min_length=1)] | None = None
    """By default, all that fit in a million values."""


class ProfileQuery(Body):
    nodes: list[Index]


class SelectionQuery(ProfileQuery):
    features: Annotated[list[str], Field(max_length=1000)] | None = None
    """The features to draw histograms of; by default, those that set the rows apart most."""


class NodeQuery(Body):
    nodes: list[Index] | None = None
    """By default, every row."""
    k: Index | None = None
    """The number of clusters; by default, the one saved with the map."""


class OutlierQuery(NodeQuery):
    limit: PageSize = 20


class RowQuery(NodeQuery):
    search: str | None = None
    """Text to find in the rows' ids."""
    sort: str | None = None
    """A column's name, or som_cluster, som_distance or som_score."""
    descending: bool = False
    outliers_only: bool = False
    offset: Index = 0
    limit: PageSize = 50


class ClusterEdit(Body):
    k: Index | None = None
    """The number of clusters that the map and its exports use from now on."""
    names: dict[Index, Annotated[str, Field(max_length=MAX_NAME)]] = {}  # noqa: RUF012
    """New names by cluster id, at that number. An empty one restores the generated name."""


async def _ask(work: Workspace, view: View, method: str, **arguments: Any) -> Response:
    question = methodcaller(method, **arguments)
    return as_json(await work.pool.run(partial(answers.answer, view, question)))


@router.get("/summary", response_model=results.MapSummary)
async def get_summary(work: Work, view: TheMap) -> Response:
    """The lattice, its fit to all training rows, its features and its resolved settings."""
    return await _ask(work, view, "summary")


@router.post("/planes", response_model=results.Planes)
async def get_planes(work: Work, view: TheMap, query: FeatureQuery) -> Response:
    """The weights of some features, in the file's units."""
    return await _ask(work, view, "planes", **dict(query))


@router.get("/clusters", response_model=results.Clustering)
async def get_clusters(work: Work, view: AnyRows, k: Index | None = None) -> Response:
    """The map cut into k clusters, each with its profile. Nothing is trained or saved."""
    return await _ask(work, view, "clusters", k=k)


@router.put("/clusters", status_code=204)
async def edit_clusters(
    work: Work, run_id: str, _: TheMap, draft: Draft, edit: ClusterEdit
) -> None:
    """Save a number of clusters, and names for them, with the map."""
    async with work.store.editing(run_id):
        run = work.store.get(RunRecord, run_id)
        path = work.store.path(run, "map")
        async with work.store.using(run):
            await work.pool.run(partial(answers.edit_clusters, path, edit.k, edit.names, draft))
        await work.store.update(run, files=run.files | await work.store.seal(draft, "map"))


@router.post("/profile", response_model=results.Profile)
async def get_profile(work: Work, view: TheMap, query: ProfileQuery) -> Response:
    """What sets some nodes apart, from the map alone. With rows, `selection` is exact."""
    return await _ask(work, view, "profile", **dict(query))


@router.get("/overview", response_model=results.Overview)
async def get_overview(work: Work, view: TheRows) -> Response:
    """Hits, mean error and outliers for each node."""
    return await _ask(work, view, "overview")


@router.get("/label", response_model=results.LabelPlane)
async def get_label(work: Work, view: TheRows, column: str) -> Response:
    """A label column's majority and purity at each node."""
    return await _ask(work, view, "label_plane", column=column)


@router.post("/selection", response_model=results.Selection)
async def get_selection(work: Work, view: TheRows, query: SelectionQuery) -> Response:
    """The profile of some nodes' rows, with their distributions against the rest."""
    return await _ask(work, view, "selection", **dict(query))


@router.post("/page", response_model=results.RowPage)
async def get_page(work: Work, view: TheRows, query: RowQuery) -> Response:
    """One page of rows: selected, searched and sorted."""
    return await _ask(work, view, "rows", **dict(query))


@router.post("/outliers", response_model=results.Outliers)
async def get_outliers(work: Work, view: TheRows, query: OutlierQuery) -> Response:
    """The oddest rows, each with its reasons."""
    return await _ask(work, view, "outliers", **dict(query))
