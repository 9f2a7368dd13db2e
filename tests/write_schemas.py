"""`make schemas`: writes each command's schema into the package."""

import json
from pathlib import Path

from kabi.render.json_schema import RESULTS
from kabi.render.json_schema import command_schema as schema

FOLDER = Path(__file__).parent.parent / "kabi" / "schemas"

if __name__ == "__main__":
    for command in RESULTS:
        (FOLDER / f"{command}.json").write_text(json.dumps(schema(command), indent=2) + "\n")
