"""The paper's proposal of a kernel that measures similarity by complexity."""

from typing import Annotated

import numpy as np
from pydantic import Field

from retrobench import Candidates, Problem, tie_close
from retrobench_plugins.rankers.common import Floats, scattered
from retrobench_plugins.rankers.compression import lengths_given


class ComplexityKernel:
    """Least like the other candidates first, under a kernel on their compression distance.

    The distance between decimal texts x and z is the normalised compression distance,
    (C(x, z) − min(C(x), C(z))) / max(C(x), C(z)), where C is the length under deflate and
    C(x, z) = C(z) + C(x | z). A candidate's score is its mean of exp(−`sharpness`·distance).

    Args:
        landmarks: The number of candidates, spread through the list, that stand for them all.
        sharpness: How fast the kernel falls with distance.
    """

    cacheable = True

    def __init__(
        self,
        landmarks: Annotated[int, Field(ge=2, le=1000)] = 3,
        sharpness: Annotated[float, Field(gt=0, le=100)] = 4.0,
    ) -> None:
        self.landmarks, self.sharpness = landmarks, sharpness

    def score(self, problem: Problem, candidates: Candidates) -> Floats:
        texts, count = candidates.decimal(), len(candidates)
        alone = lengths_given(map(str.encode, texts), b"")
        landmarks = np.unique(scattered(self.landmarks, count))
        total, others = np.zeros(count), np.full(count, len(landmarks))
        for index in landmarks.tolist():
            own = alone[index]
            joint = own + lengths_given(map(str.encode, texts), texts[index].encode())
            distance = (joint - np.minimum(alone, own)) / np.maximum(alone, own)
            similarity = np.exp(-self.sharpness * distance)
            similarity[index] = 0  # a landmark is not compared with itself
            others[index] -= 1
            total += similarity
        return tie_close(total / np.maximum(others, 1), 1e-14)
