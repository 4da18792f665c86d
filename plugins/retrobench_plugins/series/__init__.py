"""The shipped series."""

OFFERED = {
    "sine": "sine:Sine",
    "fibonacci-mod": "fibonacci:FibonacciMod",
    "pi-digits": "pi_digits:PiDigits",
    "orbit": "orbit:Orbit",
    "henon": "orbit:HenonOrbit",
    "symbols": "symbols:Symbols",
    "flow": "flow:Flow",
    "dysts": "dysts_system:Dysts",
    "file": "file:File",
}
"""For each name, its module in this package and its class."""
