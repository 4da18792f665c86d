"""The forecast track."""

from retrobench._tracks.forecast.cases import Case
from retrobench._tracks.forecast.charts import charts
from retrobench._tracks.forecast.planning import SCORING_VERSION, further_metrics, plan
from retrobench._tracks.forecast.records import SCHEMA, score_fields
from retrobench._tracks.forecast.scoring import SCORING
from retrobench._tracks.track import Track

TRACK = Track(
    name="forecast",
    method_kind="forecaster",
    scoring_version=SCORING_VERSION,
    keys=tuple(Case.model_fields),
    plan=plan,
    score_fields=score_fields,
    schema=SCHEMA,
    scoring=SCORING,
    charts=charts,
    further_metrics=further_metrics,
)
