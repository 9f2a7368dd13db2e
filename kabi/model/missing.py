"""What to say when a library cannot be imported, as on a platform for which it has no wheel."""

import sys

# Where the name to install is not the name to import.
_DISTRIBUTIONS = {
    "backports": "backports.zstd",
    "pydantic_core": "pydantic",
    "ruamel": "ruamel.yaml",
    "yaml_rs": "yaml-rs",
}


def missing_library(error: ImportError) -> str | None:
    """None if the module is one of kabi's own, which is a bug."""
    package = (error.name or "").partition(".")[0]
    if package == "kabi":
        return None
    if package in sys.stdlib_module_names:
        return f"this needs the module {error.name}, which this Python was built without"
    if package in _DISTRIBUTIONS or isinstance(error, ModuleNotFoundError):
        name = _DISTRIBUTIONS.get(package, package)
        return f"this needs {name}, which is not installed (pip install {name})"
    return f"this needs {package or 'a library'}, which cannot be loaded: {' '.join(str(error).split())}"
