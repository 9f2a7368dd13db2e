"""How AMD's products are spelled, beside the names in its table."""

BRAND_WORDS = (
    "advanced micro devices(?: inc)?",
    r"amd(?: ati\b| graphics\b| pro\b)?",
    r"radeon(?: ai)?(?: pro(?! ?\d)| graphics\b)?",
    "instinct",
    r"\brx(?= ?(?:a?\d|vega))",
)
VARIANT_WORDS = ("xtx", "xt", "gre")
REWRITES = (
    # A Ryzen's own number is no GPU's, but the name of its graphics may follow.
    (r"ryzen.*?(?=radeon \d|radeon (?:rx )?vega)", ""),
    (r"ryzen ai max (?:plus )?(?:pro )?3\d\d\b", "strix halo"),
    (r"ryzen ai 9 (?:hx )?(?:pro )?3\d\d\b", "strix"),
    # The letter of a W6800X or an R9700S does not change the processor.
    (r"\b([wr]\d{4})[dmsx]\b", r"\1"),
    # These cards are named for their compute units, and the chip Vega 20 is another.
    (r"pro vega (?:16|20)\b", "vega 12"),
)
# Chips, generations and short forms. A name under several processors needs another word to settle it.
ALIASES = {
    "gfx803": "Fiji, Ellesmere, Baffin, Lexa, Polaris, Polaris 10, Polaris 11, Polaris 12, Polaris 20",
    "gfx900": "Vega 10, Vega 48, Vega 64X",
    "gfx902": "Raven, Picasso, Vega 3, Vega 6, Vega 8, Vega 10, Vega 11",
    "gfx904": "Vega 12",
    "gfx906": "Vega 20",
    "gfx908": "Arcturus, CDNA 1",
    "gfx909": "Raven 2, Vega 3",
    "gfx90a": "Aldebaran, MI200, CDNA 2",
    "gfx90c": "Renoir, Lucienne, Cezanne, Barcelo, Vega 6, Vega 7, Vega 8",
    "gfx942": "Aqua Vanjaram, MI300, MI308, MI325, CDNA 3",
    "gfx950": "Aqua Vanjaram, MI350, MI355, CDNA 4",
    "gfx1010": "Navi 10, RDNA 1",
    "gfx1011": "Navi 12, RDNA 1",
    "gfx1012": "Navi 14, RDNA 1",
    "gfx1013": "Cyan Skillfish",
    "gfx1030": "Navi 21, Sienna Cichlid, RDNA 2",
    "gfx1031": "Navi 22, Navy Flounder, RDNA 2",
    "gfx1032": "Navi 23, Dimgrey Cavefish, RDNA 2",
    "gfx1033": "Van Gogh, AMD Custom GPU 0405, AMD Custom GPU 0932, RDNA 2",
    "gfx1034": "Navi 24, Beige Goby, RDNA 2",
    "gfx1035": "Rembrandt, RDNA 2",
    "gfx1036": "Raphael, Granite Ridge, Mendocino, RDNA 2",
    "gfx1100": "Navi 31, RDNA 3",
    "gfx1101": "Navi 32, RDNA 3",
    "gfx1102": "Navi 33, RDNA 3",
    "gfx1103": "Phoenix, Phoenix 1, Phoenix 2, Hawk Point, Hawk Point 1, Hawk Point 2, RDNA 3",
    "gfx1150": "Strix, Strix Point, RDNA 3.5",
    "gfx1151": "Strix Halo, RDNA 3.5",
    "gfx1152": "Krackan, Radeon 840M, RDNA 3.5",
    "gfx1153": "Krackan 2, Radeon 840M, RDNA 3.5",
    "gfx1200": "Navi 44, RDNA 4",
    "gfx1201": "Navi 48, RDNA 4",
    "gfx1250": "MI450X, MI455",
}
