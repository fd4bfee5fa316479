"""The dashboard's routes."""

import json
import os
from collections.abc import AsyncIterator, Callable, Mapping
from functools import partial
from typing import Any, TypeVar

import anyio
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from agentix import files
from agentix.calling import Call
from agentix.dashboard import live, pages
from agentix.dashboard.actions import ACTIONS
from agentix.dashboard.indexing import Indexing
from agentix.dashboard.queries import QUERIES
from agentix.errors import BadInput, Refused
from agentix.gates.frontend import baselines
from agentix.project import Project
from agentix.results import document
from agentix.store.faults import as_problem
from agentix.workers import metrics
from agentix.workspace import Pool, Workspace

T = TypeVar("T")

_MAX_BODY_BYTES = 1_000_000
_HTTP_STATUS = {Refused.exit_code: 403, BadInput.exit_code: 400}


class Dashboard:
    def __init__(self, project: Project, *, may_act: bool) -> None:
        self.closing = False
        self._project, self._may_act = project, may_act
        self._pool, self._pulse = Pool(), live.Pulse()
        self._indexing = Indexing(project)
        self._queries = {name: Call(query) for name, query in QUERIES.items()}
        self._actions = {name: Call(action) for name, action in ACTIONS.items()}

    def application(self) -> Starlette:
        static = StaticFiles(directory=os.path.join(os.path.dirname(__file__), "static"))
        return Starlette(
            routes=[
                Route("/api/v1/events", self._events),
                Route("/api/v1/{name}", self._api, methods=["GET", "POST"]),
                Route("/metrics", self._metrics),
                Route("/screens/{name}/{which}", self._picture),
                Mount("/static", static),
                *(Route(f"/{name}", partial(self._page, name)) for name in pages.PAGES),
                Route("/", partial(self._page, "overview")),
            ]
        )

    async def _page(self, name: str, request: Request) -> Response:
        given = _given(request.query_params)
        common = {"project": self._project.root, "may_act": self._may_act}

        def render(here: Workspace) -> str:
            def ask(query: str, *wanted: str, **fixed: Any) -> Any:
                """`wanted` names the parameters of the page's address that the query takes."""
                return self._queries[query](
                    here, {k: given[k] for k in wanted if k in given} | fixed
                )

            samples, behind = list(self._pulse.samples), self._indexing.behind
            return pages.render(name, given, ask=ask, samples=samples, behind=behind, **common)

        try:
            return _html(await self._with_workspace(render), 200)
        except Exception as error:
            problem = as_problem(error)
            page = pages.render("problem", {}, problem=str(problem), **common)
            return _html(page, _HTTP_STATUS.get(problem.exit_code, 500))

    async def _api(self, request: Request) -> Response:
        name, acting = request.path_params["name"], request.method == "POST"
        calls = self._actions if acting else self._queries
        if name not in calls:
            known = name in self._actions or name in self._queries
            error = f"{request.method} takes one of: {', '.join(calls)}."
            return _json({"status": "ERROR", "error": error}, 405 if known else 404)
        try:
            if acting and not self._may_act:
                raise Refused(
                    "An agent started this dashboard, so it only reads. Start it yourself."
                )
            given = _given(request.query_params) | (await _body(request) if acting else {})
            return _json(
                document(await self._with_workspace(lambda here: calls[name](here, given))), 200
            )
        except Exception as error:
            problem = as_problem(error)
            answer = {"status": problem.status, "error": str(problem)}
            return _json(answer, _HTTP_STATUS.get(problem.exit_code, 500))

    async def _picture(self, request: Request) -> Response:
        name, which = request.path_params["name"], request.path_params["which"]

        def read(here: Workspace) -> bytes | None:
            known = any(visit.name == name for visit in baselines.listed(here).items)
            wanted = known and which in baselines.PICTURES
            return files.read(baselines.picture(here, name, which)) if wanted else None

        content = await self._with_workspace(read)
        return Response(content, 200 if content else 404, media_type="image/png")

    async def _metrics(self, _request: Request) -> Response:
        return PlainTextResponse(metrics.exposition(await self._with_workspace(QUERIES["queue"])))

    async def _events(self, _request: Request) -> Response:
        async def beats() -> AsyncIterator[str]:
            seen = None
            while not self.closing:
                try:
                    stamp = await self._with_workspace(self._pulse.take)
                except Exception as error:
                    stamp = str(as_problem(error))  # The page that reloads will show it.
                yield f"event: {'beat' if stamp == seen else 'change'}\ndata: {{}}\n\n"
                seen = stamp
                await anyio.sleep(live.BEAT_SECONDS)

        return StreamingResponse(beats(), media_type="text/event-stream")

    async def _with_workspace(self, function: Callable[[Workspace], T]) -> T:
        def call() -> T:
            with self._pool.lend(self._project) as here:
                return function(here)

        return await run_in_threadpool(call)


def _given(parameters: Mapping[str, str]) -> dict[str, Any]:
    """A form sends its empty fields too."""
    return {name: value for name, value in parameters.items() if value and name != "token"}


async def _body(request: Request) -> dict[str, Any]:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > _MAX_BODY_BYTES:
            raise BadInput(f"The request is over {_MAX_BODY_BYTES:,} bytes.")
    try:
        return dict(json.loads(body or b"{}"))
    except (ValueError, TypeError, RecursionError) as error:
        raise BadInput("The request's body must be a JSON object.") from error


def _json(answer: Mapping[str, Any], code: int) -> Response:
    return Response(json.dumps(answer), code, media_type="application/json")


def _html(page: str, code: int) -> Response:
    return HTMLResponse(page.encode(errors="replace"), code)  # A file's name may hold a surrogate.
