"""Vectors on a plane: their first two principal components."""

import io
import warnings

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from mtpipe.ragged import Array

LABEL_LENGTH = 48


def project(vectors: Array) -> Array:
    centred = vectors - vectors.mean(0)
    axes = np.linalg.svd(centred, full_matrices=False).Vh[:2]
    return np.pad(centred @ axes.T, ((0, 0), (0, 2 - len(axes))))


def plot(labels: list[str], vectors: Array, form: str) -> bytes:
    figure = Figure((12, 9), layout="tight")
    axes, points = figure.subplots(), project(vectors)
    axes.scatter(points[:, 0], points[:, 1], s=10)
    for label, point in zip(labels, points):
        text = label if len(label) <= LABEL_LENGTH else label[:LABEL_LENGTH] + "…"
        text = "".join(character for character in text if character.isprintable())
        axes.annotate(text, point, (3, 3), textcoords="offset points", size=8, parse_math=False)
    axes.set_axis_off()
    image = io.BytesIO()
    # An SVG keeps its labels as text, so the viewer's fonts show any script.
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.simplefilter("ignore" if form == "svg" else "once")
        figure.savefig(image, format=form)
    return image.getvalue()
