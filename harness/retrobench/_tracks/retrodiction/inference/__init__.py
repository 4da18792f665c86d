"""Retrodiction for its own sake: the likeliest starts of a y whose start nobody knows.

`reading` says what the typed y stands for. `likelihood` and `drift` give the chance of y from one
start, and `coincidence` its chance from a random one. `posterior` weighs the two, over the starts
that `sweep`, `preimages` or a ranker find. `answering` puts them together, into `rows`.
"""
