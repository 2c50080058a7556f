"""`abacist grade`: judge replies against gold answers."""

from typing import Annotated

import typer

from abacist.cli.console import err, print_json
from abacist.cli.options import JsonFlag, option
from abacist.errors import InputError
from abacist.reading import place, read_jsonl


def command(
    file: Annotated[str, typer.Argument(help="JSONL with id, response, gold and optional choices, or - for stdin.")],
    tolerance: Annotated[float, option("--tolerance", "How far off a number may be, unless its row says.", min=0)] = 0,
    json: JsonFlag = False,
) -> None:
    """Grade replies against gold answers, and print {id, extracted, correct} for each."""
    from abacist.answers import grade
    from abacist.eval.fields import as_choices, as_text, as_tolerance

    rows = right = 0
    for line, row in read_jsonl(file, required=("response", "gold")):
        try:
            result = grade(
                as_text(row["response"], "response"),
                as_text(row["gold"], "gold"),
                as_choices(row.get("choices")),
                tolerance=as_tolerance(row.get("tolerance", tolerance)),
            )
        except InputError as error:
            raise InputError(f"{place(file, line)}: {error}") from None
        print_json({"id": row.get("id", line), "extracted": result.extracted, "correct": result.correct})
        rows, right = rows + 1, right + result.correct
    if not json:
        err.print(f"{right} of {rows} correct")
