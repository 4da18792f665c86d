"""The retrodiction track."""

from retrobench._tracks.retrodiction.cases import Case
from retrobench._tracks.retrodiction.charts import charts
from retrobench._tracks.retrodiction.planning import SCORING_VERSION, plan
from retrobench._tracks.retrodiction.records import SCHEMA, score_fields
from retrobench._tracks.retrodiction.scoring import SCORING
from retrobench._tracks.track import Track

TRACK = Track(
    name="retrodiction",
    method_kind="ranker",
    scoring_version=SCORING_VERSION,
    keys=("train", *Case.model_fields),
    plan=plan,
    score_fields=score_fields,
    schema=SCHEMA,
    scoring=SCORING,
    charts=charts,
)
