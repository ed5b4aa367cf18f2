"""Example tables for someone with no file, from the data that comes with scikit-learn."""

from pathlib import Path

from pydantic import BaseModel

from somscope import tables


class Example(BaseModel):
    id: str
    title: str
    description: str


# By the name of scikit-learn's loader: the title, the description and the label column.
_EXAMPLES = {
    "iris": ("Iris flowers", "150 flowers of three species, with four measurements.", "species"),
    "wine": ("Wines", "178 wines of three cultivars, with 13 chemical measures.", "cultivar"),
    "breast_cancer": ("Breast tumors", "569 biopsies, with 30 measures of the cells.", "diagnosis"),
    "digits": ("Handwritten digits", "1,797 images of 8×8 pixels, in ten classes.", "class"),
}
EXAMPLES = [
    Example(id=name, title=title, description=text) for name, (title, text, _) in _EXAMPLES.items()
]


def write_example(name: str, target: Path) -> None:
    import polars as pl
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    labels = pl.Series(_EXAMPLES[name][2], bunch.target_names.astype(str)[bunch.target])
    frame = pl.DataFrame(bunch.data, [str(name) for name in bunch.feature_names], orient="row")
    tables.write_csv(frame.with_columns(labels), target)
