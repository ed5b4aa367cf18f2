"""The built page, plotly.js from its wheel, and API docs that need no other host."""

from importlib.metadata import distribution
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse, HTMLResponse, Response

from somscope_app.errors import Refusal

STATIC = Path(__file__).parents[1] / "static"

router = APIRouter(include_in_schema=False)

_DOCS = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>somscope API</title><link rel="icon" href="data:,">
<link rel="stylesheet" href="swagger/swagger-ui.css"><div id="docs"></div>
<script src="swagger/swagger-ui-bundle.js"></script><script src="docs.js"></script></html>"""
_DOCS_SCRIPT = 'SwaggerUIBundle({url: "openapi.json", dom_id: "#docs", validatorUrl: null});'


@router.get("/")
async def page() -> FileResponse:
    if not (STATIC / "index.html").exists():
        raise Refusal(404, "The page has not been built. Run `make page`, or install again.")
    return FileResponse(STATIC / "index.html")


@router.get("/plotly.min.js")
def plotly() -> FileResponse:
    path = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    return FileResponse(str(path), headers={"cache-control": "private, max-age=86400"})


@router.get("/docs")
async def docs() -> HTMLResponse:
    return HTMLResponse(_DOCS)


@router.get("/docs.js")
async def docs_script() -> Response:
    return Response(_DOCS_SCRIPT, media_type="text/javascript")
