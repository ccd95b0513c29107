"""Numbers as a reader wants them."""

import math

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
LEAST_DECIMAL, LEAST_P = 0.0001, 0.001


def readable(value: float) -> str:
    """Three significant figures, or two below 0.1. Whole numbers are kept whole.

    >>> [readable(value) for value in (1234.5, 138.454, 35.294, 9.9996, 0.0471, 0.00153, 2.34e-10, 7)]
    ['1,234', '138', '35.3', '10.0', '0.047', '0.0015', '2.3 × 10⁻¹⁰', '7']
    """
    if math.isinf(value):
        return "unbounded"
    if value % 1 == 0 or math.isnan(value):
        return f"{value + 0:,.0f}"
    if abs(value) < LEAST_DECIMAL:
        digits, power = f"{value:.1e}".split("e")
        return f"{digits} × 10{str(int(power)).translate(SUPERSCRIPTS)}"
    figures = 3 if abs(value) >= 0.1 else 2
    size = int(f"{value:.{figures - 1}e}".split("e")[1])
    return f"{value:,.{max(figures - 1 - size, 0)}f}"


def readable_p(p: float) -> str:
    """How far a p-value lies below 0.001 says nothing that a reader can use."""
    return f"< {LEAST_P}" if p < LEAST_P else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"
