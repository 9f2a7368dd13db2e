"""How NVIDIA's products are spelled, beside the names in its table."""

BRAND_WORDS = (
    "nvidia(?: corporation)?",
    "geforce",
    "tesla",
    "jetson",
    "[adhim]gx",
    r"\b(?:quadro|grid|tegra|drive)(?!r)",
    r"\b(?:rtx|gtx)(?= ?(?:a?\d|pro))",
)
VARIANT_WORDS = ("ti", "super", "pcie", r"sxm\d*", r"nvl\d*", "ada")
REWRITES = (
    # Only Turing's cards are Quadro RTX, but people call their successors so too.
    (r"quadro ?rtx(?! ?(?:a\d|pro|\d+ ?(?:sff )?(?:ada|blackwell))) ?", "nvidia quadrortx "),
    (r"rtx ?(\d+) ?pro\b", r"rtx pro \1"),
    # The letters after a chip's number, as in AD102GL, tell only its market.
    (r"\b((?:g[kmpvahbr]|tu|ad)\d{3})[a-z]+\b", r"\1"),
    # Nor do these change the processor: the vGPUs A100DX and H100XM, a K40m, an RTX 4090D.
    (r"\b([abhklpv]\d{2,3})(dx|xm|st|[a-z])\b", r"\1 \2"),
    (r"\b((?:[rg]tx|pro) ?a?\d{4}|[45]090|[at]\d{3,4})(dd|[dehm])\b", r"\1 \2"),
)
# Chips, generations and short forms. A name under several processors needs another word to settle it.
ALIASES = {
    "sm_30": (
        "Kepler, GK104, GK106, GK107, GTX 660M, GTX 680M, GTX 760M, GTX 765M, GTX 770M, GTX 780M, GTX 860M, "
        "GTX 870M, GTX 880M, K1000M, K1100M, K2000M, K2100M, K3000M, K3100M, K4000M, K4100M, K5000M, K5100M"
    ),
    "sm_35": "Kepler, GK110, GK180, GK208, GT 710",
    "sm_37": "Kepler, GK210",
    "sm_50": "Maxwell, GM107, GM108, GeForce 830M, GeForce 840M, GeForce 920MX, GTX 860M, K620M, K2200M",
    "sm_52": "Maxwell, GM200, GM204, GM206, TITAN X",
    "sm_53": "Maxwell, Tegra X1",
    "sm_60": "Pascal",
    "sm_61": "Pascal, GP102, GP104, GP106, GP107, GP108, TITAN X, GTX TITAN X Pascal, GTX TITAN Xp",
    "sm_62": "Pascal, Tegra X2",
    "sm_70": "Volta, PG500, PG503",
    "sm_72": "Volta, Xavier",
    "sm_75": (
        "Turing, TU102, TU104, TU106, TU116, TU117, Quadro RTX, RTX TITAN, RTX 6000P, RTX 8000P, RTX 3000, "
        "RTX 4000, RTX 5000, RTX 6000, RTX 8000"
    ),
    "sm_80": "Ampere, GA100, PG506, PG509",
    "sm_86": "Ampere, GA102, GA103, GA104, GA106, GA107",
    "sm_87": "Ampere, GA10B",
    "sm_89": (
        "Ada, Lovelace, AD102, AD103, AD104, AD106, AD107, RTX 3500, RTX 5880, RTX 500, RTX 1000, RTX 2000, "
        "RTX 3000, RTX 4000, RTX 4500, RTX 5000, RTX 6000"
    ),
    "sm_90": "Hopper, Grace Hopper, GH100",
    "sm_100": "Blackwell, Grace Blackwell, GB100, GB102",
    "sm_103": "Blackwell, Grace Blackwell, Blackwell Ultra, GB110",
    "sm_107": "Vera Rubin, GR100, R200",
    "sm_110": "Blackwell, GB10B",
    "sm_120": (
        "Blackwell, GB202, GB203, GB205, GB206, GB207, RTX 500, RTX 1000, RTX 2000, RTX 3000, RTX 4000, "
        "RTX 4500, RTX 5000, RTX 6000"
    ),
    "sm_121": "Blackwell, Grace Blackwell, GB20B, N1X",
}
