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
    "long-fraction": "fraction:LongFractions",
    "expression": "expression:Expressions",
    "algebraic": "algebraic:Algebraic",
    "repeating": "digits:Repeating",
    "counting": "digits:Counting",
    "automatic": "digits:Automatic",
    "markov-digits": "markov:MarkovDigits",
    "bumps": "bumps:Bumps",
    "control": "control:Control",
}
"""For each name, its module in this package and its class."""
