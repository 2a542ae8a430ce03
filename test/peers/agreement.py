"""Reads samples of { human, judge, weights } on standard input, and prints the libraries' figures for each."""

import json
import sys

import numpy as np
from scipy.stats import pearsonr
from sklearn.metrics import accuracy_score, cohen_kappa_score, recall_score


def figures(human, judge, weights):
    human, judge = np.array(human), np.array(judge)
    classes = human.astype(float).astype(str), judge.astype(float).astype(str)
    # The weights are whole numbers, and SciPy takes none.
    repeated = np.repeat(human, weights), np.repeat(judge, weights)
    return {
        "kappa": cohen_kappa_score(*classes, sample_weight=weights),
        "pearson": pearsonr(*repeated).statistic,
        "agreement": accuracy_score(*classes, sample_weight=weights),
        "truePositiveRate": recall_score(human == 1, judge == 1, sample_weight=weights),
        "trueNegativeRate": recall_score(human != 1, judge != 1, sample_weight=weights),
        "leniency": np.average(judge - human, weights=weights),
    }


json.dump([figures(**sample) for sample in json.load(sys.stdin)], sys.stdout)
