"""The shipped starts."""

OFFERED = {
    "decimal": "decimal:Decimals",
    "fraction": "fraction:Fractions",
    "closed-form": "closed_form:ClosedForms",
    "uniform": "uniform:Uniform",
    "box": "uniform:UniformBox",
    "disc": "uniform:UniformDisc",
    "grid": "grid:Grid",
    "burn-in": "burn_in:BurnIn",
    "control": "control:Control",
}
"""For each name, its module in this package and its class."""
