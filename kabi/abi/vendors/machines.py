"""The GPUs of the clouds' machine types."""

import re

# A pattern for the start of a lower-case type, in which each separator is a hyphen, and the product that it has.
# The first that matches counts.
_AWS = (
    ("p2", "K80"),
    ("p3(?:dn)?", "V100"),
    ("p4de?", "A100"),
    ("p5(?:en|e)", "H200"),
    ("p5", "H100"),
    (r"p6e?-(g?b\d+)", r"\1"),
    (r"g2-\d+xlarge", "GRID K520"),
    ("g3s?", "M60"),
    ("g4dn", "T4"),
    ("g4ad", "V520"),
    ("g5", "A10G"),
    ("g5g", "T4G"),
    ("gr?6f?", "L4"),
    ("g6e", "L40S"),
    ("g7", "RTX PRO 4500"),
    ("g7e", "RTX PRO 6000"),
)
_GOOGLE = (
    ("a2-(?:high|mega|ultra)gpu", "A100"),
    ("a3-(?:high|mega|edge)gpu", "H100"),
    ("a3-ultragpu", "H200"),
    ("a4-highgpu", "B200"),
    ("a4x-highgpu", "GB200"),
    ("a4x-maxgpu", "GB300"),
    ("g2-(?:standard|custom)", "L4"),
    ("g4-standard", "RTX PRO 6000"),
)
_AZURE_SIZES = (
    (r"n[cdgv]c?\d+[a-z]*(?:-[a-z]+)*-rtxpro6000[a-z]*-v\d", "RTX PRO 6000"),
    (r"n[cdgv]c?\d+[a-z]*(?:-[a-z]+)*-([a-z]+\d+x?)-v\d", r"\1"),
    (r"nc\d+r?(?:-promo)?$", "K80"),
    (r"nc\d+r?s-v2", "P100"),
    (r"nc\d+r?s-v3|nd40r?s-v2", "V100"),
    (r"nd\d+r?s$", "P40"),
    (r"nd96am?sr-v4", "A100"),
    (r"nv\d+(?:-promo)?$|nv\d+s-v[23]", "M60"),
    (r"nv\d+ah?s-v4", "MI25"),
)
_AZURE = tuple((f"(?:standard-)?(?:{size})", product) for size, product in _AZURE_SIZES)
_ORACLE = (
    ("[bv]m-gpu2", "P100"),
    ("[bv]m-gpu3", "V100"),
    ("bm-gpu(?:4|-b4|-gm4)", "A100"),
    ("[bv]m-gpu-gu1", "A10"),
    ("bm-gpu-rtxpro", "RTX PRO 6000"),
    (r"[bv]m-gpu-([a-z]+\d+[a-z]?)", r"\1"),
)
_LAMBDA = ((r"gpu-\d+x-([a-z]+\d+)", r"\1"),)
_TYPES = (*_AWS, *_GOOGLE, *_AZURE, *_ORACLE, *_LAMBDA)
# The form of any machine type of AWS, Google, Azure and Oracle.
_ANY_TYPE = re.compile(
    r"""[a-z]+\d[a-z\d-]*\.(?:nano|micro|small|medium|\d*x?large|metal\S*)
    | [a-z]\d[a-z]?-(?:standard|custom|(?:high|mega|ultra|edge|max)(?:cpu|gpu|mem))\b.*
    | standard_\w+ | [bv]m\.\S+""",
    re.VERBOSE,
)
# SageMaker's types are those of AWS.
_SAGEMAKER = "ml."


def product_of(text: str) -> str | None:
    """The GPU of the machine type that lower-case `text` names."""
    name = re.sub(r"[\s._-]+", "-", text.removeprefix(_SAGEMAKER))
    for pattern, product in _TYPES:
        if match := re.match(f"(?:{pattern})(?:-|$)", name):
            return match.expand(product)
    return None


def is_machine_type(text: str) -> bool:
    """Whether lower-case `text` has the form of a machine type. Its words then name no GPU: m4.large has no M4."""
    return bool(_ANY_TYPE.fullmatch(text.removeprefix(_SAGEMAKER)))
