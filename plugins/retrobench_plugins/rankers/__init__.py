"""The shipped rankers."""

OFFERED = {
    "random": "random_order:RandomOrder",
    "zlib-decimal": "compression:ZlibDecimal",
    "zlib-binary": "compression:ZlibBinary",
    "zlib-given-y": "compression:ZlibGivenY",
    "complexity-kernel": "complexity_kernel:ComplexityKernel",
    "bdm": "bdm:BlockDecomposition",
    "density": "density:Density",
    "high-density": "density:HighDensity",
    "kernel-density": "kernel_density:KernelDensity",
    "stretch": "stretch:Stretch",
    "gp-beam": "gp_beam:GpBeam",
    "particle-filter": "particle_filter:ParticleFilter",
    "mdl": "mdl:Mdl",
    "levin": "levin:Levin",
    "simplest-first": "levin:SimplestFirst",
    "outlier": "outlier:Outlier",
    "gp-prior": "gp_prior:GpPrior",
    "learned": "learned:Learned",
    "ensemble": "ensemble:Ensemble",
    "digit-model": "digit_model:DigitModel",
    "integer-relation": "integer_relation:IntegerRelation",
    "portfolio": "portfolio:Portfolio",
}
"""For each name, its module in this package and its class."""
