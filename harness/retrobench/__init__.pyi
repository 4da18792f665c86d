"""The public names. Everything else in this package is private."""

from ._analysis.judging import Change as Change
from ._api.building import catalogue as catalogue, examples as examples
from ._api.checking import Conformance as Conformance, check as check, new as new
from ._api.diagnosing import Diagnosis as Diagnosis, diagnose as diagnose
from ._api.explaining import explain as explain
from ._api.forecasting import Forecast as Forecast, forecast as forecast
from ._api.publishing import Site as Site, site as site
from ._api.reading import compare as compare, leaderboard as leaderboard
from ._api.reporting import history as history, report as report
from ._api.retrodicting import Retrodiction as Retrodiction, retrodict as retrodict
from ._api.running import run as run
from ._api.storing import load as load, save as save
from ._api.verifying import Evidence as Evidence, Verification as Verification, verify as verify
from ._contract.forecasters import (
    Context as Context,
    FittedForecaster as FittedForecaster,
    Forecaster as Forecaster,
    SelectiveForecaster as SelectiveForecaster,
)
from ._contract.language import Described as Described, Language as Language
from ._contract.metrics import (
    Background as Background,
    BoundedMetric as BoundedMetric,
    Metric as Metric,
    SelectiveMetric as SelectiveMetric,
)
from ._contract.parts import offers as offers
from ._contract.rankers import (
    Describer as Describer,
    Example as Example,
    GivesProbabilities as GivesProbabilities,
    Learner as Learner,
    Problem as Problem,
    Ranker as Ranker,
    Searcher as Searcher,
    Selective as Selective,
)
from ._contract.series import Series as Series, SeriesSource as SeriesSource
from ._contract.starts import (
    AnyCandidate as AnyCandidate,
    AnyOf as AnyOf,
    DrawnFamily as DrawnFamily,
    GivesDensity as GivesDensity,
    GivesWeights as GivesWeights,
    ListedFamily as ListedFamily,
    Progression as Progression,
    StartFamily as StartFamily,
)
from ._data.options import ReadOptions as ReadOptions
from ._data.reading import read_series as read_series
from ._data.samples import Samples as Samples
from ._errors import HarnessError as HarnessError, InputError as InputError
from ._maps.candidates import Candidates as Candidates
from ._maps.contract import (
    Map as Map,
    MapWithBranches as MapWithBranches,
    MapWithBreaks as MapWithBreaks,
    MapWithDerivative as MapWithDerivative,
    MapWithImage as MapWithImage,
    MapWithLeap as MapWithLeap,
)
from ._maps.domain import Box as Box, Domain as Domain, Interval as Interval, Plane as Plane
from ._maps.dynamics import Dynamics as Dynamics
from ._maps.true_orbit import true_orbit as true_orbit
from ._numbers.arithmetic import Arithmetic as Arithmetic
from ._numbers.number import Number as Number
from ._numbers.periods import eventual_period as eventual_period
from ._numbers.ties import tie_close as tie_close
from ._numbers.types import BigNumber as BigNumber, Values as Values
from ._plugins.hooks import hookimpl as hookimpl
from ._plugins.parameters import OmitDefault as OmitDefault
from ._plugins.resolving import plugin as plugin, ranker as ranker
from ._plugins.series import series_from as series_from
from ._render.comparison import Verdict as Verdict
from ._render.history import History as History
from ._render.leaderboard import Leaderboard as Leaderboard
from ._render.printable import Printable as Printable
from ._render.report import Report as Report
from ._render.sheets import Sheet as Sheet
from ._results.header import Header as Header
from ._results.records import ProblemRecord as ProblemRecord, ScoreRecord as ScoreRecord
from ._results.results import Results as Results
from ._tracks.retrodiction.inference.likelihood import (
    Likelihood as Likelihood,
    Verdicts as Verdicts,
)
