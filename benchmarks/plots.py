"""Draw the docs' plots from the benchmarks' output: python -m benchmarks.plots"""

import json
from pathlib import Path

import typer
from matplotlib import pyplot

CORPORA = {
    "bc5cdr": ("BC5CDR, MeSH", "C0"),
    "ncbi": ("NCBI-disease, MEDIC", "C1"),
    "gsc": ("GSC+, HPO", "C2"),
}


def accuracy_against_speed(results: dict, path: Path) -> None:
    figure, axes = pyplot.subplots(figsize=(6.4, 3.8), layout="constrained")
    for name, (title, color) in CORPORA.items():
        peer, ours = (
            (results[name][system]["nlp.pipe, mentions/s"], results[name][system]["recall@1"])
            for system in ("scispacy", "hybrid")
        )
        axes.plot(*zip(peer, ours, strict=True), color=color, linewidth=1, label=title)
        axes.plot(*peer, "o", color=color, markerfacecolor="white", markersize=8)
        axes.plot(*ours, "o", color=color, markersize=8)
    axes.plot([], [], "ok", markerfacecolor="white", label="scispaCy")
    axes.plot([], [], "ok", label="spacy-genbioel")
    axes.set(xlabel="Mentions a second through nlp.pipe, two cores", ylabel="Recall@1 (%)", xlim=(0, None))
    axes.legend(frameon=False, fontsize=9)
    figure.savefig(path, dpi=120)


def precision_against_coverage(curves: dict, path: Path) -> None:
    figure, axes = pyplot.subplots(figsize=(6.4, 4.2), layout="constrained")
    for name, points in curves.items():
        corpus, comma, condition = name.partition(",")
        title, color = CORPORA[corpus]
        _, coverage, precision = zip(*points, strict=True)
        axes.plot(coverage, precision, "--" if condition else "-", color=color, label=title + comma + condition)
        for threshold, *point in points[::4]:
            axes.plot(*point, ".", color=color)
            axes.annotate(f"{threshold:.1f}", point, xytext=(2, 3), textcoords="offset points", fontsize=8, color=color)
    axes.set(
        xlabel="Coverage: share of mentions linked",
        ylabel="Precision: share of links right",
        title="Each dot shows its threshold",
    )
    axes.legend(frameon=False, fontsize=9)
    figure.savefig(path, dpi=120)


def main(runs: Path = Path("runs"), images: Path = Path("docs/images")) -> None:
    images.mkdir(exist_ok=True)
    accuracy_against_speed(json.loads((runs / "speed.json").read_text()), images / "accuracy-speed.png")
    precision_against_coverage(json.loads((runs / "abstention.json").read_text()), images / "precision-coverage.png")


if __name__ == "__main__":
    typer.run(main)
