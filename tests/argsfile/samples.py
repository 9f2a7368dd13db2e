"""One launch in every spelling, and files before and after an upgrade."""

import json

CLEAN = "version: 3\nargs:\n  - {map_type: 0x320, size: 4}\n  - {map_type: 0x23, size: 32}\n"
AS_JSON = json.dumps({"version": 3, "args": [{"map_type": 800, "size": 4}, {"map_type": "0x23", "size": 32}]})
SPELLINGS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "comment on top": "# axpy\n\n---\n" + CLEAN,
    "utf-16, big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "from PowerShell": ("\n# axpy, café\n\n" + CLEAN).replace("\n", "\r\n").encode("utf-16"),
    "json with a byte-order mark": ("\r\n\r\n" + AS_JSON).encode("utf-8-sig"),
    "under its own log": "# omptarget device 0 info: Entering OpenMP kernel at a.c:1:1 with 0 arguments:\n" + CLEAN,
    "upper case": CLEAN.upper().replace("VERSION: 3", "Version: v3"),
    "quoted": CLEAN.replace("0x320", '"800"').replace("32}", "'32'}"),
    "names": CLEAN.replace("0x320", "target_param|literal|implicit").replace("0x23", "[tofrom, target_param]"),
    "LLVM's names": CLEAN.replace("0x23", "OMP_TGT_MAPTYPE_TO | OMP_TGT_MAPTYPE_FROM | OMP_MAP_TARGET_PARAM"),
    "json": AS_JSON,
    "json in utf-16": AS_JSON.encode("utf-16"),
    "json under a comment": "# axpy\n" + AS_JSON,
    "json under a C comment": "// axpy\n" + AS_JSON.replace(": 4", ": 4.0"),
    "pasted from a web page": "```yaml\n" + CLEAN.replace(": 3", ":\xa03") + "```\n",
    "a list": f"[{AS_JSON}]",
    "launches": f"launches:\n  - {AS_JSON}\n",
    "struct": "Version: 3\nNumArgs: 2\nArgSizes: [4, 32]\nArgTypes: [0x320, 35]\nArgNames: 0x0\nArgMappers: null\n",
    "merge key": "version: 3\nargs:\n- &a {map_type: 0x320, size: 4}\n- {<<: *a, map_type: 0x23, size: 32}\n",
}


def indented_json(version, *added):
    entries = [{"size": 4, "map_type": "0x23"}, *added]
    return json.dumps({"args": entries, "version": version}, indent="\t")


# Each is a file of version 3, and the same file after an upgrade to version 4.
REWRITES = {
    "one entry to a line": (
        "# top\nversion: 3   # old\nargs:\n  - {name: n, ptr: 1000, size: 4, map_type: 0X320}  # n\n# end\n",
        "# top\nversion: 4   # old\nargs:\n  - {name: n, ptr: 1000, size: 4, map_type: 0X320}  # n\n"
        "  - {ptr: 0, size: 0, map_type: 0X120}\n# end\n",
    ),
    "blocks, names and no final newline": (
        "Version: v3\nNum_Args: '1'\nArgs:\n-   Size: 8\n    Map_Type: TO | TARGET_PARAM",
        "Version: v4\nNum_Args: '2'\nArgs:\n-   Size: 8\n    Map_Type: TO | TARGET_PARAM\n"
        "-   Size: 0\n    Map_Type: TARGET_PARAM | LITERAL",
    ),
    "crlf": (
        "args:\r\n  - map_type: [to]\r\n    size: 1\r\nversion: 3\r\n",
        "args:\r\n  - map_type: [to]\r\n    size: 1\r\n  - map_type: [target_param, literal]\r\n    size: 0\r\n"
        "version: 4\r\n",
    ),
    "no entries": ("version: 3\nargs: []\n", "version: 4\nargs: [{map_type: 0x120, size: 0}]\n"),
    "the struct's spelling": (
        "Version: 3\nNumArgs: 1\nArgPtrs: [0x10]\nArgTypes:\n  - 35\nArgNames: [x]\nArgMappers: 0x0\n",
        "Version: 4\nNumArgs: 2\nArgPtrs: [0x10, 0x0]\nArgTypes:\n  - 35\n  - 288\nArgNames: [x, null]\n"
        "ArgMappers: 0x0\n",
    ),
    "comments in brackets": (
        "version: 3\nArgTypes: [\n  0x23,  # a\n  0x21  # b\n]\n",
        "version: 4\nArgTypes: [\n  0x23,  # a\n  0x21,  # b\n  0x120\n]\n",
    ),
    "a shared list": (
        "- {version: 3, args: &a [{map_type: 1, size: 1}]}\n- {version: 3, args: *a}\n",
        "- {version: 4, args: &a [{map_type: 1, size: 1}, {map_type: 288, size: 0}]}\n- {version: 4, args: *a}\n",
    ),
    "indented json": (indented_json(3), indented_json(4, {"size": 0, "map_type": "0x120"})),
}
