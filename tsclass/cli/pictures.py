"""`tsclass image` and `tsclass explain`. Files are named by number, and listed in index.csv."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from tsclass._core.output import as_csv, count, write_text
from tsclass._core.saving import load
from tsclass.cli.case_files import read_file, read_for
from tsclass.cli.own_data import IMAGE_KINDS
from tsclass.data.cases import Training
from tsclass.methods import METHODS, build
from tsclass.progress import progress_bar, say

_INDEX_HEADER = ["file", "id", "label"]
_PIXELS_PER_CHUNK = 2**22


def _make_folder(folder: Path) -> None:
    index = folder / "index.csv"
    if index.exists() and not index.read_bytes().startswith(",".join(_INDEX_HEADER).encode()):
        raise ValueError(f"{index} is not tsclass's and would be replaced; choose another --out.")
    folder.mkdir(parents=True, exist_ok=True)


def _write_index(folder: Path, rows: list[list[Any]], what: str) -> None:
    write_text(folder / "index.csv", as_csv([_INDEX_HEADER, *rows]))
    say(f"Wrote {count(len(rows), what)} and index.csv to {folder}")


def image(args: argparse.Namespace) -> int:
    file = read_file(args.file, args, Training())
    series, labels, ids = file.series, file.labels, file.places()["id"]
    settings = METHODS[IMAGE_KINDS[args.kind]].settings["image"]
    transformer = build(
        settings | {n: args.size for n in ("size", "width", "height") if n in settings}
    )
    transformer.fit(series)
    _make_folder(args.out)
    rows, step = [], max(1, _PIXELS_PER_CHUNK // (args.size**2 * series.n_channels))
    with progress_bar(len(series), "images") as bar:
        for start in range(0, len(series), step):
            images = transformer.transform(series.part(start, start + step))
            images = (images + 1) / 2 if args.kind in ("gasf", "gadf") else images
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
    model = load(args.model, args.trust)
    explaining = getattr(model, "estimator_", model)
    if not hasattr(explaining, "explain"):
        raise ValueError(
            f"{args.model} is a {type(explaining).__name__}, which has no explanations; rp-filters "
            "and the networks do."
        )
    file = read_for(model, args)
    explaining.channel_names_ = file.cases.channels or getattr(model, "channel_names_", None)
    ids = ["/".join(map(str, place)) for place in zip(*file.places().values(), strict=True)]
    cases = np.array(args.cases or range(1, len(file) + 1)) - 1
    if cases.max() >= len(file):
        raise ValueError(f"--cases names series {cases.max() + 1}; {args.file[0]} has {len(file)}.")
    _make_folder(args.out)
    rows = []
    with progress_bar(len(cases), "explanations") as bar:
        for batch in np.split(cases, range(32, len(cases), 32)):
            for case, why in zip(batch, explaining.explain(file.take(batch)), strict=True):
                picture = args.out / f"explanation_{case + 1:05d}.png"
                why.figure().savefig(picture, pil_kwargs={"compress_level": 1})
                np.savez(
                    picture.with_suffix(".npz"),
                    relevance=why.relevance,
                    channel_relevance=why.channel_relevance,
                    heat=why.heat,
                )
                rows.append([picture.name, ids[case], why.label])
                bar.update()
    _write_index(args.out, rows, "explanation")
    return 0
