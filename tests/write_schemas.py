"""The JSON contract, written by hand. `make schemas` writes it out as one self-contained file per command."""

import json
from pathlib import Path

FOLDER = Path(__file__).parent.parent / "kabi" / "schemas"
TEXT, COUNT, BOOLEAN = {"type": "string"}, {"type": "integer", "minimum": 0}, {"type": "boolean"}
ADDRESS = {"type": "string", "pattern": "^0x[0-9a-f]+$"}


def maybe(schema):
    return {"anyOf": [schema, {"type": "null"}]}


def many(schema):
    return {"type": "array", "items": ref(schema) if isinstance(schema, str) else schema}


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def record(optional=(), **properties):
    """Later releases may add keys, so none is forbidden."""
    return {"type": "object", "properties": properties | dict(optional), "required": list(properties)}


DIMENSIONS = many(maybe(COUNT)) | {"minItems": 3, "maxItems": 3}
VERDICT = {"enum": ["native", "jit", "selective", "unknown", "partial", "none"]}
DEFINITIONS = {
    "Problem": record(path=maybe(TEXT), where=maybe(TEXT), message=TEXT),
    "Arg": record(
        map_type=maybe(COUNT),
        map_bits=maybe(many(TEXT)),
        size=maybe(COUNT),
        optional={"member_of": COUNT, "name": TEXT, "base": ADDRESS, "ptr": ADDRESS, "mapper": ADDRESS, "kind": TEXT},
    ),
    "Launch": record(
        kernel=maybe(TEXT),
        version=maybe(COUNT),
        num_args=maybe(COUNT),
        args=maybe(many("Arg")),
        optional={
            "where": TEXT,
            "source": TEXT,
            "num_teams": maybe(DIMENSIONS),
            "thread_limit": maybe(DIMENSIONS),
            "tripcount": maybe(COUNT),
            "flags": maybe(COUNT),
            "flag_bits": many(TEXT),
            "dyn_cgroup_mem": maybe(COUNT),
        },
    ),
    "Param": record(offset=maybe(COUNT), size=maybe(COUNT), optional={"type": TEXT, "name": TEXT}),
    "Hidden": record(kind=TEXT, offset=maybe(COUNT), size=COUNT),
    "Kernel": record(
        symbol=TEXT,
        name=TEXT,
        params=maybe(many("Param")),
        hidden=maybe(many("Hidden")),
        buffer_size=maybe(COUNT),
        struct_size=maybe(COUNT),
        optional={
            "max_threads": COUNT,
            "required_threads": DIMENSIONS,
            "segment_size": COUNT,
            "dyn_ptr": {"enum": ["first", "last", "none", None]},
            "slots": maybe(COUNT),
        },
    ),
    "Image": record(
        format={"enum": ["cubin", "ptx", "lto-ir", "amdgpu-elf", "spirv", "llvm-ir", "host-elf"]},
        arch=maybe(TEXT),
        where=maybe(TEXT),
        unit=COUNT,
        relocatable=maybe(BOOLEAN),
        isa_version=maybe(TEXT),
        toolkit=maybe(TEXT),
        kernels=maybe(many("Kernel")),
        optional={"runtime_functions": many("RuntimeFunction")},
    ),
    "Entry": record(name=maybe(TEXT), kind=TEXT, size=COUNT, section=TEXT),
    "Binary": record(
        path=TEXT,
        kind=maybe(TEXT),
        producers=maybe(many(TEXT)),
        images=many("Image"),
        launches=many("Launch"),
        entries=maybe(many("Entry")),
        needed=maybe(many(TEXT)),
        deep=BOOLEAN,
        optional={"runtime_functions": many("RuntimeFunction")},
        problems=many("Problem"),
    ),
    "Case": record(
        suite=TEXT, name=TEXT, judge=TEXT, status={"enum": ["passed", "failed", "skipped"]}, expected={}, received={}
    ),
    "ExtractedFile": record(path=TEXT, source=TEXT, format=TEXT, arch=maybe(TEXT)),
    "RuntimeFunction": record(
        name=TEXT,
        role={"enum": ["calls", "declares", "defines"]},
        parameters=many(maybe(TEXT)),
        optional={"generation": maybe(TEXT), "argument_bits": maybe(COUNT), "note": TEXT},
    ),
    "Finding": record(
        code=TEXT,
        severity={"enum": ["error", "warning", "note"]},
        message=TEXT,
        path=TEXT,
        optional={"kernel": TEXT, "arch": TEXT, "sent": many(TEXT), "expected": many(TEXT), "cause": TEXT},
    ),
    "ThreadWork": record(block=COUNT, thread=COUNT, iterations=many(COUNT)),
    "LoopPlan": record(
        entry_point=TEXT,
        generation=TEXT,
        iterations=COUNT,
        threads=many("ThreadWork"),
        lost=many(COUNT),
        repeated=many(COUNT),
        beyond=many(COUNT),
    ),
    "JudgedRuntime": record(path=TEXT, needed=maybe(TEXT), library=maybe(TEXT), soname=maybe(TEXT), release=COUNT),
    "Coverage": record(gpu=TEXT, arch=TEXT, verdict=VERDICT, files=many(record(path=TEXT, verdict=VERDICT))),
    "Topic": record(topic=TEXT, text=TEXT),
}
RESULTS = {
    "inspect": record(files=many("Binary"), optional={"error": ref("Problem")}),
    "upgrade": record(
        launches=many("Launch"), problems=many("Problem"), notes=many(TEXT), optional={"cases": many("Case")}
    ),
    "extract": record(files=many("ExtractedFile"), problems=many("Problem"), notes=many(TEXT)),
    "check": record(
        findings=many("Finding"),
        coverage=many("Coverage"),
        problems=many("Problem"),
        caveats=many(TEXT),
        runtimes=many("JudgedRuntime"),
        optional={"error": ref("Problem")},
    ),
    "grid": record(
        groups=DIMENSIONS,
        last_group=DIMENSIONS,
        hidden={"type": "object", "additionalProperties": COUNT},
        num_groups={"type": "object", "additionalProperties": DIMENSIONS},
        notes=many(TEXT),
        optional={"loop": ref("LoopPlan")},
    ),
    "diff": record(findings=many("Finding"), problems=many("Problem"), caveats=many(TEXT)),
    "trace": record(launches=many("Launch")),
    "selftest": record(cases=many("Case")),
    "explain": record(topics=many("Topic")),
}


def schema(command):
    body = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "kabi trace -o FILE" if command == "trace" else f"kabi {command} --json",
        **record(schema={"const": 1}),
        "anyOf": [RESULTS[command], record(error=ref("Problem"))],
    }
    used = {}
    while missing := [
        name for name in DEFINITIONS if name not in used and f'$defs/{name}"' in json.dumps([body, used])
    ]:
        used |= {name: DEFINITIONS[name] for name in missing}
    return body | {"$defs": used}


if __name__ == "__main__":
    for name in RESULTS:
        (FOLDER / f"{name}.json").write_text(json.dumps(schema(name), indent=2) + "\n")
