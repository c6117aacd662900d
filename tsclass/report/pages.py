"""The pages made from run records. Their prose is in `templates/`."""

from collections import Counter
from collections.abc import Iterable

from tsclass.data.archive import catalogue
from tsclass.methods import METHODS
from tsclass.report import audit, claims, extension, second_paper, studies
from tsclass.report.comparison import Comparison
from tsclass.report.published import TITLES, errata, first_paper_columns, published_table
from tsclass.report.results import Results
from tsclass.report.significance import ALPHA, DIFFERENCE_HEADER, show_p
from tsclass.report.tables import default_methods, table_markdown
from tsclass.report.text import Markdown, render, to_html


def page(name: str, results: Results, **more: object) -> Markdown:
    """One of reproduction, readings, epochs and audit."""
    modules = {
        "audit": audit,
        "claims": claims,
        "extension": extension,
        "second": second_paper,
        "studies": studies,
        "catalogue": catalogue,
    }
    shared = {"ALPHA": ALPHA, "DIFFERENCE": list(DIFFERENCE_HEADER), "show_p": show_p}
    return render(f"{name}.md", results=results, **modules, **shared, **more)


def report(results: Results, pictures: Iterable[Markdown]) -> str:
    """The whole reproduction as HTML."""
    chapters = [page("reproduction", results), page("epochs", results)]
    chapters += [table_markdown(_comparison(name, results), coloured=True) for name in TITLES]
    evidence = page("audit", results)
    machines, versions, records = Counter[str](), dict[str, set[str]](), results.used()
    for record in records:
        machines[", ".join(str(part) for part in record.hardware.values() if part)] += 1
        for library, version in record.versions.items():
            versions.setdefault(library, set()).add(version)
    text = render(
        "report.md", chapters=chapters, pictures=pictures, errata=errata(), audit=evidence,
        records=records, machines=machines.most_common(),
        versions=[(name, ", ".join(sorted(found))) for name, found in versions.items()],
    )  # fmt: skip
    return to_html(text, "tsclass: a reproduction report")


def _comparison(name: str, results: Results) -> Comparison:
    """All rows of the recorded runs, or the rows that the user ran. Table 2 takes the extras."""
    table, methods = published_table(name), default_methods(name, results)
    if name == "table2":
        methods += [m for m in METHODS if m not in first_paper_columns() and results.column(m)]
    run = [d for method in methods for d in results.column(method, table.datasets, table.edition)]
    datasets = None if results.is_recorded else run or None
    return Comparison(name, results, datasets=datasets, methods=methods)
