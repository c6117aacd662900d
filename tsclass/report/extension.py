"""Our own method, RP filters, against classifiers published since the papers."""

from tsclass.data.archive.catalogue import HOMENDA_SETS, RECORDED_SETS
from tsclass.methods import METHODS
from tsclass.report.document import Block, Grid, Heading
from tsclass.report.published import published_elsewhere, published_table
from tsclass.report.results import Results, mean_over, shared_sets
from tsclass.report.scopes import SCOPES
from tsclass.report.significance import DIFFERENCE_HEADER, difference, difference_cells

EXTENSION = "rp-filters"
PEERS = {
    "hivecote2": "HIVE-COTE 2",
    "multirocket_hydra": "MultiRocket-Hydra",
    "minirocket": "MiniRocket",
    "inceptiontime": "InceptionTime",
    "resnet_1d": "ResNet of Fawaz et al.",
}


def extension_blocks(results: Results) -> list[Block]:
    blocks: list[Block] = [
        Heading("Our extension, which is in neither paper"),
        f"`{EXTENSION}` is our own method. It was designed on the development sets, so the other "
        "sets are the fair test of it. Differences are ours minus theirs.",
    ]
    ours = results.column(EXTENSION, RECORDED_SETS, "current")
    rows = []
    for peer, title in PEERS.items():
        theirs = published_elsewhere()[peer]
        for scope, among in SCOPES.items():
            if sets := shared_sets(ours, among=among):
                rows.append(
                    [
                        title if scope == "all" else "",
                        f"{scope}: {len(sets)} of {len(among)}",
                        *(f"{mean_over(column, sets):.3f}" for column in (ours, theirs)),
                        *difference_cells(difference(ours, theirs, sets)),
                    ]
                )
    if rows:
        blocks += [
            "On the current edition's splits, against others' published accuracies, which "
            "paper_tables/README.md credits. Seeds for each of our cells: "
            f"{results.seed_range(EXTENSION, ours, 'current')}.",
            Grid(["Against", "Sets", "Ours", "Theirs", *DIFFERENCE_HEADER], rows),
        ]
    else:
        blocks.append("It has not been run on the current edition's splits.")
    return [*blocks, "On the papers' own sets and splits:", _against_papers(results)]


def _against_papers(results: Results) -> Grid:
    second, rows = published_table("homenda_table1"), []
    for table, method, among in (
        (published_table("table2"), "rp1-resnet", RECORDED_SETS),
        *((second, method, HOMENDA_SETS) for method in second.methods),
    ):
        ours, printed = results.column(EXTENSION, among, table.edition), table.column(method)
        means = [f"{mean_over(column, ours):.3f}" if ours else "" for column in (ours, printed)]
        rows.append(
            [
                f"{METHODS[method].title}, as printed",
                f"{table.edition} splits: {len(ours)} of {len(among)}",
                *means,
                *difference_cells(difference(ours, printed)),
            ]
        )
    return Grid(["Against", "Sets", "Ours", "Theirs", *DIFFERENCE_HEADER], rows)
