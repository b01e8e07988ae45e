"""Which languages are written in which script, by Tesseract's names for them."""

LATIN = frozenset(
    "afr aze bos cat ces cym dan deu eng est eus fil fin fra gle glg hrv hun ind isl ita lat lav lit ltz mlt mri "  # noqa: SIM905
    "msa nld nor oci pol por que ron slk slv spa sqi srp_latn swa swe tur uzb".split()
)
HAN = frozenset({"chi_sim", "chi_tra", "jpn"})
"""With LATIN, the languages whose characters RapidOCR's recogniser has."""
