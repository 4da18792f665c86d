"""The shipped maps."""

OFFERED = {
    "logistic": "logistic:Logistic",
    "tent": "tent:Tent",
    "bernoulli": "beta:Bernoulli",
    "julia": "julia:Julia",
    "skew-tent": "tent:SkewTent",
    "beta": "beta:Beta",
    "chebyshev": "chebyshev:Chebyshev",
    "coupled-logistic": "coupled_logistic:CoupledLogistic",
    "henon": "henon:Henon",
    "ricker": "ricker:Ricker",
    "cubic": "cubic:Cubic",
    "sine-circle": "sine_circle:SineCircle",
    "pomeau-manneville": "pomeau_manneville:PomeauManneville",
}
"""For each name, its module in this package and its class."""
