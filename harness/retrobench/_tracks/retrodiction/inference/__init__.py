"""Retrodiction for its own sake: the likeliest starts of a y whose start nobody knows.

`reading` says what the typed y stands for. `likelihood` gives the chance of y from one start, with
the help of `sieve`, `pairs` and `drift`, and `coincidence` gives its chance from a random start.
`posterior` weighs the two, over the starts that `sweep`, `twins`, `preimages` or a ranker find.
`answering` puts them together, into `rows` and `notes`.
"""
