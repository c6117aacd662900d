"""`tsclass image` and `tsclass explain`. Files are named by number, and listed in index.csv."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from tsclass._core.saving import load
from tsclass.cli.case_files import Training, read_file, write_csv
from tsclass.multichannel import ReplicatedValues, ValueChangeImage
from tsclass.progress import progress_bar, say
from tsclass.recurrence import RecurrencePlot
from tsclass.report.document import count

_INDEX_HEADER = ["file", "id", "label"]
_PIXELS_PER_CHUNK = 2**22


def _make_folder(folder: Path) -> None:
    index = folder / "index.csv"
    if index.exists() and not index.read_bytes().startswith(",".join(_INDEX_HEADER).encode()):
        raise ValueError(f"{index} is not tsclass's and would be replaced; choose another --out.")
    folder.mkdir(parents=True, exist_ok=True)


def _write_index(folder: Path, rows: list[list[Any]], what: str) -> None:
    with (folder / "index.csv").open("w", encoding="utf-8", newline="") as file:
        write_csv(file, _INDEX_HEADER, rows)
    say(f"Wrote {count(len(rows), what)} and index.csv to {folder}")


def image(args: argparse.Namespace) -> int:
    series, labels, ids, _ = read_file(args.file, args)
    transformer = {
        "valchng": ValueChangeImage(args.size, args.size, pixel="log"),
        "replval": ReplicatedValues(args.size, args.size),
    }.get(args.kind, RecurrencePlot(args.kind, args.size))
    transformer.fit(series)
    _make_folder(args.out)
    rows, step = [], max(1, _PIXELS_PER_CHUNK // (args.size**2 * series.n_channels))
    with progress_bar(len(series), "images") as bar:
        for start in range(0, len(series), step):
            images = transformer.transform(series.part(start, start + step))
            for case, channels in enumerate(np.rint(255 * images).astype(np.uint8), start):
                for channel in range(series.n_channels):
                    suffix = f"_channel{channel + 1}" if series.n_channels > 1 else ""
                    name = f"{args.kind}_{case + 1:05d}{suffix}.png"
                    Image.fromarray(channels[..., channel]).save(args.out / name, compress_level=1)
                    rows.append([name, ids[case], "" if labels is None else labels[case]])
                bar.update()
    _write_index(args.out, rows, "image")
    return 0


def explain(args: argparse.Namespace) -> int:
    model = load(args.model)
    if not hasattr(model, "explain"):
        raise ValueError(
            f"{args.model} is a {type(model).__name__}, which has no explanations; rp-filters and "
            "the networks do."
        )
    series, _, ids, _ = read_file(args.file, args, training=Training.of_model(model))
    cases = np.array(args.cases or range(1, len(series) + 1)) - 1
    if cases.max() >= len(series):
        raise ValueError(f"--cases names series {cases.max() + 1}; {args.file} has {len(series)}.")
    _make_folder(args.out)
    rows = []
    with progress_bar(len(cases), "explanations") as bar:
        for batch in np.split(cases, range(32, len(cases), 32)):
            for case, why in zip(batch, model.explain(series.take(batch)), strict=True):
                picture = args.out / f"explanation_{case + 1:05d}.png"
                why.figure().savefig(picture, pil_kwargs={"compress_level": 1})
                np.savez(picture.with_suffix(".npz"), relevance=why.relevance, heat=why.heat)
                rows.append([picture.name, ids[case], why.label])
                bar.update()
    _write_index(args.out, rows, "explanation")
    return 0
