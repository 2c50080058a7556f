"""Routes for training runs: a grader for rewards, and SandboxFusion's way to run a program, which verl calls."""

import json
import re
from functools import partial
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from abacist.answers import Grade, grade
from abacist.cancellation import Cancellation
from abacist.errors import InputError, SandboxError, SetupError
from abacist.eval.fields import as_choices, as_gold, as_text, as_tolerance
from abacist.sandbox import File, Result, Sandbox
from abacist.sandbox.file import safe_name
from abacist.sandbox.session import MAX_GIVEN_FILES
from abacist.server import schemas
from abacist.server.responses import Json, WatchedRoute
from abacist.server.service import Service

_PUT_IN_FOLDERS = "import json, os, sys\nfor move in json.load(sys.stdin): os.renames(*move)"
_EXIT = re.compile(r"(?m)^(?:SystemExit: (?=-?[1-9]\d*$)|The block's process exited with status )(-?\d+).*\n?\Z")
_CUT = re.compile(r"\n\[\.\.\. [\d,]+ \w+ cut \.\.\.\]\n")
_KILLED = 137


class GradeRow(BaseModel):
    """A row of `abacist grade`. Other columns are ignored, as they are there."""

    id: int | schemas.Name | None = None
    response: Any = Field(examples=["So there are \\boxed{12} ways."])
    gold: Any = Field(examples=["12"])
    choices: Any = Field(None, examples=[None])
    tolerance: Any = Field(None, examples=[0])
    strict: bool = Field(False, description="Judge form too: 2+3 is then no answer for 5.")

    def grade(self) -> Grade:
        response, gold = as_text(self.response, "response"), as_gold(self.gold, "gold")
        choices, tolerance = as_choices(self.choices), as_tolerance(self.tolerance)
        return grade(response, gold, choices, tolerance=tolerance, strict=self.strict)


class GradedRow(BaseModel):
    id: int | str | None
    extracted: str | None
    correct: bool


class Program(BaseModel):
    """SandboxFusion's request. `compile_timeout` has no use in Python, and `memory_limit_MB` is the server's to set."""

    code: schemas.Text = Field(examples=["print(int(input()) * 2)"])
    language: Literal["python"] = "python"
    stdin: Annotated[str, Field(max_length=2**30)] | None = Field(None, examples=["21"])
    run_timeout: float = Field(10, gt=0, description="In seconds. The server's own limit holds if it is lower.")
    files: dict[schemas.Name, str | None] = Field({}, max_length=MAX_GIVEN_FILES, description="Base64, by path.")
    fetch_files: list[schemas.Name] = Field([], max_length=MAX_GIVEN_FILES)

    def run(self, sandbox: Sandbox, cancellation: Cancellation) -> Result:
        files, moves = [], []
        for number, (path, data) in enumerate(self._given.items()):
            # A session takes files without folders, so the others are moved into place inside it.
            name = f".given-{number}" if "/" in path else path
            files.append(File(name, File.from_dict({"name": safe_name(path), "base64": data}).data))
            moves += [(name, path)] if name != path else []
        timeout = min(self.run_timeout, sandbox.settings.timeout)
        with sandbox.session(files, single_block=not moves) as session:
            if moves:
                session.expect(self.code)
                if session.run(_PUT_IN_FOLDERS, stdin=json.dumps(moves), cancellation=cancellation).status != "ok":
                    raise InputError("`files` has a path that is both a file and a folder.")
            return session.run(self.code, stdin=self.stdin or "", timeout=timeout, last=True, cancellation=cancellation)

    def fetched(self, result: Result) -> dict[str, str]:
        written = {file.name: file for file in result.files}
        given, found = self._given, {}
        for path in self.fetch_files:
            plain = str(PurePosixPath(path))
            if file := written.get(safe_name(plain)):
                found[path] = file.to_dict()["base64"]
            elif plain in given:
                found[path] = given[plain]
        return found

    @property
    def _given(self) -> dict[str, str]:
        given = {PurePosixPath(path): data for path, data in self.files.items() if data is not None}
        for path in given:
            if path.is_absolute() or ".." in path.parts:
                raise InputError(f"{str(path)[:80]!r} is outside the program's folder.")
        return {str(path): "".join(data.split()) for path, data in given.items()}


class CommandResult(BaseModel):
    status: Literal["Finished", "TimeLimitExceeded"]
    execution_time: float
    return_code: int | None
    stdout: str
    stderr: str


class ProgramResult(BaseModel):
    status: Literal["Success", "Failed", "SandboxError"]
    message: str = ""
    compile_result: None = None
    run_result: CommandResult | None = None
    executor_pod_name: None = None
    files: dict[str, str] = {}


def training_routes(service: Service) -> APIRouter:
    router = APIRouter(route_class=WatchedRoute, responses=schemas.REFUSALS, tags=["Training"])

    @router.post("/grade", response_model=GradedRow)
    async def grade_row(body: GradeRow) -> Response:
        """Find the final answer of a reply, and judge it against the gold answer."""
        return Json({"id": body.id} | vars(await service.calculate(body.grade, bulk=True)))

    @router.post("/run_code", response_model=ProgramResult)
    async def run_program(body: Program) -> Response:
        """Run a Python program in a fresh session, with SandboxFusion's request and reply."""
        try:
            result = await service.run_job(partial(body.run, service.sandbox), bulk=True)
        except (SandboxError, SetupError) as error:
            return Json(ProgramResult(status="SandboxError", message=str(error)).model_dump())
        return Json(_reported(result, body.fetched(result)).model_dump())

    return router


def _reported(result: Result, files: dict[str, str]) -> ProgramResult:
    """What is no fault of the program's is a `SandboxError`, so that a trainer can tell it from a wrong answer."""
    code = _return_code(result)
    run = CommandResult(
        status="TimeLimitExceeded" if code is None else "Finished",
        execution_time=result.seconds,
        return_code=code,
        stdout=result.stdout,
        stderr=result.stderr,
    )
    message = ""
    if result.state_lost and "stopped from outside" in result.stderr:
        message = "The sandbox was stopped from outside."
    elif code == 0 and result.truncated and _CUT.search(result.stdout):
        message = "The output is longer than the server's limit, and its middle was cut. See --output-kb."
    status: Any = "SandboxError" if message else "Success" if code == 0 else "Failed"
    return ProgramResult(status=status, message=message, run_result=run, files=files)


def _return_code(result: Result) -> int | None:
    if result.status != "error":
        return {"ok": 0, "memory": _KILLED, "timeout": None}[result.status]
    return int(found[1]) % 256 if (found := _EXIT.search(result.stderr[-300:])) else 1
